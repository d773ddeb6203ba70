"""`aanspark inspect`: how corpus files will be read."""

from typing import Annotated

import typer
from typer import Argument, Option


def register(app: typer.Typer) -> None:
    app.command()(inspect)


def inspect(
    corpus: Annotated[
        list[str] | None,
        Argument(
            metavar="PATH...",
            help="Files, folders, globs or URIs. By default, the corpora in the settings file.",
        ),
    ] = None,
    config: Annotated[str | None, Option(metavar="FILE", help="A TOML settings file.")] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
    ] = None,
    format_name: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="The corpus format, if it is not recognised."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The corpus encoding, if it is not UTF-8.")
    ] = None,
    sentences: Annotated[int, Option(min=0, metavar="N", help="How many sentences to show.")] = 3,
    every_file: Annotated[
        bool, Option("--all", help="Check every file, as `run` does, not 100 spread over them.")
    ] = False,
) -> None:
    """Show what each file is taken to be, its first sentences as read, and its first ANs."""
    from aanspark.corpus.inspecting import inspect_corpora
    from aanspark.errors import InputError
    from aanspark.settings.loading import load_settings, parse_changes

    options = {
        "corpora": [{"path": path} for path in corpus] if corpus else None,
        "reading.format": format_name,
        "reading.encoding": encoding,
    }
    given = {key: value for key, value in options.items() if value is not None}
    settings = load_settings(config, parse_changes(changes or []) | given)
    if not settings.corpora:
        raise InputError("Name a corpus, as in: aanspark inspect corpus.vert.gz")
    for line in inspect_corpora(settings.corpora, settings.reading, sentences, every_file):
        typer.echo(line)
