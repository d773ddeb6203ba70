"""Tagged sentences: the record that every reader of a corpus yields, and the word classes."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

WordClass = Literal["noun", "propn", "adj", "verb", "adv", "other"]
WORD_CLASSES: tuple[str, ...] = get_args(WordClass)
NOUN, PROPN, ADJ, VERB, ADV, OTHER = range(len(WORD_CLASSES))

MAX_SENTENCE_TOKENS = 10_000

TYPE_SCHEMA = pa.schema(
    [("form", pa.string()), ("lemma", pa.string()), ("tag", pa.string()), ("pos", pa.int8())]
)

ARC = np.dtype([("head", np.int16), ("relation", np.int8)])
"""A token's dependency arc. `head` is its head's position minus its own, or 0 if it has none, and
`relation` is one of the numbers below."""
UNRELATED, MODIFIER, CLAUSE, CONJUNCT, COORDINATOR = range(5)


@dataclass(frozen=True)
class Sentences:
    """A batch of tagged sentences. Each string is stored in `types`, and tokens refer to it."""

    types: pa.Table
    """A table with `TYPE_SCHEMA`: the form as written, the normalised lemma, the corpus's own fine
    tag, and an index into `WORD_CLASSES`. It has no nulls. Rows may repeat, and may be unused."""

    tokens: NDArray[np.int32]
    """Each token's row in `types`."""

    offsets: NDArray[np.int64]
    """Sentence i is `tokens[offsets[i] : offsets[i + 1]]`, and is never empty."""

    lines: NDArray[np.int64]
    """The line (in Parquet, the row) of its source on which each sentence starts, from 1."""

    arcs: NDArray[np.void] | None = field(default=None, kw_only=True)
    """An `ARC` for each token, if phrases are to be taken from them."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sentence_of(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the number of the sentence that holds each of these tokens."""
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def select(self, keep: NDArray[np.bool_]) -> "Sentences":
        """Return the sentences for which `keep` is true."""
        lengths = np.diff(self.offsets)
        offsets = np.concatenate([[0], np.cumsum(lengths[keep])])
        kept = np.repeat(keep, lengths)
        arcs = None if self.arcs is None else self.arcs[kept]
        return Sentences(self.types, self.tokens[kept], offsets, self.lines[keep], arcs=arcs)

    def column(self, name: str) -> list[list]:
        """Return a list for each sentence, with each token's value in one column of `types`.

        This is slow, and meant for showing a few sentences.

        Args:
            name: `form`, `lemma`, `tag` or `pos`.
        """
        values = self.types[name].take(self.tokens).to_pylist()
        return [
            values[start:end]
            for start, end in zip(self.offsets[:-1], self.offsets[1:], strict=True)
        ]
