"""Adjectives on both sides of the noun, in corpora of made-up Italian."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from aanspark.base.errors import InputError
from aanspark.language.loading import load_language
from aanspark.predictor import extraction, frequencies
from aanspark.predictor.evidence import PLACEMENT, THE_NOUN, PhraseIds
from aanspark.predictor.features import features
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import NetworkInputs
from aanspark.predictor.records import link_record, order_record
from aanspark.predictor.spelling import citation_forms, singulars
from aanspark.report.study.sections import ordering_section
from tests.predictor.planted import study_of

# The adjectives from outermost to innermost, with the share of each one's uses before the noun.
BEFORE = {"bello": 0.9, "nuovo": 0.8, "piccolo": 0.7, "vecchio": 0.6, "famoso": 0.4, "lungo": 0.3}
BEFORE |= {"rosso": 0.1, "nero": 0.1, "italiano": 0.05, "tecnico": 0.02, "chimico": 0.02}
SCALE = list(BEFORE)
NOUNS = [f"vin{one}{other}o" for one in ("", *"aeiouy") for other in "bcdfglmnprstvz"]


def phrase(before, noun, after, plural=False):
    def word(lemma, upos):
        return lemma[:-1] + "i" if plural else lemma, lemma, upos

    before, after = ([word(lemma, "ADJ") for lemma in side] for side in (before, after))
    return [("i" if plural else "il", "il", "DET"), *before, word(noun, "NOUN"), *after]


def sentences(count):
    rng = random.Random(0)
    for _ in range(count):
        adjectives = sorted(rng.sample(SCALE, rng.choice([1, 2, 2])), key=SCALE.index)
        if rng.random() < 0.1:
            adjectives.reverse()
        before = [word for word in adjectives if rng.random() < BEFORE[word]]
        after = [word for word in reversed(adjectives) if word not in before]
        yield phrase(before, rng.choice(NOUNS), after, rng.random() < 0.3)


def italian(folder, corpus, **changes):
    quiet = {"reading__check_language": False, "counting__distinct_sentences": False}
    return study_of(folder, corpus, reading__language="it", **quiet, **changes)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return italian(tmp_path_factory.mktemp("italian"), sentences(6000))


@pytest.fixture(scope="module")
def predictor(study):
    return Predictor.load(study)


def test_the_order_mirrors_about_the_noun(predictor):
    assert predictor.patterns == ("ana", "naa", "aan")
    asked = ["bello", "chimico", "bello"], ["famoso", "rosso", "nero"], ["vinbo"] * 3
    patterns = ["aan", "NAA", None]
    assert predictor.probabilities(*asked, patterns).min() > 0.7
    assert predictor.probabilities(asked[1], asked[0], asked[2], patterns).max() < 0.3
    with pytest.raises(InputError, match="ana or naa or aan"):
        predictor.probabilities(*asked, "nan")


def test_each_adjective_has_its_side(predictor):
    odds = predictor.before_noun(SCALE, ["house"] * len(SCALE))
    assert np.corrcoef(1 / (1 + np.exp(-odds)), list(BEFORE.values()))[0, 1] > 0.95


def test_arrangements_have_the_probabilities_that_were_planted(predictor):
    outer, inner = zip(*combinations(SCALE, 2), strict=True)
    found = predictor.arrangements(outer, inner, ["house"] * len(outer))
    a, b = (np.array([BEFORE[word] for word in words]) for words in (outer, inner))
    both, neither = a * b, (1 - a) * (1 - b)
    planted = [[a * (1 - b), b * (1 - a)], [0.1 * neither, 0.9 * neither], [0.9 * both, 0.1 * both]]
    assert found.sum(axis=(1, 2)) == pytest.approx(1)
    assert found.mean(axis=0) == pytest.approx(np.mean(planted, axis=2), abs=0.04)
    assert np.abs(found - np.moveaxis(planted, 2, 0)).mean() < 0.05


def test_forms_and_lemmas_give_one_answer(predictor):
    firsts, seconds = ["rosso", "Rossi", "rosse", "zzz|rosso"], ["nero", "neri", "nera", "nero"]
    found = predictor.log_odds(firsts, seconds, ["vinbo", "vinbi", "vinbo|x", "vinbo"], "naa")
    assert found == pytest.approx([found[0]] * 4)
    assert predictor.unknown_adjectives(["chimiche", "fisiche"]) == ["fisiche"]
    assert predictor.evidence.modifier("fisiche") == "fisico"


def test_records_are_the_corpus_counts(predictor):
    counts = Counter(tuple(lemma for _, lemma, _ in s[1:]) for s in sentences(6000))
    evidence, noun = predictor.evidence, "vinbo"
    record = order_record(evidence, "neri", "rossi", noun, "naa")
    assert record[:2] == (counts[noun, "nero", "rosso"], counts[noun, "rosso", "nero"])
    assert record.this + record.others_this == sum(counts[n, "nero", "rosso"] for n in NOUNS) > 9
    word = evidence.adjective_ids(["lunghe"])
    after = evidence.layers[PLACEMENT].pair_tokens.get(np.array([THE_NOUN]), word)
    assert after == sum(counts[n, "lungo"] for n in NOUNS)
    assert evidence.arrays["attributive"][word] - after == sum(counts["lungo", n] for n in NOUNS)
    own = {words: n for words, n in counts.items() if {"lungo", noun} <= set(words)}
    near = sum(n for words, n in own.items() if abs(words.index("lungo") - words.index(noun)) == 1)
    assert link_record(evidence, "lungo", noun)[:2] == (near, sum(own.values()) - near)


def test_the_tables_and_the_report(study):
    scale = study.table("adjective_scale").to_pylist()
    assert np.corrcoef([SCALE.index(row["adjective"]) for row in scale], range(11))[0, 1] > 0.9
    innermost = next(row for row in scale if row["adjective"] == "chimico")
    assert innermost["first"] > 2 * innermost["second"]
    rows = {
        (row["pattern"], row["method"]): row for row in study.table("order_accuracy").to_pylist()
    }
    assert 0.8 < rows["naa", "predictor"]["all"] < 0.96
    further = {row["question"]: row for row in study.table("order_further").to_pylist()}
    assert further["arrangement"]["accuracy"] > further["arrangement"]["baseline"] + 0.1
    assert len(study.table("compounds")) == len(study.table("compound_accuracy")) == 0
    page = ordering_section(study)
    for text in ("held-out uses, NAA", "Which adjectives go last", "Italian is not declared"):
        assert text in page
    assert "None" not in page


@pytest.mark.parametrize(
    ("pattern", "before"), [("aan", 2), ("ana", 1), ("naa", 0), (PLACEMENT, 1)]
)
def test_a_phrases_own_order_leaves_no_trace_in_its_features(tmp_path, pattern, before):
    def inputs(*pair):
        words = [word for word in pair if word]
        at = before if len(words) == 2 else int(pair[0] is not None)
        corpus = [*sentences(150), *[phrase(words[:at], "gatto", words[at:])] * 3]
        study = italian(tmp_path / str(pair[0]), corpus, until="ordering")
        counts = frequencies.read_counts(
            study.row_groups, 1000, study.language, ["na", "ana", "naa"]
        )
        triples = {name: source.triples for name, source in extraction.sources(counts).items()}
        evidence = extraction.with_layers(extraction.word_evidence(counts, 0), triples)
        ids = [evidence.ids.get(word, THE_NOUN) for word in (*sorted(pair, key=str), "gatto")]
        asked = PhraseIds(*np.array(ids)[:, None])
        own = evidence.uses(asked, pattern)
        assert own[pattern].sum() == 3
        return NetworkInputs.of(features(evidence, asked, pattern, own))

    other = None if pattern == PLACEMENT else "rosso"
    for ours, theirs in zip(inputs("strano", other), inputs(other, "strano"), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_corpus_with_anas_alone_has_no_scale(tmp_path):
    corpus = [phrase(["bello"], noun, ["rosso"]) for noun in NOUNS]
    corpus += [[word for noun in NOUNS for word in phrase([], noun, [])]]
    study = italian(tmp_path, corpus * 5)
    assert len(study.table("adjective_scale")) == 0
    assert "never has two adjectives on one side" in ordering_section(study)
    found = Predictor.load(study).arrangements(["bello"], ["rosso"], ["vinbo"])
    assert found.shape == (1, 1, 2)
    assert found[0, 0, 0] > 0.9


@pytest.mark.parametrize(
    "words",
    [
        "it politiche politico case casa",
        "it nazionali nazionale banchi banco",
        "es francesas francés naciones nación",
        "es verdes verde luces luz",
        "fr sociaux social chevaux cheval",
        "fr européennes européen maisons maison",
        "de kleinem klein häuser haus",
        "de rote rot frauen frau",
    ],
)
def test_lemmas_are_guessed_from_endings(words):
    code, form, adjective, plural, noun = words.split()
    data = load_language(code).predictor
    assert citation_forms(form, data)[0] == adjective
    assert noun in singulars(plural, data)
