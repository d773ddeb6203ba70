"""Training a predictor, with some phrases held out to calibrate it and others to test it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aanspark.base import logistic
from aanspark.base.kernels.tallies import key, scrambled
from aanspark.base.threads import in_turn
from aanspark.predictor.evidence import MIXED, PATTERN_OF, PLACEMENT, THE_NOUN, Evidence, Phrases
from aanspark.predictor.extraction import Examples, Source, with_layers
from aanspark.predictor.features import features
from aanspark.predictor.model import Calibration, Predictor, own_lean
from aanspark.predictor.network import Inputs
from aanspark.predictor.training import Plan, train

FEWEST_TO_TEST = 500
_HELD_OUT, _HELD_OUT_SHARE = 24_000, 0.2
_PORTION = {MIXED: 0.35, PLACEMENT: 0.25}
"""Of the most phrases that are trained on and held out, in layers that have many easy ones."""
_PRIOR = Calibration(0.5, 2.0)
_AT_ONCE = 16_384


class Lessons(NamedTuple):
    """What the network learns from, in one layer."""

    phrases: Phrases
    shares: np.ndarray
    """Of each phrase's uses, those in this order."""
    weights: np.ndarray


Teacher = Callable[[dict[str, Lessons]], dict[str, Lessons]]


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    """Consults the counts of the whole corpus."""
    blind: Predictor
    """The same network, with counts from which the held-out phrases were taken."""
    trained: int
    calibrating: Mapping[str, Examples]
    testing: Mapping[str, Examples]
    """By layer."""

    @property
    def stack(self) -> str | None:
        """The commonest layer of two adjectives on one side of their noun."""
        return next((name for name in self.testing if name in ("aan", "naa")), None)

    @property
    def patterns(self) -> list[str]:
        """The layers of two adjectives, the commonest first."""
        return [name for name in self.testing if name not in (MIXED, PLACEMENT)]


def fit(
    words: Evidence,
    sources: Mapping[str, Source],
    most: int,
    seed: int,
    advance: Callable[[float], None],
    teacher: Teacher = lambda lessons: lessons,
    plan: Plan | None = None,
) -> Fitted:
    """`teacher` may reweigh the corpus's lessons, soften them, or add to them."""
    training, calibrating, testing = {}, {}, {}
    for name, (_, examples) in sources.items():
        size, portion = len(examples.phrases.noun), _PORTION.get(name, 1)
        lots = scrambled(key(*examples.phrases) ^ seed)
        held = min(_HELD_OUT_SHARE, portion * _HELD_OUT / size) if size >= FEWEST_TO_TEST else 0
        training[name] = examples.at((lots >= held) & (lots < held + portion * most / size))
        calibrating[name] = examples.at(lots < held / 3)
        testing[name] = examples.at((lots >= held / 3) & (lots < held))
    # From every layer, since the same words may also have been tagged or placed otherwise.
    hidden = np.concatenate([own.keys() for own in (*calibrating.values(), *testing.values())])
    triples = {name: source.triples for name, source in sources.items()}
    blind = with_layers(words, {n: t.where(~np.isin(t.keys, hidden)) for n, t in triples.items()})
    lessons = {}
    for name, examples in training.items():
        phrases, counts = examples.at(~np.isin(key(*examples.phrases), hidden))
        lessons[name] = Lessons(phrases, counts[0] / counts.sum(axis=0), np.ones(counts.shape[1]))
    lessons = teacher(lessons)
    shares, importance = (np.concatenate([own[at] for own in lessons.values()]) for at in (1, 2))
    plan = plan or Plan.suiting(len(shares))
    weights = train(_inputs(blind, lessons), shares, importance, seed, advance, plan)
    weights["table"] = weights["table"].astype(np.float16)
    raw = Predictor(blind, weights, dict.fromkeys(blind.patterns, Calibration(1, 0)), np.empty(0))
    calibrated = _calibrated(raw, calibrating)
    # A pattern too rare to have phrases held out must not pass for one that is never used.
    cases = pattern_cases(
        calibrated, {n: own if own.counts.size else training[n] for n, own in calibrating.items()}
    )
    # The prior is that each adjective takes its side of the noun independently of the other.
    prior = np.eye(cases.cues.shape[2])[0]
    choice = logistic.fit(cases.cues, cases.used, prior=prior, importance=cases.weights)
    calibrated = replace(calibrated, choice=choice)
    whole = replace(calibrated, evidence=with_layers(words, triples))
    return Fitted(whole, calibrated, len(shares), calibrating, testing)


