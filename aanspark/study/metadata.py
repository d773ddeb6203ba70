"""From the fields of records that may all differ to the columns of one table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_CHARACTERS, MAX_NAME_CHARACTERS, MAX_FIELDS = 500, 100, 200
_DEEPEST = 4

FLAG, WHOLE, REAL, TEXT = "flag", "whole", "real", "text"
_TYPES = {FLAG: pa.bool_(), WHOLE: pa.int64(), REAL: pa.float64(), TEXT: pa.string()}


class Whole(str):
    """A number as it was written, which loses no digit."""


class Real(str):
    pass


_KINDS = {str: TEXT, bytes: TEXT, bool: FLAG, Whole: WHOLE, int: WHOLE}
_KINDS |= {Real: REAL, float: REAL, Decimal: REAL}

Usage = Counter[tuple[str, str]]
"""How many documents have a field of each name and kind."""


def packed(records: Iterable[dict[str, Any]]) -> pa.Array:
    """For each record a list of its scalars, each with a `name`, a `kind` and a `value` as text."""
    offsets, found = [0], list[tuple[str, str, str]]()
    for record in records:
        found += _distinct(list(_scalars(record, "", _DEEPEST))[:MAX_FIELDS])
        offsets.append(len(found))
    columns = [pa.array([field[place] for field in found], pa.string()) for place in range(3)]
    fields = pa.StructArray.from_arrays(columns, ["name", "kind", "value"])
    return pa.LargeListArray.from_arrays(pa.array(offsets, pa.int64()), fields)


def _scalars(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str, str]]:
    for key, value in record.items():
        kind = _KINDS.get(type(value))
        if kind and value == value:  # NaN is how some tools write a missing value.
            text = value.decode(errors="replace") if type(value) is bytes else str(value)
            if kind == WHOLE and len(text) > 18 and not (len(text) < 21 and abs(int(text)) < 2**63):
                kind = TEXT
            elif kind == FLAG:
                text = text.lower()
            elif len(text) > MAX_CHARACTERS:
                kind = TEXT
            name = _storable(prefix + key.strip(), MAX_NAME_CHARACTERS) or "field"
            yield name, kind, _storable(text, MAX_CHARACTERS)
        elif type(value) is dict and depth:
            yield from _scalars(value, f"{prefix}{key}.", depth - 1)


def _storable(text: str, limit: int) -> str:
    """JSON can hold half of a surrogate pair, and Parquet cannot."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return text if text.isascii() else text.encode(errors="replace").decode()


def _distinct(fields: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    if len({name.lower() for name, _, _ in fields}) == len(fields):
        return fields
    taken: set[str] = set()
    return [(_free(name, taken), kind, value) for name, kind, value in fields]


def _free(name: str, taken: set[str]) -> str:
    """Spark and DuckDB ignore the letter case of a column's name."""
    free, number = name, 1
    while free.lower() in taken:
        free = f"{name}_{(number := number + 1)}"
    taken.add(free.lower())
    return free


def usage(fields: pa.Array) -> Usage:
    """Of the commonest fields only, in case every record has names of its own."""
    rows = pa.Table.from_struct_array(fields.flatten()).group_by(
        ["name", "kind"], use_threads=False
    )
    order = [("count_all", "descending"), ("name", "ascending"), ("kind", "ascending")]
    counts = rows.aggregate([([], "count_all")]).sort_by(order)[: 20 * MAX_FIELDS]
    return Counter({(row["name"], row["kind"]): row["count_all"] for row in counts.to_pylist()})


class Column(NamedTuple):
    name: str
    type: pa.DataType
    spellings: list[str]
    """The names of the fields that fill it, which differ in letter case alone."""


def columns_for(used: Usage, ours: Collection[str]) -> list[Column]:
    """In order of name. A field with values of several types is text, unless all are numbers."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    kinds: dict[str, set[str]] = defaultdict(set)
    for (name, kind), count in sorted(used.items()):
        spellings[name.lower()][name] += count
        kinds[name.lower()].add(kind)
    keys = sorted(sorted(spellings, key=lambda key: (-spellings[key].total(), key))[:MAX_FIELDS])
    taken, columns = {*ours, *keys}, []
    for key in keys:
        name = spellings[key].most_common(1)[0][0]
        kind = min(kinds[key]) if len(kinds[key]) == 1 or kinds[key] == {REAL, WHOLE} else TEXT
        own = _free(f"{name}_field", taken) if key in ours else name
        columns.append(Column(own, _TYPES[kind], list(spellings[key])))
    return columns


def filled(columns: list[Column], fields: pa.Array) -> dict[str, pa.Array]:
    flat, owners = fields.flatten(), pc.list_parent_indices(fields).to_numpy()
    spellings = [(name, place) for place, c in enumerate(columns) for name in c.spellings]
    known = pc.index_in(flat.field("name"), pa.array([name for name, _ in spellings], pa.string()))
    places = np.array([*(place for _, place in spellings), -1])[known.fill_null(-1).to_numpy()]
    result = {}
    for place, column in enumerate(columns):
        rows, own = np.full(len(fields), -1), np.flatnonzero(places == place)
        rows[owners[own]] = own
        values = flat.field("value").take(pa.array(rows, mask=rows < 0))
        result[column.name] = values.cast(column.type)
    return result
