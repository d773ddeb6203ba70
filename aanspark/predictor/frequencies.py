"""Read a study's frequency tables as columns of word ids, keeping their size bounded.

Start at `read_counts`. It cuts large tables, chooses the vocabulary, and finds each form's lemma.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import flags
from aanspark.base.kernels.strings import StringTable, hashes
from aanspark.base.kernels.tallies import Tally, key, scrambled, split
from aanspark.base.threads import each
from aanspark.language.schema import Language
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.sentences import ADJ, WORD_CLASSES
from aanspark.predictor.evidence import UNKNOWN
from aanspark.predictor.spelling import citation_forms
from aanspark.study.schemas.ordering import PREDICTOR_KINDS

Pieces = Callable[[str, list[str] | None], Iterator[pa.Table]]
"""A function like `StudyFolder.row_groups` that yields at least one piece of the named table."""

_FORMS = {"first_form": ("first",), "second_form": ("second",), "form": ("adjective", "modifier")}
"""For each column of forms, the names that its column of lemmas may have."""
_TABLES = (
    "words", "an", "aan", "coordinated", "stacks", "modifiers", "lone_modifiers", "lone_adjectives",
)  # fmt: skip
_AFTER_THE_NOUN = ("na", "ana", "naa")
_RESERVED = ("", "\0")
"""The spellings of `UNKNOWN` and `THE_NOUN`."""


Columns = dict[str, np.ndarray]

_TRUST = 5
"""How many times commoner a guessed lemma must be than the one that the corpus gives."""
_FORM_OF = {"adjective": "form", "first": "first_form", "second": "second_form"}


class Limits(NamedTuple):
    """The most that is read: rows of each table, and words of the vocabulary."""

    rows: int = 2_000_000
    adjectives: int = 160_000
    other_words: int = 60_000


LIMITS = Limits()


class Cut(NamedTuple):
    """Which rows of a large table are read. They are the same however the table is partitioned.

    Rows are sampled by their *lot*: a hash in [0, 1) of an AN's noun, or of a triple's words. Both
    orders of a phrase have the same lot.
    """

    least: int = 1
    """Rows with at least this count are read."""
    share: float = 0
    """Rows whose count is one less are read too, if their lot is below this."""
    complete: float = 1
    """Triples whose lot is below this are read whatever their count, as an unbiased sample."""

    def keeps(self, counts: np.ndarray, lots: np.ndarray) -> np.ndarray:
        return counts + (lots < self.share) >= self.least


@dataclass(frozen=True)
class Frequencies:
    """The frequency tables of a study, with ids in place of words."""

    words: list[str]
    """The vocabulary. Its first entry stands for every word that is not listed."""
    lots: np.ndarray
    """Each word's lot, as the noun of an AN."""
    lemmas: np.ndarray
    """Each word's commonest lemma, as a form of an adjective."""
    tables: dict[str, Columns]
    """The columns of each table, with -1 for null. A column of forms holds the lemma's id where the
    form is the lemma, and for every adjective in a language that pools forms by lemma.
    """
    cuts: dict[str, Cut]
    language: Language


