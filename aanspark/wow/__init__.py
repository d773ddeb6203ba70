"""The Wow! experiment: can a statistical parser learn a rule that counts words?

The passives of a treebank are rewritten so that the marker *Wow!* is the fourth word of each
passive clause. A parser is trained and tested on that, and on several controls. The experiment is
no stage of a study. Start with `experiment`, which leads through the rest:

1. `treebank` reads `trees`.
2. `conditions` rewrites the passives that `passives` finds.
3. `parser` is trained in each condition.
4. `scoring` compares its parses with the treebank, and `positions` tests where it expects the
   marker.
5. `results` makes the tables, and `folder` writes them.

The page, and the wording of the answer, are in `aanspark.report.wow_page`.
"""
