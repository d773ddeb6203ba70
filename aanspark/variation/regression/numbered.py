"""A pattern's uses and its distinct phrases, with the two words in alphabetical order."""

from collections.abc import Iterator
from functools import cached_property
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Column, flags, grouped, numbers, strings
from aanspark.base.kernels.strings import StringTable
from aanspark.base.kernels.tallies import scrambled
from aanspark.language.normalising import normalise_all
from aanspark.settings.patterns import STUDIED
from aanspark.study.folder import StudyFolder
from aanspark.study.query.uses import Selection, recorded_pattern, uses_in_batches

Rows = dict[str, np.ndarray]
"""Columns of one length. Words are numbers of a `Numbering`."""

_ROWS_AT_ONCE = 250_000
_WORDS = ["first", "second", "noun", "first_form", "second_form", "first_kind", "second_kind"]
_PLACE = ["document", "sentence", "position"]
_PHRASE = ["a", "b", "noun"]
_KEPT = ["a_form", "b_form", "alphabetical", *_PLACE, "draw"]
_SUMMED = ["uses", "alphabetical_uses"]


class Numbering:
    """Numbers for strings, as they come. A missing string is the empty one, number 0."""

    def __init__(self) -> None:
        self._table = StringTable()
        self._table.add(strings([""]))

    def __len__(self) -> int:
        return len(self._table)

    def add(self, column: Column, *, normalised: bool = False) -> np.ndarray:
        if not normalised:
            return self._table.add(column.fill_null(""))
        whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        encoded = whole.fill_null("").dictionary_encode()
        return self._table.add(normalise_all(encoded.dictionary))[numbers(encoded.indices)]

    def strings(self) -> pa.Array:
        return pa.concat_arrays(
            [pa.nulls(1, pa.string()), self._table.strings()[1:].cast("string")]
        )


def rows_at(rows: Rows, which: np.ndarray | slice) -> Rows:
    return {name: column[which] for name, column in rows.items()}


def joined(pieces: list[Rows]) -> Rows:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


def drawn(seed: int, *columns: np.ndarray) -> np.ndarray:
    """For each row, a number in [0, 1) that depends on the seed and its values alone."""
    draws = scrambled(np.array([seed]))
    for column in columns:
        draws = scrambled((draws * 2**53).astype(np.int64) + column)
    return draws


