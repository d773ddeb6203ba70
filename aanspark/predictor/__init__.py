"""The order predictor: given two modifiers and a noun, how likely is each order?

Start with `model.Predictor`, which answers that question, and `fitting.fit`, which trains one. Data
flows through the modules in this order:

- `frequencies` reads a study's tables as word ids.
- `extraction` and `profiles` turn them into `evidence`: the counts that a predictor consults.
- `features` makes the inputs of the `network`, whose weights `training` fits.
- `storing` saves a predictor, and `builtin` loads the English one that ships.
- `evaluation` and `questions` make the study's tables, and `advice` serves `order` and `check`.

A *pattern* says where the noun stands (`aan`, `ana` or `naa`). A *layer* holds the counts of one
kind of phrase, and is not a layer of the network. The *outer* of two modifiers is the one further
from the noun. A *run* is a sequence of modifiers of one noun, and a *stack* is a run of two
adjectives.
"""
