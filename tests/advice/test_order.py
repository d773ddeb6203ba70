"""`order`, with the built-in model."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from itertools import permutations

import pytest

import aanspark


@pytest.mark.parametrize(
    "phrase",
    [
        "blue leather jacket",
        "big red fire truck",
        "old red Italian car",
        "round wooden table",
        "three big dogs",
        "new running shoes",
        "well-known young writer",
        "big bad wolf",
        "beautiful little black dress",
        "delicious American hot dog",
        "Chinese green tea",
        "old high school",
        "tiny New York apartment",
        "big dark blue car",
        "large stainless steel sink",
        "delicious ice cream cone",
    ],
)
def test_words_may_be_typed_in_any_order(phrase):
    *modifiers, noun = phrase.split()
    answers = [aanspark.order(*typed, noun) for typed in permutations(modifiers)]
    assert {(answer.phrase, answer.probability) for answer in answers} == {
        (phrase, answers[0].probability)
    }


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ("a Italian old car", "an old Italian car"),
        ("An old European city", "An old European city"),
        ("An Italian big city", "A big Italian city"),
        ("a old honest man", "an honest old man"),
        ("a wooden 8-inch spoon", "an 8-inch wooden spoon"),
        ("AN ITALIAN RED CAR", "A RED ITALIAN CAR"),
        ("my red, big and old car.", "my big and old red car"),
        ("red very old car", "very old red car"),
        ("red old very car", "very old red car"),
        ("“U.S. new policy”", "new U.S. policy"),
        ("high speed new train", "new high speed train"),
    ],
)
def test_spelling_articles_and_adverbs(typed, phrase):
    assert aanspark.order(typed).phrase == phrase


def test_compound_heads_and_terms():
    truck, wolf, bulb = map(
        aanspark.order, ["fire red big truck", "bad big wolf", "light big bulb"]
    )
    assert (truck.head, truck.noun, truck.adjectives[-1]) == ("fire truck", "truck", "fire")
    assert wolf.order_class == "rigid"
    assert bulb.terms == ["light bulb"]
    assert aanspark.order("wooden small boat").terms == []
    assert aanspark.order("fire red truck big", noun="fire truck").phrase == "big red fire truck"


def test_the_built_in_model_names_no_cue_that_it_cannot_tell_apart():
    (pair,) = aanspark.order("leather blue jacket").pairs
    assert pair.evidence
    assert not [line for line in pair.evidence if line.startswith(("Against it", "Also for"))]


def test_reasons():
    answer = aanspark.order("leather blue jacket")
    assert answer.classes == {"blue": "colour", "leather": "material"}
    assert answer.pairs[0].reason == "Colour goes before material."
    assert "model-labelled" in str(answer)
    assert "either order is fine" in aanspark.order("big beautiful house").pairs[0].reason
    against = aanspark.order("fat big cat").pairs[0]
    assert "goes before" not in against.reason
    assert "Textbooks put opinion before size, but" in aanspark.order("bad big dog").pairs[0].reason


def test_the_command_gives_what_python_does(command, tmp_path):
    answer = aanspark.order(["red", "big"], "car")
    assert json.loads(command("order", "red", "big", "car", "--json")) == asdict(answer)
    assert command("order", "red big car") == f"{answer}\n"
    (tmp_path / "in.tsv").write_text("first\tsecond\tnoun\tPattern\nbig\tred\tcar\tAAN\n")
    assert command("order", "--file", "in.tsv").endswith(f"AAN\t{answer.probability}\n")
    (tmp_path / "in.tsv").write_text("first\tsecond\tnoun\tpattern\nbig\tred\tcar\tnaa\n")
    assert "line 2: This predictor has no pattern 'naa'" in command(
        "order", "--file", "in.tsv", status=2
    )


def test_a_folder_may_have_an_adjectives_name(command, tmp_path):
    (tmp_path / "big").mkdir()
    assert command("order", "big", "red", "car").startswith("big red car\n")


@pytest.mark.parametrize(
    "first",
    ["out/stduy", "./big", "~/none", "out", "my_study", "run2", "stduy", "speches", "demos"],
)
def test_a_mistyped_study_is_no_adjective(command, tmp_path, first):
    for name in ("out", "speeches", "demo"):
        (tmp_path / name).mkdir()
        if name != "out":
            (tmp_path / name / "manifest.json").write_text('{"format_version": 2}')
    assert "study" in command("order", first, "big", "red", "car", status=2)


def test_an_unknown_first_word_is_an_adjective(command):
    assert "be known: zorby." in command("order", "zorby", "red", "car")


def test_first_use_compiles_nothing(tmp_path):
    program = (
        "import sys, aanspark\n"
        "aanspark.order('red big car')\n"
        "assert aanspark.check('It was a red big car. ' * 200)\n"
        "assert not {'numba', 'pandas', 'pyspark', 'scipy'} & set(sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], check=True, env=environment)
    assert not list(tmp_path.iterdir())
