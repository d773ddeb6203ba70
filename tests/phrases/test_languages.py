"""A language and a pattern are added with data alone."""

import random
import re

import pytest

import aanspark
from aanspark import InputError
from aanspark.language.loading import load_language
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from tests import naive
from tests.api.studies import answer, command
from tests.corpora import SMALL, InProcess
from tests.predictor.planted import write

TOY = """
name = "Toy"
[kinds]
link = { lemmas = "ak" }
quantifier = { classes = "adj", endings = "um" }
[defaults.patterns.an]
words = "adjective:adj noun:noun"
recorded = false
[defaults.patterns.aan]
words = "first:adj second:adj noun:noun"
[defaults.patterns.na]
words = "noun:noun adjective:adj"
recorded = false
[defaults.patterns.naa]
words = "noun:noun first:adj second:adj"
wider = "noun:noun modifiers:adj{2,4}"
not_followed_by = "adj"
inner = "first"
[defaults.patterns.coordinated]
words = "noun:noun first:adj link second:adj"
[defaults.vocabulary]
excluded_adjectives = ["multum"]
"""
SETTINGS = """
[patterns.Doing]
words = "verb:verb 'zo'? object:noun"
"""
ADJECTIVES, NOUNS = ["ruba", "vela", "mina", "tora", "multum"], ["dom", "kat", "vil", "sol", "pan"]


def sentences():
    rng = random.Random(0)
    for _ in range(600):
        adjectives = sorted(rng.sample(ADJECTIVES, rng.randrange(1, 4)), key=ADJECTIVES.index)
        words = [(word, "ADJ") for word in adjectives]
        if len(words) == 2 and rng.random() < 0.1:
            words.insert(1, (rng.choice(["ak", "and"]), "CCONJ"))
        start = [
            (rng.choice(["vidi", "fari", "teni"]), "VERB"),
            *[("zo", "DET")] * rng.randrange(2),
        ]
        end = [(f"z{rng.randrange(40)}", "ADV")]
        yield [(w, w, tag) for w, tag in [*start, (rng.choice(NOUNS), "NOUN"), *words, *end]]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "language.toml").write_text(TOY)
    (folder / "study.toml").write_text(SETTINGS)
    write(folder / "corpus.conllu", sentences())
    return folder


def settings_for(toy, **changes):
    given = {"reading.language": str(toy), "corpora": [{"path": str(toy / "corpus.conllu")}]}
    return load_settings(str(toy / "study.toml"), SMALL | given | changes)


def test_a_toy_language_and_pattern_run_to_the_report(toy):
    study = run_study(settings_for(toy), toy / "out", cluster=InProcess())
    tags = [(" ".join(f"{w}/{tag}" for w, _, tag in s)) for s in sentences()]

    def expected(expression):
        found = [m for text in tags for m in re.findall(expression, text)]
        return {key: found.count(key) for key in set(found)}

    noun, adjective = r"(\w+)/NOUN ", r"(\w+)/ADJ "
    for name, expression in {
        "na": noun + adjective,
        "naa": noun + adjective * 2 + r"(?!\w+/ADJ)",
        "coordinated": noun + adjective + "ak/CCONJ " + adjective,
        "doing": r"(\w+)/VERB (?:zo/DET )?" + noun,
    }.items():
        columns = {"na": ["noun", "adjective"], "doing": ["verb", "object"]}
        rows = study.table(name, [*columns.get(name, ["noun", "first", "second"]), "count"])
        assert {tuple(r.values())[:-1]: r["count"] for r in rows.to_pylist()} == expected(
            expression
        )
    uses = study.table("occurrences").to_pylist()
    assert {use["second_kind"] for use in uses if use["second"] == "multum"} == {"quantifier"}
    assert {use["inner"] for use in uses if use["pattern"] == "naa"} == {"first"}
    assert study.settings.vocabulary.excluded_adjectives == ["multum"]
    assert any(study.table("vocabulary")["order_class"].to_pylist())
    assert study.has("report")

    count = sum(text.startswith("vidi/VERB zo/DET kat/") for text in tags)
    found = answer("phrase", toy / "out", "vidi zo kat")
    assert (found["pattern"], found["count"], found["reverse"]) == ("doing", count, "kat zo vidi")
    assert "[vidi zo kat]" in command("examples", toy / "out", "vidi zo kat")
    assert "doing" in aanspark.open_study(toy / "out").tables
    shown = command(
        "inspect", toy / "corpus.conllu", "--language", toy, "--config", toy / "study.toml"
    )
    assert re.search(r"first of doing: \w+i ", shown)


