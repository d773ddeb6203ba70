"""Repeat the experiments of Vecchi, Zamparelli and Baroni (2013) on a study's own corpus.

An AAN is a phrase of two adjectives and a noun. It is flexible if the corpus has it in both orders
of the adjectives, and rigid if in only one. The paper asks whether the phrases' vectors tell these
two classes apart, and whether they tell a rigid phrase from its unattested reverse.

Read the modules in this order:

- `measures` defines what is measured of one AAN, and `aans` applies that to a whole study.
- `comparisons` makes the result tables, and `paper` holds the published figures to set beside them.
- `frequent` repeats those tables by frequency, and `graded` tests flexibility without classes.
- `statistics` has the tests. Their standard errors come from `jackknife`, and `placebo` checks how
  often they find something in random labels.
- `benchmarks` reads people's similarity ratings, and `evaluation` scores the vectors against them.
- `gold` collects ratings of the study's own phrases, to choose the ones that are tested.
"""
