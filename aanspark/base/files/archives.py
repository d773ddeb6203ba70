"""Read the members of ZIP and tar archives as if they were files. Nothing is unpacked to disk."""

import io
import lzma
import posixpath
import re
import stat
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from pyarrow.fs import FileInfo, FileType

from aanspark.base.errors import InputError
from aanspark.base.files.compression import check_expansion, chunks, compression_of
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location

MAX_MEMBERS = 2_000_000
SIGNATURES = {"zip": rb"PK\x03\x04|PK\x05\x06", "tar": rb"(?s).{257}ustar(\x0000|  \0)"}
_NAME = re.compile(r"(?i)[^.]*|.*\.(zip|tar(\.\w+)?|t[gx]z|tbz2?|tzst)")
_OFFICE = {"[Content_Types].xml", "mimetype"}
_CHUNK, _KEPT = 1 << 20, 16 << 20
_UTF8_FLAG = 1 << 11
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
_DAMAGE_TOO = (ValueError, OverflowError, RecursionError)  # Absurd header values raise these.
_of_thread = threading.local()


@dataclass(frozen=True)
class Archive:
    """A ZIP or tar file, as it was when it was listed. `kind` is `zip` or `tar`."""

    location: Location
    version: tuple[int, ...]
    """A value that differs after any edit. Its first item is the archive's size."""
    kind: str
    compression: str | None

    def __hash__(self) -> int:
        return hash((self.location.path, self.version))


@dataclass(frozen=True, repr=False, kw_only=True)
class ArchiveMember(Location):
    """A file in an archive. Its path continues the archive's, and it can only be read from its
    start."""

    archive: Archive
    place: int
    """The member's index in a ZIP archive, or the position of its first byte in a tar."""
    size: int

    def info(self) -> FileInfo:
        if self.archive.location.info().size != self.archive.version[0]:
            return FileInfo(self.path, FileType.NotFound)
        return FileInfo(self.path, FileType.File, size=self.size)

    def open(self) -> Any:
        return _Stream(self)

    def read_start(self, size: int) -> bytes:
        return _Stream(self).next_bytes(size)


def stream_of(location: Location) -> Archive | None:
    """Return the compressed tar that holds a file, or None.

    The members of such a tar must be read in order and in one thread, because every step back means
    decompressing it again.
    """
    if isinstance(location, ArchiveMember) and location.archive.compression:
        return location.archive
    return None


def may_be_archive(name: str) -> bool:
    """Return whether a file name has an archive's ending, or no ending at all."""
    return bool(_NAME.fullmatch(name))


def archive_at(location: Location, version: tuple[int, ...]) -> Archive | None:
    """Recognise an archive by its content. Return None for other files, including office
    documents."""
    compression = compression_of(location)
    start = next(chunks(location, compression, 512), b"")
    if re.match(SIGNATURES["tar"], start):
        return Archive(location, version, "tar", compression)
    if compression or not re.match(SIGNATURES["zip"], start):
        return None
    archive = Archive(location, version, "zip", None)
    with _reporting(location):
        return None if _OFFICE & set(_zip(archive).namelist()) else archive


def members(archive: Archive) -> Iterator[tuple[ArchiveMember, str | None]]:
    """Yield each member with the reason to leave it out, or with None if it should be read."""
    location, total, listed = archive.location, 0, list[tuple[ArchiveMember, str | None]]()
    with _reporting(location):
        entries = _zip_entries(archive) if archive.kind == "zip" else _tar_entries(archive)
        for name, place, size, is_link in entries:
            check_expansion(location, archive.version[0], total := total + size)
            if len(listed) == MAX_MEMBERS:
                raise InputError(f"{location}: it has over {MAX_MEMBERS:,} members. Unpack it.")
            path = location.path + posixpath.normpath("/" + name.lstrip("/"))
            member = ArchiveMember(
                location.filesystem,
                path,
                location.prefix,
                location.top,
                archive=archive,
                place=place,
                size=size,
            )
            listed.append((member, "a link or device in an archive" if is_link else None))
    last_with_path = {member.path: member for member, _ in listed}
    for member, reason in listed:
        yield (
            member,
            reason if last_with_path[member.path] is member else "replaced later in its archive",
        )


Entries = Iterator[tuple[str, int, int, bool]]
"""For each entry of an archive: its name, its `ArchiveMember.place`, its size and whether it is a
link."""


