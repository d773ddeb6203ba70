"""The ordering's patterns, against slow and obvious twins."""

import random
from collections import Counter
from itertools import combinations, groupby

import pytest

from aanspark.language.loading import load_language
from aanspark.study.schemas.ordering import LONGEST_RUN
from tests import naive
from tests.ordering.planted import study_of

TOKENS = [
    *[("big", "big", "ADJ"), ("Best", "good", "ADJ"), ("Émue", "émue", "ADJ")] * 3,
    *[("cars", "car", "NOUN"), ("town", "town", "NOUN")] * 2,
    ("more", "more", "ADJ"), ("more", "more", "ADV"), ("Oslo", "oslo", "PROPN"),
    ("used", "use", "VERB"), ("Flying", "fly", "VERB"), ("sing", "sing", "VERB"),
    ("been", "be", "AUX"), ("the", "the", "DET"), ("an", "a", "DET"), ("my", "my", "PRON"),
    (",", ",", "PUNCT"), ("of", "of", "ADP"), ("often", "often", "ADV"), ("7", "7", "NUM"),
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
    return lemma, form.lower() if upos in ("ADJ", "VERB") and form.lower() != lemma else None


def slow_stacks(sentence, roles):
    for kind, places in groupby(range(len(sentence)), roles.__getitem__):
        run = list(places)
        noun = run[-1] + 1
        if kind == "adj" and len(run) <= LONGEST_RUN and roles[noun] in NOUNS:
            compound = roles[noun : noun + 2] == ["noun", "noun"] and roles[noun + 2] not in NOUNS
            head = sentence[noun + 1][1] if compound and len(run) == 2 else None
            for i, j in combinations(run, 2):
                yield *word(*sentence[i]), *word(*sentence[j]), sentence[noun][1], head, len(run)


def slow_modifiers(sentence, roles):
    for i in range(len(sentence) - 2):
        before, first, second = roles[i - 1], roles[i], roles[i + 1]
        if first == "adj":
            wanted = before != "adj" and second in (*NOUNS, "participle")
        else:
            determined = first == "participle" and before in ("a", "the", "determiner")
            wanted = second == "adj" and (first in NOUNS or determined)
        if wanted and roles[i + 2] in NOUNS:
            yield *word(*sentence[i]), *word(*sentence[i + 1]), first, second


def slow_lone_adjectives(sentence, roles):
    for i, token in enumerate(sentence):
        before, after = roles[i - 1], roles[i + 1]
        if roles[i] == "adj" and "adj" not in (before, after):
            after = "compound" if after == "noun" and roles[i + 2] in NOUNS else after
            context = before if before in BEFORE else "other", after if after in AFTER else "other"
            yield *word(*token), i > 0 and token[0][0].isupper(), *context


@pytest.mark.parametrize("seed", range(3))
def test_patterns_match_their_twins(tmp_path, seed):
    rng = random.Random(seed)
    sentences = [rng.choices(TOKENS, k=rng.randrange(1, 12)) for _ in range(2500)]
    sentences += [[TOKENS[0]] * length + [TOKENS[9]] for length in (5, 6, 200)]
    study = study_of(tmp_path, sentences, files=seed + 1, until="frequencies")
    sentences = [s for file in range(seed + 1) for s in sentences[file :: seed + 1]]
    twins = {
        "stacks": slow_stacks,
        "modifiers": slow_modifiers,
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
