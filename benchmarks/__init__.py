"""Comparisons with peers, on data given by path."""
