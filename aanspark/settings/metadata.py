"""Settings for a table of metadata that is kept beside the texts."""

from typing import Literal

from aanspark.settings.corpus import Encoding
from aanspark.settings.section import OutsideFile, Section


class Metadata(Section):
    """These settings join a [table of metadata](metadata.md) to the documents."""

    table: OutsideFile | None = None
    """A CSV or TSV file with a row for each file or document. Its columns become fields of the
    documents. `--metadata` sets this."""
    key: str | None = None
    """The table's column that says which documents a row is about. By default it is `file` or
    `filename`, or else a column that is named like a field of the documents."""
    field: str | None = None
    """The documents' field that holds the values of `key`, or `file` for the names of their files.
    By default it is the field that is named like `key`, or else `file`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of the table's numbers. It is needed only if they leave it open, as `1.200`
    does."""
    encoding: Encoding = "utf-8"
    """The table's encoding, such as `cp1252` for Excel's plain CSV on Windows. UTF-16 is recognised
    by its byte order mark."""
