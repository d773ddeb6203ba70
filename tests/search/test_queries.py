"""What a query finds, against a naive twin."""

import random
import re
from functools import cache

import pytest

from aanspark import InputError
from aanspark.base.kernels.compiling import Allowance
from aanspark.study.query import hits
from aanspark.study.shards import shards
from aanspark.study.text import read_types
from tests.search.corpus import SENTENCES, has, naive_hits, spans

VALUES = {
    "word": [
        "big",
        "Big",
        "[A-Z].*",
        "houses?",
        "Mice",
        "mice|cars",
        r"\w+é\w*",
        "light",
        ".",
        "x",
    ],
    "lemma": ["big|old", "light", "mouse", "caf.", "(red|new)", ".*o.*", "zoo", "see", "émile"],
    "pos": ["adj", "noun", "adj|noun", "v.*", "other"],
    "tag": ["JJ", "NN", "NN.*", "nns", "VB|DT"],
}
BOUNDED = {"": (1, 1), "?": (0, 1), "{2}": (2, 2), "{0,2}": (0, 2), "{1,2}": (1, 2), "{,1}": (0, 1)}
REPEATS = BOUNDED | {"*": (0, None), "+": (1, None), "{2,}": (2, None), "{3,70}": (3, 70)}


def random_condition(rng, depth=0):
    choice = rng.randrange(8 if depth < 2 else 5)
    if choice < 5:
        name, is_equal, any_case = rng.choice(list(VALUES)), rng.random() < 0.85, rng.random() < 0.3
        value = rng.choice(VALUES[name])
        test = has(name, value, re.I if any_case else 0)
        text = f'{name}{"=" if is_equal else "!="}"{value}"{"%c" * any_case}'
        return text, lambda token: test(token) == is_equal
    (text, one), (other_text, other) = (random_condition(rng, depth + 1) for _ in range(2))
    return [
        (f"!({text})", lambda token: not one(token)),
        (f"{text} & {other_text}", lambda token: one(token) and other(token)),
        (f"({text}|{other_text})", lambda token: one(token) or other(token)),
    ][choice - 5]


def random_items(rng, depth=0):
    texts, items = [], []
    for _ in range(rng.randint(1, 2 if depth else 3)):
        repeats = rng.choice(["", rng.choice(list(REPEATS))])
        if not depth and rng.random() < 0.2:
            alternatives = [random_items(rng, 1) for _ in range(rng.randint(1, 2))]
            text, content = (
                f"({' | '.join(a[0] for a in alternatives)})",
                [a[1] for a in alternatives],
            )
            repeats = rng.choice(list(BOUNDED))
        else:
            text, test = ("", lambda _: True) if rng.random() < 0.15 else random_condition(rng)
            text, content = f"[{text}]", cache(test)
        texts.append(text + repeats)
        items.append((content, *REPEATS[repeats]))
    return " ".join(texts), items


@pytest.mark.parametrize(("seed", "compiled"), [(0, True), (1, True), (2, False)])
def test_random_queries_find_what_the_twin_finds(study, monkeypatch, seed, compiled):
    budget = 0 if compiled else 10**12
    monkeypatch.setattr(hits, "_UNCOMPILED", Allowance("none", budget, budget))
    if seed == 1:  # Many batches, and sentences picked out for any word.
        monkeypatch.setattr(hits, "_BATCH_CELLS", 2000)
        monkeypatch.setattr(hits, "_RARE_SHARE", 1)
    rng, with_hits = random.Random(seed), 0
    for _ in range(25 if compiled else 8):
        query, items = random_items(rng)
        result, expected = study.search(query, limit=10_000), naive_hits(items)
        assert (result.count, spans(result)) == (len(expected), expected), query
        with_hits += bool(expected)
    assert with_hits > 4


ADJ, NOUN = has("pos", "adj"), has("pos", "noun")


