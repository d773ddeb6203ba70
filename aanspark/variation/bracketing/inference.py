"""The cues joined into an answer for each ANA, and the checks that stand in for a gold standard."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from aanspark.base import logistic
from aanspark.base.kernels.tallies import key, scrambled
from aanspark.replication.jackknife import Sharing
from aanspark.replication.statistics import share_interval
from aanspark.settings.shapes import STACKS
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.bracketing import ALL, ALWAYS_SECOND, CUES
from aanspark.variation.bracketing.cues import FOLDS, all_cues, fold_of
from aanspark.variation.bracketing.triples import Triples, joined, read_phrases

Row = dict[str, Any]

_PRIOR = 0.5  # What each cue weighs in a corpus with no stacks to learn from.
_MOST_TESTED = 20_000


def bracketing_tables(study: StudyFolder) -> tuple[dict[str, Any], Row]:
    """The tables by name, and the facts."""
    phrases = read_phrases(study)
    cues = all_cues(study, phrases)
    hidden = {}
    for name in STACKS.keys() & phrases.triples.keys():
        rows = _one_order_each(phrases.triples[name])
        hidden[name] = phrases.triples[name].at(rows), cues[name][rows]
    hidden = dict(sorted(hidden.items()))
    stacks = joined([own for own, _ in hidden.values()])
    values = np.vstack([own for _, own in hidden.values()])
    weights = _fit(values)
    folds = fold_of(stacks)
    without = np.stack([_fit(values[folds != fold]) for fold in range(FOLDS)])

    odds, anas = cues["ana"] @ weights, phrases.tables["ana"]
    columns = {name: anas[name] for name in anas.column_names}
    columns |= {"inner": pa.array(["second", "first"]).take((odds < 0).astype(np.int8))}
    columns |= {"probability": expit(np.abs(odds))}
    for name, cue in zip(CUES, cues["ana"].T, strict=True):
        columns[name] = pa.array(cue, mask=cue == 0)
    tables = {
        "bracketing": columns,
        "bracketing_checks": [row for name in hidden for row in _checks(name, hidden, without)],
        "bracketing_agreement": list(_agreement(cues["ana"], odds)),
    }
    facts = {"weights": dict(zip(CUES, weights.tolist(), strict=True)), "stacks": len(values)}
    return tables, facts


def _fit(values: np.ndarray) -> np.ndarray:
    return logistic.fit(values, 1, prior=np.full(len(CUES), _PRIOR))


def _one_order_each(stacks: Triples) -> np.ndarray:
    """The rows of one random use of each three words, in a random order."""
    low, high = np.sort(stacks[:2], axis=0)
    lots, votes = scrambled(key(stacks.noun, low, high)), stacks.votes()
    drawn = np.where(stacks.ahead == low, lots < votes, lots >= 1 - votes)
    rows = np.flatnonzero(drawn & (low != high))
    return rows[np.argsort(scrambled(key(low, stacks.noun, high))[rows], kind="stable")]


def _checks(
    name: str, hidden: dict[str, tuple[Triples, np.ndarray]], without: np.ndarray
) -> Iterator[Row]:
    """How often each cue finds the inner adjective of a stack."""
    stacks, values = hidden[name][0].at(slice(_MOST_TESTED)), hidden[name][1][:_MOST_TESTED]
    scores = dict(zip(CUES, values.T, strict=True))
    scores[ALL] = np.vecdot(values, without[fold_of(stacks)])
    pairs = list(map(frozenset, zip(*(side.tolist() for side in stacks[:2]), strict=True)))
    for cue, score in scores.items():
        rows = np.flatnonzero(score)
        row = {"pattern": name, "cue": cue, "phrases": len(score), "answered": len(rows)}
        if len(rows):
            sharing = Sharing.of([pairs[at] for at in rows], stacks.noun[rows].tolist())
            found = share_interval((score[rows] > 0).astype(float), sharing)
            row |= {"low": found.get("share_low"), "high": found.get("share_high")}
            row["accuracy"] = (score[rows] > 0).mean()
            row["expected"] = expit(np.abs(score[rows])).mean() if cue == ALL else None
        yield row


def _agreement(values: np.ndarray, odds: np.ndarray) -> Iterator[Row]:
    """On the ANAs. Two cues that both mostly say `second` agree often by chance alone."""
    signs = dict(zip(CUES, np.sign(values).T, strict=True))
    couples = [*combinations(CUES, 2), *((cue, ALWAYS_SECOND) for cue in (*CUES, ALL))]
    signs |= {ALL: np.sign(odds), ALWAYS_SECOND: np.ones(len(odds))}
    for cue, other in couples:
        both = signs[cue] * signs[other] != 0
        row: Row = {"cue": cue, "other": other, "phrases": int(both.sum())}
        if both.any():
            one, two = signs[cue][both], signs[other][both]
            agreement, chance = (1 + (one * two).mean()) / 2, (1 + one.mean() * two.mean()) / 2
            row["agreement"] = agreement
            if other != ALWAYS_SECOND and chance < 1:
                row |= {"chance": chance, "kappa": (agreement - chance) / (1 - chance)}
        yield row
