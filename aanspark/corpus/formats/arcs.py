"""Dependency arcs: which columns hold them, and from a file's numbers to places in a sentence."""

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
"""CoNLL-U's first column, which a layout does not count."""

# Of Universal and Stanford Dependencies, of PukWaC, and of TIGER as spaCy has it. Letter case
# matters: `NMOD` is any modifier of a noun, and `nmod` one with a preposition.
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
    """What the columns hold, for each distinct token line."""

    numbers: Positions
    heads: Positions
    relations: NDArray[np.int8]


def _relation(label: str) -> int:
    if label in ("", "_"):
        return _MISSING
    return _RELATIONS.get(label, _RELATIONS.get(label.partition(":")[0], UNRELATED))


def _number(text: str) -> int:
    """A table with gaps may have been saved with decimals."""
    digits = text.strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else _MISSING


def written(numbers: pa.Array, heads: pa.Array, relations: pa.Array) -> Written:
    def each(values: pa.Array, read: Callable[[str], int]) -> Positions:
        encoded = pc.dictionary_encode(values)
        distinct = np.array(list(map(read, encoded.dictionary.to_pylist())), np.int64)
        return distinct[encoded.indices.to_numpy()]

    labels = each(relations, _relation).astype(np.int8)
    return Written(each(numbers, _number), each(heads, _number), labels)


def with_arcs(sentences: Sentences, columns: Written) -> tuple[Sentences, Positions]:
    """Also each sentence's place among `FAULTS`. Heads are found by number, since the reader may
    have passed over a token of white space. A root's head is 0 or its own number."""
    numbers, heads, relations = (column[sentences.tokens] for column in columns)
    starts, lengths = sentences.offsets[:-1], np.diff(sentences.offsets)
    sentence = np.repeat(np.arange(len(sentences)), lengths)
    own, wanted = (sentence << 32) + numbers, (sentence << 32) + heads
    last = numbers[starts + lengths - 1][sentence]
    # A number before the first may be white space, but not one of the sentence before.
    first = np.where(numbers[starts] <= 2, 0, numbers[starts] - 1)[sentence]
    faults = np.zeros(len(sentences), np.int64)
    faults[sentence[(heads > last) | ((heads < first) & (heads != 0))]] = 3
    faults[sentence[1:][np.diff(own) <= 0]] = 2
    faults[sentence[np.minimum(np.minimum(numbers, heads), relations) < 0]] = 1
    places = np.minimum(np.searchsorted(np.maximum.accumulate(own), wanted), len(own) - 1)
    arcs = np.empty(len(own), ARC)
    arcs["head"] = np.where(own[places] == wanted, places - np.arange(len(own)), 0)
    arcs["relation"] = relations
    return replace(sentences, arcs=arcs), faults


def no_arcs(source: Source, cause: str) -> InputError:
    return InputError(
        f"{source.file.location}: reading.arcs is set, but this file has no dependency arcs: "
        f"{cause}. Parse it first, or take phrases from the tags with --set reading.arcs=false."
    )


def find_columns(source: Source, layout: Layout, rows: list[list[str]]) -> ArcColumns:
    """Of a vertical: the column that counts up, the next of numbers, and that of relations."""
    free = sorted({*range(layout.width)} - {layout.word, layout.tag, layout.lemma})
    columns = {at: [row[at] for row in rows if len(row) > at] for at in free}
    numbers = {
        at: list(map(_number, values))
        for at, values in columns.items()
        if 2 * sum(_number(value) >= 0 for value in values) > len(rows)
    }
    labels = [at for at in free if at not in numbers]
    if len(numbers) < 2 or not labels:
        raise no_arcs(
            source,
            "there are no columns for a word's number, its head's number and their relation "
            "(reading.columns can name them: index, head, relation)",
        )
    index = max(numbers, key=lambda at: sum(b == a + 1 for a, b in pairwise(numbers[at])))
    head = min(numbers.keys() - {index}, key=lambda at: (at < index, at))
    # `CC` is a tag too.
    relation = max(
        labels,
        key=lambda at: (sum(_relation(v) == MODIFIER for v in columns[at]), at == head + 1),
    )
    return ArcColumns(index, head, relation)


def checked(source: Source, layout: Layout, arcs: ArcColumns, rows: list[list[str]]) -> Layout:
    """The layout with these arcs, if its first rows have any that can be used."""
    rows = [row for row in rows if len(row) > max(arcs.index, arcs.head, arcs.relation, layout.tag)]
    heads, labels = ([row[at] for row in rows] for at in (arcs.head, arcs.relation))
    highest = max(map(_number, heads), default=1)
    if highest < 0 or (highest == 0 and len(rows) > 5):
        raise no_arcs(source, f"its column of heads holds {heads[0][:20]!r}")
    if rows and all(_relation(label) == _MISSING for label in labels):
        raise no_arcs(source, "its column of relations is empty")
    classes = [OTHER, *(layout.tagset.word_class(row[layout.tag]) for row in rows), OTHER]
    adjectives = [
        label
        for at, label in enumerate(labels)
        if classes[at + 1] == ADJ and NOUN in (classes[at], classes[at + 2])
    ]
    if len(adjectives) >= 6 and MODIFIER not in map(_relation, adjectives):
        raise InputError(
            f"{source.file.location}: reading.arcs is set, but this file's adjectives have "
            f"relations such as {adjectives[0][:20]!r}, and none of {', '.join(_MODIFIERS)}. "
            "Rename the modifiers' relation, or give --set reading.arcs=false."
        )
    return replace(layout, arcs=arcs)


def restarting(arcs: ArcColumns, rows: list[list[str]]) -> ArcColumns:
    """Where words are numbered anew in each sentence, that tells the parser's sentences."""
    numbers = [_number(row[arcs.index]) for row in rows if len(row) > arcs.index]
    first = 0 if 0 in numbers else 1
    return replace(arcs, first=first) if numbers.count(first) > 1 else arcs
