"""Read many small files of raw text as one batch, where each file is one document.

A call of the tagger has a fixed cost, which for a file of a few kilobytes is many times that of the
text itself. So neighbouring small files are joined, with a blank line after each, and tagged at
once. The tagger never looks past a blank line, so each file gets the sentences that it would alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.files.compression import first_bytes
from aanspark.base.kernels import digests
from aanspark.corpus import foreign
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.fields import EMPTY_RECORD
from aanspark.corpus.formats.raw import (
    PIECE_BYTES,
    RawText,
    books_only,
    joined,
    tag_piece,
    tagger_of,
)
from aanspark.corpus.formats.text import line_starts
from aanspark.corpus.listing import changed, check_size
from aanspark.corpus.planning import Piece
from aanspark.corpus.reading import FORMATS, with_participles
from aanspark.corpus.source import Batch, Remarks, Source

_SMALL_BYTES = 1 << 16
"""The largest small file of plain text. It lies within the head by which such a file is judged."""
_TIMES_AS_LARGE = {"text": 1, "json": 1, "html": 32, "xml": 32, "gutenberg": 32, "wikitext": 32}
"""How much larger a small file of each format may be. JSON and XML may turn out to hold many
documents, and are then read again."""
_LINES_OF_A_FILE = 1 << 24
"""In the joined text, line n of file i has the number i times this, plus n."""


class SmallFile(NamedTuple):
    """The text of a file that is one document."""

    piece: Piece
    source: Source
    data: bytes
    """Whole lines of UTF-8."""
    record: RawText | None = None
    """What the reader gave, unless the file is plain text that needed no reader."""


class FilesRead(NamedTuple):
    """Some files as one batch, in which each file is one document."""

    batch: Batch
    """Its sentences have the line numbers of their own files."""
    lines: list[int]
    """The number of lines in each file."""
    remarks: list[Remarks]
    """The remarks on each file. The first file also has the whole batch's counts of cleaned noise
    and of foreign text, since only their totals are reported."""


def is_small(piece: Piece, source: Source) -> bool:
    """Return whether the piece is a whole file that `read_together` can read.

    A sample is drawn separately for each file, so sampled files are read one by one.
    """
    is_whole = piece.start == 0 and piece.end >= source.extent
    if not is_whole or source.compressed or source.reading.sample < 1:
        return False
    return 0 < source.file.size <= _SMALL_BYTES * _TIMES_AS_LARGE.get(source.format, 0)


def in_groups(pieces: list[tuple[Piece, Source]]) -> Iterator[list[SmallFile] | Piece]:
    """Load small files in order, and yield lists of those that can be tagged together.

    A file that is not just one document is yielded as its piece, to be read by itself.
    """
    group: list[SmallFile] = []
    size = 0
    for piece, source in pieces:
        file, reading = loaded(piece, source), source.reading
        is_alike = group and (
            reading is group[0].source.reading or reading == group[0].source.reading
        )
        if group and not (file and is_alike and size < PIECE_BYTES):
            yield group
            group, size = [], 0
        if file:
            group.append(file)
            size += len(file.data)
        else:
            yield piece
    if group:
        yield group


def loaded(piece: Piece, source: Source) -> SmallFile | None:
    """Read a small file. Return None if it has several documents, or a malformed record."""
    if source.format == "text" and source.reading.encoding == "utf-8":
        data = first_bytes(source.file.location, source.file.size + 1)
        if len(data) != source.file.size:
            raise changed(source.file.location)
        with suppress(UnicodeError):
            if not (source.carriage_returns or b"\0" in data or data.decode()[0] == "\ufeff"):
                return SmallFile(piece, source, data if data.endswith(b"\n") else data + b"\n")
    read_texts = FORMATS[source.format].texts
    assert read_texts
    texts, remarks = list[RawText](), Remarks()
    for text in read_texts(source, 0, None):
        if text.malformed or text.is_cut or sum(len(t.fields) for t in [text, *texts]) > 1:
            return None
        texts.append(books_only(text))
        remarks.add(texts[-1].remarks)
    check_size(source)
    whole = replace(joined(texts), remarks=remarks) if texts else None
    return SmallFile(piece, source, whole.data, whole) if whole and whole.data else None


def read_together(files: list[SmallFile]) -> FilesRead:
    """Tag small files that have the same settings, leaving out those in another language."""
    source, texts = files[0].source, [file.data for file in files]
    remarks, sums = [Remarks() for _ in files], Remarks()
    lines = [text.count(b"\n") for text in texts]
    counts, has_own_lines = np.array(lines) + 1, np.ones(len(files), bool)
    first_lines, fields = np.ones(len(files), np.int64), [EMPTY_RECORD] * len(files)
    for number, file in enumerate(files):
        if record := file.record:
            sums.cleaned.update(record.remarks.cleaned)
            lines[number] = record.lines_read
        if record and record.holds_documents:  # All its sentences have the record's line.
            first_lines[number], fields[number] = record.lines[0], record.fields
            has_own_lines[number] = False
    if source.reading.check_language:
        scores = foreign.judge(tagger_of(source), texts)
        sums.language = foreign.weighed(scores, np.array([len(text) for text in texts]))
        for number in np.flatnonzero(scores >= foreign.SURE).tolist():
            texts[number] = b"\n" * (counts[number] - 1)
            remarks[number].foreign.append((int(first_lines[number]), True))

    data = b"\n".join([*texts, b""])
    starts, file_of_line = line_starts(data), np.repeat(np.arange(len(files)), counts)
    within_file = np.arange(len(starts)) - (np.cumsum(counts) - counts)[file_of_line]
    numbers = first_lines[file_of_line] + within_file * has_own_lines[file_of_line]
    numbers += file_of_line * _LINES_OF_A_FILE
    sentences = tag_piece(source, RawText(data, starts, numbers, starts, 0), [], sums).sentences

    for place, is_document in sums.foreign:
        number, line = divmod(place, _LINES_OF_A_FILE)
        remarks[number].foreign.append((line, is_document))
    remarks[0].language, remarks[0].cleaned = sums.language, sums.cleaned
    file_of_sentence, own_lines = np.divmod(sentences.lines, _LINES_OF_A_FILE)
    bounds = np.cumsum([0, 0, *(len(text) + 1 for text in texts)])
    documents = BatchDocuments(
        starts=np.searchsorted(file_of_sentence, np.arange(len(files))),
        lines=first_lines,
        fields=pa.concat_arrays(fields),
        digests=digests.of_characters(data, bounds),
    )
    batch = Batch(replace(sentences, lines=own_lines), documents=documents)
    return FilesRead(with_participles(source, batch), lines, remarks)
