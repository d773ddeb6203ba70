"""The words that a reader sees are the words counted."""

import textwrap
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.corpus.tagger import Tagger, cleaning
from aanspark.corpus.tagger.noise import NOISES as PATTERNS
from aanspark.corpus.tagger.tokens import padded, tokenize
from benchmarks.noise import LOSSES, NOISES, agreement, ans

PROSE = (Path(__file__).parent / "prose.txt").read_text(encoding="utf-8").strip().split("\n\n")


def seen(text, **options):
    sentences = Tagger.load().tag(text.encode(), **options).sentences
    return " | ".join(map(" ".join, sentences.column("form")))


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32))
def test_noise_leaves_the_ans_as_they_are(noise, seed):
    clean, noisy = "\n\n".join(PROSE), noise(PROSE, Random(seed))
    assert noisy != clean
    assert ans(clean).total() > 90
    assert agreement(ans(clean), ans(noisy)) >= 98.5


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_case_and_punctuation_are_hardly_needed(loss):
    assert agreement(ans("\n\n".join(PROSE)), ans(loss(PROSE, Random(0)))) >= 97


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <B>big</B> <a\nhref='x' id=3>dog</a><br>sat<td>here", "a big dog | sat | here"),
        ("a &lt;i&gt;big&lt;/i&gt; dog<!-- no --><style>p {}</style>", "a big dog"),
        (
            "caf&eacute; &amp;amp; it&#39;s&nbsp;a co&shy;op &bogus;",
            "café & it 's a coop & bogus ;",
        ),
        ("**very** _big_ ~~red~~ `dog` _un_happy", "very big red dog unhappy"),
        ("a [big dog](http://a.org/b_(c)) sat\n> right here", "a big dog sat right here"),
        ("dogs[1] sat.[2, 3][a] They[note 4] ran[^x].<sup>[5]</sup>", "dogs sat . | They ran ."),
        (
            "A problem.12 A disease³, a problem4, a cure.†",
            "A problem . | A disease , a problem , a cure .",
        ),
        (
            "a long-\nterm, well-estab-\r\n lished develop- ment",
            "a long-term , well-established development",
        ),
        (
            "a BEAUTI-\nFUL anti-\nFrench 18th-\ncentury build¬\ning",
            "a BEAUTIFUL anti-French 18th-century building",
        ),
        ("[t]he man stand[s] here", "the man stands here"),
        ("pre-\nand post-war", "pre - and post-war"),
        ("it´s the dogs´ day, isn`t it", "it 's the dogs ' day , is n't it"),
        ("A great film.it ended in 2001.The end", "A great film . | it ended in 2001 . | The end"),
        (
            "@@12 <h> a big @ @ @ dog <p> we 're 1 @,@ 000 <unk>",
            "a big | dog | we 're 1,000 \ufffd",
        ),
        (" = = Early life = = \n a well @-@ known man", "Early life | a well-known man"),
        ("clean\trooms \t and\n\tbeds", "clean | rooms | and beds"),
    ],
)
def test_what_a_reader_sees(text, expected):
    assert seen(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "if x<y and z>w, 3 < 4 or a = b",
        "AT&T, R&D; snake_case and 2*3",
        "5 km² and 10³ of CO2 in Fig.3, vol.12 or version 3.12",
        "see example.com, a.org/the.end or me@home.it",
        "a man [who left] said so- we think",
        "a Ph.D. at 5 p.m. in the U.S.",
    ],
)
def test_what_only_looks_like_noise_stays(text):
    assert not Tagger.load().tag(text.encode()).cleaned


PIECES = [
    *"<>&;_*`[](){}@=.-´²\u00ad\u200b\u200d\ufeff\ufffd \n1é",
    "<b>",
    "&lt;",
    "the",
    "ful",
    ".",
]
PIECES += ["beauti", "<!--", "-->", "amp", "[1]", "\r\n", " @-@ ", "@ @ @", "†", "(/a)", "It"]
noisy = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda parts: "".join(parts).encode())


