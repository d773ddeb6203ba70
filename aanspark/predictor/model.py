"""The trained predictor: probabilities of the orders and places of modifiers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aanspark.base.errors import InputError
from aanspark.language.schema import Language
from aanspark.predictor import storing
from aanspark.predictor.evidence import (
    MIRRORED,
    PATTERN_OF,
    PLACEMENT,
    THE_NOUN,
    UNKNOWN,
    Evidence,
    PhraseIds,
    PhraseQuery,
    Spelled,
    check_columns,
)
from aanspark.predictor.features import features
from aanspark.predictor.network import NetworkInputs, Weights, logistic, scores

# The built-in model answers without loading what reads a study.
if TYPE_CHECKING:
    from aanspark.base.files.storage import Location
    from aanspark.study.folder import StudyFolder

FILE = "predictor.npz"
_SURE = 9.0
"""The largest log odds that is ever given. Tagging errors alone make more certainty unfounded."""
_AT_ONCE = 8192


class Calibration(NamedTuple):
    """The two weights that turn a network's score and a phrase's own counts into log odds."""

    network: float
    """The weight of the network's score."""
    own_uses: float
    """The weight of the phrase's own counts, which the network never sees."""


def own_log_ratio(uses: np.ndarray) -> np.ndarray:
    """Return the smoothed log ratio of the uses of an order (row 0) to those of its reverse."""
    return np.log1p(uses[0]) - np.log1p(uses[1])


