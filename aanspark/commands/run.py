"""`aanspark run`: the whole study."""

from typing import Annotated

import typer
from typer import Argument, Option

from aanspark.stages import STAGES

_STAGE_NAMES = ", ".join(STAGES)


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    out: Annotated[str, Option(metavar="DIR", help="The study folder: new, empty or a study.")],
    corpus: Annotated[
        list[str] | None,
        Argument(
            metavar="CORPUS...",
            help="Files, folders, globs or URIs. They replace any corpora in the settings file.",
        ),
    ] = None,
    config: Annotated[
        str | None, Option(metavar="FILE", help="A TOML settings file, or paper, demo or best.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated."),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="STAGE", help=f"Stop after one of: {_STAGE_NAMES}.")
    ] = None,
    redo: Annotated[
        str | None, Option(metavar="STAGE", help="Redo a finished stage and those that need it.")
    ] = None,
    format_name: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="The corpus format, if it is not recognised."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The corpus encoding, if it is not UTF-8.")
    ] = None,
    master: Annotated[
        str | None,
        Option(metavar="URL", help="The Spark master, if not all cores of this machine."),
    ] = None,
) -> None:
    """Run the study on a corpus, from its files to the report.

    A rerun skips finished stages, and redoes those whose input or settings have changed.
    """
    from aanspark.pipeline import run_study
    from aanspark.settings.loading import load_settings, parse_changes

    options = {
        "corpora": [{"path": path} for path in corpus] if corpus else None,
        "reading.format": format_name,
        "reading.encoding": encoding,
        "spark.master": master,
    }
    given = {key: value for key, value in options.items() if value is not None}
    settings = load_settings(config, parse_changes(changes or []) | given)
    study = run_study(settings, out, until=until, redo=redo)
    typer.echo(study.file("report", "report.html") if study.has("report") else study.root)
