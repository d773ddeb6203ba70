"""A study's frequency tables as columns of word ids, of a bounded size."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.kernels.strings import hashes
from aanspark.kernels.tallies import scrambled
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.study.schemas.ordering import KINDS

MAX_ROWS = 2_000_000
MAX_ADJECTIVES, MAX_OTHER_WORDS = 160_000, 40_000

Pieces = Callable[[str, list[str] | None], Iterator[pa.Table]]
"""As `StudyFolder.row_groups`, with at least one piece."""
Columns = dict[str, np.ndarray]

_FORMS = {"first_form": "first", "second_form": "second", "form": "adjective"}
_TABLES = ("words", "an", "aan", "coordinated", "stacks", "modifiers", "lone_adjectives")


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
    tables: dict[str, Columns]
    """A form column holds the lemma's id where the form is the lemma; a null is -1."""
    cuts: dict[str, Cut]
    language: Language


def read_counts(pieces: Pieces, sample: int, language: Language) -> Frequencies:
    """Of a table of triples that has to be cut, about `sample` rows are marked `complete`."""
    cuts = {name: _cut(pieces(name, ["count"]), sample) for name in _TABLES if name != "aan"}
    cuts["aan"] = cuts["stacks"]  # Or a stack's inner AN would pass for a lone one.

    def read(name: str) -> pa.Table:
        return _with_forms(pa.concat_tables(_kept(part, cuts[name]) for part in pieces(name, None)))

    tables = {name: read(name) for name in ("words", "stacks", "lone_adjectives")}
    words = _vocabulary(**tables)
    labels: dict[str, Sequence[str]] = {
        "pos": WORD_CLASSES,
        "first_kind": KINDS,
        "second_kind": KINDS,
    }
    labels |= {"before": language.predictor.labels_before, "after": language.predictor.labels_after}
    columns = {
        n: _as_ids(tables.pop(n) if n in tables else read(n), words, labels) for n in _TABLES
    }
    return Frequencies(
        ["", *words.to_pylist()], np.append(1, scrambled(hashes(words))), columns, cuts, language
    )


def _cut(pieces: Iterator[pa.Table], sample: int) -> Cut:
    top = 1 << 16
    rows = np.zeros(top + 1, np.int64)
    for piece in pieces:
        rows += np.bincount(piece["count"].to_numpy().clip(max=top), minlength=top + 1)
    least = int((np.cumsum(rows[::-1]) > MAX_ROWS).sum())
    if not least:
        return Cut()
    share = (MAX_ROWS - rows[least:].sum()) / rows[least - 1]
    return Cut(least, float(share), float(sample / rows.sum()))


def _kept(piece: pa.Table, cut: Cut) -> pa.Table:
    names, counts = piece.column_names, piece["count"].to_numpy()
    if "noun" not in names:
        return piece.filter(counts >= cut.least)
    bits = hashes(piece["noun"])
    if "first" not in names:
        return piece.filter(cut.keeps(counts, scrambled(bits)))
    lots = scrambled(bits + hashes(piece["first"], 1) + hashes(piece["second"], 1))
    complete = lots < cut.complete
    return piece.append_column("complete", pa.array(complete)).filter(
        complete | cut.keeps(counts, lots)
    )


def _with_forms(table: pa.Table) -> pa.Table:
    for form, lemma in _FORMS.items():
        if form in table.column_names:
            place = table.column_names.index(form)
            table = table.set_column(place, form, pc.coalesce(table[form], table[lemma]))
    return table


def _ranked(parts: list[tuple[pa.ChunkedArray, np.ndarray]]) -> pa.Array:
    table = pa.concat_tables(pa.table({"word": w, "weight": weights}) for w, weights in parts)
    sums = table.group_by("word", use_threads=False).aggregate([("weight", "sum")])
    sums = sums.filter(pc.field("word") != "")
    order = [("weight_sum", "descending"), ("word", "ascending")]
    return sums.combine_chunks().sort_by(order)["word"].combine_chunks()


def _vocabulary(words: pa.Table, stacks: pa.Table, lone_adjectives: pa.Table) -> pa.Array:
    # Ranked by the number of different stacks first, since those are what is learned from.
    each = np.full(len(stacks), 30)
    adjectives = _ranked([
        (stacks["first_form"], each),
        (stacks["second_form"], each),
        (lone_adjectives["form"], lone_adjectives["count"].to_numpy()),
    ])[:MAX_ADJECTIVES]  # fmt: skip
    words = words.filter(pc.field("count") >= _least_of(words["count"].to_numpy()))
    favour = np.where(np.asarray(pc.equal(words["pos"], "noun")), 4, 1)
    others = _ranked([(words["lemma"], words["count"].to_numpy() * favour)])
    others = others.filter(pc.invert(pc.is_in(others, adjectives)))[:MAX_OTHER_WORDS]
    return pa.concat_arrays([adjectives, others])


def _least_of(counts: np.ndarray) -> int:
    """Spares sorting the words that are far too rare to be listed."""
    enough = 4 * MAX_OTHER_WORDS
    return int(np.partition(counts, -enough)[-enough]) if len(counts) > enough else 0


def _as_ids(table: pa.Table, words: pa.Array, labels: Mapping[str, Sequence[str]]) -> Columns:
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in labels:
            column = pc.index_in(column, pa.array(labels[name]))
        elif column.type == pa.string():
            ids = pc.add(pc.index_in(column, words), pa.scalar(1, pa.int32())).fill_null(0)
            column = pc.if_else(column.is_valid(), ids, pa.scalar(-1, pa.int32()))
        columns[name] = column.to_numpy()
    return columns
