"""The recorded phrases that the explorer lists besides the kept AANs."""

from dataclasses import dataclass, field

import pyarrow as pa

from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.study.query.commonest import commonest

MOST_DROPPED, MOST_OTHERS = 20_000, 12_000
"""At about 50 bytes each. The two orders of a phrase count as one."""
_TRIPLE = ("first", "second", "noun")


@dataclass(frozen=True)
class Others:
    """Empty for a study that has no table `occurrences`."""

    rows: list[Row] = field(default_factory=list)
    """Those of `commonest`, with `reverse`, `reverse_count` and the `filter` that dropped each."""
    least_dropped: int | None = None
    """Every dropped AAN with so many uses is among them."""
    least: int | None = None
    """And every other phrase with so many."""
    forms: dict[str, list[str]] = field(default_factory=dict)
    kept: dict[str, Row] = field(default_factory=dict)
    """The same figures for each kept AAN, by its text, so that all rows count alike."""


def other_phrases(study: StudyFolder, kept: list[Row]) -> Others:
    """A phrase is listed with its reverse, however rare that is."""
    if not study.has_table("occurrences"):
        return Others()
    stack = study.settings.stack.name
    limits = MOST_OTHERS + len(kept), MOST_DROPPED + len(kept)
    found = commonest(study, stack, *limits, _triples(kept))
    by_text = {(row["pattern"], row["phrase"]): row for row in found.rows}
    items, kept_rows, others, dropped = {row["item"] for row in kept}, {}, [], []

    def is_judged(row: Row) -> bool:
        return row["pattern"] == stack and row["strict"] > 0

    for row in found.rows:
        text = reversed_phrase(row)
        reverse = by_text.get((row["pattern"], text))
        row.update(reverse=text, reverse_count=reverse["count"] if reverse else 0, filter=None)
        least = found.least_strict if is_judged(row) or is_judged(reverse or row) else found.least
        if is_judged(row) and row["phrase"] in items:
            kept_rows[row["phrase"]] = row
        elif row["count"] + row["reverse_count"] >= least:
            others.append(row)
            dropped += [row] * is_judged(row)
    for row, failed in zip(dropped, _failed_filters(study, dropped), strict=True):
        row["filter"] = failed
    others.sort(key=lambda row: (-row["count"], row["phrase"], row["pattern"]))
    return Others(others, found.least_strict, found.least, found.forms, kept_rows)


def reversed_phrase(row: Row) -> str:
    """With its two modifiers swapped, wherever its noun stands."""
    text, first, second = (f" {row[name]} " for name in ("phrase", "first", "second"))
    if row["noun"] and not text.endswith(f" {row['noun']} ") and text.startswith(first + first[1:]):
        # The noun stands first, and is spelt as its first modifier.
        return f"{row['noun']} {reversed_phrase(row | {'phrase': text[len(first) : -1]})}"
    before, _, rest = text.partition(first)
    rest = " " + rest
    between, _, after = rest.partition(second) if row["noun"] else rest.rpartition(second)
    return (before + second[:-1] + between + first + after)[1:-1]


def _triple(row: Row) -> tuple[str, ...]:
    return row["first"], row["second"], row["noun"]


def _triples(rows: list[Row]) -> pa.Table:
    return pa.table({name: pa.array([row[name] for row in rows], pa.string()) for name in _TRIPLE})


def _failed_filters(study: StudyFolder, aans: list[Row]) -> list[str]:
    """An AAN that the table `dropped` does not list has failed the filter `phrase_words`."""
    sql = "select * from {dropped} semi join {aans} using (first, second, noun)"
    rows = study.query(sql, aans=_triples(aans)).to_pylist()
    failed = {_triple(row): row["filter"] for row in rows}
    return [failed.get(_triple(row), "phrase_words") for row in aans]