def _inputs(evidence: Evidence, lessons: Mapping[str, Lessons]) -> Inputs:
    """Made piece by piece, so that only the result is large."""

    def made(piece: tuple[str, int]) -> Inputs:
        name, start = piece
        phrases = lessons[name].phrases.at(slice(start, start + _AT_ONCE))
        uses = evidence.uses(phrases, PATTERN_OF[name])
        return Inputs.of(features(evidence, phrases, PATTERN_OF[name], uses))

    size, done, whole = sum(len(own.shares) for own in lessons.values()), 0, None
    starts = [(n, at) for n, own in lessons.items() for at in range(0, len(own.shares), _AT_ONCE)]
    for part in in_turn(made, starts):
        if whole is None:
            room = [np.empty((size, *matrix.shape[1:]), matrix.dtype) for matrix in part[:3]]
            whole = Inputs._make([*room, *part[3:]])
        for matrix, values in zip(whole[:3], part[:3], strict=True):
            matrix[done : done + len(values)] = values
        done += len(part.sides)
    assert whole is not None
    return whole


def _calibrated(raw: Predictor, examples: Mapping[str, Examples]) -> Predictor:
    calibration = {}
    for pattern in raw.evidence.patterns:
        own = [part for name, part in examples.items() if PATTERN_OF[name] == pattern]
        scores = np.concatenate([raw.listed_log_odds(part.phrases, pattern) for part in own])
        calibration[pattern] = calibrate(scores, np.hstack([part.counts for part in own]))
    return replace(raw, calibration=calibration)


class PatternCases(NamedTuple):
    """Pairs of adjectives, of all patterns."""

    phrases: Phrases
    shares: np.ndarray
    """Two rows: of the uses in this order, and in the reverse."""
    cues: np.ndarray
    used: np.ndarray
    """The number of its pattern."""
    weights: np.ndarray
    """They make up for a rare pattern's having a larger share held out."""


def pattern_cases(predictor: Predictor, examples: Mapping[str, Examples]) -> PatternCases:
    layers = predictor.evidence.layers
    own = {at: examples[name] for at, name in enumerate(predictor.patterns) if name in examples}
    phrases = Phrases(*np.hstack([part.phrases for part in own.values()]))
    counts = np.hstack([part.counts for part in own.values()])
    sizes = np.array([len(part.phrases.noun) for part in own.values()])
    wholes = [len(layers[predictor.patterns[at]].triples.keys) for at in own]
    weights = np.repeat(wholes / sizes.clip(min=1), sizes)
    before = np.zeros((2, len(phrases.noun)))
    if PLACEMENT in layers:
        for side in range(2):
            alone = Phrases(phrases[side], np.full(len(phrases.noun), THE_NOUN), phrases.noun)
            before[side] = predictor.listed_log_odds(alone, PLACEMENT)
    return PatternCases(
        phrases,
        counts / counts.sum(axis=0),
        predictor.pattern_cues(phrases, before, own=False),
        np.repeat(list(own), sizes),
        weights * len(weights) / max(weights.sum(), 1),
    )


def calibrate(scores: np.ndarray, counts: np.ndarray) -> Calibration:
    """Each use of a phrase is predicted from the score and from the phrase's other uses."""
    columns = []
    for sign, uses in ((1, counts), (-1, counts[::-1])):
        others = np.stack([np.maximum(uses[0] - 1, 0), uses[1]])
        columns.append(np.column_stack([sign * scores, own_lean(others)]))
    importance = (counts / counts.sum(axis=0)).ravel()
    fitted = logistic.fit(np.vstack(columns), 1, prior=np.array(_PRIOR), importance=importance)
    return Calibration(*fitted.clip(min=0).tolist())
