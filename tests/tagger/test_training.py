"""The steps of training, each on a few words."""

from collections import Counter

import numpy as np
import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.model import MAX_TAGS
from aanspark.corpus.tagger.training.examples import compound_tag, examples
from aanspark.corpus.tagger.training.labelled import Label, Labelled, LabelledSentence
from aanspark.corpus.tagger.training.labelling import PipelineKnowledge
from aanspark.corpus.tagger.training.morphology import chosen_lemmas, listed_lemmas
from aanspark.corpus.tagger.training.tagged import conllu_sentences
from aanspark.corpus.tagger.training.tags import choose_tags
from aanspark.corpus.tagger.training.vocabulary import TrainingVocabulary, vocabulary_of
from aanspark.language.loading import load_language
from aanspark.language.sentences import ADJ, NOUN, OTHER
from benchmarks.tagger import accuracy

ROWS = """1-2 It's _ _ _ _
1 It it PRON PRP _
2 's be AUX VBZ _
3 a a DET DT _
4 low low ADJ JJ SpaceAfter=No
5 - - PUNCT HYPH SpaceAfter=No
6 cost cost NOUN NN _
6.1 unsaid _ _ _ _
7 red red ADJ JJ _
8 café café NOUN NN SpaceAfter=No
9 . . PUNCT . _"""
ENGLISH = load_language().raw_text.training


@pytest.fixture
def treebank():
    rows = [row.split() for row in ROWS.splitlines()]
    lines = ["\t".join([*row[:5], "_", "_", "_", "_", row[5]]) for row in rows]
    return list(conllu_sentences(["# a comment", *lines]))


def test_treebank_tags_reach_our_tokens(treebank):
    [(text, words, _)] = treebank
    assert text.decode() == "It's a low-cost red café."
    spans = [(word.start, word.end, Label(word.lemma, OTHER, "", word.tag)) for word in words]
    source = Labelled.of(LabelledSentence(text, spans, number) for number in range(3))
    tagger = Tagger.load()
    tags = tagger.model.card.tags
    found = examples(
        source.select(np.array([True, False, True])),
        tagger.rules,
        tags,
        lambda label: ENGLISH.renamed.get(label.tag, label.tag),
        ENGLISH.compounds,
    )
    assert [tags.names[tag] for tag in found.tags] == [
        "PRP",
        "VBZ",
        "DT",
        "JJ",
        "JJ",
        "NN",
        ".",
    ] * 2
    assert found.offsets.tolist() == [0, 7, 14]


@pytest.mark.parametrize(
    ("first", "tags", "before", "after", "expected"),
    [
        ("well", "RB : VBN", "DT", "NN", "JJ"),
        ("vice", "NN : NN", "DT", "VBD", "NN"),
        ("re", "VBD : VBD", "PRP", "DT", "VBD"),
        ("brothers", "NNS : IN : NN", "PRP$", ".", "NNS"),
        ("rolls", "NNP : NNP", "DT", "NN", "NNP"),
        ("twenty", "CD : CD", "IN", "NNS", "CD"),
    ],
)
def test_compound_tags(first, tags, before, after, expected):
    assert compound_tag(ENGLISH.compounds, first, tags.split(), before, after) == expected


@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n\r\n"])
def test_a_contraction_is_one_span_however_sentences_are_parted(between):
    rows = ["1-2\tDel", "1\tDi", "2\til", "3\tvino"]
    sentence = "\n".join(row + "\t_" * 8 for row in rows)
    text = between.join([sentence, sentence, f"# newdoc\n{sentence}"])
    found = list(conllu_sentences(text.split("\n")))
    assert [(own.text, own.opens_document) for own in found] == [
        (b"Del vino", opens) for opens in (True, False, True)
    ]
    assert [(word.start, word.end) for word in found[1].words] == [(0, 3), (0, 3), (4, 8)]


