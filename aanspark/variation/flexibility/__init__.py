"""How free the order of two modifiers is: in a corpus, a group of documents, a pair or a triple.

A *pair* is two words in either order, and a *triple* is a pair with its noun. An *item* is one or
the other. A *couple* is two uses of the same pair in different texts, and *flexibility* is the
share of couples whose two uses differ in order. It is 0 if every pair has a fixed order, and about
1/2 if order is random.

Start with `uses.py`, which turns uses into the arrays that the statistics work on. `estimates.py`
estimates flexibility, `contrasts.py` tests how groups of texts differ, and `shares.py` estimates
how often each item has either order. `share_tables.py` writes a study's tables from these.
"""
