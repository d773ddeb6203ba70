"""How a table of the study folder is declared."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class Table:
    stage: str
    about: str
    """The table's entry in the manual: what a row is, and what is not plain from the columns."""
    schema: pa.Schema


def table(stage: str, about: str, /, **columns: pa.DataType) -> Table:
    return Table(stage, about, pa.schema(columns.items()))


TEXT, ID, COUNT, REAL, FLAG = pa.string(), pa.int32(), pa.int64(), pa.float64(), pa.bool_()
SUMS = {"count": COUNT, "sentences": COUNT, "documents": COUNT}


def pattern_schema(slots: tuple[str, ...]) -> pa.Schema:
    return pa.schema((dict.fromkeys(slots, TEXT) | SUMS).items())
