"""Read and write what a study keeps in its folder `gold/`. No stage of the study writes there.

- `pairs.parquet` has every pair of an AAN and a neighbour that was ever exported.
- `entries.parquet` is the ledger, with every row that was ever imported.
- `ratings.parquet` has the prevailing rating for each rater and pair, and marks excluded raters.
- `standard.parquet` has each rated AAN's score, and whether it is in the gold standard.
- `files/` is the archive of the imported files.
"""

import pyarrow as pa

from aanspark.replication.gold.migrations import ADDED_COLUMNS
from aanspark.study.judgements import JudgementFolder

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
_FOLDER = JudgementFolder(FOLDER, SCHEMAS, ADDED_COLUMNS)
place, archive, read, write = _FOLDER.place, _FOLDER.archive, _FOLDER.read, _FOLDER.write
