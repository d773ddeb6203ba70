"""Add raters' files to a study, and tell the user what came of them."""

from collections import defaultdict
from collections.abc import Sequence

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.files.text import read_small
from aanspark.base.progress import say
from aanspark.replication.gold import files
from aanspark.replication.gold.entries import Entry, Key, Rater, original_names, prevailing
from aanspark.replication.gold.ledger import read_ledger, updated_ledger
from aanspark.replication.gold.raters import assign_raters, find_rater, labels
from aanspark.replication.gold.reading import read_ratings
from aanspark.replication.gold.standard import gold_standard
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
"""The files that are read from a folder. Workbooks cannot be read, but they are listed so that they
are refused with advice: skipping them would drop a rater unnoticed."""


def import_ratings(
    study: StudyFolder,
    places: Sequence[Location],
    *,
    replace: bool = False,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
) -> None:
    """Add files to the study's ratings. If one file is refused, none is added.

    Args:
        study: A study that has exported a sample.
        places: Raters' files, or folders of them.
        replace: Whether these files may correct or withdraw earlier ratings.
        exclude: The names or ids of raters to set aside, in this and all later imports.
        include: The names or ids of excluded raters who are to count again.
    """
    root = study.root
    with writing(root):
        pairs = {pair["id"]: pair for pair in files.read(root, "pairs")}
        if not pairs:
            raise InputError(f"{root} has exported no sample. Run `aanspark gold export` first.")
        stored = read_ledger(root, pairs)
        if not (stored or places):
            raise InputError(f"{root} has no ratings yet. Name the raters' files, or their folder.")

        raters = {entry.rater for entry in stored}
        file_at = {str(file): file for place in places for file in _files_at(place)}
        entries_at = {path: read_ratings(file, pairs, raters) for path, file in file_at.items()}
        given = [entry for file_entries in entries_at.values() for entry in file_entries]
        assign_raters(stored, given)
        before = _counted(stored)
        excluded = _excluded(stored, given, exclude, include)
        for entry in stored + given:
            entry.excluded = entry.author in excluded
        entries = updated_ledger(stored, given, replace)
        ratings = _counted(entries)

        label_of = labels(entries)
        rows = [vars(entry) | {"rater": label_of[entry.author]} for entry in ratings.values()]
        any_counts = not all(row["excluded"] for row in rows)
        # An import may leave no ratings only by rejecting or withdrawing earlier ones.
        withdrawn = before.keys() - ratings.keys()
        if not any_counts and not withdrawn:
            raise InputError(
                f"{root} would have no ratings that count, so nothing was changed. Name files "
                "with work that is neither rejected nor excluded."
            )
        standard = gold_standard(pairs, rows)[0] if any_counts else None
        _say_what_counts(list(entries_at.values()), entries, before, ratings)
        _say_who_shares_a_name(ratings, label_of)

        for path, file in file_at.items():
            digest = entries_at[path][0].digest
            (files.archive(root) / digest / file.name).write_bytes(read_small(file))
        files.write(root, "entries", [vars(entry) for entry in entries])
        files.write(root, "ratings", rows)
        if standard is None:
            files.place(root, "standard").delete()
        else:
            files.write(root, "standard", standard)


def _files_at(place: Location) -> list[Location]:
    """Return the file itself, or a folder's sheets without its hidden files and lock files."""
    if not place.is_folder():
        return [place]
    sheets = []
    for child in place.children():
        if child.name.lower().endswith(_SUFFIXES) and not child.name.startswith((".", "~$")):
            sheets.append(child)
        else:
            say(f"Left out {child}: not a sheet of ratings")
    if not sheets:
        raise InputError(f"{place} holds no .csv, .tsv or .txt file. Name the raters' files.")
    return sheets


def _counted(entries: list[Entry]) -> dict[Key, Entry]:
    """Return the prevailing entry for each rater and pair, if it has a rating."""
    winners = prevailing([entry for entry in entries if not entry.retired])
    return {key: rivals[0] for key, rivals in winners.items() if rivals[0].rating}


def _excluded(
    stored: list[Entry], given: list[Entry], exclude: Sequence[str], include: Sequence[str]
) -> set[Rater]:
    """Return the raters who are excluded after this import."""
    excluded = {entry.author for entry in stored if entry.excluded}
    excluded |= {find_rater(name, stored + given) for name in exclude}
    return excluded - {find_rater(name, stored + given) for name in include}


def _say_who_shares_a_name(ratings: dict[Key, Entry], label_of: dict[Rater, str]) -> None:
    files_by_name: dict[str, dict[Rater, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in ratings.values():
        files_by_name[entry.rater][entry.author].add(entry.path or entry.file)
    for name, files_by_rater in files_by_name.items():
        if len(files_by_rater) > 1:
            say(f"{len(files_by_rater)} raters are called {name!r}, and each counts separately:")
            for rater, paths in files_by_rater.items():
                say(f"  {label_of[rater]!r}: {', '.join(sorted(paths))}")
            say(
                "If one person used several browsers, put the same `rater_id` in all their files, "
                "and import these again with --replace."
            )


def _say_what_counts(
    given_files: list[list[Entry]],
    entries: list[Entry],
    before: dict[Key, Entry],
    now: dict[Key, Entry],
) -> None:
    """Report each imported file's ratings, and how the import changed the earlier ratings."""
    names = original_names([entry for entry in entries if not entry.retired])
    for rows in given_files:
        path, original = rows[0].path, names[rows[0].digest]
        if original != rows[0].file:
            say(f"{path}: the same as {original}, so its ratings count once.")
            continue
        rated = [entry for entry in rows if entry.rating]
        counts = {
            "of them overruled by later rows": sum(
                entry.key not in now or now[entry.key].rating != entry.rating for entry in rated
            ),
            "unrated rows": sum(entry.blank for entry in rows),
            "rejected rows": sum(entry.rejected for entry in rows),
        }
        remarks = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        say(f"{path}: {len(rated):,} ratings{remarks}")
    changed = sum(key in now and now[key].rating != old.rating for key, old in before.items())
    gone = len(before.keys() - now.keys())
    if changed or gone:
        say(f"Of the ratings imported earlier, {changed:,} changed and {gone:,} no longer count.")
