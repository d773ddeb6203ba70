"""`aanspark compare`: word order by register, year or any other field."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import aanspark
from aanspark.cli.options import Force, ReportFolder
from aanspark.cli.output import name_report, print_columns, print_line

if TYPE_CHECKING:
    import pyarrow as pa


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    folders: Annotated[
        list[str], Argument(metavar="STUDY", help="A study, or several side by side.")
    ],
    by: Annotated[
        str | None,
        Option(metavar="FIELD", help="A metadata field, or file, folder or year, to group by."),
    ] = None,
    out: ReportFolder = None,
    match: Annotated[
        str | None,
        Option(
            metavar="REGEX", help="Group by the part of the field that this, or its (group), finds."
        ),
    ] = None,
    bin: Annotated[
        str | None,
        Option(metavar="WIDTH", help="A number, month, year, decade, century or none."),
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION",
            help="Only documents with genre=news, or 'year>=1900', or != < <= >. May be repeated.",
        ),
    ] = None,
    pattern: Annotated[
        str | None,
        Option(metavar="NAME", help="The pattern whose uses count. By default the study's stack."),
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The kind of both modifiers: adjective, participle, noun, any... May be repeated.",
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Compare order between registers, years or studies.

    It shows how often and how freely each group of documents stacks adjectives.
    """
    comparison = aanspark.compare(
        *folders,
        by=by,
        match=match,
        bin=bin,
        where=where or (),
        kinds=kind,
        pattern=pattern,
        out=out,
        force=force,
    )
    print_columns(_group_rows(comparison.groups))
    for note in comparison.notes:
        print_line(note)
    name_report(out)


def _group_rows(groups: "pa.Table") -> list[list[object]]:
    """Return a heading and a row for each group. Copies and repeats are shown only if any exist."""
    names = ["group", "documents", "tokens", "phrases"]
    names += [name for name in ("copies", "repeats") if any(groups[name].to_pylist())]
    rows: list[list[object]] = [[*names, "stacks/million", "flexibility", "95% interval"]]
    for group in groups.to_pylist():
        rate = None if group["rate"] is None else round(group["rate"])
        flexibility = "" if group["flexibility"] is None else f"{group['flexibility']:11.1%}"
        if not group["documents"]:
            bounds = "only copies"
        elif group["flexibility_low"] is None:
            bounds = "too small to tell"
        else:
            bounds = f"{group['flexibility_low']:.1%} to {group['flexibility_high']:.1%}"
        rows.append([*(group[name] for name in names), rate, flexibility, bounds])
    return rows
