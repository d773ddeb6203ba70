"""Runs of modifiers, and the pairs of words in them."""

from itertools import combinations

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from aanspark.language.grammar import Rule
from aanspark.language.loading import load_language
from aanspark.language.sentences import ADJ, NOUN, TYPE_SCHEMA, Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.phrases.runs import ModifierRuns, find_runs

TYPES = pa.table([["n", "a"], ["n", "a"], ["NN", "JJ"], [NOUN, ADJ]], TYPE_SCHEMA)


def runs_in(letters, rule, **options):
    """Return the start, length and noun of each run in a sentence of the letters n and a."""
    tokens = np.array(["na".index(letter) for letter in letters], np.int32)
    text = Sentences(TYPES, tokens, np.array([0, len(tokens)]), np.array([1]))
    runs = find_runs(Matcher(text, load_language(), [rule]), rule, **options)
    return list(zip(*runs, strict=True))


def test_after_a_noun_only_the_last_match_is_the_whole_run():
    rule = Rule.of("noun:noun modifiers:adj{2,8}")
    assert runs_in("naaanaa", rule) == [(1, 2, 0), (1, 3, 0), (5, 2, 4)]
    assert runs_in("naaanaa", rule, one_per_noun=True) == [(1, 3, 0), (5, 2, 4)]


def test_an_empty_rule_has_no_runs():
    assert runs_in("aan", Rule.of([])) == []


@given(st.lists(st.integers(1, 8), max_size=6), st.none() | st.integers(2, 8))
def test_every_two_words_are_a_pair_unless_the_run_is_too_long(lengths, longest_run):
    starts = 10 * np.arange(len(lengths))
    runs = ModifierRuns(starts, np.array(lengths, np.int64), starts + 9)
    expected = [
        (row, *pair)
        for row, (start, length) in enumerate(zip(starts, lengths, strict=True))
        if longest_run is None or length <= longest_run
        for pair in combinations(range(start, start + length), 2)
    ]
    assert sorted(zip(*runs.pairs(longest_run), strict=True)) == expected
