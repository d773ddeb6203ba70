"""A head-driven lexicalised parser: Model 2 of Collins (2003), after Bikel's (2004) account.

Start with `parser`, which trains a `Parser` and parses with it. It joins four parts:

- `encoding` turns training trees into arrays, with the head rules in `heads`.
- `model` defines the probability of a tree, and `grammar` estimates it from the training trees.
- `guide` is a tagger and a span classifier (see `features` and `classifier`), which say which tags
  and phrases are worth trying.
- `chart` searches for the best tree, out of the partial phrases that `items` describes.

A *label* is the number of a part-of-speech tag or of a phrase category. A *span* is the words from
`start` up to, but not including, `end`.
"""
