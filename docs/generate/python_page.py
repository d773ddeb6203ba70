"""Write the manual's page on the Python API from its signatures and docstrings."""

import inspect
import re
import textwrap
from typing import Any

import aanspark
from docs.generate.markdown import one_line

OPENING = """\
# Python API

This page lists what `import aanspark` gives you, as `help()` shows it. [Working with a
study](studies.md#in-python) has longer examples. Tables are returned as Arrow tables, which have
the method `.to_pandas()`.
"""


def _signature(function: Any) -> str:
    """Return a function's parameters in brackets, without `self` and without their types."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(parameters))


def _paragraph(text: str) -> str:
    """Return one paragraph of a docstring as Markdown."""
    heading, _, rest = text.partition("\n")
    body = textwrap.dedent(rest)
    if heading.startswith(">>>"):
        return f"```pycon\n{text.replace('  # doctest: +SKIP', '')}\n```"
    if heading == "Example:":
        return f"```python\n{body}\n```"
    if heading == "Args:":
        entries = (entry.split(": ", 1) for entry in re.split(r"\n(?=\S)", body))
        rows = (f"| `{name}` | {one_line(meaning)} |" for name, meaning in entries)
        return "\n".join(["| Parameter | Meaning |", "| --- | --- |", *rows])
    if heading in ("Returns:", "Raises:"):
        return f"**{heading}** {one_line(body)}"
    return text


def _section(level: int, name: str, member: Any) -> list[str]:
    paragraphs = [f"{'#' * level} {name}"]
    if inspect.isfunction(member):
        call = textwrap.wrap(name + _signature(member), 96, subsequent_indent="    ")
        paragraphs.append(textwrap.indent("\n".join(call), "    "))
    return paragraphs + [_paragraph(text) for text in (inspect.getdoc(member) or "").split("\n\n")]


def python_page() -> str:
    public = {name: getattr(aanspark, name) for name in aanspark.__all__}
    paragraphs = [OPENING.rstrip(), "## Functions"]
    for name, member in public.items():
        if inspect.isfunction(member):
            paragraphs += _section(3, f"aanspark.{name}", member)
    paragraphs += _section(2, "Study", aanspark.Study)
    for name, member in vars(aanspark.Study).items():
        if not name.startswith("_"):
            paragraphs += _section(3, f"Study.{name}", member)
    paragraphs.append("## Errors")
    for error in (aanspark.InputError, aanspark.RunError):
        paragraphs += _section(3, f"aanspark.{error.__name__}", error)
    return "\n\n".join(paragraphs) + "\n"
