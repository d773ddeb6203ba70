import json
import os
import shutil

import pytest

import aanspark
from aanspark.base.errors import InputError
from aanspark.corpus import tokenizing
from aanspark.pipeline.planning import refresh, run_study
from aanspark.pipeline.stages import STAGES
from aanspark.study.folder import StudyFolder
from tests import naive
from tests.corpora import InProcess, generate, small_settings, write_conllu
from tests.pipeline.commands import tables


@pytest.fixture
def out(clean, tmp_path):
    return shutil.copytree(clean.root.path, tmp_path / "out")


@pytest.fixture
def redone(capsys):
    def stages(settings, out, **options):
        capsys.readouterr()
        run_study(settings, out, cluster=InProcess(), **options)
        lines = capsys.readouterr().err.splitlines()
        return [line.split()[0] for line in lines if " done in " in line]

    return stages


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], tokenizing.read

    def spy(source, *span):
        names.append(source.file.location.name)
        return read(source, *span)

    monkeypatch.setattr(tokenizing, "read", spy)
    return names


def test_the_manifest_has_what_scripts_rely_on(clean):
    manifest = json.loads((clean.root / "manifest.json").read_bytes())
    assert manifest["format_version"] == 3
    assert manifest["tokens"] == sum(clean.table("words")["count"].to_pylist())
    assert manifest["settings"]["space"]["dimensions"] == 6
    assert list(manifest["stages"]) == list(STAGES)
    assert all(stage["seconds"] > 0 for stage in manifest["stages"].values())


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"spark__partitions": 5}, []),
        ({"space__dimensions": 5}, list(STAGES)[3:]),
        ({"vocabulary__an_min": 5}, list(STAGES)[2:]),
        ({"counting__skip_duplicates": True}, list(STAGES)[1:]),
        ({"reading__participles": True}, list(STAGES)),
    ],
)
def test_a_change_redoes_just_what_depends_on_it(corpus, out, redone, changes, expected):
    assert redone(small_settings(corpus, **changes), out) == expected
    assert redone(small_settings(corpus, **changes), out) == []


def test_a_stage_can_be_redone_on_request(corpus, out, redone, clean):
    assert redone(small_settings(corpus), out, redo="ordering") == ["ordering", "report"]
    assert tables(StudyFolder.open(out)) == tables(clean)


def test_a_deleted_result_is_made_again(corpus, out, redone):
    (out / "report.html").unlink()
    assert redone(small_settings(corpus), out) == ["report"]
    next((out / "cooccurrence.parquet").iterdir()).unlink()
    assert redone(small_settings(corpus), out) == list(STAGES)[2:]


def test_redoing_tokenize_reads_the_files_again(corpus, out, redone, files_read):
    redone(small_settings(corpus), out, until="tokenize", redo="tokenize", force=True)
    assert len(files_read) == 4


def test_stopping_early_keeps_later_stages_only_if_they_still_hold(corpus, out, redone):
    assert redone(small_settings(corpus), out, until="tokenize") == []
    assert StudyFolder.open(out).has("report")
    redone(small_settings(corpus, vocabulary__an_min=5), out, until="cooccurrence", force=True)
    assert list(StudyFolder.open(out).manifest.stages) == list(STAGES)[:3]
    assert not (out / "vectors.parquet").exists()
    assert not (out / "report.html").exists()


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".lock")
    return {file: file.read_bytes() for file in files}


@pytest.mark.parametrize(
    ("changes", "options", "loss"),
    [
        ({"reading__sample": 0.01}, {"until": "tokenize"}, "whole corpus.*vectors.parquet"),
        ({"reading__sample": 0.5}, {}, "whole corpus.*sample of 0.5"),
        ({"space__dimensions": 5}, {"until": "space"}, "composition.*report.html"),
        ({"space__dimensions": 5}, {"until": "ordering"}, r"them: report \(report.html\)\."),
        ({}, {"until": "analysis", "redo": "analysis"}, r"them: report \(report.html\)\."),
    ],
)
def test_a_run_that_would_lose_results_is_refused(corpus, out, redone, changes, options, loss):
    before = snapshot(out)
    with pytest.raises(InputError, match=f"{loss}.*another --out.*--force"):
        redone(small_settings(corpus, **changes), out, **options)
    assert snapshot(out) == before


