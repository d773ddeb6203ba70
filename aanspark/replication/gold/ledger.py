"""The ledger holds every row that was ever imported. This module adds an import to it.

Overruled and rejected rows stay in the ledger, so that a file which is imported again is recognised
as an old one and cannot undo a correction. Throughout, `stored` are the ledger's entries before the
import, and `given` are those of the files being imported.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.replication.gold import files, migrations
from aanspark.replication.gold.entries import IGNORED_RANK, Entry, Key, by_key, prevailing
from aanspark.replication.gold.raters import assign_raters, name_in_label
from aanspark.replication.gold.reading import read_ratings

_TWO_PEOPLE = (
    "If these are two people, give them different names, in a `rater` column or else as the "
    "files' names."
)


def read_ledger(root: Location, pairs: Mapping[str, dict]) -> list[Entry]:
    """Return the study's ledger. If it has ratings but no ledger, rebuild one from its archive."""
    if not files.place(root, "ratings").exists():
        return []
    if rows := files.read(root, "entries"):
        return [Entry(**row) for row in rows]
    counted = [Entry(**row) for row in files.read(root, "ratings")]
    for entry in counted:
        entry.rater = name_in_label(entry.rater, entry.rater_id)
    archived = _read_archive(root, pairs, {entry.rater for entry in counted})
    return migrations.rebuild_ledger(counted, archived)


def _read_archive(root: Location, pairs: Mapping[str, dict], raters: set[str]) -> list[Entry]:
    entries = []
    for folder in files.archive(root).children():
        for file in folder.children():
            with suppress(InputError):
                entries += read_ratings(file, pairs, raters)
    assign_raters(entries, [])
    return entries


def updated_ledger(stored: list[Entry], given: list[Entry], replace: bool) -> list[Entry]:
    """Return the ledger after an import, and set the ranks of the given entries.

    Without `replace`, a stored rating changes only if the files show it to be out of date. Raises
    `InputError` if two ratings conflict and nothing decides between them.
    """
    given_files = {(entry.file, entry.digest) for entry in given}
    edited = _edited_files(stored, given)
    kept, outdated, retired = [], [], []
    for entry in stored:
        if (entry.file, entry.digest) in given_files:
            continue  # Its file is imported again, so a given entry takes its place.
        if entry.retired:
            retired.append(entry)
        elif (entry.path, entry.digest) in edited:
            outdated.append(entry)
        else:
            kept.append(entry)

    stored_by_key, kept_by_key = by_key(stored), by_key(kept)
    # A given file is taken for a copy of a stored one if it repeats any of its ratings.
    copies = {
        (entry.path, old.digest)
        for entry in given
        for old in kept_by_key.get(entry.key, [])
        if entry.rating and entry.rating == old.rating
    }
    edited_paths = {path for path, _ in edited}
    for key, given_rivals in by_key(given).items():
        _set_ranks(given_rivals, stored_by_key.get(key, []), edited_paths, replace)
        if replace:
            _outrank_other_files(given_rivals, kept_by_key.get(key, []), copies)

    winners = prevailing(kept + given)
    if not replace:
        given_paths = {entry.path for entry in given}
        _refuse_changes(prevailing(kept + outdated + given), winners, given_paths)
    for key, (first, *others) in winners.items():
        for other in others:
            if other.rating != first.rating:
                raise _conflict(first, other, given, stored_by_key.get(key, []))
    newly_retired = [dataclasses.replace(entry, retired=True) for entry in outdated]
    return kept + given + newly_retired + retired


def _edited_files(stored: list[Entry], given: list[Entry]) -> set[tuple[str, str]]:
    """Return the path and old digest of each imported file that has since been edited in place.

    A file at the same path is an edit if it has some of the same raters' pairs, or if it has the
    same ratings under a new rater's name. Unrelated work that was saved over the file is no edit.
    """
    new_rows, old_rows = defaultdict(list), defaultdict(list)
    for entry in given:
        new_rows[entry.path].append(entry)
    for entry in stored:
        is_overwritten = entry.path in new_rows and entry.digest != new_rows[entry.path][0].digest
        if is_overwritten and not entry.retired:
            old_rows[entry.path, entry.digest].append(entry)
    edited = set()
    for (path, digest), old in old_rows.items():
        new = new_rows[path]
        shared_keys = {entry.key for entry in old if not entry.blank} & {entry.key for entry in new}
        if shared_keys or _same_ratings(old, new):
            edited.add((path, digest))
    return edited


