"""Agreement with what the paper's own toolkit computes."""

import json

import numpy as np
import pytest

from aanspark.space.nmf import nmf
from aanspark.space.reduction import from_factors
from aanspark.space.similarity import nearest, similarity
from aanspark.space.weighting import weigh

CLOSE = {"rtol": 1e-9, "atol": 1e-10}


@pytest.fixture(scope="module")
def oracle(reference_data):
    return json.loads((reference_data / "dissect/dissect_oracle.json").read_text())


@pytest.mark.parametrize("weighting", ["epmi", "ppmi", "plmi", "plog"])
def test_weighting(oracle, weighting):
    core, phrases = (np.array(oracle[part]["counts"]) for part in ("core", "peripheral"))
    np.testing.assert_allclose(weigh(core, weighting), oracle["core"][weighting], **CLOSE)
    found = weigh(phrases, weighting, core.sum(axis=0))
    np.testing.assert_allclose(found, oracle["peripheral"][weighting], **CLOSE)


@pytest.mark.parametrize("part", ["core", "peripheral"])
def test_projection(oracle, part):
    given = oracle["projection"]
    reduction = from_factors(np.array(given["W"]), np.array(given["H"]))
    found = reduction.project(np.array(oracle[part]["ppmi"]))
    np.testing.assert_allclose(found, given[f"{part}_projected"], **CLOSE)


def test_nmf_finds_a_local_optimum_within_one_percent(oracle):
    weights, given = np.array(oracle["core"]["ppmi"]), oracle["projection"]
    found = nmf(weights, 4)
    theirs = np.linalg.norm(weights - np.array(given["W"]) @ np.array(given["H"]))
    assert np.linalg.norm(weights - found.w @ found.h) <= theirs * 1.01


def test_neighbours(oracle):
    given = oracle["neighbours"]
    for query in given["queries"]:
        names, candidates = zip(*given[query["search_in"]].items(), strict=True)
        (found,) = nearest(
            np.array(given["space"][query["word"]]), np.array(candidates), query["k"]
        )
        assert [names[row] for row, _ in found] == [name for name, _ in query["result"]]
        np.testing.assert_allclose([c for _, c in found], [c for _, c in query["result"]], **CLOSE)
    for a, b, cosine in given["pairs"]:
        if {a, b} <= given["space"].keys():
            assert similarity(given["space"][a], given["space"][b]) == pytest.approx(cosine)
