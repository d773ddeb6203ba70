"""Read Common Crawl's WET files. Each page is a document, and its header gives its metadata."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from typing import Any
from urllib.parse import urlsplit

from aanspark.base.errors import InputError
from aanspark.base.files.compression import as_file, chunks
from aanspark.corpus import lines
from aanspark.corpus.formats.raw import RawText, Record
from aanspark.corpus.formats.records import in_batches, place_of
from aanspark.corpus.source import Source

_FIELDS = {
    "warc-target-uri": "url",
    "warc-date": "date",
    "warc-record-id": "id",
    "warc-identified-content-language": "language",
}


def wet_texts(source: Source, _start: int, _end: int | None) -> Iterator[RawText]:
    """Yield the pages in batches. A page's number among the records stands for its line."""
    return in_batches(source, _pages(source))


def _pages(source: Source) -> Iterator[Record]:
    from warcio.archiveiterator import WARCIterator
    from warcio.exceptions import ArchiveLoadFailed

    location = source.file.location
    records = WARCIterator(
        as_file(chunks(location, source.compression, lines.BLOCK_BYTES)), no_record_parse=True
    )
    number = 0
    try:
        for number, record in enumerate(records, 1):
            if not 0 <= (record.length if record.length is not None else -1) < lines.MAX_LINE_BYTES:
                raise _damaged(source, number, "it states no length, or one of over 256 MB")
            if record.rec_type not in ("conversion", "warcinfo", "metadata"):
                raise InputError(
                    f"{location}: this WARC file holds a crawler's requests and responses, not the "
                    "text of pages. Read the crawl's WET files instead."
                )
            text = record.raw_stream.read()
            with redirect_stderr(io.StringIO()):  # warcio only prints a warning, and goes on.
                records.read_to_end()
            if len(text) != record.length or records.err_count:
                raise _damaged(source, number, "it is not as long as its Content-Length says")
            if record.rec_type == "conversion":
                # Each line is a block of the page, such as a paragraph or an item of a menu.
                text = text if text.isascii() else text.decode(errors="replace").encode()
                fields = _fields(record.rec_headers.headers)
                yield Record(text.replace(b"\n", b"\n\n"), fields, number, place_of(number))
    except ArchiveLoadFailed:
        raise _damaged(source, number + 1, "it does not start with WARC/") from None


def _fields(headers: list[tuple[str, str]]) -> dict[str, Any]:
    fields = {field: value for name, value in headers if (field := _FIELDS.get(name.lower()))}
    with suppress(KeyError, ValueError):
        fields["host"] = urlsplit(fields["url"]).hostname or ""
    return fields


def _damaged(source: Source, number: int, cause: str) -> InputError:
    return InputError(
        f"{source.file.location}, record {number}: {cause}. The file is truncated or damaged, or "
        "an editor has changed its line ends. Copy or download it again."
    )
