"""Combine the cues into a bracketing for each ANA, and check them in place of a gold standard.

A logistic regression learns from the study's stacks how much each cue weighs. The weighted sum of
an ANA's cues is then the log odds that its second adjective is the inner one. Nobody has labelled
the ANAs, so there are two indirect checks: how often the cues find the inner adjective of a stack
under cross-validation, and how well they agree with each other on the ANAs.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from aanspark.base import logistic
from aanspark.base.kernels.tallies import key, scrambled
from aanspark.replication.jackknife import Clusters
from aanspark.replication.statistics import share_interval
from aanspark.settings.shapes import STACKS
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.bracketing import ALL, ALWAYS_SECOND, CUES
from aanspark.variation.bracketing.cues import FOLDS, all_cues, fold_of
from aanspark.variation.bracketing.triples import Triples, concatenated, read_phrases

Row = dict[str, Any]

_PRIOR_WEIGHT = 0.5
"""What each cue weighs in a corpus that has no stacks to learn from."""
_MOST_CHECKED = 20_000
"""The most stacks of one pattern on which the cues are checked."""


def bracketing_tables(study: StudyFolder) -> tuple[dict[str, Any], Row]:
    """Return the three tables on bracketing by name, and the facts for the study's manifest."""
    phrases = read_phrases(study)
    cues = all_cues(study, phrases)
    stacks, stack_cues = {}, {}
    for pattern in sorted(STACKS.keys() & phrases.triples.keys()):
        rows = _one_order_each(phrases.triples[pattern])
        stacks[pattern] = phrases.triples[pattern].at(rows)
        stack_cues[pattern] = cues[pattern][rows]
    training = np.vstack(list(stack_cues.values()))
    weights = _fit_weights(training)
    folds = fold_of(concatenated(list(stacks.values())))
    fold_weights = np.stack([_fit_weights(training[folds != fold]) for fold in range(FOLDS)])
    checks: list[Row] = []
    for pattern in stacks:
        checks += _checks(pattern, stacks[pattern], stack_cues[pattern], fold_weights)

    log_odds, anas = cues["ana"] @ weights, phrases.tables["ana"]
    columns = {name: anas[name] for name in anas.column_names}
    columns["inner"] = pa.array(["second", "first"]).take((log_odds < 0).astype(np.int8))
    columns["probability"] = expit(np.abs(log_odds))
    for name, cue in zip(CUES, cues["ana"].T, strict=True):
        columns[name] = pa.array(cue, mask=cue == 0)
    tables = {
        "bracketing": columns,
        "bracketing_checks": checks,
        "bracketing_agreement": list(_agreement(cues["ana"], log_odds)),
    }
    facts = {"weights": dict(zip(CUES, weights.tolist(), strict=True)), "stacks": len(training)}
    return tables, facts


def _fit_weights(cues: np.ndarray) -> np.ndarray:
    """Fit the cues' weights to stacks. No labels are needed, as `behind` is always the inner."""
    return logistic.fit(cues, 1, prior=np.full(len(CUES), _PRIOR_WEIGHT))


def _one_order_each(stacks: Triples) -> np.ndarray:
    """Choose one order of any three words, in proportion to its uses. Return the rows, shuffled.

    Hashes of the word ids stand in for random numbers, so the result is repeatable.
    """
    low, high = np.sort(stacks.adjectives, axis=0)
    # Both orders get the same lot. One wins at the bottom of its range and the other at the top.
    lots, votes = scrambled(key(stacks.noun, low, high)), stacks.votes()
    is_drawn = np.where(stacks.ahead == low, lots < votes, lots >= 1 - votes)
    rows = np.flatnonzero(is_drawn & (low != high))
    return rows[np.argsort(scrambled(key(low, stacks.noun, high))[rows], kind="stable")]


def _checks(
    pattern: str, stacks: Triples, cues: np.ndarray, fold_weights: np.ndarray
) -> Iterator[Row]:
    """Yield how often each cue, and all of them together, find the inner adjective of a stack.

    `cues` has a row for each stack, and `fold_weights[f]` was fitted without fold f. A positive
    score is a right answer, and a score of 0 is no answer.
    """
    stacks, cues = stacks.at(slice(_MOST_CHECKED)), cues[:_MOST_CHECKED]
    scores = dict(zip(CUES, cues.T, strict=True))
    scores[ALL] = np.vecdot(cues, fold_weights[fold_of(stacks)])
    pairs = list(map(frozenset, zip(stacks.ahead.tolist(), stacks.behind.tolist(), strict=True)))
    for cue, score in scores.items():
        answered = np.flatnonzero(score)
        row = {"pattern": pattern, "cue": cue, "phrases": len(score), "answered": len(answered)}
        if len(answered):
            is_right = score[answered] > 0
            clusters = Clusters.of([pairs[i] for i in answered], stacks.noun[answered].tolist())
            interval = share_interval(is_right.astype(float), clusters)
            row |= {"low": interval.get("share_low"), "high": interval.get("share_high")}
            row["accuracy"] = is_right.mean()
            row["expected"] = expit(np.abs(score[answered])).mean() if cue == ALL else None
        yield row


def _agreement(cues: np.ndarray, log_odds: np.ndarray) -> Iterator[Row]:
    """Yield how often two cues agree on the ANAs that both answer.

    Two cues that both mostly say `second` often agree by chance, which Cohen's kappa allows for.
    Each cue is also compared with the baseline that always says `second`.
    """
    answers = dict(zip(CUES, np.sign(cues).T, strict=True))
    answers |= {ALL: np.sign(log_odds), ALWAYS_SECOND: np.ones(len(log_odds))}
    compared = [*combinations(CUES, 2), *((cue, ALWAYS_SECOND) for cue in (*CUES, ALL))]
    for cue, other in compared:
        both_answer = answers[cue] * answers[other] != 0
        row: Row = {"cue": cue, "other": other, "phrases": int(both_answer.sum())}
        if both_answer.any():
            # Answers are 1 or -1, so their product is 1 where they agree and -1 where they do not.
            one, two = answers[cue][both_answer], answers[other][both_answer]
            agreement = (1 + (one * two).mean()) / 2
            chance = (1 + one.mean() * two.mean()) / 2
            row["agreement"] = agreement
            if other != ALWAYS_SECOND and chance < 1:
                row |= {"chance": chance, "kappa": (agreement - chance) / (1 - chance)}
        yield row
