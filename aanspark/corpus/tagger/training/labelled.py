"""Raw text with labelled spans: what a tagged file and spaCy both come to."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.forms import Longs


class Label(NamedTuple):
    lemma: str
    """Empty where it is not to be learned."""
    word_class: int
    universal: str
    """Empty where the source has no universal tags."""
    tag: str
    features: str = ""
    """As in CoNLL-U."""


class Sentence(NamedTuple):
    text: bytes
    words: list[tuple[int, int, Label]]
    """With the byte offsets of their starts and ends."""
    document: int


class Labelled(NamedTuple):
    text: bytes
    """A sentence on each line."""
    starts: Longs
    ends: Longs
    ids: Longs
    """Each word's row in `labels`."""
    labels: list[Label]
    offsets: Longs
    """The first word of each sentence, and then the number of words."""
    documents: Longs
    """Of each sentence."""

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Labelled":
        text, words, offsets, documents = bytearray(), array("q"), [0], []
        numbers: dict[Label, int] = {}
        for sentence in sentences:
            for start, end, label in sentence.words:
                number = numbers.setdefault(label, len(numbers))
                words.extend((len(text) + start, len(text) + end, number))
            text += sentence.text + b"\n"
            offsets.append(len(words) // 3)
            documents.append(sentence.document)
        starts, ends, ids = np.array(words, np.int64).reshape(-1, 3).T.copy()
        places = np.array(offsets), np.array(documents, np.int64)
        return cls(bytes(text), starts, ends, ids, list(numbers), *places)

    @classmethod
    def joined(cls, parts: Sequence["Labelled"]) -> "Labelled":
        numbers: dict[Label, int] = {}
        rows = [[numbers.setdefault(label, len(numbers)) for label in p.labels] for p in parts]
        shifts = np.cumsum([0, *(len(part.text) for part in parts[:-1])])
        return cls(
            b"".join(part.text for part in parts),
            np.concatenate([p.starts + shift for p, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([p.ends + shift for p, shift in zip(parts, shifts, strict=True)]),
            np.concatenate([np.array(r)[p.ids] for p, r in zip(parts, rows, strict=True) if r]),
            list(numbers),
            np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
            np.concatenate([part.documents for part in parts]),
        )

    def select(self, keep: NDArray[np.bool_]) -> "Labelled":
        """The sentences for which `keep` is true."""
        lengths = np.diff(self.offsets)
        sizes = np.diff(np.append(self.starts[self.offsets[:-1]], len(self.text)))
        text = np.frombuffer(self.text, np.uint8)[np.repeat(keep, sizes)].tobytes()
        words = np.repeat(keep, lengths)
        shifts = np.repeat(np.cumsum(sizes * ~keep), lengths)[words]
        spans = self.starts[words] - shifts, self.ends[words] - shifts
        offsets = np.append(0, np.cumsum(lengths[keep]))
        return Labelled(text, *spans, self.ids[words], self.labels, offsets, self.documents[keep])
