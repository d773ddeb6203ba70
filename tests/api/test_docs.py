"""The examples of the manual's pages on a finished study, run in order."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from aanspark import cli
from tests.gold.synthetic import synthetic_ratings

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)
    assert found
    return found


def run_commands(block):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "aanspark"
        with pytest.raises(SystemExit) as ended:
            cli.main(arguments)
        assert ended.value.code == 0, line


@pytest.fixture(autouse=True)
def _workplace(folder, corpus, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path / "out" / "demo")
    shutil.copytree(corpus, tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)


def test_commands():
    for block in blocks("commands.md", "sh"):
        run_commands(block)
    assert Path("tables/approximation.tex").exists()


def test_gold():
    export, *imports = blocks("gold.md", "sh")
    run_commands(export)
    synthetic_ratings(Path("out/demo/gold/pairs.csv"), Path("ratings"), ["anna", "ben", "cleo"])
    for block in imports:
        run_commands(block)
    assert "gold standard</a>" in Path("out/demo/report.html").read_text()


def test_python(cluster):
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert names["counted"].tokens == names["study"].tokens
    assert names["spark"].sparkContext.parallelize([1, 2]).sum() == 3  # Still running.
