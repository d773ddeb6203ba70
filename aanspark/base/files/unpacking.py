"""Ranges of a compressed file's content. It can only be unpacked from its start."""

from collections import deque
from collections.abc import Iterator

from aanspark.base.files.compression import chunks
from aanspark.base.files.storage import Location

RANGE_BYTES = 64 << 20
"""A reader may look for the end of a range this long, and then go back to its start."""
_CHUNK_BYTES, _KEPT_BYTES = 1 << 20, RANGE_BYTES * 3 // 2


class Unpacking:
    """For ranges that come in order. Going back further than it remembers starts it again."""

    def __init__(self, location: Location, compression: str | None) -> None:
        self._location, self._compression = location, compression
        self._restart()

    def _restart(self) -> None:
        self._stream = chunks(self._location, self._compression, _CHUNK_BYTES)
        self._kept: deque[bytes] = deque()
        self._start = self._end = 0

    def chunks(self, size: int, start: int, end: int | None) -> Iterator[bytes]:
        while end is None or start < end:
            chunk = self._from(start)[: size if end is None else min(size, end - start)]
            if not chunk:
                return
            start += len(chunk)
            yield bytes(chunk)

    def _from(self, position: int) -> memoryview:
        """Some of the content from there on, or nothing at its end."""
        if position < self._start:
            self._restart()
        while position >= self._end and (chunk := next(self._stream, b"")):
            self._kept.append(chunk)
            self._end += len(chunk)
            while self._end - self._start - len(self._kept[0]) >= _KEPT_BYTES:
                self._start += len(self._kept.popleft())
        start = self._end
        for chunk in reversed(self._kept):
            if (start := start - len(chunk)) <= position:
                return memoryview(chunk)[position - start :]
        return memoryview(b"")
