"""Run SQL on Parquet files with DuckDB, and return the result as Arrow tables.

`StudyFolder.query` is the way in. This module knows nothing about studies.
"""

import atexit
import glob
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pyarrow as pa

from aanspark.base.errors import RunError
from aanspark.base.files.storage import Location

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY_LIMIT = "1GB"
"""A query that needs more memory than this keeps the rest in temporary files."""
_BATCH_ROWS = 250_000
_MOST_WRITTEN_OUT = 5_000
"""A collection of more values than this is passed as a table, and not written into the SQL."""


@cache
def _database() -> "DuckDBPyConnection":
    import duckdb  # This takes a while, and not every command needs it.

    # DuckDB makes this folder only if a query overflows its memory.
    overflow = Path(tempfile.gettempdir()) / f"aanspark-{uuid4().hex}"
    atexit.register(shutil.rmtree, overflow, ignore_errors=True)
    return duckdb.connect(
        config={
            # Arrow heeds OMP_NUM_THREADS, by which Spark limits each worker to its own cores.
            "threads": pa.cpu_count(),
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": str(overflow),
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
    )


def literal(value: str | int) -> str:
    """Write a string, whole number or truth value as SQL, so that no text is taken for code."""
    if isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        return str(int(value))
    quoted = value.encode(errors="replace").decode().replace("'", "''")
    return "('" + quoted.replace("\0", "' || chr(0) || '") + "')"


def quoted_name(column: str) -> str:
    """Write the name of a column as SQL."""
    return '"' + column.replace('"', '""') + '"'


class Query:
    """One query, with the files and tables that it reads.

    Each has a connection of its own, so threads can run queries side by side.
    """

    def __init__(self) -> None:
        self._connection = _database().cursor()
        self._connection.execute("set enable_progress_bar = false")

    def files(self, files: Sequence[Location]) -> str:
        """Return SQL that stands for the rows of these Parquet files."""
        if files[0].is_local:
            paths = ", ".join(literal(glob.escape(file.path)) for file in files)
            return f"read_parquet([{paths}], hive_partitioning = false)"
        # Arrow already has the credentials for other file systems, and needs no download.
        from pyarrow.dataset import dataset

        return self.value(dataset([file.path for file in files], filesystem=files[0].filesystem))

    def value(self, value: Any) -> str:
        """Return SQL that stands for a value, a collection of values or an Arrow table."""
        if isinstance(value, str | int):
            return literal(value)
        if hasattr(value, "schema"):
            self._connection.register(name := f"arrow_{uuid4().hex}", value)
            return name
        if len(value) > _MOST_WRITTEN_OUT:
            return f"(select * from {self.value(pa.table({'value': list(value)}))})"
        # Values that are written out let DuckDB skip row groups, which parameters do not.
        return f"({', '.join(map(literal, value)) or 'null'})"

    def batches(self, sql: str, sql_of_name: Mapping[str, str]) -> Iterator[pa.Table]:
        """Yield the result piece by piece. The first piece has the columns and no rows.

        `sql_of_name` gives the SQL to put in place of each name in braces.
        """
        import duckdb

        try:
            reader = self._connection.sql(sql.format_map(sql_of_name)).to_arrow_reader(_BATCH_ROWS)
            yield pa.Table.from_batches([], reader.schema)
            for batch in reader:
                yield pa.Table.from_batches([batch])
        except duckdb.OutOfMemoryException as error:
            raise RunError(
                f"A query on the study ran out of memory or of room in {tempfile.gettempdir()}. "
                f"Free some, or set TMPDIR to a larger disk. {str(error).splitlines()[0]}"
            ) from None
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            raise OSError(str(error).splitlines()[0]) from None
        finally:
            self._connection.close()
