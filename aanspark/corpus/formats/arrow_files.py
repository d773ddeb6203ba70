"""Read Arrow files and streams, in which Hugging Face keeps a data set on disk.

Each row is a document, and its other columns are its metadata.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.base.files.compression import as_file, chunks
from aanspark.base.files.failures import raise_if_refused
from aanspark.corpus import lines
from aanspark.corpus.formats.arrow_records import NoText, documents, flat, text_column
from aanspark.corpus.formats.parquet import missing_text, seekable_file
from aanspark.corpus.formats.raw import RawText
from aanspark.corpus.formats.records import place_of
from aanspark.corpus.source import Source

_FILE_SIGNATURE = b"ARROW1\0\0"
SIGNATURES = (_FILE_SIGNATURE, b"\xff\xff\xff\xff")
"""The first bytes of an Arrow file, and of an Arrow stream."""


def checked(source: Source, _head: str, _head_is_all: bool) -> Source:
    """Refuse a file whose start is damaged, or which lacks the text column."""
    next(_tables(source), None)
    return source


def arrow_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents of the record batches that start in a range of the file's bytes."""
    rows = 0
    for table, position in _tables(source, start, end):
        step = len(table) * (source.batch_bytes or 2 * lines.BLOCK_BYTES) // (table.nbytes or 1) + 1
        if position >= start:
            for first in range(0, len(table), step):
                numbers = rows + 1 + np.arange(first, min(first + step, len(table)))
                part = table.slice(first, step)
                yield documents(part, source.reading.text_field, numbers, place_of(numbers))
        rows += len(table)


def _tables(
    source: Source, start: int = 0, end: int | None = None
) -> Iterator[tuple[pa.Table, int]]:
    """Yield tables of about a block's size, each with the bytes of Arrow data that precede it."""
    location, field = source.file.location, source.reading.text_field
    with ExitStack() as stack:
        try:
            content = chunks(location, source.compression, lines.BLOCK_BYTES)
            if (first := next(content, b"")).startswith(_FILE_SIGNATURE):
                file = pa.ipc.open_file(seekable_file(source, stack))
                batches = map(file.get_batch, range(file.num_record_batches))
            else:
                batches = file = pa.ipc.open_stream(as_file(chain([first], content)))
            try:
                text_column(flat(file.schema.empty_table()), field)
            except NoText as error:
                sample = next(iter(batches), file.schema.empty_table())
                raise missing_text(source, error, sample) from None
            held, size, position = [], 0, 0
            for batch in batches:
                held.append(batch)
                if (size := size + batch.nbytes) >= (source.batch_bytes or lines.BLOCK_BYTES):
                    yield _table(held, position >= start), position
                    held, size, position = [], 0, position + size
                    if end is not None and position >= end:
                        return
            if held:
                yield _table(held, position >= start), position
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise_if_refused(error, location)
            raise InputError(
                f"{location}: cannot read this Arrow file ({str(error).strip()}). "
                "If it is truncated or damaged, copy or download it again."
            ) from None


def _table(batches: list[pa.RecordBatch], is_wanted: bool) -> pa.Table:
    """Join the batches. Arrow trusts a file's offsets unless it is asked to check them."""
    table = pa.Table.from_batches(batches)
    if is_wanted:
        table.validate(full=True)
    return table
