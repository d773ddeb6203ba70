"""A head-driven lexicalised parser: Model 2 of Collins (2003), after Bikel's (2004) account."""
