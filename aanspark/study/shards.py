"""The stored corpus. A shard is three files of one name, whose rows count from 0:

- `types`: each distinct `form`, `lemma`, `tag` and `pos`;
- `tokens`: each token's `type`, a row of `types`;
- `sentences`: each sentence's `start`, a row of `tokens`, and its `line`.

One flat column of tokens is written and read about ten times as fast as a list for each sentence.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aanspark.errors import InputError
from aanspark.io.storage import Location
from aanspark.study.folder import StudyFolder, opened

CORPUS = "corpus"
RECEIPTS = "receipts"
SHARD_FILES = TYPES, TOKENS, SENTENCES = "types", "tokens", "sentences"


def shard_file(root: Location, kind: str, name: str) -> Location:
    return root / CORPUS / kind / f"{name}.parquet"


def read_file(file: Location, columns: list[str] | None = None) -> pa.Table:
    with opened(file) as stream:
        return pq.ParquetFile(stream).read(columns, use_threads=False)


@dataclass(frozen=True)
class Shard:
    """Where a shard is and where its sentences came from. Small enough to send with a task."""

    root: Location
    name: str
    tokens: int
    starts: NDArray[np.int64]
    """The row at which each run of sentences from one source starts."""
    numbers: NDArray[np.int64]
    """How many sentences of the corpus come before each run."""
    sources: list[str]
    lines_before: NDArray[np.int64]
    duplicates: Location | None = None
    """The rows that repeat an earlier sentence, once they are known."""
    skip_duplicates: bool = False

    def run_of(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def corpus_order(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each sentence's place in the whole corpus, however that was cut into shards."""
        run = self.run_of(rows)
        return self.numbers[run] + rows - self.starts[run]


def stored_shards(root: Location) -> set[str]:
    folders = [(root / CORPUS / kind).children() for kind in SHARD_FILES]
    return set.intersection(*({file.name.partition(".")[0] for file in files} for files in folders))


def shards(study: StudyFolder) -> list[Shard]:
    """The study's shards, in the order in which the corpus reaches them."""
    runs: dict[str, list[dict]] = {}
    before = 0
    for run in study.table("sources").to_pylist():
        runs.setdefault(run["shard"], []).append(run | {"number": before})
        before += run["sentences"]
    if not runs.keys() <= stored_shards(study.root):
        raise InputError(
            f"{study.root / CORPUS}: files of the tokenized corpus are missing. "
            "Run `aanspark run` again with --redo tokenize."
        )
    found = [
        _shard(study.root, name, sorted(own, key=lambda run: run["start"]))
        for name, own in runs.items()
    ]
    if study.has("frequencies") and "duplicates.parquet" in study.stage("frequencies").outputs:
        skip = study.settings.counting.skip_duplicates
        return with_duplicates(found, study.parts("duplicates"), skip)
    return found


def with_duplicates(shards: list[Shard], parts: list[Location], skip: bool) -> list[Shard]:
    pairs = zip(shards, parts, strict=True)
    return [replace(shard, duplicates=part, skip_duplicates=skip) for shard, part in pairs]


def _shard(root: Location, name: str, runs: list[dict]) -> Shard:
    starts, numbers, lines_before = (
        np.array([run[key] for run in runs], np.int64)
        for key in ("start", "number", "lines_before")
    )
    tokens, sources = sum(run["tokens"] for run in runs), [run["source"] for run in runs]
    return Shard(root, name, tokens, starts, numbers, sources, lines_before)


def remove_unused_shards(study: StudyFolder) -> None:
    """Delete what outdated, failed and doubled tasks wrote. Receipts go before their shards."""
    if study.has("tokenize"):
        used = set(study.table("sources", ["shard"])["shard"].to_pylist())
        tasks = {name.partition("-")[0] for name in used}
        for kind in (RECEIPTS, *SHARD_FILES):
            for file in (study.root / CORPUS / kind).children():
                if file.name.partition(".")[0] not in (tasks if kind == RECEIPTS else used):
                    file.delete()
