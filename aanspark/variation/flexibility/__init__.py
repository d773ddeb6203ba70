"""How free the order of two modifiers is: in a corpus, a group of documents, a pair or a triple.

A *pair* is two words in either order, and a *triple* is a pair with its noun. An *item* is one or
the other. *Flexibility* is the chance that another text has the two words of a use the other way
round. It is 0 if every pair has a fixed order, and about 1/2 if order is random.

Start with `uses.py`, which turns uses into the arrays that the statistics work on.

- `reversals.py` estimates flexibility, with an interval from `estimates.py`. `sizes.py` chooses the
  size at which groups are compared, and `influences.py` names the pairs that matter most.
- `main_test.py` tests whether a group's order is freer than the others'. It builds on
  `departures.py`, `scale.py` and `propensities.py`. `contrasts.py` tests single pairs.
- `shares.py` estimates how often each item has either order, and `share_tables.py` writes a study's
  tables.
"""
