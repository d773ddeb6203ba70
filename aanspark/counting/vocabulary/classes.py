"""Decide which AANs are flexible, which are rigid, and which are dropped.

The filters and thresholds are those of Vecchi, Zamparelli and Baroni (2013); see docs/method.md. In
an AAN *Ax Ay N*, AxN is the outer adjective with the noun, and AyN the inner one with the noun.
Phrases are integer keys here, as `Candidates` makes them.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.counting.vocabulary.candidates import Candidates
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack

Integers = NDArray[np.int64]

PAPER_TOKENS = 2.8e9
"""The size of the paper's corpus, for which its thresholds were chosen."""
MANY_DOCUMENTS = 10
FILTERS = (
    "distinct_adjectives", "true_stack", "rare_parts", "idioms", "coordination", "order",
    "documents",
)  # fmt: skip
"""The names of the filters, in the order in which `judge` applies them."""
_HALVINGS = 6


def has_many_documents(facts: Mapping[str, Any]) -> bool:
    """Return whether it is fair to ask that a phrase occur in more than one document.

    `facts` are those of the stage `tokenize`. The answer is no if one document is half the corpus
    or more, since such a file probably holds many texts.
    """
    return facts["documents"] >= MANY_DOCUMENTS and 2 * facts["longest_document"] < facts["tokens"]


@dataclass(frozen=True)
class Thresholds:
    """The limits that select phrases. Each is described in `settings.counting.Vocabulary`."""

    an_min: float
    part_min: float
    flexible_above: float
    rigid_above: float
    rigid_below: float
    min_documents: int = 1

    @classmethod
    def in_force(
        cls,
        settings: Vocabulary,
        tokens: int,
        judged_tokens: int | None = None,
        many_documents: bool = False,
    ) -> "Thresholds":
        """Return the thresholds for a corpus of this size.

        A threshold that the user has set is used as it is. The others are the paper's, scaled down
        for a smaller corpus by the square root of the ratio of sizes.

        Args:
            settings: The settings that may override thresholds.
            tokens: The number of tokens in the corpus.
            judged_tokens: The number of tokens on which order is judged, if repeated sentences
                are left out of that.
            many_documents: The result of `has_many_documents`.
        """
        training_scale = min(1.0, math.sqrt(tokens / PAPER_TOKENS))
        scale = min(1.0, math.sqrt((judged_tokens or tokens) / PAPER_TOKENS))
        scaled = cls(
            an_min=max(100 * training_scale, 3),
            part_min=10 * scale,
            flexible_above=10 * scale,
            rigid_above=max(20 * scale, 1),
            rigid_below=max(200 * scale, 20),
            min_documents=2 if many_documents else 1,
        )
        given = {field.name: getattr(settings, field.name) for field in fields(cls)}
        return replace(
            scaled, **{name: value for name, value in given.items() if value is not None}
        )


class Verdicts(NamedTuple):
    """The outcome for each AAN. One that failed a filter is neither flexible nor rigid."""

    failed: NDArray[np.int8]
    """The index in `FILTERS` of the first filter that the AAN fails, or -1 if it is kept."""
    flexible: NDArray[np.bool_]
    rigid: NDArray[np.bool_]


def aan_filters(
    stack: Stack, limits: Thresholds, settings: Vocabulary, evidence: str
) -> dict[str, str]:
    """Return the name of each filter that is in force, in order, with its condition in words."""
    unit = "distinct sentences" if evidence == "sentences" else "uses"
    filters = {
        "distinct_adjectives": "The two adjectives differ",
        "true_stack": "Each adjective modifies the noun by itself",
        "rare_parts": f"AxN and AyN each have at least {limits.part_min:.4g} {unit}",
        "idioms": f"Neither AxN nor AyN is among the {settings.commonest_ans:,} commonest ANs",
        "coordination": "The triple is never coordinated, in either order",
        "order": (
            f"Flexible (over {limits.flexible_above:.4g} {unit} in both orders) or rigid "
            f"(over {limits.rigid_above:.4g} and under {limits.rigid_below:.4g}, "
            "never reversed)"
        ),
    }
    if not settings.true_stacks:
        del filters["true_stack"]
    if limits.min_documents > 1:
        filters["documents"] = f"Each order is in at least {limits.min_documents} documents"
    return {name: stack.worded(condition) for name, condition in filters.items()}


