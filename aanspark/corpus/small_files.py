"""Read many small plain text files as one batch.

A call of the tagger has a fixed cost, which for a file of a few kilobytes is many times that of the
text itself. So neighbouring small files are joined, with a blank line after each, and tagged at
once. The tagger never looks past a blank line, so each file gets the sentences that it would alone.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aanspark.base.files.compression import first_bytes
from aanspark.base.kernels import digests
from aanspark.corpus import foreign
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.fields import empty_records
from aanspark.corpus.formats.raw import PIECE_BYTES, RawText, tag_piece, tagger_of
from aanspark.corpus.formats.text import file_texts, line_starts
from aanspark.corpus.listing import changed
from aanspark.corpus.planning import Piece
from aanspark.corpus.reading import with_participles
from aanspark.corpus.source import Batch, Remarks, Source

_SMALL_BYTES = 1 << 16
"""The largest small file. In any encoding, it lies within the head by which a file is judged."""
_LINES_OF_A_FILE = 1 << 20
"""In the joined text, line n of file i has the number i times this, plus n."""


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
    is_plain = source.format == "text" and not source.compressed and source.reading.sample == 1
    return is_whole and is_plain and source.file.size <= _SMALL_BYTES


def in_groups(pieces: list[tuple[Piece, Source]]) -> Iterator[list[tuple[Piece, Source]]]:
    """Yield the pieces in order, in lists of those that can be read together.

    The pieces must all be small.
    """
    group: list[tuple[Piece, Source]] = []
    size = 0
    for piece, source in pieces:
        if group and (size >= PIECE_BYTES or source.reading != group[0][1].reading):
            yield group
            group, size = [], 0
        group.append((piece, source))
        size += source.file.size
    yield group


def _text_of(source: Source) -> bytes:
    """Return a small file as whole lines of UTF-8."""
    data = first_bytes(source.file.location, _SMALL_BYTES + 1)
    if len(data) != source.file.size:
        raise changed(source.file.location)
    is_usual = source.reading.encoding == "utf-8" and not source.carriage_returns
    with suppress(UnicodeError):
        if is_usual and b"\0" not in data and not data.decode().startswith("\ufeff"):
            return data if data.endswith(b"\n") else data + b"\n"
    return b"".join(text.data for text in file_texts(source, 0, None))


def read_together(sources: list[Source]) -> FilesRead:
    """Read small files that have the same settings, leaving out those in another language."""
    # Each file is read once and in turn, since a tar cannot be read backwards.
    texts, remarks, sums = list(map(_text_of, sources)), [Remarks() for _ in sources], Remarks()
    lines = [text.count(b"\n") for text in texts]
    if sources[0].reading.check_language:
        scores = foreign.judge(tagger_of(sources[0]), texts)
        sums.language = foreign.weighed(scores, np.array([len(text) for text in texts]))
        for number in np.flatnonzero(scores >= foreign.SURE).tolist():
            texts[number] = b"\n" * lines[number]
            remarks[number].foreign.append((1, True))

    data = b"\n".join([*texts, b""])
    starts, counts = line_starts(data), np.array(lines) + 1
    shifts = np.arange(len(texts)) * _LINES_OF_A_FILE - (np.cumsum(counts) - counts)
    numbers = np.arange(1, len(starts) + 1) + np.repeat(shifts, counts)
    sentences = tag_piece(sources[0], RawText(data, starts, numbers, starts, 0), [], sums).sentences

    for place, is_document in sums.foreign:
        number, line = divmod(place, _LINES_OF_A_FILE)
        remarks[number].foreign.append((line, is_document))
    remarks[0].language, remarks[0].cleaned = sums.language, sums.cleaned
    file_of_sentence, own_lines = np.divmod(sentences.lines, _LINES_OF_A_FILE)
    bounds = np.cumsum([0, 0, *(len(text) + 1 for text in texts)])
    documents = BatchDocuments(
        starts=np.searchsorted(file_of_sentence, np.arange(len(sources))),
        lines=np.ones(len(sources), np.int64),
        fields=empty_records(len(sources)),
        digests=digests.of_characters(data, bounds),
    )
    batch = Batch(replace(sentences, lines=own_lines), documents=documents)
    return FilesRead(with_participles(sources[0], batch), lines, remarks)
