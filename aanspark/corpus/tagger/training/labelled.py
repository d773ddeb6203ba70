"""Raw text with labelled words: the common form of tagged files and of spaCy's output."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.forms import Longs


class Label(NamedTuple):
    """What a source says of one word."""

    lemma: str
    """The lemma, or an empty string if it is not to be learned."""
    word_class: int
    universal: str
    """The Universal Dependencies tag, or an empty string if the source has none."""
    tag: str
    features: str = ""
    """The morphological features, written as in CoNLL-U."""


class LabelledSentence(NamedTuple):
    text: bytes
    words: list[tuple[int, int, Label]]
    """The byte offsets in `text` of each word's start and end, and its label."""
    document: int


class Labelled(NamedTuple):
    """Many labelled sentences, in arrays. `starts` and `ends` are the words' byte offsets."""

    text: bytes
    """The text, with one sentence on each line."""
    starts: Longs
    ends: Longs
    ids: Longs
    """Each word's row in `labels`."""
    labels: list[Label]
    offsets: Longs
    """The first word of each sentence, and then the number of words."""
    documents: Longs
    """The number of each sentence's document."""

    @classmethod
    def of(cls, sentences: Iterable[LabelledSentence]) -> "Labelled":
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
        labels, document_numbers = list(numbers), np.array(documents, np.int64)
        return cls(bytes(text), starts, ends, ids, labels, np.array(offsets), document_numbers)

    @classmethod
    def joined(cls, parts: Sequence["Labelled"]) -> "Labelled":
        """Concatenate several texts, and number their labels anew."""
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
        """Return the sentences for which `keep` is true."""
        lengths = np.diff(self.offsets)
        sizes = np.diff(np.append(self.starts[self.offsets[:-1]], len(self.text)))
        text = np.frombuffer(self.text, np.uint8)[np.repeat(keep, sizes)].tobytes()
        words = np.repeat(keep, lengths)
        shifts = np.repeat(np.cumsum(sizes * ~keep), lengths)[words]
        spans = self.starts[words] - shifts, self.ends[words] - shifts
        offsets = np.append(0, np.cumsum(lengths[keep]))
        return Labelled(text, *spans, self.ids[words], self.labels, offsets, self.documents[keep])


def shared_length(first: str, second: str) -> int:
    """Return the length of the common prefix of two words or tags."""
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length
