"""How the numbers of flexible and rigid AANs change with the size of the corpus."""

import numpy as np

from aanspark.io.arrays import index_of
from aanspark.settings.counting import Vocabulary
from aanspark.vocabulary.candidates import Candidates
from aanspark.vocabulary.classes import Counts, Integers, Thresholds, judge

_HALVINGS = 6


def growth(
    phrases: Candidates, settings: Vocabulary, tokens: int, judged: int, many: bool
) -> list[dict[str, int]]:
    """The AANs kept as the corpus is halved again and again, by dropping occurrences at random."""
    random = np.random.default_rng(0)
    aan, an, coordinated = phrases.aan, phrases.an, phrases.coordinated
    rows: list[dict[str, int]] = []
    for _ in range(_HALVINGS + 1):
        limits = Thresholds.in_force(settings, tokens, judged, many)
        # What is left of a phrase is taken to be spread as widely as it can be.
        spread = phrases.documents.of(aan.keys)
        documents = Counts(aan.keys, np.minimum(spread, aan.counts) if rows else spread)
        verdicts = judge(aan, documents, an, coordinated, phrases.commonest, phrases.size, limits)
        flexible, rigid = int(verdicts.flexible.sum()), int(verdicts.rigid.sum())
        rows.append({"tokens": tokens, "flexible": flexible, "rigid": rigid})
        fewer = aan.halved(random)
        # An AAN's occurrences are among those of its inner AN, so they go or stay together.
        others = Counts(an.keys, (an.counts - _inner_counts(aan, an, phrases.size)).clip(min=0))
        staying = others.halved(random).of(an.keys) + _inner_counts(fewer, an, phrases.size)
        aan, an, coordinated = fewer, Counts(an.keys, staying), coordinated.halved(random)
        tokens, judged = tokens // 2, judged // 2
    return rows[::-1]


def _inner_counts(aan: Counts, an: Counts, size: int) -> Integers:
    counts = np.zeros(len(an.keys), np.int64)
    np.add.at(counts, index_of(aan.keys % size**2, an.keys), aan.counts)
    return counts