def read_counts(
    pieces: Pieces,
    sample: int,
    language: Language,
    patterns: Collection[str] = (),
    limits: Limits | None = None,
) -> Frequencies:
    """Read the tables that the predictor learns from.

    `patterns` names the patterns that the study counted. If a table of triples has to be cut, about
    `sample` of its rows are marked `complete` (see `Cut`).
    """
    names = (*_TABLES, *(name for name in _AFTER_THE_NOUN if name in patterns))
    data, limits = language.predictor, limits or LIMITS
    cuts = {name: _cut(pieces(name, ["count"]), sample, limits.rows) for name in names}
    if not data.by_lemma:
        # Cut both alike, or the inner AN of a stack would be mistaken for a lone one.
        cuts["aan"] = cuts["stacks"]

    def read(name: str) -> pa.Table:
        return _with_forms(pa.concat_tables(_kept(part, cuts[name]) for part in pieces(name, None)))

    pairs = [n for n in names if n in ("aan", "ana", "naa")] if data.by_lemma else ["stacks"]
    early = ("words", "lone_adjectives", "modifiers", *pairs)
    tables = dict(zip(early, each(read, early), strict=True))
    words = _vocabulary(tables, pairs, data.by_lemma, limits)
    labels: dict[str, Sequence[str]] = dict.fromkeys(
        ("kind", "first_kind", "second_kind"), PREDICTOR_KINDS
    )
    labels |= {"pos": WORD_CLASSES, "before": data.labels_before, "after": data.labels_after}

    def read_ids(name: str) -> Columns:
        table = tables.pop(name) if name in early else read(name)
        return _as_ids(table, words, labels)

    columns = dict(zip(names, each(read_ids, names), strict=True))
    listed = [*_RESERVED, *words.to_pylist()]
    lemmas = lemma_ids(columns["lone_adjectives"], listed, data)
    if data.by_lemma:
        pool(columns, lemmas)
    lots = np.append(np.ones(len(_RESERVED)), scrambled(hashes(words)))
    return Frequencies(listed, lots, lemmas, columns, cuts, language)


def _cut(pieces: Iterator[pa.Table], sample: int, most: int) -> Cut:
    """Find the cut that keeps about `most` rows, from a histogram of the table's counts."""
    top = 1 << 16
    rows = np.zeros(top + 1, np.int64)
    for piece in pieces:
        rows += np.bincount(piece["count"].to_numpy().clip(max=top), minlength=top + 1)
    least = int((np.cumsum(rows[::-1]) > most).sum())
    if not least:
        return Cut()
    share = (most - rows[least:].sum()) / rows[least - 1]
    return Cut(least, float(share), float(sample / rows.sum()))


def _kept(piece: pa.Table, cut: Cut) -> pa.Table:
    """Return the rows that pass the cut. A table of triples gains the column `complete`."""
    names, counts = piece.column_names, piece["count"].to_numpy()
    if "noun" not in names:
        return piece.filter(counts >= cut.least)
    # Nothing is cut, so no hashes are needed.
    if cut == Cut():
        return piece.append_column("complete", pa.array(np.ones(len(piece), bool)))
    bits = hashes(piece["noun"])
    if "first" not in names:
        return piece.filter(cut.keeps(counts, scrambled(bits)))
    lots = scrambled(bits + hashes(piece["first"], 1) + hashes(piece["second"], 1))
    complete = lots < cut.complete
    return piece.append_column("complete", pa.array(complete)).filter(
        complete | cut.keeps(counts, lots)
    )


def _with_forms(table: pa.Table) -> pa.Table:
    """Fill each null form with its lemma."""
    for form, lemmas in _FORMS.items():
        if form in table.column_names:
            (lemma,) = set(lemmas).intersection(table.column_names)
            place = table.column_names.index(form)
            table = table.set_column(place, form, pc.coalesce(table[form], table[lemma]))
    return table


def _ranked(parts: list[tuple[pa.ChunkedArray, np.ndarray]]) -> pa.Array:
    """Return the distinct words of some (words, weights) columns, by falling total weight."""
    strings = StringTable()
    ids = np.concatenate([strings.add(words) for words, _ in parts])
    weights = np.bincount(ids, np.concatenate([weights for _, weights in parts]))
    sums = pa.table({"word": strings.strings().cast(pa.string()), "weight": weights})
    sums = sums.filter(~pc.field("word").isin(_RESERVED))
    order = [("weight", "descending"), ("word", "ascending")]
    return sums.combine_chunks().sort_by(order)["word"].combine_chunks()


