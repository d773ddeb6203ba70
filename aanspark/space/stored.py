"""Read the vectors of a study, loading only those that are needed."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import holds
from aanspark.base.threads import each
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.space.similarity import nearest
from aanspark.study.folder import StudyFolder, opened


class StoredSpace:
    """The vectors of a study's words and phrases.

    An item is identified by its `id`, which is its row in both `vocabulary` and `matrix`.

    Args:
        study: The folder of a study whose `space` stage has finished.

    >>> space = StoredSpace(StudyFolder.open("my-study"))  # doctest: +SKIP
    >>> space.vectors([space.word("old", "adj")]).shape == (1, space.dimensions)  # doctest: +SKIP
    True
    """

    def __init__(self, study: StudyFolder) -> None:
        self.study, self.stack = study, study.settings.stack
        self.dimensions: int = study.facts("space")["dimensions"]
        self.vocabulary = study.table("vocabulary")
        self._columns: dict[str, list] = {}

    def __len__(self) -> int:
        return self.vocabulary.num_rows

    def column(self, name: str) -> list:
        """Return a column of `vocabulary`, such as `item`, `kind`, `count` or `role`, by id."""
        if name not in self._columns:
            self._columns[name] = self.vocabulary[name].to_pylist()
        return self._columns[name]

    def word(self, lemma: str, word_class: str) -> int | None:
        """Return the id of a lemma in a word class such as `adj`, or None if it has no vector."""
        return self._words.get((lemma, word_class))

    def phrase(self, *lemmas: str, kind: str | None = None) -> int | None:
        """Return the id of a phrase, or None if the corpus gave it no vector.

        Args:
            *lemmas: The adjectives in written order, and then the noun.
            kind: The kind of phrase. For three lemmas the default is the kind of stack that the
                study is about, and for two it is the pair with its adjective on the same side.
        """
        if len(lemmas) == 2:
            return self._phrases.get((kind or self.stack.pair, None, *lemmas))
        return self._phrases.get((kind or self.stack.name, *lemmas))

    def vectors(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return these rows of `matrix`. If that is not loaded, read only their row groups."""
        ids = np.asarray(ids, np.int64)
        return self.matrix[ids] if "matrix" in self.__dict__ else self._read(ids)

    @cached_property
    def matrix(self) -> np.ndarray:
        """All vectors, in float32, with a row for each id."""
        return self._read(np.arange(len(self)))

    @cached_property
    def filled(self) -> np.ndarray:
        """For each item, whether its vector has a component that is not zero."""
        return np.vecdot(self.matrix, self.matrix) > 0

    def neighbours(
        self,
        queries: np.ndarray,
        k: int,
        measure: str = "cosine",
        *,
        own_ids: Sequence[int] | np.ndarray | None = None,
        kinds: Collection[str] | None = None,
    ) -> list[list[tuple[int, float]]]:
        """Return the (id, similarity) of the nearest items to each query, best first.

        Items whose role is `extra`, and those whose vector is all zeros, are never returned.

        Args:
            queries: A vector, or a matrix with a vector in each row.
            k: The most neighbours to return for a query.
            measure: The name of a measure of `similarity`.
            own_ids: For each query, its own id, which is not returned; or -1.
            kinds: The kinds of item to search, such as `adj` or `an`. By default all are.
        """
        allowed = self.filled & ~holds(self.vocabulary["role"], ["extra"])
        if kinds is not None:
            allowed &= holds(self.vocabulary["kind"], kinds)
        own_rows = None if own_ids is None else np.asarray(own_ids)
        return nearest(queries, self.matrix, k, measure, allowed=allowed, own_rows=own_rows)

    @cached_property
    def _words(self) -> dict[tuple, int]:
        """The id of each word, by (lemma, word class)."""
        keys = zip(self.column("item"), self.column("kind"), strict=True)
        return {
            (item, kind): row for row, (item, kind) in enumerate(keys) if kind not in PHRASE_KINDS
        }

    @cached_property
    def _phrases(self) -> dict[tuple, int]:
        """The id of each phrase, by (kind, first, second, noun). Single words have no `noun`."""
        keys = zip(*map(self.column, ("kind", "first", "second", "noun")), strict=True)
        return {key: row for row, key in enumerate(keys) if key[3] is not None}

    def _read(self, ids: np.ndarray) -> np.ndarray:
        """Read the vectors of these ids from the Parquet file, a row group on each thread."""
        if len(ids) and not 0 <= ids.min() <= ids.max() < len(self):
            raise IndexError(f"expected ids from 0 to {len(self) - 1}")
        vectors = np.empty((len(ids), self.dimensions), np.float32)
        stored = self.study.file("space", "vectors.parquet")
        with self.study.unchanged(), opened(stored) as stream:
            metadata = pq.ParquetFile(stream).metadata
            sizes = [metadata.row_group(g).num_rows for g in range(metadata.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            groups = np.searchsorted(starts, ids, side="right") - 1
            wants_all = np.array_equal(ids, np.arange(starts[-1]))

            def read(group: int) -> None:
                # A reader is not safe to share between threads; its file is.
                file = pq.ParquetFile(stream, metadata=metadata)
                column = file.read_row_group(group, ["vector"], use_threads=False)["vector"]
                if wants_all:
                    vectors[starts[group] : starts[group + 1]] = _as_matrix(column)
                else:
                    wanted = groups == group
                    vectors[wanted] = _as_matrix(column)[ids[wanted] - starts[group]]

            each(read, np.flatnonzero(np.bincount(groups)).tolist())
        return vectors


def _as_matrix(column: pa.ChunkedArray) -> np.ndarray:
    # `to_numpy` would import pandas, which takes longer than a query does.
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return np.from_dlpack(values.flatten()).reshape(len(column), -1)
