"""Writing batches of sentences as shards."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pydantic import BaseModel

from aanspark.base.arrays import looked_up
from aanspark.base.files.storage import Location
from aanspark.base.kernels import digests
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.strings import StringTable
from aanspark.corpus.source import Batch
from aanspark.language.sentences import ARC, WORD_CLASSES, Sentences
from aanspark.study import metadata
from aanspark.study.lemmas import FOR_LOOKING_UP, lemma_index
from aanspark.study.shards import LEMMAS, SENTENCES, STRETCHES, TOKENS, TYPES, shard_file

SHARD_TOKENS = 24_000_000
_METADATA_BYTES = 128 << 20
_SEPARATOR = pa.scalar(b"\xff")  # Never part of UTF-8 text.
_TOKEN_SCHEMA = pa.schema([pa.field("type", pa.int32(), nullable=False)])
_CLASS_NAMES = pa.array(WORD_CLASSES)


class Extent(BaseModel, frozen=True):
    """Some of a document."""

    tokens: int = 0
    sentences: int = 0
    digest: tuple[int, ...] = digests.NOTHING

    def then(self, other: "Extent") -> "Extent":
        return Extent(
            tokens=self.tokens + other.tokens,
            sentences=self.sentences + other.sentences,
            digest=digests.then(self.digest, other.digest),
        )


class Run(BaseModel):
    """Neighbouring rows of a shard, from one piece of a file."""

    shard: str
    number: int
    """Its place among the shard's runs."""
    start: int
    sentences: int = 0
    tokens: int = 0
    openings: int = 0
    head: Extent = Extent()
    """What it holds before the first document that it opens."""


class ShardWriter:
    """Gathers sentences under one numbering of their types, and stores them when closed."""

    def __init__(self, root: Location, name: str) -> None:
        self.name = name
        self.sentences = self.tokens = 0
        self._root = root
        self._known = StringTable()
        self._types: list[pa.Table] = []
        self._tokens: list[NDArray[np.int32]] = []
        self._offsets: list[NDArray[np.int64]] = []
        self._arcs: list[NDArray[np.void]] = []
        self._sentences: list[pa.Table] = []
        self._stretches: list[pa.Table] = []
        self._runs = self._stretch_bytes = 0

    @property
    def is_full(self) -> bool:
        return self.tokens >= SHARD_TOKENS or self._stretch_bytes >= _METADATA_BYTES

    def new_run(self) -> Run:
        self._runs += 1
        return Run(shard=self.name, number=self._runs - 1, start=self.sentences)

    def add(self, batch: Batch, run: Run) -> None:
        self._add_stretches(batch, run)
        if len(batch.sentences):
            self._add_sentences(batch.sentences)
        run.sentences += len(batch.sentences)
        run.tokens += len(batch.sentences.tokens)

    def _add_stretches(self, batch: Batch, run: Run) -> None:
        documents = batch.documents
        bounds = np.concatenate([[0], documents.starts, [len(batch.sentences)]])
        sentences, tokens = np.diff(bounds), np.diff(batch.sentences.offsets[bounds])
        if not run.openings:
            digest = documents.digests[0].tolist()
            run.head = run.head.then(
                Extent(tokens=tokens[0], sentences=sentences[0], digest=digest)
            )
        run.openings += len(documents.openings)
        # Only the last may yet get sentences, and a document with none is not listed.
        listed = [*(sentences[1:-1] > 0), True]
        records = (
            o.fields if keep else {} for o, keep in zip(documents.openings, listed, strict=False)
        )
        stretches = pa.table({
            "run": np.full(len(tokens), run.number, np.int32),
            "opens": np.arange(len(tokens)) > 0,
            "start": bounds[:-1] + self.sentences,
            "line": np.array([0, *(opening.line for opening in documents.openings)], np.int64),
            "tokens": tokens,
            "sentences": sentences,
            "digest": pa.FixedSizeListArray.from_arrays(documents.digests.ravel(), 4),
            "fields": metadata.packed([{}, *records]),
        })  # fmt: skip
        self._stretches.append(stretches)
        self._stretch_bytes += stretches.nbytes

    def _add_sentences(self, batch: Sentences) -> None:
        used = np.flatnonzero(_is_used(batch.tokens, len(batch.types)))
        types = batch.types.take(used)
        types = types.set_column(3, "pos", _CLASS_NAMES.take(types["pos"]))
        keys = pc.binary_join_element_wise(
            *(c.cast(pa.binary()) for c in types.columns), _SEPARATOR
        )
        before = len(self._known)
        ids = self._known.add(keys)
        # Ids are given in rising order, so a type is new where it beats every id before it.
        highest = np.maximum.accumulate(np.concatenate([[before - 1], ids]))
        self._types.append(types.filter(ids > highest[:-1]))
        renumbered = np.zeros(len(batch.types), np.int32)
        renumbered[used] = ids
        self._tokens.append(looked_up(renumbered, batch.tokens))
        self._offsets.append(batch.offsets)
        if batch.arcs is not None:
            self._arcs.append(batch.arcs)
        starts = batch.offsets[:-1] + self.tokens
        self._sentences.append(pa.table({"start": starts, "line": batch.lines}))
        self.sentences += len(batch)
        self.tokens += len(batch.tokens)

    def close(self) -> None:
        """A sample may leave it documents and no sentence."""
        self._write(STRETCHES, pa.concat_tables(self._stretches), use_dictionary=True)
        if not self.tokens:
            return
        types, sentences = pa.concat_tables(self._types), pa.concat_tables(self._sentences)
        symbols = digests.of_symbols(types["form"])
        batches = zip(self._tokens, self._offsets, strict=True)
        _, high, _, low = np.vstack([digests.composed(symbols, *batch) for batch in batches]).T
        sentences = sentences.append_column("high", [high]).append_column("low", [low])
        tokens = pa.table([pa.chunked_array(self._tokens)], schema=_TOKEN_SCHEMA)
        names = list(ARC.names or ()) if self._arcs else []
        for name in names:
            tokens = tokens.append_column(name, [np.concatenate([a[name] for a in self._arcs])])
        encodings = {"type": "BYTE_STREAM_SPLIT"}
        self._write(TOKENS, tokens, column_encoding=encodings, use_dictionary=names)
        self._write(TYPES, types, use_dictionary=["tag", "pos"])
        self._write(LEMMAS, lemma_index(types["lemma"]), **FOR_LOOKING_UP)
        encodings = dict.fromkeys(["start", "line"], "DELTA_BINARY_PACKED")
        self._write(SENTENCES, sentences, column_encoding=encodings)

    def _write(self, kind: str, table: pa.Table, **encoding: Any) -> None:
        buffer = pa.BufferOutputStream()
        options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
        pq.write_table(table, buffer, **options | {"row_group_size": len(table)} | encoding)
        shard_file(self._root, kind, self.name).write_bytes(buffer.getvalue())


@kernel
def _is_used(tokens: NDArray[np.int32], types: int) -> NDArray[np.bool_]:
    used = np.zeros(types, np.bool_)
    for token in tokens:
        used[token] = True
    return used
