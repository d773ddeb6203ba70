"""Read JSON Lines and JSON. Each record is a document, and its other fields are its metadata."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from aanspark.base.arrays import Positions
from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats.json_runs import LEAST_OBJECTS, Run, RunParser, run_at_start
from aanspark.corpus.formats.json_values import DECODER, TOO_DEEP, Found, JsonRecords, invalid
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import has_field, place_of, text_of
from aanspark.corpus.source import Source

_SHORT_RECORD_BYTES = 1 << 11


def parse_record(line: str, field: str) -> tuple[bytes, dict[str, Any]]:
    """Return a line's text and its other fields. Raise `ValueError` if the record is malformed."""
    try:
        record = DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise ValueError(f"the line is not one whole JSON object ({cause})") from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if not isinstance(record, dict):
        raise ValueError("the line is JSON but not an object; JSON Lines has one on each line")
    return _parts(record, field)


def _parts(record: Any, field: str) -> tuple[bytes, dict[str, Any]]:
    """Split a parsed record into its text and its other fields. A bare string is all text."""
    if type(record) is str or record is None:
        record = {field: record}
    if not isinstance(record, dict):
        raise ValueError("the record is neither an object nor a string")
    try:
        return text_of(record, field), record
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def jsonl_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents in a byte range of a JSON Lines file, block by block."""
    encoding, field, number = lines.block_encoding(source), source.reading.text_field, 0
    parser = RunParser(field)
    for block in lines.blocks(source, start, end):
        if at_once := _short_records(source, parser, block, number):
            number = at_once.lines_read
            yield at_once
            continue
        records, position = [], block.position
        malformed = [(number + 1, block.fault)] if block.fault else []
        for line in block.data.split(b"\n")[:-1]:
            number += 1
            data = line.removeprefix(codecs.BOM_UTF8)
            if data and not data.isspace():
                try:
                    text, fields = parse_record(data.decode(encoding), field)
                    records.append(Record(text, fields, number, position))
                except ValueError as error:
                    malformed.append((number, str(error)))
            position += len(line) + 1
        yield RawText.of(records, number, malformed)


def _short_records(
    source: Source, parser: RunParser, block: lines.LineBlock, lines_before: int
) -> RawText | None:
    """Parse a block at once, if it has many lines and each is one object or is blank."""
    first_lines = block.data.count(b"\n", 0, 16 * _SHORT_RECORD_BYTES)
    if first_lines < 16 or (count := block.data.count(b"\n")) < LEAST_OBJECTS:
        return None
    if not (lines.block_encoding(source) == "utf-8" or block.data.isascii()):
        return None
    run = run_at_start(block.data, in_array=False)
    if not len(run.starts) or block.data[run.ends[-1] :].strip():
        return None
    line_ends = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n"))
    if (np.diff(run.lines) == 0).any() or (run.ends > line_ends[run.lines]).any():
        return None
    positions = block.position + np.append(0, line_ends + 1)[run.lines]
    text = parser.documents(run, lines_before + 1 + run.lines, positions)
    return text and replace(text, lines_read=lines_before + count)


def json_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Yield the documents of a JSON file that end in a range of its characters, in batches.

    Where a record starts is known only by reading all before it, so earlier ones are passed over.
    Documents are told apart by their line numbers, so records that share a line get the next
    numbers.
    """
    stream, parsers = JsonRecords(source), dict[str, RunParser]()
    records: list[Record] = []
    malformed: list[tuple[int, str]] = []
    number = size = 0
    for found in stream:
        if end is not None and stream.characters > end:
            break
        run = found.value if type(found.value) is Run else None
        numbers = (
            _numbered(found.line + run.lines, number) if run else [max(found.line, number + 1)]
        )
        number = int(numbers[-1])
        if stream.characters <= start:
            continue
        values: Any = [found.value]
        if run:
            parser = parsers.setdefault(found.field, RunParser(found.field))
            if text := parser.documents(run, np.asarray(numbers), place_of(numbers), found.shared):
                yield from [RawText.of(records, number, malformed)] * bool(records or malformed)
                yield text
                records, malformed, size = [], [], 0
                continue
            values = _objects(source, found)
        for line, value in zip(map(int, numbers), values, strict=True):
            if found.field != source.reading.text_field and not has_field(value, found.field):
                continue  # A path through a list leads only into the items that have it.
            try:
                data, fields = _parts(value, found.field)
                fields = found.shared | fields if found.shared else fields
                records.append(Record(data, fields, line, place_of(line)))
                size += len(data)
            except ValueError as error:
                malformed.append((line, str(error)))
        if (
            size > (source.batch_bytes or lines.BLOCK_BYTES)
            or len(records) + len(malformed) >= 1000
        ):
            yield RawText.of(records, number, malformed)
            records, malformed, size = [], [], 0
    yield RawText.of(records, number, malformed)


def _numbered(own_lines: Positions, last_number: int) -> Positions:
    """Give each record its line's number, or the next after the previous record's."""
    places = np.arange(len(own_lines))
    return np.maximum.accumulate(np.maximum(own_lines - places, last_number + 1)) + places


def _objects(source: Source, found: Found) -> Iterator[Any]:
    """Parse the objects of a run one by one."""
    run = found.value
    for start, end, line in zip(run.starts.tolist(), run.ends.tolist(), run.lines, strict=True):
        try:
            yield DECODER.decode(run.data[start:end].decode())
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at")
            raise invalid(source, found.line + line + error.lineno - 1, cause) from None
        except RecursionError:
            raise invalid(source, found.line + line, TOO_DEEP) from None


def checked(source: Source, head: str, head_is_all: bool) -> Source:
    """Refuse a JSON Lines file whose first record is malformed.

    If malformed records are being skipped, refuse it only if over ten are seen and none is good.
    """
    errors = []
    if not head_is_all and "\n" not in head.lstrip():  # The first record is longer than the head.
        data = b"".join(block.data for block in islice(lines.blocks(source), 2))
        head = data.decode(lines.block_encoding(source)).removeprefix("\ufeff")
    for number, line in enumerate(head.split("\n")[: None if head_is_all else -1], 1):
        if line.strip():
            try:
                parse_record(line, source.reading.text_field)
                return source
            except ValueError as error:
                errors.append(f"line {number}: {error}")
                if not source.reading.skip_malformed:
                    raise source.malformed(number, str(error)) from None
    if len(errors) > 10:
        raise InputError(f"{source.file.location}: no record can be read; {errors[0]}.")
    return source
