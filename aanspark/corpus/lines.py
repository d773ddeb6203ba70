"""Read a text file as blocks of whole lines, checked against its encoding.

Blocks stay in the file's encoding if lines can be found in it without decoding. Other encodings,
such as UTF-16, are converted to UTF-8 first. `block_encoding` says which applies.
"""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.base.files.compression import Unpacking, chunks
from aanspark.corpus.source import Source

BLOCK_BYTES = 1 << 20  # Small enough to stay in the processor's cache from inflating to interning.
MAX_LINE_BYTES = 256 << 20
_WORTH_ARROW_BYTES = 1 << 14
END = 1 << 62
"""A position beyond the end of any file."""
LINE_TOO_LONG = "the line is longer than 256 MB"


@dataclass(frozen=True)
class LineBlock:
    """Some consecutive lines of a file."""

    data: bytes
    """Whole lines, in `block_encoding`. The last one also ends in a newline."""
    position: int
    """The byte position of the first line in the decompressed file."""
    fault: str | None = None
    """The reason why a line is malformed. The block then holds one blank line in its place."""


@cache
def is_bytewise(encoding: str) -> bool:
    """Return whether every ASCII byte stands for itself, so lines can be found before decoding."""
    if _is_utf8(encoding):
        return True
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    try:
        characters = [decoder.decode(bytes([byte])) for byte in range(256)]
    except UnicodeError:
        return False
    return all(characters) and characters[:128] == [chr(byte) for byte in range(128)]


@cache
def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def block_encoding(source: Source) -> str:
    """Return the encoding of the bytes that this module yields for the source."""
    encoding = source.reading.encoding
    return encoding if is_bytewise(encoding) and not _is_utf8(encoding) else "utf-8"


def as_utf8(data: bytes, source: Source) -> bytes:
    """Convert bytes from one of the source's blocks to UTF-8."""
    encoding = block_encoding(source)
    return data if encoding == "utf-8" else data.decode(encoding).encode()


def content(
    source: Source, start: int = 0, end: int | None = None, size: int | None = None
) -> Iterator[bytes]:
    """Yield the file's text in `block_encoding`, unchecked, in chunks that may end anywhere."""
    location, size = source.file.location, size or BLOCK_BYTES
    if source.compressed and (start or end is not None):
        unpacking = source.unpacking or Unpacking(location, source.compression)
        stream = unpacking.chunks(size, start, end)
    else:
        stream = chunks(location, source.compression, size, start, end)
    if not is_bytewise(source.reading.encoding):
        stream = _transcoded(stream, source)
    if source.carriage_returns:
        stream = (chunk.replace(b"\r", b"\n") for chunk in stream)
    return stream


def decoded(source: Source) -> Iterator[str]:
    """Yield the file's text as strings that may end anywhere, for lines of unlimited length."""
    encoding, position = block_encoding(source), 0
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chain(filter(None, content(source, size=source.batch_bytes)), [b""]):
        held = decoder.getstate()[0]
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError:
            check_encoding(source, held + chunk, position - len(held))
            raise
        position += len(chunk)
        yield text


def _transcoded(stream: Iterable[bytes], source: Source) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(source.reading.encoding)()
    line = 1
    try:
        for chunk in stream:
            text = decoder.decode(chunk).encode()
            line += text.count(b"\n")
            yield text
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise InputError(
            f"{source.file.location}, at or after line {line}: the text is not valid "
            f"{source.reading.encoding} ({error}). If it is UTF-8, "
            f"{source.remedy('encoding', 'utf-8')}."
        ) from None


def line_at(source: Source, position: int) -> int:
    """Return the line number of a byte position. This reads all before it, so use it for errors."""
    line = 1
    for chunk in content(source):
        line += chunk.count(b"\n", 0, position)
        position -= len(chunk)
        if position <= 0:
            break
    return line


