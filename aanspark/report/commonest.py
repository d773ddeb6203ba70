"""The commonest phrases of `occurrences` and their exact figures, in two passes over its parts.

The first pass estimates in a table of bounded size which phrases are in many documents. It only
chooses: the second counts the chosen ones by their text.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aanspark.io.arrays import Bytes, Positions, flags, numbers, spans, taken
from aanspark.kernels.compiling import kernel
from aanspark.kernels.strings import StringTable
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder, opened

_MOST_CELLS = 1 << 24
_NAMES = ["pattern", "phrase", "first", "second", "noun"]
_KINDS = ["first_kind", "second_kind"]
_SUMS = ["count", "strict", "sentences", "documents"]
_MOST_KINDS = 8
_SHIFT = 40
"""Bits for the number of a sentence or document, below that of a phrase."""


def commonest(study: StudyFolder, about: int) -> list[Row]:
    """The phrases of `about` sets of words, in all their orders, with neighbouring modifiers.

    A row has `_NAMES`, `_SUMS`, and the commonest kind of each modifier as `kinds`.
    """
    wanted, tally = _busiest_cells(study, about), _Tally(_split_documents(study))
    columns = [*_NAMES, *_KINDS, "between", "strict", "repeat", "sentence", "document"]
    for part in _parts(study, columns):
        cells = _word_hashes(*spans(part["phrase"])) & len(wanted) - 1
        tally.add(part, np.flatnonzero(wanted[cells] & (numbers(part["between"]) == 0)))
    return tally.rows()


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


def _parts(study: StudyFolder, columns: list[str]) -> Iterator[pa.Table]:
    coded = [name for name in columns if name != "phrase" and name in _NAMES + _KINDS]
    with study.unchanged():
        for part in study.parts("occurrences"):
            with opened(part) as stream:
                rows = pq.ParquetFile(stream, read_dictionary=coded).read(columns)
            if len(rows):
                yield rows


def _busiest_cells(study: StudyFolder, most: int) -> np.ndarray:
    size = 0
    for file in study.parts("occurrences"):
        with opened(file) as stream:
            size += pq.read_metadata(stream).num_rows
    counts = np.zeros(min(_MOST_CELLS, 4 << max(size.bit_length(), 14)), np.int32)
    for part in _parts(study, ["phrase", "between", "document"]):
        phrases, documents = part["phrase"], numbers(part["document"])
        # A phrase's rows are in corpus order, so this counts each of its documents once.
        fresh = flags(pc.not_equal(phrases[1:], phrases[:-1])) | (documents[1:] != documents[:-1])
        fresh = np.append(True, fresh) & (numbers(part["between"]) == 0)
        np.add.at(counts, _word_hashes(*spans(phrases))[fresh] & len(counts) - 1, np.int32(1))
    used = np.flatnonzero(counts > 0)
    if len(used) > most:
        least = np.sort(counts[used])[-most]
        used = used[counts[used] >= least]
        used = used[np.argsort(-counts[used], kind="stable")[:most]]
    wanted = np.zeros(len(counts), bool)
    wanted[used] = True
    return wanted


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

    def rows(self) -> list[Row]:
        sums, kinds = self._sums.copy(), self._kinds.strings().cast(pa.string()).to_pylist()
        sums[:, -1] += np.bincount(self._split_uses >> _SHIFT, minlength=len(sums))
        usual = self._kind_counts.argmax(axis=2).tolist()
        return [
            names | dict(zip(_SUMS, own, strict=True)) | {"kinds": [kinds[k] for k in pair]}
            for names, own, pair in zip(self._names, sums.tolist(), usual, strict=True)
        ]
