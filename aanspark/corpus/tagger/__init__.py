"""The built-in tokenizer, sentence splitter, tagger and lemmatiser for raw text.

Start with `Tagger.tag`, which takes these steps:

1. `cleaning` reads `escapes`, and removes markup and the other kinds of `noise`.
2. `tokens` cuts the text into tokens.
3. `forms` numbers the distinct spellings, and `traits` describes each of them once.
4. `boundaries` finds the sentence ends that punctuation shows, and `breaks` the others.
   `ordinals` takes back those that follow the period of an ordinal number.
5. `classifier` tags each token.
6. `lemmas` finds the lemmas and builds the table of types.

`model` holds what has been learned, and the package `training` learns it.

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
from aanspark.corpus.tagger.breaks import decide_line_ends, divide_long_sentences
from aanspark.corpus.tagger.characters import LF
from aanspark.corpus.tagger.classifier import classify, retag_qualifiers
from aanspark.corpus.tagger.cleaning import clean
from aanspark.corpus.tagger.forms import Forms, Ints, Longs, distinct_forms, totals
from aanspark.corpus.tagger.lemmas import type_table
from aanspark.corpus.tagger.model import TaggerModel, read_model
from aanspark.corpus.tagger.noise import CleaningWords
from aanspark.corpus.tagger.ordinals import across_ordinals
from aanspark.corpus.tagger.rules import TokenizerRules, rules_of
from aanspark.corpus.tagger.tokens import LINE, TokenSpans, padded, tokenize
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
    """The tagged sentences of a text, and what else the tagger noticed in it."""

    sentences: Sentences
    starts: NDArray[np.int64]
    """Each token's byte offset in the text as it was given."""
    cleaned: Counter[str]
    """How often each kind of noise was met."""
    passages: NDArray[np.int64]
    """The number of each passage's first sentence, and then the number of sentences. Here a passage
    starts at each sentence that starts a line or follows a `BREAK`."""
    foreignness: NDArray[np.int64]
    """For each passage, how unlike the tagger's language it is (see `Tagger.foreignness`)."""


@dataclass(frozen=True)
class Tagger:
    """A trained model together with its language's rules. Get one from `Tagger.load`.

    >>> sentences = Tagger.load().tag(b"The older children had well-known names.").sentences
    >>> sentences.column("tag")
    [['DT', 'JJR', 'NNS', 'VBD', 'JJ', 'NNS', '.']]
    >>> sentences.column("lemma")
    [['the', 'old', 'child', 'have', 'well-known', 'name', '.']]
    """

    model: TaggerModel
    rules: TokenizerRules
    words: CleaningWords

    @staticmethod
    def load(language: Language | None = None, data: bytes | None = None) -> "Tagger":
        """Return a language's tagger, which is read only once in each process.

        Args:
            language: A language from `aanspark.language.loading.load_language`. The default is
                English.
            data: The content of the model's file. A Spark executor, which may not see that file,
                passes it on its first call.

        Raises:
            InputError: The language has no tagger, or its model is damaged or does not fit it.

        >>> Tagger.load(load_language("de")).model.card.language
        'German'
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
    def of(model: TaggerModel, language: Language) -> "Tagger":
        """Return a tagger for a model that is already in memory."""
        return Tagger(
            model, rules_of(language, model.stand_ins), CleaningWords(model, language.raw_text)
        )

    def tag(self, text: bytes, *, sentence_per_line: bool = False) -> Tagged:
        """Clean a text, split it into sentences and tokens, and tag and lemmatise those.

        Args:
            text: Valid UTF-8, of at most 512 MiB. A blank line, a tab and a block tag such as `<p>`
                always end a sentence.
            sentence_per_line: If true, each line end also ends a sentence, and punctuation does
                not.

        >>> tagged = Tagger.load().tag(b"It rained. We <b>didn't</b> mind.")
        >>> tagged.sentences.column("form")
        [['It', 'rained', '.'], ['We', 'did', "n't", 'mind', '.']]
        """
        model = self.model
        tokens, forms, traits, cleaned = self._read(text, sentence_per_line)
        line_feeds = np.flatnonzero(np.frombuffer(text, np.uint8) == LF)
        decide_line_ends(forms.ids, traits, tokens, line_feeds, model.breaks)
        gaps, word_lists, tagset = tokens.gaps, self.words.listed, model.card.tags
        note_marks(forms, traits, word_lists)
        offsets = sentence_offsets(forms.ids, gaps, traits, not sentence_per_line)
        offsets = across_ordinals(forms, gaps, traits, offsets, word_lists)
        offsets = divide_long_sentences(
            forms.ids, traits, gaps, offsets, sentence_per_line, model.breaks
        )
        passages = np.append(np.flatnonzero(gaps[offsets[:-1]] >= LINE), len(offsets) - 1)
        scores = self._score_language(forms, traits, offsets[passages])
        caseless = caseless_sentences(forms.ids, offsets, traits)
        ids, traits = without_case(forms, offsets, caseless, traits, model)
        tags = classify(ids, gaps, offsets, traits, model)
        retag_qualifiers(forms, offsets, caseless, tags, word_lists.qualifiers, tagset)
        types, rows = type_table(forms, tags, model)
        lines = np.searchsorted(line_feeds, tokens.starts[offsets[:-1]]) + 1
        sentences = Sentences(types, rows, offsets, lines)
        return Tagged(sentences, tokens.starts, cleaned, passages, scores)

    def foreignness(self, texts: Sequence[bytes]) -> NDArray[np.int64]:
        """Score each text by how much its unknown words outweigh those of the tagger's language.

        Args:
            texts: Valid UTF-8. A text that scores above 0 leans towards another language, and a
                study leaves out one that reaches `aanspark.corpus.foreign.SURE`.

        >>> texts = [b"the house is very old", b"la casa sembra molto vecchia"]
        >>> (Tagger.load().foreignness(texts) > 0).tolist()
        [False, True]
        """
        tokens, forms, traits, _ = self._read(b"\n\n".join(texts), False)
        ends = np.cumsum([0, *(len(text) + 2 for text in texts)])
        return self._score_language(forms, traits, np.searchsorted(tokens.starts, ends))

    def _score_language(self, forms: Forms, traits: Ints, bounds: Longs) -> Longs:
        """Return the foreignness of each range of tokens from `bounds[i]` to `bounds[i + 1]`."""
        if not self.model.card.tells_languages:
            return np.zeros(len(bounds) - 1, np.int64)
        evidence = language_evidence(forms, traits, self.model.card.tags)
        return foreign.foreignness(evidence, lambda values: totals(values, forms.ids, bounds))

    def _read(self, text: bytes, per_line: bool) -> tuple[TokenSpans, Forms, Ints, Counter[str]]:
        """Clean and tokenize a text. Return its tokens, forms, traits and counts of noise."""
        cleaned = clean(text, self.words, per_line)
        data = padded(cleaned.text)
        tokens = tokenize(data, self.rules, per_line)
        forms = distinct_forms(data, tokens)
        cleaned.move_back(tokens)
        return tokens, forms, describe(forms, self.model), cleaned.counts


def _check_fit(model: TaggerModel, language: Language, name: object) -> None:
    """Refuse a model that is for another language, or lacks a tag that the language names."""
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
