"""The table of readers, and what is done alike for all of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from aanspark.corpus import lines
from aanspark.corpus.formats import bnc, jsonl, parquet, tables, text, tokens, verticals, wiki
from aanspark.corpus.formats.assembling import ForeignTags
from aanspark.corpus.formats.columns import commonest
from aanspark.corpus.formats.raw import RawText, tag_texts
from aanspark.corpus.source import EMPTY, Batch, Source, no_sentences
from aanspark.errors import InputError
from aanspark.phrases.matcher import participles_as_adjectives

__all__ = ["Batch", "read"]

Read = Callable[[Source, int, int | None], Iterator[Batch]]
Texts = Callable[[Source, int, int | None], Iterator[RawText]]


@dataclass(frozen=True)
class Reader:
    read: Read
    boundary: Callable[[Source, int], int] = lambda _source, position: position
    """Moves a byte position forward to where reading can start."""
    lines_before: Callable[[Source, int], int] = lambda source, at: lines.line_at(source, at) - 1


def _tagging(texts: Texts) -> Read:
    return lambda source, start, end: tag_texts(source, texts(source, start, end))


RAW_TEXTS: dict[str, Texts] = {
    "text": text.file_texts,
    "jsonl": jsonl.jsonl_texts,
    "json": jsonl.json_texts,
    "csv": tables.table_texts,
    "wikiextractor": wiki.wiki_texts,
    "parquet": parquet.parquet_texts,
}
"""The raw formats as they lie, before any tagger has seen them."""
READERS = {
    "vertical": Reader(verticals.read_verticals, verticals.next_boundary),
    "conllu": Reader(verticals.read_verticals, verticals.next_boundary),
    "tokens": Reader(tokens.read_tokens),
    "bnc": Reader(bnc.read_bnc),
    "text": Reader(_tagging(text.plain_texts), text.next_passage),
    "jsonl": Reader(_tagging(jsonl.jsonl_texts), lines.next_line),
    "json": Reader(_tagging(jsonl.json_texts)),
    "csv": Reader(_tagging(tables.table_texts)),
    "wikiextractor": Reader(_tagging(wiki.wiki_texts), wiki.next_document),
    "parquet": Reader(_tagging(parquet.parquet_texts), lines_before=parquet.rows_before),
    EMPTY: Reader(lambda *_: iter([Batch(no_sentences())])),
}


def read(source: Source, start: int = 0, end: int | None = None) -> Iterator[Batch]:
    """The sentences of a file or, if it is splittable, of any range of its bytes.

    Adjacent ranges give exactly the sentences of the whole. Lines are numbered from the range's
    start in batches, and from the file's in errors. There is always at least one batch.
    """
    reader = READERS[source.format]
    if end is not None and end >= source.file.size:
        end = None
    if not source.splittable and (start > 0 or end is not None):
        raise ValueError(f"{source.file.location} can only be read whole")
    start = reader.boundary(source, start) if start else 0
    end = reader.boundary(source, end) if end else end

    def true_line(line: int) -> int:
        return line + (reader.lines_before(source, start) if start else 0)

    try:
        for number, batch in enumerate(reader.read(source, start, end)):
            if not (start or number):
                batch = replace(batch, documents=batch.documents.at_the_start_of_a_file())
            if batch.malformed and not source.reading.skip_malformed:
                line, reason = batch.malformed[0]
                raise source.malformed(true_line(line), reason)
            if source.reading.participles:
                yield replace(
                    batch, sentences=participles_as_adjectives(batch.sentences, source.language)
                )
            else:
                yield batch
    except ForeignTags as found:
        raise InputError(
            f"{source.file.location}, near line {true_line(found.line)}: the columns or the tagset "
            f"change here, to tags such as {commonest(found.tags)}. "
            "Put each kind of corpus in a file of its own."
        ) from None
