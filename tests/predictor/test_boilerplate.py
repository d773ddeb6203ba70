"""Repeating a sentence must change no order class and no prediction."""

from itertools import permutations

import pytest

from aanspark.predictor.model import Predictor
from tests.predictor import planted

TEXT = list(planted.sentences(700))
FOOTER = [planted.token(form) for form in ("our", "civic", "big", "plan", "page")]
LIMITS = {"vocabulary__phrase_adjectives": 12, "vocabulary__rigid_below": 1000}


def answers(folder, sentences, **changes):
    study = planted.study_of(folder, sentences, **LIMITS, **changes)
    classes = {r["item"]: r["order_class"] for r in study.table("vocabulary").to_pylist()}
    firsts, seconds = zip(*permutations(planted.ORDER, 2), strict=True)
    odds = Predictor.load(study).log_odds(firsts, seconds, ["plan"] * len(firsts))
    return study, {item: c for item, c in classes.items() if c}, odds.tolist()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return answers(tmp_path_factory.mktemp("clean"), [*TEXT, FOOTER])


@pytest.mark.parametrize(
    "repeats", [[FOOTER] * 500, [FOOTER, *TEXT[:300] * 3]], ids=["a footer", "much of the text"]
)
def test_repeats_change_the_counts_alone(tmp_path, clean, repeats):
    study, classes, odds = answers(tmp_path, TEXT + repeats)
    assert set(classes.values()) == {"flexible", "rigid"}
    assert (classes, odds) == clean[1:]
    aans = {tuple(row.values())[:3]: row for row in study.table("aan").to_pylist()}
    assert aans["civic", "big", "plan"]["count"] == repeats.count(FOOTER)
    assert aans["civic", "big", "plan"]["sentences"] == 1


def test_the_papers_way_counts_every_use(tmp_path, clean):
    study = answers(tmp_path, TEXT + [FOOTER] * 500, counting__distinct_sentences=False)[0]
    every, once = (
        Predictor.load(s).log_odds(["civic"], ["big"], ["plan"])[0] for s in (study, clean[0])
    )
    assert every > once + 3
