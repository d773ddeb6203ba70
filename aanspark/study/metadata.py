"""Turn the documents' metadata, whose fields may differ from record to record, into columns.

The columns are not known until the whole corpus has been read, so there are four steps:

1. `aanspark.corpus.fields` packs each record's fields as a list of names, kinds and values.
2. `usage` counts the names and kinds in each shard, and the caller adds the counts up.
3. `columns_for` chooses the columns and their types from those counts.
4. `filled` makes the columns from the packed fields.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_CHARACTERS, MAX_NAME_CHARACTERS, MAX_FIELDS = 500, 100, 200

FLAG, WHOLE, REAL, TEXT = "flag", "whole", "real", "text"
_TYPES = {FLAG: pa.bool_(), WHOLE: pa.int64(), REAL: pa.float64(), TEXT: pa.string()}

Usage = Counter[tuple[str, str]]
"""How many documents have a field of each name and kind."""


def free_name(name: str, taken: set[str]) -> str:
    """Return the name, with a number if it is taken, and add it to `taken`.

    Letter case does not count, since Spark and DuckDB ignore it in the names of columns.
    """
    candidate, number = name, 1
    while candidate.lower() in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate.lower())
    return candidate


def usage(fields: pa.Array) -> Usage:
    """Count the names and kinds of packed fields.

    Only the commonest are returned, in case every record has names of its own.
    """
    rows = pa.Table.from_struct_array(fields.flatten()).group_by(
        ["name", "kind"], use_threads=False
    )
    order = [("count_all", "descending"), ("name", "ascending"), ("kind", "ascending")]
    counts = rows.aggregate([([], "count_all")]).sort_by(order)[: 20 * MAX_FIELDS]
    return Counter({(row["name"], row["kind"]): row["count_all"] for row in counts.to_pylist()})


class FieldColumn(NamedTuple):
    """A column of the table `documents` that holds a metadata field."""

    name: str
    type: pa.DataType
    spellings: list[str]
    """The names of the fields that fill it, which differ in letter case alone."""


def columns_for(used: Usage, reserved: Collection[str]) -> list[FieldColumn]:
    """Return a column for each of the commonest fields, in order of name.

    A field with values of several kinds is text, unless all are numbers. A field whose name is
    `reserved` for one of our own columns gets the suffix `_field`.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    kinds: dict[str, set[str]] = defaultdict(set)
    for (name, kind), count in sorted(used.items()):
        spellings[name.lower()][name] += count
        kinds[name.lower()].add(kind)
    commonest_first = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    keys = sorted(commonest_first[:MAX_FIELDS])
    taken, columns = {*reserved, *keys}, []
    for key in keys:
        name = spellings[key].most_common(1)[0][0]
        if len(kinds[key]) == 1:
            [kind] = kinds[key]
        else:
            kind = REAL if kinds[key] == {REAL, WHOLE} else TEXT
        column_name = free_name(f"{name}_field", taken) if key in reserved else name
        columns.append(FieldColumn(column_name, _TYPES[kind], list(spellings[key])))
    return columns


def filled(columns: list[FieldColumn], fields: pa.Array) -> dict[str, pa.Array]:
    """Return these columns' values by name, with a row for each record of packed `fields`."""
    scalars, record_of_scalar = fields.flatten(), pc.list_parent_indices(fields).to_numpy()
    spellings = [name for column in columns for name in column.spellings]
    column_of_spelling = [place for place, column in enumerate(columns) for _ in column.spellings]
    spelling_of_scalar = pc.index_in(scalars.field("name"), pa.array(spellings, pa.string()))
    # A trailing -1 is appended, so that a scalar with no column (index -1) maps to -1.
    column_of_scalar = np.array([*column_of_spelling, -1])[
        spelling_of_scalar.fill_null(-1).to_numpy()
    ]
    arrays = {}
    for place, column in enumerate(columns):
        in_column = np.flatnonzero(column_of_scalar == place)
        scalar_of_record = np.full(len(fields), -1)
        scalar_of_record[record_of_scalar[in_column]] = in_column
        values = scalars.field("value").take(pa.array(scalar_of_record, mask=scalar_of_record < 0))
        arrays[column.name] = values.cast(column.type)
    return arrays
