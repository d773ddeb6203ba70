"""The work folder into which a stage writes. Readers see none of it until it is published."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.files.storage import Location
from aanspark.study.schemas import TABLES


def write_parquet(file: Location, table: pa.Table, **options: Any) -> None:
    with file.create() as stream:
        pq.write_table(table, stream, compression="zstd", **options)


@contextmanager
def writing_parquet(
    file: Location, name: str, **options: Any
) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that appends a row group to a file of the declared table `name`."""
    schema = TABLES[name].schema
    with file.create() as stream, pq.ParquetWriter(stream, schema, **options) as writer:
        yield lambda rows: writer.write_table(rows.select(schema.names).cast(schema))


@dataclass
class StageOutput:
    """A running stage's work folder, and the list of what the stage has written there."""

    folder: Location
    outputs: dict[str, list[str] | None] = field(default_factory=dict)
    """The files that have been written, as in `FinishedStage.outputs`."""

    def write_table(self, name: str, rows: pa.Table | list[dict] | dict, **options: Any) -> None:
        """Write a declared table, given as an Arrow table, as rows or as columns."""
        schema = TABLES[name].schema
        if isinstance(rows, list):
            rows = pa.Table.from_pylist(rows, schema)
        elif isinstance(rows, dict):
            rows = pa.Table.from_pydict(rows, schema)
        table = rows.select(schema.names).cast(schema)
        write_parquet(self.file(f"{name}.parquet"), table, **options)

    def file(self, name: str) -> Location:
        """Register an output that is one file, such as `report.html`, and return where it goes."""
        self.outputs[name] = None
        return self.folder / name

    def parts_folder(self, name: str) -> Location:
        """Return the folder into which tasks write the parts of a table."""
        return self.folder / f"{name}.parquet"

    def keep_parts(self, name: str, parts: list[str]) -> None:
        """Register the parts that make up a table.

        Any other file in the folder, from a task that failed or that Spark ran twice, is not
        published.
        """
        self.outputs[f"{name}.parquet"] = sorted(parts)
