"""Parquet. Each row is a document, and its other columns are its metadata."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.corpus import lines
from aanspark.corpus.formats.raw import RawText, Record, no_text_field
from aanspark.corpus.source import Source
from aanspark.errors import InputError
from aanspark.io import compression


@contextmanager
def open_parquet(source: Source) -> Iterator[pq.ParquetFile]:
    """The file, checked to have the text column."""
    location, field = source.file.location, source.reading.text_field
    with ExitStack() as stack:
        try:
            if source.compressed:  # Parquet is read from its end.
                stream = stack.enter_context(tempfile.TemporaryFile())
                stream.writelines(compression.chunks(location, source.compression, 1 << 20))
            else:
                stream = stack.enter_context(location.open())
            file = pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            schema = file.schema_arrow
            if schema.names.count(field) != 1:
                raise InputError(f"{location}: {no_text_field('column', field, schema.names)}.")
            kind = schema.field(field).type
            kind = kind.value_type if pa.types.is_dictionary(kind) else kind
            if not str(kind).removeprefix("large_").startswith(("string", "binary", "null")):
                raise InputError(
                    f"{location}: the column {field!r} holds {kind}, not text. "
                    "Choose another with reading.text_field."
                )
            yield file
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"{location}: cannot read this Parquet file ({str(error).strip()}). "
                "If it is truncated or damaged, copy or download it again."
            ) from None


def parquet_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """A range holds the row groups that would start in it if all rows were of one size."""
    with open_parquet(source) as file:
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
            # A dictionary can make long texts look small, hence the ceiling.
            size = group.num_rows * lines.BLOCK_BYTES // max(group.total_byte_size, 1)
            for batch in file.iter_batches(min(size + 1, 1024), [index], columns, False):
                texts = batch.column(field).cast(pa.large_binary()).to_pylist()
                yield _rows(texts, _metadata(batch.drop_columns(field)), number, row)
                number, row = number + len(batch), row + len(batch)


def _stored_as(kind: pa.DataType) -> pa.DataType | None:
    """The type that a scalar is read in. Text stays bytes, since it may not be valid."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if "string" in str(kind).partition("<")[0]:
        return pa.large_binary()
    if pa.types.is_temporal(kind):
        return pa.string()
    return kind if pa.types.is_primitive(kind) or pa.types.is_decimal(kind) else None


def _metadata(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    table = pa.Table.from_batches([batch])
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = {
        name: column.cast(kind).to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if (kind := _stored_as(column.type))
    }
    return [{name: values[row] for name, values in columns.items()} for row in range(len(batch))]


def _rows(
    texts: list[bytes | None], fields: list[dict[str, Any]], number: int, row: int
) -> RawText:
    records, malformed = [], []
    for i, text in enumerate(texts):
        if text is None:
            continue
        try:
            if len(text) > lines.MAX_LINE_BYTES:
                malformed.append((number + i + 1, "the text is longer than 256 MB"))
            elif text.isascii() or text.decode():
                place = (row + i) * lines.MAX_LINE_BYTES
                records.append(Record(text, fields[i], number + i + 1, place))
        except UnicodeDecodeError:
            malformed.append((number + i + 1, "the text is not UTF-8, as Parquet requires"))
    return RawText.of(records, number + len(texts), malformed)


def rows_before(source: Source, start: int) -> int:
    with open_parquet(source) as file:
        rows, total = 0, max(file.metadata.num_rows, 1)
        for index in range(file.num_row_groups):
            if rows * source.file.size // total < start:
                rows += file.metadata.row_group(index).num_rows
        return rows
