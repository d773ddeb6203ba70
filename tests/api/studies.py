"""One small study, shared by the tests of the API, the report, the ratings and the exports."""

import json
import shutil
from functools import cache

import pytest
from typer.testing import CliRunner

from aanspark.cli import app
from aanspark.pipeline.planning import run_study
from tests.corpora import PENN, UPOS, InProcess, generate, small_settings

SCRIPT, FORMULA = "</script><img/src=x/onerror=alert(1)>", "=1+1"
_AWKWARD = {"quiet": SCRIPT, "wooden": FORMULA, "tree": "ice cream", "song": 'a,"b_c%'}


def sentences():
    """Return lists of (form, lemma, class). Some nouns are plural, and one sentence recurs."""
    generated = [
        [
            (lemma + "s" * (pos == "noun" and number % 3 == 0), lemma, pos)
            for lemma, pos in ((_AWKWARD.get(word, word), pos) for word, pos in sentence)
        ]
        for number, sentence in enumerate(generate(1500))
    ]
    boilerplate = [(word, word, "adj") for word in ("rare", "tall")] + [("cup", "cup", "noun")]
    return generated + [boilerplate] * 5


def write_corpus(folder):
    folder.mkdir(parents=True)
    everything = sentences()
    for name, part in (("a", everything[:700]), ("b", everything[700:])):
        blocks = [
            "".join(
                f"{number}\t{form}\t{lemma}\t{UPOS[pos]}\t{PENN[pos]}\t_\t0\tdep\t_\t_\n"
                for number, (form, lemma, pos) in enumerate(sentence, 1)
            )
            for sentence in part
        ]
        (folder / f"{name}.conllu").write_text("\n".join(blocks) + "\n", encoding="utf-8")
    (folder / "README").write_text("Not part of the corpus.")
    return folder


def run(corpus, out, **changes):
    settings = small_settings(corpus, **{"analysis__resamples": 200} | changes)
    return run_study(settings, out, cluster=InProcess())


@cache
def _built(base):
    corpus = write_corpus(base / "workbench" / "corpus")
    run(corpus, base / "workbench" / "study")
    return base / "workbench"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return _built(tmp_path_factory.getbasetemp()) / "corpus"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """The finished study. Tests share it, so one that changes it must use `copy`."""
    return _built(tmp_path_factory.getbasetemp()) / "study"


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "study")


def command(*arguments):
    """Run a command and return its standard output. An InputError is raised, not printed."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def answer(*arguments):
    return json.loads(command(*arguments, "--json"))
