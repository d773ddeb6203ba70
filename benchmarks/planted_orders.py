"""Corpora of adjective pairs with a known order, for `benchmarks/flexibility.py` and the tests."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

from aanspark.variation.flexibility.uses import Cells, Pairs


@dataclass(frozen=True)
class Register:
    """How one group of documents is written."""

    uses: int = 2000
    """About how many uses it has, not counting those that a document repeats."""
    length: float = 10
    """The mean number of those in a document."""
    span: tuple[float, float] = (0, 1)
    """The part of the scale that its adjectives come from."""
    leak: float = 0
    """How often it uses the adjectives outside that part, relative to those inside."""
    every: tuple[int, ...] = (0, 1, 2)
    """It uses the adjectives whose numbers leave these remainders when divided by three."""
    zipf: float = 0.5
    """The exponent of its adjectives' frequencies."""
    own_favourites: bool = False
    """Whether other adjectives are common in it than in the rest of the language."""
    reach: float = 1
    """Its pairs' words are seldom further apart than this share of the scale."""
    half: int | None = None
    """If this is 0 or 1, it has only that half of all possible pairs."""
    repeats: float = 0
    """The mean number of times that a document repeats a use, mostly in the same order."""
    habits: float = 0
    """The variance of the factor by which a document's slips are more or less frequent."""
    slips: float = 0.05
    """The chance that it reverses the order that the language gives."""


class Corpus(NamedTuple):
    pairs: Pairs
    text: np.ndarray
    """The document of each use."""
    text_group: np.ndarray

    @property
    def cells(self):
        return Cells.of(self.pairs.pair, self.text, self.pairs.alphabetical)


class Language:
    """Adjectives on a scale from 0 to 1. The log odds of an order are `slope` times the distance
    between its words, plus a leaning of the pair's own with the standard deviation `quirks`."""

    def __init__(self, rng, adjectives=300, slope=12, quirks=0):
        self.rng, self.position = rng, rng.random(adjectives)
        self.rank = rng.permutation(adjectives) + 2.0
        distance = self.position[:, None] - self.position
        self.ahead = expit(slope * distance + quirks * rng.normal(size=distance.shape))

    def write(self, *registers):
        """Return a corpus with a group for each register."""
        words, columns, text_group = len(self.position), [], []
        for group, register in enumerate(registers):
            earlier, later, text, is_ahead, documents = self._uses(register)
            columns.append((earlier * words + later, text + len(text_group), is_ahead))
            text_group += [group] * documents
        keys, text, is_ahead = map(np.concatenate, zip(*columns, strict=True))
        keys, pair = np.unique(keys, return_inverse=True)
        names = pa.array([f"a{number:05}" for number in range(words)])
        pairs = Pairs(names, np.column_stack(np.divmod(keys, words)), pair, is_ahead)
        return Corpus(pairs, text, np.array(text_group))

    def _uses(self, register):
        rng, documents = self.rng, max(round(register.uses / register.length), 1)
        lengths = rng.poisson(register.length * rng.lognormal(-0.18, 0.6, documents))
        text = np.repeat(np.arange(documents), lengths)
        earlier, later = self._pairs(register, len(text))
        habit = np.ones(documents)
        if register.habits:
            habit = rng.gamma(1 / register.habits, register.habits, documents)

        def orders(rows):
            slips = rng.random(len(rows)) < register.slips * habit[text[rows]]
            return (rng.random(len(rows)) < self.ahead[earlier[rows], later[rows]]) != slips

        fresh = np.arange(len(text))
        source = np.repeat(fresh, rng.geometric(1 / (1 + register.repeats), len(text)))
        is_ahead = np.where(rng.random(len(source)) < 0.8, orders(fresh)[source], orders(source))
        return earlier[source], later[source], text[source], is_ahead, documents

    def _pairs(self, register, count):
        rng, position, words = self.rng, self.position, len(self.position)
        rank = rng.permutation(self.rank) if register.own_favourites else self.rank
        is_inside = (register.span[0] <= position) & (position <= register.span[1])
        is_inside &= np.isin(np.arange(words) % 3, register.every)
        weights = np.where(is_inside, 1, register.leak) / rank**register.zipf
        kept = np.zeros((2, 0), np.int64)
        while kept.shape[1] < count:
            drawn = np.sort(rng.choice(words, (2, 2 * count), p=weights / weights.sum()), axis=0)
            is_kept = drawn[0] != drawn[1]
            if register.reach < 1:
                distance = np.abs(position[drawn[0]] - position[drawn[1]])
                is_kept &= rng.random(len(distance)) < np.exp(-((distance / register.reach) ** 2))
            if register.half is not None:
                is_kept &= (drawn[0] * drawn[1] + drawn[0]) % 101 % 2 == register.half
            kept = np.hstack([kept, drawn[:, is_kept]])
        return kept[:, :count]
