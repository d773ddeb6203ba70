"""Find the columns that hold dependency arcs, and turn head numbers into relative positions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.base.arrays import Positions
from aanspark.base.errors import InputError
from aanspark.corpus.source import ArcColumns, Layout, Source
from aanspark.language.sentences import (
    ADJ,
    ARC,
    CLAUSE,
    CONJUNCT,
    COORDINATOR,
    MODIFIER,
    NOUN,
    OTHER,
    UNRELATED,
    Sentences,
)

ID_COLUMN = -1
"""Stands for CoNLL-U's first column, which a `Layout` does not count."""

# These labels come from Universal and Stanford Dependencies, PukWaC, and spaCy's TIGER scheme.
# Letter case matters: `NMOD` is any modifier of a noun, and `nmod` is one with a preposition.
_MODIFIERS = ("amod", "compound", "nn", "NMOD", "nk")
_RELATIONS = {
    **dict.fromkeys(_MODIFIERS, MODIFIER),
    **dict.fromkeys(("conj", "COORD", "cj"), CONJUNCT),
    **dict.fromkeys(("cc", "CC", "cd"), COORDINATOR),
    "acl": CLAUSE,
    "acl:relcl": UNRELATED,
}
_MISSING = -1
FAULTS = (
    "",
    "a word of the sentence that starts here has no number, head or relation",
    "the numbers of the words do not rise in the sentence that starts here",
    "a word of the sentence that starts here has a head outside it",
)


class Written(NamedTuple):
    """The word number, head number and relation of each distinct token line, or -1 if missing."""

    numbers: Positions
    heads: Positions
    relations: NDArray[np.int8]


def _relation(label: str) -> int:
    if label in ("", "_"):
        return _MISSING
    return _RELATIONS.get(label, _RELATIONS.get(label.partition(":")[0], UNRELATED))


def _number(text: str) -> int:
    """Parse a word number. It may end in `.0`, as when a table with gaps is saved as decimals."""
    digits = text.strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else _MISSING


def written(numbers: pa.Array, heads: pa.Array, relations: pa.Array) -> Written:
    """Parse the three columns of arcs, looking at each distinct value once."""

    def each(values: pa.Array, read: Callable[[str], int]) -> Positions:
        encoded = pc.dictionary_encode(values)
        distinct = np.array(list(map(read, encoded.dictionary.to_pylist())), np.int64)
        return distinct[encoded.indices.to_numpy()]

    labels = each(relations, _relation).astype(np.int8)
    return Written(each(numbers, _number), each(heads, _number), labels)


def with_arcs(sentences: Sentences, columns: Written) -> tuple[Sentences, Positions]:
    """Return the sentences with their arcs, and each sentence's index in `FAULTS` (0 if sound).

    An arc stores its head as an offset from the word. Heads are looked up by number, not by
    position, because the reader may have skipped a white-space token. A root's head is 0 or its own
    number.
    """
    numbers, heads, relations = (column[sentences.tokens] for column in columns)
    starts, lengths = sentences.offsets[:-1], np.diff(sentences.offsets)
    sentence = np.repeat(np.arange(len(sentences)), lengths)
    # A key combines the sentence and the number, so one binary search finds every head.
    word_keys, head_keys = (sentence << 32) + numbers, (sentence << 32) + heads
    last = numbers[starts + lengths - 1][sentence]
    # The number before the first may be a skipped space. Lower ones are in an earlier sentence.
    first = np.where(numbers[starts] <= 2, 0, numbers[starts] - 1)[sentence]
    faults = np.zeros(len(sentences), np.int64)
    faults[sentence[(heads > last) | ((heads < first) & (heads != 0))]] = 3
    faults[sentence[1:][np.diff(word_keys) <= 0]] = 2
    faults[sentence[np.minimum(np.minimum(numbers, heads), relations) < 0]] = 1
    places = np.minimum(
        np.searchsorted(np.maximum.accumulate(word_keys), head_keys), len(word_keys) - 1
    )
    arcs = np.empty(len(word_keys), ARC)
    arcs["head"] = np.where(word_keys[places] == head_keys, places - np.arange(len(word_keys)), 0)
    arcs["relation"] = relations
    return replace(sentences, arcs=arcs), faults


def no_arcs(source: Source, cause: str) -> InputError:
    """Return the error for a file that lacks the arcs that the settings ask for."""
    return InputError(
        f"{source.file.location}: reading.arcs is set, but this file has no dependency arcs: "
        f"{cause}. Parse it first, or take phrases from the tags with --set reading.arcs=false."
    )


def find_columns(source: Source, layout: Layout, rows: list[list[str]]) -> ArcColumns:
    """Guess which columns of a vertical hold its arcs.

    The index is the column that counts upwards, the head is the next column of numbers, and the
    relation is the one with most labels of modifiers.
    """
    unused = sorted({*range(layout.width)} - {layout.word, layout.tag, layout.lemma})
    columns = {column: [row[column] for row in rows if len(row) > column] for column in unused}
    numbers = {
        column: list(map(_number, values))
        for column, values in columns.items()
        if 2 * sum(_number(value) >= 0 for value in values) > len(rows)
    }
    labels = [column for column in unused if column not in numbers]
    if len(numbers) < 2 or not labels:
        raise no_arcs(
            source,
            "there are no columns for a word's number, its head's number and their relation "
            "(reading.columns can name them: index, head, relation)",
        )
    index = max(numbers, key=lambda column: sum(b == a + 1 for a, b in pairwise(numbers[column])))
    head = min(numbers.keys() - {index}, key=lambda column: (column < index, column))
    # Only modifiers are counted, because the relation `CC` is also a tag.
    relation = max(
        labels,
        key=lambda column: (
            sum(_relation(v) == MODIFIER for v in columns[column]),
            column == head + 1,
        ),
    )
    return ArcColumns(index, head, relation)


def checked(source: Source, layout: Layout, arcs: ArcColumns, rows: list[list[str]]) -> Layout:
    """Return the layout with these arcs, or raise `InputError` if the first rows have no usable
    arc."""
    rows = [row for row in rows if len(row) > max(arcs.index, arcs.head, arcs.relation, layout.tag)]
    heads, labels = ([row[index] for row in rows] for index in (arcs.head, arcs.relation))
    highest = max(map(_number, heads), default=1)
    if highest < 0 or (highest == 0 and len(rows) > 5):
        raise no_arcs(source, f"its column of heads holds {heads[0][:20]!r}")
    if rows and all(_relation(label) == _MISSING for label in labels):
        raise no_arcs(source, "its column of relations is empty")
    classes = [OTHER, *(layout.tagset.word_class(row[layout.tag]) for row in rows), OTHER]
    adjectives = [
        label
        for index, label in enumerate(labels)
        if classes[index + 1] == ADJ and NOUN in (classes[index], classes[index + 2])
    ]
    if len(adjectives) >= 6 and MODIFIER not in map(_relation, adjectives):
        raise InputError(
            f"{source.file.location}: reading.arcs is set, but this file's adjectives have "
            f"relations such as {adjectives[0][:20]!r}, and none of {', '.join(_MODIFIERS)}. "
            "Rename the modifiers' relation, or give --set reading.arcs=false."
        )
    return replace(layout, arcs=arcs)


def restarting(arcs: ArcColumns, rows: list[list[str]]) -> ArcColumns:
    """Set `first` if the numbering restarts in each sentence, which then shows the boundaries."""
    numbers = [_number(row[arcs.index]) for row in rows if len(row) > arcs.index]
    first = 0 if 0 in numbers else 1
    return replace(arcs, first=first) if numbers.count(first) > 1 else arcs
