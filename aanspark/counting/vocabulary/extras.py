"""Choose the *extras*: items that get a vector only because an evaluation or analysis needs one.

An extra is projected into the finished space. It trains no model, and is never listed as a
neighbour.
"""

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

_FEWEST_USES = 3
"""The uses that an extra of two adjectives needs. A rarer one's vector would only describe a
sentence or two."""
_SLOTS = ("first", "second", "noun")


def word_item(row: Row, role: str) -> Row:
    """Turn a row of `words` into a row of `vocabulary`."""
    return row | {"item": row["lemma"], "kind": row["pos"], "role": role, "trained": False}


def phrase_item(row: Row, kind: str, role: str) -> Row:
    """Turn a row of the pattern `kind` into a row of `vocabulary`."""
    lemmas = written(kind, *(row[name] for name in _SLOTS if name in row))
    return row | {"item": " ".join(lemmas), "kind": kind, "role": role, "trained": False}


def graded_extras(stack: Stack, items: list[Row], triples: pa.Table) -> list[Row]:
    """Return extras for those triples of the graded tests that are not kept AANs already."""
    kept = {_identity(item) for item in items if item["kind"] == stack.name}
    extras = (phrase_item(row, stack.name, "extra") for row in triples.to_pylist())
    return [item for item in extras if _identity(item) not in kept]


def wanted_extras(
    study: StudyFolder, stack: Stack, items: list[Row], words: set[Pair], ans: set[Pair]
) -> list[Row]:
    """Return extras for the wanted words and ANs, and for the two ANs within each listed AAN.

    `words` are pairs of a lemma and its class, and `ans` are pairs of an adjective and a noun,
    whose words are wanted too. Anything that is in `items` already, or not in the corpus, is left
    out.
    """
    words = words | {(adjective, "adj") for adjective, _ in ans} | {(n, "noun") for _, n in ans}
    words -= {(item["item"], item["kind"]) for item in items}
    word_rows = _rows_of(study, "words", ["lemma", "pos"], words).to_pylist()
    ans = ans | _ans_within([item for item in items if item["kind"] == stack.name])
    return [word_item(row, "extra") for row in word_rows] + _new_an_items(
        study, stack.pair, items, ans
    )


def bracketing_extras(study: StudyFolder, items: list[Row], limit: int) -> list[Row]:
    """Return the extras with which bracketing is studied, in a language that has ANAs.

    These are the `limit` commonest ANAs, NAAs and AANs of core words, and the ANs and NAs that each
    of their adjectives forms with their noun. The kept stacks get those ANs and NAs too.
    """
    if not limit or not study.has_table("ana"):
        return []
    core = [item for item in items if item["role"] == "core"]
    adjectives, nouns = (
        pa.array([item["item"] for item in core if item["kind"] == kind], pa.string())
        for kind in ("adj", "noun")
    )
    first, second, noun = map(pc.field, _SLOTS)
    is_eligible = (
        first.isin(adjectives) & second.isin(adjectives) & noun.isin(nouns) & (first != second)
    )
    is_eligible &= pc.field("count") >= _FEWEST_USES
    triples = []
    for kind in filter(study.has_table, ("ana", *STACKS)):
        commonest = ranked(study.table(kind, where=is_eligible)).slice(0, limit)
        triples += [phrase_item(row, kind, "extra") for row in commonest.to_pylist()]
    kept = [item for item in items if item["kind"] in STACKS]
    kept_identities, ans = set(map(_identity, kept)), _ans_within(triples + kept)
    extras = [item for item in triples if _identity(item) not in kept_identities]
    for stack in STACKS.values():
        if study.has_table(stack.pair):
            extras += _new_an_items(study, stack.pair, items, ans)
    return extras


def _identity(item: Row) -> tuple[str, ...]:
    return item["kind"], *(item[name] for name in _SLOTS)


def _ans_within(triples: list[Row]) -> set[Pair]:
    """Return each adjective of these phrases, paired with its noun."""
    return {(item[slot], item["noun"]) for item in triples for slot in ("first", "second")}


def _new_an_items(study: StudyFolder, kind: str, items: list[Row], wanted: set[Pair]) -> list[Row]:
    """Return extras for the wanted ANs (or NAs, by `kind`) that occur and are not yet items."""
    wanted = wanted - {(item["second"], item["noun"]) for item in items if item["kind"] == kind}
    rows = _rows_of(study, kind, ["adjective", "noun"], wanted)
    rows = rows.rename_columns({"adjective": "second"})
    return [phrase_item(row, kind, "extra") for row in rows.to_pylist()]


def _rows_of(study: StudyFolder, name: str, keys: list[str], pairs: set[Pair]) -> pa.Table:
    """Return the rows of a table whose two columns `keys` hold one of the pairs, commonest
    first."""
    if not pairs:
        return TABLES[name].schema.empty_table()
    wanted = pa.table(list(zip(*pairs, strict=True)), names=keys)
    left, right = (pc.field(key).isin(wanted[key]) for key in keys)
    rows = study.table(name, [*keys, *SUMS], where=left & right)
    return ranked(rows.join(wanted, keys, join_type="left semi"))