@lru_cache(8)
def _zip(archive: Archive) -> zipfile.ZipFile:
    """Open a ZIP archive and keep it open, so that its directory is not read again for each
    member."""
    return zipfile.ZipFile(archive.location.open())


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Return a member's name. macOS writes UTF-8 without the flag that says so."""
    name = entry.filename
    if not (entry.flag_bits & _UTF8_FLAG or name.isascii()):
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")  # As old Windows tools write it.


def _zip_entries(archive: Archive) -> Entries:
    entries = _zip(archive).infolist()
    names = [_name_of(entry) for entry in entries]
    for number in sorted(range(len(names)), key=lambda number: names[number].split("/")):
        entry, name = entries[number], names[number]
        if not name.endswith("/"):
            yield name, number, entry.file_size, stat.S_ISLNK(entry.external_attr >> 16)


def _tar_entries(archive: Archive) -> Entries:
    read_at = _reader(archive)
    file: Any = _Headers(read_at)
    with tarfile.open(fileobj=file, mode="r:", encoding="utf-8", errors="backslashreplace") as tar:
        for entry in tar:
            if entry.issparse() or entry.size < 0:
                raise tarfile.ReadError(f"{entry.name} is not stored whole")
            if not entry.isdir():
                yield entry.name, entry.offset_data, entry.size, not entry.isfile()
        # `tarfile` takes a damaged or missing header for the end, and says nothing.
        position = tar.offset
        while rest := read_at(_CHUNK, position):
            if rest.strip(b"\0"):
                raise tarfile.ReadError("a header is invalid, or another archive follows")
            position += len(rest)
        if position == tar.offset:
            raise tarfile.ReadError("it has no end marker")


def _reader(archive: Archive) -> Callable[[int, int], bytes]:
    """Return a function that reads a tar, given a size and a position. Each thread keeps one
    open."""
    if getattr(_of_thread, "archive", None) != archive:
        tar = _Decompressed(archive) if archive.compression else archive.location.open()
        _of_thread.archive, _of_thread.tar = archive, tar
    return _of_thread.tar.read_at


class _Decompressed:
    """The content of a compressed tar, read forwards.

    It keeps enough of what it has passed for the start of a member to be read several times.
    """

    def __init__(self, archive: Archive) -> None:
        self._open = partial(chunks, archive.location, archive.compression, _CHUNK)
        self._restart()

    def _restart(self) -> None:
        self._chunks, self._held, self._start = self._open(), bytearray(), 0

    def read_at(self, size: int, position: int) -> bytes:
        if position < self._start:
            self._restart()
        while self._start + len(self._held) < position + size:
            try:
                self._held += next(self._chunks)
            except StopIteration:
                break
            except InputError:
                self._restart()
                raise
            passed = min(max(position - _KEPT - self._start, 0), len(self._held))
            del self._held[:passed]
            self._start += passed
        return bytes(self._held[position - self._start : position - self._start + size])


class _Headers:
    """A minimal file object from which `tarfile` reads the headers. It refuses oversized ones."""

    def __init__(self, read_at: Callable[[int, int], bytes]) -> None:
        self._read_at, self._position = read_at, 0

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _CHUNK:
            raise tarfile.ReadError("a header is over 1 MB long")
        data = self._read_at(size, self._position)
        self._position += len(data)
        return data


class _Stream(io.RawIOBase):
    """The bytes of one member, as a file that cannot seek."""

    def __init__(self, member: ArchiveMember) -> None:
        self._member, self._done = member, 0
        if member.archive.kind == "zip":
            with _reporting(member):
                archive = _zip(member.archive)
                self._zipped = archive.open(archive.infolist()[member.place])

    def readable(self) -> bool:
        return True

    def size(self) -> int:
        return self._member.size

    def readinto(self, buffer: Any) -> int:
        data = self.next_bytes(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def next_bytes(self, size: int) -> bytes:
        member = self._member
        wanted = min(size, member.size - self._done)
        with _reporting(member):
            if member.archive.kind == "zip":
                data = self._zipped.read(wanted)
            else:
                data = _reader(member.archive)(wanted, member.place + self._done)
            if len(data) < wanted:
                raise EOFError("a member ends early")
        self._done += wanted
        return data


@contextmanager
def _reporting(location: Location) -> Iterator[None]:
    """Turn the errors of the archive libraries into an `InputError` that names the file."""
    try:
        yield
    except _DAMAGE + _DAMAGE_TOO as error:
        raise_if_refused(error, location)
        raise InputError(
            f"{location}: this archive is truncated or damaged ({error}). "
            "Copy or download it again."
        ) from None
    except RuntimeError:
        raise InputError(
            f"{location}: this is encrypted, or packed by a method such as Deflate64 that cannot "
            "be read. Unpack the archive."
        ) from None
