"""Read a pattern's uses with their words as numbers, and sample one use of each phrase.

The joint model is fitted to one random use of each distinct phrase. If it were fitted to all uses,
a few stock phrases would supply most of the rows and decide the result. The use is drawn without
regard to its order, so a phrase that is alphabetical in 70% of its uses gives an alphabetical row
with probability 0.7. Taking its commoner order would make order look more fixed than it is.

The sample is a hash sample, in two steps. Each use gets a *draw*, a pseudo-random number made from
the seed and its place in the corpus, and the use with the lowest draw stands for its phrase. If
there are too many phrases, each gets a second number from the seed and the spelling of its words,
and the lowest are kept. So the sample does not depend on the order in which rows are read, and
neither the uses nor the phrases have to be in memory all at once.
"""

from collections.abc import Iterator
from functools import cached_property
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Column, flags, grouped, numbers, strings
from aanspark.base.kernels.strings import StringTable
from aanspark.base.kernels.tallies import drawn
from aanspark.language.normalising import normalise_all
from aanspark.settings.patterns import STUDIED
from aanspark.study.folder import StudyFolder
from aanspark.study.query.uses import Selection, recorded_pattern, uses_in_batches

NumpyColumns = dict[str, np.ndarray]
"""A table as arrays of one length, by name. Words are held as their ids in a `WordIds`."""

_ROWS_AT_ONCE = 250_000
_WORDS = ["first", "second", "noun", "first_form", "second_form", "first_kind", "second_kind"]
_WORDS += ["first_graded", "second_graded"]
_PLACE = ["document", "sentence", "position"]
# When uses are merged into phrases, these columns are the key, are taken from the use with the
# lowest draw, and are added up.
_PHRASE = ["a", "b", "noun", "a_graded", "b_graded"]
_OF_CHOSEN_USE = ["a_form", "b_form", "alphabetical", *_PLACE, "draw"]
_SUMMED = ["uses", "alphabetical_uses"]


class WordIds:
    """A growing list of words, in which each has a number as its id. Id 0 means no word."""

    def __init__(self) -> None:
        self._table = StringTable()
        self._table.add(strings([""]))

    def __len__(self) -> int:
        return len(self._table)

    def add(self, column: Column, *, normalised: bool = False) -> np.ndarray:
        """Return the id of each word, adding those that are new. Null and "" both get id 0.

        With `normalised`, the words are first normalised, which makes them lower case.
        """
        if not normalised:
            return self._table.add(column.fill_null(""))
        array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        encoded = array.fill_null("").dictionary_encode()
        return self._table.add(normalise_all(encoded.dictionary))[numbers(encoded.indices)]

    def strings(self) -> pa.Array:
        """Return the words in order of id, with null for id 0."""
        return pa.concat_arrays(
            [pa.nulls(1, pa.string()), self._table.strings()[1:].cast("string")]
        )


def rows_at(rows: NumpyColumns, which: np.ndarray | slice) -> NumpyColumns:
    """Return the rows that these indices, this mask or this slice select."""
    return {name: column[which] for name, column in rows.items()}


