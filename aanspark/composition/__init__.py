"""Models that make a phrase's vector from its words."""

from aanspark.composition.matrices import FullAdditive, LexicalFunction
from aanspark.composition.model import Examples, Model, Words
from aanspark.composition.pooled import Pooled
from aanspark.composition.regression import Regression
from aanspark.composition.simple import Dilation, Multiplicative, WeightedAdditive

MODELS: dict[str, type[Model]] = {
    "wadd": WeightedAdditive,
    "fadd": FullAdditive,
    "mult": Multiplicative,
    "lfm": LexicalFunction,
    "dilation": Dilation,
    "pooled": Pooled,
}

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
]
