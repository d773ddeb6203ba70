"""Read Parquet files. Each row is a document, and its other columns are its metadata."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files import compression
from aanspark.base.files.archives import ArchiveMember
from aanspark.base.files.failures import raise_if_refused
from aanspark.corpus import lines
from aanspark.corpus.fields import packed_columns
from aanspark.corpus.formats.raw import RawText
from aanspark.corpus.formats.records import no_text_field
from aanspark.corpus.source import Source
from aanspark.study.metadata import MAX_CHARACTERS

_BATCH_BYTES = 16 << 20
_MAX_MEMBER_BYTES = 1 << 30


def checked(source: Source, head: str, head_is_all: bool) -> Source:
    """Refuse a file that is damaged or lacks the text column."""
    if not source.compressed:  # Opening a compressed one would decompress it all.
        with open_parquet(source):
            pass
    return source


@contextmanager
def open_parquet(source: Source) -> Iterator[tuple[pq.ParquetFile, Any]]:
    """Open the file, check that it has the text column, and yield it with its underlying stream."""
    location, field = source.file.location, source.reading.text_field
    with ExitStack() as stack:
        try:
            if source.compressed:  # Parquet is read from its end.
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.writelines(compression.chunks(location, source.compression, 1 << 20))
            elif isinstance(location, ArchiveMember):
                if location.size > _MAX_MEMBER_BYTES:
                    raise InputError(f"{location}: this Parquet file is over 1 GB. Unpack it.")
                stream = pa.BufferReader(b"".join(compression.chunks(location, None, 1 << 20)))
            else:
                stream = stack.enter_context(location.open())
            file = pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            schema = _flat(file.schema_arrow.empty_table()).schema
            if schema.names.count(field) != 1:
                raise InputError(f"{location}: {no_text_field('column', field, _sizes(file))}.")
            kind = schema.field(field).type
            kind = kind.value_type if pa.types.is_dictionary(kind) else kind
            if not str(kind).removeprefix("large_").startswith(("string", "binary", "null")):
                raise InputError(
                    f"{location}: the column {field!r} holds {kind}, not text. "
                    "Choose another with reading.text_field."
                )
            yield file, stream
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise_if_refused(error, location)
            raise InputError(
                f"{location}: cannot read this Parquet file ({str(error).strip()}). "
                "If it is truncated or damaged, copy or download it again."
            ) from None


def _flat(table: pa.Table) -> pa.Table:
    """Turn nested structs into columns with dotted names."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def _sizes(file: pq.ParquetFile) -> dict[str, int]:
    """Return the bytes of text in each column of the first row group."""
    sizes = dict.fromkeys(_flat(file.schema_arrow.empty_table()).column_names, 0)
    for chunk in _strings(file, 0) if file.num_row_groups else ():
        if chunk.path_in_schema in sizes:
            sizes[chunk.path_in_schema] = chunk.total_uncompressed_size
    return sizes


def _strings(file: pq.ParquetFile, index: int) -> list[pq.ColumnChunkMetaData]:
    """Return the metadata of the string and binary columns of one row group."""
    group = file.metadata.row_group(index)
    chunks = map(group.column, range(group.num_columns))
    return [chunk for chunk in chunks if chunk.physical_type.endswith("BYTE_ARRAY")]


