"""Turn the documents' metadata, whose fields may differ from record to record, into columns.

The columns are not known until the whole corpus has been read, so there are four steps:

1. `packed` stores each record's fields as a list of names, kinds and values.
2. `usage` counts the names and kinds in each shard, and the caller adds the counts up.
3. `columns_for` chooses the columns and their types from those counts.
4. `filled` makes the columns from the packed fields.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_CHARACTERS, MAX_NAME_CHARACTERS, MAX_FIELDS = 500, 100, 200
_DEEPEST = 4
"""How many levels of nested records are read. A nested field is named like `author.name`."""

FLAG, WHOLE, REAL, TEXT = "flag", "whole", "real", "text"
_TYPES = {FLAG: pa.bool_(), WHOLE: pa.int64(), REAL: pa.float64(), TEXT: pa.string()}


class Whole(str):
    """A whole number, kept as the text that was written so that it loses no digit."""


class Real(str):
    """A number with a fraction or an exponent, kept as the text that was written."""


_KINDS = {str: TEXT, bytes: TEXT, bool: FLAG, Whole: WHOLE, int: WHOLE}
_KINDS |= {Real: REAL, float: REAL, Decimal: REAL}

Usage = Counter[tuple[str, str]]
"""How many documents have a field of each name and kind."""


def packed(records: Iterable[dict[str, Any]]) -> pa.Array:
    """Return a list of fields for each record. Each has a `name`, a `kind` and a text `value`."""
    offsets = [0]
    scalars: list[tuple[str, str, str]] = []
    for record in records:
        scalars += _distinct(list(_scalars(record, "", _DEEPEST))[:MAX_FIELDS])
        offsets.append(len(scalars))
    columns = [pa.array([field[place] for field in scalars], pa.string()) for place in range(3)]
    fields = pa.StructArray.from_arrays(columns, ["name", "kind", "value"])
    return pa.LargeListArray.from_arrays(pa.array(offsets, pa.int64()), fields)


def _scalars(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str, str]]:
    """Yield the name, kind and text of each scalar in a record. Lists and nulls are skipped."""
    for key, value in record.items():
        kind = _KINDS.get(type(value))
        if kind and value == value:  # NaN is how some tools write a missing value.
            text = value.decode(errors="replace") if type(value) is bytes else str(value)
            if kind == WHOLE and len(text) > 18 and not (len(text) < 21 and abs(int(text)) < 2**63):
                kind = TEXT  # The number does not fit in 64 bits.
            elif kind == FLAG:
                text = text.lower()
            elif len(text) > MAX_CHARACTERS:
                kind = TEXT
            name = _storable(prefix + key.strip(), MAX_NAME_CHARACTERS) or "field"
            yield name, kind, _storable(text, MAX_CHARACTERS)
        elif type(value) is dict and depth:
            yield from _scalars(value, f"{prefix}{key}.", depth - 1)


def _storable(text: str, limit: int) -> str:
    """Cut text to a limit, and replace half surrogate pairs, which only JSON can hold."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text if text.isascii() else text.encode(errors="replace").decode()


def _distinct(fields: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Number the names of a record that differ only in letter case, to make them distinct."""
    if len({name.lower() for name, _, _ in fields}) == len(fields):
        return fields
    taken: set[str] = set()
    return [(_free(name, taken), kind, value) for name, kind, value in fields]


def _free(name: str, taken: set[str]) -> str:
    """Return the name, with a number if it is taken, and add it to `taken`.

    Letter case does not count, since Spark and DuckDB ignore it in the names of columns.
    """
    free_name, number = name, 1
    while free_name.lower() in taken:
        number += 1
        free_name = f"{name}_{number}"
    taken.add(free_name.lower())
    return free_name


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
        column_name = _free(f"{name}_field", taken) if key in reserved else name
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
