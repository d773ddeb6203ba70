import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.wow.conditions import Condition, transform
from aanspark.wow.parser import classifier, model
from aanspark.wow.parser.encoding import encode
from aanspark.wow.parser.features import PADDING, TAG, TAG_TEMPLATES, TokenAttributes, span_features
from aanspark.wow.parser.heads import find_arguments, find_head
from aanspark.wow.parser.parser import MAX_WORDS, Parser, SearchSettings
from aanspark.wow.positions import log_probabilities, probe_of
from aanspark.wow.scoring import score_parse, summary
from aanspark.wow.trees import parse_tree
from tests.wow.slow_parser import SlowParser
from tests.wow.toy import toy_trees

TRAINING = [parse_tree(tree) for tree in toy_trees(300, seed=1)]
EXHAUSTIVE = SearchSettings(guide_weight=0, beam=1000, width=500, least_tag=0.01, least_phrase=0)
WORDS = ["the", "old", "saw", "watch", "it", "was", "seen", "near", "and", "to", "zorbed", ",", "."]


@pytest.fixture(scope="module")
def parser():
    return Parser.train(TRAINING)


@pytest.fixture(scope="module")
def slow(parser):
    encoded = encode(TRAINING)
    words = parser.grammar.word_ids([word for words in encoded.sentences for word in words])
    return SlowParser(encoded, words.tolist())


def assert_same_best(parser, slow, words):
    tags, _ = parser.guide.advise(words)
    allowed = [
        [parser.grammar.names[tag] for tag in np.flatnonzero(row >= 0.01 * row.max())]
        for row in tags
    ]
    expected = slow.best(parser.grammar.word_ids(words).tolist(), allowed)
    parse = parser.parse(words, EXHAUSTIVE)
    if expected > -np.inf:  # Otherwise the parser tries again with more tags.
        assert parse.score == pytest.approx(expected, abs=1e-4)
    assert parse.tree.words() == words


@settings(max_examples=30)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5))
def test_the_decoder_finds_the_best_derivation_of_any_words(parser, slow, words):
    assert_same_best(parser, slow, words)


def test_the_decoder_finds_the_best_derivation_of_sentences(parser, slow):
    sentences = [parse_tree(tree).words() for tree in toy_trees(60, seed=2)]
    short = [words for words in sentences if len(words) <= 9]
    assert len(short) > 10
    for words in [*short, ["it", "said", "that", "it", "was", "seen", "near", "it", "."]]:
        assert not parser.parse(words, EXHAUSTIVE).failed
        assert_same_best(parser, slow, words)


@pytest.mark.parametrize("search", [SearchSettings(), SearchSettings(guide_weight=0)])
def test_it_parses_new_sentences_from_their_words(parser, search):
    golds = [parse_tree(tree) for tree in toy_trees(100, seed=3)]
    figures = summary(score_parse(gold, parser.parse(gold.words(), search).tree) for gold in golds)
    assert figures["f1"] > 93  # The rest is attachment that the generator leaves to chance.
    assert figures["tagging_accuracy"] > 99


def test_unknown_words_and_the_treebanks_own_labels(parser):
    parse = parser.parse(["the", "zorb", "tried", "to", "watch", "it", "."], SearchSettings())
    assert str(parse.tree) == (
        "(TOP (S (NP (DT the) (NN zorb)) (VP (VBD tried) (S (VP (TO to) "
        "(VP (VB watch) (NP (PRP it)))))) (. .)))"
    )


@pytest.mark.parametrize("words", [[".", ".", "."], ["it"] * (MAX_WORDS + 1)])
def test_a_sentence_that_fails_gets_a_flat_tree(words):
    tiny = Parser.train([parse_tree("(TOP (S (NP-SBJ (PRP it)) (VP (VBD rained))))")] * 3)
    parse = tiny.parse(words, SearchSettings())
    assert parse.failed
    assert [leaf.word for leaf in parse.tree.children[0].children] == words


def test_training_twice_gives_the_same_parser(parser):
    again = Parser.train(TRAINING)
    assert np.array_equal(again.grammar.counts, parser.grammar.counts)
    assert np.array_equal(again.guide.spans.weights, parser.guide.spans.weights)


def test_word_probabilities_sum_to_one_less_a_share_for_unseen_words(parser):
    words = np.arange(len(parser.grammar.vocabulary))
    tags = np.full_like(words, parser.grammar.names.index("NN"))
    assert 0.99 < model.given_tags(parser.grammar.counts, words, tags).sum() < 1


