"""Pack the metadata of many documents at once, in the form in which shards store it.

Each document gets a list of fields, and each field has a `name`, a `kind` and its `value` as text.
`aanspark.study.metadata` later makes columns of them. A short post may have as many fields as
words, so the work is done on whole arrays. Only the rare field that needs care is handled alone.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, flags, numbers, replaced, strings
from aanspark.base.wording import shortened
from aanspark.study import metadata
from aanspark.study.metadata import MAX_CHARACTERS, MAX_FIELDS, MAX_NAME_CHARACTERS, free_name

_DEEPEST = 4
"""How many levels of nested records are read. A nested field is named like `author.name`."""
_SURE_DIGITS = 18
"""A whole number of up to this many digits always fits in 64 bits."""

_KIND_NAMES = pa.array([metadata.FLAG, metadata.WHOLE, metadata.REAL, metadata.TEXT])
_FLAG, _WHOLE, _REAL, _TEXT, _NESTED, _SKIPPED = range(6)
_FIELD = pa.struct([(name, pa.string()) for name in ("name", "kind", "value")])

NO_RECORDS = pa.array([], pa.large_list(_FIELD))
EMPTY_RECORD = pa.array([[]], pa.large_list(_FIELD))


class Whole(str):
    """A whole number, kept as the text that was written so that it loses no digit."""

    __slots__ = ()


class Real(str):
    """A number with a fraction or an exponent, kept as the text that was written."""

    __slots__ = ()


_KIND_OF_TYPE = {bool: _FLAG, Whole: _WHOLE, int: _WHOLE, Real: _REAL, float: _REAL}
_KIND_OF_TYPE |= {str: _TEXT, dict: _NESTED}


class _Scalars(NamedTuple):
    """The fields of some records, in order. Each array has an entry for each field."""

    record: Positions
    name: Positions
    """An index into a list of names that is kept beside this."""
    kind: np.ndarray
    text: pa.Array

    def at(self, keep: np.ndarray) -> "_Scalars":
        if keep.all():
            return self
        return _Scalars(self.record[keep], self.name[keep], self.kind[keep], self.text.filter(keep))


def empty_records(count: int) -> pa.Array:
    """Return the packed metadata of this many documents that have no fields."""
    return EMPTY_RECORD.take(np.zeros(count, np.int64))


def packed_records(records: Sequence[dict[str, Any]]) -> pa.Array:
    """Return a list of fields for each record. Lists and nulls are skipped.

    >>> packed_records([{"author": {"age": 40}, "tags": []}, {}]).to_pylist()
    [[{'name': 'author.age', 'kind': 'whole', 'value': '40'}], []]
    """
    sizes, keys = list(map(len, records)), list(chain.from_iterable(records))
    values = list(chain.from_iterable(map(dict.values, records)))
    if not values:
        return empty_records(len(records))
    kinds = _kinds_of(values)
    if (kinds == _NESTED).any():
        flat_records = [list(_flattened(record, "", _DEEPEST)) for record in records]
        sizes, items = list(map(len, flat_records)), list(chain.from_iterable(flat_records))
        keys, values = [key for key, _ in items], [value for _, value in items]
        kinds = _kinds_of(values)
    number_of_key = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    is_scalar = kinds <= _TEXT
    # Encoding replaces half surrogate pairs, which only JSON can hold.
    texts = map(str, compress(values, is_scalar.tolist()))
    encoded = list(map(str.encode, texts, repeat("utf-8"), repeat("replace")))
    scalars = _Scalars(
        np.repeat(np.arange(len(records)), sizes)[is_scalar],
        np.fromiter(map(number_of_key.__getitem__, keys), np.int64, len(keys))[is_scalar],
        kinds[is_scalar],
        pa.array(encoded, pa.binary()).view(pa.string()),
    )
    return _as_lists(scalars, list(number_of_key), len(records))


def packed_columns(columns: Mapping[str, pa.Array], rows: int) -> pa.Array:
    """Return what `packed_records` would for the rows of these columns.

    A column may hold truth values, numbers, or bytes that are meant as UTF-8.
    """
    if not columns:
        return empty_records(rows)
    kinds, texts = zip(*map(_kind_and_texts, columns.values()), strict=True)
    is_present = np.column_stack([flags(column.is_valid()) for column in texts])
    record, name = np.nonzero(is_present)
    by_record = pa.concat_arrays(texts).take(name * rows + record)
    return _as_lists(_Scalars(record, name, np.array(kinds)[name], by_record), list(columns), rows)


def _kinds_of(values: list[Any]) -> np.ndarray:
    kinds = map(_KIND_OF_TYPE.get, map(type, values), repeat(_SKIPPED))
    return np.fromiter(kinds, np.int8, len(values))


def _flattened(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if type(value) is dict and depth:
            yield from _flattened(value, f"{prefix}{key}.", depth - 1)
        else:
            yield prefix + key.strip(), value


def _kind_and_texts(column: pa.Array) -> tuple[int, pa.Array]:
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        # Python writes 1.0 where Arrow would write 1, and so agrees with a JSON file of the data.
        values = column.to_pylist()
        return _REAL, pa.array([None if v is None else str(v) for v in values], pa.string())
    if pa.types.is_boolean(column.type) or pa.types.is_integer(column.type):
        return (_FLAG if pa.types.is_boolean(column.type) else _WHOLE), column.cast(pa.string())
    with suppress(pa.ArrowInvalid):
        return _TEXT, column.cast(pa.string())
    mended = [None if v is None else v.decode(errors="replace") for v in column.to_pylist()]
    return _TEXT, pa.array(mended, pa.string())


def _as_lists(scalars: _Scalars, keys: list[str], records: int) -> pa.Array:
    """Apply the limits and the rules on names, and gather each record's fields in a list."""
    # NaN is how some tools write a missing value.
    scalars = scalars.at((scalars.kind != _REAL) | flags(pc.not_equal(scalars.text, "nan")))
    record_starts = np.searchsorted(scalars.record, np.arange(records))
    place_in_record = np.arange(len(scalars.record)) - record_starts[scalars.record]
    scalars = scalars.at(place_in_record < MAX_FIELDS)
    offsets = np.searchsorted(scalars.record, np.arange(records + 1))
    kinds, texts = _within_limits(scalars.kind, scalars.text)
    columns = [_distinct_names(scalars, keys, offsets), _KIND_NAMES.take(kinds), texts]
    fields = pa.StructArray.from_arrays(columns, fields=_FIELD)
    return pa.LargeListArray.from_arrays(offsets, fields)


