"""Training a predictor, with some phrases held out to calibrate it and others to test it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aanspark.base import logistic
from aanspark.base.kernels.tallies import key, scrambled
from aanspark.base.threads import in_turn
from aanspark.predictor.evidence import MIXED, PATTERN_OF, PLACEMENT, THE_NOUN, Evidence, PhraseIds
from aanspark.predictor.extraction import LayerData, OrderExamples, with_layers
from aanspark.predictor.features import features
from aanspark.predictor.model import Calibration, Predictor, own_log_ratio
from aanspark.predictor.network import NetworkInputs
from aanspark.predictor.training import TrainingPlan, train

FEWEST_TO_TEST = 500
"""A layer with fewer distinct phrases than this has none held out."""
_HELD_OUT, _HELD_OUT_SHARE = 24_000, 0.2
"""The most phrases that a layer holds out, as a number and as a share."""
_PORTION = {MIXED: 0.35, PLACEMENT: 0.25}
"""These layers have many easy phrases, so they get only this share of the usual limits on the
phrases that are trained on and held out.
"""
_PRIOR = Calibration(0.5, 2.0)
_AT_ONCE = 16_384


class Lessons(NamedTuple):
    """The training data of one layer."""

    phrases: PhraseIds
    shares: np.ndarray
    """The target: the share of each phrase's uses that are in this order."""
    weights: np.ndarray
    """The weight of each phrase in the loss."""


Teacher = Callable[[dict[str, Lessons]], dict[str, Lessons]]


@dataclass(frozen=True)
class Fitted:
    """A trained predictor, with the held-out phrases that are needed to evaluate it."""

    predictor: Predictor
    """The predictor for users, which consults the counts of the whole corpus."""
    blind: Predictor
    """The predictor for tests: the same network, with the held-out phrases left out of
    its counts.
    """
    trained: int
    """The number of phrases that the network was trained on."""
    calibrating: Mapping[str, OrderExamples]
    testing: Mapping[str, OrderExamples]
    """The test phrases of each layer. `calibrating` has the other held-out phrases."""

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
    sources: Mapping[str, LayerData],
    most: int,
    seed: int,
    advance: Callable[[float], None],
    teacher: Teacher = lambda lessons: lessons,
    plan: TrainingPlan | None = None,
) -> Fitted:
    """Split the phrases, train the network, and calibrate it.

    A hash of each phrase decides whether it is for training, calibration or testing, so the split
    does not depend on the order of rows. A third of the held-out phrases are for calibration.

    `words` is the evidence without layers, and `sources` has the data of each layer. About `most`
    phrases of a layer are trained on, at most. `advance` is called with the share of training that
    is done. `teacher` may reweigh the training data, soften its targets, or add to it.
    """
    training, calibrating, testing = {}, {}, {}
    for name, (_, examples) in sources.items():
        size, portion = len(examples.phrases.noun), _PORTION.get(name, 1)
        draws = scrambled(key(*examples.phrases) ^ seed)
        held_share = 0.0
        if size >= FEWEST_TO_TEST:
            held_share = min(_HELD_OUT_SHARE, portion * _HELD_OUT / size)
        is_trained = (draws >= held_share) & (draws < held_share + portion * most / size)
        training[name] = examples.at(is_trained)
        calibrating[name] = examples.at(draws < held_share / 3)
        testing[name] = examples.at((draws >= held_share / 3) & (draws < held_share))
    # Hide the held-out phrases from every layer, since the same words may also have been tagged or
    # placed otherwise.
    hidden = np.concatenate([part.keys() for part in (*calibrating.values(), *testing.values())])
    triples = {name: source.triples for name, source in sources.items()}
    visible = {name: tally.where(~np.isin(tally.keys, hidden)) for name, tally in triples.items()}
    blind = with_layers(words, visible)
    lessons = {}
    for name, examples in training.items():
        phrases, counts = examples.at(~np.isin(key(*examples.phrases), hidden))
        lessons[name] = Lessons(phrases, counts[0] / counts.sum(axis=0), np.ones(counts.shape[1]))
    lessons = teacher(lessons)
    shares = np.concatenate([part.shares for part in lessons.values()])
    importance = np.concatenate([part.weights for part in lessons.values()])
    plan = plan or TrainingPlan.suiting(len(shares))
    weights = train(_inputs(blind, lessons), shares, importance, seed, advance, plan)
    weights["table"] = weights["table"].astype(np.float16)
    raw = Predictor(blind, weights, dict.fromkeys(blind.patterns, Calibration(1, 0)), np.empty(0))
    calibrated = _calibrated(raw, calibrating)
    # A pattern too rare to have phrases held out must not pass for one that is never used.
    choosing = {
        name: part if part.counts.size else training[name] for name, part in calibrating.items()
    }
    cases = pattern_cases(calibrated, choosing)
    # The prior is that each adjective takes its side of the noun independently of the other.
    prior = np.eye(cases.cues.shape[2])[0]
    choice = logistic.fit(cases.cues, cases.used, prior=prior, importance=cases.weights)
    calibrated = replace(calibrated, choice=choice)
    predictor = replace(calibrated, evidence=with_layers(words, triples))
    return Fitted(predictor, calibrated, len(shares), calibrating, testing)