def test_a_sample_may_grow_but_shrinks_only_by_force(corpus, tmp_path, redone):
    def run(share, **options):
        settings = small_settings(corpus, reading__sample=share)
        return redone(settings, tmp_path, until="tokenize", **options)

    assert run(0.3) == run(0.6) == ["tokenize"]
    with pytest.raises(InputError, match=r"a sample of 0\.6"):
        run(0.3)
    assert run(0.3, force=True) == run(1) == ["tokenize"]


@pytest.fixture
def small_study(tmp_path):
    """A study of corpus/a, b and c.conllu. Returns the function that runs into its folder."""
    (tmp_path / "corpus").mkdir()
    for seed, name in enumerate("abc"):
        write_conllu(tmp_path / f"corpus/{name}.conllu", generate(50, seed))

    def run(*paths, force=False, **changes):
        settings = small_settings(*(tmp_path / path for path in paths), **changes)
        options = {"until": "tokenize", "force": force, "cluster": InProcess()}
        return len(run_study(settings, tmp_path / "out", **options).table("documents"))

    assert run("corpus") == 3
    return run


@pytest.mark.parametrize(
    ("paths", "changes", "loss"),
    [
        (["corpus/a.conllu"], {}, r"3 files and [\d,]+ tokens.*without.*b\.conllu, .*c\.conllu\."),
        (["corpus/[ab].conllu"], {}, r"without \S*c\.conllu\."),
        (["other"], {}, r"without.*corpus/a\.conllu"),
        (["corpus"], {"reading__language": "it"}, "English text.*Italian text"),
    ],
)
def test_another_corpus_or_language_needs_force(small_study, tmp_path, paths, changes, loss):
    shutil.copytree(tmp_path / "corpus", tmp_path / "other")
    changes = changes | {"reading__check_language": False}
    before = snapshot(tmp_path / "out")
    with pytest.raises(InputError, match=f"{loss}.*Nothing has been changed.*--force"):
        small_study(*paths, **changes)
    assert snapshot(tmp_path / "out") == before
    assert small_study(*paths, force=True, **changes)


def test_a_folder_that_was_emptied_and_filled_again_is_another_corpus(small_study, tmp_path):
    for file in (tmp_path / "corpus").iterdir():
        file.unlink()
    write_conllu(tmp_path / "corpus/new.conllu", generate(50, 7))
    with pytest.raises(InputError, match=r"without.*a\.conllu.*--force"):
        small_study("corpus")


def test_the_same_corpus_may_grow_shrink_and_be_named_otherwise(small_study, tmp_path):
    write_conllu(tmp_path / "extra.conllu", generate(50, 7))
    assert small_study("corpus", "extra.conllu") == 4
    (tmp_path / "link").symlink_to(tmp_path / "corpus")
    assert small_study("link/*.conllu", "extra.conllu") == 4
    (tmp_path / "extra.conllu").unlink()
    assert small_study("corpus/a.conllu", "corpus/b.conllu", "corpus/c.conllu") == 3
    assert small_study("corpus", reading__exclude=["a.*", "b.*"]) == 1


