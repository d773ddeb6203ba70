"""`aanspark run`: the whole study."""

from typing import Annotated

import typer
from typer import Option

from aanspark.cli.options import (
    Changes,
    Config,
    Corpora,
    Encoding,
    Exclude,
    Format,
    LanguageCode,
    Master,
    TaggerFile,
    settings_from,
)
from aanspark.pipeline.stages import STAGES

_STAGE_NAMES = ", ".join(STAGES)


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    out: Annotated[
        str,
        Option(
            metavar="STUDY",
            help="The folder for the results. It must be new, empty or an earlier study.",
        ),
    ],
    corpus: Corpora = None,
    config: Config = None,
    changes: Changes = None,
    until: Annotated[
        str | None,
        Option(metavar="STAGE", help=f"Stop after this stage. The stages are {_STAGE_NAMES}."),
    ] = None,
    redo: Annotated[
        str | None,
        Option(
            metavar="STAGE", help="Run this finished stage again, and the stages that depend on it."
        ),
    ] = None,
    format_name: Format = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    language: LanguageCode = None,
    tagger: TaggerFile = None,
    metadata: Annotated[
        str | None,
        Option(
            metavar="TABLE",
            help="A CSV or TSV file of metadata, joined to the documents by file name or by an id.",
        ),
    ] = None,
    sample: Annotated[
        float | None,
        Option(
            metavar="FRACTION", help="Study only this random share of the corpus, such as 0.01."
        ),
    ] = None,
    master: Master = None,
    force: Annotated[
        bool,
        Option(
            "--force",
            help="Let the run remove finished results, or replace them by those of another corpus, "
            "another language or a smaller sample.",
        ),
    ] = False,
) -> None:
    """Run the study on a corpus, from its files to the report.

    A rerun skips finished stages, and redoes those whose input or settings have changed.
    """
    from aanspark.pipeline.planning import run_study

    shortcuts = {
        "reading.format": format_name,
        "reading.encoding": encoding,
        "reading.language": language,
        "reading.tagger": tagger,
        "reading.sample": sample,
        "metadata.table": metadata,
        "spark.master": master,
    }
    settings = settings_from(corpus, config, changes, shortcuts, exclude)
    study = run_study(settings, out, until=until, redo=redo, force=force)
    typer.echo(study.file("report", "report.html") if study.has("report") else study.root)
