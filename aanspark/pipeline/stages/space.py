"""The `space` stage: turn co-occurrence counts into a vector for every vocabulary item.

The core words come first in the vocabulary. Their counts are loaded as one dense matrix, which is
weighted and then reduced by SVD or NMF. All other items are weighted in the same way and projected
into that space, a block at a time, so that their counts are never all in memory.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import looked_up
from aanspark.base.threads import each, in_turn, pieces
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.settings.models import Space
from aanspark.space.limits import check_size
from aanspark.space.products import Cells
from aanspark.space.reduction import Reduction, by_nmf, by_svd
from aanspark.space.weighting import inverse, normalise, rarities, weigh, weigh_cells
from aanspark.study.folder import StudyFolder
from aanspark.study.output import writing_parquet

_BLOCK_CELLS = 4_000_000
_GROUP_CELLS = 1_200_000
_REDUCTION_SHARE = 0.75
"""The part of the progress bar that stands for the reduction."""


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    return settings.space.model_dump(mode="json")


def run(job: Job) -> dict[str, Any]:
    settings = job.settings.space
    vocabulary = job.study.table("vocabulary", ["id", "item", "kind", "role"])
    items, words = vocabulary.num_rows, vocabulary["role"].to_pylist().count("core")
    contexts = job.study.table("contexts", ["id"]).num_rows
    check_size(settings, items, words, contexts)

    core = dense_counts(job.study, words, contexts)
    totals = core.sum(axis=0, dtype=np.float64)
    weighted = partial(_weighted, settings, rarities(totals, settings.context_smoothing))

    def weigh_in_place(rows: slice) -> tuple[np.intp, np.intp]:
        """Weigh these rows of the core, and return their positive cells before and after."""
        before = np.count_nonzero(core[rows] > 0)
        core[rows] = weigh(core[rows], settings.weighting, totals, settings.context_smoothing)
        return before, np.count_nonzero(core[rows] > 0)

    blocks = pieces(words, max(1, _BLOCK_CELLS // contexts))
    cells, weighted_cells = np.sum(each(weigh_in_place, blocks), axis=0).tolist()
    reduction = _reduce(job, core)
    core = core[:0].copy()  # This frees the matrix.

    vectors = np.zeros((items, reduction.core.shape[1]), np.float32)
    vectors[:words] = normalise(reduction.core, settings.normalisation)

    def project(count_block: _Block) -> int:
        """Fill in the vectors of a block's items, and return the id after its last."""
        block = weighted(count_block)
        if reduction.projection is None:
            projected = block.dense(contexts)
        else:
            projected = reduction.project_sparse(block.sparse())
        vectors[block.rows] = normalise(projected, settings.normalisation)
        return block.rows.stop

    for done in in_turn(project, _count_blocks(job.study, words, items, contexts)):
        job.advance(_REDUCTION_SHARE + (1 - _REDUCTION_SHARE) * done / items)
    _write_vectors(job, vocabulary, vectors)
    return {
        "items": items,
        "core_words": words,
        "contexts": contexts,
        "dimensions": vectors.shape[1],
        "core_cells": cells,
        "weighted_core_cells": weighted_cells,
        "empty_vectors": int(items - np.count_nonzero(vectors.any(axis=1))),
        **reduction.facts,
    }


class _Block(NamedTuple):
    """The non-zero cells of a range of items, as a sparse matrix in coordinate form.

    Cell `i` is in the row of item `items[i]` and the column of context `columns[i]`. Cells are
    sorted by item.
    """

    rows: slice
    items: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    def dense(self, contexts: int) -> np.ndarray:
        block = np.zeros((self.rows.stop - self.rows.start, contexts), np.float32)
        places = (self.items - self.rows.start) * np.int64(contexts) + self.columns
        block.ravel()[places] = self.counts
        return block

    def offsets(self) -> np.ndarray:
        """Return the CSR offsets: where each row's cells start, and where the last row's end."""
        rows = np.arange(self.rows.start, self.rows.stop + 1, dtype=self.items.dtype)
        return np.searchsorted(self.items, rows)

    def sparse(self) -> Cells:
        return Cells(self.offsets(), self.columns.astype(np.uint32), self.counts)


def _weighted(settings: Space, per_context: np.ndarray, block: _Block) -> _Block:
    """Return the block with association weights in place of its counts.

    `per_context` is what `rarities` gives for the core matrix, so all items are weighted alike.
    """
    offsets = block.offsets()
    sums = np.diff(np.append(0, np.cumsum(block.counts))[offsets]).astype(np.float64)
    per_row = np.repeat(inverse(sums).astype(np.float32), np.diff(offsets))
    per_column = looked_up(per_context.astype(np.float32), block.columns)
    counts = block.counts.astype(np.float32)
    return block._replace(counts=weigh_cells(counts, settings.weighting, per_row, per_column))


def dense_counts(study: StudyFolder, items: int, contexts: int) -> np.ndarray:
    """Return a matrix of the counts of the first `items` items, with all the study's `contexts`."""
    matrix = np.zeros((items, contexts), np.float32)

    def fill(block: _Block) -> None:
        matrix[block.rows] = block.dense(contexts)

    for _ in in_turn(fill, _count_blocks(study, 0, items, contexts)):
        pass  # `each` would read all the blocks into memory first.
    return matrix


def _count_blocks(study: StudyFolder, first: int, end: int, contexts: int) -> Iterator[_Block]:
    """Yield the counts of the items from `first` up to `end`. Items with none may be skipped."""
    step = max(1, _BLOCK_CELLS // contexts)
    for group in study.row_groups("cooccurrence"):
        items, columns, counts = (group[c].to_numpy() for c in ("item_id", "context_id", "count"))
        if not len(items):
            continue
        if items[0] >= end:
            return
        stop = min(end, int(items[-1]) + 1)
        for start in range(max(first, int(items[0])), stop, step):
            rows = slice(start, min(start + step, stop))
            cells = slice(*np.searchsorted(items, np.array([rows.start, rows.stop], items.dtype)))
            yield _Block(rows, items[cells], columns[cells], counts[cells])


def _reduce(job: Job, core: np.ndarray) -> Reduction:
    settings = job.settings.space
    if settings.reduction == "none":
        return Reduction(core)
    if settings.reduction == "svd":
        power = settings.singular_value_power
        return by_svd(core, settings.dimensions, power=power, seed=settings.seed)
    return by_nmf(
        core,
        settings.dimensions,
        iterations=settings.nmf_iterations,
        advance=lambda share: job.advance(_REDUCTION_SHARE * share),
    )


def _write_vectors(job: Job, vocabulary: pa.Table, vectors: np.ndarray) -> None:
    """Write the table `vectors`.

    Its row groups are small, so that looking up one vector reads little. It is not compressed,
    since a search for neighbours reads all of it.
    """
    length = vectors.shape[1]
    step = max(1, _GROUP_CELLS // length)
    with writing_parquet(
        job.output.file("vectors.parquet"), "vectors", use_dictionary=["kind"], compression="none"
    ) as write:
        for start in range(0, len(vectors), step):
            values = vectors[start : start + step].ravel()
            offsets = np.arange(0, len(values) + 1, length, dtype=np.int32)
            lists = pa.ListArray.from_arrays(offsets, values)
            write(vocabulary.slice(start, step).append_column("vector", lists))
