"""Read verticals that mark texts as COCA and COHA do, by leading id columns or `##123` lines."""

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
# What changes at a line: nothing, a later id, the first id, or the text by a `##123` line.
_SAME, _NEW_KEY, _NEW_TEXT, _MARKER = range(4)


@inlined
def _field_end(data: Bytes, position: int) -> int:
    while data[position] != _TAB and data[position] != _NEWLINE:
        position += 1
    return position


@inlined
def _is_marker(data: Bytes, position: int) -> bool:
    """Return whether a text marker such as `##123` or `@@123` starts at `position`."""
    if data[position] not in (_HASH, _AT) or data[position + 1] != data[position]:
        return False
    end = position + 2
    while _ZERO <= data[end] <= _NINE:
        end += 1
    return end > position + 2 and (data[end] <= _SPACE or data[end] == _QUOTE)


@inlined
def _is_paragraph(data: Bytes, position: int) -> bool:
    """Return whether the paragraph marker `<p>` or the heading marker `<h>` starts at
    `position`."""
    if data[position] != _LESS or data[position + 1] | 32 not in (_P, _H):
        return False
    return data[position + 2] == _GREATER and data[position + 3] <= _SPACE


@kernel
def _pass_ids(
    data: Bytes,
    kinds: NDArray[np.int8],
    starts: Positions,
    ends: Positions,
    columns: int,
    keys: int,
    previous_line: Bytes,
) -> tuple[NDArray[np.int8], Positions]:
    """Move the start of each token past its id columns, and find where the ids change.

    There are `columns` id columns, and the first `keys` of them are compared with the last line
    that had ids. At the start of the block that line is `previous_line`. Markers become BREAK
    events. `kinds`, `starts` and `ends` are changed in place.

    Return what changes at each line, and where each line's id starts. The second array has an extra
    entry: the start of the block's last line with ids, or -1.
    """
    changes, id_starts = np.zeros(len(kinds), np.int8), starts.copy()
    previous_start = -1
    for line in range(len(kinds)):
        position = starts[line]
        if kinds[line] == TOKEN:
            for column in range(columns):
                end = _field_end(data, position)
                if column < keys and changes[line] == _SAME and data[end] == _TAB:
                    for i in range(position, end + 1):
                        offset = i - starts[line]
                        if previous_start >= 0:
                            old = data[previous_start + offset]
                        else:
                            old = previous_line[offset] if offset < len(previous_line) else 0
                        if old != data[i]:
                            changes[line] = _NEW_KEY if column else _NEW_TEXT
                            break
                position = end + (data[end] == _TAB)
                while data[position] == _TAB and column + 1 < columns:
                    position += 1
            if position > starts[line] and data[position] != _NEWLINE:
                previous_start = starts[line]
            starts[line] = min(position, ends[line])
        elif kinds[line] != IGNORED:
            continue
        position += data[position] == _QUOTE
        is_marker = _is_marker(data, position)
        if is_marker or (kinds[line] == TOKEN and _is_paragraph(data, position)):
            kinds[line], ends[line] = BREAK, starts[line]
            if is_marker and not keys:
                changes[line], id_starts[line] = _MARKER, position + 2
    return changes, np.append(id_starts, previous_start)


class IdReader:
    """Inserts a CLOSE event before each line at which an id changes, as if markup stood there.

    A new text also gets a `<text id="...">` mark. Call it with each block in turn.
    """

    def __init__(self, ids: Ids, encoding: str) -> None:
        self._ids, self._encoding, self._before = ids, encoding, b""

    def __call__(self, events: Events, text: bytes) -> Events:
        ids, before = self._ids, np.frombuffer(self._before, np.uint8)
        spans = events.kinds, events.starts, events.ends
        changes, id_starts = _pass_ids(events.data, *spans, ids.columns, ids.keys, before)
        if id_starts[-1] >= 0:
            self._before = text[id_starts[-1] : text.index(b"\n", id_starts[-1])]
        changed_lines = np.flatnonzero(changes)
        marks = [
            (event + int(np.searchsorted(changed_lines, event, "right")), mark)
            for event, mark in events.marks
        ]
        for number, line in enumerate(changed_lines.tolist()):
            if changes[line] == _MARKER or (changes[line] == _NEW_TEXT and ids.of_texts):
                name = text[id_starts[line] : id_starts[line] + 200].split(None, 1)[0].strip(b'@#"')
                text_id = name.decode(self._encoding, "replace")
                marks.append((line + number, f'<text id="{text_id}">'))
        lines = np.arange(len(changes)) + events.lines_read - len(changes) + 1
        return replace(
            events,
            kinds=np.insert(events.kinds, changed_lines, CLOSE),
            starts=np.insert(events.starts, changed_lines, 0),
            ends=np.insert(events.ends, changed_lines, 0),
            positions=np.insert(events.positions, changed_lines, events.positions[changed_lines]),
            lines=np.insert(lines, changed_lines, lines[changed_lines]),
            marks=sorted(marks),
        )
