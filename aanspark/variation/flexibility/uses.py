"""The uses of two modifiers that count, and the texts that they are in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import (
    Flags,
    Positions,
    grouped,
    looked_up,
    numbers,
    sorting,
    taken,
)
from aanspark.base.errors import InputError
from aanspark.settings.patterns import Pattern
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.counts import OCCURRENCE_KINDS

RUN = 200
"""Sentences that stand for a text, in a file that does not mark its texts."""
LONG_FILE, HUGE_FILE, FEW_DOCUMENTS = 1_000, 50_000, 10
_SWITCHES = ("enabled", "recorded")


class Selection(NamedTuple):
    """Two different neighbouring modifiers of a pattern, each of one of these kinds, or of any."""

    pattern: str
    kinds: tuple[str, ...] = ("adjective",)


def recorded_pattern(study: StudyFolder, name: str) -> Pattern:
    """Refuses one whose uses are not in the study's `occurrences`."""
    study.stage("frequencies")
    if not study.has_table("occurrences"):
        raise InputError(
            f"{study.root} was made by an earlier aanspark, which kept no record of uses. "
            f"This needs the table occurrences; {study.how_to_rerun()}."
        )
    settings = study.settings
    if name in settings.recorded_patterns:
        return settings.patterns[name]
    remedy = "declare it and run the study again"
    if own := settings.patterns.get(name):
        changes = (
            f"--set patterns.{name}.{key}=true" for key in _SWITCHES if not getattr(own, key)
        )
        remedy = f"run the study again with {' '.join(changes)}"
    raise InputError(
        f"{study.root} has no record of the pattern {name!r}. Choose from: "
        f"{', '.join(settings.recorded_patterns)}; or {remedy}."
    )


_USES = """
with neighbours as not materialized (
    select *,
        least(first, second) as earlier_word,
        greatest(first, second) as later_word,
        first_kind in ('noun', 'name') or second_kind in ('noun', 'name') as has_noun
    from {occurrences}
    where pattern = {pattern} and "between" = 0 and first <> second
),
pairs as (
    select earlier_word, later_word, avg(has_noun::integer) as noun_share
    from neighbours
    group by all
    having avg((first_kind in {kinds} and second_kind in {kinds})::integer) >= 0.5
)
select first, second, noun, document, sentence, position, length, repeat,
    case
        when noun_share = 1 then reversible
        when noun_share >= 0.1 then reversible_as_noun
        else reversible or has_noun
    end as shows_order
from neighbours join pairs using (earlier_word, later_word)
"""


def read_uses(study: StudyFolder, selection: Selection) -> pa.Table:
    """Return the selected uses, in no particular order, with those in repeated sentences.

    A tagger's choice depends on word order: *plastic* is often an adjective in *plastic small cup*
    and a noun in *small plastic cup*. So kinds are judged by the pair, not by the single use. A
    pair is selected if at least half of its uses have the right kinds, and then all its uses are.

    The column `shows_order` is true where the other order would have been recorded too. Only those
    uses may enter a statistic on order. If a tenth or more of a pair's uses have a noun, but not
    all, this must hold whichever way the words are tagged. Rarer nouns are the tagger's slips.
    """
    return study.query(_USES, pattern=selection.pattern, kinds=selection.kinds or OCCURRENCE_KINDS)


def unmarked(documents: pa.Table) -> Flags:
    """Whether each is all of its file."""
    files = ranked(documents["file"])[1]
    return np.bincount(files)[files] == 1


@dataclass(frozen=True)
class Texts:
    """What is taken to be independent: a document, or a run of sentences of one that is cut."""

    sentences: Positions
    runs: Positions
    """Of each document. Its texts are numbered in turn."""

    @classmethod
    def cut(cls, sentences: Positions, is_file: Flags, groups: Positions) -> "Texts":
        """A file is cut if it is longer than any book, or long and much of its group."""
        few = np.bincount(groups)[groups] < FEW_DOCUMENTS
        most = 2 * sentences >= np.bincount(groups, sentences)[groups]
        many = is_file & ((sentences >= HUGE_FILE) | ((sentences >= LONG_FILE) & (few | most)))
        return cls(sentences, np.where(many, sentences // RUN, 1))

    def of(self, document: Positions, sentence: Positions) -> Positions:
        """No table has the number of a document's first sentence, so its runs start anywhere and
        one of them wraps round."""
        size, runs = self.sentences[document], self.runs[document]
        return (np.cumsum(self.runs) - self.runs)[document] + sentence % size * runs // size


class Cells(NamedTuple):
    """The uses of an item (a pair or a triple) in a text, in order of item."""

    item: Positions
    text: Positions
    ahead: np.ndarray
    """The uses in alphabetical order."""
    behind: np.ndarray
    opening: Positions
    """The first of them, as a row of the uses."""

    @classmethod
    def of(cls, item: np.ndarray, text: Positions, alphabetical: Flags) -> "Cells":
        """From uses in corpus order."""
        opening, cell = grouped(item * np.int64(text.max(initial=0) + 1) + text)
        ahead, behind = (np.bincount(cell, w) for w in (alphabetical, ~alphabetical))
        return cls(item[opening], text[opening], ahead, behind, opening)

    def at(self, rows: Positions | Flags) -> "Cells":
        return Cells(*(column[rows] for column in self))


@dataclass(frozen=True)
class Pairs:
    """Uses, numbered by their two words in either order."""

    words: pa.Array
    """Sorted, so that nothing depends on how the corpus was cut into shards."""
    members: Positions
    """For each pair, its two words in alphabetical order."""
    pair: Positions
    alphabetical: Flags
    """Of each use."""

    @classmethod
    def of(cls, uses: pa.Table, rows: Positions | slice = slice(None)) -> "Pairs":
        both = pa.chunked_array([*uses["first"].chunks, *uses["second"].chunks], pa.string())
        words, ids = ranked(both)
        first, second = (own[rows] for own in ids.reshape(2, -1))
        low, high = np.minimum(first, second), np.maximum(first, second)
        firsts, pair = grouped(low * np.int64(len(words)) + high)
        members = np.column_stack([low[firsts], high[firsts]]).astype(np.int64)
        return cls(words, members, pair.astype(np.int64), first < second)


def ranked(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct values in order, and the place of each row's."""
    coded = column.dictionary_encode().combine_chunks()
    order = numbers(pc.sort_indices(coded.dictionary)).astype(np.int64)
    ranks = sorting(order).astype(np.int32)
    return taken(coded.dictionary, order), looked_up(ranks, numbers(coded.indices))


def in_corpus_order(uses: pa.Table) -> Positions:
    """Uses that start together differ in length."""
    sentence, position, length = (numbers(uses[n]) for n in ("sentence", "position", "length"))
    width = np.int64(position.max(initial=0)) + 1
    return sorting((sentence * width + position) << 6 | np.minimum(length, 63))
