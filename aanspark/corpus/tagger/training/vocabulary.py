"""What can be said of the words that the labelled text has seldom or never.

A pipeline's word vectors cover far more words than any sample. A linear model learns, from the
labelled words, which classes a word with such a vector and such an ending takes.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import key_of
from aanspark.corpus.tagger.model import Tags
from aanspark.corpus.tagger.training.labelling import Knowledge
from aanspark.corpus.tagger.training.lexicon import LOWER, Counts
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB, WORD_CLASSES

Floats = NDArray[np.float32]
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+(?:-[^\W\d_]+)*")
_ENDINGS = (2, 3, 4, 5)
_PRIOR_USES = 3
_RAREST = 3e-8


class Vocabulary(NamedTuple):
    rows: dict[str, int]
    shares: Floats
    """Of running text, roughly."""
    classes: Floats
    """How likely each word is to take each class."""
    guesses: dict[str, int]
    """For each word that has a vector, a few bits that sum up the guess at its class."""
    unseen_share: float = _RAREST
    """Of a word that it lacks. In a small vocabulary that may be quite a common one."""


def vocabulary_of(
    known: Knowledge, chunks: Counter[bytes], counts: Counts, tags: Tags
) -> Vocabulary:
    uses = Counter({word: float(own.sum()) for word, own in counts.items()})
    keys = key_of(b"\n".join(chunks).decode()).split("\n") if chunks else []
    for key, count in zip(keys, chunks.values(), strict=True):
        for word in (key,) if key.isalpha() else _WORD.findall(key):
            uses[word] += count
    # The rows of a word's commonest spelling and of its lower-case one, and its rank.
    spellings: dict[str, list[int]] = {}
    written = [word for word in known.rows if word.isalpha() or _WORD.fullmatch(word)]
    for rank, (word, key) in enumerate(
        zip(written, key_of("\n".join(written)).split("\n"), strict=False)
    ):
        row = known.rows[word]
        own = spellings.setdefault(key, [row, row, rank, not word.islower()])
        own[1] = row if word.islower() else own[1]
    words = [*dict.fromkeys([*spellings, *uses])]
    rows = {word: row for row, word in enumerate(words)}
    usual, lower, ranks, capital = np.array(
        [*spellings.values(), *[[-1, -1, 1 << 40, 0]] * (len(words) - len(spellings))]
    ).T
    seen = np.zeros((len(words), len(WORD_CLASSES)), np.float32)
    table = np.stack([*counts.values()]) @ np.eye(len(WORD_CLASSES))[tags.class_numbers]
    is_lower = table[:, LOWER].any(axis=1, keepdims=True)
    seen[[rows[word] for word in counts]] = np.where(is_lower, table[:, LOWER], table.sum(axis=1))
    guessed = _guessed(words, seen, known.vectors, [usual, lower], capital)
    # By Zipf's law, since vectors are listed from the commonest word down.
    shares = np.array([uses[word] for word in words]) / uses.total() + 0.1 / (ranks + 10)
    classes = (seen + _PRIOR_USES * guessed) / (seen.sum(axis=1, keepdims=True) + _PRIOR_USES)
    guesses = dict(zip(spellings, _bits(guessed, capital).tolist(), strict=False))
    unseen = _RAREST if spellings else max(_RAREST, 0.5 / uses.total())
    return Vocabulary(rows, shares, classes, guesses, unseen)


def _guessed(
    words: list[str], seen: Floats, vectors: Floats, rows: list[NDArray], capital: NDArray
) -> Floats:
    """A ridge regression, in which no word's ending has the word's own labels."""
    totals = seen.sum(axis=1, keepdims=True)
    own, is_seen = seen / np.maximum(totals, 1), totals > 0
    shares = np.broadcast_to(own.sum(axis=0) / is_seen.sum(), own.shape)
    columns = [np.ones_like(totals), capital[:, None]]
    for length in _ENDINGS:
        numbers: dict[str, int] = {}
        ids = np.array([numbers.setdefault(word[-length:], len(numbers)) for word in words])
        sums = np.stack([np.bincount(ids, column) for column in own.T], axis=1)[ids] - own
        shares = (sums + 2 * shares) / (sums.sum(axis=1, keepdims=True) + 2)
        columns.append(shares)
    spelling, taught = np.hstack(columns, dtype=np.float32), np.flatnonzero(is_seen)
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    units = np.vstack([units, np.zeros((1, units.shape[1]), np.float32)])
    inputs = np.hstack([spelling[taught], *(units[some[taught]] for some in rows)])
    weighted = inputs.T * np.minimum(totals[taught, 0], _PRIOR_USES)
    square = (weighted @ inputs).astype(np.float64) + np.eye(inputs.shape[1])
    weights = np.linalg.solve(square, weighted @ own[taught])
    guessed = spelling @ weights[: spelling.shape[1]]
    for some, part in zip(rows, np.split(weights[spelling.shape[1] :], len(rows)), strict=True):
        guessed += (units @ part)[some]
    return guessed.clip(0, 1)


def _bits(guessed: Floats, capital: NDArray) -> NDArray[np.int64]:
    noun, adjective, verb = (
        np.digitize(guessed[:, c], [0.15, 0.4, 0.7]) for c in (NOUN, ADJ, VERB)
    )
    return (
        1 | capital << 1 | (guessed[:, PROPN] > 0.4) << 2 | noun << 3 | adjective << 5 | verb << 7
    )