def judge(
    aan: Tally,
    documents: Tally,
    an: Tally,
    coordinated: Tally,
    commonest: Integers,
    limits: Thresholds,
) -> Verdicts:
    """Apply the filters to every AAN, and give those that pass an order class.

    `aan`, `an` and `coordinated` have the frequency of each phrase, `documents` has the number of
    documents of each AAN, and `commonest` has the keys of the ANs that are likely idioms.
    """
    first, second, noun = split(aan.keys, 3)
    outer, inner, reverse = key(first, noun), key(second, noun), key(second, first, noun)
    reversed_count = aan.get(reverse)
    flexible = np.minimum(aan.counts, reversed_count) > limits.flexible_above
    rigid = (limits.rigid_above < aan.counts) & (aan.counts < limits.rigid_below)
    rigid &= reversed_count == 0
    failures = [  # These are in the order of `FILTERS`.
        first == second,
        documents.get(aan.keys) == 0,  # None of its uses is a true stack.
        np.minimum(an.get(outer), an.get(inner)) < limits.part_min,
        np.isin(outer, commonest) | np.isin(inner, commonest),
        (coordinated.get(aan.keys) > 0) | (coordinated.get(reverse) > 0),
        ~(flexible | rigid),
        (documents.get(aan.keys) < limits.min_documents)
        | (flexible & (documents.get(reverse) < limits.min_documents)),
    ]
    failed = np.select(failures, list(range(len(failures))), -1).astype(np.int8)
    return Verdicts(failed, flexible & (failed < 0), rigid & (failed < 0))


def estimate_growth(
    phrases: Candidates, settings: Vocabulary, tokens: int, judged_tokens: int, many_documents: bool
) -> list[dict[str, int]]:
    """Return the table `growth`: how many AANs would be kept in smaller corpora, smallest first.

    The corpus is halved repeatedly by binomial thinning, which keeps each use with probability one
    half. After each halving the thresholds are scaled and the AANs are judged again.
    """
    random = np.random.default_rng(0)
    aan, an, coordinated = phrases.aan, phrases.an, phrases.coordinated
    rows: list[dict[str, int]] = []
    for _ in range(_HALVINGS + 1):
        limits = Thresholds.in_force(settings, tokens, judged_tokens, many_documents)
        # We assume that a phrase's remaining uses are spread over as many documents as possible.
        document_counts = phrases.documents.get(aan.keys)
        documents = Tally(
            aan.keys, np.minimum(document_counts, aan.counts) if rows else document_counts
        )
        verdicts = judge(aan, documents, an, coordinated, phrases.commonest, limits)
        flexible, rigid = int(verdicts.flexible.sum()), int(verdicts.rigid.sum())
        rows.append({"tokens": tokens, "flexible": flexible, "rigid": rigid})
        thinned_aan = _halved(aan, random)
        # Each use of an AAN is also a use of its inner AN, so the two are dropped together. Only
        # the AN's other uses are thinned separately.
        other_uses = Tally(an.keys, (an.counts - _inner_counts(aan, an)).clip(min=0))
        an_counts = _halved(other_uses, random).get(an.keys) + _inner_counts(thinned_aan, an)
        aan, an, coordinated = thinned_aan, Tally(an.keys, an_counts), _halved(coordinated, random)
        tokens, judged_tokens = tokens // 2, judged_tokens // 2
    return rows[::-1]


def _inner_counts(aan: Tally, an: Tally) -> Integers:
    """Return, for each AN, how many of its uses are the inner part of an AAN."""
    return Tally.of(key(*split(aan.keys, 3)[1:]), aan.counts).get(an.keys)


def _halved(phrases: Tally, random: np.random.Generator) -> Tally:
    """Keep each use with probability one half, and drop the phrases that have none left."""
    counts = random.binomial(phrases.counts, 0.5)
    return Tally(phrases.keys, counts).where(counts > 0)
