"""A user's table of phrases, with the probability of each one's order."""

from aanspark.base.errors import InputError
from aanspark.base.files.sheets import Row, Sheet, read_sheet
from aanspark.base.progress import say
from aanspark.predictor.advice.answers import DIGITS
from aanspark.predictor.model import Predictor

_COLUMNS = ("first", "second", "noun")
_PATTERN, _RESULT = "pattern", "probability"


def read_phrases(file: str, by_heading: bool) -> Sheet:
    """Read a table of phrases, refusing repeated headings that would make the result ambiguous.

    Set `by_heading` if the result will hold cells by their headings, as JSON does. Every heading
    must then be unique.
    """
    sheet = read_sheet(file, _COLUMNS, optional=[_PATTERN])
    for heading in sheet.header if by_heading else [_RESULT]:
        if sheet.header.count(heading) > 1:
            raise InputError(f"{sheet.file}: two columns are named {heading!r}. Rename one.")
    return sheet


def scored(predictor: Predictor, sheet: Sheet) -> tuple[list[str], list[list[object]]]:
    """Return the table's header and rows with a column `probability`, losing no cell of
    the user's.
    """
    firsts, seconds, nouns = ([row.text(name) for row in sheet.rows] for name in _COLUMNS)
    patterns = [_pattern(predictor, row) for row in sheet.rows]
    probabilities = predictor.probabilities(firsts, seconds, nouns, patterns).round(DIGITS).tolist()
    if len(predictor.patterns) > 1 and (unsaid := sum(not r.get(_PATTERN) for r in sheet.rows)):
        say(f"Rows with no `{_PATTERN}`, so taken as {predictor.patterns[0]}: {unsaid:,}.")
    if unknown := predictor.unknown_adjectives(firsts + seconds):
        examples = ", ".join(map(repr, unknown[:5]))
        say(
            f"Adjectives not on record, so judged by their spelling: {len(unknown):,} ({examples})."
        )
    header = list(sheet.header)
    place = header.index(_RESULT) if _RESULT in header else len(header)
    for name, column in (sheet.positions | {_RESULT: place}).items():
        header[column : column + 1] = [
            name
        ]  # The columns that scripts rely on get their fixed names.
    rows = []
    for row, probability in zip(sheet.rows, probabilities, strict=True):
        given = "".join(row.cells[place : place + 1])
        if given and not _agrees(given, probability):
            raise row.error(
                f"the result goes in the column `{_RESULT}`, which holds {given!r} where this "
                f"model gives {probability}. Rename that column to keep it, or remove it."
            )
        rows.append([*row.cells[:place], probability, *row.cells[place + 1 :]])
    return header, rows


def _agrees(cell: str, probability: float) -> bool:
    """Whether the cell is our own result, perhaps saved again by a spreadsheet."""
    try:
        return abs(float(cell.replace(",", ".")) - probability) < 1.5 * 10**-DIGITS
    except ValueError:
        return False


def _pattern(predictor: Predictor, row: Row) -> str:
    try:
        return predictor.pattern(row.get(_PATTERN))
    except InputError as error:
        raise row.error(str(error)) from None
