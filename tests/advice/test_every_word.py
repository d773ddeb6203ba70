"""An answer or a suggestion holds every word that was typed, in every language."""

import json
from dataclasses import replace

import numpy as np
import pytest

import aanspark
from aanspark.language.loading import load_language
from aanspark.language.schema.advice import AdviceData
from aanspark.predictor.advice import run_judge
from aanspark.predictor.advice.answers import answer
from aanspark.predictor.advice.lexicon import Lexicon
from aanspark.predictor.builtin import builtin_predictor
from aanspark.predictor.sequences import best_order
from tests.advice.phrases import ADJECTIVES, phrases, words_of


def predictor_in(code):
    """The built-in model's counts, read with the rules of the given language."""
    predictor = builtin_predictor()
    return replace(predictor, evidence=replace(predictor.evidence, language=load_language(code)))


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ("A grade A egg", "A grade A egg"),
        ("a grade a egg", "a grade a egg"),
        ("an A grade fresh egg", "a fresh A grade egg"),
        ("a red size 10 old shoe", "an old red size 10 shoe"),
        ("a rock and roll old band", "an old rock and roll band"),
        ("a rock 'n' roll old band", "an old rock 'n' roll band"),
        ("an R & B old band", "an old R & B band"),
        ("a white or black big car", "a big white or black car"),
        ("a red, white and blue big flag", "a big red, white and blue flag"),
        ("a dark blue and very pale green big car", "a big dark blue and very pale green car"),
        ("a state of the art new phone", "a new state of the art phone"),
        ("red big cats and dogs", "big red cats and dogs"),
        ("a red big bottle of wine", "a big red bottle of wine"),
        ("the boys' old school", "the old boys' school"),
        ("a St. Louis old house", "an old St. Louis house"),
        ("'red big car'", "big red car"),
        ("red a big car", "a big red car"),
    ],
)
def test_words_that_belong_together_keep_their_order(command, typed, phrase):
    assert aanspark.order(typed).phrase == phrase
    assert json.loads(command("order", *typed.split(), "--json"))["phrase"] == phrase


def test_a_named_noun_takes_no_word_from_the_modifiers():
    phrase = aanspark.order("black and white old", noun="rock and roll").phrase
    assert phrase == "old black and white rock and roll"


@pytest.mark.parametrize("code", ["en", "de", "it", "es", "fr"])
def test_an_answer_holds_every_typed_word(code):
    predictor = predictor_in(code)
    language = predictor.evidence.language
    for typed in phrases(language, ADJECTIVES, ["car", "egg", "bands"], 150):
        phrase = answer(predictor, typed).phrase
        assert words_of(phrase, language) == words_of(typed, language), typed


def test_a_suggestion_holds_every_word_of_the_text_that_it_replaces():
    language = load_language()
    lines = [f"We saw {typed}." for typed in phrases(language, ADJECTIVES, ["car", "eggs"], 600)]
    findings = aanspark.check("\n\n".join(lines))
    assert len(findings) > 30
    for finding in findings:
        replaced = lines[finding.line // 2][finding.column - 1 : finding.end_column - 1]
        assert words_of(finding.suggestion, language) == words_of(replaced, language), replaced


def test_check_does_not_part_coordinated_adjectives():
    assert aanspark.check("We saw a big and red old car.") == []


@pytest.mark.parametrize(
    ("code", "determiner", "phrase", "expected"),
    [
        ("it", "La", "antica casa", "L'antica casa"),
        ("it", "l'", "grande casa antica", "la grande casa antica"),
        ("it", "l’", "grande albero antico", "il grande albero antico"),
        ("it", "un", "strano libro", "uno strano libro"),
        ("it", "dell'", "grande casa antica", "della grande casa antica"),
        ("it", "nei", "antichi libri", "negli antichi libri"),
        ("it", "gli", "grandi alberi", "i grandi alberi"),
        ("fr", "l'", "belle maison ancienne", "la belle maison ancienne"),
        ("fr", "l'", "grand arbre vert", "le grand arbre vert"),
        ("fr", "le", "haut mur", "le haut mur"),
        ("fr", "de", "anciennes maisons", "d'anciennes maisons"),
        ("de", "Das", "alte Haus", "Das alte Haus"),
    ],
)
def test_an_article_takes_the_form_that_the_next_word_needs(code, determiner, phrase, expected):
    assert Lexicon(predictor_in(code)).after_determiner(determiner, phrase) == expected


def test_a_language_written_for_an_earlier_version_loses_no_word():
    predictor = builtin_predictor()
    language = load_language().model_copy(update={"advice": AdviceData(passed_over="la och")})
    predictor = replace(predictor, evidence=replace(predictor.evidence, language=language))
    assert answer(predictor, "la red och blue big car").phrase == "la big red och blue car"


@pytest.mark.parametrize("case", [str.upper, str.title])
@pytest.mark.parametrize("typed", ["a fire red big truck", "the rock and roll old bands"])
def test_letter_case_does_not_change_the_answer(typed, case):
    plain, cased = aanspark.order(typed), aanspark.order(case(typed))
    assert (cased.phrase, cased.head) == (case(plain.phrase), case(plain.head))
    assert cased.probability == plain.probability


def test_german_capitals_find_the_words_that_have_a_sharp_s():
    predictor = predictor_in("de")
    renamed = {"white": "süß", "street": "straße"}
    words = [renamed.get(word, word) for word in predictor.evidence.words]
    predictor = replace(predictor, evidence=replace(predictor.evidence, words=words))
    plain, capitals = (answer(predictor, t) for t in ("süßen big Straßen", "SÜSSEN BIG STRASSEN"))
    assert (capitals.probability, capitals.unknown) == (plain.probability, [])


@pytest.mark.parametrize("words", [["big"] * 5000, ["very"] * 50, ["red", "and"] * 2500])
def test_very_many_words_are_refused(command, words):
    assert "at most 50 words" in command("order", *words, "car", status=2)


def test_a_long_line_of_adjectives_is_ordered_in_short_parts(monkeypatch):
    subsets = []

    def counting(log_odds):
        subsets.append(2 ** len(log_odds))
        return best_order(log_odds)

    monkeypatch.setattr(run_judge, "best_order", counting)
    assert aanspark.check("a " + "red big old wooden lovely " * 200 + "car")
    assert sum(subsets) < 2**16  # One run of 16 words would take this many, if it were not cut.


def test_ordering_in_parts_finds_the_best_order():
    rng = np.random.default_rng(0)
    for _ in range(200):
        ranks, noise = rng.normal(size=7) * 2, rng.normal(size=(7, 7))
        log_odds = ranks[:, None] - ranks + noise - noise.T
        assert run_judge._likeliest_order(log_odds) == best_order(log_odds)[0]
