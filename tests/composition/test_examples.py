"""The examples in the docstrings of the two public packages, `space` and `composition`."""

import doctest
import importlib
import pkgutil

import pytest

from aanspark import composition, space
from aanspark.base.files.storage import Location
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput
from tests.replication.studies import counted, counts_of, run, vocabulary

MODULES = [
    composition.__name__,
    *(
        module.name
        for module in pkgutil.iter_modules(composition.__path__, "aanspark.composition.")
    ),
    *(module.name for module in pkgutil.iter_modules(space.__path__, "aanspark.space.")),
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    items = vocabulary()
    folder = counted(tmp_path_factory.mktemp("study"), items, counts_of(items))
    return run(folder, until="composition")


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_run(name, study, tmp_path, monkeypatch):
    """Examples that need a study are marked SKIP for plain doctest. Here they get one, and run."""
    monkeypatch.setattr(StudyFolder, "open", lambda where: study)
    given = {"output": StageOutput(Location.of(tmp_path))}
    runner = doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(importlib.import_module(name), extraglobs=given):
        for example in test.examples:
            example.options.pop(doctest.SKIP, None)
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0
