"""The `space` stage: from co-occurrence counts to a vector for every item."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.errors import InputError
from aanspark.settings import Settings
from aanspark.settings.models import Space
from aanspark.space.reduction import Reduction, by_nmf, by_svd
from aanspark.space.weighting import normalise, weigh
from aanspark.stages.stage import Job
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES

MAX_CELLS = 800_000_000
"""The largest core, and the largest table of vectors: 3.2 GB each."""
_BLOCK_CELLS = 4_000_000
_GROUP_CELLS = 1_200_000
_REDUCTION_SHARE = 0.75


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    return settings.space.model_dump(mode="json")


def run(job: Job) -> dict[str, Any]:
    settings = job.settings.space
    vocabulary = job.study.table("vocabulary", ["id", "item", "kind", "role"])
    items, words = vocabulary.num_rows, vocabulary["role"].to_pylist().count("core")
    contexts = job.study.table("contexts", ["id"]).num_rows
    _check_size(settings, items, words, contexts)

    core = dense_counts(job.study, words, contexts)
    totals = core.sum(axis=0, dtype=np.float64)
    cells = int(np.count_nonzero(core > 0))
    step = max(1, _BLOCK_CELLS // contexts)
    for rows in (slice(start, start + step) for start in range(0, words, step)):
        core[rows] = weigh(core[rows], settings.weighting, totals, settings.context_smoothing)
    weighted_cells = int(np.count_nonzero(core > 0))
    reduction = _reduce(job, core)
    del core

    vectors = np.zeros((items, reduction.core.shape[1]), np.float32)
    vectors[:words] = normalise(reduction.core, settings.normalisation)
    for rows, counts in _count_blocks(job.study, words, items, contexts):
        weights = weigh(counts, settings.weighting, totals, settings.context_smoothing)
        vectors[rows] = normalise(reduction.project(weights), settings.normalisation)
        job.advance(_REDUCTION_SHARE + (1 - _REDUCTION_SHARE) * rows.stop / items)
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


def dense_counts(study: StudyFolder, items: int, contexts: int) -> np.ndarray:
    """The counts of the first `items`, with all of the study's `contexts`."""
    matrix = np.zeros((items, contexts), np.float32)
    for rows, counts in _count_blocks(study, 0, items, contexts):
        matrix[rows] = counts
    return matrix


def _check_size(settings: Space, items: int, words: int, contexts: int) -> None:
    if not words:
        raise InputError(
            "No noun or adjective is common enough for the core. Use more text, lower "
            "vocabulary.min_word_count, or check that the corpus's tags were understood."
        )
    if not contexts:
        raise InputError(
            "The corpus is too small to leave any context word. Use more text, or try "
            "--set vocabulary.stop_words=0 and a lower vocabulary.min_word_count."
        )
    if words * contexts > MAX_CELLS:
        raise InputError(
            f"A core of {words:,} words by {contexts:,} contexts is over the limit of "
            f"{MAX_CELLS:,} cells. Use --set vocabulary.contexts={MAX_CELLS // words} or less."
        )
    reduced = settings.reduction != "none"
    if reduced and settings.dimensions > min(words, contexts):
        raise InputError(
            f"space.dimensions is {settings.dimensions}, but the core has only {words:,} words and "
            f"{contexts:,} contexts. Use --set space.dimensions={min(words, contexts)} or less."
        )
    length = settings.dimensions if reduced else contexts
    if items * length > MAX_CELLS:
        setting = "space.dimensions" if reduced else "vocabulary.contexts"
        raise InputError(
            f"{items:,} vectors of {length:,} components are over the limit of {MAX_CELLS:,} "
            f"cells. Use --set {setting}={MAX_CELLS // items} or less."
        )


def _count_blocks(
    study: StudyFolder, first: int, end: int, contexts: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """Dense counts of the items from `first` to `end`; those of empty items may be left out.

    Even at 3% full, a dense product is faster than a sparse one.
    """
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
            block = np.zeros((rows.stop - start, contexts), np.float32)
            block.ravel()[(items[cells] - start) * np.int64(contexts) + columns[cells]] = counts[
                cells
            ]
            yield rows, block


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
    """In small row groups, so that looking up one vector reads little."""
    schema, length = TABLES["vectors"].schema, vectors.shape[1]
    step = max(1, _GROUP_CELLS // length)
    with (
        job.output.file("vectors.parquet").create() as stream,
        pq.ParquetWriter(stream, schema, compression="zstd", use_dictionary=["kind"]) as writer,
    ):
        for start in range(0, len(vectors), step):
            values = vectors[start : start + step].ravel()
            offsets = np.arange(0, len(values) + 1, length, dtype=np.int32)
            labels = vocabulary.slice(start, step).select(["id", "item", "kind"]).columns
            lists = pa.ListArray.from_arrays(offsets, values)
            writer.write_table(pa.table([*labels, lists], schema=schema))
