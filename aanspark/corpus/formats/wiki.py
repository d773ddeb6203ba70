"""Plain text between `<doc>` lines, as WikiExtractor writes it."""

import re
from collections.abc import Iterator

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats.marks import elements
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.source import Source

_MARK = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*<(?:(/)doc|doc(?:[ \t].*)?)>[ \t\r]*\n")


def wiki_texts(source: Source, start: int, end: int | None) -> Iterator[RawText]:
    """Text that stands outside any `<doc>` is a document too."""
    opened, parts, number = Record(b"", {}, 1, start), list[bytes](), 0

    def finished() -> list[Record]:
        text = lines.as_utf8(b"".join(parts), source)
        return [opened._replace(text=text)] if text.strip() else []

    for block in lines.blocks(source, start, end):
        records, done = [], 0
        for mark in _MARK.finditer(block.data):
            parts.append(block.data[done : mark.start()])
            records += finished()
            number += parts[-1].count(b"\n") + 1
            _, fields = next(elements(mark[0].decode(lines.block_encoding(source))), ("", {}))
            opened = Record(b"", fields, number + bool(mark[1]), block.position + mark.end())
            parts, done = [], mark.end()
        parts.append(block.data[done:])
        number += parts[-1].count(b"\n")
        if block.position + len(block.data) - opened.position > lines.MAX_LINE_BYTES:
            raise InputError(f"{source.file.location}: a <doc> is longer than 256 MB. Split it.")
        yield RawText.of(records, number, [(number, block.fault)] if block.fault else [])
    yield RawText.of(finished(), number, [])


def next_document(source: Source, position: int) -> int:
    for block in lines.blocks_after(source, position):
        for mark in _MARK.finditer(block.data):
            if not mark[1]:
                return block.position + mark.start()
    return lines.END
