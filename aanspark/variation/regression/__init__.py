"""Which properties of two words predict their order: a table of observations, and a model of it.

An observation is one use of two modifiers. Its words are called `a` and `b`, in alphabetical
order, and its outcome `alphabetical` is true if `a` was written first. The rule of this package is
that no other column may depend on the written order. One that did would leak the outcome, and a
regression would seem to explain what it had simply been told.

A *phrase* is two modifiers in either order, with their noun if the pattern has one. The *joint
model* is one logistic regression of order on all predictors together.

Start with `observations.py`, which builds the table, and then read `joint.py`, which fits the model
with the standard errors of `logistic.py`. `numbered.py` reads and samples the uses. The predictors
come from `words.py`, `association.py` and `cosines.py`. `affinity.py` makes one further table for
the report. docs/regression.md lists the columns, and the leaks that are guarded against.
"""
