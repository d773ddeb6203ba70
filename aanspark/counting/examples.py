"""The first few sentences that the kept AANs came from."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.phrases import Positions
from aanspark.counting.text import Text, joined
from aanspark.study.shards import SENTENCES, Shard, read_file, shard_file

EXAMPLES = 3


def sightings(shard: Shard, text: Text, items: NDArray[np.int32], nouns: Positions) -> pa.Table:
    """A row for each occurrence of an AAN, given by the position of its noun."""
    sentences = text.sentence_of(nouns)
    forms, rows = text.forms(sentences), text.rows[sentences]
    lengths = pc.utf8_length(forms.flatten()).to_numpy()
    characters = np.concatenate([[0], np.cumsum(lengths + 1)])
    starts = forms.offsets.to_numpy()[:-1]
    noun = starts + nouns - text.offsets[sentences]
    lines = read_file(shard_file(shard.root, SENTENCES, shard.name), ["line"])["line"].to_numpy()
    run = shard.run_of(rows)
    columns = {
        "id": items,
        "order": shard.corpus_order(rows),
        "text": joined(forms),
        "start": characters[noun - 2] - characters[starts],
        "end": characters[noun + 1] - characters[starts] - 1,
        "source": pa.array(shard.sources).take(run),
        "line": lines[rows] + shard.lines_before[run],
    }
    return pa.table(columns)


def first_distinct(seen: pa.Table) -> list[dict[str, Any]]:
    """Each item's first few sightings in different sentences."""
    seen = seen.sort_by([(key, "ascending") for key in ("id", "order", "start")])
    numbered = seen.select(["id", "text"]).append_column("row", [np.arange(len(seen))])
    firsts = numbered.group_by(["id", "text"], use_threads=False).aggregate([("row", "min")])
    seen = seen.take(np.sort(firsts["row_min"].to_numpy()))
    _, starts, sizes = np.unique(seen["id"].to_numpy(), return_index=True, return_counts=True)
    rank = np.arange(len(seen)) - np.repeat(starts, sizes)
    return seen.filter(rank < EXAMPLES).to_pylist()
