"""Make documents of the rows of an Arrow table, a column at a time.

Parquet and Arrow files are read this way, and so are JSON and CSV wherever Arrow can parse them.
The result is what `records.text_of` and `RawText.of` give row by row, several times as fast.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, flags, numbers
from aanspark.corpus import lines
from aanspark.corpus.fields import packed_columns
from aanspark.corpus.formats.raw import RawText
from aanspark.corpus.formats.records import are_tokens, may_be_tokens
from aanspark.study.metadata import MAX_CHARACTERS

_BYTES = pa.large_binary()
_NOTHING, _SPACE, _BLANK_LINE = (pa.scalar(text, _BYTES) for text in (b"", b" ", b"\n\n"))


class NoText(Exception):
    """The text field is missing or, if `kind` is given, holds values of that type."""

    def __init__(self, kind: pa.DataType | None = None) -> None:
        self.kind = kind


def flat(table: pa.Table) -> pa.Table:
    """Turn nested structs into columns with dotted names."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Yield each way to cut a dotted path into a first name, which may hold dots, and the rest."""
    yield path, ""
    for dot in re.finditer(r"\.", path):
        yield path[: dot.start()], path[dot.end() :]


def text_column(table: pa.Table, field: str) -> tuple[str, pa.Array]:
    """Return the name of the flat table's column that holds the text, and each row's text."""
    for name, rest in _splits(field):
        if table.column_names.count(name) == 1:
            return name, _joined(table[name].combine_chunks(), rest, field)
    raise NoText


def _joined(values: pa.Array, path: str, field: str) -> pa.Array:
    """Return the text at `path` within each value. The items of lists are joined."""
    kind = values.type
    if pa.types.is_struct(kind):
        for name, rest in _splits(path):
            if (index := kind.get_field_index(name)) >= 0:
                return _joined(pc.struct_field(values, index), rest, field)
        raise NoText
    if _is_list(kind):
        items = _joined(pc.list_flatten(values), path, field)
        is_text = flags(items.is_valid())
        rows = np.repeat(np.arange(len(values)), numbers(pc.list_value_length(values).fill_null(0)))
        rows, items = rows[is_text], items.drop_null()
        sizes = np.bincount(rows, minlength=len(values))
        lists = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(sizes)), items)
        if _is_list(kind.value_type) or not may_be_tokens(field, has_fields=bool(path)):
            return pc.binary_join(lists, _BLANK_LINE)
        spaced = np.bincount(rows[flags(pc.match_substring(items, " "))], minlength=len(values))
        return pc.binary_join(lists, pc.if_else(are_tokens(sizes, spaced), _SPACE, _BLANK_LINE))
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if path and not pa.types.is_null(kind):
        raise NoText
    if not str(kind).removeprefix("large_").startswith(("string", "binary", "null")):
        raise NoText(kind)
    return values.cast(_BYTES)


def stored_as(kind: pa.DataType) -> pa.DataType | None:
    """Return the type in which to read a metadata column, or None to skip the column.

    Text is read as bytes, since it may not be valid UTF-8.
    """
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if "string" in str(kind).partition("<")[0]:
        return _BYTES
    if pa.types.is_temporal(kind):
        return pa.string()
    return kind if pa.types.is_primitive(kind) or pa.types.is_decimal(kind) else None


def _metadata(table: pa.Table, rows: int) -> pa.Array:
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if kind := stored_as(column.type):
            values = column.cast(kind)
            if kind == _BYTES and pc.max(pc.binary_length(values)).as_py() > 4 * MAX_CHARACTERS:
                values = pc.binary_slice(values, 0, 4 * MAX_CHARACTERS + 4)  # To save memory.
            columns[name] = values.combine_chunks()
    return packed_columns(columns, rows)


def documents(
    table: pa.Table, field: str, numbers_of_lines: Positions, positions: Positions
) -> RawText:
    """Return a document for each row that has a text. The two arrays have an entry for each row."""
    table = flat(table)
    name, texts = text_column(table, field)
    others = table.drop_columns(name)
    others = others.select([i for i, c in enumerate(others.columns) if c.null_count < len(c)])
    fields, keep = _metadata(others, len(table)), flags(texts.is_valid())
    malformed = [(int(numbers_of_lines[row]), reason) for row, reason in _faults(texts, keep)]
    lines_read = int(numbers_of_lines[-1]) if len(table) else 0
    if not keep.all():
        texts, fields = texts.filter(keep), fields.filter(keep)
    if not len(texts):
        return RawText.of([], lines_read, malformed)
    _, offsets, data = pc.binary_join_element_wise(texts, _NOTHING, _BLANK_LINE).buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1)
    places = numbers_of_lines[keep], positions[keep]
    return RawText(
        data[: starts[-1]].to_pybytes(), starts[:-1], *places, lines_read, malformed, fields
    )


def _faults(texts: pa.Array, keep: np.ndarray) -> Iterator[tuple[int, str]]:
    """Yield the row and the fault of each text that cannot be read, and clear its `keep`."""
    try:
        texts.cast(pa.large_string())
        if texts.nbytes <= lines.MAX_LINE_BYTES:
            return
    except pa.ArrowInvalid:
        pass
    for row, text in enumerate(texts.fill_null(_NOTHING).to_pylist()):
        if len(text) > lines.MAX_LINE_BYTES:
            keep[row] = False
            yield row, "the text is longer than 256 MB"
        elif text.decode(errors="ignore").encode() != text:
            keep[row] = False
            yield row, "the text is not UTF-8, as this format requires"
