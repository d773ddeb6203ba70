"""Which words and phrases get a vector, and which order class."""
