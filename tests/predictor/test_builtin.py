"""The model that ships."""

from importlib import resources

import pytest

from aanspark.predictor.builtin import builtin_predictor


@pytest.mark.parametrize(
    "phrase",
    [
        "big red ball",
        "black leather jacket",
        "old Italian car",
        "round wooden table",
        "lovely little cottage",
        "three big dogs",
        "Chinese green tea",
        "big bad wolf",
    ],
)
def test_it_is_sure_of_the_textbook_and_of_fixed_terms(phrase):
    assert builtin_predictor().probabilities(*([word] for word in phrase.split())) > 0.9


def test_it_is_small_and_holds_no_running_text():
    file = resources.files("aanspark.predictor").joinpath("shipped").joinpath("en.npz")
    assert len(file.read_bytes()) <= 15_000_000
    assert max(len(word.split()) for word in builtin_predictor().evidence.words) == 1