@pytest.mark.parametrize(
    ("query", "items"),
    [
        ("adj adj noun", [(ADJ, 2, 2), (NOUN, 1, 1)]),
        ("adj+ 'Mouse'|'car'", [(ADJ, 1, None), (has("lemma", "mouse|car"), 1, 1)]),
        (
            'x:adj* "car" <VB*>?',
            [(ADJ, 0, None), (has("lemma", "car"), 1, 1), (has("tag", "VB"), 0, 1)],
        ),
        ("OLD house", [(has("lemma", "old"), 1, 1), (has("lemma", "house"), 1, 1)]),
        ("houses", [(has("word", "[Hh]ouses"), 1, 1)]),
        ("light/adj", [(lambda t: (t.lemma, t.pos) == ("light", "adj"), 1, 1)]),
        ("other", [(has("lemma", "other"), 1, 1)]),
        ('"big" "old";', [(has("word", "big"), 1, 1), (has("word", "old"), 1, 1)]),
        ('("big"|"old")+ within s', [(has("word", "big|old"), 1, None)]),
        (
            '"big" "old" | [pos="noun"]{2}',
            [([[(has("word", "big"), 1, 1), (has("word", "old"), 1, 1)], [(NOUN, 2, 2)]], 1, 1)],
        ),
    ],
)
def test_each_notation(study, query, items):
    assert spans(study.search(query, limit=10_000)) == naive_hits(items) != []


@pytest.mark.parametrize(
    ("query", "matches"),
    [
        ("don’t eat", ["do n't eat"]),
        ("dell'anno", ["dell' anno"]),
        ('[lemma="dell’"]', ["dell'"]),
        ('"E\N{COMBINING ACUTE ACCENT}mile"', ["Émile"]),
        ("ÉMILE", ["Émile"]),
        ('"émile"%c', ["Émile"]),
        ('"emile"%cd', ["Émile"]),
        (r'"[[:upper:]]m\w+"', ["Émile"]),
        (r'"\w{,1}mile"', ["Émile"]),
        (r'"\bÉ(?!x)[^\W]+"', ["Émile"]),
        (r'"\"" [word=="a.b"]', ['" a.b']),
        ('[word=\'"\'] "a.b"%l', ['" a.b']),
        ('[word=="a.."]', []),
        ('"mice"', []),
        ("'[word=\"Mice\"]'", ["Mice"]),
        ('<s> "Mice"', ["Mice"]),
        ('<s> "eat"', []),
        ('"eat" []? </s>', ["eat Émile"]),
    ],
)
def test_spellings_and_anchors(study, query, matches):
    assert [hit.match for hit in study.search(query).hits] == matches


def test_a_repetition_has_no_limit_but_the_sentence(study):
    [hit] = study.search('[lemma="big"]+ "mouse"').hits
    assert hit.match.split() == ["big"] * 150 + ["mouse"]
    assert study.search("[]+").count == study.tokens == sum(len(s.tokens) for s in SENTENCES)


@pytest.mark.parametrize(
    "query", ['"Mice"', '[word="MICE"%c]', "mice", "'anno'", '[lemma="anno"] []']
)
def test_a_rare_word_is_sought_only_in_its_shard(study, monkeypatch, query):
    """The word *Mice* is found by way of its lemma, which another shard has too."""
    read = []
    monkeypatch.setattr(hits, "read_types", lambda shard: read.append(shard) or read_types(shard))
    assert study.search(query).count == 1
    assert len(read) == (2 if "ice" in query.lower() else 1) < len(shards(study.folder))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (" ", "Give a query"),
        ("[lemma=red]", "straight quotes"),
        ("[lemma=“red”]", "straight quotes"),
        ('[lemma="red"', "At its end, expected &, | or ]"),
        ('[lc="red"]', "word, lemma, pos or tag"),
        ('[pos!="JJ"]', 'as in [tag="JJ"]'),
        ('"?"', "not a regular expression"),
        ('"a)|(b"', "not a regular expression"),
        ('("a" "b")+', "{1,3} in place of +"),
        ('("a" "b" | "c"){1,20}', "too large"),
        ("[]{3,1}", "rising numbers"),
        ("[]{0}", "no token"),
        ('"a" within <text/>', "not supported"),
        ("a:[] b:[] :: a.word = b.word", "not supported"),
        ("[" + "!" * 5000 + 'word="a"]', "nests"),
        ("red|blue noun", "blue is not a kind of word"),
        ("colo*r", "use CQL"),
        ("caf\udce9", "not UTF-8"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(study, query, message):
    with pytest.raises(InputError, match=re.escape(message)):
        study.search(query)


def test_what_may_not_be_meant_gets_a_note(study):
    assert "small letters" in study.search('[lemma="Oslo"]').notes[0]
    assert "one token" in study.search('"red car"').notes[0]
    assert "'red' noun" in study.search("red noun").notes[0]
    assert not study.search(r'[lemma="Oslo"%c | lemma="\W"]').notes
