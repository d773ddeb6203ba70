"""The stored corpus. A shard is three files of one name, whose rows count from 0:

- `types`: each distinct `form`, `lemma`, `tag` and `pos`;
- `tokens`: each token's `type`, a row of `types`; with `reading.arcs` also its `head`, so many
  rows on, and its `relation`, as `language.sentences` numbers them;
- `sentences`: each sentence's `start`, a row of `tokens`, its `line`, and a digest of its forms
  in `high` and `low`.

One flat column of tokens is written and read about ten times as fast as a list for each sentence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.study.folder import StudyFolder, opened

CORPUS = "corpus"
RECEIPTS = "receipts"
SHARD_FILES = TYPES, TOKENS, SENTENCES = "types", "tokens", "sentences"
LEMMAS = "lemmas"
"""Beside a shard, the sorted `mark` of each of its lemmas. A study of format 1 has none."""
STRETCHES = "stretches"
"""What the readers found of documents, from which the table `documents` is made."""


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
    sizes: NDArray[np.int64]
    sources: list[str]
    lines_before: NDArray[np.int64]
    duplicates: Location | None = None
    """The rows that repeat an earlier sentence, once they are known."""
    skip_duplicates: bool = False
    documents: Location | None = None
    """Its part of `document_starts`, which a study of format 1 lacks."""

    def run_of(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def corpus_order(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each sentence's place in the whole corpus, however that was cut into shards."""
        run = self.run_of(rows)
        return self.numbers[run] + rows - self.starts[run]

    def rows_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """The inverse of `corpus_order`, with -1 for a sentence of another shard."""
        order = np.argsort(self.numbers)
        run = order[np.searchsorted(self.numbers[order], numbers, side="right") - 1]
        steps = numbers - self.numbers[run]
        return np.where((steps >= 0) & (steps < self.sizes[run]), self.starts[run] + steps, -1)


def stored_shards(root: Location, kinds: Sequence[str] = SHARD_FILES) -> set[str]:
    folders = [(root / CORPUS / kind).children() for kind in kinds]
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
    starts = parts_by_shard(study, "document_starts")
    found = [
        _shard(study.root, name, sorted(own, key=lambda run: run["start"]), starts.get(name))
        for name, own in runs.items()
    ]
    if study.has_table("duplicates"):
        skip = study.settings.counting.skip_duplicates
        return with_duplicates(found, study.parts("duplicates"), skip)
    return found


def parts_by_shard(study: StudyFolder, table: str) -> dict[str, Location]:
    parts = study.parts(table) if study.has_table(table) else []
    return {part.name.partition(".")[0]: part for part in parts}


def with_duplicates(shards: list[Shard], parts: list[Location], skip: bool) -> list[Shard]:
    pairs = zip(shards, parts, strict=True)
    return [replace(shard, duplicates=part, skip_duplicates=skip) for shard, part in pairs]


def _shard(root: Location, name: str, runs: list[dict], documents: Location | None) -> Shard:
    starts, numbers, sizes, lines_before = (
        np.array([run[key] for run in runs], np.int64)
        for key in ("start", "number", "sentences", "lines_before")
    )
    tokens, sources = sum(run["tokens"] for run in runs), [run["source"] for run in runs]
    return Shard(
        root, name, tokens, starts, numbers, sizes, sources, lines_before, documents=documents
    )


def remove_unused_shards(study: StudyFolder) -> None:
    """Delete what outdated, failed and doubled tasks wrote. Receipts go before their shards."""
    if study.has("tokenize"):
        used = set(study.table("sources", ["shard"])["shard"].to_pylist())
        described = used | parts_by_shard(study, "document_starts").keys()
        wanted = {RECEIPTS: {name.partition("-")[0] for name in described}, STRETCHES: described}
        for kind, names in (wanted | dict.fromkeys([*SHARD_FILES, LEMMAS], used)).items():
            for file in (study.root / CORPUS / kind).children():
                if file.name.partition(".")[0] not in names:
                    file.delete()
