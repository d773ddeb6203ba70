"""`aanspark compare`: how word order differs by genre, year or any other field of the documents.

A comparison takes two steps. `grouping.py` puts the documents into groups and reads their uses,
with the help of `bins.py` where the field holds numbers or dates. `comparison.py` then estimates
and tests each group's flexibility, `answers.py` puts the result into words, and `pairs.py` lists
the pairs of words whose order differs.

Start with `compared` in `comparison.py`. The statistics themselves are in
`aanspark.variation.flexibility`, and docs/comparing.md explains the results.
"""
