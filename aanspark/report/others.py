"""The recorded phrases that the explorer lists besides the kept AANs."""

import pyarrow as pa
import pyarrow.compute as pc

from aanspark.report.commonest import commonest
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder

MAX_OTHERS = 10_000
"""At about 80 bytes each."""
_TRIPLE = ("first", "second", "noun")


def other_phrases(study: StudyFolder, kept: list[Row]) -> list[Row]:
    """Those in most documents first. Both orders count, and doubly if both are attested."""
    if not study.has_table("occurrences"):
        return []
    found = commonest(study, MAX_OTHERS * 3 // 2 + len(kept))
    by_text = {(row["pattern"], row["phrase"]): row for row in found}
    triples, stack = set(map(_triple, kept)), study.settings.stack.name

    def is_judged(row: Row) -> bool:
        return row["pattern"] == stack and row["strict"] > 0

    others: list[Row] = []
    for row in found:
        if is_judged(row) and _triple(row) in triples:
            continue
        text = reversed_phrase(row)
        reverse = by_text.get((row["pattern"], text), {"count": 0, "documents": 0})
        weight = row["documents"]
        if reverse["count"] and reverse is not row:
            weight = 2 * (weight + reverse["documents"])
        others.append(row | {"reverse": text, "reverse_count": reverse["count"], "weight": weight})
    others.sort(key=lambda row: (-row["weight"], -row["sentences"], row["phrase"], row["pattern"]))
    del others[MAX_OTHERS:]
    failed = _failed_filters(study, list(filter(is_judged, others)))
    for row in others:
        row["filter"] = failed.get(_triple(row), "phrase_words") if is_judged(row) else None
    return others


def reversed_phrase(row: Row) -> str:
    """With its two modifiers swapped, wherever its noun stands."""
    text, first, second = (f" {row[name]} " for name in ("phrase", "first", "second"))
    before, _, rest = text.partition(first)
    rest = " " + rest
    between, _, after = rest.partition(second) if row["noun"] else rest.rpartition(second)
    return (before + second[:-1] + between + first + after)[1:-1]


def _triple(row: Row) -> tuple[str, ...]:
    return row["first"], row["second"], row["noun"]


def _failed_filters(study: StudyFolder, aans: list[Row]) -> dict[tuple[str, ...], str]:
    wanted = pa.array(["\0".join(_triple(row)) for row in aans], pa.string())
    failed = {}
    for rows in study.row_groups("dropped", [*_TRIPLE, "filter"]):
        triples = pc.binary_join_element_wise(*(rows[name] for name in _TRIPLE), "\0")
        for row in rows.filter(pc.is_in(triples, wanted)).to_pylist():
            failed[_triple(row)] = row["filter"]
    return failed
