"""Corpus files in, batches of tagged sentences out."""
