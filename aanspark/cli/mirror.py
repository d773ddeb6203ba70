"""The command `aanspark mirror`, which compares adjective order across languages and sides."""

from typing import Annotated

import typer
from typer import Argument, Option

import aanspark
from aanspark.base.errors import InputError
from aanspark.base.progress import say
from aanspark.cli.options import Force, ReportFolder
from aanspark.cli.output import name_report, print_columns


def register(app: typer.Typer) -> None:
    app.command()(mirror)


def mirror(
    folders: Annotated[
        list[str], Argument(metavar="STUDY", help="Studies, in one language or in several.")
    ],
    subjectivity: Annotated[
        list[str] | None,
        Option(
            metavar="CODE=FILE",
            help="Subjectivity ratings for one language, with the columns adjective and "
            "subjectivity. English ratings are also applied to the other languages, by "
            "translation. May be repeated.",
        ),
    ] = None,
    out: ReportFolder = None,
    force: Force = False,
) -> None:
    """Ask whether order mirrors across the noun, and across languages.

    Given ratings of subjectivity, it also tests whether the adjective nearer the noun is the less
    subjective one.
    """
    files: dict[str, str] = {}
    for given in subjectivity or ():
        code, _, file = given.partition("=")
        if not file or code.lower() in files:
            raise InputError(
                f"--subjectivity {given}: give one file for a language, as in it=norms.tsv."
            )
        files[code.lower()] = file
    result = aanspark.mirror(*folders, subjectivity=files, out=out, force=force)
    if len(result.subjectivity):
        table, columns = result.subjectivity, ["study", "pattern", "norms"]
    else:
        table, columns = result.agreement, ["study", "pattern", "other_study", "other_pattern"]
        say("Without --subjectivity, the scales are only compared with each other.")
    columns += ["adjectives", "rho", "p_adjusted"]
    rows: list[list[object]] = [[*columns, "95% interval"]]
    for row in table.to_pylist():
        bounds = (
            "too few to tell" if row["rho"] is None else f"{row['low']:.2f} to {row['high']:.2f}"
        )
        rows.append([*(row[column] for column in columns), bounds])
    if len(table):
        print_columns(rows)
    else:
        say("There is no second scale to compare with. Name another study, or give norms.")
    name_report(out)
