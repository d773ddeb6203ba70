"""The order model that ships in the package, for use without a study."""

from functools import cache
from importlib import resources

import numpy as np

from aanspark.errors import InputError
from aanspark.language.loading import DEFAULT, load_language
from aanspark.ordering.packing import unpacked
from aanspark.ordering.predictor import Predictor


@cache
def builtin_predictor(code: str = DEFAULT) -> Predictor:
    language = load_language(code)
    file = resources.files(__package__).joinpath("shipped").joinpath(f"{code}.npz")
    if language.code != code or not file.is_file():
        raise InputError(
            f"There is no built-in order model for {language.name}. Make a study of a corpus with "
            "`aanspark run`, and name its folder."
        )
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        return Predictor.of(unpacked(stored), language)
