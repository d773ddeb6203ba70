"""Read a file's bytes, decompressing them if need be.

Damage is always reported, and a file made of several concatenated streams is read to its end.
"""

import bz2
import io
import lzma
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from isal import igzip_lib

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A file may always unpack to FREE_BYTES, and beyond that to MAX_RATIO times its size.
FREE_BYTES, MAX_RATIO = 500_000_000, 200

_SIGNATURES = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}
_ANY_SIGNATURE = re.compile(b"|".join(signature.pattern for signature in _SIGNATURES.values()))
_FAILURES: tuple[Any, ...] = (
    OSError,
    EOFError,
    lzma.LZMAError,
    igzip_lib.IsalError,
    zstd.ZstdError,
)
_DECOMPRESSORS: dict[str, Any] = {
    "gzip": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    "xz": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
    "bzip2": bz2.BZ2Decompressor,
    # Arrow's reader refuses the 2 GB window of `zstd --long=31`.
    "zstd": lambda: zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31}),
}
_SUFFIXES = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}

RANGE_BYTES = 64 << 20
"""The longest range of a compressed file. A reader may seek its end and then return to its
start."""
# What follows a stream is copied, and a web crawl has a stream for each page. So read little.
_STORED_BYTES = 1 << 17
_CHUNK_BYTES, _KEPT_BYTES = 1 << 20, RANGE_BYTES * 3 // 2


def bare_name(name: str) -> str:
    """Return a file's name without the suffix of its compression."""
    stem, dot, suffix = name.rpartition(".")
    return stem if (dot + suffix).lower() in _SUFFIXES else name


def is_compressed(head: bytes) -> bool:
    return bool(_ANY_SIGNATURE.match(head))


def compression_of(location: Location) -> str | None:
    """Return the name of a file's compression, or None.

    The content decides, because browsers decompress downloads and leave their names unchanged.
    """
    return _compression(location, first_bytes(location, 10))


def first_bytes(location: Location, size: int) -> bytes:
    """Return a file's first `size` bytes as they are stored, or all of them if it has fewer."""
    with _reporting(location, None):
        return location.read_start(size)


def start_of(location: Location, size: int) -> tuple[str | None, bytes]:
    """Return a file's compression, and the first `size` bytes of its content or all of it."""
    start = first_bytes(location, size)
    if not (compression := _compression(location, start[:10])):
        return None, start
    return compression, as_file(chunks(location, compression, size)).read(size)


def _compression(location: Location, head: bytes) -> str | None:
    if len(head) == 10 and not is_compressed(head):
        return None
    compression = next(
        (name for name, signature in _SIGNATURES.items() if signature.match(head)), None
    )
    if compression is None and 0 < len(head) < 10 and bare_name(location.name) != location.name:
        raise InputError(f"{location}: the archive is truncated. Copy or download it again.")
    return compression


def check_expansion(location: Location, stored: int, unpacked: int) -> None:
    """Refuse a likely decompression bomb.

    Text shrinks to about a quarter of its size, and the most repetitive markup to a fiftieth.
    """
    if unpacked > max(FREE_BYTES, MAX_RATIO * stored):
        raise InputError(
            f"{location}: its {stored:,} bytes unpack to over {FREE_BYTES // 10**6} MB and over "
            f"{MAX_RATIO} times their size, which no ordinary text does. If you trust the file, "
            "unpack it yourself."
        )


def chunks(
    location: Location, compression: str | None, size: int, start: int = 0, end: int | None = None
) -> Iterator[bytes]:
    """Yield a file's content, at most `size` bytes at a time.

    `start` and `end` apply only to an uncompressed file. `Unpacking` reads ranges of the others.
    """
    with _reporting(location, compression), location.open() as file:
        if compression is None and file.seekable():
            end = file.size() if end is None else min(end, file.size())
            for position in range(start, end, size):
                yield file.read_at(min(size, end - position), position)
            return
        stored, stored_size, done = file, file.size(), 0
        if file.seekable():  # Each read from an object store is a request, so ask for much at once.
            stored = pa.BufferedInputStream(file, size if location.is_local else 8 * size)
        if compression in _DECOMPRESSORS:
            stream = _in_full_chunks(_members(stored, compression, size), size)
        else:
            stream = iter(lambda: stored.read(size), b"")
        for chunk in stream:
            check_expansion(location, stored_size, done := done + len(chunk))
            yield chunk


