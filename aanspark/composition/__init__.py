"""Composition models, which compute the vector of a phrase from the vectors of its words.

An *AN* is an adjective with a noun, and an *AAN* has two adjectives. A model is fitted to the
corpus vectors of ANs, and can then compose phrases with any number of adjectives.

Start with `model`, which has the interface (`Model`) and its inputs (`Words` and `Examples`). The
models are in `simple`, `matrices` and `pooled`; the last two are fitted by `regression`. All of
these work on plain NumPy arrays. `stored` saves and loads the models of a study.
"""

from collections.abc import Collection

from aanspark.base.errors import InputError
from aanspark.composition.matrices import FullAdditive, LexicalFunction
from aanspark.composition.model import Examples, Model, Words
from aanspark.composition.pooled import Pooled
from aanspark.composition.regression import Regression
from aanspark.composition.simple import Dilation, Multiplicative, WeightedAdditive

__all__ = [
    "MODELS",
    "Dilation",
    "Examples",
    "FullAdditive",
    "LexicalFunction",
    "Model",
    "Multiplicative",
    "Pooled",
    "Regression",
    "WeightedAdditive",
    "Words",
    "chosen_models",
]

MODELS: dict[str, type[Model]] = {
    "wadd": WeightedAdditive,
    "fadd": FullAdditive,
    "mult": Multiplicative,
    "lfm": LexicalFunction,
    "dilation": Dilation,
    "pooled": Pooled,
}
"""Every model, by its name in the settings. Tables list the models in this order."""


def chosen_models(names: Collection[str]) -> list[str]:
    """Return the given model `names` without repeats, in the order of `MODELS`.

    An unknown name raises `InputError`, which blames the setting `composition.models`.

    >>> chosen_models(["lfm", "wadd", "lfm"])
    ['wadd', 'lfm']
    """
    if unknown := sorted(set(names) - MODELS.keys()):
        raise InputError(
            f"The setting composition.models names {unknown[0]!r}, which is not a model. "
            f"Choose from: {', '.join(MODELS)}."
        )
    return [name for name in MODELS if name in names]
