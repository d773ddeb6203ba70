"""Estimate the frequency and word class of words that the labelled text has seldom or never.

A pipeline's word vectors cover far more words than any sample. A ridge regression learns from the
labelled words which classes a word takes, given its vector and its ending.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import key_of
from aanspark.corpus.tagger.model import Tags
from aanspark.corpus.tagger.training.labelling import PipelineKnowledge
from aanspark.corpus.tagger.training.lexicon import LOWER, Counts
from aanspark.language.sentences import ADJ, NOUN, PROPN, VERB, WORD_CLASSES

Floats = NDArray[np.float32]
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+(?:-[^\W\d_]+)*")
_ENDINGS = (2, 3, 4, 5)
_PRIOR_USES = 3
"""The guess at a word's class weighs as much as this many labelled uses."""
_RAREST = 3e-8


class TrainingVocabulary(NamedTuple):
    """Every word of the text and of the pipeline. `rows` gives each one's row in the arrays."""

    rows: dict[str, int]
    shares: Floats
    """Each word's rough share of running text."""
    classes: Floats
    """How likely each word is to take each class."""
    guesses: dict[str, int]
    """For each word that has a vector, a few bits that sum up the guess at its class."""
    unseen_share: float = _RAREST
    """The share assumed for a word that is missing. A small vocabulary may lack quite common ones.
    """


def vocabulary_of(
    pipeline: PipelineKnowledge, chunks: Counter[bytes], counts: Counts, tags: Tags
) -> TrainingVocabulary:
    """Combine the pipeline's vectors, the raw text's `chunks` and the labelled `counts`."""
    uses = Counter({word: float(row.sum()) for word, row in counts.items()})
    keys = key_of(b"\n".join(chunks).decode()).split("\n") if chunks else []
    for key, count in zip(keys, chunks.values(), strict=True):
        for word in (key,) if key.isalpha() else _WORD.findall(key):
            uses[word] += count
    # For each word with a vector: the vector's row for its commonest spelling and for its
    # lower-case one, its rank, and whether the commonest spelling has a capital.
    spellings: dict[str, list[int]] = {}
    written = [word for word in pipeline.rows if word.isalpha() or _WORD.fullmatch(word)]
    for rank, (word, key) in enumerate(
        zip(written, key_of("\n".join(written)).split("\n"), strict=False)
    ):
        row = pipeline.rows[word]
        entry = spellings.setdefault(key, [row, row, rank, not word.islower()])
        entry[1] = row if word.islower() else entry[1]
    words = [*dict.fromkeys([*spellings, *uses])]
    rows = {word: row for row, word in enumerate(words)}
    # The same as columns, for all words. Row -1 stands for "no vector".
    usual, lower, ranks, capital = np.array(
        [*spellings.values(), *[[-1, -1, 1 << 40, 0]] * (len(words) - len(spellings))]
    ).T
    # Count each word's labels by class, using only its lower-case uses if it has any.
    class_counts = np.zeros((len(words), len(WORD_CLASSES)), np.float32)
    table = np.stack([*counts.values()]) @ np.eye(len(WORD_CLASSES))[tags.class_numbers]
    is_lower = table[:, LOWER].any(axis=1, keepdims=True)
    class_counts[[rows[word] for word in counts]] = np.where(
        is_lower, table[:, LOWER], table.sum(axis=1)
    )
    guessed = _guessed(words, class_counts, pipeline.vectors, [usual, lower], capital)
    # Vectors are listed from the commonest word down, so Zipf's law turns a rank into a share.
    shares = np.array([uses[word] for word in words]) / uses.total() + 0.1 / (ranks + 10)
    classes = (class_counts + _PRIOR_USES * guessed) / (
        class_counts.sum(axis=1, keepdims=True) + _PRIOR_USES
    )
    guesses = dict(zip(spellings, _bits(guessed, capital).tolist(), strict=False))
    unseen = _RAREST if spellings else max(_RAREST, 0.5 / uses.total())
    return TrainingVocabulary(rows, shares, classes, guesses, unseen)


def _guessed(
    words: list[str], class_counts: Floats, vectors: Floats, rows: list[NDArray], capital: NDArray
) -> Floats:
    """Predict each word's share of each class by weighted ridge regression.

    `class_counts` has the labelled uses of each word by class. The predictors are a constant,
    whether the word has a capital, the classes of the words that end like it, and its two vectors
    at unit length. `rows` has the two arrays of rows in `vectors`.
    """
    totals = class_counts.sum(axis=1, keepdims=True)
    targets, is_seen = class_counts / np.maximum(totals, 1), totals > 0
    shares = np.broadcast_to(targets.sum(axis=0) / is_seen.sum(), targets.shape)
    columns = [np.ones_like(totals), capital[:, None]]
    # The class shares of each ending are smoothed towards those of the next shorter one. They leave
    # out the word's own labels, or the regression would learn to rely on those.
    for length in _ENDINGS:
        numbers: dict[str, int] = {}
        ids = np.array([numbers.setdefault(word[-length:], len(numbers)) for word in words])
        sums = np.stack([np.bincount(ids, column) for column in targets.T], axis=1)[ids] - targets
        shares = (sums + 2 * shares) / (sums.sum(axis=1, keepdims=True) + 2)
        columns.append(shares)
    spelling, labelled_rows = np.hstack(columns, dtype=np.float32), np.flatnonzero(is_seen)
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    units = np.vstack([units, np.zeros((1, units.shape[1]), np.float32)])
    inputs = np.hstack(
        [spelling[labelled_rows], *(units[vector_rows[labelled_rows]] for vector_rows in rows)]
    )
    # Solve the normal equations with a penalty of 1. A word weighs as its uses, up to a limit.
    weighted = inputs.T * np.minimum(totals[labelled_rows, 0], _PRIOR_USES)
    gram = (weighted @ inputs).astype(np.float64) + np.eye(inputs.shape[1])
    weights = np.linalg.solve(gram, weighted @ targets[labelled_rows])
    guessed = spelling @ weights[: spelling.shape[1]]
    for vector_rows, part in zip(
        rows, np.split(weights[spelling.shape[1] :], len(rows)), strict=True
    ):
        guessed += (units @ part)[vector_rows]
    return guessed.clip(0, 1)


def _bits(guessed: Floats, capital: NDArray) -> NDArray[np.int64]:
    """Pack each word's guess into nine bits, for `Profile.dictionary`.

    From the lowest, they say that it has a guess, has a capital, and is likely a name. Then two
    bits each say how likely it is to be a noun, an adjective and a verb.
    """
    noun, adjective, verb = (
        np.digitize(guessed[:, word_class], [0.15, 0.4, 0.7]) for word_class in (NOUN, ADJ, VERB)
    )
    return (
        1 | capital << 1 | (guessed[:, PROPN] > 0.4) << 2 | noun << 3 | adjective << 5 | verb << 7
    )
