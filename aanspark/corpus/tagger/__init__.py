"""The built-in tokenizer, sentence splitter, tagger and lemmatiser.

Nothing is kept from one call to the next. So memory is bounded by the batch, threads can share a
tagger, and a paragraph's result cannot depend on what came before it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.boundaries import sentence_offsets
from aanspark.corpus.tagger.classifier import classify
from aanspark.corpus.tagger.forms import distinct_forms
from aanspark.corpus.tagger.model import Model, read_model
from aanspark.corpus.tagger.rules import Rules, rules_of
from aanspark.corpus.tagger.table import type_table
from aanspark.corpus.tagger.tokens import padded, tokenize
from aanspark.corpus.tagger.traits import describe
from aanspark.language.loading import load_language, tagger_model
from aanspark.language.schema import Language
from aanspark.language.sentences import Sentences

__all__ = ["Tagged", "Tagger"]

_loaded: dict[str, "Tagger"] = {}


@dataclass(frozen=True)
class Tagged:
    sentences: Sentences
    starts: NDArray[np.int64]
    """Each token's byte offset in the text."""


@dataclass(frozen=True)
class Tagger:
    model: Model
    rules: Rules

    @staticmethod
    def load(language: Language | None = None) -> "Tagger":
        """A language's tagger, by default the English one. It is read once in each process."""
        language = language or load_language()
        key = language.model_dump_json()
        if key not in _loaded:
            model = read_model(tagger_model(language))
            _loaded[key] = Tagger(model, rules_of(language, model.stand_ins))
        return _loaded[key]

    def tag(self, text: bytes, *, sentence_per_line: bool = False) -> Tagged:
        """Split, tag and lemmatise valid UTF-8.

        A blank line always ends a sentence, and a single line end never does. With
        `sentence_per_line`, each line that is not blank is exactly one sentence.
        """
        data = padded(text)
        tokens = tokenize(data, self.rules, sentence_per_line)
        forms = distinct_forms(data, tokens)
        traits = describe(forms, self.model)
        offsets = sentence_offsets(forms.ids, tokens.gaps, traits, not sentence_per_line)
        tags = classify(forms.ids, tokens.gaps, offsets, traits, self.model.weights)
        types, rows = type_table(forms, tags, self.model)
        lines = tokens.lines[offsets[:-1]].astype(np.int64)
        return Tagged(Sentences(types, rows, offsets, lines), tokens.starts)
