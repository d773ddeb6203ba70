"""From labelled text to a model, and how well it does on the documents that are held out."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import numbers
from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.characters import Bytes, key_of, stand_ins
from aanspark.corpus.tagger.forms import Ints, Longs
from aanspark.corpus.tagger.model import Card, Model, Tags
from aanspark.corpus.tagger.rules import rules_of
from aanspark.corpus.tagger.training.breaks import fit_breaks, prose
from aanspark.corpus.tagger.training.endings import build_endings
from aanspark.corpus.tagger.training.examples import (
    Examples,
    corrected,
    examples,
    some,
    unpunctuated,
)
from aanspark.corpus.tagger.training.labelled import Labelled
from aanspark.corpus.tagger.training.labelling import Knowledge
from aanspark.corpus.tagger.training.lemmas import add_votes, no_votes, settle_lemmas
from aanspark.corpus.tagger.training.lexicon import Counts, add_counts, build_lexicon, common_finals
from aanspark.corpus.tagger.training.morphology import dictionary_bits
from aanspark.corpus.tagger.training.perceptron import fit
from aanspark.corpus.tagger.training.tags import choose_tags
from aanspark.corpus.tagger.training.vocabulary import Vocabulary, vocabulary_of
from aanspark.language.schema import Language
from aanspark.language.sentences import ADJ, NOUN

TAGGED_WEIGHT = 5
"""How many times a treebank counts: people checked its tags, and spaCy makes mistakes."""
HELD_OUT = 25
"""One document in so many."""
_LARGEST_TREEBANK = 500_000
"""Tokens. More than that were tagged by a program."""
_FAMILIAR = -0.6
"""The foreignness of a held-out token that leaves room for text on other subjects."""
_LAID_OUT = 40_000
"""Sentences of each kind from which sentence ends are learned."""


class Material(NamedTuple):
    tagged: Labelled | None
    by_spacy: Labelled | None
    knowledge: Knowledge
    chunks: Counter[bytes]
    """As in `Sample`."""


def _held_out(source: Labelled, seed: int) -> tuple[NDArray[np.bool_], int]:
    """The sentences, and how many documents they are: 0 if there are too few to spare one."""
    documents = np.unique(source.documents)
    chosen = np.random.default_rng(seed).permutation(documents)[: len(documents) // HELD_OUT]
    held = np.isin(source.documents, chosen)
    if 0 < held.mean() < 4 / HELD_OUT:
        return held, len(chosen)
    held[:] = False
    held[np.argsort(source.documents, kind="stable")[-(len(held) // HELD_OUT or 1) :]] = True
    return held, 0


def _lessons(found: Examples, is_treebank: bool) -> list[tuple[Examples, int, bool]]:
    """As it is, and again without case, and again without punctuation."""
    if is_treebank:
        return [(found, TAGGED_WEIGHT, False), (found, 2, True), (unpunctuated(found, 2), 1, True)]
    return [
        (found, 1, False),
        (some(found, 3), 1, True),
        (unpunctuated(some(found, 12, 1), 2), 1, True),
        (unpunctuated(some(found, 24, 2), 1), 1, False),
    ]


def fit_model(material: Material, language: Language, seed: int) -> Model:
    data = language.raw_text.training
    given = {"spacy": material.by_spacy, "tagged": material.tagged}
    whole = {kind: source for kind, source in given.items() if source}
    tagset, namer = choose_tags([*whole.values()], language)
    rules = rules_of(language, stand_ins())
    held = {kind: _held_out(source, seed) for kind, source in whole.items()}
    sources = {kind: source.select(~held[kind][0]) for kind, source in whole.items()}
    found = {k: examples(s, rules, tagset, namer, data.compounds) for k, s in sources.items()}
    unfitted = np.zeros(0, np.int8)
    finals, lexicon, endings = _words(material, found, language, tagset)
    card = Card(language=language.name, tags=tagset, seed=seed)
    model = Model(card, rules.stand_ins, finals, *lexicon, unfitted, *endings, unfitted)
    lessons, sentences = [], []
    for kind, own in found.items():
        lessons += _lessons(own, _is_treebank(kind, own))
        sentences += prose(sources[kind], _LAID_OUT) * (1 + _is_treebank(kind, own))
    breaks = fit_breaks(sentences, rules, model, seed)
    model = model._replace(weights=fit(lessons, model, seed), breaks=breaks)
    for kind, (chosen, documents) in held.items():
        source = whole[kind].select(chosen)
        truth = examples(source, rules, tagset, namer, data.compounds)
        scores = _scores(Tagger.of(model, language), source, truth)
        card.held_out.append({"labels": kind, "documents": documents} | scores)
    card.tells_languages = all(own["foreignness"] <= _FAMILIAR for own in card.held_out)
    return model


def _is_treebank(kind: str, found: Examples) -> bool:
    return kind == "tagged" and len(found.tags) <= _LARGEST_TREEBANK


def _words(
    material: Material, found: dict[str, Examples], language: Language, tagset: Tags
) -> tuple[Bytes, tuple[Longs, Ints], tuple[Longs, Bytes]]:
    """What the model knows of single words. It mends spaCy's labels in `found`."""
    data, lists = language.raw_text.training, material.knowledge
    by_lists, dictionary = bool(data.inflections and lists.bases), {}
    if by_lists:
        attested = {key for own in found.values() for key in own.forms.keys.strings()}
        dictionary = dictionary_bits(lists, data.inflections, attested)
        for rule in data.corrections:
            bit = 1 << [*lists.bases, rule.only].index(rule.only)
            only = {word for word, bits in dictionary.items() if bits == bit}
            found["spacy"] = corrected(found["spacy"], rule, only, tagset)
    counts: Counts = {}
    votes, checked = no_votes(), no_votes()
    for kind, source in (("spacy", material.by_spacy), ("tagged", material.tagged)):
        if source:
            add_counts(counts, found[kind], len(tagset.names))
        if source and not (by_lists and kind == "spacy"):  # Its lemmas came from the same lists.
            add_votes(votes, found[kind], source.labels, tagset)
        if source and _is_treebank(kind, found[kind]):
            add_votes(checked, found[kind], source.labels, tagset)
    known = lists if by_lists else vocabulary_of(lists, material.chunks, counts, tagset)
    lexicon = build_lexicon(
        counts, known.guesses if isinstance(known, Vocabulary) else dictionary, language
    )
    endings = build_endings(settle_lemmas(data, known, votes, checked, counts, tagset))
    return common_finals(counts), lexicon, endings