def _within_limits(kinds: np.ndarray, texts: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Return the kinds and texts as they are stored.

    A long value is shortened, and a number that is too long for its type gets the kind `text`.
    Truth values are written in lower case.
    """
    kinds, sizes = kinds.copy(), numbers(pc.binary_length(texts))
    long_rows = np.flatnonzero(
        (sizes > MAX_CHARACTERS) | (kinds == _WHOLE) & (sizes > _SURE_DIGITS)
    )
    long_values = texts.take(long_rows).to_pylist()
    for row, text in zip(long_rows.tolist(), long_values, strict=True):
        if not (kinds[row] == _WHOLE and len(text) <= 20 and abs(int(text)) < 2**63):
            kinds[row] = _TEXT
    texts = replaced(texts, long_rows, strings([shortened(v, MAX_CHARACTERS) for v in long_values]))
    flag_rows = np.flatnonzero(kinds == _FLAG)
    return kinds, replaced(texts, flag_rows, pc.ascii_lower(texts.take(flag_rows)))


def _distinct_names(scalars: _Scalars, keys: list[str], offsets: Positions) -> pa.Array:
    """Return each field's name. Those of one record that differ only in case are numbered."""
    short_keys = (shortened(key.strip(), MAX_NAME_CHARACTERS) for key in keys)
    spellings = [key.encode(errors="replace").decode() or "field" for key in short_keys]
    names = strings(spellings).take(scalars.name)

    # Give each field one number for its record and its name in lower case. A number that occurs
    # twice shows a record in which two names clash, and only those records are gone through.
    caseless: dict[str, int] = {}
    caseless_ids = np.array([caseless.setdefault(s.lower(), len(caseless)) for s in spellings], int)
    codes = np.sort(scalars.record * len(keys) + caseless_ids[scalars.name])
    clashing_records = np.unique(codes[1:][np.diff(codes) == 0] // max(len(keys), 1))
    rows, free_names = [], []
    for record in clashing_records:
        taken: set[str] = set()
        for row in range(offsets[record], offsets[record + 1]):
            rows.append(row)
            free_names.append(free_name(spellings[scalars.name[row]], taken))
    return replaced(names, np.array(rows), strings(free_names))
