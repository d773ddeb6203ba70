"""Read many small plain text files as one batch.

A call of the tagger has a fixed cost, which for a file of a few kilobytes is many times that of the
text itself. So neighbouring small files are joined, with a blank line after each, and tagged at
once. The tagger never looks past a blank line, so each file gets the sentences that it would alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aanspark.base.kernels import digests
from aanspark.corpus import foreign
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.fields import empty_records
from aanspark.corpus.formats.raw import PIECE_BYTES, RawText, joined, tag_piece, tagger_of
from aanspark.corpus.formats.text import file_texts, heads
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


def read_together(sources: list[Source]) -> FilesRead:
    """Read small files that have the same settings, leaving out those in another language."""
    check_language = sources[0].reading.check_language
    texts, first_heads = [], []
    for source in sources:  # Finish with each file in turn, since a tar cannot be read backwards.
        if not (blocks := list(file_texts(source, 0, None))):
            raise changed(source.file.location)  # It had text when it was probed.
        texts.append(joined(blocks))
        first_heads.append(next(heads(source)) if check_language else b"")
    lines, remarks = [text.lines_read for text in texts], [Remarks() for _ in sources]
    sums = Remarks()
    if check_language:
        scores = foreign.judge(tagger_of(sources[0]), first_heads)
        sums.language = foreign.weighed(scores, np.array([len(text.data) for text in texts]))
        for number in np.flatnonzero(scores >= foreign.SURE).tolist():
            texts[number] = RawText.of([], lines[number], [])
            remarks[number].foreign.append((1, True))

    texts = [
        replace(text, data=text.data + b"\n", lines=text.lines + number * _LINES_OF_A_FILE)
        for number, text in enumerate(texts)
    ]
    whole_text = joined(texts)
    sentences = tag_piece(sources[0], whole_text, [], sums).sentences

    for place, is_document in sums.foreign:
        number, line = divmod(place, _LINES_OF_A_FILE)
        remarks[number].foreign.append((line, is_document))
    remarks[0].language, remarks[0].cleaned = sums.language, sums.cleaned
    file_of_sentence, own_lines = np.divmod(sentences.lines, _LINES_OF_A_FILE)
    bounds = np.cumsum([0, 0, *(len(text.data) for text in texts)])
    documents = BatchDocuments(
        starts=np.searchsorted(file_of_sentence, np.arange(len(sources))),
        lines=np.ones(len(sources), np.int64),
        fields=empty_records(len(sources)),
        digests=digests.of_characters(whole_text.data, bounds),
    )
    batch = Batch(replace(sentences, lines=own_lines), documents=documents)
    return FilesRead(with_participles(sources[0], batch), lines, remarks)
