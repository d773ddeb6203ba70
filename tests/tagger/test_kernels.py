"""Each compiled step against a slow, obvious twin."""

import itertools
import re

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from numba import njit

from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.boundaries import sentence_offsets
from aanspark.corpus.tagger.classifier import classify, tag_features, text_features
from aanspark.corpus.tagger.forms import JoinedStrings, distinct_forms, totals
from aanspark.corpus.tagger.hashing import build_table, find, hash_backwards
from aanspark.corpus.tagger.lemmas import type_table
from aanspark.corpus.tagger.tokens import padded, tokenize
from aanspark.corpus.tagger.traits import CERTAIN, describe

# The tokenizer's rules for a text with no capitals, abbreviations or addresses.
WORD = r"[ensté1]+(?:(?:[-'_@]|(?<=1)[,:/](?=1))[ensté1]+)*"
PUNCTUATION = r"'s(?![ensté1'])|@[ensté][ensté1_]*|[!?]+|[\"(]|(\S)\1*"


def slow_tokens(text):
    def split_clitic(word):
        clitic = re.search(r"(?<=.)(n't|'s)$", word)
        return [word[: clitic.start()], clitic[0]] if clitic else [word]

    matches = [match[0] for match in re.finditer(f"{WORD}|{PUNCTUATION}", text)]
    return [token for match in matches for token in split_clitic(match)]


def read(text):
    data = padded(text.encode())
    tokens = tokenize(data, Tagger.load().rules, False)
    return tokens, distinct_forms(data, tokens)


@given(st.lists(st.sampled_from([*"ensté1-'_@,:/!?\"( \n\u00a0", "n't", "'s"])).map("".join))
@example("ten't's set's's")
def test_tokens_equal_a_regular_expression(text):
    tokens, _ = read(text)
    spans = zip(tokens.starts, tokens.ends, strict=True)
    assert [text.encode()[start:end].decode() for start, end in spans] == slow_tokens(text)


@given(st.lists(st.builds(lambda a, b: "x" * a + "y" + "x" * b, *[st.integers(0, 20)] * 2)))
@example([str(number) for number in range(100_000)])
def test_forms_are_numbered_as_by_a_dictionary(words):
    _, forms = read(" ".join(words))
    numbers = {}
    assert forms.ids.tolist() == [numbers.setdefault(word, len(numbers)) for word in words]
    assert forms.written.strings() == list(numbers)


@njit
def look_up(table, data):
    return find(table, hash_backwards(0, data, 0, len(data)))


@given(st.dictionaries(st.text("ab", max_size=4), st.integers(1, 2**24 - 1)), st.text("ab"))
def test_table_equals_a_dictionary(entries, other):
    words = JoinedStrings.split("".join(f"{word}\n" for word in entries).encode())
    values = np.array([*entries.values()], np.int64)
    table = build_table(np.zeros(len(entries), np.int64), *words, values)
    for word in [*entries, other]:
        assert look_up(table, np.frombuffer(word.encode(), np.uint8)) == entries.get(word, 0)


VOCABULARY = ["the", "light", "plans", "that", "Run", "well-read", "glorped", "1990", '"', "back"]


@given(st.lists(st.lists(st.sampled_from(VOCABULARY), max_size=60).map(" ".join), max_size=3))
@example([" ".join(VOCABULARY * 9)])
def test_tags_equal_a_plain_sum_of_weights(sentences):
    model = Tagger.load().model
    tokens, forms = read("\n\n".join(sentences))
    traits = describe(forms, model)
    offsets = sentence_offsets(forms.ids, tokens.gaps, traits, True)
    expected = traits[forms.ids, CERTAIN].astype(np.uint8)
    for start, end in itertools.pairwise(offsets):
        for token in start + np.flatnonzero(expected[start:end] == 0):
            rows = text_features(forms.ids, tokens.gaps, traits, token, start, end)
            rows += tag_features(forms.ids, traits, expected, token, start, end)
            expected[token] = model.weights[list(rows)].sum(axis=0).argmax()
    found = classify(forms.ids, tokens.gaps, offsets, traits, model)
    assert found.tolist() == expected.tolist()


@given(st.lists(st.tuples(st.sampled_from(VOCABULARY), st.integers(1, 4))))
def test_one_row_for_each_form_and_tag(pairs):
    _, forms = read(" ".join(form for form, _ in pairs))
    tags = np.array([tag for _, tag in pairs], np.uint8)
    types, rows = type_table(forms, tags, Tagger.load().model)
    assert len(types) == len(set(pairs))
    found = [
        (row["form"], Tagger.load().model.card.tags.names.index(row["tag"]))
        for row in types.take(rows).to_pylist()
    ]
    assert found == pairs


@given(st.lists(st.lists(st.integers(0, 3))))
def test_totals_equal_plain_sums(stretches):
    values, ids = np.array([5, -1, 0, 1 << 40]), np.array([*itertools.chain(*stretches)], np.int32)
    found = totals(values, ids, np.cumsum([0, *map(len, stretches)]))
    assert found.tolist() == [values[stretch].sum() for stretch in stretches]
