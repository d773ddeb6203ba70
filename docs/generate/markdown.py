"""Small helpers for writing Markdown."""


def one_line(text: str | None) -> str:
    """Return a text on one line, fit to stand in a table's cell."""
    return " ".join((text or "").split()).replace("|", "\\|")
