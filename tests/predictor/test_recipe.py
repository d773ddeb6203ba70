"""The making of the built-in model, on planted data."""

import itertools
import json
import sys

import numpy as np
import pytest

from aanspark.predictor.frequencies import Limits
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import OWN_ROWS
from aanspark.predictor.records import order_record
from aanspark.predictor.storing import unpacked
from recipes.order_model import __main__ as command
from recipes.order_model import building, vectors
from recipes.order_model.counts import evidence_of, summed
from recipes.order_model.lessons import textbook_lessons
from recipes.order_model.shrinking import Least, folded, pruned
from tests.corpora import InProcess
from tests.predictor import planted

PHRASES = [(a, b, "car") for a, b in itertools.permutations(planted.ORDER, 2)]


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    work = tmp_path_factory.mktemp("recipe")
    files = [planted.write(work / f"{n}.conllu", planted.sentences(700, n)) for n in range(2)]
    return building.studies_of(files, work / "studies", InProcess())


@pytest.fixture(scope="module")
def parts(studies):
    """Return evidence in which two adjectives are too rare to be listed."""
    return evidence_of(studies, Limits(10**6, len(planted.ORDER) - 2, 14), 0)


@pytest.fixture(scope="module")
def whole(parts):
    evidence, sources, listed = parts
    predictor = building.trained(building.with_outside(evidence, listed, None), sources)
    predictor.weights["table"][listed:OWN_ROWS] = 0  # In a real vocabulary, those are all listed.
    return predictor


def test_the_command_makes_a_model_that_has_the_planted_order(studies, tmp_path, monkeypatch):
    (corpus, other), out = (study.root for study in studies), tmp_path / "model.npz"
    arguments = ["", corpus, "--held-out", other, "--work", tmp_path, "--out", out]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    command.main()
    with np.load(out) as file:
        predictor = Predictor.of(unpacked(file), studies[0].language)
    planted_order = [planted.ORDER.index(a) < planted.ORDER.index(b) for a, b, _ in PHRASES]
    found = predictor.probabilities(*zip(*PHRASES, strict=True))
    assert np.mean((found > 0.5) == planted_order) > 0.85
    assert np.median(found[planted_order]) == pytest.approx(0.9, abs=0.07)


def test_counts_are_summed_over_the_studies(studies):
    own = [study.table("stacks")["sentences"].to_pylist() for study in studies]
    counts = summed(studies, "stacks")["count"].to_pylist()
    assert sum(counts) == sum(map(sum, own))
    assert len(counts) < sum(map(len, own))


def test_words_that_are_not_listed_are_learned_from_but_not_counted(parts):
    evidence, sources, listed = parts
    assert len(evidence.words) > listed
    assert sources["aan"].examples.phrases.second.max() >= listed
    assert (sources["aan"].triples.keys >> 40).max() < listed
    assert not evidence.arrays["attributive"][listed:].any()


@pytest.mark.parametrize("rows", [0, 10**6])
def test_folding_changes_no_answer_that_it_should_keep(whole, parts, rows):
    """If the whole table is kept, unlisted words get the same answers too."""
    small = folded(whole, parts[2], rows)
    asked = [row for row in PHRASES if rows or not small.unknown_adjectives(row[:2])]
    assert (len(asked) == len(PHRASES)) == bool(rows)
    columns = list(zip(*asked, strict=True))
    assert small.log_odds(*columns) == pytest.approx(whole.log_odds(*columns), abs=1e-3)


def test_a_count_is_pruned_only_together_with_its_reverse(whole):
    small, kept = pruned(whole, Least(2, 1, 2, 2), Least(2, 1, 2, 2)), set()
    for first, second, _ in PHRASES:
        for noun in planted.NOUNS[:3]:
            before, after = (order_record(p.evidence, first, second, noun) for p in (whole, small))
            assert after[:2] == (before[:2] if sum(before[:2]) >= 2 else (0, 0))
            kept.add(tuple(after[:2]))
    assert {(0, 0), (1, 1)} <= kept


def test_made_up_phrases_follow_the_textbook_and_never_an_attested_one(parts):
    evidence, sources, _ = parts
    advice, phrases = evidence.language.advice, textbook_lessons(evidence, sources, 9000, 0).phrases
    assert len(phrases.noun) > 20
    for ids in zip(*phrases[:2], strict=True):
        classes = [advice.class_of(evidence.words[at]) for at in ids]
        assert advice.textbook_sign(*classes) == 1
        assert not advice.is_disputed(*classes)
    triples = sources["aan"].triples
    assert not (triples.get(*phrases) + triples.get(phrases[1], phrases[0], phrases[2])).any()


def test_a_tensor_is_read_from_bfloat16(tmp_path):
    entries = {"x": {"shape": [2, 1], "data_offsets": [2, 6]}}
    header, file = json.dumps(entries).encode(), tmp_path / "model.safetensors"
    file.write_bytes(len(header).to_bytes(8, "little") + header + bytes.fromhex("ffff 803f 20c0"))
    assert vectors.tensor(file, "x").tolist() == [[1], [-2.5]]
