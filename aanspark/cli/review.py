"""`aanspark review`."""

import typer


def register(app: typer.Typer) -> None:
    app.command()(review)


def review() -> None:
    """To be written."""
    raise NotImplementedError
