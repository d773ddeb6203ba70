"""`aanspark export`: a study's results in other tools' formats."""

from typing import Annotated

import typer
from typer import Argument, Option

from aanspark.cli.options import Folder, Force, open_folder

File = Annotated[
    str,
    Option(
        "--out", metavar="FILE", help="The file to write. It is compressed if its name ends in .gz."
    ),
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
    out: Annotated[
        str, Option(metavar="FILE", help="The file to write, ending in .parquet, .csv or .csv.gz.")
    ],
    pattern: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The pattern to export, such as coordinated. The default is aan in English.",
        ),
    ] = None,
    pairs: Annotated[
        bool, Option("--pairs", help="Write a row for each pair of words, not for each use.")
    ] = False,
    norms: Annotated[
        list[str] | None,
        Option(
            metavar="FILE",
            help="Add the word ratings in this table as predictors. May be repeated.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The composition model that gives the cosines. The default is mult.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Write a row for each use of two modifiers, ready for a regression of their order."""
    from aanspark.interchange.observations import export_observations

    file = export_observations(
        folder, out, pattern=pattern, pairs=pairs, norms=norms or [], model=model, force=force
    )
    _print_files([file])


def vectors(folder: Folder, out: File, force: Force = False) -> None:
    """Write the vectors as word2vec text (.txt or .vec), or in DISSECT's format (.dm)."""
    from aanspark.interchange.studies import export_vectors

    _print_files(export_vectors(open_folder(folder), out, force=force))


def counts(
    folder: Folder,
    out: File,
    core: Annotated[
        bool, Option("--core", help="Write only the rows of the core words, and no phrases.")
    ] = False,
    force: Force = False,
) -> None:
    """Write the co-occurrence counts in DISSECT's format (.sm, with .rows and .cols)."""
    from aanspark.interchange.studies import export_counts

    _print_files(export_counts(open_folder(folder), out, core=core, force=force))


def model(folder: Folder, out: File, force: Force = False) -> None:
    """Write the lexical function model's matrices in DISSECT's format (.dm, with .rows)."""
    from aanspark.interchange.studies import export_lexical_function

    _print_files(export_lexical_function(open_folder(folder), out, force=force))


def tables(
    folder: Results,
    out: OutFolder,
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="TABLE",
            help="The tables to write. By default these are all the tables of results.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Write tables as CSV. Those that the report shows are also written as LaTeX."""
    from aanspark.interchange.tables import export_tables

    _print_files(export_tables(folder, out, names, force=force))


def figures(folder: Results, out: OutFolder, force: Force = False) -> None:
    """Write each plot of the report as PDF, SVG and PNG, with its data as CSV."""
    from aanspark.interchange.figures import export_figures

    _print_files(export_figures(folder, out, force=force))


def _print_files(files: list) -> None:
    typer.echo("\n".join(map(str, files)))
