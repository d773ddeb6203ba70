"""Read a user's small text or TOML file whole."""

import tomllib
from typing import TYPE_CHECKING, Any

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused

if TYPE_CHECKING:
    from aanspark.base.files.storage import Location

MAX_BYTES = 100_000_000


def read_small(file: "Location", limit: int = MAX_BYTES) -> bytes:
    """Return a file's bytes. Raise `InputError` if it is unreadable or over `limit` bytes long."""
    try:
        if file.file_size() > limit:
            raise InputError(f"{file} is over {limit // 10**6} MB. Split it into parts.")
        return file.read_bytes()
    except OSError as error:
        raise_if_refused(error, file)
        raise InputError(f"{file}: cannot read this file. {error}") from None


def as_text(data: bytes, name: object, save_as: str = "plain text, in UTF-8") -> str:
    """Decode UTF-8, or raise an `InputError` that gives the file's `name` and the line.

    Zero bytes are refused too, because UTF-16 without a byte order mark may be valid UTF-8.
    """
    try:
        text = data.decode("utf-8-sig")
        if "\0" not in text:
            return text
        line = text.count("\n", 0, text.index("\0")) + 1
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    raise InputError(f"{name}, line {line}: this is not UTF-8 text. Save the file as {save_as}.")


def parse_toml(data: bytes, name: object) -> dict[str, Any]:
    """Parse TOML, or raise an `InputError` that gives the file's `name`."""
    try:
        return tomllib.loads(as_text(data, name))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{name}: {error}. The file is TOML: `key = value` lines, with text in straight "
            "quotes, paths with backslashes in single quotes, and comments after #."
        ) from None


def overlay(values: dict[str, Any], changes: dict[str, Any]) -> None:
    """Update `values` in place with `changes`, merging nested tables rather than replacing them."""
    for key, change in changes.items():
        if isinstance(change, dict) and isinstance(values.get(key), dict):
            overlay(values[key], change)
        else:
            values[key] = change
