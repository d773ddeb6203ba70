"""The `aanspark` command."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from aanspark.commands import (
    compare,
    export,
    gold,
    inspect,
    mirror,
    order,
    phrases,
    run,
    tagger,
    vectors,
    wow,
)
from aanspark.errors import InputError, RunError
from aanspark.progress import say

app = typer.Typer(
    help="Word and phrase vectors from huge corpora, and the study of English adjective order.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They print local variables, which may hold credentials.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (run, inspect, order, phrases, vectors, compare, mirror, gold, export, tagger, wow):
    module.register(app)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="aanspark")
    except InputError as error:
        _stop(error, 2)
    except (RunError, OSError) as error:
        _stop(error, 1)


def _stop(error: Exception, status: int) -> NoReturn:
    say(f"Error: {error}")
    sys.exit(status)
