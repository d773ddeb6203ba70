"""From counts to vectors: weighting, reduction and similarity."""
