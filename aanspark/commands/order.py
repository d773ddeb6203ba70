"""`aanspark order` and `aanspark check`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from aanspark.commands.options import AsJson, Folder, Force
from aanspark.commands.output import print_json, print_line
from aanspark.errors import InputError
from aanspark.progress import say

if TYPE_CHECKING:
    from aanspark.io.sheets import Sheet
    from aanspark.ordering.predictor import Predictor
    from aanspark.study.folder import StudyFolder

FLAG_BELOW = 0.03
_COLUMNS = ("first", "second", "noun")
_RESULT = "probability"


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
    force: Force = False,
) -> None:
    """Put adjectives in their best order, or give the probability of each order in a table."""
    if bool(words) == (file is not None):
        raise InputError(
            f"Give either words, as in `aanspark order {study} red big car`, or --file."
        )
    if out is not None and (file is None or as_json):
        raise InputError("--out is for the table that --file gives. Remove it, and use > instead.")
    if file is not None:
        _order_table(_open(study), file, out, as_json, force)
    else:
        from aanspark.ordering import answers

        answer = answers.answer(_predictor(_open(study)), words or [])
        if as_json:
            print_json(asdict(answer))
        else:
            typer.echo(str(answer))


def _order_table(
    study: "StudyFolder", file: str, out: str | None, as_json: bool, force: bool
) -> None:
    from aanspark.io.drafts import drafting
    from aanspark.io.sheets import format_sheet, read_sheet, separator_for
    from aanspark.io.storage import Location

    sheet = read_sheet(file, _COLUMNS)
    for heading in sheet.header if as_json else [_RESULT]:
        if sheet.header.count(heading) > 1:
            raise InputError(f"{sheet.file}: two columns are named {heading!r}. Rename one.")
    if out is not None:
        target, inputs = Location.of(out), [sheet.file, *study.own_files()]
        with drafting(target.parent, [target.name], force=force, inputs=inputs) as draft:
            text = format_sheet(*_scored(study, sheet), separator_for(target))
            (draft / target.name).write_bytes(text.encode())
    elif as_json:
        header, rows = _scored(study, sheet)
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        typer.echo(format_sheet(*_scored(study, sheet), "\t"), nl=False)


def _scored(study: "StudyFolder", sheet: "Sheet") -> tuple[list[str], list[list[object]]]:
    """The header and the rows, with the result. No cell of the user's is lost."""
    from aanspark.ordering.answers import DIGITS

    columns = [[row.text(name) for row in sheet.rows] for name in _COLUMNS]
    predictor = _predictor(study)
    probabilities = predictor.probabilities(*columns).round(DIGITS).tolist()
    if unknown := predictor.unknown_adjectives(columns[0] + columns[1]):
        some = ", ".join(map(repr, unknown[:5]))
        say(f"Adjectives not on record, so judged by their spelling: {len(unknown):,} ({some}).")
    header = list(sheet.header)
    place = header.index(_RESULT) if _RESULT in header else len(header)
    for name, at in (sheet.positions | {_RESULT: place}).items():
        header[at : at + 1] = [name]  # The columns that scripts rely on get their fixed names.
    rows = []
    for row, probability in zip(sheet.rows, probabilities, strict=True):
        given = "".join(row.cells[place : place + 1])
        if given and not _agrees(given, probability, 10**-DIGITS):
            raise row.error(
                f"the result goes in the column `{_RESULT}`, which holds {given!r} where this "
                f"study gives {probability}. Rename that column to keep it, or remove it."
            )
        rows.append([*row.cells[:place], probability, *row.cells[place + 1 :]])
    return header, rows


def _agrees(cell: str, probability: float, step: float) -> bool:
    """Whether the cell is our own result, perhaps saved again by a spreadsheet."""
    try:
        return abs(float(cell.replace(",", ".")) - probability) < 1.5 * step
    except ValueError:
        return False


def check(
    study: Folder,
    file: Annotated[str, Argument(metavar="FILE", help="Prose, as UTF-8 text.")],
    below: Annotated[
        float, Option(metavar="P", help="List an order whose probability is below this.")
    ] = FLAG_BELOW,
    as_json: AsJson = False,
) -> None:
    """List, by line, the phrases of a text whose adjectives are very likely out of order."""
    from aanspark.io.storage import Location
    from aanspark.ordering import checking
    from aanspark.ordering.answers import shown

    if not 0 < below <= 0.5:
        raise InputError(f"--below {below}: give a probability above 0 and at most 0.5.")
    text, predictor = checking.read_prose(Location.of(file)), _predictor(_open(study))
    stacks = checking.find_stacks(text, predictor.evidence.language)
    findings = checking.check(predictor, stacks, below)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        for found in findings:
            change = f"{found.phrase} -> {found.suggestion}"
            print_line(f"line {found.line}: {change} ({shown(found.probability)})")
    say(f"Flagged {len(findings):,} of {len(stacks):,} phrases with two or more adjectives.")


def _open(folder: str) -> "StudyFolder":
    from aanspark.study.folder import StudyFolder

    return StudyFolder.open(folder)


def _predictor(study: "StudyFolder") -> "Predictor":
    from aanspark.ordering.predictor import Predictor

    with study.unchanged():
        predictor = Predictor.load(study)
    if reason := study.facts("ordering")["reason"]:
        say(reason)
    return predictor
