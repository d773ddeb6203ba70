"""The kept AANs of a study, and their measures.

An AAN is kept if it passed the vocabulary's frequency thresholds and was classed as flexible or
rigid. `kept_aans` lists them, `obstacle` finds those that cannot be measured, and `measure` does
the rest. `distinct_triples` then prepares the comparison that controls for frequency. The names Ax,
Ay, AxN and AyN are explained in `measures`.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aanspark.composition import Model
from aanspark.composition.stored import stored_words
from aanspark.replication.jackknife import Clusters
from aanspark.replication.measures import (
    AANVectors,
    composed_measures,
    delta_pmi,
    delta_pmi_free,
    part_ids,
    vector_measures,
)
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace

Triple = tuple[str, str, str]
"""The first adjective, the second adjective and the noun."""
Key = tuple[str, str]
"""The names of a model and a measure. The model `corp` stands for the corpus itself."""

_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class AAN:
    """A phrase of two adjectives and a noun. `first` and `second` are in written order."""

    id: int
    """Its row in the vocabulary."""
    first: str
    second: str
    noun: str
    order_class: str
    """Either `flexible` or `rigid`. It is empty for a triple of the graded tests."""
    count: int
    reverse_count: int
    """The count of the same words with the adjectives swapped."""

    @property
    def triple(self) -> Triple:
        return self.first, self.second, self.noun

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.first, self.second))


def clusters_of(aans: list[AAN]) -> Clusters:
    """Find which of the AANs share adjectives or nouns, as the robust tests need to know."""
    return Clusters.of([aan.pair for aan in aans], [aan.noun for aan in aans])


@dataclass(frozen=True)
class Measured:
    """Some AANs and their measures. Each array has a value for each AAN."""

    aans: list[AAN]
    attested: dict[Key, np.ndarray]
    """The measures of the order in which the AAN occurs."""
    reversed: dict[Key, np.ndarray]
    """The measures of the reverse order. Only those that need no corpus vector of it are here."""
    approximation: dict[str, np.ndarray]
    """For each model, the cosine between its composed vector and the corpus's vector."""

    @property
    def flexible(self) -> np.ndarray:
        return np.array([aan.order_class == "flexible" for aan in self.aans], bool)

    def where(self, keep: np.ndarray) -> "Measured":
        """Return the AANs for which the boolean array `keep` is true."""
        return Measured(
            [self.aans[row] for row in np.flatnonzero(keep)],
            {key: values[keep] for key, values in self.attested.items()},
            {key: values[keep] for key, values in self.reversed.items()},
            {key: values[keep] for key, values in self.approximation.items()},
        )


def kept_aans(space: StoredSpace) -> list[AAN]:
    """Return the vocabulary's flexible and rigid AANs."""
    names = ("first", "second", "noun", "order_class", "count")
    items = zip(*map(space.column, names), strict=True)
    aans = []
    for row, (first, second, noun, order_class, count) in enumerate(items):
        if order_class is not None:
            # A flexible AAN's reverse is kept too, and a rigid one's never occurs.
            reverse = space.phrase(second, first, noun)
            reverse_count = 0 if reverse is None else space.column("count")[reverse]
            aans.append(AAN(row, first, second, noun, order_class, count, reverse_count))
    return aans


def obstacle(space: StoredSpace, models: Mapping[str, Model], aan: AAN) -> str | None:
    """Return the reason why the AAN cannot be measured under every model, or None if it can."""
    if not space.filled[aan.id]:
        return "its corpus vector is empty"
    if not all(part is not None and space.filled[part] for part in part_ids(space, *aan.triple)):
        return "a part's corpus vector is empty"
    for name, model in models.items():
        if not (model.knows(aan.first) and model.knows(aan.second)):
            return space.stack.worded(f"an adjective has too few training ANs for {name}")
    return None


