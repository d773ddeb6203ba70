"""Classes and subjectivity ratings of adjectives, from a user's tables."""

from dataclasses import dataclass
from math import isclose
from statistics import fmean

from aanspark.errors import InputError
from aanspark.io.sheets import Row, read_sheet
from aanspark.language.normalising import normalise
from aanspark.settings.ordering import Ordering

_HEADINGS = {"adjective": ("word", "predicate", "lemma", "adj"), "class": ("category",)}


@dataclass(frozen=True)
class Norms:
    classes: dict[str, list[str]]
    """An adjective may be in several."""
    subjectivity: dict[str, float]

    @classmethod
    def read(cls, settings: Ordering) -> "Norms":
        classes = _by_adjective(settings.classes, "class")
        ratings = _by_adjective(settings.subjectivity, "subjectivity")
        _refuse_total(ratings)
        return cls(
            {
                word: sorted({r.text("class").lower() for r in rows})
                for word, rows in classes.items()
            },
            {word: fmean(r.number("subjectivity") for r in rows) for word, rows in ratings.items()},
        )


def _refuse_total(ratings: dict[str, list[Row]]) -> None:
    """*Total* is an adjective too, so only its value gives a spreadsheet's sum away."""
    whole = sum(row.number("subjectivity") for rows in ratings.values() for row in rows)
    for row in ratings.get("total", []):
        if len(ratings) > 2 and isclose(2 * row.number("subjectivity"), whole, rel_tol=0.01):
            raise row.error("this is the sum of the other rows, not a rating. Remove the line.")


def _by_adjective(path: str | None, column: str) -> dict[str, list[Row]]:
    """The rows that have a value in the column."""
    found: dict[str, list[Row]] = {}
    if path is not None:
        columns = {name: _HEADINGS.get(name, ()) for name in ("adjective", column)}
        for row in read_sheet(path, columns).rows:
            if row.get(column).upper() not in ("", "NA", "N/A"):
                found.setdefault(normalise(row.text("adjective")), []).append(row)
        if not found:
            raise InputError(f"{path}: no adjective has a `{column}`. Check that it is complete.")
    return found
