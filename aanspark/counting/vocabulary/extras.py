"""The items that are only projected into the space: they train nothing, and are no neighbours."""

from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from aanspark.counting.vocabulary.candidates import ranked
from aanspark.settings.shapes import STACKS, Stack, written
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS

Pair = tuple[str, str]
Row = dict[str, Any]

FEWEST_USES = 3
"""Of an extra with two adjectives. The vector of a rarer one is that of a sentence or two."""
_SLOTS = ("first", "second", "noun")


def word_item(row: Row, role: str) -> Row:
    return row | {"item": row["lemma"], "kind": row["pos"], "role": role, "trained": False}


def phrase_item(row: Row, kind: str, role: str) -> Row:
    lemmas = written(kind, *(row[name] for name in _SLOTS if name in row))
    return row | {"item": " ".join(lemmas), "kind": kind, "role": role, "trained": False}


def wanted_extras(
    study: StudyFolder, stack: Stack, items: list[Row], words: set[Pair], ans: set[Pair]
) -> list[Row]:
    """Those of the wanted items and of the kept AANs' ANs that occur and are not items yet."""
    words = words | {(adjective, "adj") for adjective, _ in ans} | {(n, "noun") for _, n in ans}
    words -= {(item["item"], item["kind"]) for item in items}
    found = _rows_of(study, "words", ["lemma", "pos"], words).to_pylist()
    ans = ans | _parts([item for item in items if item["kind"] == stack.name])
    return [word_item(row, "extra") for row in found] + _pairs(study, stack.pair, items, ans)


def bracketing_extras(study: StudyFolder, items: list[Row], most: int) -> list[Row]:
    """The `most` commonest ANAs, NAAs and AANs of core words, if the language has ANAs, and each
    of their adjectives with the noun on either side."""
    if not most or not study.has_table("ana"):
        return []
    core = [item for item in items if item["role"] == "core"]
    adjectives, nouns = (
        pa.array([item["item"] for item in core if item["kind"] == kind], pa.string())
        for kind in ("adj", "noun")
    )
    first, second, noun = map(pc.field, _SLOTS)
    fit = first.isin(adjectives) & second.isin(adjectives) & noun.isin(nouns) & (first != second)
    triples = [
        phrase_item(row, kind, "extra")
        for kind in filter(study.has_table, ("ana", *STACKS))
        for row in ranked(study.table(kind, where=fit & (pc.field("count") >= FEWEST_USES)))
        .slice(0, most)
        .to_pylist()
    ]
    kept = [item for item in items if item["kind"] in STACKS]
    known, parts = set(map(_identity, kept)), _parts(triples + kept)
    sides = filter(study.has_table, (stack.pair for stack in STACKS.values()))
    pairs = chain.from_iterable(_pairs(study, kind, items, parts) for kind in sides)
    return [*(item for item in triples if _identity(item) not in known), *pairs]


def _identity(item: Row) -> tuple[str, ...]:
    return item["kind"], *(item[name] for name in _SLOTS)


def _parts(triples: list[Row]) -> set[Pair]:
    return {(item[place], item["noun"]) for item in triples for place in ("first", "second")}


def _pairs(study: StudyFolder, kind: str, items: list[Row], wanted: set[Pair]) -> list[Row]:
    wanted = wanted - {(item["second"], item["noun"]) for item in items if item["kind"] == kind}
    rows = _rows_of(study, kind, ["adjective", "noun"], wanted)
    rows = rows.rename_columns({"adjective": "second"})
    return [phrase_item(row, kind, "extra") for row in rows.to_pylist()]


def _rows_of(study: StudyFolder, name: str, keys: list[str], pairs: set[Pair]) -> pa.Table:
    if not pairs:
        return TABLES[name].schema.empty_table()
    wanted = pa.table(list(zip(*pairs, strict=True)), names=keys)
    left, right = (pc.field(key).isin(wanted[key]) for key in keys)
    rows = study.table(name, [*keys, *SUMS], where=left & right)
    return ranked(rows.join(wanted, keys, join_type="left semi"))
