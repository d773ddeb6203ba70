"""One file of ratings, from the rating page, a spreadsheet or a crowdsourcing platform."""

import posixpath
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from aanspark.errors import InputError
from aanspark.gold.files import HIGHEST, LOWEST
from aanspark.sheets import Row, read_sheet
from aanspark.storage import Location

# Platforms hand a sheet's columns back under prefixed headings, such as `Input.id`.
_REQUIRED = {"id": ["input id"], "rating": ["answer rating", "output rating"]}
_OPTIONAL = {
    "rater": ["worker id", "assignment worker id", "participant", "participant id"],
    "phrase": ["input phrase"],
    "neighbour": ["input neighbour", "neighbor"],
    "status": ["assignment status"],
}


@dataclass(frozen=True)
class RatingsFile:
    file: Location
    ratings: list[dict]
    """Each with `rater`, `id`, `rating`, `file` and `line`."""
    blank: int
    rejected: int
    """Rows of work that was rejected on the platform."""


def rater_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def read_ratings(file: Location, pairs: Mapping[str, dict]) -> RatingsFile:
    """`pairs` are those that the study has exported, by id."""
    rows = read_sheet(file, _REQUIRED, optional=_OPTIONAL).rows
    accepted = [row for row in rows if row.get("status").casefold() != "rejected"]
    rated = [row for row in accepted if row.get("rating")]
    if not rated:
        raise InputError(f"{file} holds no rating. Fill in its `rating` column, or leave it out.")
    names = {rater_name(row.get("rater")) for row in accepted} - {""}
    only_name = min(names, default=rater_name(posixpath.splitext(file.name)[0]))
    ids = {_words(pair["phrase"], pair["neighbour"]): key for key, pair in pairs.items()}
    ratings = [
        {
            "rater": rater_name(row.text("rater")) if len(names) > 1 else only_name,
            "id": _pair_id(row, pairs, ids),
            "rating": _rating(row),
            "file": file.name,
            "line": row.line,
        }
        for row in rated
    ]
    return RatingsFile(file, ratings, len(accepted) - len(rated), len(rows) - len(accepted))


def _words(phrase: str, neighbour: str) -> tuple[str, str]:
    return phrase.casefold(), neighbour.casefold()


def _pair_id(row: Row, pairs: Mapping[str, dict], ids: Mapping[tuple[str, str], str]) -> str:
    key = row.text("id").lower()
    if key not in pairs:
        raise row.error(
            f"this study never exported the id {key!r}. Check that the file belongs to it, and "
            "that its ids are unchanged."
        )
    # A spreadsheet may garble words, so they matter only when they are plainly another pair's.
    words, pair = _words(row.get("phrase"), row.get("neighbour")), pairs[key]
    if words in ids and words != _words(pair["phrase"], pair["neighbour"]):
        raise row.error(
            f"the id {key} belongs to “{pair['phrase']}” and “{pair['neighbour']}”, not to this "
            "row's words. Were some columns sorted without the others?"
        )
    return key


def _rating(row: Row) -> int:
    value = row.number("rating")
    if value not in range(LOWEST, HIGHEST + 1):
        raise row.error(
            f"the rating {row.get('rating')} is not a whole number from {LOWEST} to {HIGHEST}. "
            "Correct it, or leave the cell empty."
        )
    return int(value)
