"""Read one file of ratings, from the rating page, a spreadsheet or a crowdsourcing platform."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime

from aanspark.base.errors import InputError
from aanspark.base.files.sheets import Row, read_sheet
from aanspark.base.files.storage import Location
from aanspark.base.files.text import read_small
from aanspark.replication.gold.entries import Entry
from aanspark.replication.gold.files import HIGHEST, LOWEST
from aanspark.replication.gold.migrations import OLD_PAGE_HEADERS

# Each column is listed with the other headings that it may have. Platforms hand a sheet's columns
# back under prefixed headings, such as `Input.id`.
_REQUIRED = {"id": ["input id"], "rating": ["answer rating", "output rating"]}
_TIMES = ("rated at", "approval time", "rejection time")
_OPTIONAL: dict[str, list[str]] = {
    "rater": ["worker id", "assignment worker id", "participant", "participant id"],
    "phrase": ["input phrase"],
    "neighbour": ["input neighbour", "neighbor"],
    "status": ["assignment status"],
    "assignment": ["assignment id"],
} | {name: [] for name in (*_TIMES, "rater id", "started at")}
_PAGE_HEADER = "rater,id,phrase,neighbour,rating,rated_at,rater_id,started_at"
_PAGE_STARTS = tuple(
    f'\ufeff{header}\r\n"'.encode() for header in (_PAGE_HEADER, *OLD_PAGE_HEADERS)
)
"""How a file from the rating page begins. A spreadsheet that saves it again drops the quotes."""
_DOWNLOAD_NUMBER = re.compile(r"(?<=\S) ?\(\d+\)$")


def rater_name(text: str) -> str:
    """Normalise a name, so that letter case, spacing and the encoding of accents do not matter."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def read_ratings(file: Location, pairs: Mapping[str, dict], raters: Collection[str]) -> list[Entry]:
    """Return the entries in a file, or raise `InputError` if it has a bad rating or none at all.

    `pairs` are the study's exported pairs by id, and `raters` are the names that it already knows.
    If the file names just one rater, all rows are theirs. If it names none, the file's own name is
    taken for the rater's.
    """
    rows = read_sheet(file, _REQUIRED, optional=_OPTIONAL).rows
    content = read_small(file)
    digest = hashlib.sha256(content).hexdigest()[:16]
    from_page = content.startswith(_PAGE_STARTS)
    names = {rater_name(row.get("rater")) for row in rows} - {""}
    only_name = min(names, default=_name_from_file(file, raters))
    exported_words = {_words(pair["phrase"], pair["neighbour"]) for pair in pairs.values()}
    entries = []
    for row in rows:
        status = row.get("status").casefold()
        rated = status != "rejected" and row.get("rating")
        # `row.text` refuses an empty cell: among several raters, a rating must say whose it is.
        name = row.text("rater") if rated and len(names) > 1 else row.get("rater")
        entry = Entry(
            rater=rater_name(name) if len(names) > 1 else only_name,
            id=_pair_id(row, pairs, exported_words) if rated else row.get("id").lower(),
            rating=_rating(row) if rated else None,
            file=file.name,
            line=row.line,
            path=str(file),
            digest=digest,
            status=status,
            assignment=row.get("assignment"),
            time=_time(row, _TIMES),
            from_page=from_page,
            rater_id=row.get("rater id").casefold(),
            started=_time(row, ["started at"]),
        )
        if entry.rater and entry.id in pairs:
            entries.append(entry)
    if all(entry.blank for entry in entries):
        raise InputError(f"{file} holds no rating. Fill in its `rating` column, or leave it out.")
    # Rejected work that was done again may stand in the same file, and then only the rating stays.
    done = {(entry.key, entry.assignment) for entry in entries if entry.rating}
    return [e for e in entries if e.rating or (e.key, e.assignment) not in done]


def _name_from_file(file: Location, raters: Collection[str]) -> str:
    """Return the rater's name that a file's name gives.

    A browser saves a second `anna.csv` as `anna (1).csv`. The number is dropped, unless the study
    already has a rater of that very name.
    """
    name = rater_name(posixpath.splitext(file.name)[0])
    return name if name in raters else _DOWNLOAD_NUMBER.sub("", name)


def _time(row: Row, columns: Collection[str]) -> float | None:
    """Return the latest time in these columns, in seconds since 1970, if there is any.

    A time without a zone is ignored, because a spreadsheet has rewritten it.
    """
    times = []
    for column in columns:
        with suppress(ValueError):
            times.append(datetime.fromisoformat(row.get(column).replace(" UTC", "Z")))
    return max((time.timestamp() for time in times if time.tzinfo), default=None)


def _words(phrase: str, neighbour: str) -> tuple[str, str]:
    return phrase.casefold(), neighbour.casefold()


def _pair_id(row: Row, pairs: Mapping[str, dict], exported_words: set[tuple[str, str]]) -> str:
    """Return the row's id, after checking that it is an exported pair's and fits the words."""
    key = row.text("id").lower()
    if key not in pairs:
        raise row.error(
            f"this study never exported the id {key!r}. Check that the file belongs to it, and "
            "that its ids are unchanged."
        )
    # A spreadsheet may garble words, so they matter only when they are plainly another pair's.
    words, pair = _words(row.get("phrase"), row.get("neighbour")), pairs[key]
    if words in exported_words and words != _words(pair["phrase"], pair["neighbour"]):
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