def measure(space: StoredSpace, models: Mapping[str, Model], aans: list[AAN]) -> Measured:
    """Take every measure of the AANs, none of which may have an `obstacle`."""
    batch_size = max(1, _CELLS_AT_ONCE // space.dimensions)
    # Even with no AANs there is one batch, so that every measure gets its empty array.
    batches = [
        _measure_batch(space, models, aans[start : start + batch_size])
        for start in range(0, max(len(aans), 1), batch_size)
    ]

    def joined(field: str) -> dict:
        pieces = defaultdict(list)
        for batch in batches:
            for key, values in getattr(batch, field).items():
                pieces[key].append(values)
        return {key: np.concatenate(values) for key, values in pieces.items()}

    return Measured(aans, joined("attested"), joined("reversed"), joined("approximation"))


def _measure_batch(space: StoredSpace, models: Mapping[str, Model], aans: list[AAN]) -> Measured:
    measured = Measured(aans, {}, {}, {})
    corpus_vectors = space.matrix[[aan.id for aan in aans]]
    # The five rows hold the ids of Ax, Ay, N, AxN and AyN.
    parts = np.array([part_ids(space, *aan.triple) for aan in aans], np.int64).reshape(-1, 5).T
    for name, values in vector_measures(AANVectors(corpus_vectors, *space.matrix[parts])).items():
        measured.attested["corp", name] = values

    first = stored_words(space, [aan.first for aan in aans], "adj")
    second = stored_words(space, [aan.second for aan in aans], "adj")
    outer, inner = space.stack.turned(first, second)
    noun = stored_words(space, [aan.noun for aan in aans], "noun")
    for name, model in models.items():
        composed, cosines, reverse_cosines = composed_measures(model, outer, inner, noun)
        measured.approximation[name] = similarity(composed, corpus_vectors)
        measured.attested.update({(name, key): values for key, values in cosines.items()})
        measured.reversed.update({(name, key): values for key, values in reverse_cosines.items()})

    ax, ay, _, axn, ayn = np.array(space.column("count"))[parts]
    part_counts = {"ax": ax, "ay": ay, "axn": axn, "ayn": ayn}
    counts, reverse_counts = [aan.count for aan in aans], [aan.reverse_count for aan in aans]
    for name, values in (
        ("delta_pmi", delta_pmi(**part_counts)),
        ("delta_pmi_free", delta_pmi_free(**part_counts, aan=counts, reverse=reverse_counts)),
    ):
        measured.attested["corp", name] = values
        measured.reversed["corp", name] = -values
    return measured


@dataclass(frozen=True)
class DistinctTriples:
    """The input of the controlled comparison: each set of three words once, in its commoner order.

    The paper's comparison counts a flexible triple twice, once in each order, and does not allow
    for the different frequencies of the two classes.
    """

    measured: Measured
    covariates: np.ndarray
    """The frequencies that the tests hold fixed, with a row for each triple."""

    @property
    def columns(self) -> dict[Key, np.ndarray]:
        """The values to test, which include each model's approximation.

        `delta_pmi` is left out. An order's own uses lower it, so choosing the commoner order would
        bias it. `delta_pmi_free` has no such bias, but where an order is commoner only by luck,
        its sign is arbitrary, and that draws the flexible triples' mean towards 0. So its absolute
        value, which does not depend on the order, is tested too, as `pmi_gap`.
        """
        attested = self.measured.attested
        columns = {key: values for key, values in attested.items() if key[1] != "delta_pmi"}
        columns["corp", "pmi_gap"] = np.abs(columns["corp", "delta_pmi_free"])
        for model, cosines in self.measured.approximation.items():
            columns[model, "approximation"] = cosines
        return columns


def distinct_triples(
    space: StoredSpace, measured: Measured, evidence: str, part_min: float
) -> DistinctTriples:
    """Choose the AAN that represents each triple, and find its frequencies.

    `evidence` names the vocabulary's column of counts that decides on order. `part_min` is the
    least such count that the vocabulary required of an AAN's AxN.
    """
    uses, measured_ids = space.column(evidence), {aan.id for aan in measured.aans}

    def represents_its_triple(aan: AAN) -> bool:
        reverse = space.phrase(aan.second, aan.first, aan.noun)
        outer, inner = space.stack.turned(aan.first, aan.second)
        axn = space.phrase(outer, aan.noun)
        if reverse is None or axn is None:
            return True
        # Every use of the reverse, Ay Ax N, is also a use of AxN. A rigid AAN's AxN reached the
        # threshold without such help, so the same is required of a flexible one's.
        if uses[axn] - uses[reverse] < part_min:
            return False
        if uses[aan.id] != uses[reverse]:
            return uses[aan.id] > uses[reverse]
        return reverse not in measured_ids or wins_the_toss(outer, inner, aan.noun)

    chosen = measured.where(np.array([represents_its_triple(aan) for aan in measured.aans], bool))
    return DistinctTriples(chosen, frequencies_of(space, chosen.aans))


def frequencies_of(space: StoredSpace, aans: list[AAN]) -> np.ndarray:
    """Return the `frequency_covariates` of some AANs."""
    ids = [[aan.id, *part_ids(space, *aan.triple)[:3]] for aan in aans]  # AAN, Ax, Ay, N.
    counts = np.array(space.column("count"))[np.array(ids, np.int64).reshape(-1, 4)]
    return frequency_covariates(*counts.T)


def wins_the_toss(first: str, second: str, noun: str) -> bool:
    """Break a tie between a triple's two orders: return true for exactly one of them.

    A hash decides, so the choice is repeatable but unrelated to spelling, frequency or meaning.
    """
    this_order = hashlib.sha256(f"{first}\n{second}\n{noun}".encode()).digest()
    other_order = hashlib.sha256(f"{second}\n{first}\n{noun}".encode()).digest()
    return this_order < other_order


def frequency_covariates(
    aan: np.ndarray, ax: np.ndarray, ay: np.ndarray, n: np.ndarray
) -> np.ndarray:
    """Return the four covariates, as columns, from the counts of some AANs and of their words.

    The AAN's log count also enters squared, because a vector gains less from each further use. The
    two adjectives share one column, since which of them is the commoner is part of what is tested.
    """
    return np.column_stack([np.log(aan), np.log(aan) ** 2, np.log(ax) + np.log(ay), np.log(n)])
