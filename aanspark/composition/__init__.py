"""Models that make a phrase's vector from its words."""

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
"""In the order of the tables' rows."""


def chosen_models(names: Collection[str]) -> list[str]:
    """The names in `composition.models`, each once and in the order of the tables."""
    if unknown := sorted(set(names) - MODELS.keys()):
        raise InputError(
            f"The setting composition.models names {unknown[0]!r}, which is no model. "
            f"Choose from: {', '.join(MODELS)}."
        )
    return [name for name in MODELS if name in names]
