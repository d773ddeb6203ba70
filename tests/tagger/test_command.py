"""`aanspark tagger train`, and a study with its model."""

import json
import pickle
import re
import shutil
import sys

import numpy as np
import pytest

import aanspark
from aanspark import InputError
from aanspark.cli import main
from aanspark.corpus import tagger
from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.training import labelling
from aanspark.language.loading import resolved
from aanspark.pipeline.planning import run_study
from aanspark.settings.corpus import Reading
from aanspark.settings.loading import load_settings
from aanspark.study.folder import StudyFolder
from tests.corpora import InProcess
from tests.tagger import toy

TEXT = "Та жижные жижоки печь иста бамный печь."
"""With two words that training has not seen, and one that is both a verb and a noun."""


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


def train(folder, corpus, out, *options):
    language = folder / "toy.toml"
    return command("tagger", "train", corpus, "--language", language, "--out", out, *options)


def loaded(folder, model):
    reading = Reading(language=str(folder / "toy.toml"), tagger=str(model))
    return Tagger.load(reading.load_language())


def read(model, text):
    found = model.tag(text.encode()).sentences
    return " ".join(map("/".join, zip(*found.column("lemma"), *found.column("tag"), strict=True)))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    raw = "\n\n".join(map(toy.text_of, toy.sentences()))
    files = {"toy.toml": toy.LANGUAGE, "bank.conllu": toy.conllu(), "raw.txt": raw}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    assert train(folder, folder / "bank.conllu", folder / "toy.npz") == 0
    return folder


@pytest.fixture
def own(trained, tmp_path):
    """A copy whose files a test may move."""
    return shutil.copytree(trained, tmp_path / "own")


def study_of(folder, out, cluster=None, **changes):
    given = {
        "reading.language": str(folder / "toy.toml"),
        "reading.tagger": str(folder / "toy.npz"),
    }
    corpora = {"corpora": [{"path": str(folder / "raw.txt")}]}
    settings = load_settings(
        None, given | corpora | {f"reading.{k}": v for k, v in changes.items()}
    )
    return run_study(settings, out, until="frequencies", cluster=cluster or InProcess())


def test_a_treebank_teaches_tags_lemmas_and_contractions(trained):
    model = loaded(trained, trained / "toy.npz")
    assert read(model, TEXT) == (
        "та/DET жижный/ADJ жижок/NOUN печь/VERB из/ADP бамный/ADJ печь/NOUN ./PUNCT"
    )
    card = model.model.card
    assert (card.language, card.sources, card.spacy) == ("Toy", ["bank.conllu"], None)
    assert [(scores["documents"], scores["classes"]) for scores in card.held_out] == [(2, 100)]


def test_a_model_is_replaced_only_by_force_and_comes_out_the_same(own, capsys):
    before = (own / "toy.npz").read_bytes()
    assert train(own, own / "bank.conllu", own / "toy.npz") == 2
    assert "--force" in capsys.readouterr().err
    assert train(own, own / "bank.conllu", own / "bank.conllu", "--force") == 2
    (own / "toy.npz").write_text("old")
    assert train(own, own / "bank.conllu", own / "toy.npz", "--force") == 0
    assert "Held-out accuracy against the tagged files" in capsys.readouterr().out
    assert (own / "toy.npz").read_bytes() == before


def test_a_treebanks_lemma_stands_against_the_languages_rules(own):
    rules = '[raw_text.training.endings]\nNOUN = [["и$", "= _?"]]\n'
    (own / "toy.toml").write_text(toy.LANGUAGE + rules, encoding="utf-8")
    (own / "a.conllu").write_text(toy.conllu().replace("ок\tNOUN", "ец\tNOUN"), encoding="utf-8")
    assert train(own, own / "a.conllu", own / "new.npz") == 0
    assert read(loaded(own, own / "new.npz"), "Та бамоки.") == "та/DET бамец/NOUN ./PUNCT"


def test_a_vertical_keeps_its_own_tags(own, capsys):
    (own / "a.vert").write_text(toy.vertical(), encoding="utf-8")
    assert train(own, own / "a.vert", own / "penn.npz") == 0
    assert "too few documents" in capsys.readouterr().out
    found = read(loaded(own, own / "penn.npz"), "та жижные жижоки печь та печь.")
    assert found == "та/DT жижный/JJ жижок/NN печь/VB та/DT печь/NN ./."


def test_spacy_labels_raw_text(own, capsys):
    pipeline = pytest.importorskip("spacy").blank("xx")
    ruler = pipeline.add_pipe("attribute_ruler")
    for form, lemma, tag in sorted({word for words in toy.sentences() for word in words}):
        ruler.add([[{"LOWER": form}]], {"POS": tag, "LEMMA": lemma})
    pipeline.meta["license"] = "CC0"
    pipeline.to_disk(own / "pipeline")
    assert train(own, own / "raw.txt", own / "raw.npz", "--spacy", own / "pipeline") == 0
    assert "agreement with spaCy's labels and not with people's" in capsys.readouterr().out
    model = loaded(own, own / "raw.npz")
    assert read(model, "Та жижные жижоки.") == "та/DET жижный/ADJ жижок/NOUN ./PUNCT"
    assert model.model.card.spacy["licence"] == "CC0"
    with pytest.raises(InputError, match=r"no such pipeline.*spacy download xx_none"):
        labelling.load_pipeline("xx_none")


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "Та бамок бамать.", [], "Add --spacy NAME"),
        ("a.txt", "Та бамок бамать.", ["--spacy", "xx_md"], "pip install spacy"),
        ("a.conllu", toy.conllu(20), [], "too few to learn from"),
        ("a.conllu", toy.conllu(), ["--spacy", "xx_md"], "nothing to label"),
        ("a.conllu", toy.conllu().replace("ADJ", "ADV"), [], "the class adj"),
        ("a.conllu", toy.conllu() + "1\tта\n", [], "a.conllu, line"),
        ("a.vert", "<s>\n红色\tJJ\t红色\n房子\tNN\t房子\n</s>\n" * 600, [], "no spaces between"),
        ("a.txt", "", [], "is empty"),
    ],
    ids=range(8),
)
def test_what_cannot_work_is_refused(own, capsys, monkeypatch, name, content, options, message):
    monkeypatch.setitem(sys.modules, "spacy", None)
    (own / name).write_text(content, encoding="utf-8")
    assert train(own, own / name, own / "new.npz", *options) == 2
    assert message in capsys.readouterr().err
    assert not (own / "new.npz").exists()


