"""The main test of `compare`, on planted corpora. `benchmarks/flexibility.py` runs many more."""

import numpy as np
import pytest

import aanspark
from aanspark.variation.comparing.answers import answer, with_verdicts
from aanspark.variation.flexibility import propensities
from aanspark.variation.flexibility.main_test import main_tests
from aanspark.variation.flexibility.scale import held_out_margins
from benchmarks import flexibility as planted
from benchmarks.planted_orders import Language, Register
from tests.variation.test_compare import sentence, study_of


def test_groups_that_differ_only_in_size_or_words_seldom_differ():
    rng = np.random.default_rng(0)
    found = {name: planted.findings(rng, case, 6) for name, case in planted.ALIKE.items()}
    errors = {name: shares["any group differs"] for name, shares in found.items()}
    assert np.mean(list(errors.values())) <= 0.06, errors
    assert max(errors.values()) < 0.5, errors
    assert found["all adjectives"]["tested"] == 0
    assert found["half of the adjectives"]["tested"] == 1


@pytest.mark.parametrize(
    "name", ["no pair in common", "1,000 rare adjectives", "one of five groups"]
)
def test_a_freer_group_of_mostly_rare_pairs_is_found(name):
    found = planted.findings(np.random.default_rng(0), planted.FREER[name], 4)
    assert found["the first is freer"] == 1


def test_two_groups_get_one_answer_which_agrees_with_its_interval():
    language, verdicts = Language(np.random.default_rng(0)), set()
    for slips in np.linspace(0.02, 0.16, 8):
        corpus = language.write(Register(1000, slips=slips, reach=0.8), Register())
        one, other = (
            t.columns for t in main_tests(corpus.pairs, corpus.cells, corpus.text_group, 2)
        )
        assert (one["p"], one["difference_low"]) == pytest.approx(
            (other["p"], -other["difference_high"])
        )
        assert one["difference"] == pytest.approx(
            one["shared_flexibility"] - one["others_flexibility"]
        )
        assert (one["p"] < 0.05) == (one["difference_low"] * one["difference_high"] > 0)
        verdicts.add(one["p"] < 0.05)
    assert verdicts == {True, False}


def test_the_scale_that_judges_a_text_is_a_ridge_regression_on_other_texts():
    corpus = Language(np.random.default_rng(0), 12).write(Register(200, length=25))
    cells, members = corpus.cells, corpus.pairs.members
    is_ahead = corpus.pairs.alphabetical[cells.opening]
    margins = held_out_margins(members, cells.item, cells.text, is_ahead)
    design = np.eye(12)[members[cells.item, 0]] - np.eye(12)[members[cells.item, 1]]
    for text in range(8):  # With so few texts, each is a fold.
        others = cells.text != text
        weights = 2 / (1 + np.bincount(cells.item, others)[cells.item]) * others
        weighted = design.T * weights
        positions = np.linalg.solve(weighted @ design + np.eye(12), weighted @ (2 * is_ahead - 1))
        np.testing.assert_allclose(margins[~others], (design @ positions)[~others], atol=0.01)


def test_propensities_balance_every_word_also_in_a_sample(monkeypatch):
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=3000)
    members = rng.integers(20, size=(3000, 2)) + 7 * group[:, None]
    for most_candidates, least_kept, most_kept in ((10**6, 1500, 2500), (1500, 300, 900)):
        monkeypatch.setattr(propensities, "_MOST_CANDIDATES", most_candidates)
        chances = propensities.propensities(members, np.ones(3000, int), group, 3).toarray()
        is_kept = chances.any(axis=1)
        assert least_kept < is_kept.sum() < most_kept
        assert not is_kept[members.min(axis=1) < 7].any()  # Only the first group has these words.
        excess = (np.eye(3)[group] - chances)[is_kept]
        assert np.abs(np.eye(34)[members[is_kept]].sum(axis=1).T @ excess).max() < 0.5


def test_a_study_with_a_freer_a_larger_and_a_foreign_group(tmp_path):
    registers = {
        "free": Register(slips=0.25, zipf=0, half=0, every=(0, 1)),
        "large": Register(4000, zipf=0, half=1, every=(0, 1)),
        "foreign": Register(300, every=(2,)),
    }
    corpus = Language(np.random.default_rng(0)).write(*registers.values())
    members = corpus.pairs.members[corpus.pairs.pair]
    written = np.where(corpus.pairs.alphabetical[:, None], members, members[:, ::-1])
    files = dict.fromkeys(registers, "")
    for text, group in enumerate(corpus.text_group):
        files[list(registers)[group]] += f"# newdoc id = {text}\n" + "".join(
            sentence(use, *(f"a{word}" for word in written[use]))
            for use in np.flatnonzero(corpus.text == text)
        )
    study = study_of(tmp_path, "planted", {f"{name}.conllu": text for name, text in files.items()})
    found = aanspark.compare(study, by="file", match=r"\w+", size=1500)
    foreign, free, large = found.groups.to_pylist()
    assert (free["shared_pairs"], free["size"], large["size"]) == (0, 1500, 1500)
    assert (free["verdict"], large["verdict"]) == ("freer", "stricter")
    assert (foreign["p_adjusted"], foreign["rank"]) == (None, None)
    assert "order is freer in free. It is stricter in large. 1 group could not" in found.answer


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ([], "There are no two groups"),
        ([(None, None)] * 2, "too few words in common"),
        ([(0.1, 0.2), (-0.1, 0.2)], "no group's order is shown"),
        ([(-0.1, 0.01), (0.1, 0.01)], "freer in g1 than in g0."),
        ([(-0.1, 0.01), (-0.2, 0.01), (0.1, 0.5)], "order is stricter in g1 and g0."),
        ([(0.1, 0.01)] * 10, "g7 and 2 more."),
    ],
)
def test_answers(tests, said):
    groups = [
        {"group": f"g{number}", "difference": difference, "p": p, "p_adjusted": p}
        for number, (difference, p) in enumerate(tests)
    ]
    assert said in answer(with_verdicts(groups), len(groups))
