"""Adding ratings to a study, and the gold standard that follows from all it has."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from aanspark.errors import InputError
from aanspark.gold import files
from aanspark.gold.agreement import interval_alpha, median_split, with_the_others
from aanspark.gold.ledger import joined, stored_entries
from aanspark.gold.precedence import Key, originals, prevailing
from aanspark.gold.reading import Entry, rater_name, read_ratings
from aanspark.gold.sample import current_pairs
from aanspark.io.storage import Location
from aanspark.io.text import read_small
from aanspark.progress import say
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing

PAPER_RATINGS = 10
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
        standard = _standard(pairs, rows)[0] if counts else None
        _say_what_counts([own for _, own in read], entries, before, ratings)
        for file, own in read:
            (files.archive(root) / own[0].digest / file.name).write_bytes(read_small(file))
        files.write(root, "entries", [vars(entry) for entry in entries])
        files.write(root, "ratings", rows)
        if standard is None:
            files.place(root, "standard").delete()
        else:
            files.write(root, "standard", standard)


def summary(study: StudyFolder) -> dict[str, Any] | None:
    """The figures of the gold standard, if the study has ratings."""
    rows = files.read(study.root, "ratings")
    if not rows or not files.place(study.root, "standard").exists():
        return None
    pairs = {pair["id"]: pair for pair in files.read(study.root, "pairs")}
    standard, median = _standard(pairs, rows)
    units, by_rater = _by_pair(rows), defaultdict(list)
    for row in rows:
        by_rater[row["rater"]].append(row["rating"])
    excluded = {row["rater"] for row in rows if row["excluded"]}
    correlations = with_the_others(units.values())
    current = {pair["id"] for own in current_pairs(study).values() for pair in own}
    return {
        "raters": len(by_rater) - len(excluded),
        "excluded": len(excluded),
        "ratings": sum(map(len, units.values())),
        "pairs": len(units),
        "thin_pairs": sum(len(unit) < PAPER_RATINGS for unit in units.values()),
        "outdated_pairs": len(units.keys() - current),
        "rated": len(standard),
        "gold": sum(row["gold"] for row in standard),
        "median": median,
        "alpha": interval_alpha([list(unit.values()) for unit in units.values()]),
        "by_rater": [
            {
                "rater": rater,
                "ratings": len(values),
                "mean": sum(values) / len(values),
                "correlation": correlations.get(rater),
                "remark": "excluded"
                if rater in excluded
                else _doubt(values, correlations.get(rater)),
            }
            for rater, values in by_rater.items()
        ],
    }


def _doubt(values: list[int], correlation: float | None) -> str | None:
    if len(values) > 1 and len(set(values)) == 1:
        return "gave every pair the same rating"
    if correlation is not None and correlation < 0:
        return "disagrees with the others: was the scale reversed?"
    return None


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


def _by_pair(rows: list[dict]) -> dict[str, dict[str, int]]:
    units: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows:
        if not row["excluded"]:
            units[row["id"]][row["rater"]] = row["rating"]
    return units


def _standard(pairs: dict[str, dict], rows: list[dict]) -> tuple[list[dict], float]:
    names = ("first", "second", "noun")
    by_aan = defaultdict(list)
    for key, unit in _by_pair(rows).items():
        if key not in pairs:
            raise InputError(
                f"gold/pairs.parquet lacks the rated pair {key}. Restore it, or repeat the "
                "`aanspark gold export` that made it."
            )
        by_aan[tuple(pairs[key][name] for name in names)].append(list(unit.values()))
    means, median = median_split(by_aan)
    standard = [
        dict(zip(names, triple, strict=True))
        | {"mean_rating": float(mean), "ratings": sum(map(len, by_aan[triple]))}
        | {"gold": mean > median}
        for triple, mean in sorted(means.items())
    ]
    return standard, float(median)