def _scores(tagger: Tagger, source: Labelled, truth: Examples) -> dict[str, Any]:
    """The percent of tokens that get their label's tag and class, and of nouns and adjectives
    that get its lemma."""
    tagged, tagset = tagger.tag(source.text, sentence_per_line=True), tagger.model.card.tags
    types, scored = tagged.sentences.types, np.flatnonzero(truth.tags)
    at = np.searchsorted(tagged.starts, truth.starts[scored]).clip(max=len(tagged.starts) - 1)
    rows, classes = tagged.sentences.tokens[at], tagset.class_numbers[truth.tags[scored]]
    names = np.array([*map(tagset.names.index, types["tag"].to_pylist())])
    lemmas, wanted = types["lemma"].to_pylist(), np.isin(classes, (NOUN, ADJ))
    pairs = zip(rows[wanted], truth.labels[scored][wanted], strict=True)
    same = [
        lemmas[row] == key_of(source.labels[label].lemma)
        for row, label in pairs
        if label >= 0 and source.labels[label].lemma
    ]
    return {
        "tokens": len(scored),
        "foreignness": round(float(tagged.foreignness.sum()) / len(tagged.starts), 2),
        "classes": round(100 * float(np.mean(numbers(types["pos"])[rows] == classes)), 1),
        "tags": round(100 * float(np.mean(names[rows] == truth.tags[scored])), 1),
        "lemmas": round(100 * float(np.mean(same)), 1) if same else None,
    }
