"""The measures of an AAN, Ax Ay N: how near it lies to its parts, and `delta_pmi`."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from aanspark.analysis.paper import COSINES
from aanspark.composition import Model, Words
from aanspark.composition.stored import stored_words
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace


def composed_measures(
    model: Model, first: Words, second: Words, noun: Words
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The composed vectors of some AANs, and their cosines with their parts."""
    aans = model.compose([first, second], noun)
    parts = (
        model.adjective_vectors(first),
        model.adjective_vectors(second),
        noun.vectors,
        model.compose([first], noun),
        model.compose([second], noun),
    )
    return aans, {name: similarity(aans, part) for name, part in zip(COSINES, parts, strict=True)}


def delta_pmi(*, axn: ArrayLike, ayn: ArrayLike, ax: ArrayLike, ay: ArrayLike) -> np.ndarray:
    """PMI(Ax, N) - PMI(Ay, N), from counts above zero. The noun's count cancels out."""
    return np.log(np.divide(axn, ax)) - np.log(np.divide(ayn, ay))


def delta_pmi_free(
    *,
    axn: ArrayLike,
    ayn: ArrayLike,
    ax: ArrayLike,
    ay: ArrayLike,
    aan: ArrayLike,
    reverse: ArrayLike,
) -> np.ndarray:
    """`delta_pmi` without the ANs that lie inside the AAN itself (AyN) or its reverse (AxN)."""
    free_axn, free_ayn = np.subtract(axn, reverse) + 0.5, np.subtract(ayn, aan) + 0.5
    return delta_pmi(axn=free_axn, ayn=free_ayn, ax=ax, ay=ay)


def part_ids(space: StoredSpace, first: str, second: str, noun: str) -> list[int | None]:
    """The ids of Ax, Ay, N, AxN and AyN, in the order of `COSINES`."""
    return [
        space.word(first, "adj"),
        space.word(second, "adj"),
        space.word(noun, "noun"),
        space.phrase(first, noun),
        space.phrase(second, noun),
    ]


def aan_cosines(
    space: StoredSpace, models: Mapping[str, Model], first: str, second: str, noun: str
) -> dict[str, dict[str, float]]:
    """The cosines of any AAN, by model. `corp` is there if the AAN has a corpus vector, and a
    model if it knows both adjectives."""
    found = {}
    if (row := space.phrase(first, second, noun)) is not None:
        parts = dict(zip(COSINES, part_ids(space, first, second, noun), strict=True))
        ids = {name: part for name, part in parts.items() if part is not None}
        vectors = space.vectors([row, *ids.values()])
        found["corp"] = dict(zip(ids, similarity(vectors[0], vectors[1:]).tolist(), strict=True))
    ax, ay = stored_words(space, [first], "adj"), stored_words(space, [second], "adj")
    n = stored_words(space, [noun], "noun")
    for name, model in models.items():
        if model.knows(first) and model.knows(second):
            _, cosines = composed_measures(model, ax, ay, n)
            found[name] = {measure: float(values[0]) for measure, values in cosines.items()}
    return found
