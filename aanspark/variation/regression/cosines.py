"""Cosines for the observations, made from the vectors of single words alone.

The corpus vectors of phrases would leak the outcome. A phrase has one only in an order that is
attested, and the vector of an AN includes the sentences in which its adjective is the inner one of
two. So the vectors of phrases are composed from those of their words, for both orders.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.errors import InputError
from aanspark.base.threads import each
from aanspark.composition import MODELS, Model, Words
from aanspark.composition.stored import load_model, model_names
from aanspark.replication.measures import VECTOR_MEASURES, composed_measures
from aanspark.settings.shapes import STACKS
from aanspark.space.stored import StoredSpace
from aanspark.space.weighting import inverse
from aanspark.study.folder import StudyFolder
from aanspark.variation.regression.numbered import NumpyColumns, PatternUses

_NUMBERS_AT_ONCE = 200_000
"""The size of a batch of vectors, as rows times dimensions."""
_CLASS_OF_SLOT = {"a": "adj", "b": "adj", "noun": "noun"}


def neutral_model(study: StudyFolder, name: str | None) -> Model | None:
    """Load a composition model that has no parameters for single words, and refuse any other.

    With no `name` it is `mult`, which learns nothing at all, or else the first such model that the
    study has. If the study has none, the result is None.
    """
    neutral = [candidate for candidate in MODELS if not MODELS[candidate].learns_words]
    neutral.sort(key=lambda candidate: candidate != "mult")
    if name is None:
        fitted = model_names(study) if study.has("composition") else []
        available = [candidate for candidate in neutral if candidate in fitted]
        return load_model(study, available[0]) if available else None
    if name not in neutral:
        raise InputError(
            f"--model {name}: choose from {', '.join(neutral)}. Any other would give the "
            "order away, since it learns from the phrases themselves."
        )
    return load_model(study, name)


class Cosines:
    """The cosines of a pattern's words and phrases in the study's semantic space.

    `words` lists the words by id. A cosine is NaN unless all its words are in the core vocabulary.
    """

    def __init__(self, uses: PatternUses, words: pa.Array, model: Model | None) -> None:
        space = StoredSpace(uses.study)
        # Neither adjective of an ANA is known to be the inner one, so it cannot be composed.
        self._model = None if uses.name == "ana" else model
        self._stack = STACKS.get(uses.name, space.stack)
        self._vector_rows: dict[str, np.ndarray] = {}
        """For each word class, each word's row of `_vectors`, or -1 if it has none."""
        item_ids: list[int] = []
        items = space.vocabulary
        for pos in ("adj", "noun"):
            core = items.filter(
                pc.and_(pc.equal(items["role"], "core"), pc.equal(items["kind"], pos))
            )
            places = index_of(words, core["item"].combine_chunks())
            self._vector_rows[pos] = np.where(places < 0, -1, places + len(item_ids))
            item_ids += core["id"].to_pylist()
        self._vectors = space.vectors(item_ids)
        self._unit_vectors = self._vectors * inverse(np.linalg.norm(self._vectors, axis=1))[:, None]
        self._batch_size = max(_NUMBERS_AT_ONCE // max(space.dimensions, 1), 1)

    def with_noun(self, adjectives: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        """Return the cosine of each adjective with the noun at the same index."""
        cosines = np.full(len(adjectives), np.nan)
        adjective_rows = self._vector_rows["adj"][adjectives]
        noun_rows = self._vector_rows["noun"][nouns]
        units = self._unit_vectors
        for batch in self._batches((adjective_rows >= 0) & (noun_rows >= 0)):
            products = units[adjective_rows[batch]] * units[noun_rows[batch]]
            cosines[batch] = products.sum(axis=1, dtype=np.float64)
        return cosines

    def composed(self, phrases: NumpyColumns) -> NumpyColumns:
        """Return the paper's measures for both orders of each phrase, whichever was written.

        The columns are named as in `ab_cos_ax` and `ba_cos_ax`. Without a model there are none.
        """
        if (model := self._model) is None:
            return {}
        slots = [self._vector_rows[pos][phrases[slot]] for slot, pos in _CLASS_OF_SLOT.items()]
        # Compose each distinct phrase once. One number for each sorts far faster than three.
        sizes = [rows.max(initial=0) + 2 for rows in slots]
        keys = np.ravel_multi_index([rows + 1 for rows in slots], sizes)
        distinct_keys, places = np.unique(keys, return_inverse=True)
        distinct = np.column_stack(np.unravel_index(distinct_keys, sizes)) - 1
        names = [f"{order}_{measure}" for order in ("ab", "ba") for measure in VECTOR_MEASURES]
        columns = {name: np.full(len(distinct), np.nan) for name in names}

        def fill(batch: np.ndarray) -> None:
            # A neutral model never looks at the lemmas, so they are left empty.
            a, b, noun = (
                Words([""] * len(batch), self._vectors[rows]) for rows in distinct[batch].T
            )
            _, ab, ba = composed_measures(model, *self._stack.turned(a, b), noun)
            for order, measures in (("ab", ab), ("ba", ba)):
                for measure, values in measures.items():
                    columns[f"{order}_{measure}"][batch] = values

        each(fill, self._batches(distinct.min(axis=1) >= 0))
        return {name: values[places] for name, values in columns.items()}

    def _batches(self, usable: np.ndarray) -> list[np.ndarray]:
        """Return the indices at which `usable` is true, in batches."""
        rows, size = np.flatnonzero(usable), self._batch_size
        return [rows[start : start + size] for start in range(0, len(rows), size)]
