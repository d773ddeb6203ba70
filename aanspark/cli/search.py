"""`aanspark search`."""

import typer


def register(app: typer.Typer) -> None:
    app.command()(search)


def search() -> None:
    """To be written."""
    raise NotImplementedError
