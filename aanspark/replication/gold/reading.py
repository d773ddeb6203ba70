"""One file of ratings, from the rating page, a spreadsheet or a crowdsourcing platform."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.base.files.sheets import Row, read_sheet
from aanspark.base.files.storage import Location
from aanspark.base.files.text import read_small
from aanspark.replication.gold.files import HIGHEST, LOWEST

# Platforms hand a sheet's columns back under prefixed headings, such as `Input.id`.
_REQUIRED = {"id": ["input id"], "rating": ["answer rating", "output rating"]}
_TIMES = ("rated at", "approval time", "rejection time")
_OPTIONAL: dict[str, list[str]] = {
    "rater": ["worker id", "assignment worker id", "participant", "participant id"],
    "phrase": ["input phrase"],
    "neighbour": ["input neighbour", "neighbor"],
    "status": ["assignment status"],
    "assignment": ["assignment id"],
} | {name: [] for name in (*_TIMES, "rater id", "started at")}
# A spreadsheet that saves the page's file again leaves out the quotation marks.
_FROM_THE_PAGE = re.compile(
    rb'\xef\xbb\xbfrater,id,phrase,neighbour,rating(,rated_at(,rater_id,started_at)?)?\r\n"'
)
_DOWNLOAD_NUMBER = re.compile(r"(?<=\S) ?\(\d+\)$")


class Rater(NamedTuple):
    """One person. The id, which may be empty, tells apart people who gave the same name."""

    name: str
    id: str


Key = tuple[Rater, str]
"""A rater and the id of a pair."""


@dataclass
class Entry:
    """What one row of a file says of one rater and pair."""

    rater: str
    id: str
    rating: int | None
    """None if the cell is empty or the work was rejected."""
    file: str
    line: int
    path: str = ""
    digest: str = ""
    status: str = ""
    assignment: str = ""
    time: float | None = None
    from_page: bool = False
    rank: int = 0
    """Raised by `--replace`. It decides where the files do not tell which is the later."""
    retired: bool = False
    """Its file was imported again in another version."""
    excluded: bool = False
    rater_id: str = ""
    started: float | None = None
    """The time of the rater's first rating in their browser, if the file gives it."""

    @property
    def author(self) -> Rater:
        return Rater(self.rater, self.rater_id)

    @property
    def key(self) -> Key:
        return self.author, self.id

    @property
    def rejected(self) -> bool:
        return self.status == "rejected"

    @property
    def blank(self) -> bool:
        return self.rating is None and not self.rejected

    @property
    def place(self) -> str:
        return f"{self.path or self.file}, line {self.line}"


def rater_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def read_ratings(file: Location, pairs: Mapping[str, dict], raters: Collection[str]) -> list[Entry]:
    """`pairs` are those that the study has exported, by id, and `raters` those that it knows."""
    rows = read_sheet(file, _REQUIRED, optional=_OPTIONAL).rows
    content = read_small(file)
    digest, from_page = hashlib.sha256(content).hexdigest()[:16], _FROM_THE_PAGE.match(content)
    names = {rater_name(row.get("rater")) for row in rows} - {""}
    only_name = min(names, default=_name_of(file, raters))
    ids = {_words(pair["phrase"], pair["neighbour"]): key for key, pair in pairs.items()}
    entries = []
    for row in rows:
        status = row.get("status").casefold()
        rated = status != "rejected" and row.get("rating")
        name = row.text("rater") if rated and len(names) > 1 else row.get("rater")
        entry = Entry(
            rater=rater_name(name) if len(names) > 1 else only_name,
            id=_pair_id(row, pairs, ids) if rated else row.get("id").lower(),
            rating=_rating(row) if rated else None,
            file=file.name,
            line=row.line,
            path=str(file),
            digest=digest,
            status=status,
            assignment=row.get("assignment"),
            time=_time(row, _TIMES),
            from_page=bool(from_page),
            rater_id=row.get("rater id").casefold(),
            started=_time(row, ["started at"]),
        )
        if entry.rater and entry.id in pairs:
            entries.append(entry)
    if all(entry.blank for entry in entries):
        raise InputError(f"{file} holds no rating. Fill in its `rating` column, or leave it out.")
    # Rejected work that was done again may stand in the same file.
    done = {(entry.key, entry.assignment) for entry in entries if entry.rating}
    return [e for e in entries if e.rating or (e.key, e.assignment) not in done]


def _name_of(file: Location, raters: Collection[str]) -> str:
    """A browser saves the second `anna.csv` as `anna (1).csv`, which is no second rater."""
    name = rater_name(posixpath.splitext(file.name)[0])
    return name if name in raters else _DOWNLOAD_NUMBER.sub("", name)


def _time(row: Row, columns: Collection[str]) -> float | None:
    """A time that a spreadsheet has rewritten, without its zone, is no evidence."""
    times = []
    for column in columns:
        with suppress(ValueError):
            times.append(datetime.fromisoformat(row.get(column).replace(" UTC", "Z")))
    return max((time.timestamp() for time in times if time.tzinfo), default=None)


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
