"""The commonest phrases of `occurrences` and their exact figures, in two passes over its parts.

The first pass estimates in a table of bounded size which phrases are common, and never too low. It
only chooses: the second counts the chosen ones by their text.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aanspark.io.arrays import Bytes, Flags, Positions, flags, holds, numbers, spans, taken
from aanspark.io.storage import Location
from aanspark.kernels.compiling import kernel
from aanspark.kernels.strings import StringTable
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder, opened
from aanspark.threads import in_turn

_MOST_CELLS = 1 << 24
_NAMES = ["pattern", "phrase", "first", "second", "noun"]
_KINDS = ["first_kind", "second_kind"]
_FORMS = {name: f"{name}_form" for name in ("first", "second", "noun")}
_SUMS = ["count", "strict", "sentences", "documents"]
_MOST_KINDS = 8
_SHIFT = 40
"""Bits for the number of a sentence or document, below that of a phrase."""


class Commonest(NamedTuple):
    rows: list[Row]
    """With `_NAMES`, `_SUMS`, and the commonest kind of each modifier as `kinds`."""
    least: int
    """Every phrase with so many uses has a row, in all its orders. So have some rarer ones."""
    least_strict: int
    """The same for the phrases that have a strict use of the favoured pattern."""
    forms: dict[str, list[str]]
    """The other ways in which those uses write a word, in small letters."""


def commonest(study: StudyFolder, most: int, favoured: str, most_strict: int) -> Commonest:
    """The phrases with neighbouring modifiers of at `most` so many sets of words, and of
    `most_strict` sets that have a strict use of the pattern `favoured`."""
    counts, is_strict = _estimates(study, favoured)
    least = _least(counts, most)
    least_strict = min(least, _least(counts[is_strict], most_strict))
    wanted = (counts >= least) | (is_strict & (counts >= least_strict))
    tally = _Tally(_split_documents(study))
    columns = [*_NAMES, *_KINDS, *_FORMS.values()]
    columns += ["between", "strict", "repeat", "sentence", "document"]
    for part in parts_of(study, "occurrences", columns, ["pattern", *_KINDS]):
        cells = _word_hashes(*spans(part["phrase"])) & len(wanted) - 1
        tally.add(part, np.flatnonzero(wanted[cells] & (numbers(part["between"]) == 0)))
    return Commonest(tally.rows(), least, least_strict, tally.forms())


@kernel
def _word_hashes(data: Bytes, starts: Positions, ends: Positions) -> Positions:
    """The same for any order of a phrase's words, so that its reverse is chosen with it."""
    found = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        total = word = 0
        for at in range(starts[row], ends[row] + 1):
            if at < ends[row] and data[at] != ord(" "):
                word = (word * 1_000_003 + int(data[at])) & 0xFFFFFFFF
            else:
                word = word * 0x2C1B3C6D & 0xFFFFFFFF
                total += (word ^ word >> 15) * 0x297A2D39 >> 20
                word = 0
        found[row] = total
    return found


def parts_of(
    study: StudyFolder, table: str, columns: list[str], coded: list[str]
) -> Iterator[pa.Table]:
    """The `coded` columns stay as Parquet has them: a dictionary in each chunk, and indices."""

    def read(part: Location) -> pa.Table:
        with opened(part) as stream:
            file = pq.ParquetFile(stream, read_dictionary=coded)
            return file.read(columns, use_threads=False)

    with study.unchanged():
        yield from filter(len, in_turn(read, study.parts(table)))


def _estimates(study: StudyFolder, favoured: str) -> tuple[np.ndarray, Flags]:
    """For each hash of words, its uses, and whether one is a strict use of `favoured`."""
    size = 0
    for file in study.parts("occurrences"):
        with opened(file) as stream:
            size += pq.read_metadata(stream).num_rows
    counts = np.zeros(min(_MOST_CELLS, 4 << max(size.bit_length(), 14)), np.int32)
    is_strict = np.zeros(len(counts), bool)
    columns = ["phrase", "between", "pattern", "strict"]
    for part in parts_of(study, "occurrences", columns, ["pattern"]):
        cells = _word_hashes(*spans(part["phrase"])) & len(counts) - 1
        np.add.at(counts, cells[numbers(part["between"]) == 0], np.int32(1))
        is_strict[cells[holds(part["pattern"], [favoured]) & flags(part["strict"])]] = True
    return counts, is_strict


