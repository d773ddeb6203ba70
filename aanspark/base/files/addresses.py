"""Parse paths and URIs as users type them, and find the file systems that they name."""

import os
import re
from typing import NamedTuple
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs as arrow_fs

from aanspark.base.errors import InputError

# A password may hold any character. Only where hosts have ports is `host:8020/a@b` a path.
_URI = re.compile(
    r"(?:(?P<ported>hdfs|viewfs)|[a-z][\w+.-]*)://"
    r"(?P<secret>[^/:@]*:(?(ported)(?!\d+/))(?:[^?]*|[^@]*)@)?"
    r"(?P<authority>[^/?]*)(?P<path>[^?]*)",
    re.IGNORECASE,
)


class Address(NamedTuple):
    """A file system and a path on it. The fields are those of `storage.Location`."""

    filesystem: arrow_fs.FileSystem
    path: str
    prefix: str = ""
    top: str = ""


def shown(where: str) -> str:
    """Return a path or URI without its password or query, fit for a manifest, report or log."""
    uri = _URI.match(where)
    return f"{where.partition('://')[0]}://{uri['authority']}{uri['path']}" if uri else where


def with_slashes(path: str) -> str:
    """Replace the system's path separator by slashes, which Windows also understands."""
    return path.replace(os.path.sep, "/")


def local_path(text: str) -> str:
    """Return the absolute form of a local path, with `~` expanded."""
    return with_slashes(os.path.abspath(os.path.expanduser(text)))


def resolve(text: str) -> Address:
    """Find the file system and path that a path or URI names. Errors never show a credential."""
    uri = _URI.match(text)
    if uri is None:
        return Address(arrow_fs.LocalFileSystem(), local_path(text))
    scheme, authority, query = text.partition("://")[0].lower(), uri["authority"], text[uri.end() :]
    if scheme in ("s3a", "s3n"):
        raise InputError(
            f"{shown(text)}: aanspark does not read Hadoop's fs.{scheme}.* settings, so this might "
            "reach another store than you mean. Write s3:// instead and, for any store but AWS, "
            "set AWS_ENDPOINT_URL on every machine. See docs/cluster.md."
        )
    host = authority
    if uri["ported"] and "@" in authority:  # Arrow takes the user from the query alone.
        user, _, host = authority.rpartition("@")
        query += f"{'&' if query else '?'}user={quote(user)}"
    # An address is typed as the AWS tools take it, with spaces and brackets as they are.
    rest = quote(host, safe=":@") + quote(uri["path"], safe="/:%" if scheme == "file" else "/:")
    try:
        filesystem, path = _from_uri(f"{scheme}://{uri['secret'] or ''}{rest}{query}")
    except (pa.ArrowException, OSError) as error:
        # Arrow quotes the URI whole, credentials included.
        cause = re.sub(r"\S*://\S*", "", str(error))
        raise InputError(f"{shown(text)}: cannot open this address. {cause}") from None
    if isinstance(filesystem, arrow_fs.LocalFileSystem):
        return Address(filesystem, path)
    path = path.rstrip("/")
    top = path.removesuffix(uri["path"].rstrip("/"))
    if top == path and uri["path"].strip("/"):  # The address names the container in its path.
        return Address(filesystem, path, f"{scheme}://{authority}/")
    return Address(filesystem, path, f"{scheme}://{authority}", top)


_from_uri = arrow_fs.FileSystem.from_uri
