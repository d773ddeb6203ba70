"""The formats that hold raw text: plain text, JSON Lines and Parquet."""

import codecs
import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.corpus import lines
from aanspark.corpus.formats.raw import RawText, passage_end
from aanspark.corpus.source import Source
from aanspark.errors import InputError
from aanspark.io import compression

_DECODER = json.JSONDecoder(strict=False, parse_int=float)  # Python refuses very long integers.


def plain_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    lines_read = 0
    for block in lines.blocks(source, start, end):
        positions = _line_starts(block.data)
        data = lines.as_utf8(block.data, source)
        starts = positions if len(data) == len(block.data) else _line_starts(data)
        numbers = np.arange(lines_read + 1, lines_read + 1 + len(starts))
        lines_read += len(starts)
        malformed = [(lines_read, block.fault)] if block.fault else []
        yield RawText(data, starts, numbers, positions + block.position, lines_read, malformed)


def _line_starts(data: bytes) -> np.ndarray:
    return np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")) + 1)


def next_line(source: Source, position: int) -> int:
    return next(
        (block.position for block in lines.blocks_after(source, position)), source.file.size
    )


def next_passage(source: Source, position: int) -> int:
    """The first line that starts a passage, as the lines from `position` on show."""
    if source.reading.sentence_per_line:
        return next_line(source, position)
    before = b""
    for block in lines.blocks_after(source, position):
        data = before + block.data
        for match in passage_end(source).finditer(data):
            if data[match.end() - 1] == ord("\n") and match.end() < len(data):
                return block.position + match.end() - len(before)
        # The last two lines, since a blank one is known by the line end before it.
        before = data[data.rfind(b"\n", 0, max(data.rfind(b"\n", 0, -1), 0)) + 1 :]
    return source.file.size


def _text(
    records: list[tuple[bytes, int, int]], lines_read: int, malformed: list[tuple[int, str]]
) -> RawText:
    """From each document's text, line and position."""
    sizes = np.array([len(text) + 2 for text, _, _ in records], np.int64)
    numbers = np.array([line for _, line, _ in records], np.int64)
    positions = np.array([position for _, _, position in records], np.int64)
    data = b"\n\n".join([*(text for text, _, _ in records), b""])
    return RawText(data, np.cumsum(sizes) - sizes, numbers, positions, lines_read, malformed)


def json_text(line: str, field: str) -> bytes:
    """The text of one record. A `ValueError` says why the record is malformed."""
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"the line is not one whole JSON object ({cause})") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(record, dict):
        raise ValueError("the line is JSON but not an object; JSON Lines has one on each line")
    if field not in record:
        raise ValueError(_no_field("field", field, list(record)))
    text = record[field]
    if not isinstance(text, str | None):
        raise ValueError(f"the field {field!r} is not a string")
    try:
        return (text or "").encode()
    except UnicodeEncodeError:
        raise ValueError("the text holds half of a surrogate pair, which is no character") from None


def _no_field(noun: str, field: str, names: list[str]) -> str:
    others = ", ".join(repr(name[:40]) for name in names[:8]) or "none"
    return f"there is no {noun} {field!r} (it has {others}; choose with reading.text_field)"


def jsonl_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    encoding, field, number = lines.block_encoding(source), source.reading.text_field, 0
    for block in lines.blocks(source, start, end):
        records, position = [], block.position
        malformed = [(number + 1, block.fault)] if block.fault else []
        for line in block.data.split(b"\n")[:-1]:
            number += 1
            record = line.removeprefix(codecs.BOM_UTF8)
            if record and not record.isspace():
                try:
                    records.append((json_text(record.decode(encoding), field), number, position))
                except ValueError as error:
                    malformed.append((number, str(error)))
            position += len(line) + 1
        yield _text(records, number, malformed)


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
                raise InputError(f"{location}: {_no_field('column', field, schema.names)}.")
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
        rows_before = number = 0
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            place = rows_before * source.file.size // max(file.metadata.num_rows, 1)
            row, rows_before = rows_before, rows_before + group.num_rows
            if place < start or (end is not None and place >= end):
                continue
            # A dictionary can make long texts look small, hence the ceiling.
            size = group.num_rows * lines.BLOCK_BYTES // max(group.total_byte_size, 1)
            columns = [source.reading.text_field]
            for batch in file.iter_batches(min(size + 1, 1024), [index], columns, False):
                yield _rows(batch.column(0).cast(pa.large_binary()).to_pylist(), number, row)
                number, row = number + len(batch), row + len(batch)


def _rows(texts: list[bytes | None], number: int, row: int) -> RawText:
    records, malformed = [], []
    for i, text in enumerate(texts):
        if text is None:
            continue
        try:
            if len(text) > lines.MAX_LINE_BYTES:
                malformed.append((number + i + 1, "the text is longer than 256 MB"))
            elif text.isascii() or text.decode():
                records.append((text, number + i + 1, (row + i) * lines.MAX_LINE_BYTES))
        except UnicodeDecodeError:
            malformed.append((number + i + 1, "the text is not UTF-8, as Parquet requires"))
    return _text(records, number + len(texts), malformed)


def rows_before(source: Source, start: int) -> int:
    with open_parquet(source) as file:
        rows, total = 0, max(file.metadata.num_rows, 1)
        for index in range(file.num_row_groups):
            if rows * source.file.size // total < start:
                rows += file.metadata.row_group(index).num_rows
        return rows
