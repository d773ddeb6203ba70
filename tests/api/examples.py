"""Running the examples of the manual, as they are written."""

import io
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from aanspark import cli

DOCS = Path(__file__).parents[2] / "docs"


def fenced(page):
    """Return the language and text of each code block of a page, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)


def blocks(page, language):
    found = [text for own, text in fenced(page) if own == language]
    assert found
    return found


def run_command(line):
    """Return what a command prints. aanspark runs in this process, and any other in a shell."""
    program, *arguments = shlex.split(line, comments=True)
    if program != "aanspark":
        folder = shlex.quote(str(Path(sys.executable).parent))
        done = subprocess.run(f"PATH={folder}:$PATH; {line}", shell=True, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()
    with redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit) as ended:
        cli.main(arguments)
    assert ended.value.code == 0, line
    return printed.getvalue()


def run_commands(block):
    for line in block.splitlines():
        run_command(line)


def assert_shown(printed, shown):
    """Check output against the manual's, in which a line of three dots stands for any lines."""
    assert re.fullmatch(".*".join(map(re.escape, shown.split("...\n"))), printed, re.S), printed


def run_page(page, skip=lambda line: False):
    """Run a page's examples in order, except those in R.

    A block of text is what the Python before it prints.
    """
    names, printed = {}, None
    for language, block in fenced(page):
        if language == "sh":
            run_commands("\n".join(line for line in block.splitlines() if not skip(line)))
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                assert_shown(run_command(line), shown)
        elif language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(block, names)
        elif language != "r":
            assert language == "text"
            assert_shown(re.sub(" +\n", "\n", printed.getvalue()), block)
