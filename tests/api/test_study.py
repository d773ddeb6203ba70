import math
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import asdict
from itertools import permutations

import numpy as np
import pytest

import aanspark
from aanspark import InputError
from aanspark.api import examples
from aanspark.pipeline.planning import run_study
from tests.api.studies import answer, command, run, sentences
from tests.corpora import InProcess, small_settings


@pytest.fixture(scope="module")
def study(folder):
    return aanspark.open_study(folder)


def by(study, table, *keys):
    return {tuple(row[key] for key in keys): row for row in study.table(table).to_pylist()}


def naive_examples(lemmas):
    wanted = list(zip(lemmas, ["adj"] * (len(lemmas) - 1) + ["noun"], strict=True))
    found = {}
    for sentence in sentences():
        forms, words = [token[0] for token in sentence], [token[1:] for token in sentence]
        for at in range(len(words)):
            end = at + len(wanted)
            compound = len(wanted) > 1 and end < len(words) and words[end][1] in ("noun", "propn")
            if words[at:end] == wanted and not compound:
                found.setdefault(" ".join(forms), " ".join(forms[at:end]))
    return list(found.items())


def test_importing_and_asking_load_nothing_heavy(folder):
    program = """import sys, aanspark
assert not {"numpy", "pyarrow", "pydantic"} & set(sys.modules)
study = aanspark.open_study(sys.argv[1])
study.neighbours("big old house"), study.phrase("other old zoo"), study.examples("old house")
print(sorted({"pyspark", "numba", "pandas", "sklearn", "matplotlib"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", program, folder], text=True) == "[]\n"


def test_vectors_are_those_of_the_table(study):
    stored = by(study, "vectors", "item", "kind")
    assert study.vector("  House ").tolist() == stored["house", "noun"]["vector"]
    assert study.vector("light/adj").tolist() == stored["light", "adj"]["vector"]
    assert study.vector("nai\u0308ve").tolist() == stored["naïve", "adj"]["vector"]
    assert study.vector("ice cream").tolist() == stored["ice cream", "noun"]["vector"]
    assert study.vector(["old", "ice cream"]).tolist() == stored["old ice cream", "an"]["vector"]
    assert study.resolve("light").kind == "noun"
    assert study.vectors.tolist() == [row["vector"] for row in stored.values()]


def test_composition_goes_to_any_depth(study):
    words = [study.vector(word).astype(float) for word in ("big", "old", "red", "new", "car")]
    np.testing.assert_allclose(study.compose("big old red new car", "mult"), np.prod(words, axis=0))
    assert study.resolve("big old red new car").model == "pooled"
    assert study.resolve("old house").model == "corp"
    assert not np.allclose(study.compose("old house"), study.vector("old house"))


def test_neighbours_agree_with_the_table_and_with_similarity(study):
    rows = [row for row in study.table("neighbours").to_pylist() if "ice" not in row["item"]][:3]
    found = study.neighbours(rows[0]["item"], 3)
    assert [near.item for near in found] == [row["neighbour"] for row in rows]
    [near] = study.neighbours("car", 1, kinds="adj", measure="dot")
    assert study.neighbours("car", 1, kinds="Adjective", measure="dot") == [near]
    assert near.kind == "adj"
    expected = float(study.vector("car") @ study.vector(f"{near.item}/adj"))
    assert near.similarity == pytest.approx(expected, rel=1e-5)
    assert study.similarity("car", study.vector("car")) == pytest.approx(1)


def test_phrases_agree_with_the_tables(study):
    key = "first", "second", "noun"
    counts, dropped, kept = (by(study, name, *key) for name in ("aan", "dropped", "kept_aans"))
    fates = Counter()
    triples = [(*pair, noun) for pair in permutations(["big", "red", "other", "tall"], 2)
               for noun in ("house", "cup", "zoo", "ice cream")]  # fmt: skip
    for triple in [*triples, *list(kept)[::20], ("old", "old", "car")]:
        found, reverse = study.phrase(triple), (triple[1], triple[0], triple[2])
        assert found.count == counts.get(triple, {"count": 0})["count"]
        assert found.reverse_count == counts.get(reverse, {"count": 0})["count"]
        assert found.order_class == kept.get(triple, {}).get("order_class")
        outside = "phrase_words" if triple in counts and triple not in kept else None
        assert found.filter == dropped.get(triple, {"filter": outside})["filter"]
        fates[found.filter or found.order_class] += 1
    assert {"flexible", "rigid", "phrase_words", "idioms", None} <= fates.keys()


def test_an_an_says_why_it_trains_nothing(study):
    trained = {row["item"] for row in study.table("vocabulary").to_pylist() if row["trained"]}
    counts = by(study, "an", "adjective", "noun")
    rare = next(key for key, row in counts.items() if row["count"] < 3 and key[0] == "rare")
    assert (study.phrase("old house").filter, "old house" in trained) == (None, True)
    assert study.phrase("other house").filter == "phrase_words"
    assert study.phrase("other house").count == counts["other", "house"]["count"]
    assert study.phrase(rare).filter == "count"


def test_measures_agree_with_the_table_in_both_orders(study):
    rows = study.table("measures").to_pylist()
    for attested in (True, False):
        first = next(row for row in rows if row["attested"] == attested)
        triple = first["first"], first["second"], first["noun"]
        own = [row for row in rows if (row["first"], row["second"], row["noun"]) == triple]
        found = study.measures(triple)
        assert sum(map(len, found.values())) == len(own)
        for row in own:
            assert found[row["model"]][row["measure"]] == pytest.approx(row["value"], abs=1e-5)


@pytest.mark.parametrize(
    "lemmas",
    [["zoo"], ["old", "ice cream"], ["big", "old", "house"], ["big", "old", "red", "house"],
     ["rare", "tall", "cup"], ["rare", "rare", "zoo"]],
)  # fmt: skip
def test_examples_are_those_of_a_naive_search(study, lemmas):
    for limit in (2, 10_000):
        found = study.examples(lemmas, limit)
        assert [(e.text, e.text[e.start : e.end]) for e in found] == naive_examples(lemmas)[:limit]


def test_examples_name_their_line_and_match_the_stored_ones(study):
    item = next(row for row in study.table("kept_aans").to_pylist() if row["count"] > 4)
    lemmas = item["first"], item["second"], item["noun"]
    searched = study.examples(lemmas, 100)
    assert searched[:3] == study.examples(lemmas)
    for example in searched:
        with open(example.source, encoding="utf-8") as file:
            line = file.read().split("\n")[example.line - 1]
        assert line.startswith("1\t")
        assert example.text.startswith(line.split("\t")[1])


def test_examples_are_complete_when_duplicates_are_skipped(corpus, copy):
    run(corpus, copy, counting__skip_duplicates=True)
    found = aanspark.open_study(copy).examples("tall cup", 1000)
    assert [example.text for example in found] == [t for t, _ in naive_examples(["tall", "cup"])]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda study: study.vector("hosue"), "no 'hosue'. Did you mean house"),
        (lambda study: study.phrase("big old carr"), "no 'carr' as a noun. Did you mean car"),
        (lambda study: study.vector("sell"), "no vector, though its count is"),
        (lambda study: study.vector("house old"), "no 'house' as an adjective"),
        (lambda study: study.vector("old/noun house"), "adjectives and then a noun"),
        (lambda study: study.vector(" "), "Give a word"),
        (lambda study: study.vector("car", "lfn"), "no model 'lfn'"),
        (lambda study: study.vector("big old red car", "corp"), "no vector in the corpus"),
        (lambda study: study.table("neighbors"), "Did you mean neighbours"),
        (lambda study: study.table("an", ["nouns"]), "Did you mean noun"),
        (lambda study: study.similarity("car", "cup", measure="cos"), "There are: cosine"),
        (lambda study: study.neighbours(np.ones(2)), r"shape \(6,\)"),
        (lambda study: study.measures("old car"), "two adjectives"),
    ],
)
def test_a_bad_question_gets_a_remedy(study, question, message):
    with pytest.raises(InputError, match=message):
        question(study)


def test_a_study_without_its_corpus_still_answers(copy):
    shutil.rmtree(copy / "corpus")
    study = aanspark.open_study(copy)
    with pytest.raises(InputError, match="Did you mean house"):
        study.vector("hosue")
    with pytest.raises(InputError, match="corpus are missing"):
        study.examples("old house")


def test_the_predictor_is_wrapped(study):
    assert study.order("red big car").phrase == "big red car"
    assert study.order("red", "big", "car") == study.order(["red", "big", "car"])
    with pytest.raises(InputError, match="no pattern 'naa'"):
        study.probabilities(["big"], ["red"], ["car"], "naa")
    assert math.fsum(study.probabilities(["big", "red"], ["red", "big"], ["car"] * 2)) == 1


def test_commands_print_what_the_api_returns(study, folder):
    found = answer("neighbours", folder, "Old", "house", "-n", 2, "--model", "fadd")
    assert found["query"] == {"item": "old house", "kind": "an", "model": "fadd"}
    expected = study.neighbours("old house", 2, model="fadd")
    assert found["neighbours"] == [vars(near) for near in expected]
    assert "old house" not in [near.item for near in expected]
    value = study.similarity("old car", "road")
    assert answer("similarity", folder, "old car", "road")["similarity"] == value
    assert command("similarity", folder, "old car", "road").startswith(f"{value:.3f}")
    assert answer("phrase", folder, "big old car") == asdict(study.phrase("big old car"))
    assert "the filter phrase_words" in command("phrase", folder, "other", "house")
    assert "the filter order" in command("phrase", folder, "rare tall cup")
    rigid = next(r for r in study.table("vocabulary").to_pylist() if r["order_class"] == "rigid")
    said = command("phrase", folder, rigid["first"], rigid["second"], rigid["noun"])
    assert f"Kept as rigid. Distinct sentences: {rigid['sentences']}." in said
    assert "[rare tall cup]" in command("examples", folder, "rare tall cup")
    assert answer("examples", folder, "zoo")["examples"] == list(map(vars, study.examples("zoo")))


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """A study that has been run only as far as the stage `frequencies`."""
    folder = tmp_path_factory.mktemp("counted")
    texts = [
        "The/DT total/JJ estimated/VBN population/NN grew/VBD",
        "A/DT total/JJ estimated/VBN population/NN of/IN ten/CD",
        "The/DT estimated/VBN total/JJ population/NN fell/VBD",
        "A/DT big/JJ red/JJ fire/NN truck/NN",
        "A/DT big/JJ red/JJ truck/NN and/CC a/DT big/JJ red/NN truck/NN",
        "A/DT big/JJ and/CC red/JJ truck/NN",
    ]
    with open(folder / "corpus.vert", "w") as file:
        for number, text in enumerate(texts):
            rows = (token.split("/") for token in text.split())
            lines = [f"{w}\t{tag}\t{w[:-1] if tag == 'VBN' else w}" for w, tag in rows]
            print(f'<text genre="g{number}">', "<s>", *lines, "</s>", sep="\n", file=file)
    settings = small_settings(folder / "corpus.vert", spark__partitions=3)
    run_study(settings, folder / "out", until="frequencies", cluster=InProcess())
    return aanspark.open_study(folder / "out")


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("total estimated population", (2, 1, 2, False, ["adjective", "participle"])),
        ("estimated total population", (1, 2, 1, False, ["participle", "adjective"])),
        ("red big fire truck", (0, 1, 0, False, ["adjective", "adjective"])),
        ("red fire truck", (1, 0, 1, False, ["adjective", "noun"])),
        ("big red truck", (1, 0, 1, True, ["adjective", "adjective"])),
        ("red and big truck", (0, 1, 0, True, ["adjective", "adjective"])),
        ("big estimated truck", (0, 0, 0, False, None)),
        ("red truck", (2, None, 2, True, None)),
    ],
)
def test_any_recorded_phrase_is_answered_once_it_is_counted(counted, text, figures):
    found = counted.phrase(text)
    assert (found.count, found.reverse_count, found.documents, found.strict, found.kinds) == figures
    assert text in command("phrase", counted.folder.root, text)
    quoted = [e.text[e.start : e.end].lower() for e in counted.examples(text, 9)]
    assert quoted == [text] * found.count


def test_examples_of_a_recorded_phrase_are_looked_up_with_their_metadata(counted, monkeypatch):
    monkeypatch.setattr(examples, "search_corpus", None)
    found = counted.examples("total estimated population")
    assert [(e.document, e.metadata["genre"], e.line) for e in found] == [
        (0, "g0", 3),
        (1, "g1", 11),
    ]
    assert "genre: g2" in command("examples", counted.folder.root, "estimated total population")
    assert counted.phrase("big red truck").uses == 2
    with pytest.raises(InputError, match="fits none of the patterns"):
        counted.phrase("fire truck population")
