"""The table of corpus formats, and `read`, which yields the sentences of a file in any of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats import (
    arrow_files,
    bnc,
    csv_tables,
    jsonl,
    parquet,
    text,
    token_tables,
    verticals,
    wet,
    xml_texts,
    xml_words,
)
from aanspark.corpus.formats.assembling import ForeignTags
from aanspark.corpus.formats.raw import Texts, tag_texts
from aanspark.corpus.formats.records import first_checked
from aanspark.corpus.formats.tags import commonest
from aanspark.corpus.source import EMPTY, Batch, Source, no_sentences
from aanspark.phrases.matcher import participles_as_adjectives


@dataclass(frozen=True)
class Format:
    """How to read one kind of file.

    `texts` and `read` take a source, and the start and end of a range of its bytes. An end of None
    means the end of the file.
    """

    texts: Texts | None = None
    """Yields the text of a raw format, before it is tagged."""
    read: Callable[[Source, int, int | None], Iterator[Batch]] | None = None
    """Yields batches of sentences. If it is not given, the `texts` are tagged."""
    suffixes: tuple[str, ...] = ()
    """File endings that prove this format. Endings that are only hints are in `recognising`."""
    prepare: Callable[[Source, str, bool], Source] = lambda source, _head, _whole: source
    """Refuses a file, or adds to its source what reading needs. It is given the source, the file's
    first lines, and whether those are the whole file."""
    boundary: Callable[[Source, int], int] | None = None
    """Moves a byte position forward to where reading can start. Without it, files are read
    whole."""
    lines_before: Callable[[Source, int], int] = lambda source, start: (
        lines.line_at(source, start) - 1
    )
    """Counts the lines or rows before a byte position, for error messages."""
    signatures: tuple[bytes, ...] = ()
    """The possible first bytes of a binary format, whose `prepare` is given no lines."""
    reads_from_start: bool = False
    """Whether any range can be read by passing over all before it. Its lines are then numbered
    from the start of the file."""
    is_multilingual: bool = False
    """Whether most of a file is expected to be in other languages, as in a crawl of the web."""
    has_text_field: bool = False
    """Whether the setting `reading.text_field` says where the text is."""

    def batches(self, source: Source, start: int, end: int | None) -> Iterator[Batch]:
        if self.read:
            return self.read(source, start, end)
        assert self.texts
        return tag_texts(source, self.texts(source, start, end))


_COLUMNS = Format(
    read=verticals.read_verticals, prepare=verticals.with_layout, boundary=verticals.next_boundary
)
FORMATS = {
    "vertical": _COLUMNS,
    "conllu": _COLUMNS,
    "tokens": Format(read=token_tables.read_tokens, prepare=token_tables.with_layout),
    "bnc": Format(read=bnc.read_bnc, prepare=bnc.with_layout),
    "text": Format(
        text.file_texts, text.read_text, prepare=text.prepared, boundary=text.next_passage
    ),
    "jsonl": Format(
        jsonl.jsonl_texts, prepare=jsonl.checked, boundary=lines.next_line, has_text_field=True
    ),
    "gutenberg": Format(text.file_texts, text.read_text),
    "wikitext": Format(text.file_texts, text.read_text),
    "json": Format(
        jsonl.json_texts,
        prepare=partial(first_checked, jsonl.json_texts),
        reads_from_start=True,
        has_text_field=True,
    ),
    "csv": Format(
        csv_tables.table_texts,
        prepare=partial(first_checked, csv_tables.table_texts),
        reads_from_start=True,
        has_text_field=True,
    ),
    "xml": Format(xml_texts.xml_texts),
    "tagged-xml": Format(read=xml_words.read_words, prepare=xml_words.checked),
    "html": Format(xml_texts.html_texts),
    "wet": Format(
        wet.wet_texts,
        suffixes=(".wet", ".warc"),
        prepare=partial(first_checked, wet.wet_texts),
        signatures=(b"WARC/1.", b"WARC/0.", b"\xef\xbb\xbfWARC/1."),
        is_multilingual=True,
    ),
    "arrow": Format(
        arrow_files.arrow_texts,
        suffixes=(".arrow", ".arrows", ".feather"),
        prepare=arrow_files.checked,
        signatures=arrow_files.SIGNATURES,
        reads_from_start=True,
        has_text_field=True,
    ),
    "parquet": Format(
        parquet.parquet_texts,
        suffixes=(".parquet",),
        prepare=parquet.checked,
        boundary=lambda _source, position: position,
        lines_before=parquet.rows_before,
        signatures=(b"PAR1\x15",),
        has_text_field=True,
    ),
    "wikiextractor": Format(text.wiki_texts, boundary=text.next_wiki_document),
}
ALIASES = {"tsv": "csv", "tei": "xml", "warc": "wet"}
_FOREIGN_PAGES = 100
"""In a multilingual format, this many foreign bytes weigh as one when the corpus is judged."""
_EMPTY = Format(read=lambda *_: iter([Batch(no_sentences())]))


def read(source: Source, start: int = 0, end: int | None = None) -> Iterator[Batch]:
    """Yield the sentences of a file or, if it is splittable, of any byte range of its content.

    Adjacent ranges give exactly the sentences of the whole file. Line numbers count from the start
    of the range in batches, but from the start of the file in errors. There is always at least one
    batch.
    """
    reader = _EMPTY if source.format == EMPTY else FORMATS[source.format]
    if end is not None and end >= source.extent:
        end = None
    if not source.splittable and (start > 0 or end is not None):
        raise ValueError(f"{source.file.location} can only be read whole")
    if reader.boundary:
        start = reader.boundary(source, start) if start else 0
        end = reader.boundary(source, end) if end else end

    def true_line(line: int) -> int:
        return line + (reader.lines_before(source, start) if start and reader.boundary else 0)

    try:
        for number, batch in enumerate(reader.batches(source, start, end)):
            if not (start or number):
                batch = replace(batch, documents=batch.documents.at_the_start_of_a_file())
            if reader.reads_from_start and end is not None:  # The later ranges need no offset.
                batch = replace(batch, lines_read=0)
            if reader.is_multilingual and batch.remarks.language:
                batch.remarks.language["other"] //= _FOREIGN_PAGES
            if batch.malformed and not source.reading.skip_malformed:
                line, reason = batch.malformed[0]
                raise source.malformed(true_line(line), reason)
            yield with_participles(source, batch)
    except ForeignTags as error:
        raise InputError(
            f"{source.file.location}, near line {true_line(error.line)}: the columns or the tagset "
            f"change here, to tags such as {commonest(error.tags)}. "
            "Put each kind of corpus in a file of its own."
        ) from None


def with_participles(source: Source, batch: Batch) -> Batch:
    """Count the batch's participles as adjectives, if the setting `reading.participles` is on."""
    if not source.reading.participles:
        return batch
    return replace(batch, sentences=participles_as_adjectives(batch.sentences, source.language))
