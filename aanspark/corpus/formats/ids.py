"""Verticals that mark texts as COCA and COHA do: by leading id columns or by `##123` lines."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.corpus.formats.assembling import Events
from aanspark.corpus.formats.scanning import BREAK, CLOSE, IGNORED, TOKEN
from aanspark.corpus.source import Ids

_TAB, _NEWLINE, _SPACE, _HASH, _AT, _LESS, _GREATER, _ZERO, _NINE, _P, _H = b"\t\n #@<>09ph"
_QUOTE = ord('"')
_SAME, _NEW_KEY, _NEW_TEXT, _MARKER = range(4)


@inlined
def _field_end(data: Bytes, at: int) -> int:
    while data[at] != _TAB and data[at] != _NEWLINE:
        at += 1
    return at


@inlined
def _is_marker(data: Bytes, at: int) -> bool:
    if data[at] not in (_HASH, _AT) or data[at + 1] != data[at]:
        return False
    end = at + 2
    while _ZERO <= data[end] <= _NINE:
        end += 1
    return end > at + 2 and (data[end] <= _SPACE or data[end] == _QUOTE)


@inlined
def _is_paragraph(data: Bytes, at: int) -> bool:
    if data[at] != _LESS or data[at + 1] | 32 not in (_P, _H):
        return False
    return data[at + 2] == _GREATER and data[at + 3] <= _SPACE


@kernel
def _pass_ids(
    data: Bytes,
    kinds: NDArray[np.int8],
    starts: Positions,
    ends: Positions,
    columns: int,
    keys: int,
    before: Bytes,
) -> tuple[NDArray[np.int8], Positions]:
    """Moves each token's start past its ids. Returns what changes at each line, and where the line
    starts. `before` is the last line with ids."""
    changes, firsts = np.zeros(len(kinds), np.int8), starts.copy()
    latest = -1
    for line in range(len(kinds)):
        at = starts[line]
        if kinds[line] == TOKEN:
            for column in range(columns):
                end = _field_end(data, at)
                if column < keys and changes[line] == _SAME and data[end] == _TAB:
                    for i in range(at, end + 1):
                        offset = i - starts[line]
                        if latest >= 0:
                            old = data[latest + offset]
                        else:
                            old = before[offset] if offset < len(before) else 0
                        if old != data[i]:
                            changes[line] = _NEW_KEY if column else _NEW_TEXT
                            break
                at = end + (data[end] == _TAB)
                while data[at] == _TAB and column + 1 < columns:
                    at += 1
            if at > starts[line] and data[at] != _NEWLINE:
                latest = starts[line]
            starts[line] = min(at, ends[line])
        elif kinds[line] != IGNORED:
            continue
        at += data[at] == _QUOTE
        is_marker = _is_marker(data, at)
        if is_marker or (kinds[line] == TOKEN and _is_paragraph(data, at)):
            kinds[line], ends[line] = BREAK, starts[line]
            if is_marker and not keys:
                changes[line], firsts[line] = _MARKER, at + 2
    return changes, np.append(firsts, latest)


class IdReader:
    """Puts an event before each line at which an id changes, as if markup stood there."""

    def __init__(self, ids: Ids, encoding: str) -> None:
        self._ids, self._encoding, self._before = ids, encoding, b""

    def __call__(self, events: Events, text: bytes) -> Events:
        ids, before = self._ids, np.frombuffer(self._before, np.uint8)
        spans = events.kinds, events.starts, events.ends
        changes, firsts = _pass_ids(events.data, *spans, ids.columns, ids.keys, before)
        if firsts[-1] >= 0:
            self._before = text[firsts[-1] : text.index(b"\n", firsts[-1])]
        at = np.flatnonzero(changes)
        marks = [(e + int(np.searchsorted(at, e, "right")), mark) for e, mark in events.marks]
        for number, line in enumerate(at.tolist()):
            if changes[line] == _MARKER or (changes[line] == _NEW_TEXT and ids.of_texts):
                name = text[firsts[line] : firsts[line] + 200].split(None, 1)[0].strip(b'@#"')
                written = name.decode(self._encoding, "replace")
                marks.append((line + number, f'<text id="{written}">'))
        lines = np.arange(len(changes)) + events.lines_read - len(changes) + 1
        return replace(
            events,
            kinds=np.insert(events.kinds, at, CLOSE),
            starts=np.insert(events.starts, at, 0),
            ends=np.insert(events.ends, at, 0),
            positions=np.insert(events.positions, at, events.positions[at]),
            lines=np.insert(lines, at, lines[at]),
            marks=sorted(marks),
        )
