"""The commands. Each imports its work when called, so that the others start at once."""
