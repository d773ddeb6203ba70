"""Stored studies open whole. They are of fixtures/text.txt, with synthetic ratings. Most tests are
of format 1, which needs migrating."""

import json
import tarfile
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark.pipeline.planning import refresh, run_study
from aanspark.report.study.page import report_page
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from tests import naive
from tests.api.studies import command
from tests.corpora import InProcess

FIXTURES = Path(__file__).parents[1] / "fixtures"


def unpacked(version, into):
    with tarfile.open(FIXTURES / f"study-format-{version}.tar.xz") as archive:
        archive.extractall(into, filter="data")
    return into / "study"


@pytest.fixture
def folder(tmp_path):
    return unpacked(1, tmp_path)


@pytest.mark.parametrize(("version", "tables"), [(2, 52), (3, 58)])
def test_a_study_of_a_later_format_opens_whole(tmp_path, version, tables):
    folder = unpacked(version, tmp_path)
    study = aanspark.open_study(folder)
    assert len(study.tables) == tables
    for name in study.tables:
        stored = pq.read_table(folder / f"{name}.parquet")
        assert study.table(name, stored.column_names).equals(stored), name
    assert study.similarity("boat", "sailor") == pytest.approx(0.98677, abs=1e-4)
    assert study.probabilities(["black"], ["big"], ["door"]) == pytest.approx([1.234e-4], rel=0.02)
    found = study.phrase("old wooden boat")
    assert (found.count, found.documents, found.uses) == (4, 3, 4)
    assert found.measures["pooled"]["cos_ay"] == pytest.approx(0.366, abs=1e-3)
    assert study.examples("old wooden boat")[0].metadata["year"] == 1990
    assert refresh(folder, "analysis").facts("analysis")["compared"] == {"flexible": 1, "rigid": 0}


def test_a_study_of_format_2_is_compared_and_exported_like_a_new_one(tmp_path):
    """Format 2 did not record whether a use is reversible, nor the metadata of copies."""
    results = []
    for version in (2, 3):
        folder, file = unpacked(version, tmp_path / str(version)), tmp_path / f"{version}.parquet"
        aanspark.export_observations(folder, file)
        groups = aanspark.compare(folder, by="genre").groups.drop_columns("copies")
        pairs = pq.read_table(file, columns=["a_lemma", "b_lemma"])
        results.append((groups.to_pylist(), pairs.to_pylist()))
    assert results[0] == results[1]
    assert results[0][1].count({"a_lemma": "old", "b_lemma": "wooden"}) == 4


def test_its_tables_have_todays_columns(folder):
    study = aanspark.open_study(folder)
    assert len(study.tables) == 36
    for name in study.tables:
        assert study.table(name).schema.equals(TABLES[name].schema), name
        stored = pq.read_table(folder / f"{name}.parquet")
        assert study.table(name, stored.column_names).equals(stored), name
    assert not study.settings.counting.distinct_sentences
    assert sum(study.table("words")["count"].to_pylist()) == study.tokens == 297


def test_its_vectors_models_predictor_and_corpus_give_the_same_answers(folder):
    study = aanspark.open_study(folder)
    assert study.models == ["wadd", "fadd", "mult", "pooled"]
    assert study.similarity("boat", "sailor") == pytest.approx(0.98706, abs=1e-4)
    cosines = {model: row["cos_ay"] for model, row in study.measures("old wooden boat").items()}
    expected = {"wadd": 0.586, "fadd": 0.351, "mult": 0.300, "pooled": 0.366}
    assert cosines == pytest.approx(expected, abs=1e-3)
    assert study.probabilities(["black"], ["big"], ["door"]) == pytest.approx([1.234e-4], rel=0.02)
    assert [example.line for example in study.examples("cold wind")] == [3, 17]


def test_its_uncorrected_tests_are_not_passed_off_as_corrected(folder, tmp_path):
    file = folder / "flexible_vs_rigid.parquet"
    stored = pq.read_table(file)
    tested = {"t": 9.0, "p": 0.001, "p_adjusted": 0.026, "significant": True, "effect_low": 0.1}
    pq.write_table(
        stored.from_pylist([r | tested for r in stored.to_pylist()], stored.schema), file
    )
    study = aanspark.open_study(folder)
    (row,) = study.table("flexible_vs_rigid", where=pc.field("measure") == "delta_pmi").to_pylist()
    assert [row[name] for name in (*tested, "p_plain")] == [*tested.values(), 0.001]
    assert "did not allow for shared words" in row["note"]
    command("export", "tables", folder, "--out", tmp_path / "out")
    exported = pyarrow.csv.read_csv(tmp_path / "out/flexible_vs_rigid.csv").to_pydict()
    assert all("did not allow for shared words" in note for note in exported["note"])
    latex = (tmp_path / "out/flexible_vs_rigid.tex").read_text()
    assert "*" not in latex
    assert "did not allow for shared words" in latex
    assert "12 could not be tested" in report_page(StudyFolder.open(folder), None)


def test_its_analysis_can_be_redone_with_its_ratings(folder):
    (folder / "measures.parquet").unlink()
    study = refresh(folder, "analysis")
    assert (folder / "measures.parquet").exists()
    assert study.has_table("placebo")
    assert study.facts("analysis")["compared"] == {"flexible": 1, "rigid": 0}


def test_it_says_which_command_adds_what_it_lacks(folder):
    study = aanspark.open_study(folder)
    found = study.phrase("old wooden boat")
    assert (found.count, found.documents) == (4, None)
    assert study.examples("old wooden boat")[0].metadata == {}
    for question in (
        lambda: study.table("documents"),
        lambda: study.table("occurrences"),
        lambda: study.phrase("old sailor boat"),
        lambda: study.examples("old sailor boat"),
    ):
        with pytest.raises(aanspark.InputError, match=f"`aanspark run text.txt --out {folder}`"):
            question()


def test_it_reruns_and_keeps_its_ratings(folder, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    ratings = (folder / "gold/ratings.parquet").read_bytes()
    before = StudyFolder.open(folder)
    counts = sorted(naive.rows(before, "an"))
    study = run_study(before.settings, folder, cluster=InProcess())
    assert json.loads((folder / "manifest.json").read_text())["format_version"] == 3
    assert [row[:3] for row in sorted(naive.rows(study, "an"))] == [row[:3] for row in counts]
    assert aanspark.open_study(folder).phrase("old wooden boat").documents == 1
    assert study.facts("analysis")["ratings_used"]
    assert (folder / "gold/ratings.parquet").read_bytes() == ratings
    assert len(list((folder / "corpus/tokens").iterdir())) == 1
