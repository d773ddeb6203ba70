"""The `aanspark` command, built with Typer. Start reading at `main`.

Each module has a few related commands, and a function `register` that adds them to `app`. A command
reads its options, calls an ordinary function of another package, and prints the result. `options`
and `output` hold what the commands share.

A command's docstring is its `--help`. Slow imports stand inside the commands, because every start
of the program imports all of these modules.
"""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

import aanspark
from aanspark.base.errors import InputError, RunError
from aanspark.base.files.failures import explain_os_error
from aanspark.base.memory import collect_seldom
from aanspark.base.progress import say
from aanspark.base.spark.lazy import Spark
from aanspark.cli import (
    compare,
    export,
    gold,
    inspect,
    mirror,
    order,
    phrases,
    review,
    run,
    search,
    tagger,
    vectors,
    wow,
)
from aanspark.cli.repeats import refuse_repeated_options

# `aanspark --help` lists the commands under these headings.
JOBS = {
    "Check your writing (needs no study)": ["order", "check"],
    "Make a study of a corpus": ["inspect", "run", "tagger", "review", "gold"],
    "Ask a study": ["search", "phrase", "examples", "neighbours", "similarity"],
    "Compare, or take results elsewhere": ["compare", "mirror", "export"],
    "Run the parser experiment": ["wow"],
}
_MODULES = (
    run, inspect, order, search, phrases, vectors, compare, mirror, review, gold, export, tagger,
    wow,
)  # fmt: skip


class _Commands(TyperGroup):
    """The group that holds all of aanspark's commands."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        refuse_repeated_options(self, args, ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the commands under the headings of `JOBS`.

        Typer itself groups commands only in its boxed help, which is slow to load and hard to pipe.
        """
        for job, names in JOBS.items():
            rows = [(f"{name:10}", self.commands[name].get_short_help_str(200)) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_Commands,
    help=(aanspark.__doc__ or "").partition("\n")[0],
    epilog="Start with `aanspark order a red big car`, or `aanspark run TEXTS --out STUDY "
    "--config demo`. Every command has its own --help.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # These print variables, which may hold credentials.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in _MODULES:
    module.register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"aanspark {aanspark.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Declare the options that stand before the name of a command."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, by default the one in `sys.argv`.

    An error that is expected is printed without a traceback. The exit status is then 2 for bad
    input or settings, and 1 for a run that failed.
    """
    collect_seldom()
    Spark.process_ends = arguments is None
    try:
        app(arguments, prog_name="aanspark")
    except (InputError, RunError) as error:
        _stop(error)
    except OSError as error:
        culprit = "Standard output" if _drop_stuck_output() else None
        _stop(explain_os_error(error, culprit))


def _drop_stuck_output() -> bool:
    """Discard standard output if it cannot be written, and return whether that was so.

    Python would otherwise try again on exit, and print an error of its own.
    """
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False


def _stop(error: InputError | RunError) -> NoReturn:
    say(f"Error: {error}")
    sys.exit(2 if isinstance(error, InputError) else 1)