def labelled(labels):
    return Labelled.of(LabelledSentence(b"x", [(0, 1, label)], 0) for label in labels)


def test_a_large_tagset_is_cut_down_within_the_classes():
    nouns = [Label("x", NOUN, "", f"N{n:02}") for n in range(90) for _ in range(100 - n)]
    adjectives = [Label("x", ADJ, "", "A1")] * 200 + [Label("x", ADJ, "", "N8")]
    tags, name = choose_tags([labelled(nouns + adjectives)], load_language("it"))
    assert len(tags.classes) == MAX_TAGS
    assert [name(label) for label in (nouns[0], nouns[-1], adjectives[-1])] == ["N00", "N00", "A1"]
    with pytest.raises(InputError, match="two tagsets"):
        choose_tags([labelled(nouns), labelled(adjectives)], load_language("it"))


def test_english_inflections_are_data():
    bases = {"adj": ["big", "happy", "large", "clever", "beautiful"], "noun": ["box", "city"]}
    lists = PipelineKnowledge.none()._replace(bases=bases, irregular={"noun": {"mice": ["mouse"]}})
    rules = {rule.tags[0]: rule for rule in ENGLISH.inflections}
    plurals, grades = (listed_lemmas(lists, rules[tag], lambda *_: 1) for tag in ("NNS", "JJR"))
    assert plurals == {"boxes": "box", "cities": "city", "mice": "mouse"}
    assert grades == {
        "bigger": "big",
        "happier": "happy",
        "larger": "large",
        "cleverer": "clever",
        "clever": "clever",
    }


@pytest.mark.parametrize(
    ("code", "tag", "words", "form", "label", "expected"),
    [
        ("it", "ADJ", "terrestre", "terrestri", "terrestro", "terrestre"),
        ("it", "ADJ", "materno", "materne", "materne", "materno"),
        ("it", "ADJ", "", "verde", None, "verde"),
        ("es", "ADJ", "seductor", "seductoras", "seductora", "seductor"),
        ("es", "NOUN", "orden", "órdenes", "órden", "orden"),
        ("fr", "ADJ", "varié varier", "variées", "varier", "varié"),
        ("de", "NN", "bahnhof", "bahnhöfen", "bahnhöfe", "bahnhof"),
    ],
)
def test_a_lemma_that_is_a_word_beats_a_label_that_is_none(code, tag, words, form, label, expected):
    rows = {word: row for row, word in enumerate([form, *words.split()])}
    vocabulary = TrainingVocabulary(rows, np.full(len(rows), 1e-5), np.ones((len(rows), 6)), {})
    rules = load_language(code).raw_text.training.endings[tag]
    votes = {form: Counter([label])} if label else {}
    assert chosen_lemmas(rules, votes, vocabulary, ADJ)[form] == expected


def test_a_vector_tells_the_class_of_a_word_without_labels():
    tags = Tagger.load().model.card.tags
    words = [f"{a}{b}ment" for a in "bcdfgh" for b in "aeiou"]
    rows, counts = {word: at % 2 for at, word in enumerate(words)}, {}
    for word in words[2:]:
        counts[word] = np.zeros((3, len(tags.names)), np.float32)
        counts[word][0, tags.names.index(("NN", "JJ")[rows[word]])] = 5
    known = PipelineKnowledge({}, {}, rows, np.eye(2, dtype=np.float32))
    found = vocabulary_of(known, Counter(), counts, tags)
    assert [found.classes[found.rows[word]].argmax() for word in words[:2]] == [NOUN, ADJ]
    assert found.guesses[words[0]] != found.guesses[words[1]]


def test_accuracy_counts_phrases_not_compounds(treebank):
    words = "red:adj café:noun old:adj town:noun hall:noun big:adj dog:noun"
    tagging = [(word.split(":")[0], *word.split(":")) for word in words.split()]
    assert accuracy([tagging], treebank, load_language()) == pytest.approx((50, 100, 200 / 3))
