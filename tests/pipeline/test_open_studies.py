"""A study that is open while its folder is rerun."""

import shutil

import pytest

from aanspark import InputError, open_study
from aanspark.pipeline.planning import run_study
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder
from aanspark.study.query.words import WordList
from tests.corpora import InProcess, small_settings

QUESTIONS = [
    lambda study: study.similarity("house", "car"),
    lambda study: study.vectors,
    lambda study: study.table("vocabulary"),
    lambda study: study.compose("big old house"),
    lambda study: study.model("fadd"),
    lambda study: study.neighbours("house"),
    lambda study: study.phrase("big old house"),
    lambda study: study.examples("old house"),
    lambda study: study.order("old big house"),
    lambda study: study.settings,
]


@pytest.fixture
def out(clean, tmp_path):
    return shutil.copytree(clean.root.path, tmp_path / "out")


@pytest.mark.parametrize(
    ("changes", "redo"), [({"vocabulary__an_min": 5}, None), ({}, "cooccurrence")]
)
def test_nothing_is_answered_after_a_rerun(corpus, out, changes, redo):
    used, unused, folder = open_study(out), open_study(out), StudyFolder.open(out)
    for question in QUESTIONS:
        question(used)
    space, groups, word = StoredSpace(folder), folder.row_groups("words"), used.resolve("house")
    next(groups)
    options = {"redo": redo, "until": "composition", "force": True, "cluster": InProcess()}
    run_study(small_settings(corpus, **changes), out, **options)
    for question in QUESTIONS:
        for study in (used, unused):
            with pytest.raises(InputError, match="Open it again"):
                question(study)
    for read in (lambda: space.vectors([0]), lambda: list(groups)):
        with pytest.raises(InputError, match="Open it again"):
            read()
    with pytest.raises(InputError, match="Resolve it again"):
        open_study(out).neighbours(word)


def test_a_rerun_in_the_middle_of_a_call_is_noticed(corpus, out, monkeypatch):
    study, vector_row = open_study(out), WordList.vector_row
    assert len(study.vectors)

    def rerun_first(*arguments):
        options = {"redo": "space", "until": "space", "force": True}
        run_study(small_settings(corpus), out, cluster=InProcess(), **options)
        return vector_row(*arguments)

    monkeypatch.setattr(WordList, "vector_row", rerun_first)
    with pytest.raises(InputError, match="Open it again"):
        study.vector("house")


def test_a_run_that_only_adds_stages_leaves_it_open(corpus, clean, tmp_path):
    run_study(small_settings(corpus), tmp_path, until="frequencies", cluster=InProcess())
    study = open_study(tmp_path)
    run_study(small_settings(corpus), tmp_path, until="space", cluster=InProcess())
    expected = open_study(clean.root.path).similarity("house", "car")
    assert study.similarity("house", "car") == pytest.approx(expected, abs=1e-5)
