"""Run the `>>>` examples of every module of the package, with the small test study at hand."""

import doctest
import importlib
import shutil
from pathlib import Path

import pytest

import aanspark
from aanspark.api import running
from aanspark.base.files.storage import Location
from aanspark.pipeline.planning import run_study
from aanspark.study.output import StageOutput
from tests.corpora import InProcess

PACKAGE = Path(aanspark.__file__).parent
MODULES = [
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]


def run_without_spark(settings, out, **options):
    return run_study(settings, out, **options | {"cluster": InProcess()})


@pytest.fixture(scope="module")
def workplace(corpus, folder, tmp_path_factory):
    """A folder with the corpus and the study under the names that the examples use."""
    place = tmp_path_factory.mktemp("examples")
    shutil.copytree(corpus, place / "my-corpus")
    shutil.copytree(folder, place / "my-study")
    return place


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_run(name, workplace, tmp_path, monkeypatch):
    """Examples that need a study are marked SKIP for plain doctest. Here they get one, and run."""
    monkeypatch.chdir(workplace)
    monkeypatch.setattr(running, "run_study", run_without_spark)
    given = {"study": aanspark.open_study("my-study"), "output": StageOutput(Location.of(tmp_path))}
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(importlib.import_module(name), extraglobs=given):
        for example in test.examples:
            example.options.pop(doctest.SKIP, None)
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0


def test_every_public_member_of_a_study_has_an_example():
    members = [member for name, member in vars(aanspark.Study).items() if not name.startswith("_")]
    assert [member for member in members if ">>>" not in (member.__doc__ or "")] == []
