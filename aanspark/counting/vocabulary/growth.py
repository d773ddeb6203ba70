"""How the numbers of flexible and rigid AANs change with the size of the corpus."""

import numpy as np

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.counting.vocabulary.candidates import Candidates
from aanspark.counting.vocabulary.classes import Integers, Thresholds, judge
from aanspark.settings.counting import Vocabulary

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
        spread = phrases.documents.get(aan.keys)
        documents = Tally(aan.keys, np.minimum(spread, aan.counts) if rows else spread)
        verdicts = judge(aan, documents, an, coordinated, phrases.commonest, limits)
        flexible, rigid = int(verdicts.flexible.sum()), int(verdicts.rigid.sum())
        rows.append({"tokens": tokens, "flexible": flexible, "rigid": rigid})
        fewer = _halved(aan, random)
        # An AAN's occurrences are among those of its inner AN, so they go or stay together.
        others = Tally(an.keys, (an.counts - _inner_counts(aan, an)).clip(min=0))
        staying = _halved(others, random).get(an.keys) + _inner_counts(fewer, an)
        aan, an, coordinated = fewer, Tally(an.keys, staying), _halved(coordinated, random)
        tokens, judged = tokens // 2, judged // 2
    return rows[::-1]


def _inner_counts(aan: Tally, an: Tally) -> Integers:
    return Tally.of(key(*split(aan.keys, 3)[1:]), aan.counts).get(an.keys)


def _halved(phrases: Tally, random: np.random.Generator) -> Tally:
    counts = random.binomial(phrases.counts, 0.5)
    return Tally(phrases.keys, counts).where(counts > 0)
