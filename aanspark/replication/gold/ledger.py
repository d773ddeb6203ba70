"""Every row ever imported, and how another import joins them.

Overruled and rejected rows stay, so that a file which is imported again is known as an old one.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace as changed

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.replication.gold import files
from aanspark.replication.gold.precedence import SILENT, by_key, prevailing
from aanspark.replication.gold.raters import assign_raters, name_in_label
from aanspark.replication.gold.reading import Entry, Key, read_ratings

_TWO_PEOPLE = (
    "If these are two people, give them different names, in a `rater` column or else as the "
    "files' names."
)


def stored_entries(root: Location, pairs: Mapping[str, dict]) -> list[Entry]:
    if not files.place(root, "ratings").exists():
        return []
    return [Entry(**row) for row in files.read(root, "entries")] or _rebuilt(root, pairs)


def _rebuilt(root: Location, pairs: Mapping[str, dict]) -> list[Entry]:
    """The ledger of a study that has only `ratings.parquet`, as 0.1.0 wrote it. Those ratings
    stay, and the archive tells which files they came from and which they overruled."""
    counted = [Entry(**row) for row in files.read(root, "ratings")]
    for entry in counted:
        entry.rater = name_in_label(entry.rater, entry.rater_id)
    ratings = {entry.key: entry for entry in counted}
    archived, names = [], {entry.rater for entry in counted}
    for file in [file for folder in files.archive(root).children() for file in folder.children()]:
        with suppress(InputError):
            archived += read_ratings(file, pairs, names)
    assign_raters(archived, [])
    entries = [
        changed(entry, path="", retired=entry.rating != now.rating, excluded=now.excluded)
        for entry in archived
        if entry.rating and (now := ratings.get(entry.key))
    ]
    traced = prevailing([entry for entry in entries if not entry.retired])
    entries += [entry for key, entry in ratings.items() if key not in traced]
    return [changed(entry, rank=int(not entry.retired)) for entry in entries]


def joined(stored: list[Entry], given: list[Entry], replace: bool) -> list[Entry]:
    """The ledger after an import. Without `replace`, a stored rating changes only if the files
    show it to be out of date."""
    paths, contents = {e.path for e in given}, {(e.file, e.digest) for e in given}
    revised = _revised(stored, given)
    others = [e for e in stored if (e.file, e.digest) not in contents]
    outdated = [e for e in others if not e.retired and (e.path, e.digest) in revised]
    kept = [e for e in others if not e.retired and (e.path, e.digest) not in revised]
    earlier, unnamed = by_key(stored), by_key(kept)
    repeated = {
        (entry.path, old.digest)
        for entry in given
        for old in unnamed.get(entry.key, [])
        if entry.rating and entry.rating == old.rating
    }
    revising = {path for path, _ in revised}
    for key, named in by_key(given).items():
        _rank(named, earlier.get(key, []), revising, replace)
        if replace:
            _put_first(named, unnamed.get(key, []), repeated)

    after = prevailing(kept + given)
    if not replace:
        _refuse_changes(prevailing(kept + outdated + given), after, paths)
    for rivals in after.values():
        if other := next((e for e in rivals if e.rating != rivals[0].rating), None):
            raise _conflict(rivals[0], other, given, earlier.get(other.key, []))
    retired = [changed(e, retired=True) for e in outdated] + [e for e in others if e.retired]
    return kept + given + retired


def _revised(stored: list[Entry], given: list[Entry]) -> set[tuple[str, str]]:
    """The path and digest of each imported file that has since been edited in its place. Quite
    other work that was saved over it is no edit; the same ratings under a new name are."""
    now, before = defaultdict(list), defaultdict(list)
    for entry in given:
        now[entry.path].append(entry)
    for entry in stored:
        if entry.path in now and not entry.retired and entry.digest != now[entry.path][0].digest:
            before[entry.path, entry.digest].append(entry)
    return {
        (path, digest)
        for (path, digest), old in before.items()
        if {e.key for e in old if not e.blank} & {e.key for e in now[path]}
        or _same_ratings(old, now[path])
    }


def _same_ratings(old: list[Entry], new: list[Entry]) -> bool:
    """Equal ratings that were given at different times are another rater's."""
    return len(old) == len(new) and all(
        (a.id, a.rating) == (b.id, b.rating) and (a.time == b.time or None in (a.time, b.time))
        for a, b in zip(old, new, strict=True)
    )


def _rank(named: list[Entry], earlier: list[Entry], revising: set[str], replace: bool) -> None:
    """A row that was imported before keeps its rank. A new one is level with the first, or with
    `replace` ahead of it."""
    top = max([0, *(entry.rank for entry in earlier)])
    for entry in named:
        if entry.path in revising:
            same = [e for e in earlier if e.path == entry.path and not e.retired]
        else:
            same = [e for e in earlier if e.digest == entry.digest]
        said = entry.rating, entry.rejected, entry.assignment
        ranks = [e.rank for e in same if (e.rating, e.rejected, e.assignment) == said]
        entry.rank = max(ranks, default=SILENT if entry.blank else top + replace)


def _put_first(named: list[Entry], unnamed: list[Entry], repeated: set[tuple[str, str]]) -> None:
    """With `replace`, the files that are named win over those that are not. An empty cell does so
    only in a copy of the other file, and not in its other half or in a sheet of corrections."""
    if not (unnamed := [entry for entry in unnamed if entry.rank != SILENT]):
        return
    best, top = max(e.rank for e in named), max(e.rank for e in unnamed)
    for entry in named:
        is_copy = any((entry.path, other.digest) in repeated for other in unnamed)
        if entry.rank == best <= top and (best != SILENT or is_copy):
            entry.rank = top + 1


def _refuse_changes(
    with_old: dict[Key, list[Entry]], after: dict[Key, list[Entry]], paths: set[str]
) -> None:
    """An edited file may only add to its earlier version, or be provably later."""
    for key, rivals in with_old.items():
        now = {entry.rating for entry in after.get(key, [])} or {None}
        for old in rivals:
            if old.rating not in now and old.path in paths:
                new = next((f"{_says(e)} ({e.place})" for e in after.get(key, [])), "no rating")
                raise InputError(
                    f"{old.path} has changed since it was imported: for {old.id}, {old.rater!r} "
                    f"had {_says(old)} in line {old.line}, and would now have {new}. If it is a "
                    "correction, add --replace. If it is other work, give the file another name."
                )


def _conflict(a: Entry, b: Entry, given: list[Entry], earlier: list[Entry]) -> InputError:
    a, b = sorted((a, b), key=lambda entry: entry in given)
    known = {entry.digest for entry in earlier}
    if a.digest == b.digest:
        remedy = "If it is a correction, keep only the later rating."
    elif b in given and (a not in given or (a.digest in known) != (b.digest in known)):
        later = a if a in given and a.digest not in known else b
        remedy = f"If {later.path} is the correction, add --replace."
    else:
        remedy = (
            "Nothing in the files tells which is the later. Move the earlier one away, and import "
            "the later one alone with --replace."
        )
    return InputError(
        f"{b.place}: for {b.id}, {b.rater!r} has {_says(b)}, but {_says(a)} in {a.place}. "
        f"{remedy} {_TWO_PEOPLE}"
    )


def _says(entry: Entry) -> str:
    return f"a {entry.rating}" if entry.rating else "a rejection" if entry.rejected else "no rating"
