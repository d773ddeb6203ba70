"""Write the manual's page of commands from the same texts that `--help` prints."""

import inspect
from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from aanspark.cli import JOBS, app
from docs.generate.markdown import one_line

OPENING = """\
# Commands

This page lists every command and option, as `--help` prints them. The [guide](guide.md) shows the
commands at work.

- Results go to standard output, and progress goes to standard error.
- The exit status is 0 on success. It is 2 for bad input, bad settings, or a file that may not be
  read or written. It is 1 if a run fails for another reason, such as a full disk.
- An option may be repeated if its description says so. Any other option is refused if it is given
  two different values.
- Only `run` and `wow run` need Java.
"""

PAGE_OF = {
    "order": "ordering.md#order-some-words",
    "check": "ordering.md#check-a-text",
    "inspect": "formats.md#checking-a-corpus",
    "run": "reruns.md",
    "tagger": "tagger.md#training-a-tagger",
    "review": "review.md",
    "gold": "gold.md",
    "search": "search.md",
    "phrase": "studies.md#phrases-and-neighbours",
    "examples": "studies.md#phrases-and-neighbours",
    "neighbours": "studies.md#phrases-and-neighbours",
    "similarity": "studies.md#phrases-and-neighbours",
    "compare": "comparing.md",
    "mirror": "languages.md#the-mirror",
    "export": "studies.md#exports",
    "wow": "wow.md",
}
"""The page that explains each command."""


def _spelling(parameter: Any) -> str:
    """Return an argument or option as it is typed, such as `--out FILE`."""
    if parameter.param_type_name == "argument":
        return parameter.metavar + "..." * (parameter.nargs == -1)
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar or parameter.name.upper()}"


def _meaning(parameter: Any) -> str:
    meaning = one_line(parameter.help)
    default = getattr(parameter.default, "value", parameter.default)
    if not parameter.required and default is not False and default not in (None, ""):
        meaning += f" The default is {default}."
    return meaning


def _sections(name: str, command: Any, page: str) -> Iterator[str]:
    """Yield the lines that describe a command, or each command of a group."""
    if hasattr(command, "commands"):
        for inner_name, inner in command.commands.items():
            yield from _sections(f"{name} {inner_name}", inner, page)
        return
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    options = [p for p in command.params if p.param_type_name == "option"]
    usage = [_spelling(p) if p.required else f"[{_spelling(p)}]" for p in arguments]
    usage += [_spelling(option) for option in options if option.required]
    yield f"### {name}\n"
    yield f"    aanspark {name} {' '.join(usage)} [OPTIONS]\n"
    yield f"{one_line(inspect.cleandoc(command.help))} [More about it]({page}).\n"
    yield "| Argument or option | Meaning |\n| --- | --- |"
    for parameter in arguments + options:
        yield f"| `{_spelling(parameter)}` | {_meaning(parameter)} |"
    yield ""


def commands_page() -> str:
    commands, lines = get_command(app).commands, [OPENING]
    for job, names in JOBS.items():
        lines.append(f"## {job}\n")
        for name in names:
            lines += _sections(name, commands[name], PAGE_OF[name])
    return "\n".join(lines)