def _least(counts: np.ndarray, most: int) -> int:
    """The lowest count that at `most` so many reach."""
    used = counts[counts > 0]
    return 1 if len(used) <= most else int(np.partition(used, -most - 1)[-most - 1]) + 1


def _split_documents(study: StudyFolder) -> Positions:
    """Those that may have rows in more than one part."""
    found = [np.empty(0, np.int64)]
    for rows in study.row_groups("document_starts", ["document", "whole"]):
        found.append(numbers(rows["document"].filter(pc.invert(rows["whole"])).drop_null()))
    return np.unique(np.concatenate(found))


def _distinct(keys: Positions) -> Positions:
    keys = np.sort(keys, kind="stable")
    return keys[np.diff(keys, prepend=-1) != 0]


def _text(column: pa.ChunkedArray, rows: Positions) -> pa.Array:
    """Chunk by chunk, since each has a dictionary of its own."""
    bounds = np.cumsum([0, *map(len, column.chunks)])
    pieces = np.split(rows, np.searchsorted(rows, bounds[1:-1]))
    places = zip(column.chunks, pieces, bounds, strict=False)
    return pa.concat_arrays([taken(c, at - start).cast(pa.string()) for c, at, start in places])


class _Tally:
    def __init__(self, split: Positions) -> None:
        self._split, self._split_uses = split, np.empty(0, np.int64)
        self._phrases, self._kinds = StringTable(), StringTable()
        self._forms: set[str] = set()
        self._names: list[Row] = []
        self._sums = np.zeros((0, len(_SUMS)), np.int64)
        self._kind_counts = np.zeros((0, len(_KINDS), _MOST_KINDS), np.int64)

    def add(self, part: pa.Table, rows: Positions) -> None:
        if not len(rows):
            return
        keys = pc.binary_join_element_wise(*(_text(part[n], rows) for n in _NAMES[:2]), " ")
        ids, known = self._phrases.add(keys).astype(np.int64), len(self._names)
        new = np.flatnonzero(ids >= known)
        # They are numbered as they are met.
        firsts = rows[new[np.unique(ids[new], return_index=True)[1]]]
        self._names += pa.table({name: _text(part[name], firsts) for name in _NAMES}).to_pylist()
        self._sums = np.pad(self._sums, [(0, len(firsts)), (0, 0)])
        self._kind_counts = np.pad(self._kind_counts, [(0, len(firsts)), (0, 0), (0, 0)])
        for place, name in enumerate(_KINDS):
            cells = (ids * len(_KINDS) + place) * _MOST_KINDS + self._kinds.add(
                _text(part[name], rows)
            )
            np.add.at(self._kind_counts.reshape(-1), cells, 1)
        self._add_forms(part, rows)

        documents = numbers(part["document"])[rows]
        in_document, is_split = ids << _SHIFT | documents, np.isin(documents, self._split)
        in_sentence = ids << _SHIFT | numbers(part["sentence"])[rows]
        self._split_uses = _distinct(np.append(self._split_uses, in_document[is_split]))
        counted = (
            ids,
            ids[flags(part["strict"])[rows]],
            _distinct(in_sentence[~flags(part["repeat"])[rows]]) >> _SHIFT,
            _distinct(in_document[~is_split]) >> _SHIFT,
        )
        for place, some in enumerate(counted):
            self._sums[:, place] += np.bincount(some, minlength=len(self._names))

    def _add_forms(self, part: pa.Table, rows: Positions) -> None:
        for lemma, form in _FORMS.items():
            words = pa.table({name: _text(part[name], rows) for name in (lemma, form)})
            lemmas, forms = words.filter(pc.not_equal(*words.columns)).columns
            pairs = pc.binary_join_element_wise(lemmas, pc.utf8_lower(forms), "\0")
            self._forms.update(pc.unique(pairs).to_pylist())

    def forms(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for pair in sorted(self._forms):
            lemma, _, form = pair.partition("\0")
            for word, written in zip(lemma.split(" "), form.split(" "), strict=False):
                if written != word.lower():
                    found[word].append(written)
        return dict(found)

    def rows(self) -> list[Row]:
        sums, kinds = self._sums.copy(), self._kinds.strings().cast(pa.string()).to_pylist()
        sums[:, -1] += np.bincount(self._split_uses >> _SHIFT, minlength=len(sums))
        usual = self._kind_counts.argmax(axis=2).tolist()
        for row, own, (first, second) in zip(self._names, sums.tolist(), usual, strict=True):
            row.update(zip(_SUMS, own, strict=True), kinds=(kinds[first], kinds[second]))
        return self._names
