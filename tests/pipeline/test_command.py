import json
import os
import re

import pytest

from aanspark.study.folder import StudyFolder
from tests.pipeline.commands import SMALL_OPTIONS, aanspark, refusal, tables


def test_one_command_goes_from_files_to_the_report(corpus, clean, tmp_path):
    result = aanspark("run", corpus, "--out", tmp_path / "out", *SMALL_OPTIONS)
    assert result.returncode == 0, result.stderr
    assert result.stdout == f"{tmp_path}/out/report.html\n"
    assert [line.split()[:3] for line in result.stderr.splitlines()] == [
        [stage, "done", "in"] for stage in clean.manifest.stages
    ]
    assert tables(StudyFolder.open(tmp_path / "out")) == tables(clean)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "c.jsonl"),
        (b"", "empty"),
        (b'{"text": "Fine."}\n{"text": "caf\xe9"}\n', "--encoding"),
        (b'{"text": "Fine."}\n' * 200_000 + b'{"text": \n', "line 200,?001"),
    ],
    ids=["missing", "empty", "not UTF-8", "broken far in"],
)
def test_a_bad_corpus_gets_one_message(tmp_path, content, message):
    if content is not None:
        (tmp_path / "c.jsonl").write_bytes(content)
    said = refusal(aanspark("run", tmp_path / "c.jsonl", "--out", tmp_path / "out"))
    assert "c.jsonl" in said
    assert re.search(message, said)


@pytest.mark.parametrize("file", ["thesis.tex", "manifest.json", ".profile"])
def test_somebody_elses_folder_is_left_alone(corpus, tmp_path, file):
    (tmp_path / file).write_text("{}")
    assert "not a study" in refusal(aanspark("run", corpus, "--out", tmp_path))
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [(file, "{}")]


def test_a_study_from_a_newer_version_is_refused(corpus, tmp_path):
    (tmp_path / "manifest.json").write_text(
        json.dumps({"product": "aanspark", "format_version": 99})
    )
    assert "Upgrade aanspark" in refusal(aanspark("run", corpus, "--out", tmp_path))


def test_without_java_the_message_says_how_to_get_it(corpus, tmp_path):
    environment = {key: value for key, value in os.environ.items() if key != "JAVA_HOME"}
    result = aanspark("run", corpus, "--out", tmp_path, env=environment | {"PATH": ""})
    assert "Install Java 17" in refusal(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--until", "spaces"], "Use one of: tokenize"),
        (["--set", "space.dimensions"], "KEY=VALUE"),
        (["--set", "evaluation.similarity=nowhere.txt"], "nowhere.txt"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(corpus, tmp_path, options, message):
    assert message in refusal(aanspark("run", corpus, "--out", tmp_path / "out", *options))
    assert not (tmp_path / "out").exists()