def _concatenated(pieces: list[NumpyColumns]) -> NumpyColumns:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def padded(by_id: np.ndarray, size: int) -> np.ndarray:
    """Return an array of counts by word id, with zeros for the ids that have been added since."""
    return np.pad(by_id, (0, size - len(by_id)))


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pack two numbers into one 64-bit key, with `second` in the lower 32 bits."""
    return first.astype(np.int64) << 32 | second


class PatternUses:
    """The uses of one pattern that are evidence of order, and the distinct phrases among them.

    Only phrases are kept in memory: all of them, or a sample of `most_phrases`. A use has these
    columns:

    - `a`, `b`: the ids of its two lemmas, in alphabetical order;
    - `a_form`, `b_form`: the ids of their normalised forms;
    - `a_graded`, `b_graded`: the id of a comparative or superlative, which makes a phrase of its
      own, or else 0;
    - `noun`: the id of its noun's lemma, or 0 if the pattern has no noun;
    - `alphabetical`: whether `a` was written first;
    - `document`, `sentence`, `position`: its place in the corpus;
    - `draw`: its pseudo-random number.
    """

    def __init__(self, study: StudyFolder, name: str, most_phrases: int | None = None) -> None:
        self.study, self.name, self.pattern = study, name, recorded_pattern(study, name)
        self.seed = study.settings.ordering.seed
        self.word_ids = WordIds()
        self.noun_forms = WordIds()
        """The forms of nouns are only read by `in_batches`. They have ids of their own, so that
        `word_ids` does not outgrow the arrays that have been made for it by then."""
        self.kinds: dict[str, np.ndarray] = {}
        """For each kind, how often each word had it in this pattern, by id. This includes the uses
        that are no evidence of order. An array may end before the highest ids."""
        self._selection = _selection(study, name)
        self.hashes = np.zeros(0, np.int64)
        """A hash of each word, by id. Unlike the id, it does not depend on the order of reading."""
        self.word_phrases = self.word_uses = np.zeros(0)
        """By id, how many of all the phrases have the word as a modifier, and how many uses."""
        kept: list[NumpyColumns] = []
        for view in study.by_pairs():
            kept.append(phrases := self._read_phrases(view))
            self._add_to_totals(phrases)
            if most_phrases:
                kept = [self._lowest(_concatenated(kept), most_phrases)]
        self.phrases = _concatenated(kept)
        """A row for each phrase: its use with the lowest draw, `uses` and `alphabetical_uses`."""
        self.phrase_count = int(self.word_phrases.sum()) // 2
        self.use_count = int(self.word_uses.sum()) // 2

    def _add_to_totals(self, phrases: NumpyColumns) -> None:
        new_words = self.word_ids.strings()[len(self.hashes) :].fill_null("").cast(pa.binary())
        new_hashes = np.array(list(map(crc32, new_words.to_pylist())), np.int64)
        self.hashes, size = np.append(self.hashes, new_hashes), len(self.word_ids)
        modifiers, uses = np.append(phrases["a"], phrases["b"]), np.tile(phrases["uses"], 2)
        self.word_phrases = padded(self.word_phrases, size) + np.bincount(modifiers, minlength=size)
        self.word_uses = padded(self.word_uses, size) + np.bincount(modifiers, uses, size)

    def _lowest(self, phrases: NumpyColumns, size: int) -> NumpyColumns:
        """Return the `size` phrases whose words hash lowest."""
        if size >= len(phrases["a"]):
            return phrases
        phrase_draws = drawn(self.seed, *(self.hashes[phrases[name]] for name in _PHRASE))
        return rows_at(phrases, np.argpartition(phrase_draws, size)[:size])

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each word's place in alphabetical order, by id."""
        return pc.rank(self.word_ids.strings()).to_numpy().astype(np.int64)

    def in_batches(self) -> Iterator[NumpyColumns]:
        """Yield all uses in the order of the corpus, with `noun_form`. The first batch is empty.

        The stored table is sorted by the phrase as written, which would give the outcome away.
        """
        columns = [*_WORDS, *_PLACE, "noun_form", "is_evidence"]
        batches = uses_in_batches(
            self.study, self._selection, columns, only_evidence=True, in_order=True, by_lemma=True
        )
        return map(self._encode, batches)

    def sample(self, size: int) -> NumpyColumns:
        """Return the rows of `phrases` for at most `size` random phrases, sorted by `draw`.

        Every phrase is equally likely to be chosen, however many uses it has.
        """
        rows = self._lowest(self.phrases, size)
        return rows_at(rows, np.argsort(rows["draw"]))

    def _encode(self, batch: pa.Table, *, count_kinds: bool = False) -> NumpyColumns:
        """Turn rows of `occurrences` into the columns of uses, dropping those that are no evidence.

        With `count_kinds`, all of the rows are also added to `kinds`.
        """
        both = pa.chunked_array([*batch["first"].chunks, *batch["second"].chunks], pa.string())
        lemmas = self.word_ids.add(both).reshape(2, -1)  # A row for `first` and one for `second`.
        forms = lemmas.copy()
        for index, slot in enumerate(("first", "second")):
            # Forms are normalised, because a capital would mark the word that opens a sentence.
            written = batch[f"{slot}_form"]
            differs = flags(pc.not_equal(written, batch[slot]))
            forms[index, differs] = self.word_ids.add(written.filter(differs), normalised=True)
            if count_kinds:
                kinds = batch[f"{slot}_kind"].dictionary_encode().combine_chunks()
                self._count_kinds(lemmas[index], kinds)
        alphabetical = flags(pc.less(batch["first"], batch["second"]))
        rows = {name: numbers(batch[name]) for name in _PLACE} | {"alphabetical": alphabetical}
        rows["a"], rows["b"] = np.where(alphabetical, lemmas, lemmas[::-1])
        rows["a_form"], rows["b_form"] = np.where(alphabetical, forms, forms[::-1])
        graded = np.zeros_like(lemmas)
        for index, slot in enumerate(("first_graded", "second_graded")):
            graded[index, flags(batch[slot].is_valid())] = self.word_ids.add(
                batch[slot].drop_null()
            )
        rows["a_graded"], rows["b_graded"] = np.where(alphabetical, graded, graded[::-1])
        rows["noun"] = self.word_ids.add(batch["noun"])
        if "noun_form" in batch.column_names:
            rows["noun_form"] = self.noun_forms.add(batch["noun_form"], normalised=True)
        rows["draw"] = drawn(self.seed, rows["sentence"], rows["position"])
        return rows_at(rows, flags(batch["is_evidence"]))

    def _read_phrases(self, view: StudyFolder) -> NumpyColumns:
        """Read the uses in a view of the study, and merge them into phrases.

        The batches are merged whenever enough have piled up. So the memory needed depends on the
        number of distinct phrases, however many uses they have.
        """
        pieces: list[NumpyColumns] = []  # What is merged so far, and then the batches read since.
        columns = [*_WORDS, *_PLACE, "is_evidence"]
        for batch in uses_in_batches(view, self._selection, columns, by_lemma=True):
            rows = self._encode(batch, count_kinds=True)
            rows["uses"] = np.ones(len(rows["a"]), np.int64)
            pieces.append(rows | {"alphabetical_uses": rows["alphabetical"].astype(np.int64)})
            merged_rows = len(pieces[0]["a"])
            waiting_rows = sum(len(piece["a"]) for piece in pieces[1:])
            if waiting_rows > merged_rows // 2 + 4 * _ROWS_AT_ONCE:
                pieces = [_merge_phrases(pieces)]
        return _merge_phrases(pieces)

    def _count_kinds(self, words: np.ndarray, kinds: pa.DictionaryArray) -> None:
        """Add to `self.kinds`, given the id and the kind of one modifier of each use."""
        codes, names = numbers(kinds.indices), kinds.dictionary.to_pylist()
        for code in np.flatnonzero(np.bincount(codes)):
            if self._selection.kinds and names[code] not in self._selection.kinds:
                continue  # The tagger has slipped in this use of a selected pair.
            counts = np.bincount(words[codes == code], minlength=len(self.word_ids))
            if (earlier_counts := self.kinds.get(names[code])) is not None:
                counts[: len(earlier_counts)] += earlier_counts
            self.kinds[names[code]] = counts


