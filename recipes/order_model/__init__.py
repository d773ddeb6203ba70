"""The built-in order model. docs/model-card.md has its sources and method."""
