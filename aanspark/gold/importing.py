"""Adding raters' files to a study."""

from collections.abc import Sequence

from aanspark.errors import InputError
from aanspark.gold import files
from aanspark.gold.ledger import joined, stored_entries
from aanspark.gold.precedence import Key, originals, prevailing
from aanspark.gold.reading import Entry, rater_name, read_ratings
from aanspark.gold.standard import gold_standard
from aanspark.io.storage import Location
from aanspark.io.text import read_small
from aanspark.progress import say
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
"""Workbooks are refused with advice, where passing over them would drop a rater unnoticed."""


def import_ratings(
    study: StudyFolder,
    places: Sequence[Location],
    *,
    replace: bool = False,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
) -> None:
    """Add files, or folders of them, to the ratings so far. If one is refused, none is added."""
    root = study.root
    with writing(root):
        pairs = {pair["id"]: pair for pair in files.read(root, "pairs")}
        if not pairs:
            raise InputError(f"{root} has exported no sample. Run `aanspark gold export` first.")
        stored = stored_entries(root, pairs)
        if not (stored or places):
            raise InputError(f"{root} has no ratings yet. Name the raters' files, or their folder.")
        raters = {entry.rater for entry in stored}
        named = {str(file): file for place in places for file in _files_at(place)}
        read = [(file, read_ratings(file, pairs, raters)) for file in named.values()]
        given = [entry for _, own in read for entry in own]
        before = _counted(stored)
        excluded = _excluded(stored, given, exclude, include)
        for entry in stored + given:
            entry.excluded = entry.rater in excluded
        entries = joined(stored, given, replace)
        ratings = _counted(entries)
        rows = [vars(entry) for entry in ratings.values()]
        counts = not all(row["excluded"] for row in rows)
        # The last ratings of a study may be rejected like any others.
        if not counts and not before.keys() - ratings.keys():
            raise InputError(
                f"{root} would have no ratings that count, so nothing was changed. Name files "
                "with work that is neither rejected nor excluded."
            )
        standard = gold_standard(pairs, rows)[0] if counts else None
        _say_what_counts([own for _, own in read], entries, before, ratings)
        for file, own in read:
            (files.archive(root) / own[0].digest / file.name).write_bytes(read_small(file))
        files.write(root, "entries", [vars(entry) for entry in entries])
        files.write(root, "ratings", rows)
        if standard is None:
            files.place(root, "standard").delete()
        else:
            files.write(root, "standard", standard)


def _files_at(place: Location) -> list[Location]:
    if not place.is_folder():
        return [place]
    found = []
    for child in place.children():
        if child.name.lower().endswith(_SUFFIXES) and not child.name.startswith((".", "~$")):
            found.append(child)
        else:
            say(f"Left out {child}: not a sheet of ratings")
    if not found:
        raise InputError(f"{place} holds no .csv, .tsv or .txt file. Name the raters' files.")
    return found


def _counted(entries: list[Entry]) -> dict[Key, Entry]:
    found = prevailing([entry for entry in entries if not entry.retired])
    return {key: rivals[0] for key, rivals in found.items() if rivals[0].rating}


def _excluded(
    stored: list[Entry], given: list[Entry], exclude: Sequence[str], include: Sequence[str]
) -> set[str]:
    raters = sorted({entry.rater for entry in stored + given})
    for name in (*exclude, *include):
        if rater_name(name) not in raters:
            raise InputError(f"No rater is called {name!r}. The raters are: {', '.join(raters)}.")
    excluded = {entry.rater for entry in stored if entry.excluded}
    return (excluded | set(map(rater_name, exclude))) - set(map(rater_name, include))


def _say_what_counts(
    read: list[list[Entry]], entries: list[Entry], before: dict[Key, Entry], now: dict[Key, Entry]
) -> None:
    names = originals([entry for entry in entries if not entry.retired])
    for own in read:
        path, original = own[0].path, names[own[0].digest]
        if original != own[0].file:
            say(f"{path}: the same as {original}, so its ratings count once.")
            continue
        rated = [entry for entry in own if entry.rating]
        counts = {
            "of them overruled by later rows": sum(
                entry.key not in now or now[entry.key].rating != entry.rating for entry in rated
            ),
            "unrated rows": sum(entry.blank for entry in own),
            "rejected rows": sum(entry.rejected for entry in own),
        }
        remarks = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        say(f"{path}: {len(rated):,} ratings{remarks}")
    changed = sum(key in now and now[key].rating != old.rating for key, old in before.items())
    if (gone := len(before.keys() - now.keys())) or changed:
        say(f"Of the ratings imported earlier, {changed:,} changed and {gone:,} no longer count.")
