"""Read norms: a user's tables of word classes and of ratings such as subjectivity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from statistics import fmean

from aanspark.base.errors import InputError
from aanspark.base.files.sheets import Row, as_number, read_sheet
from aanspark.base.files.storage import Location, Where
from aanspark.language.normalising import normalise
from aanspark.settings.ordering import RESERVED_NORMS, Ordering

Ratings = dict[str, dict[str, float]]
"""For each norm, each word's value."""

_HEADINGS = {"adjective": ("word", "predicate", "lemma", "adj", "noun"), "class": ("category",)}
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+")
_MISSING = ("", "NA", "N/A", "#N/A", "NAN")


@dataclass(frozen=True)
class Norms:
    """The classes and subjectivity ratings that the learned scale of adjectives is
    compared with.
    """

    classes: dict[str, list[str]]
    """The classes of each adjective, which may be several."""
    subjectivity: dict[str, float]

    @classmethod
    def read(cls, settings: Ordering) -> "Norms":
        classes = _by_adjective(settings.classes, "class")
        return cls(
            {
                word: sorted({r.text("class").lower() for r in rows})
                for word, rows in classes.items()
            },
            read_ratings(settings.subjectivity, "subjectivity"),
        )


def ratings_of(settings: Ordering) -> Ratings:
    """Read every table of ratings that the settings name."""
    return {name: read_ratings(path, name) for name, path in settings.rated.items()}


def with_tables(ratings: Ratings, files: Sequence[Location]) -> Ratings:
    """Return the ratings together with every numeric column of these files.

    A column whose name is already taken is prefixed with its file's name.
    """
    combined = dict(ratings)
    for file in files:
        for heading in _numeric_headings(file):
            name = _identifier(heading)
            while name in combined or name in RESERVED_NORMS:
                name = f"{_identifier(file.name.partition('.')[0])}_{name}"
            combined[name] = read_ratings(file, heading)
    return combined


def _identifier(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.lower()).strip("_")


def _numeric_headings(file: Location) -> list[str]:
    """Return the headings of the columns that hold mostly numbers.

    A column with a typo in one cell thus gets an error later, and is not silently skipped.
    """
    sheet, headings = read_sheet(file, {"adjective": _HEADINGS["adjective"]}), []
    for place, heading in enumerate(sheet.header):
        cells = [row.cells[place] for row in sheet.rows if row.cells[place].upper() not in _MISSING]
        numeric = 2 * sum(as_number(cell) is not None for cell in cells) >= max(len(cells), 1)
        if numeric and _identifier(heading) and place != sheet.positions["adjective"]:
            headings.append(heading)
    if not headings:
        raise InputError(f"{file}: no column has numbers. Norms are a column `word` and ratings.")
    return headings


def read_ratings(path: Where | None, column: str) -> dict[str, float]:
    """Return each word's rating in a column. A word with several rows gets their mean."""
    ratings = _by_adjective(path, column)
    _refuse_thousands([row for rows in ratings.values() for row in rows], column)
    _refuse_total(ratings, column)
    return {word: fmean(row.number(column) for row in rows) for word, rows in ratings.items()}


def _refuse_thousands(rows: list[Row], column: str) -> None:
    """Refuse a column whose commas could all be thousands marks.

    A norm may be a count, so a comma is read as a decimal mark only if some cell shows that it is.
    """
    commas = [row for row in rows if "," in row.get(column)]
    if commas and all(_THOUSANDS.fullmatch(row.get(column)) for row in commas):
        raise commas[0].error(
            f"`{column}` is {commas[0].get(column)!r}, whose comma may mark thousands or decimals. "
            "Write the column without thousands marks, and with a point for decimals."
        )


def _refuse_total(ratings: dict[str, list[Row]], column: str) -> None:
    """Refuse a row *total* that is the sum of the others. As an adjective, *total* is allowed."""
    column_sum = sum(row.number(column) for rows in ratings.values() for row in rows)
    for row in ratings.get("total", []):
        if len(ratings) > 2 and isclose(2 * row.number(column), column_sum, rel_tol=0.01):
            raise row.error("this is the sum of the other rows, not a rating. Remove the line.")


def _by_adjective(path: Where | None, column: str) -> dict[str, list[Row]]:
    """Return the rows that have a value in the column, grouped by word."""
    rows: dict[str, list[Row]] = {}
    if path is not None:
        columns = {name: _HEADINGS.get(name, ()) for name in ("adjective", column)}
        for row in read_sheet(path, columns).rows:
            if row.get(column).upper() not in _MISSING:
                rows.setdefault(normalise(row.text("adjective")), []).append(row)
        if not rows:
            raise InputError(f"{path}: no adjective has a `{column}`. Check that it is complete.")
    return rows