@given(noisy)
def test_the_kernel_finds_the_places_that_a_loop_finds(monkeypatch, text):
    monkeypatch.setattr(cleaning, "_AT_ONCE", 2)
    edged, words = b"\n" + text + b"\n\n", Tagger.load().words
    places = [
        (at, [n for n in PATTERNS if all(edged[at + step] in n.near[step] for step in range(4))])
        for at in range(len(text))
    ]
    fast, slow = cleaning.clean(text, words), cleaning.replaced(text, places, words, False)
    assert fast[:2] == slow[:2]
    tokens = tokenize(padded(fast.text.decode().encode()), Tagger.load().rules, False)
    moved = [at + fast.shifts[sum(fast.places <= at)] for at in tokens.starts]
    fast.move_back(tokens)
    assert tokens.starts.tolist() == moved == sorted(set(moved))


@given(noisy, noisy, st.sampled_from([b"\n\n", b" forgotten.\n"]))
def test_nothing_is_seen_across_a_place_where_a_file_may_be_cut(first, second, wall):
    parts = (first + wall).decode(), "The old " + second.decode()
    assert seen("".join(parts)) == " | ".join(filter(None, map(seen, parts)))


def stacks(text):
    sentences = Tagger.load().tag(text).sentences
    forms, tags = (sum(sentences.column(name), []) for name in ("form", "tag"))  # noqa: RUF017
    return [
        (forms[at - 1], forms[at])
        for at in range(1, len(tags))
        if tags[at - 1][:2] == tags[at][:2] == "JJ"
    ]


def test_offsets_and_lines_are_those_of_the_text_as_it_lies():
    text = b"<p\nid=1>A beauti-\nful&nbsp;day.[1]</p>\nA <i>big</i> red barn fell."
    tagged = Tagger.load().tag(text)
    assert tagged.sentences.lines.tolist() == [2, 4]
    assert b"".join(text[at : at + 1] for at in tagged.starts) == b"Abd.Abrbf."
    assert tagged.cleaned == {
        "markup tags": 4,
        "words divided at a line end": 1,
        "character entities": 1,
        "citation and footnote marks": 1,
    }
    assert stacks(text) == [("big", "red")]


def test_no_word_is_joined_across_lines_that_are_sentences():
    assert seen("a beauti-\nful <b>day</b>", sentence_per_line=True) == "a beauti - | ful day"


@pytest.mark.parametrize(
    "symbol",
    ["😀", "👨‍👩‍👧", "★", "™", "%", "+", "#sunny", "@ann", "a.org/b", "www.a.it", "me@a.org"],
)
def test_a_symbol_or_address_is_no_noun_or_adjective(symbol):
    assert ans(f"What a lovely day {symbol} and a big {symbol} or a {symbol} dog") == {
        ("lovely", "day"): 1
    }


@pytest.mark.parametrize(
    "marked",
    [
        "prices are low|Local farmers sell their fruit here.",
        "Early life|Smith was born in a small town on the coast, where his father kept a shop.",
        "You will need:|- fresh eggs|- brown sugar|- warm milk",
        "Fresh fruit|Cheap wine|Good bread",
        "fresh fruit|cheap wine|good bread|hot soup",
        "A NEW START|The town woke early.",
        "She had spent the whole of that long summer with a young\nAmerican actor who was"
        " hoping to find work in one of the\ntheatres.",
    ],
)
def test_headings_and_items_end_with_their_lines(marked):
    assert seen(marked.replace("|", "\n")) == " | ".join(map(seen, marked.split("|")))
    assert seen(marked.replace("|", "\n")).count("|") == marked.count("|")


@pytest.mark.parametrize("width", [25, 40, 72])
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_wrapped_prose_flows(width, case):
    wrapped = "\n\n".join(textwrap.fill(case(paragraph), width) for paragraph in PROSE)
    assert ans(wrapped) == ans(case("\n\n".join(PROSE)))


@pytest.mark.parametrize("per_line", [False, True])
@pytest.mark.parametrize("unit", ["we saw an old barn and then ", "barn ", "a, "])
def test_a_run_with_no_full_stop_is_divided(unit, per_line):
    sentences = Tagger.load().tag(unit.encode() * 11_000, sentence_per_line=per_line).sentences
    assert max(sentences.offsets[1:] - sentences.offsets[:-1]) <= 1000


def test_a_word_that_qualifies_an_adjective_makes_no_stack():
    text = b"The South American team wore dark green shirts in the second largest city."
    assert stacks(text) == stacks(text.upper()) == []
    assert stacks(b"They wore dark heavy shirts.") == [("dark", "heavy")]
