"""Advice to writers on the order of modifiers, from a predictor: `order` and `check`."""
