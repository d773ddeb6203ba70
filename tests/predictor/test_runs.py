"""The ordering's patterns, against slow and obvious twins."""

import random
import re
from collections import Counter
from functools import cache
from itertools import combinations, groupby

import numpy as np
import pyarrow as pa
import pytest

from aanspark.language.loading import load_language
from aanspark.language.sentences import TYPE_SCHEMA, WORD_CLASSES, Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.study.schemas.ordering import LONGEST_RUN
from tests import naive
from tests.corpora import with_evidence
from tests.predictor.planted import study_of

TOKENS = [
    *[("big", "big", "ADJ"), ("Best", "good", "ADJ"), ("Émue", "émue", "ADJ")] * 3,
    *[("cars", "car", "NOUN"), ("town", "town", "NOUN")] * 2,
    ("more", "more", "ADJ"), ("more", "more", "ADV"), ("Oslo", "oslo", "PROPN"),
    ("used", "use", "VERB"), ("Flying", "fly", "VERB"), ("sing", "sing", "VERB"),
    ("been", "be", "AUX"), ("the", "the", "DET"), ("an", "a", "DET"), ("my", "my", "PRON"),
    (",", ",", "PUNCT"), ("of", "of", "ADP"), ("often", "often", "ADV"), ("7", "7", "NUM"),
    ("two", "two", "NUM"), ("a", "a", "DET"),
]  # fmt: skip
NOUNS = ("noun", "propn")
ENGLISH = load_language()
BEFORE, AFTER = ENGLISH.predictor.labels_before, ENGLISH.predictor.labels_after
FUNCTION_WORDS = {name: ENGLISH.kinds[name][0].lemmas for name in BEFORE if name in ENGLISH.kinds}


def role(form, lemma, upos):
    if upos in ("ADJ", "NOUN", "PROPN"):
        return upos.lower()
    for name, lemmas in FUNCTION_WORDS.items():
        if lemma in lemmas:
            return name
    if form.lower() in ("used", "flying"):
        return "participle"
    return upos.lower() if upos in ("VERB", "ADV") else "other"


def word(form, lemma, upos):
    return lemma, form.lower() if form.lower() != lemma else None


def slow_stacks(sentence, roles):
    for kind, places in groupby(range(len(sentence)), roles.__getitem__):
        run = list(places)
        noun = run[-1] + 1
        if kind == "adj" and len(run) <= LONGEST_RUN and roles[noun] in NOUNS:
            compound = roles[noun : noun + 2] == ["noun", "noun"] and roles[noun + 2] not in NOUNS
            head = sentence[noun + 1][1] if compound and len(run) == 2 else None
            for i, j in combinations(run, 2):
                yield *word(*sentence[i]), *word(*sentence[j]), sentence[noun][1], head, len(run)


# A letter for each word. Small p is a participle's form, and P one that its place shows to modify.
RUNS = [
    "a([AQ9PNS]{1,4}[ApP][NSs]{0,3})(S)",
    "[ad]([AQ9pPN]{1,4}A[NSs]{0,3})([Ss])",
    "[ad]([AQ9pP]{1,6}[NSs]{1,5})([Ss])",
    "[ad]([AQ9pP]{2,6})([Ss])",
    "([AQ9P]{1,6}[NSs]{1,5})([Ss])",
    "([AQ9P]{2,6})([Ss])",
    "([NSs]{2,6})([Ss])",
]
LETTERS = {"an": "a", "a": "a", "the": "d", "my": "d", "more/ADJ": "Q", "town": "S", "cars": "s"}
LETTERS |= {"used": "p", "Flying": "p", "ADJ": "A", "PROPN": "N", "NUM": "9"}
KINDS = {"ADJ": "adj", "NOUN": "noun", "PROPN": "propn", "VERB": "participle", "NUM": "number"}


def letters(sentence):
    found = [
        LETTERS.get(f"{form}/{upos}") or LETTERS.get(form) or LETTERS.get(upos, "-")
        for form, _, upos in sentence
    ]
    for at in prenominal_of(sentence):
        found[at] = "P"
    return "".join(found)


@cache
def prenominal_of(sentence):
    """The matcher's participles have a twin of their own."""
    forms, lemmas, tags = zip(*sentence, strict=True)
    classes = [WORD_CLASSES.index(t.lower()) if t.lower() in WORD_CLASSES else 5 for t in tags]
    types = pa.table([forms, lemmas, tags, classes], schema=TYPE_SCHEMA)
    size = len(sentence)
    text = Sentences(types, np.arange(size, dtype=np.int32), np.array([0, size]), np.ones(1, int))
    return Matcher(text, ENGLISH, []).participles.tolist() if {"use", "fly"} & {*lemmas} else []


def slow_runs(sentence):
    spelt = letters(sentence)
    for noun in re.finditer("[Ss](?![NSs])", spelt):
        found = [re.search(run + "$", spelt[: noun.end()]) for run in RUNS]
        if run := next(filter(None, found), None):
            yield range(*run.span(1)), noun.start()


def slow_modifiers(sentence, roles):
    for run, noun in slow_runs(sentence):
        for i, j in combinations(run if len(run) <= LONGEST_RUN else [], 2):
            kinds = KINDS[sentence[i][2]], KINDS[sentence[j][2]]
            if kinds != ("adj", "adj"):
                yield *word(*sentence[i]), *word(*sentence[j]), *kinds, sentence[noun][1], len(run)


def slow_lone_modifiers(sentence, roles):
    for found in re.finditer("(?<![AQNSs9pP])[NSs9P][Ss](?![NSs])", letters(sentence)):
        modifier, noun = sentence[found.start() : found.end()]
        yield *word(*modifier), KINDS[modifier[2]], noun[1]


def slow_lone_adjectives(sentence, roles):
    accompanied = {at for run, _ in slow_runs(sentence) for at in run}
    for i, token in enumerate(sentence):
        before, after = roles[i - 1], roles[i + 1]
        if roles[i] == "adj" and "adj" not in (before, after):
            after = "compound" if after == "noun" and roles[i + 2] in NOUNS else after
            context = before if before in BEFORE else "other", after if after in AFTER else "other"
            yield *word(*token), i > 0 and token[0][0].isupper(), *context, i in accompanied


@pytest.mark.parametrize("seed", range(3))
def test_patterns_match_their_twins(tmp_path, seed):
    rng = random.Random(seed)
    sentences = [tuple(rng.choices(TOKENS, k=rng.randrange(1, 12))) for _ in range(1500)]
    sentences += [(TOKENS[0],) * length + (TOKENS[9],) for length in (5, 6, 200)]
    study = study_of(tmp_path, sentences, files=seed + 1, until="frequencies")
    study = with_evidence(study, tmp_path / "evidence")
    sentences = [s for file in range(seed + 1) for s in sentences[file :: seed + 1]]
    twins = {
        "stacks": slow_stacks,
        "modifiers": slow_modifiers,
        "lone_modifiers": slow_lone_modifiers,
        "lone_adjectives": slow_lone_adjectives,
    }
    for name, twin in twins.items():
        found = [list(twin(s, [role(*t) for t in s] + ["edge"] * 2)) for s in sentences]
        expected = Counter(row for own in found for row in own)
        written = [tuple(form for form, _, _ in sentence) for sentence in sentences]
        first = dict(zip(written[::-1], found[::-1], strict=True))
        once = Counter(row for own in first.values() for row in set(own))
        rows = naive.rows(study, name)
        assert len(rows) == len(expected) > 10
        assert {row[:-3]: row[-3:-1] for row in rows} == {
            k: (n, once[k]) for k, n in expected.items()
        }
