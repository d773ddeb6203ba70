"""`aanspark order` and `aanspark check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aanspark.commands.options import AsJson, Folder
from aanspark.commands.output import print_json, print_line
from aanspark.errors import InputError
from aanspark.progress import say

if TYPE_CHECKING:
    from aanspark.ordering.predictor import Predictor

FLAG_BELOW = 0.03


def register(app: typer.Typer) -> None:
    app.command()(order)
    app.command()(check)


def order(
    study: Folder,
    words: Annotated[
        list[str] | None,
        Argument(metavar="WORD...", help="Adjectives in any order, then the noun."),
    ] = None,
    file: Annotated[
        str | None,
        Option(metavar="IN.tsv", help="A table with the columns first, second and noun."),
    ] = None,
    out: Annotated[
        str | None,
        Option(metavar="OUT.tsv", help="Where to write its rows, each with a probability."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put adjectives in their best order, or give the probability of each order in a table."""
    if bool(words) == (file is not None):
        raise InputError(
            f"Give either words, as in `aanspark order {study} red big car`, or --file."
        )
    if out is not None and (file is None or as_json):
        raise InputError("--out is for the table that --file gives. Remove it, and use > instead.")
    if file is not None:
        _order_table(study, file, out, as_json)
    else:
        answer = _predictor(study).order(words or [])
        if as_json:
            print_json(asdict(answer))
        else:
            typer.echo(str(answer))


def _order_table(study: str, file: str, out: str | None, as_json: bool) -> None:
    from aanspark.ordering.answers import DIGITS
    from aanspark.sheets import format_sheet, read_sheet, write_sheet

    names = ("first", "second", "noun")
    sheet = read_sheet(file, names, optional=["probability"])
    columns = [[row.text(name) for row in sheet.rows] for name in names]
    predictor = _predictor(study)
    probabilities = predictor.probabilities(*columns).round(DIGITS).tolist()
    if unknown := predictor.unknown_adjectives(columns[0] + columns[1]):
        some = ", ".join(map(repr, unknown[:5]))
        say(f"Adjectives not on record, so judged by their spelling: {len(unknown):,} ({some}).")
    # The columns that scripts rely on get their fixed names, and an earlier result is replaced.
    header, place = list(sheet.header), sheet.positions.get("probability", len(sheet.header))
    for name, at in (sheet.positions | {"probability": place}).items():
        header[at : at + 1] = [name]
    rows = [
        [*row.cells[:place], probability, *row.cells[place + 1 :]]
        for row, probability in zip(sheet.rows, probabilities, strict=True)
    ]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif out is None:
        typer.echo(format_sheet(header, rows, "\t"), nl=False)
    else:
        write_sheet(out, header, rows)


def check(
    study: Folder,
    file: Annotated[str, Argument(metavar="FILE", help="English prose, as UTF-8 text.")],
    below: Annotated[
        float, Option(metavar="P", help="List an order whose probability is below this.")
    ] = FLAG_BELOW,
    as_json: AsJson = False,
) -> None:
    """List, by line, the phrases of a text whose adjectives are very likely out of order."""
    from aanspark.ordering import checking
    from aanspark.ordering.answers import shown
    from aanspark.storage import Location

    if not 0 < below <= 0.5:
        raise InputError(f"--below {below}: give a probability above 0 and at most 0.5.")
    text, predictor = checking.read_prose(Location.of(file)), _predictor(study)
    stacks = checking.find_stacks(text)
    findings = checking.check(predictor, stacks, below)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        for found in findings:
            change = f"{found.phrase} -> {found.suggestion}"
            print_line(f"line {found.line}: {change} ({shown(found.probability)})")
    say(f"Flagged {len(findings):,} of {len(stacks):,} phrases with two or more adjectives.")


def _predictor(folder: str) -> "Predictor":
    from aanspark.ordering.predictor import Predictor
    from aanspark.study.folder import StudyFolder

    study = StudyFolder.open(folder)
    predictor = Predictor.load(study)
    if reason := study.facts("ordering")["reason"]:
        say(reason)
    return predictor
