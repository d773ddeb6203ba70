"""`aanspark export`: a study's results in other tools' formats."""

from typing import Annotated

import typer
from typer import Argument, Option

from aanspark.cli.options import Folder, Force, open_folder

File = Annotated[
    str, Option("--out", metavar="FILE", help="The file to write; add .gz to pack it.")
]
Results = Annotated[
    str, Argument(metavar="RESULTS", help="A study, or a folder that `compare` wrote.")
]
OutFolder = Annotated[str, Option("--out", metavar="FOLDER", help="The folder to write into.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Write observations, vectors, tables or figures for other tools.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    for command in (observations, vectors, counts, model, tables, figures):
        group.command()(command)
    app.add_typer(group, name="export")


def observations(
    folder: Folder,
    out: Annotated[str, Option(metavar="FILE", help="FILE.parquet, .csv or .csv.gz.")],
    pattern: Annotated[
        str | None,
        Option(metavar="NAME", help="Any recorded pattern. By default the study's stack."),
    ] = None,
    pairs: Annotated[bool, Option("--pairs", help="A row for each pair of words.")] = False,
    norms: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Join a table of a word and numbers. May be repeated."),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help="The composition model, such as mult or wadd."),
    ] = None,
    force: Force = False,
) -> None:
    """A row for each use of two modifiers, ready for a regression of their order."""
    from aanspark.interchange.observations import export_observations

    file = export_observations(
        folder, out, pattern=pattern, pairs=pairs, norms=norms or [], model=model, force=force
    )
    _print_files([file])


def vectors(folder: Folder, out: File, force: Force = False) -> None:
    """The vectors: word2vec text (FILE.txt or .vec), or DISSECT's FILE.dm with .rows."""
    from aanspark.interchange.studies import export_vectors

    _print_files(export_vectors(open_folder(folder), out, force=force))


def counts(
    folder: Folder,
    out: File,
    core: Annotated[bool, Option("--core", help="Only the core's words.")] = False,
    force: Force = False,
) -> None:
    """The co-occurrence counts, as DISSECT's FILE.sm with .rows and .cols."""
    from aanspark.interchange.studies import export_counts

    _print_files(export_counts(open_folder(folder), out, core=core, force=force))


def model(folder: Folder, out: File, force: Force = False) -> None:
    """The matrices of lfm, as DISSECT's FILE.dm with .rows: one adjective a line."""
    from aanspark.interchange.studies import export_lexical_function

    _print_files(export_lexical_function(open_folder(folder), out, force=force))


def tables(
    folder: Results,
    out: OutFolder,
    names: Annotated[
        list[str] | None,
        Argument(metavar="TABLE", help="The tables to write. By default, the results."),
    ] = None,
    force: Force = False,
) -> None:
    """Tables as CSV, and those that the report shows as LaTeX too."""
    from aanspark.interchange.tables import export_tables

    _print_files(export_tables(folder, out, names, force=force))


def figures(folder: Results, out: OutFolder, force: Force = False) -> None:
    """Each plot of the report as PDF, SVG and PNG, with its data as CSV."""
    from aanspark.interchange.figures import export_figures

    _print_files(export_figures(folder, out, force=force))


def _print_files(files: list) -> None:
    typer.echo("\n".join(map(str, files)))
