"""Tables of people's judgements, which a study keeps through every rerun.

Judgements cannot be computed again, so no stage writes or removes their folders. Every file that
was imported is archived there too.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location


@dataclass(frozen=True)
class JudgementFolder:
    """One folder of judgements. Its methods take the `root` of the study."""

    name: str
    """The folder's name, which is also that of the command that fills it."""
    schemas: Mapping[str, pa.Schema]
    added_columns: Mapping[str, Any] = field(default_factory=dict)
    """The columns that tables from earlier versions lack, and the value that their rows get."""

    def place(self, root: Location, table: str) -> Location:
        return root / self.name / f"{table}.parquet"

    def archive(self, root: Location) -> Location:
        """Return the archive, which keeps each imported file in a folder named after its digest."""
        return root / self.name / "files"

    def read(self, root: Location, table: str) -> list[dict]:
        """Return the rows of a table, or no rows if it was never written."""
        file, columns = self.place(root, table), self.schemas[table].names
        if not file.exists():
            return []
        try:
            rows = pq.ParquetFile(pa.BufferReader(file.read_bytes())).read().to_pylist()
            return [
                {c: row[c] if c in row else self.added_columns[c] for c in columns} for row in rows
            ]
        except (pa.ArrowException, OSError, KeyError) as error:
            raise_if_refused(error, file)
            raise InputError(
                f"{file} is damaged. Restore it, or remove it and repeat `aanspark {self.name} "
                f"export` and `import`: every imported file is kept in {self.archive(root)}."
            ) from None

    def write(self, root: Location, table: str, rows: list[dict]) -> None:
        with self.place(root, table).replace() as stream:
            pq.write_table(pa.Table.from_pylist(rows, self.schemas[table]), stream)


def digest(*parts: object) -> str:
    """Return a short hash of JSON values, which is the same on every machine."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
