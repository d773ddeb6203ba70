"""Scripts that make the tagger's shipped model. See docs/tagger.md."""
