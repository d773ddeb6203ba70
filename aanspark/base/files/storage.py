"""`Location`, a file or folder on any file system that Arrow knows: local, S3, GCS or HDFS."""

import os
import posixpath
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import fs as arrow_fs

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import resolve
from aanspark.base.files.failures import path_in

DRAFT = ".draft-"
"""The prefix of the hidden names under which unfinished files are written."""
LARGEST_COPY = 5 * 10**9
"""The size of the largest S3 object that Arrow can move, since it uses a single CopyObject."""


@dataclass(frozen=True)
class Location:
    """A file or folder. It can be sent to executors; printing it gives away no credential."""

    filesystem: arrow_fs.FileSystem
    path: str
    prefix: str = ""
    """The scheme and host of its URI, such as `s3://bucket`. Empty for local files."""
    top: str = ""
    """The start of `path` that `prefix` stands for, such as the bucket."""

    @classmethod
    def of(cls, where: "Where") -> "Location":
        """Return the location that a path or URI names. A `Location` is returned as it is."""
        return where if isinstance(where, Location) else cls(*resolve(os.fspath(where)))

    def __str__(self) -> str:
        return self.prefix + self.path.removeprefix(self.top)

    __repr__ = __str__

    def __truediv__(self, name: str) -> "Location":
        return self.at(posixpath.join(self.path, name))

    def at(self, path: str) -> "Location":
        """Return the location of another path on the same file system."""
        return Location(self.filesystem, path, self.prefix, self.top)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "Location":
        return self.at(posixpath.dirname(self.path))

    @property
    def is_local(self) -> bool:
        return not self.prefix

    @property
    def is_object(self) -> bool:
        """Whether this is in an object store, which has no real folders and hides partial
        uploads."""
        return self.prefix.startswith(("s3:", "gs:", "gcs:"))

    def info(self) -> arrow_fs.FileInfo:
        return self.filesystem.get_file_info(self.path)

    def exists(self) -> bool:
        return self.info().type != arrow_fs.FileType.NotFound

    def is_folder(self) -> bool:
        return self.info().type == arrow_fs.FileType.Directory

    def file_size(self) -> int:
        """Return the size in bytes. Raise `InputError` unless this is an existing file."""
        if not (info := self.info()).is_file:
            raise InputError(f"{self}: there is no such file. Check its path.")
        return info.size

    def entries(self, *, recursive: bool = False) -> list[arrow_fs.FileInfo]:
        """Return the folder's entries in order of path. A missing folder has none."""
        selector = arrow_fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return sorted(self.filesystem.get_file_info(selector), key=lambda info: info.path)

    def children(self) -> list["Location"]:
        return [self.at(info.path) for info in self.entries()]

    def open(self) -> pa.NativeFile:
        """Open the file for reading its bytes as they are stored. The stream can seek."""
        return self.filesystem.open_input_file(self.path)

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def read_start(self, size: int) -> bytes:
        """Return the first `size` bytes, or all if there are fewer."""
        if type(self.filesystem) is not arrow_fs.LocalFileSystem:
            with self.open() as stream:
                return stream.read(size)
        with open(self.path, "rb", buffering=0) as file:  # It opens in half the time of Arrow's.
            data = file.read(size)
            while len(data) < size and (more := file.read(size - len(data))):
                data += more
            return data

    @contextmanager
    def create(self) -> Iterator[pa.NativeFile]:
        """Open a stream into a new file. Other processes may see the file half-written."""
        self.parent.make_folder()
        try:
            with self.filesystem.open_output_stream(self.path, compression=None) as stream:
                yield stream
        except OSError as error:
            if error.errno and not path_in(error):  # Arrow names no file when a write fails.
                error.filename = str(self)
            raise

    def create_empty(self) -> None:
        with self.create():
            pass

    def write_bytes(self, data: bytes) -> None:
        """Replace the file atomically, so that it has either its old content or all of the new."""
        with self.replace() as stream:
            stream.write(data)

    @contextmanager
    def replace(self) -> Iterator[pa.NativeFile]:
        """Open a stream whose content takes the file's place at the end of the block."""
        draft = self if self.is_object else self.parent.draft()
        with draft.create() as stream:
            yield stream
        if self.is_local:
            draft.move_to(self)
        elif not self.is_object:
            # On HDFS, Arrow deletes the old file before it renames the new one. So the new
            # content first gets a fixed name, under which `latest` finds it after a crash.
            if (latest := self.latest()) is not self:
                latest.move_to(self)
            draft.move_to(self._successor)
            self._successor.move_to(self)

    def latest(self) -> "Location":
        """Return the location of the file's content, even if `write_bytes` was interrupted on
        HDFS."""
        is_in_place = (
            self.is_local or self.is_object or self.exists() or not self._successor.exists()
        )
        return self if is_in_place else self._successor

    @property
    def _successor(self) -> "Location":
        return self.parent / f"{DRAFT}{self.name}"

    def draft(self) -> "Location":
        """Return a new, hidden name in this folder."""
        return self / f"{DRAFT}{uuid.uuid4().hex}"

    def move_to(self, target: "Location") -> None:
        """Move one file. An object store copies and then deletes, so a crash may leave both."""
        target.parent.make_folder()
        if not self.prefix.startswith("s3:") or self.info().size <= LARGEST_COPY:
            self.filesystem.move(self.path, target.path)
            return
        try:
            with self.open() as source, target.create() as stream:
                shutil.copyfileobj(source, stream, 1 << 26)
        except BaseException:
            target.delete()  # Closing the stream has completed the upload, however short.
            raise
        self.delete()

    def make_folder(self) -> None:
        # On S3 this would ask about the bucket, which a role limited to a prefix may not do.
        if not (self.is_object or self.is_folder()):
            self.filesystem.create_dir(self.path)

    def delete(self) -> None:
        """Remove the file or folder, if it is there."""
        with suppress(FileNotFoundError):
            if self.is_folder():
                self.filesystem.delete_dir(self.path)
            elif self.exists():
                self.filesystem.delete_file(self.path)


Where = str | os.PathLike[str] | Location
