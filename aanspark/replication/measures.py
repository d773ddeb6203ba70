"""The measures of an AAN, Ax Ay N: how near it lies to its parts, and `delta_pmi`.

Ax is the outer adjective and Ay the inner, so all of this holds of an NAA, N Ay Ax, too.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aanspark.composition import Model, Words
from aanspark.composition.stored import stored_words
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace


class Parts(NamedTuple):
    """The vectors of some AANs and of their parts, a row for each AAN."""

    aan: np.ndarray
    ax: np.ndarray
    ay: np.ndarray
    n: np.ndarray
    axn: np.ndarray
    ayn: np.ndarray


VECTOR_MEASURES: dict[str, Callable[[Parts], np.ndarray]] = {
    "cos_ax": lambda parts: similarity(parts.aan, parts.ax),
    "cos_ay": lambda parts: similarity(parts.aan, parts.ay),
    "cos_n": lambda parts: similarity(parts.aan, parts.n),
    "cos_axn": lambda parts: similarity(parts.aan, parts.axn),
    "cos_ayn": lambda parts: similarity(parts.aan, parts.ayn),
}
"""Each is taken of the corpus's vectors and of every model's."""


def vector_measures(parts: Parts) -> dict[str, np.ndarray]:
    return {name: measure(parts) for name, measure in VECTOR_MEASURES.items()}


def composed_measures(
    model: Model, outer: Words, inner: Words, noun: Words
) -> tuple[np.ndarray, dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The composed vectors of some AANs, their measures, and those of the reverse order."""
    ax, ay = model.adjective_vectors(outer), model.adjective_vectors(inner)
    axn, ayn = model.compose([outer], noun), model.compose([inner], noun)
    own = Parts(model.compose([outer, inner], noun), ax, ay, noun.vectors, axn, ayn)
    reverse = Parts(model.compose([inner, outer], noun), ay, ax, noun.vectors, ayn, axn)
    return own.aan, vector_measures(own), vector_measures(reverse)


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
    """The ids of Ax, Ay, N, AxN and AyN, in the order of `Parts`, from the written order."""
    outer, inner = space.stack.turned(first, second)
    return [
        space.word(outer, "adj"),
        space.word(inner, "adj"),
        space.word(noun, "noun"),
        space.phrase(outer, noun),
        space.phrase(inner, noun),
    ]


def aan_cosines(
    space: StoredSpace, models: Mapping[str, Model], first: str, second: str, noun: str
) -> dict[str, dict[str, float]]:
    """The cosines of any AAN, by model. `corp` is there if it and its parts have corpus vectors,
    and a model if it knows both adjectives."""
    found = {}
    ids = [space.phrase(first, second, noun), *part_ids(space, first, second, noun)]
    known = [row for row in ids if row is not None]
    if known == ids:
        cosines = vector_measures(Parts(*space.vectors(known)[:, None]))
        found["corp"] = {measure: float(values[0]) for measure, values in cosines.items()}
    ax, ay = (stored_words(space, [word], "adj") for word in space.stack.turned(first, second))
    n = stored_words(space, [noun], "noun")
    for name, model in models.items():
        if model.knows(first) and model.knows(second):
            cosines = composed_measures(model, ax, ay, n)[1]
            found[name] = {measure: float(values[0]) for measure, values in cosines.items()}
    return found