class Uses:
    """The uses of a pattern that are evidence of order, with their words as numbers."""

    def __init__(self, study: StudyFolder, name: str) -> None:
        self.study, self.name, self.pattern = study, name, recorded_pattern(study, name)
        self.numbering, self.seed = Numbering(), study.settings.ordering.seed
        self.noun_forms = Numbering()
        """It grows with `in_batches`, which adds nothing to `numbering`."""
        self.kinds: dict[str, np.ndarray] = {}
        """How often each word had each kind here, repeated sentences included."""
        self._selection = _selection(study, name)
        self.phrases = self._phrases()
        """Each two words and noun, with their `uses`, and the one of these that drew lowest."""
        words = self.numbering.strings().fill_null("").cast(pa.binary()).to_pylist()
        self.hashes = np.array(list(map(crc32, words)), np.int64)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each word's place in alphabetical order."""
        return pc.rank(self.numbering.strings()).to_numpy().astype(np.int64)

    def in_batches(self) -> Iterator[Rows]:
        """Yield the uses in the order of the corpus. The first batch is empty.

        As stored they are sorted by phrase, which would give their order away.
        """
        columns = [*_WORDS, *_PLACE, "noun_form", "is_evidence"]
        batches = uses_in_batches(
            self.study, self._selection, columns, only_evidence=True, in_order=True
        )
        return map(self._rows, batches)

    def sample(self, size: int) -> Rows:
        """One use each of at most so many phrases, in order of their `draw`."""
        draws = drawn(self.seed, *(self.hashes[self.phrases[name]] for name in _PHRASE))
        rows = rows_at(
            self.phrases, np.argpartition(draws, size)[:size] if size < len(draws) else draws < 1
        )
        return rows_at(rows, np.argsort(rows["draw"]))

    def _rows(self, batch: pa.Table, *, count_kinds: bool = False) -> Rows:
        slots, add = ("first", "second"), self.numbering.add
        lemmas = add(pa.chunked_array([c for s in slots for c in batch[s].chunks], pa.string()))
        lemmas = lemmas.reshape(2, -1)
        forms = lemmas.copy()
        for slot, words, own in zip(slots, lemmas, forms, strict=True):
            # A capital would mark the word that opens a sentence.
            differs = flags(pc.not_equal(batch[f"{slot}_form"], batch[slot]))
            own[differs] = add(batch[f"{slot}_form"].filter(differs), normalised=True)
            if count_kinds:
                self._count_kinds(words, batch[f"{slot}_kind"].dictionary_encode().combine_chunks())
        forward = flags(pc.less(batch["first"], batch["second"]))
        rows = {name: numbers(batch[name]) for name in _PLACE} | {"alphabetical": forward}
        rows["a"], rows["b"] = np.where(forward, lemmas, lemmas[::-1])
        rows["a_form"], rows["b_form"] = np.where(forward, forms, forms[::-1])
        rows["noun"] = add(batch["noun"])
        if "noun_form" in batch.column_names:
            rows["noun_form"] = self.noun_forms.add(batch["noun_form"], normalised=True)
        rows["draw"] = drawn(self.seed, rows["sentence"], rows["position"])
        return rows_at(rows, flags(batch["is_evidence"]))

    def _phrases(self) -> Rows:
        """Memory goes by the number of distinct phrases, however many uses they have."""
        pieces: list[Rows] = []
        for batch in uses_in_batches(
            self.study, self._selection, [*_WORDS, *_PLACE, "is_evidence"]
        ):
            rows = self._rows(batch, count_kinds=True)
            rows["uses"] = np.ones(len(rows["a"]), np.int64)
            pieces.append(rows | {"alphabetical_uses": rows["alphabetical"].astype(np.int64)})
            merged, *fresh = (len(piece["a"]) for piece in pieces)
            if sum(fresh) > merged // 2 + 4 * _ROWS_AT_ONCE:
                pieces = [_merged(pieces)]
        return _merged(pieces)

    def _count_kinds(self, words: np.ndarray, kinds: pa.DictionaryArray) -> None:
        codes, names = numbers(kinds.indices), kinds.dictionary.to_pylist()
        for code in np.flatnonzero(np.bincount(codes)):
            if self._selection.kinds and names[code] not in self._selection.kinds:
                continue  # The tagger has slipped in this use of a selected pair.
            counts = np.bincount(words[codes == code], minlength=len(self.numbering))
            before = self.kinds.get(names[code], counts[:0])
            counts[: len(before)] += before
            self.kinds[names[code]] = counts


def _selection(study: StudyFolder, pattern: str) -> Selection:
    """Select the words that the study takes for adjectives, or in a user's pattern any words.

    Unlike comparisons, the regression keeps quantifiers, because it has a predictor for them.
    """
    if pattern not in STUDIED:
        return Selection(pattern, kinds=())
    participles = ["participle"] if study.settings.reading.participles else []
    return Selection(pattern, ("adjective", "quantifier", *participles))


def _merged(pieces: list[Rows]) -> Rows:
    rows = joined(pieces)
    pieces.clear()
    if not len(rows["a"]):
        return rows
    phrases = rows["a"]
    for name in _PHRASE[1:]:
        chosen, phrases = grouped(phrases * (rows[name].max() + np.int64(1)) + rows[name])
    lowest = np.ones(len(chosen))
    np.minimum.at(lowest, phrases, rows["draw"])
    winners = np.flatnonzero(rows["draw"] == lowest[phrases])
    chosen[phrases[winners]] = winners
    sums = {name: np.bincount(phrases, rows[name]).astype(np.int64) for name in _SUMMED}
    return {name: rows.pop(name)[chosen] for name in _PHRASE + _KEPT} | sums
