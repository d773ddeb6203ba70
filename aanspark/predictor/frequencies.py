"""A study's frequency tables as columns of word ids, of a bounded size."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import flags
from aanspark.base.kernels.strings import StringTable, hashes
from aanspark.base.kernels.tallies import scrambled
from aanspark.base.threads import each
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.predictor.lemmas import Columns, lemma_ids, pool
from aanspark.study.schemas.ordering import PREDICTOR_KINDS

Pieces = Callable[[str, list[str] | None], Iterator[pa.Table]]
"""As `StudyFolder.row_groups`, with at least one piece."""

_FORMS = {"first_form": ("first",), "second_form": ("second",), "form": ("adjective", "modifier")}
_TABLES = (
    "words", "an", "aan", "coordinated", "stacks", "modifiers", "lone_modifiers", "lone_adjectives",
)  # fmt: skip
_AFTER_THE_NOUN = ("na", "ana", "naa")
_RESERVED = ("", "\0")
"""The spellings of `UNKNOWN` and `THE_NOUN`."""


class Limits(NamedTuple):
    rows: int = 2_000_000
    """Of each table."""
    adjectives: int = 160_000
    other_words: int = 60_000


LIMITS = Limits()


class Cut(NamedTuple):
    """Which rows of a large table are read: the same ones however it is partitioned."""

    least: int = 1
    share: float = 0
    """Rows whose count is one less are read too, if their lot is below this. A lot is a hash of an
    AN's noun or of a triple's words, so both orders of a phrase draw the same."""
    complete: float = 1
    """Triples whose lot is below this are read whatever their count. They are a fair sample."""

    def keeps(self, counts: np.ndarray, lots: np.ndarray) -> np.ndarray:
        return counts + (lots < self.share) >= self.least


@dataclass(frozen=True)
class Frequencies:
    words: list[str]
    """The first stands for all that are not listed."""
    lots: np.ndarray
    """Each word's lot, as the noun of an AN."""
    lemmas: np.ndarray
    """Each word's commonest lemma, as a form of an adjective."""
    tables: dict[str, Columns]
    """A form column holds the lemma's id where the form is the lemma, and for every adjective of
    a language that goes by lemmas. A null is -1."""
    cuts: dict[str, Cut]
    language: Language


def read_counts(
    pieces: Pieces,
    sample: int,
    language: Language,
    patterns: Collection[str] = (),
    limits: Limits | None = None,
) -> Frequencies:
    """`patterns` are those that were counted. Of a table of triples that has to be cut, about
    `sample` rows are marked `complete`."""
    names = (*_TABLES, *(name for name in _AFTER_THE_NOUN if name in patterns))
    data, limits = language.predictor, limits or LIMITS
    cuts = {name: _cut(pieces(name, ["count"]), sample, limits.rows) for name in names}
    if not data.by_lemma:
        cuts["aan"] = cuts["stacks"]  # Or a stack's inner AN would pass for a lone one.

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
    found = each(lambda n: _as_ids(tables.pop(n) if n in early else read(n), words, labels), names)
    columns = dict(zip(names, found, strict=True))
    listed = [*_RESERVED, *words.to_pylist()]
    lemmas = lemma_ids(columns["lone_adjectives"], listed, data)
    if data.by_lemma:
        pool(columns, lemmas)
    lots = np.append(np.ones(len(_RESERVED)), scrambled(hashes(words)))
    return Frequencies(listed, lots, lemmas, columns, cuts, language)


def _cut(pieces: Iterator[pa.Table], sample: int, most: int) -> Cut:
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
    names, counts = piece.column_names, piece["count"].to_numpy()
    if "noun" not in names:
        return piece.filter(counts >= cut.least)
    if cut == Cut():  # Spares the hashing.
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
    for form, lemmas in _FORMS.items():
        if form in table.column_names:
            (lemma,) = set(lemmas).intersection(table.column_names)
            place = table.column_names.index(form)
            table = table.set_column(place, form, pc.coalesce(table[form], table[lemma]))
    return table


def _ranked(parts: list[tuple[pa.ChunkedArray, np.ndarray]]) -> pa.Array:
    known = StringTable()
    ids = np.concatenate([known.add(words) for words, _ in parts])
    weights = np.bincount(ids, np.concatenate([weights for _, weights in parts]))
    sums = pa.table({"word": known.strings().cast(pa.string()), "weight": weights})
    sums = sums.filter(~pc.field("word").isin(_RESERVED))
    order = [("weight", "descending"), ("word", "ascending")]
    return sums.combine_chunks().sort_by(order)["word"].combine_chunks()


def _vocabulary(
    tables: Mapping[str, pa.Table], pairs: Sequence[str], by_lemma: bool, limits: Limits
) -> pa.Array:
    """Ranked mostly by the number of different pairs, since those are what is learned from."""
    lone, mixed, words = tables["lone_adjectives"], tables["modifiers"], tables["words"]
    uses, ending = lone["count"].to_numpy(), "" if by_lemma else "_form"
    parts = [(lone["form"], uses * (not by_lemma))] + [(lone["adjective"], uses)] * by_lemma
    for name in pairs:
        each = np.full(len(tables[name]), 30)
        parts += [(tables[name][side + ending], each) for side in ("first", "second")]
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
    """Spares sorting the words that are far too rare to be listed."""
    return int(np.partition(counts, -enough)[-enough]) if len(counts) > enough else 0


def _as_ids(table: pa.Table, words: pa.Array, labels: Mapping[str, Sequence[str]]) -> Columns:
    columns, known = {}, StringTable()
    known.add(words)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in labels:
            columns[name] = pc.index_in(column, pa.array(labels[name])).to_numpy()
        elif column.type == pa.string():
            ids = known.add(column)
            columns[name] = np.where(ids < len(words), ids + len(_RESERVED), 0)
            columns[name][flags(column.is_null())] = -1
        else:
            columns[name] = column.to_numpy()
    return columns
