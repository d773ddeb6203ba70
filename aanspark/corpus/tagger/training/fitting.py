"""Fit a model to labelled text, and measure its accuracy on held-out documents.

There are up to two kinds of source: "tagged" for tagged files, and "spacy" for raw text that spaCy
labelled.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import numbers
from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.characters import Bytes, key_of, stand_ins
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.model import Card, TaggerModel, Tags
from aanspark.corpus.tagger.rules import rules_of
from aanspark.corpus.tagger.training.breaks import fit_breaks, prose
from aanspark.corpus.tagger.training.examples import (
    TrainingExamples,
    corrected,
    every_nth_sentence,
    examples,
    unpunctuated,
)
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.training.labelling import PipelineKnowledge
from aanspark.corpus.tagger.training.lemmas import add_votes, build_endings, no_votes, settle_lemmas
from aanspark.corpus.tagger.training.lexicon import Counts, add_counts, build_lexicon, common_finals
from aanspark.corpus.tagger.training.morphology import dictionary_bits
from aanspark.corpus.tagger.training.perceptron import fit
from aanspark.corpus.tagger.training.tags import choose_tags
from aanspark.corpus.tagger.training.vocabulary import TrainingVocabulary, vocabulary_of
from aanspark.language.schema import Language
from aanspark.language.sentences import ADJ, NOUN

TAGGED_WEIGHT = 5
"""How many times a treebank counts: people checked its tags, and spaCy makes mistakes."""
HELD_OUT = 25
"""One document in this many is held out."""
_LARGEST_TREEBANK = 500_000
"""Tagged files with more tokens than this are assumed to have been tagged by a program."""
_FAMILIAR = -0.6
"""A model is trusted to tell languages apart if held-out text has at most this foreignness for each
token. That leaves room for text on other subjects, which has more unknown words."""
_LAID_OUT = 40_000
"""How many sentences of each source are used to learn sentence ends."""


class Material(NamedTuple):
    """Everything that a model is learned from."""

    tagged: Labelled | None
    by_spacy: Labelled | None
    knowledge: PipelineKnowledge
    chunks: Counter[bytes]
    """How often each string between spaces occurs in the raw text."""


def _held_out(source: Labelled, seed: int) -> tuple[NDArray[np.bool_], int]:
    """Return which sentences are held out, and how many whole documents they are.

    If there are too few documents to spare one, or those drawn are too large a part of the text,
    the last sentences are held out instead, and the number is 0.
    """
    documents = np.unique(source.documents)
    chosen = np.random.default_rng(seed).permutation(documents)[: len(documents) // HELD_OUT]
    held = np.isin(source.documents, chosen)
    if 0 < held.mean() < 4 / HELD_OUT:
        return held, len(chosen)
    held[:] = False
    held[np.argsort(source.documents, kind="stable")[-(len(held) // HELD_OUT or 1) :]] = True
    return held, 0


def _lessons(
    source: TrainingExamples, is_treebank: bool
) -> list[tuple[TrainingExamples, int, bool]]:
    """Return the versions of a source that the perceptron sees.

    The text is seen as it is, again without case, and again without punctuation, so that the tagger
    copes with all three. Each version comes with its repeats in an epoch, and whether it loses its
    case.
    """
    if is_treebank:
        return [
            (source, TAGGED_WEIGHT, False),
            (source, 2, True),
            (unpunctuated(source, 2), 1, True),
        ]
    return [
        (source, 1, False),
        (every_nth_sentence(source, 3), 1, True),
        (unpunctuated(every_nth_sentence(source, 12, 1), 2), 1, True),
        (unpunctuated(every_nth_sentence(source, 24, 2), 1), 1, False),
    ]


def fit_model(material: Material, language: Language, seed: int) -> TaggerModel:
    """Train every part of a model, and record its held-out accuracy on its card."""
    training = language.raw_text.training
    given = {"spacy": material.by_spacy, "tagged": material.tagged}
    full_sources = {kind: source for kind, source in given.items() if source}
    tagset, namer = choose_tags([*full_sources.values()], language)
    rules = rules_of(language, stand_ins())
    held = {kind: _held_out(source, seed) for kind, source in full_sources.items()}
    sources = {kind: source.select(~held[kind][0]) for kind, source in full_sources.items()}
    examples_by_kind = {
        k: examples(s, rules, tagset, namer, training.compounds) for k, s in sources.items()
    }
    unfitted = np.zeros(0, np.int8)
    finals, lexicon, endings = _fit_words(material, examples_by_kind, language, tagset)
    card = Card(language=language.name, tags=tagset, seed=seed)
    # The features of both classifiers need the lexicon, so the model is first built without
    # weights.
    model = TaggerModel(card, rules.stand_ins, finals, *lexicon, unfitted, *endings, unfitted)
    lessons, sentences = [], []
    for kind, source_examples in examples_by_kind.items():
        is_treebank = _is_treebank(kind, source_examples)
        lessons += _lessons(source_examples, is_treebank)
        sentences += prose(sources[kind], _LAID_OUT) * (2 if is_treebank else 1)
    breaks = fit_breaks(sentences, rules, model, seed)
    model = model._replace(weights=fit(lessons, model, seed), breaks=breaks)
    for kind, (chosen, documents) in held.items():
        source = full_sources[kind].select(chosen)
        truth = examples(source, rules, tagset, namer, training.compounds)
        scores = _scores(Tagger.of(model, language), source, truth)
        card.held_out.append({"labels": kind, "documents": documents} | scores)
    card.tells_languages = all(scores["foreignness"] <= _FAMILIAR for scores in card.held_out)
    return model


def _is_treebank(kind: str, source: TrainingExamples) -> bool:
    return kind == "tagged" and len(source.tags) <= _LARGEST_TREEBANK


def _fit_words(
    material: Material,
    examples_by_kind: dict[str, TrainingExamples],
    language: Language,
    tagset: Tags,
) -> tuple[Bytes, tuple[Longs, Ints], tuple[Longs, Bytes]]:
    """Return what the model knows of single words, in the order of the fields of `TaggerModel`.

    That is `finals`, then `lexicon` and `profiles`, then `endings` and `edits`. On the way, spaCy's
    labels in `examples_by_kind` are corrected in place.
    """
    training, lists = language.raw_text.training, material.knowledge
    by_lists, dictionary = bool(training.inflections and lists.bases), {}
    if by_lists:
        attested = {
            key for labelled in examples_by_kind.values() for key in labelled.forms.keys.strings()
        }
        dictionary = dictionary_bits(lists, training.inflections, attested)
        for rule in training.corrections:
            bit = 1 << [*lists.bases, rule.only].index(rule.only)
            only = {word for word, bits in dictionary.items() if bits == bit}
            examples_by_kind["spacy"] = corrected(examples_by_kind["spacy"], rule, only, tagset)
    counts: Counts = {}
    votes, checked = no_votes(), no_votes()
    for kind, source in (("spacy", material.by_spacy), ("tagged", material.tagged)):
        if source:
            add_counts(counts, examples_by_kind[kind], len(tagset.names))
        if source and not (by_lists and kind == "spacy"):  # Its lemmas came from the same lists.
            add_votes(votes, examples_by_kind[kind], source.labels, tagset)
        if source and _is_treebank(kind, examples_by_kind[kind]):
            add_votes(checked, examples_by_kind[kind], source.labels, tagset)
    word_knowledge = lists if by_lists else vocabulary_of(lists, material.chunks, counts, tagset)
    lexicon = build_lexicon(
        counts,
        word_knowledge.guesses if isinstance(word_knowledge, TrainingVocabulary) else dictionary,
        language,
    )
    endings = build_endings(settle_lemmas(training, word_knowledge, votes, checked, counts, tagset))
    return common_finals(counts), lexicon, endings


def _scores(tagger: Tagger, source: Labelled, truth: TrainingExamples) -> dict[str, Any]:
    """Return the held-out figures for the model card.

    They are the percent of tokens that get their label's tag and class, the percent of nouns and
    adjectives that get its lemma, and the mean foreignness of a token.
    """
    tagged, tagset = tagger.tag(source.text, sentence_per_line=True), tagger.model.card.tags
    types, scored = tagged.sentences.types, np.flatnonzero(truth.tags)
    positions = np.searchsorted(tagged.starts, truth.starts[scored]).clip(
        max=len(tagged.starts) - 1
    )
    rows, classes = tagged.sentences.tokens[positions], tagset.class_numbers[truth.tags[scored]]
    names = np.array([*map(tagset.names.index, types["tag"].to_pylist())])
    lemmas, is_noun_or_adjective = types["lemma"].to_pylist(), np.isin(classes, (NOUN, ADJ))
    pairs = zip(rows[is_noun_or_adjective], truth.labels[scored][is_noun_or_adjective], strict=True)
    is_right_lemma = [
        lemmas[row] == key_of(source.labels[label].lemma)
        for row, label in pairs
        if label >= 0 and source.labels[label].lemma
    ]
    return {
        "tokens": len(scored),
        "foreignness": round(float(tagged.foreignness.sum()) / len(tagged.starts), 2),
        "classes": round(100 * float(np.mean(numbers(types["pos"])[rows] == classes)), 1),
        "tags": round(100 * float(np.mean(names[rows] == truth.tags[scored])), 1),
        "lemmas": round(100 * float(np.mean(is_right_lemma)), 1) if is_right_lemma else None,
    }
