"""The tagger as its callers see it, with the shipped model."""

import unicodedata

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from aanspark.corpus.tagger import Tagger
from aanspark.language.loading import load_language
from aanspark.language.sentences import TYPE_SCHEMA, WORD_CLASSES
from benchmarks.tagger import accuracy, our_taggings, unhyphenated

STORY = (
    "The older children didn't like Dr. Müller's naïve plan. \"It's a well-known trick,\" said "
    "É. Zola's niece, 'and a fine one...' They left the small café at 5 p.m. Nobody followed."
)
ODDITIES = "( ) \" ' . ? ! , -- … U.S. No. 7 cannot http://a.b/c 漢字 😀 İ \u0301 \u00ad \0 'S"
PIECES = [*STORY.split(), *ODDITIES.split()]
paragraphs = st.lists(
    st.tuples(
        st.sampled_from(PIECES) | st.text("ab.'-X1é", max_size=20), st.sampled_from(["", " "])
    ),
    max_size=30,
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))


def tag(text, **options):
    return Tagger.load().tag(text.encode(), **options).sentences


def analysis(text):
    sentences = tag(text)
    return list(zip(sentences.column("lemma"), sentences.column("tag"), strict=True))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("a well-known, 18th-century house", "a well-known , 18th-century house"),
        ("I can't, won't and cannot", "I ca n't , wo n't and can not"),
        ("O'Brien's dogs' tails, Jr.'s", "O'Brien 's dogs ' tails , Jr. 's"),
        ("WE'RE sure they'll go", "WE 'RE sure they 'll go"),
        ("$1,200.50 (3.5%) at 10:30", "$ 1,200.50 ( 3.5 % ) at 10:30"),
        ("red/green—blue--grey 1914–18", "red / green — blue -- grey 1914 – 18"),
        ("a U.S.-based Ph.D., e.g. at AT&T", "a U.S.-based Ph.D. , e.g. at AT&T"),
        ("(see https://a.org/b?c=1), me@a.org", "( see https://a.org/b?c=1 ) , me@a.org"),
        ("wait... what?! the end.Then", "wait ... what ?! the end . Then"),
        ("a\u00a0b\u2009c\u3000d\u200be\x85f\tg", "a b c de f g"),
    ],
)
def test_tokens(text, tokens):
    assert [form for sentence in tag(text).column("form") for form in sentence] == tokens.split()


@pytest.mark.parametrize(
    "marked",
    [
        "It rained. |We stayed in! |Did you? |Yes.",
        "Mr. Lee met Prof. J. R. Hart on Jan. 3 in St. Louis.",
        'She said, "Go home." |He went. |(It was late.) |"Why?" she asked.',
        "They moved to the U.S. |The U.S. Navy hired them.",
        "See Fig. 2 and No. 5, i.e. The Times.",
        "So did I. |Prices rose 3.5 percent. |2019 was worse.",
        "What?! |Wait... |So... it ended.",
        "we ate well. |then we slept",
        "A heading\n\n|A line that\nwraps\r\ntwice\r\n \r\n|The end",
        "One\rline\r\r|Another\r\r\nline",
    ],
)
def test_sentence_starts(marked):
    parts = marked.split("|")
    tagged = Tagger.load().tag("".join(parts).encode())
    expected = np.cumsum([0, *map(len, parts[:-1])])
    assert tagged.starts[tagged.sentences.offsets[:-1]].tolist() == expected.tolist()


def test_lines_count_line_feeds():
    assert tag("\nIt rained. We\nleft. Then\r\n\r\n\nit stopped").lines.tolist() == [2, 2, 3, 6]


def test_sentence_per_line():
    sentences = tag("It rained. We left.\r\n \nno stop\nhere", sentence_per_line=True)
    assert np.diff(sentences.offsets).tolist() == [6, 2, 1]
    assert sentences.lines.tolist() == [1, 3, 4]


def test_tags_classes_and_lemmas():
    sentences = tag("The older children in Paris have quickly written better long-term plans.")
    assert sentences.types.schema == TYPE_SCHEMA
    assert " ".join(*sentences.column("tag")) == "DT JJR NNS IN NNP VBP RB VBN JJR JJ NNS ."
    lemmas = "the old child in paris have quickly write good long-term plan ."
    assert " ".join(*sentences.column("lemma")) == lemmas
    classes = "other adj noun other propn verb adv verb adj adj noun other"
    assert " ".join(WORD_CLASSES[c] for c in sentences.column("pos")[0]) == classes


def test_context_decides_the_tag():
    assert tag("They plan a plan.").column("tag") == [["PRP", "VBP", "DT", "NN", "."]]


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("'", "’").replace(' "', " “").replace('"', "”"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff" + text.replace(" ", "\r\n") + "\r\n",
        lambda text: text.replace("-", "\u2011").replace("...", "…"),
        lambda text: text.replace("fi", "ﬁ").replace("children", "chil\u00addren"),
    ],
    ids=["curly", "no-break", "decomposed", "windows", "typeset", "from-pdf"],
)
def test_typography_changes_nothing(respell):
    assert respell(STORY) != STORY
    assert analysis(respell(STORY)) == analysis(STORY)


@given(paragraphs, st.data())
def test_spacing_and_quotes_change_nothing(text, data):
    gaps = st.sampled_from([" ", "\u00a0", "  "])
    spaced = "".join(word + data.draw(gaps) for word in text.replace("'", "’").split())
    assume(not any(Tagger.load().tag(own.encode()).cleaned for own in (text, spaced)))
    assert analysis(spaced) == analysis(text)


@given(st.lists(paragraphs, max_size=4))
def test_paragraphs_are_independent(texts):
    assert analysis("\n\n".join(texts)) == [found for text in texts for found in analysis(text)]


@given(st.text() | paragraphs)
def test_any_text_gives_a_sound_batch_and_clean_text_loses_no_letter(text):
    data = text.encode()
    tagged = Tagger.load().tag(data)
    sentences = tagged.sentences
    sentences.types.validate(full=True)
    assert (np.diff(sentences.offsets) > 0).all()
    assert set(sentences.tokens) == set(range(len(sentences.types)))
    assert all(sentences.types["lemma"].to_pylist())
    if tagged.cleaned:
        return
    forms = [form for sentence in sentences.column("form") for form in sentence]
    assert all(data.startswith(f.encode(), at) for f, at in zip(forms, tagged.starts, strict=True))
    assert [*filter(str.isalnum, "".join(forms))] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize(
    ("unit", "tokens"),
    [("a", 1), ("a ", 10**6), ("a-", 2), ("a,", 2 * 10**6), (".", 1), ("\u0301\u0323", 0)],
)
def test_odd_input_of_a_million_units_ends(unit, tokens):
    assert len(tag(unit * 10**6).tokens) == tokens


def test_a_flood_of_accents_is_cut_short():
    assert [len(form) for form in tag("a" + "\u0301\u0323" * 10**6).column("form")[0]] == [31]


def test_accuracy_on_the_web_treebank(reference_data):
    sentences = unhyphenated(reference_data / "ud" / "ewt-dev.conllu.gz")
    assert accuracy(our_taggings(Tagger.load(), sentences), sentences, load_language())[2] >= 92
