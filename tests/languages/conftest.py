"""Studies of one generated corpus: as it is, read backwards, and with some nouns moved."""

import json
import random

import pytest

from aanspark.language.loading import load_language
from aanspark.pipeline.planning import run_study
from tests.corpora import InProcess, generate, small_settings, write_conllu
from tests.languages.planted import sentences as planted_sentences

LANGUAGE = """
name = "Hsilgne"
[examples]
naa = "change social rapid"
[kinds]
link = { lemmas = "and or" }
quantifier = { classes = "adj", lemmas = "other" }
[defaults.patterns.an]
words = "adjective:adj noun:noun"
recorded = false
[defaults.patterns.aan]
words = "first:adj second:adj noun:noun"
inner = "second"
[defaults.patterns.na]
words = "noun:noun adjective:adj"
not_preceded_by = "noun|propn"
recorded = false
[defaults.patterns.naa]
words = "noun:noun first:adj second:adj"
not_preceded_by = "noun|propn"
inner = "first"
[defaults.patterns.ana]
words = "first:adj noun:noun second:adj"
[defaults.patterns.coordinated]
words = ["noun:noun first:adj ','|link second:adj", "noun:noun first:adj link ',' second:adj"]
not_preceded_by = "noun|propn"
[defaults.counting]
coordinations = true
[defaults.vocabulary]
excluded_adjectives = ["other"]
"""
QUICK = {"analysis__resamples": 100, "analysis__random_pairs": 100}
SENTENCES = generate(1500)


def mirrored_stacks():
    """English's section [stacks], with each term read backwards."""
    data = load_language().stacks
    lists = {
        "terms": [" ".join(term.split()[::-1]) for term in data.terms.split("\n")],
        "compounds": data.compounds,
        "units": data.units,
        "free": data.free,
    }
    return "[stacks]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in lists.items())


def mixed_sentences():
    """Each noun after, between or before its adjectives."""
    rng = random.Random(1)
    for sentence in map(list, SENTENCES):
        for at, (_, pos) in enumerate(sentence):
            for _ in range(rng.choice([0, 1, 1, 2, 2]) * (pos == "noun")):
                if at and sentence[at - 1][1] == "adj":
                    sentence[at - 1], sentence[at] = sentence[at], sentence[at - 1]
                    at -= 1
        yield sentence


@pytest.fixture(scope="package")
def run(tmp_path_factory):
    language = tmp_path_factory.mktemp("language")
    (language / "language.toml").write_text(LANGUAGE + mirrored_stacks())

    def run(sentences, until=None, **changes):
        folder = tmp_path_factory.mktemp("sides")
        corpus = write_conllu(folder / "corpus.conllu", sentences)
        settings = small_settings(corpus, **{"reading__language": str(language)} | QUICK | changes)
        return run_study(settings, folder / "out", until=until, cluster=InProcess())

    return run


@pytest.fixture(scope="package")
def forwards(run):
    """English without its wider runs of modifiers, which the mirrored language lacks."""
    return run(SENTENCES, "analysis", reading__language="en", patterns__aan__wider=[])


@pytest.fixture(scope="package")
def backwards(run):
    return run([sentence[::-1] for sentence in SENTENCES], "analysis")


@pytest.fixture(scope="package")
def mixed(run):
    return run(mixed_sentences(), vocabulary__extra_stacks=8)


@pytest.fixture(scope="package")
def planted(run):
    return run(planted_sentences())
