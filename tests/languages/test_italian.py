"""Questions, comparisons and exports of the built-in Italian, from the stage `frequencies`."""

import random

import pandas as pd
import pytest

import aanspark
from aanspark import InputError
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import cooccurrence
from aanspark.settings.loading import load_settings
from tests.api.studies import answer, command
from tests.corpora import InProcess

WORDS = {
    "vino": "vino/NOUN", "vini": "vino/NOUN", "buon": "buono/ADJ", "buono": "buono/ADJ",
    "rosso": "rosso/ADJ", "rossi": "rosso/ADJ", "dolce": "dolce/ADJ", "Dolce": "dolce/NOUN",
    "e": "e/CCONJ", "Politica": "politica/NOUN", "politica": "politico/ADJ", "crisi": "crisi/NOUN",
    "agricola": "agricolo/ADJ", "comune": "comune/ADJ", "il": "il/DET", "versato": "versare/VERB",
    "versati": "versare/VERB",
}  # fmt: skip
PHRASES = {
    "vino rosso": 3, "vini rossi": 2, "rosso vino": 1, "buon vino rosso": 4, "rosso vino buono": 1,
    "vino rosso buono": 2, "vino rosso e dolce": 3, "vino dolce e rosso": 1, "Dolce buono": 1,
    "Politica agricola comune": 2, "crisi politica": 2, "vini rossi versati": 2,
}  # fmt: skip


def study_of(folder, phrases, **changes):
    """Each phrase is a sentence, and a document, of its own."""
    folder.mkdir(exist_ok=True)
    lines = []
    for number, phrase in enumerate(phrases):
        lines += [f"# newdoc id = {number}", f"# meta::half = {number % 2}"]
        for at, form in enumerate(["il", *phrase.split(), f"z{number}"], 1):
            lemma, tag = WORDS.get(form, f"{form}/X").split("/")
            lines.append(f"{at}\t{form}\t{lemma}\t{tag}\t_\t_\t0\tdep\t_\t_")
        lines.append("")
    (folder / "it.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    given = {"reading.language": "it", "reading.check_language": False}
    settings = load_settings(
        None, given | {"corpora": [{"path": str(folder / "it.conllu")}]} | changes
    )
    run_study(settings, folder / "out", until="frequencies", cluster=InProcess())
    return folder / "out"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    phrases = [phrase for phrase, count in PHRASES.items() for _ in range(count)]
    return study_of(tmp_path_factory.mktemp("it"), phrases)


@pytest.mark.parametrize(
    ("typed", "lemmas", "pattern", "count", "reverse_count"),
    [
        ("Vini rossi", "vino rosso", "na", 16, None),
        ("buon vino", "buono vino", "an", 4, None),
        ("buon vino rosso", "buono vino rosso", "ana", 4, 1),
        ("vino buono rosso", "vino buono rosso", "naa", 0, 2),
        ("buon rosso vino", "buono rosso vino", "aan", 0, 0),
        ("politica agricola comune", "politica agricolo comune", "naa", 2, 0),
        ("crisi politica", "crisi politico", "na", 2, None),
        ("dolce buono", "dolce buono", "na", 1, None),
        ("vini rossi e dolce", "vino rosso e dolce", "coordinated", 3, 1),
        ("vini rossi versati", "vino rosso versato", "naa", 2, 0),
    ],
)
def test_a_phrase_is_typed_as_it_is_written(study, typed, lemmas, pattern, count, reverse_count):
    found = answer("phrase", study, typed)
    names = ("phrase", "pattern", "count", "reverse_count")
    assert tuple(map(found.get, names)) == (lemmas, pattern, count, reverse_count)
    assert len(answer("examples", study, typed, "-n", 99)["examples"]) == count
    if reverse_count and count:
        assert found["share"]["texts"] == count + reverse_count
        assert found["share"]["share"] > 0.5


def test_the_other_arrangements_are_given(study):
    found = answer("phrase", study, "buon vino rosso")
    assert {own["phrase"]: own["count"] for own in found["arrangements"]} == {
        "vino rosso buono": 2, "vino buono rosso": 0, "buono rosso vino": 0, "rosso buono vino": 0,
    }  # fmt: skip
    assert (found["parts"]["buono vino"], found["parts"]["vino rosso"]) == (4, 16)
    assert found["measures"] is None
    assert "With the noun elsewhere: rosso vino (2)." in command("examples", study, "vino rosso")
    with pytest.raises(InputError, match="no 'verde'"):
        command("phrase", study, "vino verde")
    with pytest.raises(InputError, match="cannot read it as a noun with adjectives"):
        command("phrase", study, "il vino")


@pytest.mark.parametrize(
    ("pattern", "uses"), [(None, 2), ("ana", 5), ("coordinated", 4), ("aan", 0)]
)
def test_comparisons_and_exports_take_each_pattern(study, tmp_path, pattern, uses):
    """Of the four NAAs, two are the name *Politica agricola comune*, which is no true stack."""
    found = aanspark.compare(study, by="half", pattern=pattern, out=tmp_path / "halves")
    assert sum(found.groups["phrases"].to_pylist()) == uses
    aanspark.export_observations(study, tmp_path / "uses.csv", pattern=pattern)
    assert len(pd.read_csv(tmp_path / "uses.csv")) == uses
    rows = pd.read_parquet(study / "flexibility.parquet").set_index("pattern")
    assert rows.phrases[pattern or "naa"] == uses


@pytest.mark.parametrize("shape", ["{n} {a} {b}", "{a} {n} {b}", "{a} {b} {n}"])
def test_swapping_uses_changes_only_their_outcomes(tmp_path, shape):
    """*Buono* is *buon* before its noun, and single adjectives stand on both sides."""
    rng, adjectives = random.Random(0), ["buono", "rosso", "dolce", "comune"]
    uses = [(*rng.sample(adjectives, 2), rng.choice(["vino", "crisi"])) for _ in range(60)]
    lone = ["vino rosso", "vino rosso", "dolce vino", "crisi comune", "rosso crisi"]
    pattern, tables = shape.replace("b", "a").translate(dict.fromkeys(map(ord, "{} "))), []
    for name, step in (("before", 60), ("after", 3)):
        orders = [(b, a, n) if at % step == 1 else (a, b, n) for at, (a, b, n) in enumerate(uses)]
        texts = [
            shape.format(a=a, b=b, n=n).replace("buono vino", "buon vino") for a, b, n in orders
        ]
        out = study_of(tmp_path / name, texts + lone)
        aanspark.export_observations(out, out.parent / "uses.parquet", pattern=pattern)
        tables.append(pd.read_parquet(out.parent / "uses.parquet").drop(columns="file"))
    before, after = tables
    assert sum(before.pop("alphabetical") != after.pop("alphabetical")) == 19
    apart = ["folder", "sentence"]
    pd.testing.assert_frame_equal(before.drop(columns=apart), after.drop(columns=apart))
    assert "a_base_noun" in before  # So association is from the single adjectives.
    assert before.a_pmi.nunique() > 1


def test_english_ratings_of_phrases_are_refused(tmp_path):
    changes = {"reading.language": "it", "evaluation.similarity": str(tmp_path / "ratings.txt")}
    settings = load_settings(None, changes | {"corpora": [{"path": __file__}]})
    with pytest.raises(InputError, match="English phrases, and this study is of Italian"):
        cooccurrence.inputs(settings, None)
