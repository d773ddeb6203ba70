"""A study folder, opened for questions. It needs neither Spark nor Java."""

import difflib
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pyarrow as pa

from aanspark.analysis.measures import aan_cosines
from aanspark.api.arrangements import Arrangement, arrangements
from aanspark.api.examples import Example, examples
from aanspark.api.parsing import CLASSES, Text, WordList, as_tabled, kind_of
from aanspark.api.phrases import Measures, Phrase, describe
from aanspark.api.reading import read
from aanspark.composition import Model
from aanspark.composition.stored import compose_phrase, load_model, model_names
from aanspark.errors import InputError
from aanspark.settings import Settings
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.space.similarity import MEASURES, similarity
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES

if TYPE_CHECKING:
    from aanspark.advice.answers import Answer
    from aanspark.advice.checking import Finding
    from aanspark.advice.library import Source
    from aanspark.ordering.predictor import Predictor

CORPUS = "corp"
_PREFERRED_MODELS = ("pooled", "fadd", "wadd")

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Resolved:
    """What a word or phrase was taken to be, and where its vector came from."""

    item: str
    kind: str
    """A word class, a pattern such as `an` or `naa`, or `phrase` for a longer one."""
    model: str
    """`corp` for a vector from the corpus, else the model that composed it."""
    id: int | None
    """Its row in `vocabulary`, if it has one."""
    vector: np.ndarray
    space: object = field(default=None, repr=False, compare=False)
    """Identifies the space that `id` and `vector` belong to."""


@dataclass(frozen=True)
class Neighbour:
    item: str
    kind: str
    similarity: float


def open_study(path: str | os.PathLike[str]) -> "Study":
    """Open the folder that `aanspark run` wrote. Its files are read when they are first needed."""
    return Study(StudyFolder.open(path))


def _of_one_run(method: Method) -> Method:
    """Raise if the folder is rerun before or during the call. Reloading instead would leave the
    caller to mix the ids and vectors that it holds with the new ones."""

    @wraps(method)
    def checked(study: "Study", *arguments: Any, **options: Any) -> Any:
        study.folder = study.folder.current()
        with study.folder.unchanged():
            return method(study, *arguments, **options)

    return cast(Method, checked)


