"""Save and load a study's fitted models, and compose phrases from a study's vectors.

Each model is one `.npz` file. The examples here need a finished study in the folder `my-study`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from aanspark.base.errors import InputError
from aanspark.composition import MODELS, Model, Words
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder, reading
from aanspark.study.output import StageOutput

_CACHE_BYTES = 200 << 20
"""How much of each model stays in memory. A stage uses each adjective's arrays several times."""


def save_model(output: StageOutput, name: str, model: Model) -> None:
    """Write a fitted model to `models/NAME.npz`. The `composition` stage calls this.

    Args:
        output: The folder that the stage is writing.
        name: The model's key in `MODELS`.
        model: The fitted model.

    >>> save_model(output, "mult", MODELS["mult"]())  # doctest: +SKIP
    """
    with output.file(f"models/{name}.npz").create() as stream:
        # Storing the name also keeps the archive of `mult`, which has no parameters, from being
        # empty. An empty archive cannot be opened through an Arrow file.
        arrays: dict[str, Any] = {"model": name, **model.to_arrays()}
        np.savez(stream, **arrays)


def model_names(study: StudyFolder) -> list[str]:
    """Return the names of the models that `study` has fitted, in the order of `MODELS`.

    >>> model_names(StudyFolder.open("my-study"))  # doctest: +SKIP
    ['wadd', 'fadd', 'mult', 'lfm', 'pooled']
    """
    return [name for name in MODELS if name in study.facts("composition")["models"]]


def load_model(study: StudyFolder, name: str) -> Model:
    """Return the model of this `name` from `study`, or raise `InputError` if it was not fitted.

    The file stays open, and an adjective's matrix is read only when it is first used.

    >>> load_model(StudyFolder.open("my-study"), "lfm").knows("old")  # doctest: +SKIP
    True
    """
    if name not in model_names(study):
        reason = study.facts("composition")["skipped"].get(name, "")
        names = ", ".join(model_names(study)) or "none"
        raise InputError(f"{study.root} has no model {name!r}; it has {names}. {reason}".strip())
    file = study.file("composition", f"models/{name}.npz")

    cache: dict[str, np.ndarray] = {}

    class CachingArchive(NpzFile):
        """An `.npz` file that caches the arrays it reads, and fails if the study has changed."""

        free_bytes = _CACHE_BYTES

        def __getitem__(self, key: str) -> Any:
            if key in cache:
                return cache[key]
            with study.unchanged(), reading(file):
                array = super().__getitem__(key)
            if array.nbytes <= self.free_bytes:
                array.flags.writeable = False
                cache[key], self.free_bytes = array, self.free_bytes - array.nbytes
            return array

    with study.unchanged(), reading(file):
        return MODELS[name].from_arrays(CachingArchive(file.open(), allow_pickle=False))


def load_models(study: StudyFolder) -> dict[str, Model]:
    """Return every model that `study` has fitted, by name.

    >>> load_models(StudyFolder.open("my-study"))["mult"]  # doctest: +SKIP
    Multiplicative()
    """
    return {name: load_model(study, name) for name in model_names(study)}


def stored_words(space: StoredSpace, lemmas: Sequence[str], word_class: str) -> Words:
    """Return words with their vectors from a study. Raise `InputError` if one has no vector.

    Args:
        space: The study's vectors.
        lemmas: The words to look up.
        word_class: The class of all of them, such as `adj` or `noun`.

    >>> space = StoredSpace(StudyFolder.open("my-study"))  # doctest: +SKIP
    >>> len(stored_words(space, ["big", "old"], "adj").vectors)  # doctest: +SKIP
    2
    """
    ids = []
    for lemma in lemmas:
        row = space.word(lemma, word_class)
        if row is None:
            raise InputError(f"The study has no vector for {lemma!r} as {word_class}.")
        ids.append(row)
    return Words(lemmas, space.vectors(ids))


def compose_phrase(space: StoredSpace, model: Model, lemmas: Sequence[str]) -> np.ndarray:
    """Return the vector that a model gives to one phrase.

    Args:
        space: The study's vectors.
        model: A model that was fitted in that space.
        lemmas: Any number of adjectives, outermost first, and then the noun.

    >>> study = StudyFolder.open("my-study")  # doctest: +SKIP
    >>> space, model = StoredSpace(study), load_model(study, "wadd")  # doctest: +SKIP
    >>> compose_phrase(space, model, ["big", "old", "house"]).ndim  # doctest: +SKIP
    1
    """
    for adjective in lemmas[:-1]:
        if not model.knows(adjective):
            raise InputError(
                f"{adjective!r} is in too few common phrases for lfm to learn it. Use another "
                "model."
            )
    adjectives = stored_words(space, lemmas[:-1], "adj")
    positions = [
        Words([lemma], vector[None])
        for lemma, vector in zip(adjectives.lemmas, adjectives.vectors, strict=True)
    ]
    return model.compose(positions, stored_words(space, lemmas[-1:], "noun"))[0]