def _same_ratings(old: list[Entry], new: list[Entry]) -> bool:
    """Compare two files row by row. Equal ratings given at different times are another rater's."""
    return len(old) == len(new) and all(
        (a.id, a.rating) == (b.id, b.rating) and (a.time == b.time or None in (a.time, b.time))
        for a, b in zip(old, new, strict=True)
    )


def _set_ranks(
    given: list[Entry], stored: list[Entry], edited_paths: set[str], replace: bool
) -> None:
    """Rank the given entries for one rater and pair.

    A row that was imported before keeps its rank. A new row is level with the highest so far, or
    one above it with `replace`. A new empty cell is ignored.
    """
    top_rank = max([0, *(entry.rank for entry in stored)])
    new_rank = top_rank + 1 if replace else top_rank
    for entry in given:
        if entry.path in edited_paths:
            same_file = [old for old in stored if old.path == entry.path and not old.retired]
        else:
            same_file = [old for old in stored if old.digest == entry.digest]
        content = entry.rating, entry.rejected, entry.assignment
        ranks = [
            old.rank for old in same_file if (old.rating, old.rejected, old.assignment) == content
        ]
        entry.rank = max(ranks, default=IGNORED_RANK if entry.blank else new_rank)


def _outrank_other_files(
    given: list[Entry], others: list[Entry], copies: set[tuple[str, str]]
) -> None:
    """For `--replace`, lift the best given entries for one rater and pair above other files'.

    An empty cell withdraws another file's rating only if its own file is a copy of that file, and
    not if it is the other half of the work or a sheet of corrections. `copies` has a given file's
    path and a stored file's digest wherever the one is a copy of the other.
    """
    others = [entry for entry in others if entry.rank != IGNORED_RANK]
    if not others:
        return
    best_given, best_other = max(e.rank for e in given), max(e.rank for e in others)
    for entry in given:
        is_copy = any((entry.path, other.digest) in copies for other in others)
        if entry.rank == best_given <= best_other and (entry.rank != IGNORED_RANK or is_copy):
            entry.rank = best_other + 1


def _refuse_changes(
    with_outdated: dict[Key, list[Entry]], winners: dict[Key, list[Entry]], given_paths: set[str]
) -> None:
    """Refuse an edited file that changes or drops a rating without being provably later.

    `with_outdated` are the entries that would prevail if the files' old versions still counted,
    and `winners` are those that prevail without them.
    """
    for key, rivals in with_outdated.items():
        current = winners.get(key, [])
        ratings = {entry.rating for entry in current} or {None}
        for old in rivals:
            if old.rating not in ratings and old.path in given_paths:
                new = f"{_describe(current[0])} ({current[0].place})" if current else "no rating"
                raise InputError(
                    f"{old.path} has changed since it was imported: for {old.id}, {old.rater!r} "
                    f"had {_describe(old)} in line {old.line}, and would now have {new}. If it is "
                    "a correction, add --replace. If it is other work, give the file another name."
                )


def _conflict(a: Entry, b: Entry, given: list[Entry], stored: list[Entry]) -> InputError:
    """Return the error for two entries that disagree, with the remedy that fits their files."""
    if a in given and b not in given:
        a, b = b, a
    imported_before = {entry.digest for entry in stored}
    only_one_is_new = (a.digest in imported_before) != (b.digest in imported_before)
    if a.digest == b.digest:
        remedy = "If it is a correction, keep only the later rating."
    elif b in given and (a not in given or only_one_is_new):
        later = a if a in given and a.digest not in imported_before else b
        remedy = f"If {later.path} is the correction, add --replace."
    else:
        remedy = (
            "Nothing in the files tells which is the later. Move the earlier one away, and import "
            "the later one alone with --replace."
        )
    return InputError(
        f"{b.place}: for {b.id}, {b.rater!r} has {_describe(b)}, but {_describe(a)} in {a.place}. "
        f"{remedy} {_TWO_PEOPLE}"
    )


def _describe(entry: Entry) -> str:
    if entry.rating:
        return f"a {entry.rating}"
    return "a rejection" if entry.rejected else "no rating"
