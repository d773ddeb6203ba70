import re

import pytest
from typer.main import get_command

import aanspark
from aanspark.cli import app
from tests.api.studies import answer, command


def test_help_lists_every_command_under_one_job():
    shown = command("--help")
    visible = [name for name, own in get_command(app).commands.items() if not own.hidden]
    assert sorted(re.findall(r"^  ([a-z]+)  ", shown, re.M)) == sorted(visible)
    assert re.search(r"^Check your writing.*:\n  order .*\n  check ", shown, re.M)
    assert "..." not in shown.partition("\n")[2]


def test_version():
    assert command("--version") == f"aanspark {aanspark.__version__}\n"


@pytest.mark.parametrize("name", ["neighbours", "examples"])
def test_one_option_says_how_many(folder, name):
    assert len(answer(name, folder, "old house", "--limit", 2)[name]) == 2