def content(location: Location, size: int = 8_000_000) -> Iterator[bytes]:
    """Yield the whole content of a file that a user named, whether or not it is compressed."""
    with _reporting(location, None):
        location.file_size()
    return chunks(location, compression_of(location), size)


def as_file(parts: Iterator[bytes]) -> io.BufferedReader:
    """Return chunks of bytes as a file that cannot seek, for libraries that read from one."""
    return io.BufferedReader(_Joined(parts), 1 << 16)


class _Joined(io.RawIOBase):
    def __init__(self, parts: Iterator[bytes]) -> None:
        self._parts, self._rest, self._done = filter(None, parts), memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._done

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._parts, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self._done += size
        return size


def _in_full_chunks(parts: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Join small parts, so that readers get chunks of nearly `size` bytes."""
    held, total = list[bytes](), 0
    for part in parts:
        if held and total + len(part) > size:
            yield b"".join(held)
            held, total = [], 0
        held.append(part)
        total += len(part)
    yield from [b"".join(held)] * bool(held)


def _members(stored: pa.NativeFile, compression: str, size: int) -> Iterator[bytes]:
    """Decompress each of the concatenated streams in a file.

    `lzma.open` and `bz2.open` are not used, because they silently take a damaged later stream for
    trailing junk. Only padding and white space, such as a final newline, may follow a stream.
    """
    data, step = b"", min(size, _STORED_BYTES) if compression == "gzip" else size
    while data or (data := stored.read(step)):
        if not (data := data.lstrip(b"\0\r\n \t")):
            continue
        member = _DECOMPRESSORS[compression]()
        while not member.eof:
            if member.needs_input and not (data := data or stored.read(step)):
                raise EOFError("it ends before the end-of-stream marker")
            if chunk := member.decompress(data, size):
                yield chunk
            data = b""
        data = member.unused_data


@contextmanager
def _reporting(location: Location, compression: str | None) -> Iterator[None]:
    """Turn errors of reading and decompressing into an `InputError` that names the file."""
    try:
        yield
    except (*_FAILURES, pa.ArrowException) as error:
        raise_if_refused(error, location)
        if compression is None or getattr(error, "errno", None):
            raise InputError(f"{location}: cannot read this file. {error}") from None
        raise InputError(
            f"{location}: this {compression} archive is truncated or damaged ({error}). "
            "Copy or download it again."
        ) from None


class Unpacking:
    """Reads byte ranges of a compressed file, which can only be decompressed from its start.

    Ranges should come in order. It keeps the latest content, and starts again if asked for older
    bytes.
    """

    def __init__(self, location: Location, compression: str | None) -> None:
        self._location, self._compression = location, compression
        self._restart()

    def _restart(self) -> None:
        self._stream = chunks(self._location, self._compression, _CHUNK_BYTES)
        self._kept: deque[bytes] = deque()
        self._start = self._end = 0

    def chunks(self, size: int, start: int, end: int | None) -> Iterator[bytes]:
        """Yield the content from `start` to `end`, at most `size` bytes at a time."""
        while end is None or start < end:
            chunk = self._from(start)[: size if end is None else min(size, end - start)]
            if not chunk:
                return
            start += len(chunk)
            yield bytes(chunk)

    def _from(self, position: int) -> memoryview:
        """Return some of the content from `position` on, or an empty view at the end of the
        file."""
        if position < self._start:
            self._restart()
        while position >= self._end and (chunk := next(self._stream, b"")):
            self._kept.append(chunk)
            self._end += len(chunk)
            while self._end - self._start - len(self._kept[0]) >= _KEPT_BYTES:
                self._start += len(self._kept.popleft())
        start = self._end
        for chunk in reversed(self._kept):
            if (start := start - len(chunk)) <= position:
                return memoryview(chunk)[position - start :]
        return memoryview(b"")
