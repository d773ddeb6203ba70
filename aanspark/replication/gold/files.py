"""Read and write what a study keeps in its folder `gold/`. No stage of the study writes there.

- `pairs.parquet` has every pair of an AAN and a neighbour that was ever exported.
- `entries.parquet` is the ledger, with every row that was ever imported.
- `ratings.parquet` has the prevailing rating for each rater and pair, and marks excluded raters.
- `standard.parquet` has each rated AAN's score, and whether it is in the gold standard.
- `files/` is the archive of the imported files.
"""

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location
from aanspark.replication.gold.migrations import ADDED_COLUMNS

FOLDER = "gold"
LOWEST, HIGHEST = 1, 7
"""The ends of the rating scale."""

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


def place(root: Location, name: str) -> Location:
    """Return where the study at `root` keeps one of the tables in `SCHEMAS`."""
    return root / FOLDER / f"{name}.parquet"


def archive(root: Location) -> Location:
    """Return the archive, which keeps each imported file in a folder named after its digest."""
    return root / FOLDER / "files"


def read(root: Location, name: str) -> list[dict]:
    """Return the rows of one of the tables in `SCHEMAS`, or no rows if it was never written."""
    file = place(root, name)
    if not file.exists():
        return []
    try:
        table = pq.ParquetFile(pa.BufferReader(file.read_bytes())).read()
        columns = SCHEMAS[name].names
        return [
            {column: row[column] if column in row else ADDED_COLUMNS[column] for column in columns}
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
