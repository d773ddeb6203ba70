"""Parse a run of many JSON objects at once with Arrow, if that gives what Python's parser would.

A kernel finds where each object starts and ends. It also measures the nesting and the variety of
names, since either could make Arrow's table far larger than the text.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json as arrow_json

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels.compiling import kernel
from aanspark.base.kernels.intrinsics import PADDING, lowest_bit, places_of
from aanspark.corpus.fields import Real, Whole
from aanspark.corpus.formats.arrow_records import NoText, documents, flat, text_column
from aanspark.corpus.formats.raw import RawText

LEAST_OBJECTS = 200
"""Python's parser is as fast for fewer objects, which are then long ones."""
_DEEPEST, _MOST_NAMES, _EXACT_FLOATS = 12, 300, 2.0**53
_NEWLINE, _SPACE, _QUOTE, _COMMA, _COLON, _BACKSLASH = b'\n ",:\\'
_BRACE, _CLOSING_BRACE, _BRACKET, _CLOSING_BRACKET = b"{}[]"


class Run(NamedTuple):
    """The whole objects at the start of some text, with an entry in each array for each."""

    data: bytes
    starts: Positions
    ends: Positions
    lines: Positions
    """The number of line ends before each object."""
    commas: Positions
    """The position of the comma that follows each object but the last, in an array."""
    is_tame: bool
    """Whether the objects are shallow and alike enough to make a table."""


def run_at_start(data: bytes, in_array: bool) -> Run:
    """Find the whole objects that stand in a row at the start of `data`.

    >>> run_at_start(b'{"a": "}"},\\n {"b": [{}]}, {"c": ', in_array=True).ends.tolist()
    [10, 24]
    """
    rows, is_tame = _objects(np.frombuffer(data + PADDING, np.uint8), in_array)
    starts, ends, lines, commas = rows.T
    return Run(data, starts, ends, lines, commas[1:], is_tame)


@kernel
def _objects(data: Bytes, in_array: bool) -> tuple[Positions, bool]:
    """Return each object's start, end, line and preceding comma, and whether all are tame."""
    size = len(data) - len(PADDING)
    rows = np.empty((size // 2 + 1, 4), np.int64)
    is_seen, paths = np.zeros(1 << 16, np.bool_), np.zeros(_DEEPEST + 2, np.int64)
    count = at = depth = line = deepest = names = string_start = string_end = 0
    comma = -1
    while at < size:
        byte = data[np.uint64(at)]
        if byte <= _SPACE:
            line += byte == _NEWLINE
        elif depth == 0:
            if byte == _COMMA and in_array and count and comma < 0:
                comma = at
            elif byte == _BRACE and not (in_array and count and comma < 0):
                rows[count, 0], rows[count, 2], rows[count, 3] = at, line, comma
                depth, comma = 1, -1
            else:
                break
        elif byte == _QUOTE:
            string_start = at = at + 1
            while at < size:
                marks = places_of(data, at, _QUOTE) | places_of(data, at, _BACKSLASH)
                marks |= places_of(data, at, _NEWLINE)
                at += lowest_bit(marks)
                if marks and data[at] == _QUOTE:
                    break
                if marks:
                    line += data[at] == _NEWLINE
                    at += 1 + (data[at] == _BACKSLASH)
            string_end = at
        elif byte == _COLON and depth <= _DEEPEST:
            code = paths[depth - 1]
            for place in range(string_start, string_end):
                code = (code * 31 + data[np.uint64(place)]) & 0xFFFFFFFF
            paths[depth], slot = code + 1, (code ^ code >> 16) & 0xFFFF
            names += not is_seen[slot]
            is_seen[slot] = True
        elif byte in (_BRACE, _BRACKET):
            depth += 1
            deepest = max(deepest, depth)
            if depth <= _DEEPEST:
                paths[depth] = paths[depth - 1]
        elif byte in (_CLOSING_BRACE, _CLOSING_BRACKET):
            depth -= 1
            if depth == 0:
                rows[count, 1] = at + 1
                count += 1
        at += 1
    return rows[:count].copy(), deepest <= _DEEPEST and names <= _MOST_NAMES


class RunParser:
    """Parses the runs of one file. It remembers which texts Arrow has taken for times."""

    def __init__(self, field: str) -> None:
        self._field, self._schema = field, pa.schema([])

    def documents(
        self, run: Run, lines: Positions, positions: Positions, shared: dict[str, Any] | None = None
    ) -> RawText | None:
        """Return the run's documents, or None if Python must parse it, as when one is faulty.

        Each document gets the `shared` fields, unless it has its own.
        """
        if len(run.starts) < LEAST_OBJECTS or not run.is_tame:
            return None
        data = np.frombuffer(run.data, np.uint8)[: run.ends[-1]]
        if run.commas[0] >= 0:
            data = data.copy()
            data[run.commas] = _NEWLINE
        with suppress(pa.ArrowException, NoText, ValueError, OverflowError):
            table = self._table(data)
            if len(table) == len(lines) and self._is_exact(table):
                for name, value in (shared or {}).items():
                    if isinstance(value, Whole | Real):
                        value = int(value) if isinstance(value, Whole) else float(value)
                    if name not in table.column_names:
                        table = table.append_column(name, pa.repeat(value, len(table)))
                    elif table[name].null_count:
                        return None
                text = documents(table, self._field, lines, positions)
                return None if text.malformed else text
        return None

    def _table(self, data: Bytes) -> pa.Table:
        def parsed() -> pa.Table:
            return arrow_json.read_json(
                pa.BufferReader(pa.py_buffer(data)),
                arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                arrow_json.ParseOptions(self._schema or None),
            )

        table = parsed()
        if timed := [field for field in table.schema if "timestamp[" in str(field.type)]:
            as_written = {field.name: _without_times(field.type) for field in timed}
            self._schema = pa.schema({f.name: f.type for f in self._schema} | as_written)
            table = parsed()
        return flat(table)

    def _is_exact(self, table: pa.Table) -> bool:
        """Return whether every object has its text, and no long number has been rounded."""
        name, _ = text_column(table.slice(0, 0), self._field)
        if table[name].null_count or len({*table.column_names}) < table.num_columns:
            return False
        if name != self._field and text_column(table, self._field)[1].null_count:
            return False
        floats = (column for column in table.columns if pa.types.is_floating(column.type))
        return all((pc.max(pc.abs(column)).as_py() or 0) < _EXACT_FLOATS for column in floats)


def _without_times(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_times(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_times(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind
