"""The first few sentences that the kept AANs came from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from aanspark.phrases.matcher import Matches
from aanspark.study.text import ShardText

EXAMPLES = 3


def sightings(
    text: ShardText, items: NDArray[np.int32], found: Matches, seen: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Each item's first few uses, of those `seen` and of this text's sentences that repeat none."""
    sentences = text.sentence_of(found.start)
    orders = text.shard.corpus_order(text.rows[sentences])
    uses = np.flatnonzero(~text.repeats[sentences])
    uses = uses[np.lexsort((orders[uses], items[uses]))]
    uses = uses[np.diff(np.stack([items[uses], orders[uses]]), prepend=-1).any(axis=0)]
    uses = uses[np.arange(len(uses)) - np.searchsorted(items[uses], items[uses]) < EXAMPLES]
    columns = (column.tolist() for column in (items[uses], orders[uses], uses))
    new = [{"id": a, "order": b, "use": c} for a, b, c in zip(*columns, strict=True)]
    rows = first_few(seen + new)
    new = [row for row in rows if "use" in row]
    uses = np.array([row.pop("use") for row in new], np.int64)
    for row, quote in zip(new, text.quotes(found.start[uses], found.stop[uses]), strict=True):
        row |= quote
    return rows


def first_few(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    rows = sorted(rows, key=lambda row: (row["id"], row["order"]))
    return [
        row
        for at, row in enumerate(rows)
        if at < EXAMPLES or rows[at - EXAMPLES]["id"] != row["id"]
    ]
