"""Words are accepted as they are written, wherever in the corpus they stand."""

import json
import shutil

import pytest

import aanspark
from aanspark import InputError
from aanspark.pipeline.planning import run_study
from tests.api.studies import command
from tests.corpora import InProcess, generate, small_settings, write_conllu

PHRASES = {
    "en": [
        "international/ADJ economic/ADJ relations/NOUN/relation",
        "Best/ADJ/good possible/ADJ ways/NOUN/way",
        "a/DET bigger/ADJ/big plastic/NOUN cup/NOUN",
        "older/ADJ/old and/CCONJ wiser/ADJ/wise men/NOUN/man",
    ],
    "it": [
        "politica/NOUN agricola/ADJ/agricolo comune/ADJ",
        "belle/ADJ/bello città/NOUN antiche/ADJ/antico",
    ],
    "de": ["großen/ADJ/groß alten/ADJ/alt Häusern/NOUN/Haus"],
}


def study_of(folder, code):
    """The phrases stand three times each in the last of four shards, and nowhere else."""
    (folder / "corpus").mkdir()
    for seed in range(3):
        write_conllu(folder / f"corpus/{seed}.conllu", generate(30, seed))
    with open(folder / "corpus/last.conllu", "w", encoding="utf-8") as file:
        for number, phrase in enumerate(PHRASES[code] * 3):
            for place, word in enumerate([f"v{number}/VERB", *phrase.split()], 1):
                form, tag, *lemma = word.split("/")
                file.write(f"{place}\t{form}\t{[*lemma, form][0]}\t{tag}\t_\t_\t0\tdep\t_\t_\n")
            file.write("\n")
    reading = {"reading__language": code, "reading__check_language": False}
    settings = small_settings(folder / "corpus", spark__partitions=4, **reading)
    study = run_study(settings, folder / "study", until="frequencies", cluster=InProcess())
    assert len(study.parts("forms")) > 1
    return folder / "study"


def as_in_an_earlier_study(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["stages"]["frequencies"]["outputs"]["forms.parquet"]
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("code", PHRASES)
def test_a_phrase_is_found_as_it_is_written(tmp_path, code, is_old):
    folder = study_of(tmp_path, code)
    if is_old:
        as_in_an_earlier_study(folder)
    study = aanspark.open_study(folder)
    for phrase in PHRASES[code]:
        words = [word.split("/") for word in phrase.removeprefix("a/DET ").split()]
        written = " ".join(word[0] for word in words)
        lemmas = " ".join([*word[2:], word[0]][0].lower() for word in words)
        for typed in (written, written.upper(), lemmas):
            found = study.phrase(typed)
            assert (found.phrase, found.count) == (lemmas, 3)
        assert [e.text[e.start : e.end] for e in study.examples(written)] == [written] * 3
        assert len(study.examples(words[-1][0])) == 3
        assert "does not have" not in command("phrase", folder, *written.split())


def test_absence_is_not_claimed_without_a_search(tmp_path):
    folder = study_of(tmp_path, "en")
    assert aanspark.open_study(folder).phrase("economic international relations").count == 0
    as_in_an_earlier_study(folder)
    shutil.rmtree(folder / "corpus")
    with pytest.raises(InputError, match=r"lacks the folder corpus.*Give each word as its lemma"):
        aanspark.open_study(folder).phrase("international economic relations")


def test_vectors_are_found_by_forms_too(folder):
    study = aanspark.open_study(folder)
    assert study.resolve("Houses").item == "house"
    assert study.neighbours("big old houses") == study.neighbours("big old house")


def test_a_study_in_an_awkward_folder_is_searched_rightly(tmp_path):
    folder = study_of(tmp_path, "de")
    for name in ("it's [a] {b}", "year=1 *?", "back\\slash"):
        moved = shutil.copytree(folder, tmp_path / name)
        assert aanspark.open_study(moved).phrase("großen alten Häusern").count == 3
    with pytest.raises(InputError, match="The corpus has no"):
        aanspark.open_study(folder).phrase("o'{x}\0 Haus")
