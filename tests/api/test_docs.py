"""The examples of the manual's pages on a finished study, run in order."""

import shutil
from pathlib import Path

import pytest

from tests.api.examples import blocks, run_commands, run_page
from tests.gold.synthetic import synthetic_ratings


@pytest.fixture(autouse=True)
def _workplace(folder, corpus, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path / "out" / "demo")
    shutil.copytree(corpus, tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)


def test_commands():
    for block in blocks("studies.md", "sh"):
        run_commands(block)
    assert Path("tables/approximation.tex").exists()


def test_search():
    run_page("search.md")
    assert Path("reversed.csv").exists()


def test_gold():
    export, *imports = blocks("gold.md", "sh")
    run_commands(export)
    synthetic_ratings(Path("out/demo/gold/pairs.csv"), Path("ratings"), ["anna", "ben", "cleo"])
    for block in imports:
        run_commands(block)
    assert "gold standard</a>" in Path("out/demo/report.html").read_text()


def test_python(cluster):
    names = {}
    for block in blocks("studies.md", "python"):
        exec(block, names)
    assert names["counted"].tokens == names["study"].tokens
    assert names["spark"].sparkContext.parallelize([1, 2]).sum() == 3  # Still running.
