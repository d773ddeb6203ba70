"""Modifiers that are not adjectives."""

import random

import numpy as np
import pytest

from aanspark.language.loading import load_language
from aanspark.predictor import extraction, frequencies
from aanspark.predictor.evidence import PhraseIds
from aanspark.predictor.features import features
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import NetworkInputs
from aanspark.predictor.records import link_record, word_record
from tests.predictor.planted import NOUNS, study_of

KINDS = [
    ("NUM", "two three ten"),
    ("VERB", "painted broken"),
    ("ADJ", "big old"),
    ("ADJ", "red blue"),
    ("PROPN", "ford oslo"),
    ("NOUN", "leather plastic steel"),
    ("NOUN", "water fire garden"),
]
TAGS = {word: tag for tag, words in KINDS for word in words.split()} | {"a": "DET", "the": "DET"}
LEMMAS = {"painted": "paint", "broken": "break"}
NEVER = [("blue", "leather"), ("three", "big"), ("plastic", "water"), ("broken", "steel")]
NEVER += [("oslo", "garden")]


def tagged(line):
    return [(word, LEMMAS.get(word, word), TAGS.get(word, "NOUN")) for word in line.split()]


def lines(count):
    rng = random.Random(0)
    for _ in range(count):
        kinds = sorted(rng.sample(range(len(KINDS)), rng.choice([1, 2, 2])))
        words = tuple(rng.choice(KINDS[kind][1].split()) for kind in kinds)
        if words not in NEVER:
            yield " ".join(["the", *words, rng.choice(NOUNS)])


@pytest.fixture(scope="module")
def predictor(tmp_path_factory):
    folder, every = tmp_path_factory.mktemp("modifiers"), {"counting__distinct_sentences": False}
    return Predictor.load(study_of(folder, map(tagged, lines(2000)), **every))


def test_pairs_of_all_kinds_that_the_corpus_lacks_are_ordered(predictor):
    firsts, seconds = zip(*NEVER, strict=True)
    assert predictor.probabilities(firsts, seconds, ["box"] * len(NEVER)).min() > 0.8


@pytest.mark.parametrize(
    ("word", "kind"), [("leather", "noun"), ("painted", "participle"), ("Two", "number")]
)
def test_every_kind_is_on_record_as_modifying_its_noun(predictor, word, kind):
    corpus = [line.split()[1:] for line in lines(2000)]
    own = [words for words in corpus if word.lower() in words and words[-1] == "box"]
    record = link_record(predictor.evidence, word, "boxes")
    assert record.alone == sum(len(words) == 2 for words in own) > 0
    assert record.adjacent == sum(words[-2] == word.lower() for words in own)
    assert record.adjacent + record.apart == len(own)
    uses = word_record(predictor.evidence, word)
    assert getattr(uses, kind) > 0 == uses.adjective


@pytest.mark.parametrize("rare", ["suede NOUN", "suede ADJ", "suede PROPN"])
def test_neither_a_phrases_order_nor_its_tags_leave_a_trace_in_its_features(tmp_path, rare):
    """The rare word is a noun next to the head, and whatever the tagger likes further out."""

    def inputs(name, extra):
        corpus = [*map(tagged, lines(200)), extra]
        study = study_of(tmp_path / name, corpus, until="ordering")
        counts = frequencies.read_counts(study.row_groups, 1000, load_language())
        triples = {name: source.triples for name, source in extraction.sources(counts).items()}
        evidence = extraction.with_layers(extraction.word_evidence(counts, 0), triples)
        phrase = PhraseIds(*evidence.adjective_ids(["blue", "suede", "box"])[:, None])
        return NetworkInputs.of(features(evidence, phrase, "aan", evidence.uses(phrase, "aan")))

    word, tag = rare.split()
    one = inputs("one", tagged("a blue suede box"))
    other = inputs("other", [*tagged("a"), (word, word, tag), *tagged("blue box")])
    np.testing.assert_array_equal(one.sides, other.sides)
    np.testing.assert_allclose(one.pairs, other.pairs, atol=1e-4)
