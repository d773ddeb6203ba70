"""Which of the entries for a rater and pair counts. It follows from the entries alone, whatever
their order."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from aanspark.replication.gold.reading import Entry, Key

SILENT = -1
"""The rank of an empty cell that withdraws nothing, as in a sheet that is half filled in."""


def by_key(entries: Iterable[Entry]) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.key].append(entry)
    return groups


def prevailing(entries: list[Entry]) -> dict[Key, list[Entry]]:
    """The entries that no other overrules. If their ratings differ, nothing tells the later."""
    entries = [entry for entry in _without_copies(entries) if entry.rank != SILENT]
    saved = defaultdict(set)
    for entry in entries:
        if entry.from_page:
            saved[entry.digest].add(entry.key)
    # The page never takes a rating back, so a later file has all the pairs of an earlier one.
    grown = {(a, b) for a in saved for b in saved if saved[a] < saved[b]}
    reasons: list[Callable[[Entry, Entry], bool]] = [
        lambda a, b: a.status == "submitted" and b.status in ("approved", "rejected"),
        lambda a, b: a.time is not None and b.time is not None and a.time < b.time,
        lambda a, b: (a.digest, b.digest) in grown,
    ]
    return {
        key: _latest(rivals, reasons) if len(rivals) > 1 else rivals
        for key, rivals in sorted(by_key(entries).items())
    }


def _latest(rivals: list[Entry], reasons: list[Callable[[Entry, Entry], bool]]) -> list[Entry]:
    for earlier in reasons:
        rivals = _surviving(rivals, earlier)
    ranked = _surviving(rivals, lambda a, b: a.rank < b.rank)
    # A rejection says nothing of the same worker's other assignments.
    ranked = [
        a
        for a in ranked
        if not (a.rejected and any(b.rating and not _same_work(a, b) for b in ranked))
    ]
    top = max(entry.rank for entry in ranked)
    values = {entry.rating for entry in ranked if entry.rank == top}
    # Among rows that agree, the one on record is chosen without regard to rank.
    chosen = [e for e in rivals if e.rating in values and (len(values) == 1 or e.rank == top)]
    return sorted(chosen, key=lambda entry: (entry.file, entry.line, entry.path))


def _surviving(rivals: list[Entry], earlier: Callable[[Entry, Entry], bool]) -> list[Entry]:
    return [a for a in rivals if not any(_same_work(a, b) and earlier(a, b) for b in rivals)]


def _same_work(a: Entry, b: Entry) -> bool:
    return a.assignment == b.assignment or not (a.assignment and b.assignment)


def originals(entries: list[Entry]) -> dict[str, str]:
    """For each content, the name under which it counts: an excluded rater's, or the shortest."""
    names = {(not e.excluded, len(e.file), e.file, e.digest) for e in entries}
    return {digest: file for _, _, file, digest in sorted(names, reverse=True)}


def _without_copies(entries: list[Entry]) -> list[Entry]:
    """A file that was downloaded twice must not pass for a second rater."""
    names = originals(entries)
    return [entry for entry in entries if not entry.digest or entry.file == names[entry.digest]]
