"""Turn co-occurrence counts into vectors, and compare vectors.

A count matrix has a row for each word or phrase and a column for each context word. Its *core* is
the rows of the commonest nouns and adjectives. The core alone shapes the space, and all other rows
are projected into it afterwards. Read the modules in this order:

1. `weighting` turns counts into association scores, such as positive PMI.
2. `reduction` shortens the rows, by `nmf` or `svd`. Both multiply through `products`.
3. `similarity` compares vectors and finds nearest neighbours.

These work on plain NumPy arrays. `stored` reads the vectors of a finished study, and `limits`
refuses a space that would be too large.
"""
