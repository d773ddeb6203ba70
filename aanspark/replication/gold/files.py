"""What a study keeps under `gold/`. No run of the study writes there."""

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location

FOLDER = "gold"
LOWEST, HIGHEST = 1, 7

_TEXT = pa.string()
_AAN = [("first", _TEXT), ("second", _TEXT), ("noun", _TEXT)]
SCHEMAS = {
    "pairs": pa.schema([("id", _TEXT), *_AAN, ("phrase", _TEXT), ("neighbour", _TEXT)]),
    "ratings": pa.schema(
        [("rater", _TEXT), ("id", _TEXT), ("rating", pa.int64()), ("file", _TEXT),
         ("line", pa.int64()), ("excluded", pa.bool_()), ("rater_id", _TEXT)]
    ),
    "entries": pa.schema(
        [("rater", _TEXT), ("id", _TEXT), ("rating", pa.int64()), ("file", _TEXT),
         ("line", pa.int64()), ("path", _TEXT), ("digest", _TEXT), ("status", _TEXT),
         ("assignment", _TEXT), ("time", pa.float64()), ("from_page", pa.bool_()),
         ("rank", pa.int64()), ("retired", pa.bool_()), ("excluded", pa.bool_()),
         ("rater_id", _TEXT), ("started", pa.float64())]
    ),
    "standard": pa.schema(
        [*_AAN, ("mean_rating", pa.float64()), ("ratings", pa.int64()), ("gold", pa.bool_())]
    ),
}  # fmt: skip
_ADDED_COLUMNS = {"rater_id": "", "started": None}
"""The columns that versions 0.1.0 and 0.2.0 did not write, and the value that their rows get."""


def place(root: Location, name: str) -> Location:
    return root / FOLDER / f"{name}.parquet"


def archive(root: Location) -> Location:
    """Holds each imported file under its own name, in a folder named for its content."""
    return root / FOLDER / "files"


def read(root: Location, name: str) -> list[dict]:
    """The rows of one of `SCHEMAS`, which are none if it was never written."""
    file = place(root, name)
    if not file.exists():
        return []
    try:
        table = pq.ParquetFile(pa.BufferReader(file.read_bytes())).read()
        columns = SCHEMAS[name].names
        return [
            {column: row[column] if column in row else _ADDED_COLUMNS[column] for column in columns}
            for row in table.to_pylist()
        ]
    except (pa.ArrowException, OSError, KeyError) as error:
        raise_if_refused(error, file)
        raise InputError(
            f"{file} is damaged. Restore it, or remove it and repeat `aanspark gold export` and "
            f"`import`: every imported file is kept in {archive(root)}."
        ) from None


def write(root: Location, name: str, rows: list[dict]) -> None:
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, SCHEMAS[name]), buffer)
    place(root, name).write_bytes(buffer.getvalue())
