"""Agreement with what the paper's own toolkit computes."""

import json

import numpy as np
import pytest

from aanspark.composition import (
    Dilation,
    Examples,
    FullAdditive,
    LexicalFunction,
    Multiplicative,
    Regression,
    WeightedAdditive,
    Words,
)

KINDS = {
    "multiplicative": Multiplicative,
    "weighted_additive": WeightedAdditive,
    "dilation": Dilation,
    "full_additive": FullAdditive,
    "lexical_function": LexicalFunction,
}


@pytest.fixture(scope="module")
def oracle(reference_data):
    return json.loads((reference_data / "dissect/dissect_oracle.json").read_text())["composition"]


@pytest.mark.parametrize("number", range(33))
def test_case(oracle, number):
    case, words = oracle["cases"][number], oracle["words"]
    pairs = oracle["train"][case["train"] or "over"]
    examples = Examples.of(words, words, {(a, n): oracle["phrases"][f"{a}_{n}"] for a, n in pairs})
    options = []
    if "solver" in case:
        options = [Regression(case.get("grid", [case.get("lambda", 0)]), case["intercept"])]
    model = KINDS[case["model"]].fit(examples, *options)

    for kind in ("an", "aan"):
        *adjectives, nouns = (Words.of(words, place) for place in zip(*oracle[kind], strict=True))
        found = model.compose(adjectives, nouns)
        np.testing.assert_allclose(found, case[kind], rtol=1e-9, atol=1e-10, err_msg=case["id"])
    for name, search in case.get("gcv", {}).items():
        assert (model.linear if name == "all" else model.linear(name)).penalty == search["chosen"]
