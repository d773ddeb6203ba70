"""`aanspark inspect`: how corpus files will be read."""

from typing import Annotated

import typer
from typer import Option

from aanspark.base.errors import InputError
from aanspark.cli.options import (
    Changes,
    Config,
    Corpora,
    Encoding,
    Exclude,
    Format,
    LanguageCode,
    TaggerFile,
    settings_from,
)
from aanspark.cli.output import print_line


def register(app: typer.Typer) -> None:
    app.command()(inspect)


def inspect(
    corpus: Corpora = None,
    config: Config = None,
    changes: Changes = None,
    format_name: Format = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    language: LanguageCode = None,
    tagger: TaggerFile = None,
    sentences: Annotated[int, Option(min=0, metavar="N", help="How many sentences to show.")] = 3,
    every_file: Annotated[
        bool,
        Option("--all", help="Check every file, as `run` does. By default up to 100 are checked."),
    ] = False,
) -> None:
    """Show how a corpus will be read, before you run it.

    For each kind of file, it prints the format, the first tagged sentences and the first phrases.
    """
    from aanspark.corpus.inspecting import inspect_corpora

    shortcuts = {
        "reading.format": format_name,
        "reading.encoding": encoding,
        "reading.language": language,
        "reading.tagger": tagger,
    }
    settings = settings_from(corpus, config, changes, shortcuts, exclude)
    if not settings.corpora:
        raise InputError("Name a corpus, as in: aanspark inspect corpus.vert.gz")
    for line in inspect_corpora(settings, sentences, every_file):
        print_line(line)
