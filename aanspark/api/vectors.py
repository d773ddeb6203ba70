"""Find the vector of a word or phrase, stored or composed, and the items that lie near it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from aanspark.api.phrases import Measures
from aanspark.base.errors import InputError
from aanspark.composition import Model
from aanspark.composition.stored import compose_phrase, load_model, model_names
from aanspark.replication.measures import aan_cosines
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.space.similarity import MEASURES, similarity
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.query.readings import read
from aanspark.study.query.typed import CLASSES, KIND_OF_CLASS, Text, as_tabled, chosen, kind_of
from aanspark.study.query.words import WordList

CORPUS = "corp"
"""The name that stands in for a model's when a vector was counted from the corpus."""
_PREFERRED_MODELS = ("pooled", "fadd", "wadd")


@dataclass(frozen=True)
class Resolved:
    """What a word or phrase was taken to be, and where its vector came from."""

    item: str
    kind: str
    """A word class, a pattern such as `an` or `naa`, or `phrase` for a longer phrase."""
    model: str
    """`corp` for a vector from the corpus, or else the name of the model that composed it."""
    id: int | None
    """The item's row in the table `vocabulary`, if it has one."""
    vector: np.ndarray
    space: object = field(default=None, repr=False, compare=False)
    """A token for the space that `id` and `vector` belong to, so that no other takes them."""


@dataclass(frozen=True)
class Neighbour:
    """An item of the vocabulary, and its similarity to a query."""

    item: str
    kind: str
    similarity: float


VectorQuery = Text | Resolved | np.ndarray
"""Anything that stands for a vector: a word or phrase, a `Resolved` one, or the vector itself."""


class Vectors:
    """Answers a `Study`'s questions about vectors. The methods are described there.

    The space and each composition model are read once, when they are first needed.
    """

    def __init__(self, folder: StudyFolder) -> None:
        self.folder = folder
        self._models: dict[str, Model] = {}

    @cached_property
    def space(self) -> StoredSpace:
        return StoredSpace(self.folder)

    def model(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = load_model(self.folder, name)
        return self._models[name]

    def default_model(self) -> str:
        """Return the first of the preferred models that the study has, or else any fitted one."""
        names = model_names(self.folder)
        if not names:
            raise InputError(
                f"{self.folder.root} has no composition model to build a phrase's vector. Run it "
                "on more text."
            )
        return next(name for name in (*_PREFERRED_MODELS, *names) if name in names)

    def resolve(self, text: Text, model: str | None) -> Resolved:
        space = self.space
        word_list = WordList(self.folder, space.vocabulary)
        words = read(word_list, text)
        model = model and model.lower()
        if model not in (None, CORPUS):
            self.model(model)  # This refuses an unknown model, even for a single word.
        space_identity = self.folder.stage("space").identity
        ids = [word_list.vector_row(word) for word in words]
        item, row = " ".join(word.lemma for word in words), None
        if len(words) == 1:
            kind = space.vocabulary["kind"][ids[0]].as_py()
            return Resolved(item, kind, CORPUS, ids[0], space.vectors(ids)[0], space_identity)
        kind = kind_of(words) if kind_of(words) in PHRASE_KINDS else "phrase"
        if entry := word_list.vocabulary_row(kind, as_tabled(words)):
            row = entry["id"]
        # A corpus vector that is all zeros says nothing, so it is used only if it was asked for.
        if row is not None and model in (None, CORPUS):
            vector = space.vectors([row])[0]
            if model == CORPUS or vector.any():
                return Resolved(item, kind, CORPUS, row, vector, space_identity)
        if model == CORPUS:
            raise InputError(
                f"{item!r} has no vector in the corpus. Name a composition model to build one."
            )
        model = model or self.default_model()
        # A model takes the outermost adjective first and the noun last.
        lemmas = space.stack.inwards([word.lemma for word in words], kind_of(words).index("n"))
        vector = compose_phrase(space, self.model(model), lemmas)
        return Resolved(item, kind, model, row, vector, space_identity)

    def similarity(
        self, one: VectorQuery, other: VectorQuery, model: str | None, measure: str
    ) -> float:
        measure = chosen("measure", measure.lower(), MEASURES)
        return float(similarity(self._query(one, model)[0], self._query(other, model)[0], measure))

    def neighbours(
        self,
        query: VectorQuery,
        k: int,
        model: str | None,
        measure: str,
        kinds: str | Collection[str] | None,
    ) -> list[Neighbour]:
        measure = chosen("measure", measure.lower(), MEASURES)
        if kinds is not None:
            choices = [*CLASSES, self.space.stack.pair, self.space.stack.name]
            kinds = [kinds] if isinstance(kinds, str) else kinds
            classes = {kind: name for name, kind in KIND_OF_CLASS.items()}
            kinds = [chosen("kind", classes.get(k, k), choices) for k in map(str.lower, kinds)]
        vector, row = self._query(query, model)
        if not vector.any():
            return []
        own_ids = [-1 if row is None else row]
        [nearest] = self.space.neighbours(vector, k, measure, own_ids=own_ids, kinds=kinds)
        items, item_kinds = self.space.vocabulary["item"], self.space.vocabulary["kind"]
        return [
            Neighbour(items[item_id].as_py(), item_kinds[item_id].as_py(), value)
            for item_id, value in nearest
        ]

    def cosines(self, first: str, second: str, noun: str) -> Measures:
        """Return the paper's cosines of a phrase by model, as far as the finished stages allow."""
        if not self.folder.has("space"):
            return {}
        names = model_names(self.folder) if self.folder.has("composition") else []
        return aan_cosines(self.space, {n: self.model(n) for n in names}, first, second, noun)

    def _query(self, query: VectorQuery, model: str | None) -> tuple[np.ndarray, int | None]:
        """Return a query's vector, and its row in the vocabulary if it has one."""
        if isinstance(query, np.ndarray):
            if query.shape != (self.space.dimensions,):
                raise InputError(
                    f"Expected a vector of shape ({self.space.dimensions},), got {query.shape}."
                )
            return query, None
        resolved = query if isinstance(query, Resolved) else self.resolve(query, model)
        if resolved.space not in (None, self.folder.stage("space").identity):
            raise InputError(
                f"{resolved.item!r} was resolved in another study, or before {self.folder.root} "
                "was rerun. Resolve it again."
            )
        return resolved.vector, resolved.id
