import math
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

from aanspark.base.errors import InputError
from aanspark.composition.stored import compose_phrase, load_model, load_models
from aanspark.pipeline.stages import analysis
from aanspark.replication import paper
from aanspark.replication.measures import aan_cosines
from aanspark.report.study.findings import findings
from aanspark.report.study.verdicts import Corpus
from aanspark.settings import Settings
from aanspark.space.stored import StoredSpace
from aanspark.study.schemas import TABLES
from tests.replication.studies import analysed, vocabulary

RESULTS = [name for name, table in TABLES.items() if table.stage == "analysis"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return analysed(tmp_path_factory.mktemp("study"))


def rows(study, table, **wanted):
    found = study.table(table).to_pylist()
    return [row for row in found if all(row[key] == value for key, value in wanted.items())]


def by_triple(study, model, measure, **wanted):
    found = rows(study, "measures", model=model, measure=measure, compared=True, **wanted)
    return {(row["first"], row["second"], row["noun"]): row["value"] for row in found}


def vectors(study):
    found = rows(study, "vectors")
    return {row["item"]: np.array(row["vector"]) for row in found if row["kind"] != "adv"}


def cosine(u, v):
    return u @ v / (math.sqrt((u @ u) * (v @ v)) or 1)


def assert_nulls_are_explained(study):
    for name in RESULTS:
        for row in rows(study, name):
            assert not any(isinstance(v, float) and not math.isfinite(v) for v in row.values())
            if any(
                row.get(key, 0) is None for key in ("t", "p", "rho", "all", "effect_low", "rate")
            ):
                assert row["note"], (name, row)


def test_corpus_and_composed_measures_follow_their_definitions(study):
    v = vectors(study)
    weights = study.facts("composition")["models"]["wadd"]

    def f(a, n):
        return weights["alpha"] * a + weights["beta"] * n

    for row in rows(study, "measures"):
        x, y, n = row["first"], row["second"], row["noun"]
        if row["model"] == "wadd":
            aan, axn, ayn = f(v[x], f(v[y], v[n])), f(v[x], v[n]), f(v[y], v[n])
        elif row["model"] == "corp" and row["measure"].startswith("cos"):
            aan, axn, ayn = v[f"{x} {y} {n}"], v[f"{x} {n}"], v[f"{y} {n}"]
        else:
            continue
        part = dict(zip(paper.COSINES, (v[x], v[y], v[n], axn, ayn), strict=True))[row["measure"]]
        assert row["value"] == pytest.approx(cosine(aan, part))


def test_lfm_stands_in_for_an_adjective_with_its_training_centroid(study):
    v, space, lfm = vectors(study), StoredSpace(study), load_model(study, "lfm")
    for triple, value in by_triple(study, "lfm", "cos_ax").items():
        own = rows(study, "vocabulary", second=triple[0], trained=True)
        centroid = np.mean([v[row["item"]] for row in own], axis=0)
        assert value == pytest.approx(
            cosine(compose_phrase(space, lfm, triple), centroid), abs=1e-6
        )


def test_delta_pmi_with_and_without_the_aans_own_occurrences(study):
    count = {row["item"]: row["count"] for row in rows(study, "vocabulary")}
    free = by_triple(study, "corp", "delta_pmi_free")
    for (x, y, n), value in by_triple(study, "corp", "delta_pmi").items():
        axn, ayn, words = count[f"{x} {n}"], count[f"{y} {n}"], math.log(count[y] / count[x])
        assert value == pytest.approx(math.log(axn / ayn) + words)
        axn, ayn = axn - count.get(f"{y} {x} {n}", 0), ayn - count.get(f"{x} {y} {n}", 0)
        assert free[x, y, n] == pytest.approx(math.log((axn + 0.5) / (ayn + 0.5)) + words)


def test_flexible_vs_rigid_is_welchs_test_of_the_measures(study):
    found = rows(study, "flexible_vs_rigid")
    assert [row["family"] for row in found] == ["paper"] * 26 + ["added"] * 6
    for row in found:
        flexible, rigid = (
            list(
                by_triple(
                    study, row["model"], row["measure"], attested=True, order_class=c
                ).values()
            )
            for c in ("flexible", "rigid")
        )
        expected = stats.ttest_ind(flexible, rigid, equal_var=False)
        assert (row["t"], row["p_plain"]) == pytest.approx((expected.statistic, expected.pvalue))
        assert row["p"] is None  # Each flexible AAN here is a big barn.
        assert "all share a word" in row["note"]


def test_attested_vs_unattested_is_the_paired_test_of_the_measures(study):
    found = rows(study, "attested_vs_unattested")
    assert [row["family"] for row in found] == ["paper"] * 21 + ["added"] * 6
    for row in found:
        values = by_triple(study, row["model"], row["measure"], order_class="rigid")
        gaps = [values[x, y, n] - values[y, x, n] for x, y, n in values if x < y]
        if (row["model"], row["measure"]) == ("mult", "cos_n"):
            assert set(gaps) == {0}
            assert (row["t"], row["p"], row["significant"]) == (0, 1, False)
        else:
            expected = stats.ttest_1samp(gaps, 0)
            size = 21 if row["family"] == "paper" else 6
            assert row["t"] == pytest.approx(expected.statistic)
            assert row["p_adjusted"] == pytest.approx(min(1, size * row["p"]))
            assert row["p_plain"] == pytest.approx(expected.pvalue)
            assert row["significant"] == (row["p_adjusted"] < 0.05)
            assert (row["effect_low"] < 0 < row["effect_high"]) == (row["p"] > 0.05)


def test_all_models_are_compared_on_the_same_items(study):
    v, space = vectors(study), StoredSpace(study)
    kept = rows(study, "kept_aans")
    compared = [row["item"] for row in kept if row["compared"]]
    assert compared == [row["item"] for row in kept if "odd" not in row["item"]]
    facts = study.facts("analysis")
    assert facts["dropped"] == {"an adjective has too few training ANs for lfm": 8}
    assert not facts["ratings_used"]
    means = {}
    for name, model in load_models(study).items():
        cosines = [cosine(compose_phrase(space, model, i.split()), v[i]) for i in compared]
        (row,) = rows(study, "approximation", model=name)
        assert row["all"] == pytest.approx(np.mean(cosines))
        assert (row["flexible_items"], row["rigid_items"]) == (10, 15)
        means[name] = cosines
    for row in rows(study, "model_comparisons"):
        expected = stats.ttest_rel(means[row["model"]], means[row["other"]])
        assert row["t"] == pytest.approx(expected.statistic, rel=1e-5)


def test_neighbours_are_the_nearest_other_items_but_no_extras(study):
    v = vectors(study)
    candidates = [row["item"] for row in rows(study, "vocabulary") if row["role"] != "extra"]
    for aan in rows(study, "kept_aans"):
        others = [item for item in candidates if item != aan["item"]]
        expected = sorted(others, key=lambda item: -cosine(v[item], v[aan["item"]]))[:3]
        found = rows(study, "neighbours", item=aan["item"])
        assert [(row["rank"], row["neighbour"]) for row in found] == list(enumerate(expected, 1))


def test_a_query_gives_the_measures_of_the_table(study):
    space, models = StoredSpace(study), load_models(study)
    found = aan_cosines(space, models, "old", "big", "barn")
    assert list(found) == ["corp", "wadd", "fadd", "mult", "lfm", "pooled"]
    for model, cosines in found.items():
        for name, value in cosines.items():
            assert value == pytest.approx(by_triple(study, model, name)["old", "big", "barn"])
    assert list(aan_cosines(space, models, "odd", "big", "jar")) == [
        "wadd",
        "fadd",
        "mult",
        "pooled",
    ]


def test_a_query_imports_nothing_slow(study):
    script = f"""
import sys
from aanspark.replication.measures import aan_cosines
from aanspark.composition.stored import load_models
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
study = StudyFolder.open({str(study.root)!r})
space = StoredSpace(study)
aan_cosines(space, load_models(study), "old", "big", "barn")
space.neighbours(space.vectors([0]), 3)
print(*sorted({{"scipy", "sklearn", "numba", "pandas", "pyspark"}} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == []


def test_a_second_run_gives_the_same_tables_whatever_the_spaces_seed(study, tmp_path):
    again = analysed(tmp_path, space={"seed": 1})
    for name in ["vectors", *RESULTS]:
        assert again.table(name).equals(study.table(name))


def test_the_gold_standard_narrows_the_comparisons(study, tmp_path):
    usable = rows(study, "kept_aans", compared=True)
    rated = [row | {"mean_rating": 4.0, "gold": i >= 5} for i, row in enumerate(usable[:-3])]
    rated.append(rated[-1] | {"noun": "unheard"})
    (tmp_path / "gold").mkdir()
    pq.write_table(pa.Table.from_pylist(rated), tmp_path / "gold/standard.parquet")
    narrowed = analysed(tmp_path)
    facts = narrowed.facts("analysis")
    assert (facts["ratings_used"], facts["gold_no_longer_kept"]) == (True, 1)
    assert facts["dropped"] == {"it was not rated above the median": 5, "it was not rated": 11}
    gold = {(row["first"], row["second"], row["noun"]) for row in usable[5:-3]}
    assert by_triple(narrowed, "corp", "cos_n").keys() == gold
    rigid = sum(row["order_class"] == "rigid" for row in usable[5:-3])
    assert {row["items"] for row in rows(narrowed, "attested_vs_unattested")} == {rigid}
    for table in ("approximation", "flexible_vs_rigid"):
        sizes = {(row["flexible_items"], row["rigid_items"]) for row in rows(narrowed, table)}
        assert sizes == {(len(gold) - rigid, rigid)}
    assert analysis.inputs(Settings(), narrowed) != analysis.inputs(Settings(), study)


def test_a_gold_standard_of_two_aans_gives_no_verdict(study, tmp_path):
    rated = rows(study, "kept_aans", compared=True, order_class="rigid")[::7][:2]
    (tmp_path / "gold").mkdir()
    gold = pa.Table.from_pylist([row | {"gold": True} for row in rated])
    pq.write_table(gold, tmp_path / "gold/standard.parquet")
    narrowed = analysed(tmp_path)
    assert_nulls_are_explained(narrowed)
    tables = {name: rows(narrowed, name) for name in RESULTS}
    assert {row.get("p") for table in tables.values() for row in table} == {None}
    _, *resting_on_it = findings(
        tables | {"graded_tests": rows(narrowed, "graded_tests")}, Corpus(1000, 7)
    )
    assert {(one.verdict, one.evidence[:7]) for one in resting_on_it} == {("Not tested", "Too few")}


def test_a_damaged_gold_standard_is_refused(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/standard.parquet").write_text("first,second")
    with pytest.raises(InputError, match=r"standard\.parquet is damaged"):
        analysed(tmp_path)


def test_ratings_are_correlated_singly_on_the_pairs_that_all_models_cover(tmp_path):
    pairs = ["big barn old cart", "better hat red door", "dry well warm jar", "red gate big hat"]
    pairs += ["odd barn big barn", "big cow old cart"]
    lines = [
        f"p{r} adjectivenouns 0 {p} {1 + (i * 3 + r) % 7}"
        for i, p in enumerate(pairs)
        for r in (0, 1)
    ]
    header = "participant type ver s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating"
    (tmp_path / "ml.txt").write_text("\n".join([header, *lines]))
    (tmp_path / "ws.csv").write_text("barn,well,1\nHat,jar,5\nold,door,2\nmend,gate,7\nx,y,3\n")
    files = {"similarity": str(tmp_path / "ml.txt"), "wordsim": str(tmp_path / "ws.csv")}
    study = analysed(tmp_path / "study", evaluation=files)
    v = vectors(study)
    used = [line.replace("better", "good").split()[3:] for line in lines[:8]]
    cosines = [cosine(v[f"{a} {n}"], v[f"{b} {m}"]) for a, n, b, m, _ in used]
    expected = stats.spearmanr(cosines, [int(row[-1]) for row in used]).statistic
    assert rows(study, "similarity", model="corp")[0]["rho"] == pytest.approx(expected)
    sizes = {(r["pairs"], r["total_pairs"], r["ratings"]) for r in rows(study, "similarity")}
    assert sizes == {(4, 6, 8)}

    words = [("barn", "well"), ("hat", "jar"), ("old", "door"), ("mend", "gate")]
    expected = stats.spearmanr([cosine(v[a], v[b]) for a, b in words], [1, 5, 2, 7]).statistic
    (row,) = rows(study, "word_similarity")
    assert (row["benchmark"], row["pairs"], row["core_pairs"]) == ("wordsim", 4, 3)
    assert (row["rho"], row["coverage"]) == pytest.approx((expected, 0.8))


@pytest.mark.parametrize("ans", [True, False])
def test_a_corpus_without_aans_gives_explained_nulls(tmp_path, ans):
    study = analysed(tmp_path, vocabulary(ans=ans, aans=False))
    assert_nulls_are_explained(study)
    assert [row["t"] for row in rows(study, "flexible_vs_rigid")] == [None] * 32
    assert [row["all"] for row in rows(study, "approximation")] == [None] * 5
    assert len(study.facts("composition")["skipped"]) == (0 if ans else 4)


@pytest.mark.parametrize("aans", [1, 2, 3, 6])
def test_a_few_aans_give_explained_nulls(tmp_path, aans):
    items = vocabulary()
    end = next(item["id"] for item in items if item["kind"] == "aan") + aans
    assert_nulls_are_explained(analysed(tmp_path, items[:end]))


def test_empty_rows_are_left_out_and_counted(tmp_path):
    study = analysed(tmp_path, empty={"big old barn", "warm barn", "mend"})
    assert_nulls_are_explained(study)
    assert study.facts("space")["empty_vectors"] == 3
    assert study.facts("composition")["empty_ans"] == 1
    dropped = study.facts("analysis")["dropped"]
    assert (dropped["its corpus vector is empty"], dropped["a part's corpus vector is empty"]) == (
        1,
        2,
    )
    assert not rows(study, "neighbours", item="big old barn")


def test_a_corpus_with_no_cooccurrence_at_all(tmp_path):
    study = analysed(tmp_path, empty={item["item"] for item in vocabulary()})
    assert_nulls_are_explained(study)
    assert not rows(study, "measures")


@pytest.mark.parametrize(
    "sections",
    [
        {"space": {"reduction": "svd", "singular_value_power": 0, "normalisation": "length"}},
        {"space": {"reduction": "none", "weighting": "plmi", "normalisation": "sum"}},
        {"space": {"dimensions": 1}},
        {"composition": {"solver": "least_squares", "intercept": False}},
        {"composition": {"penalty": 2, "min_examples": 1, "models": ["dilation", "lfm"]}},
        {"composition": {"min_examples": 50}},
        {"composition": {"models": []}},
    ],
)
def test_other_settings_fill_the_tables(tmp_path, sections):
    study = analysed(tmp_path, **sections)
    assert_nulls_are_explained(study)
    assert rows(study, "flexible_vs_rigid", measure="delta_pmi")[0]["t"] is not None
    fitted = [row["model"] for row in rows(study, "approximation") if row["all"] is not None]
    assert fitted == list(load_models(study))
