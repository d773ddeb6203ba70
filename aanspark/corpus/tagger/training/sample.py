"""A seeded sample of the paragraphs of raw text. Many documents bring more words than a few."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

from aanspark.corpus.reading import FORMATS
from aanspark.corpus.source import Source
from aanspark.corpus.tagger.cleaning import clean
from aanspark.corpus.tagger.repairs import Words

MOST_BYTES = 500_000_000
"""Of a larger corpus only the start of each file is read."""
_COUNTED_BYTES = 150_000_000
_PARAGRAPH, _LINE = re.compile(rb"\n[ \t\r]*\n"), re.compile(rb"\n")
_LONGEST = 4000
_CUTS = (b".\n", b".\r\n", b". ", b"\n", b" ")


class Sample(NamedTuple):
    paragraphs: list[tuple[int, str]]
    """Each with the number of its document."""
    chunks: Counter[bytes]
    """What stands between spaces, in all that was read, up to a limit."""


def draw(sources: list[Source], words: int, seed: int) -> Sample:
    """The distinct paragraphs with the lowest hashes, up to so many words."""
    kept: list[tuple[int, int, int, bytes]] = []
    hashes: set[int] = set()
    chunks = Counter[bytes]()
    size = counted = 0
    for document, text in _paragraphs(sources):
        parts = text.split()
        if (counted := counted + len(text)) < _COUNTED_BYTES:
            chunks.update(parts)
        key = int.from_bytes(blake2b(b"%d %s" % (seed, text), digest_size=8).digest(), "big")
        if parts and key not in hashes and (size < words or key < -kept[0][0]):
            heapq.heappush(kept, (-key, document, len(parts), text))
            hashes.add(key)
            size += len(parts)
            while size - kept[0][2] >= words:
                size -= heapq.heappop(kept)[2]
    known = Words(None, sources[0].language.raw_text)
    cleaned = ((row[1], clean(row[3], known).text.decode()) for row in sorted(kept, reverse=True))
    return Sample([(document, " ".join(text.split())) for document, text in cleaned], chunks)


def _paragraphs(sources: list[Source]) -> Iterator[tuple[int, bytes]]:
    left, document = MOST_BYTES, 0
    for number, source in enumerate(sorted(sources, key=lambda source: source.file.size)):
        rest = left - left // (len(sources) - number)
        document, ends = document + 1, _LINE if source.reading.sentence_per_line else _PARAGRAPH
        texts = FORMATS[source.format].texts
        assert texts
        for text in texts(source, 0, None):
            if text.malformed and not source.reading.skip_malformed:
                raise source.malformed(*text.malformed[0])
            starts = text.starts.tolist() if text.fields else [0]
            for start, end in pairwise([*starts, len(text.data)]):
                document += bool(text.fields)
                for paragraph in ends.split(text.data[start:end]):
                    yield from ((document, piece) for piece in _pieces(paragraph))
            if (left := left - len(text.data)) <= rest:
                break


def _pieces(text: bytes) -> Iterator[bytes]:
    start = 0
    while len(text) - start > _LONGEST:
        cuts = (text.rfind(mark, start, start + _LONGEST) + 1 for mark in _CUTS)
        end = next((cut for cut in cuts if cut > start), 0)
        if not end:
            end = start + _LONGEST
            while text[end] & 0xC0 == 0x80:
                end -= 1
        yield text[start:end]
        start = end
    yield text[start:]
