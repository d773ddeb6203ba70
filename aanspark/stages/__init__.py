"""One module for each stage: what it reads from the study, calls and writes back."""
