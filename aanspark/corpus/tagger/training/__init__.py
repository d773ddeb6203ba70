"""Making a model: what `aanspark tagger train` does. See docs/tagger.md."""
