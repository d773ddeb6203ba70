"""An entry is one row of a rater's file. This module decides which entries count.

A rater may have several entries for one pair, from a correction, a file that was saved again, or a
platform's list of work before and after its review. Such entries are called rivals. Which of them
prevails follows from the entries alone, and not from the order in which they are listed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

IGNORED_RANK = -1
"""The rank of an empty cell that withdraws no rating, as in a sheet that is half filled in."""


class Rater(NamedTuple):
    """One person. The id, which may be empty, tells apart people who gave the same name."""

    name: str
    id: str


Key = tuple[Rater, str]
"""A rater and the id of a pair."""


@dataclass
class Entry:
    """What one row of a file says of one rater and pair. It is a row of `entries.parquet`."""

    rater: str
    """The rater's name."""
    id: str
    """The id of the pair."""
    rating: int | None
    """None if the cell is empty or the work was rejected."""
    file: str
    """The file's name, without its folder."""
    line: int
    path: str = ""
    digest: str = ""
    """A hash of the file's content."""
    status: str = ""
    """On a crowdsourcing platform: `submitted`, `approved` or `rejected`."""
    assignment: str = ""
    """A crowdsourcing platform's id for this piece of work."""
    time: float | None = None
    """When the rating was given or reviewed, in seconds since 1970, if the file says."""
    from_page: bool = False
    """Whether the file is as the rating page saved it."""
    rank: int = 0
    """Raised by `--replace`. The higher rank wins where the files do not show which is later."""
    retired: bool = False
    """Whether an edited version of the file has been imported since."""
    excluded: bool = False
    """Whether the rater has been set aside with `--exclude`."""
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


IsEarlier = Callable[[Entry, Entry], bool]
"""Tells whether the first entry is known to be earlier than the second."""


def by_key(entries: Iterable[Entry]) -> dict[Key, list[Entry]]:
    """Group the entries by rater and pair."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.key].append(entry)
    return groups


def prevailing(entries: list[Entry]) -> dict[Key, list[Entry]]:
    """Return, for each rater and pair, the entries that no other entry overrules.

    The first of them is the one on record. If their ratings differ, nothing shows which is the
    later, and the caller has a conflict to report.
    """
    entries = [entry for entry in _without_copies(entries) if entry.rank != IGNORED_RANK]
    keys_in_file = defaultdict(set)
    for entry in entries:
        if entry.from_page:
            keys_in_file[entry.digest].add(entry.key)
    # The page never takes a rating back, so a later file has all the pairs of an earlier one.
    earlier_and_later_files = {
        (a, b) for a in keys_in_file for b in keys_in_file if keys_in_file[a] < keys_in_file[b]
    }
    # The kinds of evidence, strongest first.
    evidence: list[IsEarlier] = [
        lambda a, b: a.status == "submitted" and b.status in ("approved", "rejected"),
        lambda a, b: a.time is not None and b.time is not None and a.time < b.time,
        lambda a, b: (a.digest, b.digest) in earlier_and_later_files,
    ]
    return {
        key: _latest(rivals, evidence) if len(rivals) > 1 else rivals
        for key, rivals in sorted(by_key(entries).items())
    }


def _latest(rivals: list[Entry], evidence: list[IsEarlier]) -> list[Entry]:
    """Drop the rivals that the evidence shows to be earlier, and let rank decide among the rest."""
    for is_earlier in evidence:
        rivals = _without_earlier(rivals, is_earlier)
    ranked = _without_earlier(rivals, lambda a, b: a.rank < b.rank)
    # A rejection does not cancel a rating from another assignment of the same worker.
    ranked = [
        a
        for a in ranked
        if not (a.rejected and any(b.rating and not _same_work(a, b) for b in ranked))
    ]
    top_rank = max(entry.rank for entry in ranked)
    ratings = {entry.rating for entry in ranked if entry.rank == top_rank}
    chosen = [entry for entry in rivals if entry.rating in ratings]
    # Among entries that agree, the one on record is chosen without regard to rank.
    if len(ratings) > 1:
        chosen = [entry for entry in chosen if entry.rank == top_rank]
    return sorted(chosen, key=lambda entry: (entry.file, entry.line, entry.path))


def _without_earlier(rivals: list[Entry], is_earlier: IsEarlier) -> list[Entry]:
    return [a for a in rivals if not any(_same_work(a, b) and is_earlier(a, b) for b in rivals)]


def _same_work(a: Entry, b: Entry) -> bool:
    """Return true unless the entries are known to come from different assignments."""
    return a.assignment == b.assignment or not (a.assignment and b.assignment)


def original_names(entries: list[Entry]) -> dict[str, str]:
    """Map each digest to the one file name under which that content counts.

    An excluded rater's file is preferred, so that a copy cannot bring their ratings back.
    Otherwise the shortest name is taken for the original.
    """
    candidates = {(not e.excluded, len(e.file), e.file, e.digest) for e in entries}
    names: dict[str, str] = {}
    for _, _, file, digest in sorted(candidates):
        names.setdefault(digest, file)
    return names


def _without_copies(entries: list[Entry]) -> list[Entry]:
    """Drop the entries of copied files, so that a second download is no second rater."""
    names = original_names(entries)
    return [entry for entry in entries if not entry.digest or entry.file == names[entry.digest]]