def check_encoding(source: Source, data: bytes, position: int) -> None:
    """Raise `InputError` if `data`, which starts at `position` in the file, is wrongly encoded."""
    encoding = block_encoding(source)
    if data.isascii() or codecs.lookup(encoding).name == "iso8859-1":
        return
    if encoding == "utf-8" and len(data) > _WORTH_ARROW_BYTES:
        try:
            # Arrow validates several times as fast as Python decodes, but gives no position.
            buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
            pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
            return
        except pa.ArrowInvalid:
            pass
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        # Latin-1 reads any byte, but makes controls of Windows's apostrophes and dashes.
        likely, which = "cp1252", "Windows-1252, as Windows and Excel save text"
        if encoding != "utf-8":
            likely, which = "utf-8", "UTF-8"
        raise InputError(
            f"{source.file.location}, line {line_at(source, position + error.start)}: byte "
            f"0x{data[error.start]:02X} is not valid {encoding.upper()}. If the file is {which}, "
            f"{source.remedy('encoding', likely)}. For another encoding, put its name there."
        ) from None


def unchecked_blocks(source: Source, start: int = 0, end: int | None = None) -> Iterator[LineBlock]:
    """Yield blocks from any byte position, so the first line may be the end of a longer one.

    A line of over `MAX_LINE_BYTES` is replaced by a block with a fault, and is never held whole.
    """
    parts: list[bytes] = []
    # `held` is the length so far of the unfinished line, whose chunks are in `parts`.
    position, held = start, 0
    for chunk in content(source, start, end):
        first_line_length = _line_length(chunk)
        if held <= MAX_LINE_BYTES < held + first_line_length:
            parts.clear()
            yield LineBlock(b"\n", position, LINE_TOO_LONG)
        if held + first_line_length > MAX_LINE_BYTES:
            if first_line_length == len(chunk):
                held += first_line_length
                continue
            position, held, chunk = (
                position + held + first_line_length + 1,
                0,
                chunk[first_line_length + 1 :],
            )
        cut = chunk.rfind(b"\n") + 1
        if cut:
            data = b"".join([*parts, memoryview(chunk)[:cut]])
            parts.clear()
            yield LineBlock(data, position)
            position, held = position + len(data), 0
        parts.append(chunk[cut:])
        held += len(chunk) - cut
    if 0 < held <= MAX_LINE_BYTES:
        data = b"".join([*parts, b"\n"])
        parts.clear()
        yield LineBlock(data, position)


def _line_length(chunk: bytes) -> int:
    end = chunk.find(b"\n")
    return len(chunk) if end < 0 else end


def blocks(source: Source, start: int = 0, end: int | None = None) -> Iterator[LineBlock]:
    """Yield checked blocks from `start`, which must be the start of a line, up to `end`.

    A malformed line raises `InputError`. If the settings skip those, it gives a block with a
    `fault`.
    """
    for unchecked in unchecked_blocks(source, start, end):
        for block in without_nul(unchecked):
            if block.fault and not source.reading.skip_malformed:
                raise source.malformed(line_at(source, block.position), block.fault)
            check_encoding(source, block.data, block.position)
            yield block


def without_nul(block: LineBlock) -> Iterator[LineBlock]:
    """Split a block around lines with zero bytes, which an interrupted copy leaves in a file."""
    data, done = block.data, 0
    while (nul := data.find(b"\0", done)) >= 0:
        line = max(data.rfind(b"\n", done, nul) + 1, done)
        if line > done:
            yield LineBlock(data[done:line], block.position + done)
        yield LineBlock(b"\n", block.position + line, "the line holds binary data (a zero byte)")
        done = data.index(b"\n", nul) + 1
    if done < len(data):
        yield LineBlock(data[done:], block.position + done, block.fault)


def blocks_after(source: Source, position: int) -> Iterator[LineBlock]:
    """Yield unchecked blocks from the first line that starts at or after `position`."""
    if position > 0:
        position -= 1
        for chunk in content(source, position, size=1 << 16):
            length = _line_length(chunk)
            position += length
            if length < len(chunk):
                break
        position += 1
    for block in unchecked_blocks(source, position):
        yield from without_nul(block)


def next_line(source: Source, position: int) -> int:
    """Return the start of the first line at or after `position`, or `END`."""
    return next((block.position for block in blocks_after(source, position)), END)
