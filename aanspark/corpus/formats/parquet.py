"""Read Parquet files. Each row is a document, and its other columns are its metadata."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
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
from aanspark.corpus.formats.arrow_records import NoText, documents, flat, stored_as, text_column
from aanspark.corpus.formats.raw import RawText
from aanspark.corpus.formats.records import no_text_field, place_of, text_sizes
from aanspark.corpus.source import Source

_BATCH_BYTES = 16 << 20
_MAX_MEMBER_BYTES = 1 << 30


def checked(source: Source, head: str, head_is_all: bool) -> Source:
    """Refuse a file that is damaged or lacks the text column."""
    if not source.compressed:  # Opening a compressed one would decompress it all.
        with open_parquet(source):
            pass
    return source


def seekable_file(source: Source, stack: ExitStack) -> Any:
    """Open a file's content so that it can be read from its end. The `stack` closes it."""
    location = source.file.location
    if source.compressed:
        stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        stream.writelines(compression.chunks(location, source.compression, 1 << 20))
        return stream
    if not isinstance(location, ArchiveMember):
        return stack.enter_context(location.open())
    if location.size > _MAX_MEMBER_BYTES:
        raise InputError(f"{location}: this file is over 1 GB. Unpack it.")
    return pa.BufferReader(b"".join(compression.chunks(location, None, 1 << 20)))


def missing_text(source: Source, error: NoText, sample: pa.Table | pa.RecordBatch) -> InputError:
    """Return the error for a table with no text in the chosen column, given its first rows."""
    location, field = source.file.location, source.reading.text_field
    if error.kind:
        return InputError(
            f"{location}: the column {field!r} holds {error.kind}, not text. "
            "Choose another with reading.text_field."
        )
    sizes = dict.fromkeys(flat(sample.schema.empty_table()).column_names, 0)
    for name in sample.schema.names:
        with suppress(pa.ArrowException, ValueError, OverflowError, KeyError):
            sizes |= text_sizes(sample.select([name]).slice(0, 20).to_pylist())
    return InputError(f"{location}: {no_text_field('column', field, sizes)}.")


@contextmanager
def open_parquet(source: Source) -> Iterator[tuple[pq.ParquetFile, Any]]:
    """Open the file, check that it has the text column, and yield it with its underlying stream."""
    location, field = source.file.location, source.reading.text_field
    with ExitStack() as stack:
        try:
            stream = seekable_file(source, stack)
            file = pq.ParquetFile(
                stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            )
            empty = file.schema_arrow.empty_table()
            try:
                text_column(flat(empty), field)
            except NoText as error:
                sample = next(file.iter_batches(5, use_threads=False), empty)
                raise missing_text(source, error, sample) from None
            yield file, stream
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise_if_refused(error, location)
            raise InputError(
                f"{location}: cannot read this Parquet file ({str(error).strip()}). "
                "If it is truncated or damaged, copy or download it again."
            ) from None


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
    rows = min(group.num_rows * lines.BLOCK_BYTES // max(group.total_byte_size, 1) + 1, 8192)
    for chunk in _strings(file, index):
        name, size = chunk.path_in_schema, chunk.total_uncompressed_size
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # Only reading shows how long its values are.
            bytes_per_row += min(size, _BATCH_BYTES // 16)
        elif ".list." in name:  # A row has any number of values, so few rows are read at once.
            bytes_per_row += _BATCH_BYTES // 2048
        elif chunk.has_dictionary_page and size * rows > _BATCH_BYTES // 16:
            coded = pq.ParquetFile(
                stream, metadata=file.metadata, read_dictionary=[name], buffer_size=1 << 20,
                pre_buffer=False,
            )  # fmt: skip
            for batch in islice(coded.iter_batches(1, [index], [name], False), 1):
                for column in flat(pa.Table.from_batches([batch])).columns:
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
            if f"{field}.".startswith(f"{column.name}.")
            or pa.types.is_struct(column.type)
            or stored_as(column.type)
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
                rows = np.arange(len(batch))
                table = pa.Table.from_batches([batch])
                yield documents(table, field, number + 1 + rows, place_of(row + rows))
                number, row = number + len(batch), row + len(batch)


def rows_before(source: Source, start: int) -> int:
    """Return the number of rows that belong to the ranges before the byte position `start`."""
    with open_parquet(source) as (file, _):
        rows, total = 0, max(file.metadata.num_rows, 1)
        for index in range(file.num_row_groups):
            if rows * source.file.size // total < start:
                rows += file.metadata.row_group(index).num_rows
        return rows
