"""Running aanspark as users do, in a process of its own."""

import subprocess
import sys

from aanspark.study.schemas import TABLES
from tests.corpora import SMALL

SMALL_OPTIONS = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]
WITHOUT_SPARK = """
from aanspark.base.spark.lazy import Spark
from tests.corpora import InProcess
Spark._connect = lambda self: InProcess()
"""
"""A prelude that spares a test the start of Java, where another of its runs has shown Spark."""


def command(*arguments, prelude=""):
    """`prelude` is Python that runs first, to bring about a fault."""
    program = f"{prelude}\nfrom aanspark.cli import main\nmain()"
    return [sys.executable, "-c", program, *map(str, arguments)]


def aanspark(*arguments, prelude="", **options):
    arguments = command(*arguments, prelude=prelude)
    return subprocess.run(arguments, capture_output=True, text=True, timeout=600, **options)


def refusal(result, status=2):
    """The one error message of a failed command."""
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    assert result.stdout == ""
    [message] = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    return message


def tables(study):
    """Every table of a study but those that name its shards, in a form that can be compared."""
    names = {name for stage in study.manifest.stages.values() for name in stage.outputs}
    names = {name.removesuffix(".parquet") for name in names if "/" not in name}
    names &= TABLES.keys() - {"sources", "duplicates", "document_starts", "forms"}
    return {name: sorted(map(repr, study.table(name).to_pylist())) for name in names}
