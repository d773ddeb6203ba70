"""The frequency tables of several studies, as if they were those of one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.kernels.tallies import Tally, key
from aanspark.predictor import extraction
from aanspark.predictor.evidence import MIXED, UNKNOWN, Evidence
from aanspark.predictor.extraction import LayerData, OrderExamples
from aanspark.predictor.frequencies import Limits, read_counts
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import SUMS

_RUNS = {"aan": ("stacks", "adjectives"), MIXED: ("modifiers", "modifiers")}
"""For each layer, its table and the column that holds the length of the run of modifiers."""
_MOST_WORDS = 1 << 20


def summed(studies: Sequence[StudyFolder], name: str) -> pa.Table:
    """Sum a table over the studies. Its `count` is the number of distinct sentences."""
    keys = [key for key in TABLES[name].schema.names if key not in SUMS]
    parts = pa.concat_tables(study.table(name, [*keys, "sentences"]) for study in studies)
    sums = parts.group_by(keys, use_threads=False).aggregate([("sentences", "sum")])
    return sums.rename_columns({"sentences_sum": "count"})


def evidence_of(
    studies: Sequence[StudyFolder], limits: Limits, seed: int
) -> tuple[Evidence, dict[str, LayerData], int]:
    """Return the evidence, the data of each layer, and the number of listed words.

    The modifiers that are too rare to list follow those words in the vocabulary. Only their
    spelling is known, so their phrases teach the network what to do with a word that it lacks.
    """
    table = cache(lambda name: summed(studies, name))

    def pieces(name: str, columns: list[str] | None) -> Iterator[pa.Table]:
        yield table(name).select(columns) if columns else table(name)

    counted = read_counts(pieces, limits.rows // 4, studies[0].language, limits=limits)
    evidence, sources = extraction.word_evidence(counted, seed), extraction.sources(counted)
    listed, runs = pa.array(evidence.words), {}
    for layer in sources:
        name, length = _RUNS[layer]
        runs[layer] = table(name).filter(pc.field(length) == 2)
    forms = pa.chunked_array(
        [chunk for rows in runs.values() for side in _sides(rows) for chunk in side.chunks],
        "string",
    ).unique()
    rare = forms.filter(pc.invert(pc.is_in(forms, listed))).sort()[: _MOST_WORDS - len(listed)]
    words = pa.concat_arrays([listed, rare])
    for layer, rows in runs.items():
        first, second = (_ids(side, words) for side in _sides(rows))
        usable = (first != second) & (np.minimum(first, second) != UNKNOWN)
        keys = key(first, second, _ids(rows["noun"], listed))
        triples = Tally.of(keys[usable], rows["count"].to_numpy()[usable])
        sources[layer] = LayerData(sources[layer].triples, OrderExamples.of(triples))
    array_rows = np.append(np.arange(len(listed)), np.full(len(rare), UNKNOWN))
    arrays = {name: values[array_rows] for name, values in evidence.arrays.items()}
    return replace(evidence, words=words.to_pylist(), arrays=arrays), sources, len(listed)


def two_adjectives(study: StudyFolder) -> tuple[list[list[str]], np.ndarray]:
    """Return the columns first, second and noun of a study's stacks, and their counts."""
    rows = summed([study], "stacks").filter(pc.field("adjectives") == 2)
    columns = [column.to_pylist() for column in (*_sides(rows), rows["noun"])]
    return columns, rows["count"].to_numpy()


def _sides(rows: pa.Table) -> list[pa.ChunkedArray]:
    """Return the forms of the first and of the second modifiers."""
    return [pc.coalesce(rows[f"{side}_form"], rows[side]) for side in ("first", "second")]


def _ids(column: pa.ChunkedArray, words: pa.Array) -> np.ndarray:
    return pc.index_in(column, words).fill_null(UNKNOWN).to_numpy().astype(np.int64)
