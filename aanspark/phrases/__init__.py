"""Find phrases in tagged sentences.

Start with `matcher.py`. Its `Matcher` takes a batch of sentences and a `Rule` (a parsed pattern,
see `aanspark.language.grammar`), and returns the positions of all matches. It builds on:

- `kinds.py`, which says which words are of which kind;
- `search.py`, the bit-parallel search for a sequence of words, with its kernels in `planes.py`;
- `frames.py`, which lets that search follow dependency arcs;
- `participles.py`, which tells participles that modify a noun from other verbs.

`runs.py` uses the matcher to find runs of modifiers and the pairs in them. `queries.py` compiles a
user's search into a rule, with the help of `cql.py`, `attributes.py` and `expressions.py`.

A *token* is one word of the text, and its *position* is its index in `Sentences.tokens`. A *type*
is a row of `Sentences.types`: a form with its lemma and tag, which many tokens may share. A *run*
is always a run of modifiers: the neighbouring words that modify one noun.
"""
