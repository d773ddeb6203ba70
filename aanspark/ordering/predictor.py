"""The trained predictor: probabilities for pairs of adjectives, and its file in a study."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aanspark.errors import InputError
from aanspark.io.storage import Location
from aanspark.kernels.tallies import Tally
from aanspark.language.normalising import normalise
from aanspark.language.schema import Language
from aanspark.ordering.evidence import TALLIES, UNKNOWN, Evidence, Phrases, Spelled
from aanspark.ordering.network import Inputs, Weights, logistic, scores
from aanspark.ordering.spelling import spell
from aanspark.study.folder import StudyFolder

FILE = "predictor.npz"
_SURE = 9.0  # Log odds. Tagging errors alone make more certainty than this unfounded.
_AT_ONCE = 8192
_SEPARATOR = "\ud800"  # No word of a table can hold a surrogate.


class Calibration(NamedTuple):
    network: float
    """The weight of the network's score."""
    own_uses: float
    """The weight of the phrase's own counts, which the network never sees."""


def own_lean(uses: np.ndarray) -> np.ndarray:
    return np.log1p(uses[0]) - np.log1p(uses[1])


@dataclass(frozen=True)
class Predictor:
    evidence: Evidence
    weights: Weights
    calibration: Calibration

    @classmethod
    def load(cls, study: StudyFolder) -> "Predictor":
        if FILE not in study.stage("ordering").outputs:
            raise InputError(f"{study.root} has no predictor. {study.facts('ordering')['reason']}")
        file, language = study.file("ordering", FILE), study.language
        try:
            with file.open() as stream, np.load(stream, allow_pickle=False) as stored:
                return cls._of(dict(stored), language)
        except Exception as error:  # A damaged archive fails in many ways.
            raise InputError(
                f"{file} cannot be read ({error}). Run `aanspark run` again with --redo ordering."
            ) from None

    @classmethod
    def _of(cls, stored: dict[str, np.ndarray], language: Language) -> "Predictor":
        def group(prefix: str) -> dict[str, np.ndarray]:
            return {k.removeprefix(prefix): v for k, v in stored.items() if k.startswith(prefix)}

        words = stored["words"].tobytes().decode(errors="surrogatepass").split(_SEPARATOR)
        tallies = {
            name: Tally(stored[f"keys.{name}"], stored[f"counts.{name}"]) for name in TALLIES
        }
        evidence = Evidence(words, group("word."), tallies, language)
        return cls(evidence, group("weights."), Calibration(*stored["calibration"].tolist()))

    def save(self, file: Location) -> None:
        words = _SEPARATOR.join(self.evidence.words).encode(errors="surrogatepass")
        arrays = {
            "words": np.frombuffer(words, np.uint8),
            "calibration": np.array(self.calibration),
        }
        arrays |= {f"word.{name}": values for name, values in self.evidence.arrays.items()}
        arrays |= {f"weights.{name}": values for name, values in self.weights.items()}
        for name, (keys, counts) in self.evidence.tallies.items():
            narrow = np.min_scalar_type(counts.max(initial=0))
            arrays |= {f"keys.{name}": keys, f"counts.{name}": counts.astype(narrow)}
        with file.create() as stream:
            np.savez(stream, allow_pickle=False, **arrays)

    def probabilities(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """For each row, the probability that this order, not the reverse, is the one used."""
        return logistic(self.log_odds(firsts, seconds, nouns))

    def unknown_adjectives(self, words: Sequence[str]) -> list[str]:
        return [
            word
            for word in dict.fromkeys(words)
            if normalise(word.strip()) not in self.evidence.ids
        ]

    def log_odds(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str],
        nouns: Sequence[str],
        without: Collection[str] = (),
    ) -> np.ndarray:
        if any(isinstance(column, str) for column in (firsts, seconds, nouns)):
            raise InputError("Give lists of words, as in probabilities(['big'], ['red'], ['car']).")
        if not len(firsts) == len(seconds) == len(nouns):
            raise InputError(
                f"There are {len(firsts)} first adjectives, {len(seconds)} second ones and "
                f"{len(nouns)} nouns. Give as many of each."
            )
        written = [*firsts, *seconds]
        plain = {word: normalise(word.strip()) for word in set(written)}
        words = sorted(set(plain.values()))
        place = {word: at for at, word in enumerate(words)}
        places = np.array([place[plain[word]] for word in written], np.intp).reshape(2, -1)
        # Both orders go through the same arithmetic, so they sum to 1 to the last digit.
        signs, places = np.sign(places[1] - places[0]), np.sort(places, axis=0)
        ids = self.evidence.adjective_ids(words)
        traits, pieces = spell(words, self.evidence.language.predictor)
        noun_id = {noun: self.evidence.noun_id(normalise(noun.strip())) for noun in set(nouns)}
        noun_ids = np.array([noun_id[noun] for noun in nouns], np.int64)
        phrases = Phrases(ids[places[0]], ids[places[1]], noun_ids)
        found = np.empty(len(nouns))
        for start in range(0, len(found), _AT_ONCE):
            rows = slice(start, start + _AT_ONCE)
            spelled = traits[places[:, rows]], pieces[places[:, rows]]
            found[rows] = self.listed_log_odds(phrases.at(rows), without, spelled)
        return signs * found

    def listed_log_odds(
        self, phrases: Phrases, without: Collection[str] = (), spelled: Spelled | None = None
    ) -> np.ndarray:
        """Of phrases given as ids. `without` may name families of features, and `own_uses`."""
        uses = self.evidence.uses(phrases) * (phrases.noun != UNKNOWN)
        features = self.evidence.features(phrases, uses, spelled)
        inputs = Inputs.of(features, np.float64)
        found = self.calibration.network * scores(self.weights, inputs.without(without))
        if "own_uses" not in without:
            found += self.calibration.own_uses * own_lean(uses)
        return found.clip(-_SURE, _SURE)
