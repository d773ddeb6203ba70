"""A file's bytes, decompressed. Damage is always reported, and concatenated members are read."""

import bz2
import lzma
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from isal import igzip, isal_zlib

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FREE_BYTES, MAX_RATIO = 500_000_000, 200

_SIGNATURES = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    "xz": re.compile(rb"\xfd7zXZ\x00"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}
_FAILURES: tuple[Any, ...] = (OSError, EOFError, lzma.LZMAError, isal_zlib.error, zstd.ZstdError)
_DECOMPRESSORS: dict[str, Any] = {
    "xz": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
    "bzip2": bz2.BZ2Decompressor,
    # Arrow's reader refuses the 2 GB window of `zstd --long=31`.
    "zstd": lambda: zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31}),
}
_SUFFIXES = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}


def bare_name(name: str) -> str:
    """The file's name without the suffix of a compression."""
    stem, dot, suffix = name.rpartition(".")
    return stem if (dot + suffix).lower() in _SUFFIXES else name


def is_compressed(head: bytes) -> bool:
    return any(signature.match(head) for signature in _SIGNATURES.values())


def compression_of(location: Location) -> str | None:
    """Told from the content, since browsers decompress files and leave their names as they were."""
    with _reporting(location, None), location.open() as file:
        head = file.read(10)
    found = next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)
    if found is None and 0 < len(head) < 10 and bare_name(location.name) != location.name:
        raise InputError(f"{location}: the archive is truncated. Copy or download it again.")
    return found


def check_expansion(location: Location, stored: int, unpacked: int) -> None:
    """Text shrinks to about a quarter, and the most repetitive markup to a fiftieth."""
    if unpacked > max(FREE_BYTES, MAX_RATIO * stored):
        raise InputError(
            f"{location}: its {stored:,} bytes unpack to over {FREE_BYTES // 10**6} MB and over "
            f"{MAX_RATIO} times their size, which no ordinary text does. If you trust the file, "
            "unpack it yourself."
        )


def chunks(
    location: Location, compression: str | None, size: int, start: int = 0, end: int | None = None
) -> Iterator[bytes]:
    """The content, at most `size` bytes at a time. Only a plain file can be read in part."""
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
            stream = _members(stored, compression, size)
        else:
            stored = igzip.IGzipFile(fileobj=stored, mode="rb") if compression else stored
            stream = iter(lambda: stored.read(size), b"")
        for chunk in stream:
            check_expansion(location, stored_size, done := done + len(chunk))
            yield chunk


def content(location: Location, size: int = 8_000_000) -> Iterator[bytes]:
    """The chunks of a whole file that a user named, compressed or not."""
    with _reporting(location, None):
        location.file_size()
    return chunks(location, compression_of(location), size)


def _members(stored: pa.NativeFile, compression: str, size: int) -> Iterator[bytes]:
    """`lzma.open` and `bz2.open` take a damaged later member for trailing junk, and say nothing."""
    data = b""
    while data or (data := stored.read(size)):
        if not (data := data.lstrip(b"\0")):
            continue
        member = _DECOMPRESSORS[compression]()
        while not member.eof:
            if member.needs_input and not (data := data or stored.read(size)):
                raise EOFError("it ends before the end-of-stream marker")
            if chunk := member.decompress(data, size):
                yield chunk
            data = b""
        data = member.unused_data


@contextmanager
def _reporting(location: Location, compression: str | None) -> Iterator[None]:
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
