"""A study folder, opened for questions. It needs neither Spark nor Java."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
import pyarrow as pa

from aanspark.api.arrangements import Arrangement, arrangements
from aanspark.api.examples import examples
from aanspark.api.phrases import Measures, Phrase, describe
from aanspark.api.vectors import Neighbour, Query, Resolved, Vectors
from aanspark.base.errors import InputError
from aanspark.composition import Model
from aanspark.composition.stored import model_names
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.query.readings import read
from aanspark.study.query.sentences import Example
from aanspark.study.query.typed import Text, chosen
from aanspark.study.query.words import WordList
from aanspark.study.schemas import TABLES

if TYPE_CHECKING:
    from aanspark.predictor.advice.answers import Answer
    from aanspark.predictor.advice.checking import Finding
    from aanspark.predictor.advice.library import Source
    from aanspark.predictor.model import Predictor

Method = TypeVar("Method", bound=Callable[..., Any])


def open_study(path: str | os.PathLike[str]) -> "Study":
    """Open the folder that `aanspark run` wrote. Its files are read when they are first needed."""
    return Study(StudyFolder.open(path))


def _of_one_run(method: Method) -> Method:
    """Raise if the folder is rerun before or during the call. Reloading instead would leave the
    caller to mix the ids and vectors that it holds with the new ones."""

    @wraps(method)
    def checked(study: "Study", *arguments: Any, **options: Any) -> Any:
        study.folder = study._vectors.folder = study.folder.current()
        with study.folder.unchanged():
            return method(study, *arguments, **options)

    return cast(Method, checked)


class Study:
    """Words are lemmas or inflected forms, in any letter case. `light/adj` picks a lemma and its
    class; otherwise the commonest reading is taken. A phrase is its words in written order."""

    def __init__(self, folder: StudyFolder) -> None:
        self.folder = folder
        self._vectors = Vectors(folder)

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
        chosen("table", name, dict.fromkeys([*TABLES, *self.folder.tables]))
        for column in columns or ():
            chosen(f"column of {name}", column, self.folder.schema(name).names)
        return self.folder.table(name, columns, where)

    @property
    @_of_one_run
    def vectors(self) -> np.ndarray:
        """Every corpus vector, read-only: row i belongs to row i of the table `vocabulary`."""
        view = self._vectors.space.matrix.view()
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
        return self._vectors.model(name)

    @_of_one_run
    def resolve(self, text: Text, model: str | None = None) -> Resolved:
        """By default a phrase has its corpus vector if there is one, and is else composed.
        `model="corp"` insists on the corpus, and a model's name on composing."""
        return self._vectors.resolve(text, model)

    def vector(self, text: Text, model: str | None = None) -> np.ndarray:
        """The vector that `resolve` finds."""
        return self.resolve(text, model).vector

    @_of_one_run
    def compose(self, text: Text, model: str | None = None) -> np.ndarray:
        """The composed vector of a phrase of any length, even if the corpus has one for it."""
        return self.vector(text, model or self._vectors.default_model())

    @_of_one_run
    def similarity(
        self, one: Query, other: Query, *, model: str | None = None, measure: str = "cosine"
    ) -> float:
        """`measure` is `cosine`, `dot`, `euclidean` or `lin`."""
        return self._vectors.similarity(one, other, model, measure)

    @_of_one_run
    def neighbours(
        self,
        query: Query,
        k: int = 10,
        *,
        model: str | None = None,
        measure: str = "cosine",
        kinds: str | Collection[str] | None = None,
    ) -> list[Neighbour]:
        """The nearest other items, best first. `kinds` are word classes, `an` and `aan`; or in a
        study of NAAs, `na` and `naa`."""
        return self._vectors.neighbours(query, k, model, measure, kinds)

    @_of_one_run
    def phrase(self, text: Text) -> Phrase:
        """Any phrase's counts and documents, its class or the filter that dropped it, and an
        AAN's measures."""
        known = self._known
        return describe(known, read(known, text), self._vectors.cosines)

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
    def order(self, *words: Text, noun: str | None = None) -> "Answer":
        """As `aanspark.order`, with this study's predictor."""
        from aanspark.predictor.advice.library import ordered

        return ordered(self._predictor, words, noun)

    @_of_one_run
    def check(
        self, text: "Source", *, below: float | None = None, markdown: bool | None = None
    ) -> "list[Finding]":
        """As `aanspark.check`, with this study's predictor."""
        from aanspark.predictor.advice.library import findings

        return findings(self._predictor, text, below, markdown)

    @_of_one_run
    def probabilities(
        self,
        firsts: Sequence[str],
        seconds: Sequence[str],
        nouns: Sequence[str],
        patterns: Sequence[str | None] | str | None = None,
    ) -> np.ndarray:
        """For each row, the probability that this order, not the reverse, is the one used.
        `patterns` says where the noun stands, in all rows or in each, as in `order --file`."""
        return self._predictor.probabilities(firsts, seconds, nouns, patterns)

    @cached_property
    def _predictor(self) -> "Predictor":
        from aanspark.predictor.model import Predictor

        return Predictor.load(self.folder)

    @property
    def _known(self) -> WordList:
        self.folder.stage("frequencies")
        if self.folder.has("space"):
            return WordList(self.folder, self._vectors.space.vocabulary)
        if self.folder.has("cooccurrence"):
            return WordList(self.folder, self.folder.table("vocabulary"))
        return WordList(self.folder, pa.Table.from_batches([], TABLES["vocabulary"].schema))
