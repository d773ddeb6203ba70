"""Decide which uses of two modifiers are true stacks: the column `stack` of `occurrences`.

`evidence.py` gathers, on the driver, what the language and the corpus say of words that belong
together. `verdicts.py` applies it to the uses in each bucket. docs/stacks.md has the rules.

No rule may see which of the two modifiers came first, neither in the use nor in the evidence.
Otherwise the rules could remove one order more than the other, and so make order look fixed.
"""
