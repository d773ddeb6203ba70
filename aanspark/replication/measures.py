"""The measures of an AAN: its cosines with its parts, and its adjectives' ties to the noun.

As in the paper, an AAN is written Ax Ay N. Ax is the outer adjective and Ay is the inner one, next
to the noun. AxN and AyN are the phrases of one adjective and the noun. In *nice old house*, Ax is
*nice* and AyN is *old house*. Everything here also holds of adjectives after the noun, N Ay Ax.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aanspark.composition import Model, Words
from aanspark.composition.stored import stored_words
from aanspark.space.similarity import similarity
from aanspark.space.stored import StoredSpace


class AANVectors(NamedTuple):
    """The vectors of some AANs and of their parts. Each array has a row for each AAN."""

    aan: np.ndarray
    ax: np.ndarray
    ay: np.ndarray
    n: np.ndarray
    axn: np.ndarray
    ayn: np.ndarray


VECTOR_MEASURES: dict[str, Callable[[AANVectors], np.ndarray]] = {
    "cos_ax": lambda parts: similarity(parts.aan, parts.ax),
    "cos_ay": lambda parts: similarity(parts.aan, parts.ay),
    "cos_n": lambda parts: similarity(parts.aan, parts.n),
    "cos_axn": lambda parts: similarity(parts.aan, parts.axn),
    "cos_ayn": lambda parts: similarity(parts.aan, parts.ayn),
}
"""The measures that are taken of the corpus's vectors and of every model's."""


def vector_measures(parts: AANVectors) -> dict[str, np.ndarray]:
    """Return each of `VECTOR_MEASURES`, as an array with a value for each AAN."""
    return {name: measure(parts) for name, measure in VECTOR_MEASURES.items()}


def composed_measures(
    model: Model, outer: Words, inner: Words, noun: Words
) -> tuple[np.ndarray, dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the model's vectors of some AANs, their measures, and the reverse order's measures."""
    ax, ay = model.adjective_vectors(outer), model.adjective_vectors(inner)
    axn, ayn = model.compose([outer], noun), model.compose([inner], noun)
    given = AANVectors(model.compose([outer, inner], noun), ax, ay, noun.vectors, axn, ayn)
    reverse = AANVectors(model.compose([inner, outer], noun), ay, ax, noun.vectors, ayn, axn)
    return given.aan, vector_measures(given), vector_measures(reverse)


def delta_pmi(*, axn: ArrayLike, ayn: ArrayLike, ax: ArrayLike, ay: ArrayLike) -> np.ndarray:
    """Return PMI(Ax, N) - PMI(Ay, N), where PMI is pointwise mutual information.

    It is negative if the inner adjective is the more strongly tied to the noun. The arguments are
    counts above zero. The noun's count and the size of the corpus cancel out.
    """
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
    """Return `delta_pmi` without the uses that come from the AAN itself or from its reverse.

    Every use of Ax Ay N is also a use of AyN, and every use of its reverse is one of AxN, so
    `delta_pmi` partly measures the very order that it should predict. Here the counts `aan` and
    `reverse` are subtracted, and half a use is added to keep the logarithms finite.
    """
    free_axn, free_ayn = np.subtract(axn, reverse) + 0.5, np.subtract(ayn, aan) + 0.5
    return delta_pmi(axn=free_axn, ayn=free_ayn, ax=ax, ay=ay)


def part_ids(space: StoredSpace, first: str, second: str, noun: str) -> list[int | None]:
    """Return the ids of Ax, Ay, N, AxN and AyN, with None for any that the vocabulary lacks.

    `first` and `second` are in written order.
    """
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
    """Return the vector measures of one AAN, which need not occur, by model and by measure.

    The result has `corp` if the AAN and all its parts have corpus vectors, and it has each model
    that knows both adjectives.
    """
    by_model = {}
    ids = [space.phrase(first, second, noun), *part_ids(space, first, second, noun)]
    present_ids = [row for row in ids if row is not None]
    if present_ids == ids:
        cosines = vector_measures(AANVectors(*space.vectors(present_ids)[:, None]))
        by_model["corp"] = {measure: float(values[0]) for measure, values in cosines.items()}
    ax, ay = (stored_words(space, [word], "adj") for word in space.stack.turned(first, second))
    n = stored_words(space, [noun], "noun")
    for name, model in models.items():
        if model.knows(first) and model.knows(second):
            _, cosines, _ = composed_measures(model, ax, ay, n)
            by_model[name] = {measure: float(values[0]) for measure, values in cosines.items()}
    return by_model
