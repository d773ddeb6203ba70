"""Users' rows of words, as the ids and spellings that the predictor works with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aanspark.base.errors import InputError
from aanspark.predictor.evidence import UNKNOWN, Evidence, Phrases
from aanspark.predictor.spelling import spell


class Asked(NamedTuple):
    """Rows of words. Each distinct modifier is looked up and spelled once."""

    places: np.ndarray
    """Two rows of places in the next three."""
    ids: np.ndarray
    traits: np.ndarray
    pieces: np.ndarray
    nouns: np.ndarray

    @classmethod
    def of(
        cls, evidence: Evidence, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> "Asked":
        written = [*firsts, *seconds]
        plain = {word: evidence.modifier(word) for word in set(written)}
        words = sorted(set(plain.values()))
        place = {word: at for at, word in enumerate(words)}
        noun_id = {noun: evidence.noun_id(noun) for noun in set(nouns)}
        return cls(
            np.array([place[plain[word]] for word in written], np.intp).reshape(2, -1),
            np.array([evidence.ids.get(word, UNKNOWN) for word in words], np.int64),
            *spell(words, evidence.language.predictor),
            np.array([noun_id[noun] for noun in nouns], np.int64),
        )

    @property
    def phrases(self) -> Phrases:
        return Phrases(self.ids[self.places[0]], self.ids[self.places[1]], self.nouns)

    def at(self, rows: np.ndarray | slice) -> "Asked":
        return self._replace(places=self.places[:, rows], nouns=self.nouns[rows])


def check_columns(**columns: Sequence[str | None]) -> None:
    if any(isinstance(column, str) for column in columns.values()):
        raise InputError("Give lists of words, as in probabilities(['big'], ['red'], ['car']).")
    if len(set(map(len, columns.values()))) > 1:
        sizes = ", ".join(f"{len(column)} {name}" for name, column in columns.items())
        raise InputError(f"There are {sizes}. Give as many of each.")
