"""Observations of word order that hide their outcome, and one regression on them."""