def edit_unseen(file):
    """Keeps the size and the modification time."""
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"house", b"mouse"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("while_read", [False, True])
def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path, redone, monkeypatch, while_read):
    file, read = write_conllu(tmp_path / "c.conllu", generate(100)), tokenizing.read

    def run():
        redone(small_settings(file), tmp_path / "out", until="frequencies")
        return StudyFolder.open(tmp_path / "out").table("words")["lemma"].to_pylist()

    def read_and_edit(*arguments):
        yield from read(*arguments)
        edit_unseen(file)

    if while_read:
        with monkeypatch.context() as patch:
            patch.setattr(tokenizing, "read", read_and_edit)
            with pytest.raises(InputError, match="changed while it was being read"):
                run()
    else:
        assert "house" in run()
        edit_unseen(file)
    assert {"house", "mouse"}.intersection(run()) == {"mouse"}


def test_only_new_and_changed_files_are_read_again(tmp_path, redone, files_read):
    (folder := tmp_path / "corpus").mkdir()
    parts = {name: generate(200, seed) for seed, name in enumerate("bcde")}
    for name, sentences in parts.items():
        write_conllu(folder / f"{name}.conllu", sentences)
        settings = small_settings(folder, spark__partitions=1)
        redone(settings, tmp_path / "out", until="cooccurrence")
    assert files_read == ["b.conllu", "c.conllu", "d.conllu", "e.conllu"]
    files_read.clear()
    parts |= {"a": generate(100, 8), "c": generate(100, 9)}
    for name in "ac":
        write_conllu(folder / f"{name}.conllu", parts[name])
    (folder / "e.conllu").unlink()
    redone(settings, tmp_path / "out", until="cooccurrence")
    assert files_read == ["a.conllu", "c.conllu"]
    study = StudyFolder.open(tmp_path / "out")
    assert naive.stored(study) == naive.expected([s for n in "abcd" for s in parts[n]], settings)
    stored = {file.stem for file in (tmp_path / "out/corpus/sentences").iterdir()}
    assert stored == set(study.table("sources")["shard"].to_pylist())


def test_a_failed_rerun_keeps_the_old_results_and_its_own_work(corpus, out, redone, clean):
    with pytest.raises(InputError, match="dimensions"):
        redone(small_settings(corpus, vocabulary__an_min=5, space__dimensions=900), out)
    study = StudyFolder.open(out)
    assert (study.manifest, tables(study)) == (clean.manifest, tables(clean))
    assert redone(small_settings(corpus, vocabulary__an_min=5), out) == list(STAGES)[3:]
    assert not (out / "_work").exists()


def test_a_refresh_needs_no_corpus(tmp_path, redone):
    corpus = write_conllu(tmp_path / "c.conllu", generate(500))
    redone(small_settings(corpus), tmp_path / "out")
    corpus.unlink()
    (tmp_path / "out/report.html").unlink()
    refresh(tmp_path / "out", "analysis")
    assert (tmp_path / "out/report.html").exists()


def test_a_refresh_finds_a_relative_file_from_anywhere(corpus, tmp_path, redone, monkeypatch):
    (tmp_path / "men.txt").write_text("house-n car-n 20\ncar-n road-n 30\ntree-n idea-n 5\n")
    monkeypatch.chdir(tmp_path)
    redone(small_settings(corpus, evaluation__men="men.txt"), "out", until="analysis")
    monkeypatch.chdir(corpus)
    (tmp_path / "out/word_similarity.parquet").unlink()
    assert len(refresh(tmp_path / "out", "analysis").table("word_similarity")) == 1


@pytest.mark.parametrize("file", ["vectors.parquet", "vocabulary.parquet", "models/pooled.npz"])
def test_a_damaged_file_is_named(out, file):
    (out / file).write_bytes((out / file).read_bytes()[:100])
    with pytest.raises(InputError, match=f"{file}: cannot read"):
        aanspark.open_study(out).compose("big old house")


def test_a_study_inside_its_corpus_folder_is_not_read_as_corpus(tmp_path, redone):
    write_conllu(tmp_path / "c.conllu", generate(100))
    assert redone(small_settings(tmp_path), tmp_path / "out", until="tokenize") == ["tokenize"]
    assert redone(small_settings(tmp_path), tmp_path / "out", until="tokenize") == []
