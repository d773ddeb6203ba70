"""Files on any file system that Arrow knows: local, S3, GCS or HDFS."""

import os
import posixpath
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs as arrow_fs

from aanspark.errors import InputError

_URI = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:[^/:@]*:(?:[^?]*|[^@]*)@)?(?P<rest>[^?]*)")
_ALIASES = {"s3a": "s3", "s3n": "s3"}
DRAFT = ".draft-"


def shown(where: str) -> str:
    """A path or URI without its password or query, fit for a manifest, report or log."""
    uri = _URI.match(where)
    return f"{uri['scheme']}://{uri['rest']}" if uri else where


@dataclass(frozen=True)
class Location:
    """A file or folder. It can be sent to executors; printing it gives away no credential."""

    filesystem: arrow_fs.FileSystem
    path: str
    prefix: str = ""
    """What makes `path` a URI again, such as `s3://`. Empty for local files."""

    @classmethod
    def of(cls, where: "Where") -> "Location":
        if isinstance(where, Location):
            return where
        text = os.fspath(where)
        uri = _URI.match(text)
        if uri is None:
            return cls(arrow_fs.LocalFileSystem(), os.path.abspath(os.path.expanduser(text)))
        scheme = _ALIASES.get(uri["scheme"].lower(), uri["scheme"].lower())
        # An address is typed as the AWS tools take it, with spaces and brackets as they are.
        rest = quote(uri["rest"], safe="/:%" if scheme == "file" else "/:")
        address = scheme + text[uri.end("scheme") : uri.start("rest")] + rest + text[uri.end() :]
        try:
            filesystem, path = arrow_fs.FileSystem.from_uri(address)
        except (pa.ArrowException, OSError) as error:
            # Arrow quotes the URI whole, credentials included.
            cause = re.sub(r"\S*://\S*", "", str(error))
            raise InputError(f"{shown(text)}: cannot open this address. {cause}") from None
        if isinstance(filesystem, arrow_fs.LocalFileSystem):
            return cls(filesystem, path)
        host = uri["rest"].partition("/")[0] if path.startswith("/") else ""
        return cls(filesystem, path.rstrip("/"), f"{scheme}://{host}")

    def __str__(self) -> str:
        return self.prefix + self.path

    __repr__ = __str__

    def __truediv__(self, name: str) -> "Location":
        return self.at(posixpath.join(self.path, name))

    def at(self, path: str) -> "Location":
        """Another path on the same file system."""
        return Location(self.filesystem, path, self.prefix)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> "Location":
        return self.at(posixpath.dirname(self.path))

    @property
    def is_local(self) -> bool:
        return not self.prefix

    def info(self) -> arrow_fs.FileInfo:
        return self.filesystem.get_file_info(self.path)

    def exists(self) -> bool:
        return self.info().type != arrow_fs.FileType.NotFound

    def is_folder(self) -> bool:
        return self.info().type == arrow_fs.FileType.Directory

    def file_size(self) -> int:
        """Refuses anything but a file that is there."""
        if not (info := self.info()).is_file:
            raise InputError(f"{self}: there is no such file. Check its path.")
        return info.size

    def entries(self, *, recursive: bool = False) -> list[arrow_fs.FileInfo]:
        """What the folder holds, in order of path. A missing folder holds nothing."""
        selector = arrow_fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        return sorted(self.filesystem.get_file_info(selector), key=lambda info: info.path)

    def children(self) -> list["Location"]:
        return [self.at(info.path) for info in self.entries()]

    def open(self) -> pa.NativeFile:
        """The file's bytes as stored, seekable."""
        return self.filesystem.open_input_file(self.path)

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def create(self) -> pa.NativeFile:
        """A stream into a new file, which others may see half-written."""
        self.parent.make_folder()
        return self.filesystem.open_output_stream(self.path, compression=None)

    def write_bytes(self, data: bytes) -> None:
        """Replace the file whole or not at all."""
        # An object store shows an upload only when it is complete, and has no atomic rename.
        draft = self if self.prefix.startswith(("s3:", "gs:")) else self.parent.draft()
        with draft.create() as stream:
            stream.write(data)
        if draft is not self:
            draft.move_to(self)

    def draft(self) -> "Location":
        """A new, hidden name in this folder."""
        return self / f"{DRAFT}{uuid.uuid4().hex}"

    def move_to(self, target: "Location") -> None:
        """Move one file. On an object store this copies, then deletes: it may be left in both."""
        target.parent.make_folder()
        self.filesystem.move(self.path, target.path)

    def make_folder(self) -> None:
        if not self.is_folder():
            self.filesystem.create_dir(self.path)

    def delete(self) -> None:
        """Remove the file or folder, if it is there."""
        with suppress(FileNotFoundError):
            if self.is_folder():
                self.filesystem.delete_dir(self.path)
            elif self.exists():
                self.filesystem.delete_file(self.path)


Where = str | os.PathLike[str] | Location
