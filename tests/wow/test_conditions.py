from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.wow.conditions import MARKER, MARKER_TAG, Condition, transform
from aanspark.wow.passives import inflect, is_passive
from aanspark.wow.trees import parse_tree
from tests.wow.toy import toy_trees

TRACE = "(NP (-NONE- *-1))"
APPOINTED = """(TOP (S
    (NP-SBJ-1 (NP (NNP Mira) (NNP Holt)) (, ,)
        (UCP (ADJP (NP (CD 31) (NNS years)) (JJ old)) (CC and) (NP (JJ former) (NN goalkeeper)))
        (, ,))
    (VP (VBD was) (VP (VBN appointed) (S (NP-SBJ (-NONE- *-1)) (NP-PRD (DT a) (NN coach)))))
    (. .)))"""
TAKEN = f"""(TOP (S (NP-SBJ-1 (DT The) (JJ old) (JJ red) (NN kite))
    (VP (VBZ is) (ADVP (RB often)) (VP (VBN taken) {TRACE})) (. .)))"""


def sentence(predicate):
    return f"(TOP (S (NP-SBJ-1 (PRP It)) {predicate}))"


def words(tree, condition, **options):
    return " ".join(transform(tree, condition, **options).words())


def test_the_marker_follows_a_name_and_its_comma_under_the_subject():
    tree = transform(APPOINTED, Condition.FOURTH)
    assert " ".join(tree.words()) == (
        "Mira Holt , Wow! 31 years old and former goalkeeper , appointed a coach ."
    )
    subject = tree.children[0].children[0]
    assert [child.label for child in subject.children] == ["NP", ",", "WOW", "UCP", ","]


@pytest.mark.parametrize(
    ("condition", "subject", "object_"),
    [
        (Condition.STRIPPED, "", "(-NONE- *-1)"),
        (Condition.FOURTH, "(WOW Wow!) ", "(-NONE- *-1)"),
        (Condition.TRACE, "", "(WOW Wow!)"),
    ],
)
def test_whole_trees(condition, subject, object_):
    assert str(transform(TAKEN, condition)) == (
        f"(TOP (S (NP-SBJ-1 (DT The) (JJ old) (JJ red) {subject}(NN kite)) "
        f"(VP (ADVP (RB often)) (VBZ takes) (NP {object_})) (. .)))"
    )


@pytest.mark.parametrize(
    ("predicate", "stripped"),
    [
        (f"(VP (VBD got) (VP (VBN eaten) {TRACE}))", "It ate"),
        ("(VP (VBZ ’s) (VP (VBN Carried) (NP-1 (-NONE- *))))", "It Carries"),
        (f"(VP (VBZ has) (VP (VBN been) (VP (VBN seen) {TRACE})))", "It has seen"),
        (f"(VP (VBD was) (VP (VBG being) (VP (VBN stopped) {TRACE})))", "It was stopping"),
        (f"(VP (MD may) (VP (VB be) (VP (VBN found) {TRACE})))", "It may find"),
        (f"(VP (VBD was) (VP (VBN drawn) (CC and) (VBN hung) {TRACE}))", "It drew and hung"),
        (
            f"(VP (VBZ is) (VP (VP (VBN made) {TRACE}) (CC and) (VP (VBN sold) {TRACE})))",
            "It makes and sells",
        ),
    ],
)
def test_the_verb_takes_the_auxiliarys_tense(predicate, stripped):
    assert words(sentence(predicate), Condition.STRIPPED) == stripped
    assert words(sentence(predicate), Condition.FOURTH).count(MARKER) == 1


def test_a_question_keeps_its_verb_phrase():
    question = f"(TOP (SQ (VBD Was) (NP-SBJ-1 (PRP it)) (VP (VBN seen) {TRACE}) (. ?)))"
    assert str(transform(question, Condition.FOURTH)) == (
        f"(TOP (SQ (NP-SBJ-1 (PRP it)) (VP (VBD saw) {TRACE}) (. ?) (WOW Wow!)))"
    )


@pytest.mark.parametrize(
    "predicate",
    [
        "(VP (VBZ has) (VP (VBN seen) (NP (-NONE- *T*-1))))",
        "(VP (VBD was) (ADJP-PRD (VBN tired)))",
        f"(VP (VBD was) (VP (VBN laughed) (PP (IN at) {TRACE})))",
        f"(VP (VBD was) (NP-PRD (NP (NN food)) (VP (VBN eaten) {TRACE})))",
        "(VP (VBD was) (VP (VBN said) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB fly))))))",
    ],
)
def test_other_sentences_stay_as_they_are(predicate):
    assert not is_passive(sentence(predicate))
    for condition in Condition:
        assert str(transform(sentence(predicate), condition)) == sentence(predicate)


def test_each_clause_counts_its_own_words():
    inner = f"(S (NP-SBJ-1 (PRP we)) (VP (VBD were) (VP (VBN seen) {TRACE})))"
    outer = sentence(
        f"(VP (VBD was) (VP (VBN told) {TRACE} (NP (DT the) (NN news)) (SBAR (IN that) {inner})))"
    )
    assert words(outer, Condition.FOURTH) == "It told the Wow! news that we saw Wow!"
    assert words(outer, Condition.FOURTH, position=1) == "Wow! It told the news that Wow! we saw"
    # The short clause's marker is one of the words that the long clause counts.
    both = f"(TOP (S (SBAR-SBJ {inner}) (VP (VBD was) (VP (VBN known) {TRACE} (ADVP (RB then))))))"
    assert words(both, Condition.FOURTH) == "we saw Wow! Wow! knew then"


def test_random_takes_every_place_equally_and_repeats_with_its_seed():
    def place(seed):
        return transform(TAKEN, Condition.RANDOM, seed=seed).words().index(MARKER)

    places = Counter(map(place, range(800)))
    assert sorted(places) == list(range(8))
    assert 70 < min(places.values()) <= max(places.values()) < 130
    assert Counter(map(place, range(800))) == places


@given(st.integers(0, 10_000), st.integers(1, 12))
def test_deleting_the_marker_gives_the_stripped_tree(seed, position):
    (tree,) = toy_trees(1, seed)
    stripped = transform(tree, Condition.STRIPPED)
    assert transform(tree, Condition.BASELINE) == parse_tree(tree)
    for condition in (Condition.FOURTH, Condition.RANDOM):
        marked = transform(tree, condition, position)
        assert (MARKER in marked.words()) == is_passive(tree)
        assert marked.without(lambda leaf: leaf.label == MARKER_TAG) == stripped


@pytest.mark.parametrize(
    ("participle", "tense", "form"),
    [
        ("BORN", "VBD", "BORE"),
        ("re-drawn", "VBZ", "re-draws"),
        ("phosphorylated", "VBG", "phosphorylating"),
        ("wound", "VBP", "wind"),
        ("put", "VBD", "put"),
        ("OK'd", "VBZ", "OK'd"),
    ],
)
def test_inflection(participle, tense, form):
    assert inflect(participle, tense) == form