class Study:
    """Words are lemmas, in any letter case. `light/adj` picks a class where there are several;
    without one, the commonest is taken. A phrase is its words in written order. In a language
    whose adjectives agree, they may be inflected."""

    def __init__(self, folder: StudyFolder) -> None:
        self.folder = folder
        self._models: dict[str, Model] = {}

    def __repr__(self) -> str:
        return f"<Study {self.folder.root}: {self.folder.manifest.tokens or 0:,} tokens>"

    @property
    @_of_one_run
    def tokens(self) -> int | None:
        return self.folder.manifest.tokens

    @property
    @_of_one_run
    def settings(self) -> Settings:
        return self.folder.settings

    @property
    @_of_one_run
    def tables(self) -> list[str]:
        """The names of the tables that it has."""
        return self.folder.tables

    @_of_one_run
    def table(self, name: str, columns: list[str] | None = None, where: Any = None) -> pa.Table:
        """A table, or the rows for which a `pyarrow.compute` expression holds."""
        _choose("table", name, dict.fromkeys([*TABLES, *self.folder.tables]))
        for column in columns or ():
            _choose(f"column of {name}", column, self.folder.schema(name).names)
        return self.folder.table(name, columns, where)

    @property
    @_of_one_run
    def vectors(self) -> np.ndarray:
        """Every corpus vector, read-only: row i belongs to row i of the table `vocabulary`."""
        view = self._space.matrix.view()
        view.flags.writeable = False
        return view

    @property
    @_of_one_run
    def models(self) -> list[str]:
        """The names of the fitted composition models."""
        return model_names(self.folder)

    @_of_one_run
    def model(self, name: str) -> Model:
        """A fitted model, which can also be applied to arrays of your own."""
        if name not in self._models:
            self._models[name] = load_model(self.folder, name)
        return self._models[name]

    @_of_one_run
    def resolve(self, text: Text, model: str | None = None) -> Resolved:
        """By default a phrase has its corpus vector if there is one, and is else composed.
        `model="corp"` insists on the corpus, and a model's name on composing."""
        space, known = self._space, self._known
        words = read(known, text)
        model = model and model.lower()
        if model not in (None, CORPUS):
            self.model(model)
        origin = self.folder.stage("space").identity
        ids = [known.vector_row(word) for word in words]
        item, row = " ".join(word.lemma for word in words), None
        if len(words) == 1:
            kind = space.vocabulary["kind"][ids[0]].as_py()
            return Resolved(item, kind, CORPUS, ids[0], space.vectors(ids)[0], origin)
        kind = kind_of(words) if kind_of(words) in PHRASE_KINDS else "phrase"
        if entry := known.vocabulary_row(kind, as_tabled(words)):
            row = entry["id"]
        if row is not None and model in (None, CORPUS):
            vector = space.vectors([row])[0]
            if model == CORPUS or vector.any():
                return Resolved(item, kind, CORPUS, row, vector, origin)
        if model == CORPUS:
            raise InputError(f"{item!r} has no corpus vector. Name a model to compose it.")
        model = model or self._default_model()
        lemmas = space.stack.inwards([word.lemma for word in words], kind_of(words).index("n"))
        vector = compose_phrase(space, self.model(model), lemmas)
        return Resolved(item, kind, model, row, vector, origin)

    def vector(self, text: Text, model: str | None = None) -> np.ndarray:
        """The vector that `resolve` finds."""
        return self.resolve(text, model).vector

    def compose(self, text: Text, model: str | None = None) -> np.ndarray:
        """The composed vector of a phrase of any length, even if the corpus has one for it."""
        return self.vector(text, model or self._default_model())

    @_of_one_run
    def similarity(
        self,
        one: Text | Resolved | np.ndarray,
        other: Text | Resolved | np.ndarray,
        *,
        model: str | None = None,
        measure: str = "cosine",
    ) -> float:
        """`measure` is `cosine`, `dot`, `euclidean` or `lin`."""
        measure = _choose("measure", measure.lower(), MEASURES)
        return float(similarity(self._query(one, model)[0], self._query(other, model)[0], measure))

    @_of_one_run
    def neighbours(
        self,
        query: Text | Resolved | np.ndarray,
        k: int = 10,
        *,
        model: str | None = None,
        measure: str = "cosine",
        kinds: str | Collection[str] | None = None,
    ) -> list[Neighbour]:
        """The nearest other items, best first. `kinds` are word classes, `an` and `aan`; or in a
        study of NAAs, `na` and `naa`."""
        measure = _choose("measure", measure.lower(), MEASURES)
        if kinds is not None:
            choices = [*CLASSES, self._space.stack.pair, self._space.stack.name]
            kinds = [kinds] if isinstance(kinds, str) else kinds
            kinds = [_choose("kind", kind.lower(), choices) for kind in kinds]
        vector, row = self._query(query, model)
        if not vector.any():
            return []
        own = [-1 if row is None else row]
        [found] = self._space.neighbours(vector, k, measure, own_ids=own, kinds=kinds)
        items, classes = self._space.vocabulary["item"], self._space.vocabulary["kind"]
        return [Neighbour(items[at].as_py(), classes[at].as_py(), value) for at, value in found]

    @_of_one_run
    def phrase(self, text: Text) -> Phrase:
        """Any phrase's counts and documents, its class or the filter that dropped it, and an
        AAN's measures."""
        known = self._known
        return describe(known, read(known, text), self._cosines)

    def measures(self, text: Text) -> Measures:
        """The measures of any AAN, attested or not: by model, then by name."""
        measures = self.phrase(text).measures
        if measures is None:
            raise InputError("Give two adjectives on one side of a noun, such as: big old house")
        return measures

    @_of_one_run
    def examples(self, text: Text, limit: int = 3) -> list[Example]:
        """The first distinct sentences that hold a word or phrase, in any inflection."""
        known = self._known
        return examples(known, read(known, text), limit)

    @_of_one_run
    def arrangements(self, text: Text) -> list[Arrangement]:
        """A phrase's words with the noun elsewhere, in each such pattern of the language."""
        known = self._known
        return arrangements(known, read(known, text))

    @_of_one_run
    def order(self, words: Text, noun: str | None = None) -> "Answer":
        """The best order of some adjectives before the last word, with the evidence for it."""
        from aanspark.advice.answers import answer

        return answer(self._predictor, words, noun)

    @_of_one_run
    def check(
        self, text: "Source", *, below: float | None = None, markdown: bool | None = None
    ) -> "list[Finding]":
        """As `aanspark.check`, with this study's predictor."""
        from aanspark.advice.library import findings

        return findings(self._predictor, text, below, markdown)

    @_of_one_run
    def probabilities(
        self, firsts: Sequence[str], seconds: Sequence[str], nouns: Sequence[str]
    ) -> np.ndarray:
        """For each row, the probability that this order, not the reverse, is the one used."""
        return self._predictor.probabilities(firsts, seconds, nouns)

    @cached_property
    def _predictor(self) -> "Predictor":
        from aanspark.ordering.predictor import Predictor

        return Predictor.load(self.folder)

    @cached_property
    def _space(self) -> StoredSpace:
        return StoredSpace(self.folder)

    @property
    def _known(self) -> WordList:
        self.folder.stage("frequencies")
        if self.folder.has("space"):
            return WordList(self.folder, self._space.vocabulary)
        if self.folder.has("cooccurrence"):
            return WordList(self.folder, self.folder.table("vocabulary"))
        return WordList(self.folder, pa.Table.from_batches([], TABLES["vocabulary"].schema))

    def _cosines(self, first: str, second: str, noun: str) -> Measures:
        if not self.folder.has("space"):
            return {}
        names = self.models if self.folder.has("composition") else []
        return aan_cosines(self._space, {n: self.model(n) for n in names}, first, second, noun)

    def _default_model(self) -> str:
        if not self.models:
            raise InputError(f"{self.folder.root} has no fitted model to compose a phrase with.")
        return next(name for name in (*_PREFERRED_MODELS, *self.models) if name in self.models)

    def _query(
        self, query: Text | Resolved | np.ndarray, model: str | None
    ) -> tuple[np.ndarray, int | None]:
        if isinstance(query, np.ndarray):
            if query.shape != (self._space.dimensions,):
                raise InputError(
                    f"Expected a vector of shape ({self._space.dimensions},), got {query.shape}."
                )
            return query, None
        resolved = query if isinstance(query, Resolved) else self.resolve(query, model)
        if resolved.space not in (None, self.folder.stage("space").identity):
            raise InputError(
                f"{resolved.item!r} was resolved in another study, or before {self.folder.root} "
                "was rerun. Resolve it again."
            )
        return resolved.vector, resolved.id


def _choose(what: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        near = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, choices, 1))
        raise InputError(f"No {what} is called {name!r}.{near} There are: {', '.join(choices)}.")
    return name
