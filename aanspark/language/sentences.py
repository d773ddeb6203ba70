"""The record that every reader yields."""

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
"""How many tokens on a token's head stands in its sentence, or 0; and how it depends on that."""
UNRELATED, MODIFIER, CLAUSE, CONJUNCT, COORDINATOR = range(5)


@dataclass(frozen=True)
class Sentences:
    """A batch of tagged sentences. Strings stand once, in `types`; a token is a row of it."""

    types: pa.Table
    """`TYPE_SCHEMA`: the form as written, the normalised lemma, the corpus's own fine tag and an
    index into `WORD_CLASSES`. No nulls. Rows may repeat, and may be unused."""

    tokens: NDArray[np.int32]

    offsets: NDArray[np.int64]
    """Sentence i is `tokens[offsets[i] : offsets[i + 1]]`, and is never empty."""

    lines: NDArray[np.int64]
    """The line (in Parquet, the row) of its source on which each sentence starts, from 1."""

    arcs: NDArray[np.void] | None = field(default=None, kw_only=True)
    """An `ARC` for each token, if phrases are to be taken from them."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sentence_of(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def select(self, keep: NDArray[np.bool_]) -> "Sentences":
        """The sentences for which `keep` is true."""
        lengths = np.diff(self.offsets)
        offsets = np.concatenate([[0], np.cumsum(lengths[keep])])
        kept = np.repeat(keep, lengths)
        arcs = None if self.arcs is None else self.arcs[kept]
        return Sentences(self.types, self.tokens[kept], offsets, self.lines[keep], arcs=arcs)

    def column(self, name: str) -> list[list]:
        """One column of `types` for each token, sentence by sentence. Slow: for showing a few."""
        values = self.types[name].take(self.tokens).to_pylist()
        return [values[a:b] for a, b in zip(self.offsets[:-1], self.offsets[1:], strict=True)]