def test_binomials_are_counted_only_when_asked_for(tmp_path):
    words = "salt/NOUN and/CCONJ pepper/NOUN"
    texts = [words, f"{words} please/INTJ", "pepper/NOUN and/CCONJ salt/NOUN", f"{words} mill/NOUN"]
    tagged = [[(w, w, t) for w, t in (x.split("/") for x in text.split())] for text in texts]
    corpus = {"corpora": [{"path": str(write(tmp_path / "c.conllu", tagged))}]}

    def run(changes):
        settings = load_settings(None, corpus | changes)
        return run_study(settings, tmp_path / "out", until="frequencies", cluster=InProcess())

    assert not run({}).has_table("binomial")
    with pytest.raises(InputError, match=r"patterns\.binomial\.enabled=true"):
        aanspark.open_study(tmp_path / "out").phrase("salt and pepper")
    study = run({"patterns.binomial.enabled": "true"})
    assert naive.rows(study, "binomial") == [
        ("salt", "pepper", 2, 2, 1),
        ("pepper", "salt", 1, 1, 1),
    ]
    found = aanspark.open_study(tmp_path / "out").phrase("salt and pepper")
    assert (found.count, found.reverse, found.reverse_count) == (2, "pepper and salt", 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reading.language": "xx"}, "no language 'xx'. Give --language one of: .*de, "),
        (
            {"patterns.x.words": "a:adj and b:adj"},
            "and, which is not a kind of word. Put a lemma in quo",
        ),
        ({"patterns.x.words": "a:adj noun"}, "two or three different slots"),
        ({"patterns.x.words": "a:adj{2} b:noun"}, "exactly one word"),
        ({"patterns.x.words": "count:adj b:noun"}, "rename that slot"),
        ({"patterns.x.word": "a:adj b:noun"}, r"Did you mean patterns\.NAME\.words"),
        ({"patterns.x.enabled": True}, r"patterns\.x\.words is missing"),
        ({"patterns./x.words": "a:adj b:noun"}, "cannot be the name of a table"),
        ({"patterns.words.words": "a:adj b:noun"}, "has a table words already"),
        ({"patterns.an.enabled": False}, "needs the pattern an"),
    ],
)
def test_a_bad_declaration_gets_a_remedy(toy, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        run_study(settings_for(toy, **changes), tmp_path / "out", cluster=InProcess())


def test_raw_text_needs_the_languages_own_tagger(toy, tmp_path):
    (tmp_path / "a.txt").write_text("Vidi zo kat ruba.")
    settings = settings_for(toy, corpora=[{"path": str(tmp_path / "a.txt")}])
    with pytest.raises(InputError, match="raw text, and Toy has no tagger"):
        run_study(settings, tmp_path / "out", cluster=InProcess())


def test_a_fault_in_a_language_is_named(tmp_path):
    (tmp_path / "language.toml").write_text(TOY.replace('classes = "adj"', 'class = "adj"'))
    with pytest.raises(InputError, match=r"language\.toml: kinds\.quantifier\.0\.class: "):
        load_language(str(tmp_path))


def test_a_tagged_corpus_and_a_question_spell_a_word_alike(tmp_path):
    tagged = [
        [(w, w, tag) for w, tag in [("ﬁne", "ADJ"), (noun, "NOUN")]]
        for noun in ("Cafe\u0301", "café")
    ]
    settings = load_settings(None, {"corpora": [{"path": str(write(tmp_path / "c", tagged))}]})
    run_study(settings, tmp_path / "out", until="frequencies", cluster=InProcess())
    assert aanspark.open_study(tmp_path / "out").phrase("Fine cafe\u0301").count == 2
