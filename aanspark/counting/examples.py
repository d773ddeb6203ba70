"""The first few sentences that the kept AANs came from."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.phrases.matcher import Matches
from aanspark.study.text import ShardText

EXAMPLES = 3


def sightings(text: ShardText, items: NDArray[np.int32], found: Matches) -> list[dict[str, Any]]:
    """Each item's first few uses in this text, in sentences that repeat no earlier one."""
    sentences = text.sentence_of(found.start)
    uses = pa.table({"id": items, "order": text.shard.corpus_order(text.rows[sentences])})
    uses = uses.append_column("use", [np.arange(len(items))]).filter(~text.repeats[sentences])
    uses = uses.group_by(["id", "order"], use_threads=False).aggregate([("use", "min")])
    rows = first_few(uses.to_pylist())
    for row in rows:
        use = row.pop("use_min")
        start, stop = np.array([found.start[use], found.stop[use]]) - text.offsets[sentences[use]]
        row |= text.quote(sentences[use], start, stop)
    return rows


def first_few(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    rows = sorted(rows, key=lambda row: (row["id"], row["order"]))
    return [
        row
        for at, row in enumerate(rows)
        if at < EXAMPLES or rows[at - EXAMPLES]["id"] != row["id"]
    ]
