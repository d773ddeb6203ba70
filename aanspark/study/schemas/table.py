"""How a table of the study folder is declared."""

from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class TableSpec:
    """A table's declaration: the stage that writes it, its description and its columns."""

    stage: str
    about: str
    """The table's entry in the manual: what a row is, and what is not plain from the columns."""
    schema: pa.Schema
    meanings: dict[str, str]
    """What each column holds. Only the main tables have this, and the manual lists them first."""


def table(stage: str, about: str, /, **columns: pa.DataType | tuple[pa.DataType, str]) -> TableSpec:
    """Declare a table, with a keyword argument for each column, in order.

    Each argument is the column's type, or its type and its meaning.
    """
    described = {name: column for name, column in columns.items() if isinstance(column, tuple)}
    types = columns | {name: kind for name, (kind, _) in described.items()}
    meanings = {name: meaning for name, (_, meaning) in described.items()}
    return TableSpec(stage, about, pa.schema(types.items()), meanings)


TEXT, ID, COUNT, REAL, FLAG = pa.string(), pa.int32(), pa.int64(), pa.float64(), pa.bool_()
SUMS = {"count": COUNT, "sentences": COUNT, "documents": COUNT}
"""The counts of a word or phrase: its uses, and the distinct sentences and documents with one."""


def pattern_schema(slots: tuple[str, ...]) -> pa.Schema:
    """Return the columns of the table that counts a pattern with these slots."""
    return pa.schema((dict.fromkeys(slots, TEXT) | SUMS).items())