def _vocabulary(
    tables: Mapping[str, pa.Table], pairs: Sequence[str], by_lemma: bool, limits: Limits
) -> pa.Array:
    """Choose the words to list, and rank them.

    The rank depends mostly on a word's number of distinct pairs, since the network learns from
    those.
    """
    lone, mixed, words = tables["lone_adjectives"], tables["modifiers"], tables["words"]
    uses, ending = lone["count"].to_numpy(), "" if by_lemma else "_form"
    if by_lemma:  # Forms are still listed, so that their lemmas can be looked up.
        parts = [(lone["form"], np.zeros_like(uses)), (lone["adjective"], uses)]
    else:
        parts = [(lone["form"], uses)]
    for name in pairs:
        pair_weights = np.full(len(tables[name]), 30)
        parts += [(tables[name][side + ending], pair_weights) for side in ("first", "second")]
    adjectives = _ranked(parts)[: limits.adjectives]
    modifiers = [(mixed[f"{side}_form"], np.full(len(mixed), 8)) for side in ("first", "second")]
    least = _least_of(words["count"].to_numpy(), 4 * limits.other_words)
    words = words.filter(pc.field("count") >= least)
    favour = np.where(np.asarray(pc.equal(words["pos"], "noun")), 4, 1)
    others = _ranked([(words["lemma"], words["count"].to_numpy() * favour), *modifiers])
    others = others.filter(pc.invert(pc.is_in(others, adjectives)))[: limits.other_words]
    chosen = pa.chunked_array([adjectives, others])
    ranked = _ranked([*parts, *modifiers, (chosen, np.zeros(len(chosen), np.int64))])
    return ranked.filter(pc.is_in(ranked, chosen))


def _least_of(counts: np.ndarray, enough: int) -> int:
    """Return the count that `enough` words reach, so that far rarer words need not be sorted."""
    return int(np.partition(counts, -enough)[-enough]) if len(counts) > enough else 0


def _as_ids(table: pa.Table, words: pa.Array, labels: Mapping[str, Sequence[str]]) -> Columns:
    """Convert a table to arrays: words become their ids, and labels their indices in `labels`."""
    columns, strings = {}, StringTable()
    strings.add(words)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in labels:
            columns[name] = pc.index_in(column, pa.array(labels[name])).to_numpy()
        elif column.type == pa.string():
            ids = strings.add(column)
            columns[name] = np.where(ids < len(words), ids + len(_RESERVED), 0)
            columns[name][flags(column.is_null())] = -1
        else:
            columns[name] = column.to_numpy()
    return columns


def lemma_ids(lone: Columns, words: Sequence[str], data: PredictorData) -> np.ndarray:
    """Return the id of each word's commonest lemma in `lone`, the table `lone_adjectives`."""
    sums = Tally.of(key(lone["form"], lone["adjective"]), lone["count"])
    (forms, adjectives), lemmas = split(sums.keys, 2), np.arange(len(words), dtype=np.int32)
    rows = np.lexsort((adjectives, -sums.counts))
    forms, firsts = np.unique(forms[rows], return_index=True)
    lemmas[forms] = adjectives[rows[firsts]]
    lemmas[UNKNOWN] = UNKNOWN
    return _mended(lemmas, lone, words, data) if data.by_lemma else lemmas


def _mended(
    lemmas: np.ndarray, lone: Columns, words: Sequence[str], data: PredictorData
) -> np.ndarray:
    """Replace a lemma by one guessed from the word's ending, where that is far commoner.

    A tagger lemmatises rare forms badly, and may take a form for a lemma.
    """
    uses = np.bincount(lemmas[lone["adjective"]], lone["count"], len(words))
    uses[UNKNOWN] = 0
    ids, mended = dict(zip(words, lemmas.tolist(), strict=True)), lemmas.copy()
    for word_id, word in enumerate(words):
        guesses = [ids.get(guess, UNKNOWN) for guess in citation_forms(word, data)]
        best = max(guesses, key=uses.__getitem__)
        if uses[best] > _TRUST * uses[lemmas[word_id]]:
            mended[word_id] = best
    for _ in range(3):  # A lemma may itself be a form of another.
        mended = mended[mended]
    return mended


def pool(tables: Mapping[str, Columns], lemmas: np.ndarray) -> None:
    """Replace every adjective by its lemma, in place, in the columns of forms too."""
    for table in tables.values():
        for name in _FORM_OF.keys() & table.keys():
            is_adjective, form = table.get(f"{name}_kind", ADJ) == ADJ, _FORM_OF[name]
            table[name] = np.where(is_adjective, lemmas[table[name]], table[name])
            if form in table:
                table[form] = np.where(is_adjective, table[name], table[form])
