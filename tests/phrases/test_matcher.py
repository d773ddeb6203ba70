"""The matcher, against Python's regular expressions."""

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.language.grammar import Rule, parse_choice, read_steps
from aanspark.language.loading import load_language
from aanspark.language.sentences import TYPE_SCHEMA, Sentences
from aanspark.phrases import matcher

TYPES = pa.table(
    [["N", "a", "b", ","], ["n", "a", "b", ","], ["NN", "JJ", "JJR", ","], [0, 2, 2, 5]],
    TYPE_SCHEMA,
)
LETTERS = "nab,"
OPTIONS = {
    "noun": "n",
    "adj": "ab",
    "'A'": "a",
    "','": ",",
    "<jjr>": "b",
    "<J*>": "ab",
    "any": LETTERS,
}
COUNTS = {"": "{1}", "?": "{0,1}", "{2}": "{2}", "{0,3}": "{0,3}", "{1,2}": "{1,2}"}
COUNTS |= {count: count for count in ("*", "+", "{3,}")}

choices = st.lists(st.sampled_from(list(OPTIONS)), min_size=1, max_size=2)
steps = st.tuples(
    st.lists(st.tuples(choices, st.sampled_from(list(COUNTS))), max_size=3),
    st.tuples(choices, st.sampled_from(["", "{2}", "{1,2}", "+"])),
).map(lambda parts: [*parts[0], parts[1]])


def letters(choice):
    return "".join(OPTIONS[option] for option in choice)


def slow(sentence, alternatives, before, after):
    for stop in range(1, len(sentence) + 1):
        if set(sentence[stop : stop + 1]) & set(letters(after)):
            continue
        for own in alternatives:
            expression = "".join(f"[{letters(choice)}]{COUNTS[count]}" for choice, count in own)
            starts = [
                start
                for start in range(stop)
                if re.fullmatch(expression, sentence[start:stop])
                and not (start and sentence[start - 1] in letters(before))
            ]
            if starts:
                yield starts[0], stop
                break


@settings(max_examples=300)
@given(
    st.lists(st.text(LETTERS, min_size=1, max_size=9), max_size=6),
    st.lists(steps, min_size=1, max_size=2),
    st.just([]) | choices,
    st.just([]) | choices,
)
def test_it_finds_the_longest_match_at_each_word(sentences, alternatives, before, after):
    sentences = sentences * 7  # So that matches span the integers that hold 64 tokens each.
    tokens = np.array([LETTERS.index(letter) for letter in "".join(sentences)], np.int32)
    offsets = np.cumsum([0, *map(len, sentences)])
    texts = [" ".join("all:" + "|".join(c) + count for c, count in own) for own in alternatives]
    around = parse_choice("|".join(before)), parse_choice("|".join(after))
    rule = Rule(tuple(map(read_steps, texts)), *around)
    text = Sentences(TYPES, tokens, offsets, offsets[:-1])
    found = matcher.Matcher(text, load_language(), [rule]).find(rule)
    expected = [
        (at + start, at + stop)
        for at, sentence in zip(offsets, sentences, strict=False)
        for start, stop in slow(sentence, alternatives, before, after)
    ]
    assert list(zip(found.start, found.stop, strict=True)) == expected
    assert list(zip(found.slots["all"], found.slot_stops["all"], strict=True)) == expected


@pytest.mark.parametrize(
    "text", ["", "adj*", "adj noun?", "adj{3,1}", "adj{17}", "‘and’", "a|", "x::adj"]
)
def test_bad_notation_is_refused(text):
    with pytest.raises(ValueError, match=r"Cannot read|give rising|not optional"):
        Rule.of(text)
