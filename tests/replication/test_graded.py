"""The graded tests, from their choice of triples to how often they err."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binom

from aanspark.pipeline.planning import run_study
from aanspark.replication.aans import clusters_of
from aanspark.replication.graded import Flexibilities
from aanspark.replication.statistics import ClusteredSample
from benchmarks.significance import graded, simulated_aans
from tests import naive
from tests.corpora import InProcess, small_settings, write_conllu

ADJECTIVES, NOUNS = [f"a{n}" for n in range(24)], [f"n{n}" for n in range(30)]


def test_a_slope_is_that_of_least_squares():
    random = np.random.default_rng(0)
    aans = simulated_aans(300, 0, random)
    values, covariates, grades = random.normal(size=(3, 300, 2))
    sample = ClusteredSample(values + covariates, clusters_of(aans), covariates)
    design = np.column_stack([grades[:, 0], np.ones(300), covariates])
    expected = np.linalg.lstsq(design, sample.values)[0][0]
    assert sample.slopes(grades.T).estimate[0] == pytest.approx(expected)


@pytest.mark.parametrize(("texts", "share"), [(5, 0.1), (9, 0.5), (30, 0.03)])
def test_a_flexibility_and_its_noise_are_unbiased(texts, share):
    reverse = np.arange(texts + 1)
    chances, estimate = binom.pmf(reverse, texts, share), Flexibilities.of(texts - reverse, reverse)
    truth = 2 * share * (1 - share)
    assert chances @ estimate.values == pytest.approx(truth)
    assert chances @ estimate.noise == pytest.approx(chances @ (estimate.values - truth) ** 2)


def test_it_seldom_errs_and_finds_an_effect():
    none, large = (graded(600, effect, 400, np.random.default_rng(1)) for effect in (0, 1.5))
    assert none["robust"] <= 0.05 < none["plain"]
    assert large["robust"] > 0.7
    assert min(none["covered"], large["covered"]) > 0.92


def planted_sentences():
    """A triple is free if both its adjectives go with the noun about as often."""
    random, sentences = np.random.default_rng(0), []

    def say(*adjectives, noun):
        topic = [(f"v{n}", "verb") for n in random.integers(0, 40, 4)]
        sentences.append([*topic, *((word, "adj") for word in adjectives), (noun, "noun")])

    uses = {(a, n): int(random.choice([2, 12])) for a in ADJECTIVES for n in NOUNS}
    for (adjective, noun), times in uses.items():
        for _ in range(times):
            say(adjective, noun=noun)
    for pair in combinations(ADJECTIVES, 2):
        noun = str(random.choice(NOUNS))
        outer, inner = sorted(pair, key=lambda adjective: uses[adjective, noun])
        for _ in range(random.integers(10, 30)):
            is_reversed = uses[outer, noun] == uses[inner, noun] and random.random() < 0.4
            say(*((inner, outer) if is_reversed else (outer, inner)), noun=noun)
    return sentences


def test_a_study_finds_the_planted_measure(tmp_path):
    sentences = planted_sentences()
    changes = {"nouns": 30, "adjectives": 24, "phrase_adjectives": 24, "phrase_nouns": 30}
    changes |= {"contexts": 90, "stop_words": 0, "true_stacks": False, "commonest_ans": 0}
    settings = small_settings(
        write_conllu(tmp_path / "c.conllu", sentences),
        **{f"vocabulary__{name}": value for name, value in changes.items()},
    )
    study = run_study(settings, tmp_path / "out", until="analysis", cluster=InProcess())

    counts = Counter(naive.frequencies(sentences, once=True)["aan"])
    triples = study.table("graded_triples").to_pylist()
    assert len(triples) == len(list(combinations(ADJECTIVES, 2)))
    for row in triples:
        first, second, noun = row["first"], row["second"], row["noun"]
        assert row["texts"] == counts[first, second, noun] >= row["reverse_texts"]
        assert row["reverse_texts"] == counts[second, first, noun]
    stored = naive.stored(study)
    cells = naive.cooccurrences(sentences, stored["vocabulary"], stored["contexts"])
    assert stored["cooccurrence"] == cells

    tests = {(row["model"], row["measure"]): row for row in study.table("graded_tests").to_pylist()}
    assert sum(row["family"] == "paper" for row in tests.values()) == 14
    assert tests["corp", "pmi_gap"]["firm"]
    assert tests["corp", "pmi_gap"]["effect_high"] < -0.5
    rates = [r["rate"] for r in study.table("placebo").to_pylist() if r["table"] == "graded_tests"]
    assert len(rates) == 2
    assert max(rates) <= 0.06
