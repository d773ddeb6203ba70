"""The table with each triple once, and its test at equal frequency."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from aanspark.replication.aans import clusters_of, wins_the_toss
from aanspark.replication.comparisons import Battery
from aanspark.replication.placebo import placebo
from aanspark.replication.statistics import ClusteredSample
from benchmarks.significance import confounded, simulated_aans, simulated_values
from tests.replication.studies import analysed, vocabulary
from tests.replication.test_stage import by_triple, rows
from tests.replication.test_statistics import naive_test

TABLE = "flexible_vs_rigid_controlled"


def drawn(seed, columns=2):
    random = np.random.default_rng(seed)
    aans = simulated_aans(200, 30, random)[:230]
    flexible = np.arange(230) >= 200
    covariates = random.normal(size=(230, 2)) + flexible[:, None]
    return aans, simulated_values(aans, columns, random) + covariates[:, :1], flexible, covariates


@pytest.mark.parametrize("seed", range(3))
def test_it_is_least_squares_with_the_groups_left_out_one_by_one(seed):
    aans, values, flexible, covariates = drawn(seed)
    labels = np.array([flexible, np.roll(flexible, 20)])
    # A covariate that is repeated, or constant, changes nothing.
    padded = np.column_stack([covariates, covariates[:, 0], np.full(len(aans), 3)])
    tests = ClusteredSample(values, clusters_of(aans), padded).differences(labels)
    design = np.column_stack([np.ones(len(aans)), covariates])
    for (draw, column), estimate in np.ndenumerate(tests.estimate):
        own, label = values[:, column], labels[draw]
        weights = np.linalg.pinv(np.column_stack([label, design]))[0]
        assert estimate == pytest.approx(weights @ own)
        residuals = own - design @ np.linalg.lstsq(design, own)[0]
        weighted = residuals * weights * np.where(label, label.sum(), -(~label).sum())
        expected = naive_test(aans, weighted, [label, ~label])
        assert (tests.t_robust[draw, column], tests.df_robust[draw, column]) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("sizes", [(170, 75), (400, 60)])
def test_a_frequency_confound_is_no_finding_and_a_planted_effect_is(sizes):
    random = np.random.default_rng(0)
    null, planted = (confounded(*sizes, effect, 500, random) for effect in (0, 0.8))
    assert 0.005 < null["robust"] < 0.065 < 0.4 < null["uncontrolled"]
    assert planted["robust"] > 0.8
    assert planted["covered"] > 0.93


def test_its_placebo_passes():
    aans, values, flexible, covariates = drawn(0, columns=10)
    columns = dict(enumerate(values.T))
    battery = Battery(aans, columns, dict.fromkeys(columns, 10), 0.05, flexible, covariates)
    by_pair, by_adjective = placebo({TABLE: battery}, 600, 0)
    assert max(by_pair["rate"], by_adjective["rate"]) <= 0.075 < by_adjective["rate_plain"]


def test_classes_that_frequency_gives_away_are_not_tested():
    aans, values, flexible, _ = drawn(0)
    sample = ClusteredSample(values, clusters_of(aans), 5.0 * flexible[:, None])
    for row in sample.differences(flexible[None]).rows():
        assert (row["p"], row["effect"]) == (None, None)
        assert "Frequency alone" in row["note"]


def test_a_narrow_result_is_firm_only_if_it_comes_from_counts():
    aans, values, _, _ = drawn(0, columns=1)
    noise = values[:, 0] - values.mean()
    tests = ClusteredSample(noise[:, None], clusters_of(aans)).means()
    critical = stats.t.isf(0.025, tests.df_robust.item())
    margins = {"short": -0.1, "narrow": 0.4, ("corp", "delta_pmi"): 0.4, "wide": 0.6}
    columns = {key: noise - (critical + by) * tests.error.item() for key, by in margins.items()}
    found = Battery(aans, columns, dict.fromkeys(columns, 1), 0.05, leeway=0.5).rows().values()
    assert [row["significant"] for row in found] == [False, True, True, True]
    assert [row["firm"] for row in found] == [False, False, True, True]


def test_a_toss_has_one_winner_and_does_not_follow_the_alphabet():
    pairs = list(combinations(sorted(f"word{n}" for n in range(60)), 2))
    assert all(wins_the_toss(a, b, "n") != wins_the_toss(b, a, "n") for a, b in pairs)
    assert 0.46 < np.mean([wins_the_toss(a, b, "n") for a, b in pairs]) < 0.54


@pytest.mark.parametrize("distinct", [True, False])
def test_each_triple_enters_once_in_the_order_that_the_evidence_favours(tmp_path, distinct):
    items = vocabulary()
    named = {item["item"]: item for item in items}
    for name, count, sentences in (
        ("old big barn", 9, 3), ("big old barn", 4, 4),  # Repeats make the first the commoner.
        ("red big barn", 5, 5), ("big red barn", 5, 5),
        ("dry big barn", 8, 8), ("big dry barn", 3, 3),
        ("big good barn", 6, 6), ("good big barn", 3, 3),
        ("warm big barn", 7, 7), ("big warm barn", 6, 6),
        ("warm barn", 6, 6),  # It is only ever inside the reverse.
    ):  # fmt: skip
        named[name] |= {"count": count, "sentences": sentences}
    study = analysed(tmp_path, items, counting={"distinct_sentences": distinct})
    tied = "red big" if wins_the_toss("red", "big", "barn") else "big red"
    pairs = ["big old" if distinct else "old big", tied, "dry big", "big good"]
    expected = [(*pair.split(), "barn") for pair in pairs]
    found = {(row["model"], row["measure"]): row for row in rows(study, TABLE)}
    assert [row["family"] for row in found.values()] == ["paper"] * 31 + ["added"] * 6
    assert ("corp", "delta_pmi") not in found
    assert {(row["flexible_items"], row["rigid_items"]) for row in found.values()} == {(4, 15)}
    for key in (("corp", "delta_pmi_free"), ("wadd", "cos_ax")):
        values = by_triple(study, *key)
        assert found[key]["flexible_mean"] == pytest.approx(np.mean([values[t] for t in expected]))
    gaps = [abs(by_triple(study, "corp", "delta_pmi_free")[triple]) for triple in expected]
    assert found["corp", "pmi_gap"]["flexible_mean"] == pytest.approx(np.mean(gaps))
    assert study.table("placebo")["table"].to_pylist().count(TABLE) == 2
