"""Adding ratings to a study, and the gold standard that follows from all it has."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from aanspark.errors import InputError
from aanspark.gold import files
from aanspark.gold.agreement import interval_alpha, median_split, with_the_others
from aanspark.gold.reading import RatingsFile, rater_name, read_ratings
from aanspark.gold.sample import current_pairs
from aanspark.progress import say
from aanspark.storage import Location
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing

PAPER_RATINGS = 10
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
"""Workbooks are refused with advice, where passing over them would drop a rater unnoticed."""

Ratings = dict[tuple[str, str], dict]
"""By rater and pair."""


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
        stored = {(row["rater"], row["id"]): row for row in files.read(root, "ratings")}
        read = [read_ratings(file, pairs) for place in places for file in _files_at(place)]
        ratings = _merged(stored, _without_copies(root, read, stored), replace)
        _mark_excluded(ratings, stored, exclude, include)
        rows = [ratings[key] for key in sorted(ratings)]
        if all(row["excluded"] for row in rows):
            raise InputError(f"{root} would have no ratings. Name raters' files to import.")
        for one in read:
            _archived(root, one.file).write_bytes(one.file.read_bytes())
        files.write(root, "ratings", rows)
        files.write(root, "standard", _standard(pairs, rows)[0])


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


def _archived(root: Location, file: Location) -> Location:
    """Under its own name, which may be its rater's, in a folder named for its content."""
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    return root / files.FOLDER / "files" / digest / file.name


def _without_copies(root: Location, read: list[RatingsFile], stored: Ratings) -> list[RatingsFile]:
    """A file that was downloaded twice must not pass for a second rater."""
    imported = {row["file"] for row in stored.values()}
    originals: dict[str, str] = {}
    kept = []
    for one in read:
        folder = _archived(root, one.file).parent
        earlier = [file.name for file in folder.children() if file.name in imported]
        original = originals.setdefault(folder.name, min(earlier, default=one.file.name))
        if original != one.file.name:
            say(f"{one.file}: the same as {original}, so its ratings count once.")
            continue
        kept.append(one)
        skipped = {"unrated": one.blank, "rejected": one.rejected}
        remarks = "".join(f", {count:,} {why} rows" for why, count in skipped.items() if count)
        say(f"{one.file}: {len(one.ratings):,} ratings{remarks}")
    return kept


def _merged(stored: Ratings, read: list[RatingsFile], replace: bool) -> Ratings:
    new: Ratings = {}
    for one in read:
        for row in one.ratings:
            key = row["rater"], row["id"]
            before = new.get(key) or (None if replace else stored.get(key))
            if before and before["rating"] != row["rating"]:
                remedy = "keep only the later rating" if key in new else "add --replace"
                raise InputError(
                    f"{one.file}, line {row['line']}: {row['rater']!r} gives {row['id']} a "
                    f"{row['rating']}, but gave it a {before['rating']} in {before['file']}, line "
                    f"{before['line']}. If it is a correction, {remedy}. If these are two people, "
                    "give them different names, in a `rater` column or else as the files' names."
                )
            new[key] = before or row
    return stored | new


def _mark_excluded(
    ratings: Ratings, stored: Ratings, exclude: Sequence[str], include: Sequence[str]
) -> None:
    raters = sorted({rater for rater, _ in ratings})
    for name in (*exclude, *include):
        if rater_name(name) not in raters:
            raise InputError(f"No rater is called {name!r}. The raters are: {', '.join(raters)}.")
    excluded = {row["rater"] for row in stored.values() if row["excluded"]}
    excluded = (excluded | set(map(rater_name, exclude))) - set(map(rater_name, include))
    for row in ratings.values():
        row["excluded"] = row["rater"] in excluded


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
