"""How commands print their results."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import typer

from aanspark.base.progress import say


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_line(text: str = "") -> None:
    """Print a line with its control characters replaced, so no corpus can steer the terminal."""
    typer.echo("".join("�" if unicodedata.category(c) == "Cc" else c for c in text).rstrip())


def print_columns(rows: Sequence[Sequence[object]]) -> None:
    """Print rows as aligned columns. A column that holds a number is aligned to the right."""
    columns = []
    for column in zip(*rows, strict=True):
        cells = [_cell(value) for value in column]
        numeric = any(isinstance(value, int | float) for value in column)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    for line in zip(*columns, strict=True):
        print_line("  ".join(line))


def name_report(out: str | None) -> None:
    """Say where the report was written, or how to get one if `--out` was not given."""
    say(f"Wrote {out.rstrip('/')}/report.html" if out else "--out FOLDER adds a report and tables.")


def _cell(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:z.3f}"
    return "" if value is None else str(value)
