import pytest

from aanspark.pipeline.planning import run_study
from tests.corpora import InProcess, generate, small_settings, write_conllu


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for seed in range(4):
        write_conllu(folder / f"{seed}.conllu", generate(500, seed))
    return folder


@pytest.fixture(scope="session")
def clean(corpus, tmp_path_factory):
    """The study of `corpus` when nothing goes wrong."""
    return run_study(small_settings(corpus), tmp_path_factory.mktemp("clean"), cluster=InProcess())
