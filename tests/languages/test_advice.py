"""`order` and `check` in a language whose adjectives stand on both sides of the noun."""

import re
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import aanspark
from aanspark.language.sentences import ADJ, NOUN, OTHER, TYPE_SCHEMA, Sentences
from aanspark.predictor.advice import tokens
from aanspark.predictor.advice.phrase_files import read_phrases, scored
from aanspark.predictor.model import Predictor
from tests.advice.phrases import phrases, words_of
from tests.languages.planted import NOUNS, RANKS

INNER, MIDDLE, OUTER = "blo", "glo", "tmo"


@pytest.fixture(scope="module")
def study(planted):
    return aanspark.open_study(planted.root.path)


def test_the_answer_has_places_and_order(study):
    answer = study.order([OUTER, INNER, "n0"])
    assert answer.phrase == f"n0 {INNER} {OUTER}"
    assert [(place.adjective, place.side) for place in answer.places] == [
        (INNER, "after"),
        (OUTER, "after"),
    ]
    [pair] = answer.pairs
    assert pair.pattern == "naa"
    assert answer.probability < 0.6 < 0.8 < pair.probability  # The corpus has other patterns too.
    assert study.order([INNER, "n0"]).phrase == f"n0 {INNER}"


def test_the_noun_is_found_or_named(study):
    last = study.order([OUTER, MIDDLE, INNER, "n0"])
    assert last == study.order([MIDDLE, "n0", OUTER, INNER])
    assert last == study.order([MIDDLE, OUTER, INNER], noun="n0")
    assert last.phrase == f"n0 {INNER} {MIDDLE} {OUTER}"


def test_a_table_gives_each_rows_pattern(planted, tmp_path):
    rows = [f"{INNER},{OUTER},n0,{name}" for name in ("aan", "NAA", "")]
    (file := tmp_path / "in.csv").write_text("\n".join(["first,second,noun,pattern", *rows]))
    _, (before, after, unsaid) = scored(Predictor.load(planted), read_phrases(str(file), False))
    assert before[-1] < 0.2 < 0.8 < after[-1] == unsaid[-1]


def tag_by_lists(text):
    found = list(re.finditer(r"\S+", text.decode()))
    words = [word[0].lower() for word in found]
    classes = [ADJ if word in RANKS else NOUN if word in NOUNS else OTHER for word in words]
    types = pa.table([[word[0] for word in found], words, words, classes], schema=TYPE_SCHEMA)
    places = np.arange(len(words), dtype=np.int32)
    sentences = Sentences(types, places, np.array([0, len(words)]), np.array([1]))
    return SimpleNamespace(sentences=sentences, starts=np.array([word.start() for word in found]))


def test_check_knows_the_patterns(study, monkeypatch):
    monkeypatch.setattr(tokens.Tagger, "load", lambda _: SimpleNamespace(tag=tag_by_lists))
    text = (
        f"{INNER.title()} {OUTER} n0 v n0 {INNER} {OUTER} v {OUTER} {INNER} n0 v n0 {OUTER} {INNER}"
    )
    assert [(f.column, f.suggestion) for f in study.check(text, below=0.3)] == [
        (1, f"N0 {INNER} {OUTER}"),
        (40, f"n0 {INNER} {OUTER}"),
    ]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_check_reads_capitals_and_leaves_coordinated_words(study, monkeypatch, case):
    monkeypatch.setattr(tokens.Tagger, "load", lambda _: SimpleNamespace(tag=tag_by_lists))
    [finding] = study.check(case(f"v n0 {OUTER} {INNER}"), below=0.3)
    assert finding.suggestion == case(f"n0 {INNER} {OUTER}")
    assert study.check(case(f"v n0 {OUTER} {INNER} and {MIDDLE}"), below=0.3) == []


def test_coordinated_adjectives_move_together(study):
    answer = study.order(f"{OUTER} and {MIDDLE} {INNER} n0")
    assert answer.phrase == f"n0 {INNER} {OUTER} and {MIDDLE}"


def test_an_answer_holds_every_typed_word(planted, study):
    for typed in phrases(planted.language, list(RANKS), NOUNS, 100):
        phrase = study.order(typed).phrase
        assert words_of(phrase, planted.language) == words_of(typed, planted.language), typed
