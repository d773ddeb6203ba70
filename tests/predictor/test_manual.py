"""Every example of docs/ordering.md."""

import io
import re
import shlex
import shutil

import pytest

import aanspark
from tests.advice.conftest import command  # noqa: F401
from tests.api.examples import DOCS, blocks

PAGE = "ordering.md"


@pytest.mark.parametrize("block", blocks(PAGE, "console"))
def test_a_command_prints_what_is_shown(command, monkeypatch, block):  # noqa: F811
    line, _, shown = block.partition("\n")
    words = shlex.split(line)
    if words[1] == "echo":
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(words[2].encode())))
    assert command(*words[words.index("aanspark") + 1 :]).startswith(shown.removesuffix("...\n"))


def test_the_other_commands_run(command, study, tmp_path):  # noqa: F811
    shutil.copytree(str(study.root), tmp_path / "out" / "demo")
    (tmp_path / "chapters").mkdir()
    for name in ("draft.txt", "notes.md", "chapters/1.md"):
        (tmp_path / name).write_text("It is a small wooden boat.")
    (tmp_path / "phrases.tsv").write_text("first\tsecond\tnoun\nbig\tbig\tcar\n")
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        command(*shlex.split(line)[1:])
    assert (tmp_path / "scored.tsv").read_text().endswith("0.5\n")


def test_python(capsys):
    [block] = blocks(PAGE, "python")
    exec(block, {})
    assert capsys.readouterr().out.count("write “") == 2


def test_the_words_that_stay_together():
    rows = re.findall(r"^\| [\w ]+ \| `([\w ]+)` \| ([\w ]+) \|", (DOCS / PAGE).read_text(), re.M)
    assert len(rows) == 10
    assert [(typed, aanspark.order(typed).phrase) for typed, _ in rows] == rows
