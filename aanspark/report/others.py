"""The recorded phrases that the explorer lists besides the kept AANs."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.io.arrays import index_of, numbers, taken
from aanspark.kernels.tallies import key
from aanspark.report.commonest import commonest, parts_of
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder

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


def other_phrases(study: StudyFolder, kept: list[Row]) -> Others:
    """A phrase is listed with its reverse, however rare that is."""
    if not study.has_table("occurrences"):
        return Others()
    stack = study.settings.stack.name
    found = commonest(study, MOST_OTHERS + len(kept), stack, MOST_DROPPED + len(kept))
    by_text = {(row["pattern"], row["phrase"]): row for row in found.rows}
    triples, others, dropped = set(map(_triple, kept)), [], []

    def is_judged(row: Row) -> bool:
        return row["pattern"] == stack and row["strict"] > 0

    for row in found.rows:
        text = reversed_phrase(row)
        reverse = by_text.get((row["pattern"], text))
        row.update(reverse=text, reverse_count=reverse["count"] if reverse else 0, filter=None)
        least = found.least_strict if is_judged(row) or is_judged(reverse or row) else found.least
        is_kept = is_judged(row) and _triple(row) in triples
        if row["count"] + row["reverse_count"] >= least and not is_kept:
            others.append(row)
            dropped += [row] * is_judged(row)
    for row, failed in zip(dropped, _failed_filters(study, dropped), strict=True):
        row["filter"] = failed
    others.sort(key=lambda row: (-row["count"], row["phrase"], row["pattern"]))
    return Others(others, found.least_strict, found.least, found.forms)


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


def _failed_filters(study: StudyFolder, aans: list[Row]) -> list[str]:
    """`dropped` may have millions of rows, so only its dictionaries are read as text."""
    columns = [pa.array([row[name] for row in aans], pa.string()) for name in _TRIPLE]
    words = pc.unique(pa.chunked_array(columns))
    wanted = key(*(index_of(column, words) for column in columns))
    failed: dict[int, str] = {}
    for part in parts_of(study, "dropped", [*_TRIPLE, "filter"], [*_TRIPLE, "filter"]):
        for rows in part.to_batches():
            coded = [rows[name] for name in _TRIPLE]
            ids = [index_of(own.dictionary, words)[numbers(own.indices)] for own in coded]
            known = np.flatnonzero(np.minimum.reduce(ids) >= 0)
            keys = key(*(own[known] for own in ids))
            met = index_of(keys, wanted) >= 0
            filters = taken(rows["filter"], known[met]).cast(pa.string()).to_pylist()
            failed.update(zip(keys[met].tolist(), filters, strict=True))
    return [failed.get(own, "phrase_words") for own in wanted.tolist()]
