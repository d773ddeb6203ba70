"""The trained predictor: probabilities of the orders and places of modifiers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aanspark.base.errors import InputError
from aanspark.language.schema import Language
from aanspark.predictor import storing
from aanspark.predictor.asking import Asked, check_columns
from aanspark.predictor.evidence import (
    MIRRORED,
    PATTERN_OF,
    PLACEMENT,
    THE_NOUN,
    UNKNOWN,
    Evidence,
    Phrases,
    Spelled,
)
from aanspark.predictor.features import features
from aanspark.predictor.network import Inputs, Weights, logistic, scores

# The built-in model answers without loading what reads a study.
if TYPE_CHECKING:
    from aanspark.base.files.storage import Location
    from aanspark.study.folder import StudyFolder

FILE = "predictor.npz"
_SURE = 9.0  # Log odds. Tagging errors alone make more certainty than this unfounded.
_AT_ONCE = 8192


class Calibration(NamedTuple):
    network: float
    """The weight of the network's score."""
    own_uses: float
    """The weight of the phrase's own counts, which the network never sees."""


def own_lean(uses: np.ndarray) -> np.ndarray:
    return np.log1p(uses[0]) - np.log1p(uses[1])


@dataclass(frozen=True)
class Predictor:
    """Words are given as they are typed: in any case, inflected or not."""

    evidence: Evidence
    weights: Weights
    calibration: Mapping[str, Calibration]
    """For each of the evidence's patterns."""
    choice: np.ndarray
    """The weights of `pattern_cues`."""

    @classmethod
    def load(cls, study: "StudyFolder") -> "Predictor":
        if FILE not in study.stage("ordering").outputs:
            raise InputError(f"{study.root} has no predictor. {study.facts('ordering')['reason']}")
        file, language = study.file("ordering", FILE), study.language
        try:
            with file.open() as stream, np.load(stream, allow_pickle=False) as stored:
                return cls.of(dict(stored), language)
        except Exception as error:  # A damaged archive fails in many ways.
            raise InputError(
                f"{file} cannot be read ({error}). Run `aanspark run` again with --redo ordering."
            ) from None

    @classmethod
    def of(cls, stored: storing.Stored, language: Language) -> "Predictor":
        """From what `stored` gave. The arrays may have been narrowed."""
        stored = storing.migrated(stored)
        evidence = storing.read_evidence(stored, language)
        scales = map(Calibration._make, stored["calibration"].tolist())
        calibration = dict(zip(evidence.patterns, scales, strict=True))
        return cls(evidence, storing.group(stored, "weights."), calibration, stored["choice"])

    def stored(self) -> storing.Stored:
        calibration = np.array([self.calibration[name] for name in self.evidence.patterns])
        weights = {f"weights.{name}": values for name, values in self.weights.items()}
        fitted = {"calibration": calibration, "choice": self.choice} | weights
        return storing.stored_evidence(self.evidence) | fitted

    def save(self, file: "Location") -> None:
        with file.create() as stream:
            np.savez(stream, allow_pickle=False, **self.stored())

    @property
    def patterns(self) -> tuple[str, ...]:
        """Those of `aan`, `ana` and `naa` that its corpus has, the commonest first."""
        return tuple(name for name in self.evidence.patterns if name != PLACEMENT)

    def pattern(self, given: str | None) -> str:
        """By default the commonest."""
        name = (given or "").strip().lower() or self.patterns[0]
        if name not in self.patterns:
            raise InputError(
                f"This predictor has no pattern {given!r}. Use {' or '.join(self.patterns)}."
            )
        return name

    def unknown_adjectives(self, words: Sequence[str]) -> list[str]:
        words = list(dict.fromkeys(words))
        ids = self.evidence.adjective_ids(words)
        return [word for word, at in zip(words, ids, strict=True) if at == UNKNOWN]

    def probabilities(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str],
        nouns: Sequence[str],
        patterns: Sequence[str | None] | str | None = None,
    ) -> np.ndarray:
        """For each row, the probability that this order, not the reverse, is the one used.

        `patterns` says where the noun stands, in all rows or in each.
        """
        return logistic(self.log_odds(firsts, seconds, nouns, patterns))

    def log_odds(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str],
        nouns: Sequence[str],
        patterns: Sequence[str | None] | str | None = None,
        *,
        without: Collection[str] = (),
    ) -> np.ndarray:
        if patterns is None or isinstance(patterns, str):
            patterns = [patterns] * len(nouns)
        check_columns(firsts=firsts, seconds=seconds, nouns=nouns, patterns=patterns)
        names = {given: self.pattern(given) for given in dict.fromkeys(patterns)}
        of_row = np.array([names[given] for given in patterns], str)
        asked, found = Asked.of(self.evidence, firsts, seconds, nouns), np.empty(len(nouns))
        # Both orders go through the same arithmetic, so they sum to 1 to the last digit.
        signs = np.sign(asked.places[1] - asked.places[0]) * np.where(of_row == MIRRORED, -1, 1)
        asked = asked._replace(places=np.sort(asked.places, axis=0))
        for name in set(names.values()):
            rows = np.flatnonzero(of_row == name)
            found[rows] = self._answer(asked.at(rows), name, without)
        return signs * found

    def before_noun(self, adjectives: Sequence[str], nouns: Sequence[str]) -> np.ndarray:
        """The log odds that each adjective, as the only one, stands before its noun."""
        check_columns(adjectives=adjectives, nouns=nouns)
        if PLACEMENT not in self.evidence.layers:
            return np.full(len(nouns), -_SURE if self.patterns[0] == MIRRORED else _SURE)
        mark = [self.evidence.words[THE_NOUN]] * len(nouns)
        return self._answer(Asked.of(self.evidence, adjectives, mark, nouns), PLACEMENT)

    def arrangements(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """For each row and each of `patterns`, the probabilities of that pattern with this order
        and with the reverse. A row's sum to 1."""
        orders = [self.probabilities(firsts, seconds, nouns, name) for name in self.patterns]
        ahead = np.stack(orders, axis=1)
        chances = self.pattern_probabilities(firsts, seconds, nouns)
        return chances[..., None] * np.stack([ahead, 1 - ahead], axis=2)

    def pattern_probabilities(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """For each row, that of each of `patterns`, in either order."""
        phrases = Asked.of(self.evidence, firsts, seconds, nouns).phrases
        before = np.stack([self.before_noun(words, nouns) for words in (firsts, seconds)])
        return pattern_chances(self.pattern_cues(phrases, before), self.choice)

    def pattern_cues(self, phrases: Phrases, before: np.ndarray, own: bool = True) -> np.ndarray:
        """For each phrase and pattern: its log probability if each adjective took its side alone,
        how often the pair has it, and which pattern it is. `own` counts this noun too."""
        (a, b), (not_a, not_b) = -np.logaddexp(0, -before), -np.logaddexp(0, before)
        alone = {"aan": a + b, "ana": np.logaddexp(a + not_b, not_a + b), "naa": not_a + not_b}
        cues = np.zeros((len(a), len(self.patterns), 2 + len(self.patterns)))
        for name, layer in self.evidence.layers.items():
            if name != PLACEMENT:
                at, (first, second, _) = self.patterns.index(PATTERN_OF[name]), phrases
                cues[:, at, 0], cues[:, at, 2 + at] = alone[PATTERN_OF[name]], 1
                pairs = layer.pair_nouns
                cues[:, at, 1] += pairs.get(first, second) + pairs.get(second, first)
                if not own:
                    cues[:, at, 1] -= (layer.uses(phrases) > 0).sum(axis=0)
        cues[..., 1] = np.log1p(cues[..., 1])
        return cues

    def listed_log_odds(
        self,
        phrases: Phrases,
        pattern: str,
        without: Collection[str] = (),
        spelled: Spelled | None = None,
    ) -> np.ndarray:
        """Of phrases as the layers have them. `without` may name families, and `own_uses`."""
        return self.scorer(phrases, pattern, spelled)(without)

    def scorer(
        self, phrases: Phrases, pattern: str, spelled: Spelled | None = None
    ) -> Callable[[Collection[str]], np.ndarray]:
        """Gives `listed_log_odds` for any `without`, from features that are made once."""
        named, scale = phrases.noun != UNKNOWN, self.calibration[pattern]
        own = {name: uses * named for name, uses in self.evidence.uses(phrases, pattern).items()}
        inputs = Inputs.of(features(self.evidence, phrases, pattern, own, spelled), np.float64)

        def score(without: Collection[str]) -> np.ndarray:
            kept = inputs.without(without) if without else inputs
            found = scale.network * scores(self.weights, kept)
            if "own_uses" not in without:
                found += scale.own_uses * own_lean(np.sum(list(own.values()), axis=0))
            return found.clip(-_SURE, _SURE)

        return score

    def _answer(self, asked: Asked, pattern: str, without: Collection[str] = ()) -> np.ndarray:
        found = np.empty(len(asked.nouns))
        for start in range(0, len(found), _AT_ONCE):
            part = asked.at(slice(start, start + _AT_ONCE))
            spelled = asked.traits[part.places], asked.pieces[part.places]
            found[start : start + _AT_ONCE] = self.listed_log_odds(
                part.phrases, pattern, without, spelled
            )
        return found


def pattern_chances(cues: np.ndarray, weights: np.ndarray) -> np.ndarray:
    ratings = cues @ weights
    return np.exp(ratings - np.logaddexp.reduce(ratings, axis=1, keepdims=True))