def _inputs(evidence: Evidence, lessons: Mapping[str, Lessons]) -> NetworkInputs:
    """Return the network's inputs for all lessons, made in batches to keep the peak memory low."""

    def made(piece: tuple[str, int]) -> NetworkInputs:
        name, start = piece
        phrases = lessons[name].phrases.at(slice(start, start + _AT_ONCE))
        uses = evidence.uses(phrases, PATTERN_OF[name])
        return NetworkInputs.of(features(evidence, phrases, PATTERN_OF[name], uses))

    size = sum(len(layer.shares) for layer in lessons.values())
    starts = [
        (name, start)
        for name, layer in lessons.items()
        for start in range(0, len(layer.shares), _AT_ONCE)
    ]
    done, inputs = 0, None
    for batch in in_turn(made, starts):
        if inputs is None:
            room = [np.empty((size, *matrix.shape[1:]), matrix.dtype) for matrix in batch[:3]]
            inputs = NetworkInputs._make([*room, *batch[3:]])
        for matrix, values in zip(inputs[:3], batch[:3], strict=True):
            matrix[done : done + len(values)] = values
        done += len(batch.sides)
    assert inputs is not None
    return inputs


def _calibrated(raw: Predictor, examples: Mapping[str, OrderExamples]) -> Predictor:
    """Return the predictor with a calibration for each pattern, fitted to held-out examples."""
    calibration = {}
    for pattern in raw.evidence.patterns:
        parts = [part for name, part in examples.items() if PATTERN_OF[name] == pattern]
        scores = np.concatenate([raw.listed_log_odds(part.phrases, pattern) for part in parts])
        calibration[pattern] = calibrate(scores, np.hstack([part.counts for part in parts]))
    return replace(raw, calibration=calibration)


class PatternCases(NamedTuple):
    """Pairs of adjectives from all patterns, as cases for the model that chooses a pattern."""

    phrases: PhraseIds
    shares: np.ndarray
    """Two rows: the share of each phrase's uses in this order, and in the reverse."""
    cues: np.ndarray
    used: np.ndarray
    """The index of each phrase's actual pattern in `Predictor.patterns`."""
    weights: np.ndarray
    """Weights with a mean of 1, which correct for rare patterns having a larger share held out."""


def pattern_cases(predictor: Predictor, examples: Mapping[str, OrderExamples]) -> PatternCases:
    """Pool the examples of all patterns, and compute their cues without their own counts."""
    layers = predictor.evidence.layers
    by_pattern = {
        index: examples[name] for index, name in enumerate(predictor.patterns) if name in examples
    }
    phrases = PhraseIds(*np.hstack([part.phrases for part in by_pattern.values()]))
    counts = np.hstack([part.counts for part in by_pattern.values()])
    sizes = np.array([len(part.phrases.noun) for part in by_pattern.values()])
    layer_sizes = [len(layers[predictor.patterns[index]].triples.keys) for index in by_pattern]
    weights = np.repeat(layer_sizes / sizes.clip(min=1), sizes)
    before = np.zeros((2, len(phrases.noun)))
    if PLACEMENT in layers:
        for side in range(2):
            alone = PhraseIds(phrases[side], np.full(len(phrases.noun), THE_NOUN), phrases.noun)
            before[side] = predictor.listed_log_odds(alone, PLACEMENT)
    return PatternCases(
        phrases,
        counts / counts.sum(axis=0),
        predictor.pattern_cues(phrases, before, count_this_noun=False),
        np.repeat(list(by_pattern), sizes),
        weights * len(weights) / max(weights.sum(), 1),
    )


def calibrate(scores: np.ndarray, counts: np.ndarray) -> Calibration:
    """Fit the weights of the network's score and of a phrase's own counts.

    This is a leave-one-out logistic regression: each use of a phrase is predicted from the score
    and from the phrase's other uses. `counts` has a row for each order. Every phrase weighs the
    same in total, and a negative coefficient is set to zero.
    """
    columns = []
    for sign, uses in ((1, counts), (-1, counts[::-1])):
        others = np.stack([np.maximum(uses[0] - 1, 0), uses[1]])
        columns.append(np.column_stack([sign * scores, own_log_ratio(others)]))
    importance = (counts / counts.sum(axis=0)).ravel()
    fitted = logistic.fit(np.vstack(columns), 1, prior=np.array(_PRIOR), importance=importance)
    return Calibration(*fitted.clip(min=0).tolist())