def _batch_rows(file: pq.ParquetFile, stream: Any, index: int) -> int:
    """Return how many rows of a row group can be read at once within `_BATCH_BYTES`.

    Stored sizes are not enough to go by, because a dictionary stores a long value once even if it
    fills every row. The longest such values therefore set the limit.
    """
    group, bytes_per_row = file.metadata.row_group(index), 1
    rows = min(group.num_rows * lines.BLOCK_BYTES // max(group.total_byte_size, 1) + 1, 1024)
    for chunk in _strings(file, index):
        name, size = chunk.path_in_schema, chunk.total_uncompressed_size
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # Only reading shows how long its values are.
            bytes_per_row += min(size, _BATCH_BYTES // 16)
        elif chunk.has_dictionary_page and size * rows > _BATCH_BYTES // 16:
            coded = pq.ParquetFile(
                stream, metadata=file.metadata, read_dictionary=[name], buffer_size=1 << 20,
                pre_buffer=False,
            )  # fmt: skip
            for batch in islice(coded.iter_batches(1, [index], [name], False), 1):
                for column in _flat(pa.Table.from_batches([batch])).columns:
                    if pa.types.is_dictionary(column.type):
                        bytes_per_row += (
                            pc.max(pc.binary_length(column.chunk(0).dictionary)).as_py() or 0
                        )
    return max(min(rows, _BATCH_BYTES // bytes_per_row), 1)


def parquet_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents of the row groups in a byte range.

    A row group belongs to the range in which it would start if all the rows were of equal size.
    """
    with open_parquet(source) as (file, stream):
        field, rows_before, number = source.reading.text_field, 0, 0
        columns = [
            column.name
            for column in file.schema_arrow
            if column.name == field or pa.types.is_struct(column.type) or _stored_as(column.type)
        ]
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            place = rows_before * source.file.size // max(file.metadata.num_rows, 1)
            row, rows_before = rows_before, rows_before + group.num_rows
            if place < start or (end is not None and place >= end):
                continue
            for batch in file.iter_batches(
                _batch_rows(file, stream, index), [index], columns, False
            ):
                table = _flat(pa.Table.from_batches([batch]))
                texts = table[field].cast(pa.large_binary()).to_pylist()
                yield _rows(texts, _metadata(table.drop_columns(field), len(batch)), number, row)
                number, row = number + len(batch), row + len(batch)


def _stored_as(kind: pa.DataType) -> pa.DataType | None:
    """Return the type in which to read a metadata column, or None to skip the column.

    Text is read as bytes, since it may not be valid UTF-8.
    """
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if "string" in str(kind).partition("<")[0]:
        return pa.large_binary()
    if pa.types.is_temporal(kind):
        return pa.string()
    return kind if pa.types.is_primitive(kind) or pa.types.is_decimal(kind) else None


def _metadata(table: pa.Table, rows: int) -> pa.Array:
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if kind := _stored_as(column.type):
            values = column.cast(kind)
            if kind == pa.large_binary():  # Cut long values early, to save memory.
                values = pc.binary_slice(values, 0, 4 * MAX_CHARACTERS + 4)
            columns[name] = values.combine_chunks()
    return packed_columns(columns, rows)


def _rows(
    texts: list[bytes | None], fields: pa.Array, rows_in_range: int, rows_in_file: int
) -> RawText:
    """Make documents of a batch of rows. The two counts are of the rows that come before it."""
    kept_rows, kept_texts, malformed = [], [], []
    for i, text in enumerate(texts):
        if text is None:
            continue
        try:
            if len(text) > lines.MAX_LINE_BYTES:
                malformed.append((rows_in_range + i + 1, "the text is longer than 256 MB"))
            elif text.isascii() or text.decode():
                kept_rows.append(i)
                kept_texts.append(text)
        except UnicodeDecodeError:
            malformed.append((rows_in_range + i + 1, "the text is not UTF-8, as Parquet requires"))
    rows = np.array(kept_rows, np.int64)
    places = rows_in_range + rows + 1, (rows_in_file + rows) * lines.MAX_LINE_BYTES
    lines_read = rows_in_range + len(texts)
    return RawText.of_columns(kept_texts, fields.take(rows), *places, lines_read, malformed)


def rows_before(source: Source, start: int) -> int:
    """Return the number of rows that belong to the ranges before the byte position `start`."""
    with open_parquet(source) as (file, _):
        rows, total = 0, max(file.metadata.num_rows, 1)
        for index in range(file.num_row_groups):
            if rows * source.file.size // total < start:
                rows += file.metadata.row_group(index).num_rows
        return rows
