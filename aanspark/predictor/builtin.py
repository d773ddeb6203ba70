"""The order model that ships in the package, for use without a study."""

from functools import cache
from importlib import resources

import numpy as np

from aanspark.language.loading import DEFAULT, load_language
from aanspark.predictor.model import Predictor
from aanspark.predictor.storing import unpacked


@cache
def builtin_predictor() -> Predictor:
    """Return the English predictor that ships in the package. It is loaded once per process."""
    file = resources.files(__package__).joinpath("shipped").joinpath(f"{DEFAULT}.npz")
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        return Predictor.of(unpacked(stored), load_language())
