"""Co-occurrences within a window, against the naive count."""

import pytest

from aanspark.pipeline.planning import run_study
from tests import naive
from tests.corpora import InProcess, generate, small_settings, write_conllu


@pytest.mark.parametrize(("window", "partitions"), [(1, 1), (2, 3), (5, None), (25, 2)])
def test_the_counts_are_the_naive_ones(tmp_path, window, partitions):
    sentences = generate(600)
    corpus = write_conllu(tmp_path / "c.conllu", sentences)
    options = {"until": "cooccurrence", "cluster": InProcess()}
    run_study(small_settings(corpus), tmp_path / "out", **options)
    settings = small_settings(corpus, counting__window=window, spark__partitions=partitions)
    study = run_study(settings, tmp_path / "out", **options)
    assert naive.stored(study) == naive.expected(sentences, settings)
