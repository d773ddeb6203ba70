"""`aanspark order` and `aanspark check`."""

import typer


def register(app: typer.Typer) -> None:
    pass
