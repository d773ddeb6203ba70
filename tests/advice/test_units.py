"""`check` keeps units and fixed terms whole, and still finds the errors that look like them."""

import pytest

from aanspark.predictor.advice.checking import check
from aanspark.predictor.advice.prose import Prose
from aanspark.predictor.builtin import builtin_predictor

RIGHT = [
    "He was an old nice looking sailor.",
    "She wore a red good quality coat.",
    "We met a young well known actor.",
    "It was an Italian high speed train.",
    "They held a Polish round table.",
    "He ate an American hot dog.",
    "The British old guard left.",
    "The Indian small car market grew.",
    "The Japanese small business sector grew.",
    "An Irish young people's charity.",
    "The Asian small clawed otter.",
    "A brown short hair cat.",
    "They made the green new deal.",
    "In Italian long vowels are rare.",
    "In German short words can be hard.",
    "To the Chinese old customs matter.",
    "If the light is red large trucks must stop.",
    "When the sky is grey small boats stay home.",
    "When made of steel large bridges last.",
]
WRONG = {
    "We met a French old man.": "an old French man",
    "They have a wooden round table.": "a round wooden table",
    "We saw a red big fire truck.": "a big red fire truck",
    "She has a Chinese old tea pot.": "an old Chinese tea pot",
    "It is a black small leather bag.": "a small black leather bag",
    "These are red large trucks.": "large red trucks",
    "In Italian old towns we ate well.": "old Italian towns",
    "In Italian old towns, streets are narrow.": "old Italian towns",
    "If they are red large trucks, we stop.": "large red trucks",
    "It was a French old man's hat.": "an old French man",
}


@pytest.fixture(scope="module")
def suggestions():
    sentences = [*RIGHT, *WRONG]
    findings = check(builtin_predictor(), Prose("\n\n".join(sentences))).findings
    return {sentences[finding.line // 2]: finding.suggestion for finding in findings}


@pytest.mark.parametrize("sentence", [*RIGHT, *WRONG])
def test_only_the_errors_are_corrected(suggestions, sentence):
    assert suggestions.get(sentence) == WRONG.get(sentence)
