"""A study of format version 1 opens whole. It is of fixtures/text.txt, with synthetic ratings."""

import tarfile
from pathlib import Path

import pytest

import aanspark
from aanspark.pipeline import refresh
from aanspark.study.schemas import TABLES


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/study-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "study"


def test_its_tables_have_todays_columns(folder):
    study = aanspark.open_study(folder)
    assert len(study.tables) == 36
    for name in study.tables:
        assert study.table(name).schema.equals(TABLES[name].schema), name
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


def test_its_analysis_can_be_redone_with_its_ratings(folder):
    (folder / "measures.parquet").unlink()
    study = refresh(folder, "analysis")
    assert (folder / "measures.parquet").exists()
    assert study.facts("analysis")["compared"] == {"flexible": 1, "rigid": 0}
