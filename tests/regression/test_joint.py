import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import aanspark
from aanspark import InputError, cli
from aanspark.composition.stored import load_models
from aanspark.replication.measures import aan_cosines
from aanspark.report.study.sections import joint_section
from aanspark.settings.loading import load_settings
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.variation.regression import logistic
from aanspark.variation.regression.affinity import affinity_rows
from aanspark.variation.regression.joint import joint_model
from aanspark.variation.regression.observations import Observations
from benchmarks import coverage
from tests.regression import planted
from tests.regression.planted import Use

MANUAL = (Path(__file__).parents[2] / "docs" / "regression.md").read_text()


def table(study, name, pattern, index):
    rows = pd.read_parquet(study / f"{name}.parquet")
    return rows[rows.pattern == pattern].set_index(index)


def model_of(study):
    observations = Observations(StudyFolder.open(study), "aan", {})
    return joint_model(observations, observations.table(observations.sample)), observations


@pytest.mark.parametrize("pattern", ["aan", "binomial"])
def test_the_manuals_snippet_reproduces_the_report(modelled, pattern, tmp_path, monkeypatch):
    shutil.copytree(modelled, tmp_path / "out" / "demo")
    monkeypatch.chdir(tmp_path)
    snippet, names = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], {}
    exec(snippet.replace('"aan"', repr(pattern)), names)
    stored = table(modelled, "joint_coefficients", pattern, "predictor")
    assert len(stored) > 3
    for column in ("estimate", "low", "high"):
        assert list(names["result"][column]) == pytest.approx(list(stored[column]), abs=1e-6)


def test_the_manuals_commands(modelled, tmp_path, monkeypatch):
    shutil.copytree(modelled, tmp_path / "out" / "demo")
    shutil.copy(modelled.parent / "norms.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^aanspark (export .*)", MANUAL, re.M)
    assert lines
    for line in lines:
        with pytest.raises(SystemExit) as ended:
            cli.main(shlex.split(line))
        assert ended.value.code == 0


@pytest.mark.parametrize("pattern", ["aan", "binomial"])
def test_the_planted_effect_is_found(modelled, pattern):
    letters = table(modelled, "joint_coefficients", pattern, "predictor").loc["letters"]
    assert letters.low < -0.4 < letters.high < 0
    accuracy = table(modelled, "joint_accuracy", pattern, "name")
    assert accuracy.alone["metrical"] > accuracy.withheld["metrical"] + 0.03
    assert accuracy.alone["letters"] > 0.56


def test_the_report_shows_it(modelled):
    page, facts = (
        (modelled / "report.html").read_text(),
        StudyFolder.open(modelled).facts("ordering"),
    )
    assert facts["joint"]["aan"]["rows"] == 2500 < facts["joint"]["aan"]["phrases"]
    estimate = table(modelled, "joint_coefficients", "aan", "predictor").estimate["letters"]
    for text in ("Higher subjectivity", "Higher size", 'id="binomials"', f"−{-estimate:.3f}"):
        assert text in page


def test_cosines_are_the_papers_in_both_orders(modelled, tmp_path):
    aanspark.export_observations(modelled, tmp_path / "rows.parquet", model="wadd")
    row = pd.read_parquet(tmp_path / "rows.parquet").dropna(subset="ab_cos_n").iloc[0]
    study = StudyFolder.open(modelled)
    for order in ("ab", "ba"):
        words = [row[f"{side}_lemma"] for side in (*order, "noun")]
        for name, value in aan_cosines(StoredSpace(study), load_models(study), *words)[
            "wadd"
        ].items():
            assert row[f"{order}_{name}"] == pytest.approx(value)


def test_an_adjective_that_speaks_of_the_other_is_found(tmp_path):
    plain = planted.ADJECTIVES[:43]
    liked = {word: planted.BASES[place % 3 :: 3] for place, word in enumerate(plain)}
    alone = [Use("an", word, "", base) for word in plain for base in liked[word]] * 6
    phrases, random = [], np.random.default_rng(0)
    for use in planted.uses(4000):
        backwards = use.first.removesuffix("ic") in liked.get(use.second, ())
        phrases.append(use.swapped() if backwards and random.random() < 0.8 else use)
    model, observations = model_of(planted.study_of(tmp_path, phrases + alone + planted.lone(1500)))
    assert next(row for row in model.coefficients if row["predictor"] == "base_pmi")["low"] > 0
    outer, inner = affinity_rows(observations)
    assert outer["with_other"] > inner["with_other"] + 0.1


def test_too_little_data_gives_a_note(tmp_path):
    study = planted.study_of(tmp_path, planted.uses(200), until="ordering")
    assert pd.read_parquet(study / "joint_coefficients.parquet").empty
    page = joint_section(StudyFolder.open(study))
    assert "needs 300 different pairs" in page
    assert "<table" not in page


def test_a_rule_without_exceptions_is_named_and_not_estimated(tmp_path):
    phrases = [u for u in planted.uses(1000, shorter_first=30) if "".join(u).isalpha()]
    model, _ = model_of(planted.study_of(tmp_path, phrases))
    assert "first in 0 and second in" in model.facts["left_out"]["letters"]


@pytest.mark.parametrize("name", ["pmi", "subjectivity", "My norm"])
def test_a_norm_needs_a_free_name(name):
    with pytest.raises(InputError, match=r"ordering\.norms"):
        load_settings(None, {f"ordering.norms.{name}": "norms.csv"})


def test_held_out_odds_match_scikit_learns():
    random = np.random.default_rng(0)
    x, chances, sharing = coverage.phrases(random, coverage.SIZES["small"], 0.5)
    y, folds = random.random(len(x)) < chances, sharing.a % 5
    plain = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-8)
    expected = cross_val_predict(plain, x, y, cv=PredefinedSplit(folds), method="decision_function")
    assert logistic.held_out(x, y, folds, logistic.fit(x, y)) == pytest.approx(expected, abs=2e-3)
    assert logistic.fit(x, x[:, 1] > 0) is None


@pytest.mark.parametrize("spread", [0, 0.5])
def test_intervals_cover_the_truth(spread):
    ours, textbook = coverage.coverage(coverage.SIZES["smallest"], spread, 250)
    assert 0.93 <= ours.mean() <= 0.97
    assert (textbook.mean() < 0.9) == bool(spread)