@dataclass(frozen=True)
class Predictor:
    """A trained model of the order of modifiers, with the corpus counts that it consults.

    Methods that take strings accept words as users type them: in any letter case, inflected or not.
    Methods that take `PhraseIds` need word ids, in the order that the layers use.
    """

    evidence: Evidence
    weights: Weights
    calibration: Mapping[str, Calibration]
    """The calibration of each of the evidence's patterns."""
    choice: np.ndarray
    """The coefficients of the conditional logit that chooses a pattern from `pattern_cues`."""

    @classmethod
    def load(cls, study: "StudyFolder") -> "Predictor":
        """Read the predictor of a study, or raise `InputError` if it is missing or damaged."""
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
        """Build a predictor from the arrays that `stored` returns, whose types may be narrower."""
        stored = storing.upgraded_from_0_1_0(stored)
        evidence = storing.read_evidence(stored, language)
        scales = map(Calibration._make, stored["calibration"].tolist())
        calibration = dict(zip(evidence.patterns, scales, strict=True))
        return cls(evidence, storing.group(stored, "weights."), calibration, stored["choice"])

    def stored(self) -> storing.Stored:
        """Return the whole predictor as named arrays."""
        calibration = np.array([self.calibration[name] for name in self.evidence.patterns])
        weights = {f"weights.{name}": values for name, values in self.weights.items()}
        fitted = {"calibration": calibration, "choice": self.choice} | weights
        return storing.stored_evidence(self.evidence) | fitted

    def save(self, file: "Location") -> None:
        with file.create() as stream:
            np.savez(stream, allow_pickle=False, **self.stored())

    @property
    def patterns(self) -> tuple[str, ...]:
        """The patterns among `aan`, `ana` and `naa` that the corpus has, commonest first."""
        return tuple(name for name in self.evidence.patterns if name != PLACEMENT)

    def pattern(self, given: str | None) -> str:
        """Check a pattern's name as a user gave it. An empty name means the commonest pattern."""
        name = (given or "").strip().lower() or self.patterns[0]
        if name not in self.patterns:
            raise InputError(
                f"This predictor has no pattern {given!r}. Use {' or '.join(self.patterns)}."
            )
        return name

    def unknown_adjectives(self, words: Sequence[str]) -> list[str]:
        """Return the distinct words that are not in the predictor's vocabulary."""
        words = list(dict.fromkeys(words))
        ids = self.evidence.adjective_ids(words)
        return [word for word, word_id in zip(words, ids, strict=True) if word_id == UNKNOWN]

    def probabilities(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str],
        nouns: Sequence[str],
        patterns: Sequence[str | None] | str | None = None,
    ) -> np.ndarray:
        """Return, for each row, the probability that this order is used and not the reverse.

        `firsts` and `seconds` are the two modifiers in written order. `patterns` says where the
        noun stands: one name for all rows, or one for each. The default is the commonest pattern.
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
        """Return the log odds of `probabilities`, withholding the evidence named in `without`."""
        if patterns is None or isinstance(patterns, str):
            patterns = [patterns] * len(nouns)
        check_columns(firsts=firsts, seconds=seconds, nouns=nouns, patterns=patterns)
        names = {given: self.pattern(given) for given in dict.fromkeys(patterns)}
        row_patterns = np.array([names[given] for given in patterns], str)
        query, log_odds = (
            PhraseQuery.of(self.evidence, firsts, seconds, nouns),
            np.empty(len(nouns)),
        )
        # Both orders go through the same arithmetic, so they sum to 1 to the last digit.
        signs = np.sign(query.places[1] - query.places[0]) * np.where(
            row_patterns == MIRRORED, -1, 1
        )
        query = query._replace(places=np.sort(query.places, axis=0))
        for name in set(names.values()):
            rows = np.flatnonzero(row_patterns == name)
            log_odds[rows] = self._answer(query.at(rows), name, without)
        return signs * log_odds

    def before_noun(self, adjectives: Sequence[str], nouns: Sequence[str]) -> np.ndarray:
        """Return the log odds that each adjective stands before its noun when it is alone."""
        check_columns(adjectives=adjectives, nouns=nouns)
        if PLACEMENT not in self.evidence.layers:
            return np.full(len(nouns), -_SURE if self.patterns[0] == MIRRORED else _SURE)
        mark = [self.evidence.words[THE_NOUN]] * len(nouns)
        return self._answer(PhraseQuery.of(self.evidence, adjectives, mark, nouns), PLACEMENT)

    def arrangements(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """Return the probability of every way to place and order each row's two adjectives.

        The result has the shape (rows, patterns, 2). Its last axis is the given order and then the
        reverse. Each row's probabilities sum to 1.
        """
        orders = [self.probabilities(firsts, seconds, nouns, name) for name in self.patterns]
        ahead = np.stack(orders, axis=1)
        chances = self.pattern_probabilities(firsts, seconds, nouns)
        return chances[..., None] * np.stack([ahead, 1 - ahead], axis=2)

    def pattern_probabilities(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """Return the probability of each pattern, in either order, with shape (rows, patterns)."""
        phrases = PhraseQuery.of(self.evidence, firsts, seconds, nouns).phrases
        before = np.stack([self.before_noun(words, nouns) for words in (firsts, seconds)])
        return pattern_chances(self.pattern_cues(phrases, before), self.choice)

    def pattern_cues(
        self, phrases: PhraseIds, before: np.ndarray, count_this_noun: bool = True
    ) -> np.ndarray:
        """Return the features for choosing a pattern, with shape (phrases, patterns, cues).

        Cue 0 is the pattern's log probability if each adjective took its side independently. Cue 1
        is the log of the number of distinct phrases in which the pair has that pattern. The rest
        are a one-hot code of the pattern. `before` has a row of `before_noun` for each adjective.
        Fitting turns off `count_this_noun`, so that a phrase does not give away its own pattern.
        """
        # These are the log probabilities that adjectives a and b do, or do not, stand before.
        (a, b), (not_a, not_b) = -np.logaddexp(0, -before), -np.logaddexp(0, before)
        alone = {"aan": a + b, "ana": np.logaddexp(a + not_b, not_a + b), "naa": not_a + not_b}
        cues = np.zeros((len(a), len(self.patterns), 2 + len(self.patterns)))
        first, second = phrases.first, phrases.second
        for name, layer in self.evidence.layers.items():
            if name == PLACEMENT:
                continue
            index, pairs = self.patterns.index(PATTERN_OF[name]), layer.pair_nouns
            cues[:, index, 0] = alone[PATTERN_OF[name]]
            cues[:, index, 1] += pairs.get(first, second) + pairs.get(second, first)
            if not count_this_noun:
                cues[:, index, 1] -= (layer.uses(phrases) > 0).sum(axis=0)
            cues[:, index, 2 + index] = 1
        cues[..., 1] = np.log1p(cues[..., 1])
        return cues

    def listed_log_odds(
        self,
        phrases: PhraseIds,
        pattern: str,
        without: Collection[str] = (),
        spelled: Spelled | None = None,
    ) -> np.ndarray:
        """Return the log odds of phrases that are given as word ids, in the layers' order.

        `without` may name feature families and `own_uses`. `spelled` is needed only for words that
        are not in the vocabulary.
        """
        return self.scorer(phrases, pattern, spelled)(without)

    def scorer(
        self, phrases: PhraseIds, pattern: str, spelled: Spelled | None = None
    ) -> Callable[[Collection[str]], np.ndarray]:
        """Return `listed_log_odds` as a function of `without`, computing the features only once."""
        has_noun, scale = phrases.noun != UNKNOWN, self.calibration[pattern]
        own_uses = {
            name: uses * has_noun for name, uses in self.evidence.uses(phrases, pattern).items()
        }
        inputs = NetworkInputs.of(
            features(self.evidence, phrases, pattern, own_uses, spelled), np.float64
        )

        def score(without: Collection[str]) -> np.ndarray:
            kept = inputs.without(without) if without else inputs
            log_odds = scale.network * scores(self.weights, kept)
            if "own_uses" not in without:
                log_odds += scale.own_uses * own_log_ratio(np.sum(list(own_uses.values()), axis=0))
            return log_odds.clip(-_SURE, _SURE)

        return score

    def _answer(
        self, query: PhraseQuery, pattern: str, without: Collection[str] = ()
    ) -> np.ndarray:
        """Return the log odds of a query's rows, in batches that bound the memory used."""
        log_odds = np.empty(len(query.nouns))
        for start in range(0, len(log_odds), _AT_ONCE):
            batch = query.at(slice(start, start + _AT_ONCE))
            spelled = query.traits[batch.places], query.pieces[batch.places]
            log_odds[start : start + _AT_ONCE] = self.listed_log_odds(
                batch.phrases, pattern, without, spelled
            )
        return log_odds


def pattern_chances(cues: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the probability of each pattern: the softmax of its weighted cues."""
    ratings = cues @ weights
    return np.exp(ratings - np.logaddexp.reduce(ratings, axis=1, keepdims=True))
