"""Cosines that are made from word vectors alone. A phrase has a corpus vector only in an order
that is attested, and an AN's vector holds the sentences in which it is the inner one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.errors import InputError
from aanspark.composition import MODELS, Model, Words
from aanspark.composition.stored import load_model, model_names
from aanspark.replication.measures import VECTOR_MEASURES, composed_measures
from aanspark.settings.shapes import STACKS
from aanspark.space.stored import StoredSpace
from aanspark.space.weighting import inverse
from aanspark.study.folder import StudyFolder
from aanspark.variation.regression.numbered import Rows, Uses

_CELLS_AT_ONCE = 200_000
_SLOTS = {"a": "adj", "b": "adj", "noun": "noun"}


def neutral_model(study: StudyFolder, name: str | None) -> Model | None:
    """One with no parameters for single words. By default `mult`, which learns nothing at all, or
    else the first that the study has, if any."""
    neutral = sorted((n for n in MODELS if not MODELS[n].learns_words), key="mult".__ne__)
    if name is None:
        fitted = model_names(study) if study.has("composition") else []
        return next((load_model(study, n) for n in neutral if n in fitted), None)
    if name not in neutral:
        raise InputError(
            f"--model {name}: choose from {', '.join(neutral)}. Any other would give the "
            "order away, since it learns from the phrases themselves."
        )
    return load_model(study, name)


class Cosines:
    def __init__(self, uses: Uses, words: pa.Array, model: Model | None) -> None:
        space = StoredSpace(uses.study)
        # Neither adjective of an ANA is known to be the inner one.
        self._model = None if uses.name == "ana" else model
        self._stack = STACKS.get(uses.name, space.stack)
        self._rows, ids, items = {}, list[int](), space.vocabulary
        for pos in ("adj", "noun"):
            core = items.filter(
                pc.and_(pc.equal(items["role"], "core"), pc.equal(items["kind"], pos))
            )
            places = index_of(words, core["item"].combine_chunks())
            self._rows[pos] = np.where(places < 0, -1, places + len(ids))
            ids += core["id"].to_pylist()
        self._vectors = space.vectors(ids)
        self._units = self._vectors * inverse(np.linalg.norm(self._vectors, axis=1))[:, None]
        self._step = max(_CELLS_AT_ONCE // max(space.dimensions, 1), 1)

    def with_noun(self, words: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        found = np.full(len(words), np.nan)
        own, others = self._rows["adj"][words], self._rows["noun"][nouns]
        for rows in self._blocks((own >= 0) & (others >= 0)):
            products = self._units[own[rows]] * self._units[others[rows]]
            found[rows] = products.sum(axis=1, dtype=np.float64)
        return found

    def composed(self, phrases: Rows) -> Rows:
        """The paper's measures of both orders, whichever was written."""
        if self._model is None:
            return {}
        ids = [self._rows[pos][phrases[slot]] for slot, pos in _SLOTS.items()]
        distinct, places = np.unique(np.column_stack(ids), axis=0, return_inverse=True)
        names = [f"{order}_{measure}" for order in ("ab", "ba") for measure in VECTOR_MEASURES]
        found = {name: np.full(len(distinct), np.nan) for name in names}
        for rows in self._blocks(distinct.min(axis=1) >= 0):
            a, b, noun = (Words([""] * len(at), self._vectors[at]) for at in distinct[rows].T)
            _, *both = composed_measures(self._model, *self._stack.turned(a, b), noun)
            for order, measures in zip(("ab", "ba"), both, strict=True):
                for measure, values in measures.items():
                    found[f"{order}_{measure}"][rows] = values
        return {name: values[places.ravel()] for name, values in found.items()}

    def _blocks(self, usable: np.ndarray) -> list[np.ndarray]:
        rows = np.flatnonzero(usable)
        return [rows[start : start + self._step] for start in range(0, len(rows), self._step)]