@pytest.mark.parametrize(
    ("parent", "children", "head"),
    [
        ("S", "NP VP .", 1),
        ("NP", "DT JJ NN NNS", 3),
        ("NP", "NP PP", 0),
        ("NP", "NP CC NP", 0),
        ("NP", "DT NN CC NN", 3),
        ("VP", "WOW VBD NP", 1),
        ("ADVP", "RB CC RB", 0),
        ("FRAG", "NP WOW .", 0),
        ("UNHEARD", ", NP PP", 1),
    ],
)
def test_head_rules(parent, children, head):
    assert find_head(parent, children.split()) == head


def test_adverbials_are_not_arguments():
    labels = ["VBD", "NP", "NP-TMP", "PP", "SBAR-ADV", "S-1"]
    assert find_arguments("VP", [label.split("-")[0] for label in labels], labels, 0) == {1, 5}


def test_base_nps_and_subjectless_clauses():
    tree = (
        "(TOP (S (NP-SBJ (-NONE- *)) (VP (VB Fly) "
        "(NP (NP (NP (NNP Bo) (POS 's)) (NN kite)) (PP (IN at) (NP (NN dawn)))))))"
    )
    encoded = encode([parse_tree(tree)])
    phrases = encoded.nodes[encoded.nodes["head_child"] >= 0][["label", "start", "end"]].tolist()
    assert {(encoded.labels[label], start, end) for label, start, end in phrases} == {
        *[("NPB", 1, 3), ("NPB", 1, 4), ("NPB", 5, 6), ("NP", 5, 6), ("PP", 4, 6)],
        *[("NP", 1, 6), ("VP", 0, 6), ("SG", 0, 6)],
    }


def test_too_many_labels_are_refused():
    with pytest.raises(InputError, match="600 different tags"):
        encode(parse_tree(f"(TOP (T{number} word))") for number in range(600))


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_classifier_is_softmax_regression_by_adagrad(seed):
    generator = np.random.default_rng(seed)
    features = generator.integers(0, 40, (30, 3)).astype(np.int32)
    answers = generator.integers(0, 4, 30)
    weights, squares = np.zeros(68, np.float32), np.full(68, 0.1, np.float32)
    slow_weights, slow_squares = weights.astype(float), squares.astype(float)

    def softmax(row):
        odds = np.exp(sum(slow_weights[start : start + 4] for start in row))
        return odds / odds.sum()

    for row, answer in zip(features, answers, strict=True):
        for each, error in enumerate(softmax(row) - np.eye(4)[answer]):
            for start in row if abs(error) > 0.02 else ():
                slow_squares[start + each] += error**2
                slow_weights[start + each] -= 0.15 * error / np.sqrt(slow_squares[start + each])
    classifier._epoch(weights, squares, features, answers, np.arange(30), 4)
    fast = classifier.Classifier(weights, 4).probabilities(features)
    assert fast == pytest.approx(np.array([softmax(row) for row in features]), abs=1e-4)


def test_token_features_are_equal_exactly_when_their_attributes_are():
    tokens = TokenAttributes.of([tree.words() for tree in TRAINING[:20]])
    tokens.set_tags(np.arange(len(tokens.columns)) % 3)
    for template, hashed in zip(TAG_TEMPLATES, tokens.features(TAG_TEMPLATES).T, strict=True):
        plain = [
            tuple(tokens.attributes[attribute, column + offset] for attribute, offset in template)
            for column in tokens.columns
        ]
        assert len(set(plain)) == len(set(hashed)) == len(set(zip(plain, hashed, strict=True)))


def test_a_spans_features_do_not_tell_its_place_in_the_sentence():
    def features(before, tag=1):
        tokens = TokenAttributes.of([["so"] * before + ["the", "old", "kite", "flew", "off"]])
        first = np.array([PADDING + before])
        tokens.set_tags(np.zeros(before + 5))
        tokens.attributes[TAG, first + 1] = tag
        return span_features(tokens.attributes, np.arange(3), first, first + 2).tolist()

    assert features(2) == features(3) == features(9) != features(2, tag=2)


def test_the_direct_test_finds_a_rule_that_the_parser_can_learn():
    """A marker at the start of the clause needs no counting."""
    trained = Parser.train(
        transform(tree, Condition.FOURTH, position=1) for tree in toy_trees(300, seed=1)
    )
    probes = [probe for tree in toy_trees(30, seed=6) if (probe := probe_of(tree))]
    best = [
        each.positions[log_probabilities(trained, each, SearchSettings()).argmax()]
        for each in probes
    ]
    assert best.count(1) > 0.8 * len(best) > 5