def test_a_corpus_in_another_language_is_refused(own, capsys):
    words = ["la\tla\tDET", "casa\tcasa\tNOUN", "che\tche\tPRON", "è\tessere\tAUX", "di\tdi\tADP"]
    rows = "".join(f"{at}\t{word}" + "\t_" * 6 + "\n" for at, word in enumerate(words, 1))
    (own / "a.conllu").write_text(f"{rows}\n" * 9, encoding="utf-8")
    assert command("tagger", "train", own / "a.conllu", "--out", own / "new.npz") == 2
    assert "more like Italian than English" in capsys.readouterr().err


def test_a_model_that_knows_few_words_leaves_no_text_out(own, capsys):
    numbers = iter(range(10**6))
    letters = str.maketrans("0123456789", "бвгджзклмн")
    unique = re.sub(
        r"(?m)^\d+\t", lambda m: m[0] + f"{next(numbers):03}".translate(letters), toy.conllu(200)
    )
    (own / "a.conllu").write_text(unique, encoding="utf-8")
    assert train(own, own / "a.conllu", own / "weak.npz") == 0
    assert "will keep all text" in capsys.readouterr().out
    text = [b"the quick brown fox jumps over the lazy dog and runs away"]
    assert loaded(own, own / "weak.npz").foreignness(text) == 0
    assert loaded(own, own / "toy.npz").foreignness(text) > 12


def test_executors_need_not_see_the_model(own, tmp_path, monkeypatch):
    class Remote(InProcess):
        def map(self, function, items, advance):
            monkeypatch.setattr(tagger, "_loaded", {})
            (own / "toy.npz").rename(own / "hidden")
            results = super().map(function, pickle.loads(pickle.dumps(items)), advance)
            (own / "hidden").rename(own / "toy.npz")
            return results

    study = study_of(own, tmp_path / "out", Remote(), check_language=False)
    assert study.facts("tokenize")["tokens"] == sum(map(len, toy.sentences()))


def test_a_study_outlives_its_tagger_and_its_language(own, tmp_path):
    out = tmp_path / "out"
    first = study_of(own, out)
    language, stages = first.language, first.manifest.stages
    (own / "toy.npz").unlink()
    assert study_of(own, out).manifest.stages == stages
    assert study_of(own, out, tagger=None).manifest.stages == stages
    with (own / "raw.txt").open("a", encoding="utf-8") as file:
        file.write("\n\nТа жижные жижоки бамать.")
    study_of(own, out)
    shutil.rmtree(own)
    assert aanspark.open_study(out).phrase("жижный жижок").count == 1
    kept = StudyFolder.open(out).language
    assert kept.model_dump() == language.model_dump()
    assert Tagger.load(kept).model.card.language == "Toy"


def test_another_model_tokenizes_again(own, tmp_path):
    before = study_of(own, tmp_path / "out").stage("tokenize").fingerprint
    with np.load(own / "toy.npz") as stored:
        arrays = dict(stored)
    np.savez(own / "toy.npz", **arrays | {"breaks": arrays["breaks"] // 2})
    assert study_of(own, tmp_path / "out").stage("tokenize").fingerprint != before


def test_a_file_that_is_no_model_for_the_language_is_refused(own, capsys):
    with np.load(own / "toy.npz") as stored:
        arrays = dict(stored)
    newer = json.dumps(json.loads(arrays["card"].tobytes()) | {"format": 99}).encode()
    np.savez(own / "newer.npz", **arrays | {"card": np.frombuffer(newer, np.uint8)})
    np.savez(own / "short.npz", **arrays | {"weights": arrays["weights"][:9]})
    np.savez(own / "other.npz", weights=np.zeros(3))
    (own / "cut.npz").write_bytes((own / "toy.npz").read_bytes()[:-99])
    (own / "empty.npz").touch()
    broken = ["short.npz", "other.npz", "cut.npz", "empty.npz", "raw.txt"]
    for name, message in {
        "toy.npz": "a tagger for Toy, and the corpus's language is set to Italian",
        "newer.npz": "another version",
        "none.npz": "no such file",
        **dict.fromkeys(broken, "not a tagger's model"),
    }.items():
        assert command("inspect", own / "raw.txt", "--language", "it", "--tagger", own / name) == 2
        assert message in capsys.readouterr().err


def test_raw_text_without_a_model_gets_the_command_that_makes_one(own, tmp_path, capsys):
    assert command("run", own / "raw.txt", "--language", "it", "--out", tmp_path / "out") == 2
    wanted = f"tagger train {own / 'raw.txt'} --language it --spacy it_core_news_md --out it.npz"
    assert wanted in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("typed", ["it", " IT", "it-IT", "it_CH.UTF-8", "Italian"])
def test_a_language_is_known_as_users_type_it(typed):
    assert resolved(typed) == "it"
