"""Fitted models as `.npz` files, and their words' vectors from a study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from aanspark.base.errors import InputError
from aanspark.composition import MODELS, Model, Words
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder, reading
from aanspark.study.output import StageOutput

_KEPT_BYTES = 200 << 20  # Of each model. A stage uses each adjective's arrays several times.


def save_model(output: StageOutput, name: str, model: Model) -> None:
    with output.file(f"models/{name}.npz").create() as stream:
        # The name also keeps `mult`'s archive from being empty, which Arrow's files cannot open.
        arrays: dict[str, Any] = {"model": name, **model.to_arrays()}
        np.savez(stream, **arrays)


def model_names(study: StudyFolder) -> list[str]:
    """The models that were fitted, in the order of the tables."""
    return [name for name in MODELS if name in study.facts("composition")["models"]]


def load_model(study: StudyFolder, name: str) -> Model:
    """The file stays open, and an adjective's matrix is read when it is first used."""
    if name not in model_names(study):
        reason = study.facts("composition")["skipped"].get(name, "")
        names = ", ".join(model_names(study)) or "none"
        raise InputError(f"{study.root} has no model {name!r}; it has {names}. {reason}".strip())
    file = study.file("composition", f"models/{name}.npz")

    kept: dict[str, np.ndarray] = {}

    class Archive(NpzFile):
        room = _KEPT_BYTES

        def __getitem__(self, key: str) -> Any:
            if key in kept:
                return kept[key]
            with study.unchanged(), reading(file):
                array = super().__getitem__(key)
            if array.nbytes <= self.room:
                array.flags.writeable = False
                kept[key], self.room = array, self.room - array.nbytes
            return array

    with study.unchanged(), reading(file):
        return MODELS[name].from_arrays(Archive(file.open(), allow_pickle=False))


def load_models(study: StudyFolder) -> dict[str, Model]:
    return {name: load_model(study, name) for name in model_names(study)}


def stored_words(space: StoredSpace, lemmas: Sequence[str], word_class: str) -> Words:
    ids = []
    for lemma in lemmas:
        row = space.word(lemma, word_class)
        if row is None:
            raise InputError(f"The study has no vector for {lemma!r} as {word_class}.")
        ids.append(row)
    return Words(lemmas, space.vectors(ids))


def compose_phrase(space: StoredSpace, model: Model, lemmas: Sequence[str]) -> np.ndarray:
    """The vector of any number of adjectives and then a noun."""
    for adjective in lemmas[:-1]:
        if not model.knows(adjective):
            raise InputError(
                f"{adjective!r} has too few training ANs for a matrix. Use another model."
            )
    adjectives = stored_words(space, lemmas[:-1], "adj")
    places = [
        Words([a], v[None]) for a, v in zip(adjectives.lemmas, adjectives.vectors, strict=True)
    ]
    return model.compose(places, stored_words(space, lemmas[-1:], "noun"))[0]