def _selection(study: StudyFolder, pattern: str) -> Selection:
    """Select the words that the study takes for adjectives, or in a user's pattern any words.

    Unlike comparisons, the regression keeps quantifiers, because it has a predictor for them.
    """
    if pattern not in STUDIED:
        return Selection(pattern, kinds=())
    participles = ["participle"] if study.settings.reading.participles else []
    return Selection(pattern, ("adjective", "quantifier", *participles))


def _merge_phrases(pieces: list[NumpyColumns]) -> NumpyColumns:
    """Return one row for each phrase: the one with the lowest draw, with the counts of all.

    The list `pieces` is emptied, to free its memory.
    """
    rows = _concatenated(pieces)
    pieces.clear()
    if not len(rows["a"]):
        return rows
    # Three ids may not fit in one integer, so the pairs are numbered first, and then the phrases.
    phrase_of_row: np.ndarray = rows["a"].astype(np.int64)
    is_graded = (rows["a_graded"] | rows["b_graded"]) > 0
    degrees = np.column_stack([rows[name][is_graded] for name in ("a", "a_graded", "b_graded")])
    # Few rows have a graded word. They get numbers for `a` that no word has.
    phrase_of_row[is_graded] = rows["a"].max() + 1 + StringTable().add_rows(degrees)
    for name in ("b", "noun"):
        id_count = rows[name].max() + np.int64(1)
        chosen_rows, phrase_of_row = grouped(phrase_of_row * id_count + rows[name])
    lowest_draws = np.ones(len(chosen_rows))
    np.minimum.at(lowest_draws, phrase_of_row, rows["draw"])
    winners = np.flatnonzero(rows["draw"] == lowest_draws[phrase_of_row])
    chosen_rows[phrase_of_row[winners]] = winners
    sums = {name: np.bincount(phrase_of_row, rows[name]).astype(np.int64) for name in _SUMMED}
    return {name: rows.pop(name)[chosen_rows] for name in _PHRASE + _OF_CHOSEN_USE} | sums
