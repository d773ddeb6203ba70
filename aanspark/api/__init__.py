"""A study as Python users see it."""
