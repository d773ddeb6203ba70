"""Which AANs are flexible, which rigid and which left out. Words are integers here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.tallies import Tally, key, split
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack

Integers = NDArray[np.int64]

PAPER_TOKENS = 2.8e9
MANY_DOCUMENTS = 10


def has_many_documents(read: Mapping[str, Any]) -> bool:
    """From the facts of `tokenize`. A file that is most of the corpus is itself many texts."""
    return read["documents"] >= MANY_DOCUMENTS and 2 * read["longest_document"] < read["tokens"]


@dataclass(frozen=True)
class Thresholds:
    an_min: float
    part_min: float
    flexible_above: float
    rigid_above: float
    rigid_below: float
    min_documents: int = 1

    @classmethod
    def in_force(
        cls, settings: Vocabulary, tokens: int, judged: int | None = None, many: bool = False
    ) -> "Thresholds":
        """The paper's, scaled to a smaller corpus, but for those that the user has set.

        `judged` is the number of tokens on which order is judged, if that is not all of them.
        `many` says whether the corpus is one of many documents.
        """
        whole, scale = (
            min(1.0, math.sqrt(size / PAPER_TOKENS)) for size in (tokens, judged or tokens)
        )
        scaled = cls(
            an_min=max(100 * whole, 3),
            part_min=10 * scale,
            flexible_above=10 * scale,
            rigid_above=max(20 * scale, 1),
            rigid_below=max(200 * scale, 20),
            min_documents=1 + many,
        )
        given = {field.name: getattr(settings, field.name) for field in fields(cls)}
        return replace(scaled, **{name: v for name, v in given.items() if v is not None})


class Verdicts(NamedTuple):
    failed: NDArray[np.int8]
    """For each AAN the place in `aan_filters` of the first filter that it fails, or -1."""
    flexible: NDArray[np.bool_]
    rigid: NDArray[np.bool_]


def aan_filters(stack: Stack, limits: Thresholds, commonest: int, evidence: str) -> dict[str, str]:
    """Each filter's name, and what it asks of an AAN."""
    unit = "distinct sentences" if evidence == "sentences" else "uses"
    filters = {
        "distinct_adjectives": "The two adjectives differ",
        "rare_parts": f"AxN and AyN each have at least {limits.part_min:.4g} {unit}",
        "idioms": f"Neither AxN nor AyN is among the {commonest:,} commonest ANs",
        "coordination": "The triple is never coordinated, in either order",
        "order": (
            f"Flexible (over {limits.flexible_above:.4g} {unit} in both orders) or rigid "
            f"(over {limits.rigid_above:.4g} and under {limits.rigid_below:.4g}, "
            "never reversed)"
        ),
    }
    if limits.min_documents > 1:
        filters["documents"] = f"Each order is in at least {limits.min_documents} documents"
    return {name: stack.worded(asked) for name, asked in filters.items()}


def judge(
    aan: Tally,
    documents: Tally,
    an: Tally,
    coordinated: Tally,
    commonest: Integers,
    limits: Thresholds,
) -> Verdicts:
    """`documents` has the number of documents of each AAN."""
    first, second, noun = split(aan.keys, 3)
    outer, inner, reverse = key(first, noun), key(second, noun), key(second, first, noun)
    reversed_count = aan.get(reverse)
    flexible = np.minimum(aan.counts, reversed_count) > limits.flexible_above
    rigid = (limits.rigid_above < aan.counts) & (aan.counts < limits.rigid_below)
    rigid &= reversed_count == 0
    failures = [
        first == second,
        np.minimum(an.get(outer), an.get(inner)) < limits.part_min,
        np.isin(outer, commonest) | np.isin(inner, commonest),
        (coordinated.get(aan.keys) > 0) | (coordinated.get(reverse) > 0),
        ~(flexible | rigid),
        (documents.get(aan.keys) < limits.min_documents)
        | (flexible & (documents.get(reverse) < limits.min_documents)),
    ]
    failed = np.select(failures, list(range(len(failures))), -1).astype(np.int8)
    return Verdicts(failed, flexible & (failed < 0), rigid & (failed < 0))
