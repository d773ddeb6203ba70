"""The gold standard: the AANs whose vectors people judge to be good.

People rate how closely an AAN is related to each of its nearest neighbours in the vector space. The
AANs that score above the median are the gold standard, and the result tables then test only those.

- `sample` draws the pairs to rate, for `aanspark gold export`.
- `importing` is `aanspark gold import`, and the place to start reading. `reading` turns a rater's
  file into `entries`, `raters` finds whose they are, and `ledger` adds them to the earlier ones.
- `standard` computes the gold standard and the raters' agreement.
- `files` stores all this in the study, and `migrations` knows the files of earlier versions.
"""
