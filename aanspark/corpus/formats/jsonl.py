"""JSON Lines. Each record is a document, and its other fields are its metadata."""

import codecs
import json
from collections.abc import Iterator
from typing import Any

from aanspark.corpus import lines
from aanspark.corpus.formats.raw import RawText, Record, no_text_field
from aanspark.corpus.metadata import Real, Whole
from aanspark.corpus.source import Source

_DECODER = json.JSONDecoder(strict=False, parse_int=Whole, parse_float=Real)


def parse_record(line: str, field: str) -> tuple[bytes, dict[str, Any]]:
    """Its text and its other fields. A `ValueError` says why the record is malformed."""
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
        raise ValueError(no_text_field("field", field, list(record)))
    text = record.pop(field)
    if text is not None and type(text) is not str:
        raise ValueError(f"the field {field!r} is not a string")
    try:
        return (text or "").encode(), record
    except UnicodeEncodeError:
        raise ValueError("the text holds half of a surrogate pair, which is no character") from None


def jsonl_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    encoding, field, number = lines.block_encoding(source), source.reading.text_field, 0
    for block in lines.blocks(source, start, end):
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
