import json
import os

import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.listing import list_files
from aanspark.settings.corpus import Corpus
from tests.corpus.samples import EXPECTED, gather, probed, vertical

CORPUS = ["B [1].TXT", "_a.txt", "licence-plates.conllu", "sub [x]/c.txt", "sub [x]/deep/d.vert"]
NOT_CORPUS = [".git/x.txt", ".hidden.txt", "LICENSE", "README.txt", "SOURCES.md", "_SUCCESS"]


@pytest.fixture
def folder(tmp_path):
    for name in [*CORPUS, *NOT_CORPUS, "out/words.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Text.")
    (tmp_path / "out/manifest.json").write_text(json.dumps({"product": "aanspark"}))
    return tmp_path


def listed(folder, *paths):
    listing = list_files([Corpus(path=f"{folder}/{path}") for path in paths])
    files = [os.path.relpath(file.location.path, folder) for file in listing.files]
    return files, [os.path.relpath(path, folder) for path, _ in listing.left_out]


@pytest.mark.parametrize("path", ["", ".", "*", "**", "**/*"])
def test_a_folder_gives_its_corpus_and_says_what_is_left_out(folder, path):
    files, left_out = listed(folder, path)
    assert files == CORPUS
    assert sorted(left_out) == sorted([".git", *NOT_CORPUS[1:], "out"])


def test_globs_and_names_with_brackets(folder):
    assert listed(folder, "B [1].TXT")[0] == ["B [1].TXT"]
    assert listed(folder, "sub [x]/*.txt")[0] == ["sub [x]/c.txt"]
    assert listed(folder, "**/*.txt")[0] == ["_a.txt", "sub [x]/c.txt"]
    assert listed(folder, "*/d??p/[a-d].vert")[0] == ["sub [x]/deep/d.vert"]


def test_a_readme_is_read_only_when_named_alone(folder):
    assert listed(folder, "README.txt") == (["README.txt"], [])
    assert listed(folder, "README.txt", "_a.txt", "out") == (["_a.txt"], ["README.txt", "out"])


def test_a_file_named_twice_counts_once(folder):
    (folder / "z.txt").symlink_to(folder / "_a.txt")
    (folder / "sub [x]/loop").symlink_to(folder)
    assert sorted(listed(folder, "_a.txt", "sub [x]/../_a.txt", "")[0]) == CORPUS
    with pytest.raises(InputError, match="two corpora with different settings"):
        list_files([Corpus(path=str(folder)), Corpus(path=f"{folder}/_*", encoding="latin-1")])


@pytest.mark.parametrize("path", ["missing.txt", "*.conll", "READ*", "no/*.txt", "_a.txt/x"])
def test_a_path_that_matches_nothing(folder, path):
    with pytest.raises(InputError, match="no file matches"):
        listed(folder, "_a.txt", path)


def test_a_broken_link_is_not_passed_over(folder):
    (folder / "gone.txt").symlink_to(folder / "nowhere")
    with pytest.raises(InputError, match=r"gone\.txt: this is a broken link"):
        listed(folder, "")


def test_each_corpus_has_its_own_settings(tmp_path):
    (tmp_path / "a").write_bytes(vertical().encode("latin-1"))
    (tmp_path / "b").write_bytes(vertical(tagset="claws5").encode())
    corpora = [
        Corpus(path=f"{tmp_path}/a", encoding="latin-1"),
        Corpus(path=f"{tmp_path}/b", tagset="claws5"),
    ]
    for file in list_files(corpora).files:
        assert gather(probed(file, tagset="treetagger"))[0] == EXPECTED


def test_copies_of_a_file_get_samples_of_their_own(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.vert").write_text(vertical() * 20, "utf-8")
    files = list_files([Corpus(path=str(tmp_path))]).files
    first, second = (gather(probed(file, sample=0.5))[1] for file in files)
    assert first != second
