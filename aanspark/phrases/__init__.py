"""Finding phrases in tagged sentences."""
