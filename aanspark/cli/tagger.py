"""`aanspark tagger`: training a tagger for raw text."""

from typing import Annotated

import typer
from typer import Option

from aanspark.cli.options import (
    Changes,
    Config,
    Corpora,
    Encoding,
    Exclude,
    Force,
    Format,
    LanguageCode,
    settings_from,
)
from aanspark.cli.output import print_line


def register(app: typer.Typer) -> None:
    """Add the command group `tagger` to the application."""
    group = typer.Typer(
        help="Train a tagger for raw text in any language.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    group.command()(train)
    app.add_typer(group, name="tagger")


def train(
    out: Annotated[str, Option(metavar="FILE", help="The tagger to write, such as it.npz.")],
    corpus: Corpora = None,
    language: LanguageCode = None,
    spacy: Annotated[
        str | None,
        Option(metavar="NAME", help="The name or folder of a spaCy pipeline, to label raw text."),
    ] = None,
    words: Annotated[
        int, Option(min=1000, metavar="N", help="How many words of raw text spaCy labels.")
    ] = 1_300_000,
    jobs: Annotated[
        int | None,
        Option(
            min=1, metavar="N", help="How many processes label the text. The default is up to 4."
        ),
    ] = None,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="The random seed for the sample and for training.")
    ] = 0,
    config: Config = None,
    changes: Changes = None,
    format_name: Format = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    force: Force = False,
) -> None:
    """Train the tagger on tagged files, on raw text that spaCy labels, or on both.

    It prints its accuracy on documents that it held out. Give the file to `run` as --tagger.
    """
    from aanspark.corpus.tagger.training.command import TrainingOptions, train_tagger

    option_settings = {
        "reading.format": format_name,
        "reading.encoding": encoding,
        "reading.language": language,
    }
    settings = settings_from(corpus, config, changes, option_settings, exclude)
    for line in train_tagger(settings, out, TrainingOptions(spacy, words, jobs, seed), force):
        print_line(line)
