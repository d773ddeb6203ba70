"""The built-in tokenizer, sentence splitter, tagger and lemmatiser.

No result is kept from one call to the next. So memory is bounded by the batch, threads can share a
tagger, and a paragraph's result cannot depend on what came before it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aanspark.base.errors import InputError
from aanspark.corpus import foreign
from aanspark.corpus.tagger.boundaries import note_marks, sentence_offsets
from aanspark.corpus.tagger.breaks import decide_line_ends, divide_runs
from aanspark.corpus.tagger.characters import LF
from aanspark.corpus.tagger.classifier import classify
from aanspark.corpus.tagger.cleaning import clean
from aanspark.corpus.tagger.forms import Forms, Ints, Longs, distinct_forms, totals
from aanspark.corpus.tagger.model import Model, read_model
from aanspark.corpus.tagger.qualifiers import retag_qualifiers
from aanspark.corpus.tagger.repairs import Words
from aanspark.corpus.tagger.rules import Rules, rules_of
from aanspark.corpus.tagger.table import type_table
from aanspark.corpus.tagger.tokens import LINE, Tokens, padded, tokenize
from aanspark.corpus.tagger.traits import (
    caseless_sentences,
    describe,
    language_evidence,
    without_case,
)
from aanspark.language.loading import load_language, tagger_model
from aanspark.language.schema import Language
from aanspark.language.sentences import Sentences

__all__ = ["Tagged", "Tagger"]

_loaded: dict[str, "Tagger"] = {}


@dataclass(frozen=True)
class Tagged:
    sentences: Sentences
    starts: NDArray[np.int64]
    """Each token's byte offset in the text as it was given."""
    cleaned: Counter[str]
    """How often each kind of noise was met."""
    passages: NDArray[np.int64]
    """The sentences that start a line or follow a `BREAK`, and then the number of sentences."""
    foreignness: NDArray[np.int64]
    """Of each passage."""


@dataclass(frozen=True)
class Tagger:
    model: Model
    rules: Rules
    words: Words

    @staticmethod
    def load(language: Language | None = None, data: bytes | None = None) -> "Tagger":
        """A language's tagger, by default the English one. It is read once in each process.

        An executor, which may not see the model's file, gives its `data` the first time.
        """
        language = language or load_language()
        key = language.model_dump_json()
        if key not in _loaded:
            name = language.tagger_file or language.code
            model = read_model(data or tagger_model(language), name)
            _check_fit(model, language, name)
            _loaded[key] = Tagger.of(model, language)
        return _loaded[key]

    @staticmethod
    def of(model: Model, language: Language) -> "Tagger":
        return Tagger(model, rules_of(language, model.stand_ins), Words(model, language.raw_text))

    def tag(self, text: bytes, *, sentence_per_line: bool = False) -> Tagged:
        """Clean, split, tag and lemmatise valid UTF-8.

        A blank line, a tab and a block tag always end a sentence. With `sentence_per_line` so does
        each line end, and punctuation does not.
        """
        model = self.model
        tokens, forms, traits, cleaned = self._read(text, sentence_per_line)
        feeds = np.flatnonzero(np.frombuffer(text, np.uint8) == LF)
        decide_line_ends(forms.ids, traits, tokens, feeds, model.breaks)
        gaps, listed, tagset = tokens.gaps, self.words.listed, model.card.tags
        note_marks(forms, traits, listed)
        offsets = sentence_offsets(forms.ids, gaps, traits, not sentence_per_line)
        offsets = divide_runs(forms.ids, traits, gaps, offsets, sentence_per_line, model.breaks)
        passages = np.append(np.flatnonzero(gaps[offsets[:-1]] >= LINE), len(offsets) - 1)
        scores = self._score_language(forms, traits, offsets[passages])
        caseless = caseless_sentences(forms.ids, offsets, traits)
        ids, traits = without_case(forms, offsets, caseless, traits, model)
        tags = classify(ids, gaps, offsets, traits, model)
        retag_qualifiers(forms, offsets, caseless, tags, listed.qualifiers, tagset)
        types, rows = type_table(forms, tags, model)
        lines = np.searchsorted(feeds, tokens.starts[offsets[:-1]]) + 1
        sentences = Sentences(types, rows, offsets, lines)
        return Tagged(sentences, tokens.starts, cleaned, passages, scores)

    def foreignness(self, texts: Sequence[bytes]) -> NDArray[np.int64]:
        """For each text, by how much its unknown words outweigh those of the language."""
        tokens, forms, traits, _ = self._read(b"\n\n".join(texts), False)
        ends = np.cumsum([0, *(len(text) + 2 for text in texts)])
        return self._score_language(forms, traits, np.searchsorted(tokens.starts, ends))

    def _score_language(self, forms: Forms, traits: Ints, bounds: Longs) -> Longs:
        """Return the foreignness of each range of tokens from `bounds[i]` to `bounds[i + 1]`."""
        if not self.model.card.tells_languages:
            return np.zeros(len(bounds) - 1, np.int64)
        evidence = language_evidence(forms, traits, self.model.card.tags)
        return foreign.foreignness(evidence, lambda values: totals(values, forms.ids, bounds))

    def _read(self, text: bytes, per_line: bool) -> tuple[Tokens, Forms, Ints, Counter[str]]:
        cleaned = clean(text, self.words, per_line)
        data = padded(cleaned.text)
        tokens = tokenize(data, self.rules, per_line)
        forms = distinct_forms(data, tokens)
        cleaned.move_back(tokens)
        return tokens, forms, describe(forms, self.model), cleaned.counts


def _check_fit(model: Model, language: Language, name: object) -> None:
    if model.card.language.casefold() != language.name.casefold():
        raise InputError(
            f"{name}: this is a tagger for {model.card.language}, and the corpus's language is set "
            f"to {language.name}. Change --language or --tagger."
        )
    for rule in language.raw_text.qualifiers:
        if rule.tag not in model.card.tags.classes:
            raise InputError(
                f"{name}: this tagger lacks the tag {rule.tag}, which {language.name} names in "
                "raw_text.qualifiers. Change that, or train the tagger again."
            )
