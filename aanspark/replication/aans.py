"""The kept AANs of a study: which can be compared, and all their measures."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from aanspark.composition import Model
from aanspark.composition.stored import stored_words
from aanspark.replication.jackknife import Sharing
from aanspark.replication.measures import (
    Parts,
    composed_measures,
    delta_pmi,
    delta_pmi_free,
    part_ids,
    vector_measures,
)
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace

Triple = tuple[str, str, str]
Key = tuple[str, str]
"""A model and a measure."""

_CELLS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class AAN:
    id: int
    first: str
    second: str
    noun: str
    order_class: str
    count: int
    reverse_count: int

    @property
    def triple(self) -> Triple:
        return self.first, self.second, self.noun

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.first, self.second))


def sharing(aans: list[AAN]) -> Sharing:
    return Sharing.of([aan.pair for aan in aans], [aan.noun for aan in aans])


@dataclass(frozen=True)
class Measured:
    """Each array has a value for each of `aans`."""

    aans: list[AAN]
    attested: dict[Key, np.ndarray]
    reversed: dict[Key, np.ndarray]
    """The measures that the other order has without occurring."""
    approximation: dict[str, np.ndarray]
    """By model, the cosine of the composed with the corpus vector."""

    @property
    def flexible(self) -> np.ndarray:
        return np.array([aan.order_class == "flexible" for aan in self.aans], bool)

    def where(self, keep: np.ndarray) -> "Measured":
        return Measured(
            [self.aans[row] for row in np.flatnonzero(keep)],
            {key: values[keep] for key, values in self.attested.items()},
            {key: values[keep] for key, values in self.reversed.items()},
            {key: values[keep] for key, values in self.approximation.items()},
        )


def kept_aans(space: StoredSpace) -> list[AAN]:
    names = ("first", "second", "noun", "order_class", "count")
    aans = []
    for row, (first, second, noun, order_class, count) in enumerate(
        zip(*map(space.column, names), strict=True)
    ):
        if order_class is not None:
            # A flexible AAN's reverse is kept too, and a rigid one's never occurs.
            reverse = space.phrase(second, first, noun)
            reverse_count = 0 if reverse is None else space.column("count")[reverse]
            aans.append(AAN(row, first, second, noun, order_class, count, reverse_count))
    return aans


def obstacle(space: StoredSpace, models: Mapping[str, Model], aan: AAN) -> str | None:
    """Why the AAN cannot be measured under every model, if it cannot."""
    if not space.filled[aan.id]:
        return "its corpus vector is empty"
    if not all(part is not None and space.filled[part] for part in part_ids(space, *aan.triple)):
        return "a part's corpus vector is empty"
    for name, model in models.items():
        if not (model.knows(aan.first) and model.knows(aan.second)):
            return space.stack.worded(f"an adjective has too few training ANs for {name}")
    return None


def measure(space: StoredSpace, models: Mapping[str, Model], aans: list[AAN]) -> Measured:
    """All measures of AANs that meet no `obstacle`."""
    step = max(1, _CELLS_AT_ONCE // space.dimensions)
    batches = [
        _measure_batch(space, models, aans[start : start + step])
        for start in range(0, max(len(aans), 1), step)
    ]

    def joined(part: str) -> dict:
        pieces = defaultdict(list)
        for batch in batches:
            for key, values in getattr(batch, part).items():
                pieces[key].append(values)
        return {key: np.concatenate(values) for key, values in pieces.items()}

    return Measured(aans, joined("attested"), joined("reversed"), joined("approximation"))


def _measure_batch(space: StoredSpace, models: Mapping[str, Model], aans: list[AAN]) -> Measured:
    found = Measured(aans, {}, {}, {})
    corpus = space.matrix[[aan.id for aan in aans]]
    parts = np.array([part_ids(space, *aan.triple) for aan in aans], np.int64).reshape(-1, 5).T
    for name, values in vector_measures(Parts(corpus, *space.matrix[parts])).items():
        found.attested["corp", name] = values

    first = stored_words(space, [aan.first for aan in aans], "adj")
    second = stored_words(space, [aan.second for aan in aans], "adj")
    outer, inner = space.stack.turned(first, second)
    noun = stored_words(space, [aan.noun for aan in aans], "noun")
    for name, model in models.items():
        composed, cosines, reverse_cosines = composed_measures(model, outer, inner, noun)
        found.approximation[name] = similarity(composed, corpus)
        found.attested.update({(name, key): values for key, values in cosines.items()})
        found.reversed.update({(name, key): values for key, values in reverse_cosines.items()})

    ax, ay, _, axn, ayn = np.array(space.column("count"))[parts]
    counts = {"ax": ax, "ay": ay, "axn": axn, "ayn": ayn}
    own, reverse = [aan.count for aan in aans], [aan.reverse_count for aan in aans]
    for name, values in (
        ("delta_pmi", delta_pmi(**counts)),
        ("delta_pmi_free", delta_pmi_free(**counts, aan=own, reverse=reverse)),
    ):
        found.attested["corp", name], found.reversed["corp", name] = values, -values
    return found
