"""From the tokens and boundaries that a scanner finds to batches of sentences."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from aanspark.base.arrays import Bytes, Positions
from aanspark.base.kernels import digests
from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.base.kernels.strings import StringTable
from aanspark.corpus import sampling
from aanspark.corpus.documents import Documents
from aanspark.corpus.formats.arcs import FAULTS, with_arcs
from aanspark.corpus.formats.lexicon import (
    FINAL,
    MALFORMED,
    NO_TOKEN,
    ORDINARY,
    Lexicon,
    with_endings_apart,
)
from aanspark.corpus.formats.marks import Mark, ReadMarks
from aanspark.corpus.formats.scanning import (
    BAD_LINE,
    BREAK,
    CLOSE,
    FIRST_TOKEN,
    OPEN,
    TOKEN,
)
from aanspark.corpus.source import Batch, Source
from aanspark.language.sentences import MAX_SENTENCE_TOKENS, Sentences

BATCH_EVENTS = 8_000_000
BATCH_BYTES = 128 << 20
BATCH_TYPES = 500_000
SENTENCE_TOO_LONG = f"the sentence has more than {MAX_SENTENCE_TOKENS:,} tokens"

_BAD_TOKEN, _TOO_LONG = -1, -2
_FOREIGN_RUN = 200
_FOREIGN_TYPES = 10  # Fewer are oddities, and not worth a pass over the tokens.


class ForeignTags(Exception):
    """From some line on, most tags lie outside the tagset that the file began with."""

    def __init__(self, line: int, tags: Counter[str]) -> None:
        self.line, self.tags = line, tags


@dataclass(frozen=True)
class Events:
    """What a scanner found in one block. Each event has a kind; a token has a span of `data`."""

    data: Bytes
    kinds: NDArray[np.int8]
    starts: Positions
    ends: Positions
    positions: Positions
    """Where each lies in the block."""
    block_position: int
    lines_read: int
    lines: Positions | None = None
    """The line of each. By default each event is one line."""
    fault: str | None = None
    """Why its `BAD_LINE` is one."""
    marks: Sequence[tuple[int, str]] = ()
    """The events that may say something of a document, with their text."""


@inlined
def _ends_sentence(kind: int, opened: int) -> bool:
    return kind in (FIRST_TOKEN, OPEN, CLOSE) or (kind == BREAK and not opened)


@inlined
def _finish(offsets: Positions, firsts: Positions, count: int, size: int) -> int:
    """End the sentence in hand at `size` tokens, unless it is empty. Returns the new count."""
    offsets[count + 1], firsts[count + 1] = size, firsts[count]
    return count + (size > offsets[count])


@inlined
def _note(faults: Positions, used: int, event: int, fault: int) -> int:
    faults[used], faults[used + 1] = event, fault
    return used + 2


@kernel
def _assemble(
    kinds: NDArray[np.int8],
    ids: NDArray[np.int32],
    roles: NDArray[np.int8],
    tokens: NDArray[np.int32],
    state: Positions,
) -> tuple[Positions, Positions, Positions]:
    """Append to `tokens`. Returns the offsets, each sentence's first event, and pairs of an event
    and its fault. The last first event is the unfinished sentence's; -1 lies in an earlier batch.

    `state` is that sentence's size, whether it began with OPEN, and whether it is being skipped.
    """
    size, opened, spoiled = state[0], state[1], state[2]
    offsets, firsts = np.empty(len(kinds) + 2, np.int64), np.empty(len(kinds) + 2, np.int64)
    faults = np.empty(2 * len(kinds), np.int64)
    count = start = noted = offsets[0] = 0
    firsts[0] = -1
    for event in range(len(kinds)):
        kind, role = kinds[event], roles[np.uint32(ids[event])]
        if kind == TOKEN and role == ORDINARY and 0 < size - start < MAX_SENTENCE_TOKENS:
            tokens[np.uint64(size)] = ids[event]
            size += 1
            continue
        if _ends_sentence(kind, opened):
            count, start = _finish(offsets, firsts, count, size), size
            opened, spoiled = np.int64(kind in (FIRST_TOKEN, OPEN)), 0
        if FIRST_TOKEN < kind < BAD_LINE or (kind <= FIRST_TOKEN and role == NO_TOKEN):
            continue
        if kind >= BAD_LINE or role == MALFORMED:
            if not spoiled:
                noted = _note(faults, noted, event, kind if kind >= BAD_LINE else _BAD_TOKEN)
            # The whole sentence goes: without one token, its neighbours would make a false phrase.
            spoiled, size = np.int64(spoiled or opened or size > start), start
            continue
        if size - start == MAX_SENTENCE_TOKENS:
            noted, spoiled, size = _note(faults, noted, firsts[count], _TOO_LONG), 1, start
        if not spoiled:
            firsts[count] = event if size == start else firsts[count]
            tokens[size] = ids[event]
            size += 1
        if role == FINAL and not opened:
            count, start = _finish(offsets, firsts, count, size), size
            spoiled = 0
    state[0], state[1], state[2] = size - start, opened, spoiled
    return offsets[: count + 1].copy(), firsts[: count + 1].copy(), faults[:noted]


class Assembler:
    """Interns tokens block by block, and looks into the distinct ones only when a batch is full."""

    def __init__(
        self,
        source: Source,
        lexicon_of: Callable[[pa.Array], Lexicon],
        reasons: dict[int, str],
        bad_token: str,
        read_marks: ReadMarks,
        at_start: bool,
    ) -> None:
        self.read_marks, self.at_start = read_marks, at_start
        self.marks: list[tuple[int, int, str]] = []
        self.source, self.lexicon_of = source, lexicon_of
        self.reasons = {**reasons, _BAD_TOKEN: bad_token, _TOO_LONG: SENTENCE_TOO_LONG}
        self.state = np.array([0, source.format == "conllu", 0], np.int64)
        self.lines_read = self.held_line = self.held_position = 0
        self._begin(pa.array([], pa.binary()))

    def _begin(self, held_keys: pa.Array) -> None:
        self.table = StringTable()
        self.held = self.table.add(held_keys)
        self.kinds: list[NDArray[np.int8]] = []
        self.ids: list[NDArray[np.int32]] = []
        self.lines: list[Positions] = []
        self.positions: list[Positions] = []
        self.faults: dict[int, str] = {}
        self.first_line = self.lines_read + 1
        self.events = self.bytes = 0

    def batches(self, stream: Iterable[Events]) -> Iterator[Batch]:
        for events in stream:
            self._add(events)
            if (
                self.events >= BATCH_EVENTS
                or self.bytes >= (self.source.batch_bytes or BATCH_BYTES)
                or len(self.table) >= BATCH_TYPES
            ):
                yield self._batch()
        zero = np.zeros(1, np.int64)
        lines = zero if self.lines else None
        close = np.array([CLOSE], np.int8)
        nothing = np.frombuffer(PADDING, np.uint8)
        self._add(Events(nothing, close, zero, zero, zero, 0, self.lines_read, lines))
        yield self._batch(is_last=True)

    def _add(self, events: Events) -> None:
        self.kinds.append(events.kinds)
        self.ids.append(self.table.add_spans(events.data, events.starts, events.ends))
        if events.lines is not None:
            self.lines.append(events.lines)
        if self.source.reading.sample < 1:
            self.positions.append(events.positions + events.block_position)
        if events.fault:
            self.faults[self.events] = events.fault
        for event, text in events.marks:
            line = (
                self.first_line + self.events + event
                if events.lines is None
                else events.lines[event]
            )
            self.marks.append((self.events + event, int(line), text))
        self.events += len(events.kinds)
        self.bytes += len(events.data)
        self.lines_read = events.lines_read

    def _lines_of(self, events: Positions) -> Positions:
        if self.lines:
            return np.concatenate([*self.lines, [self.held_line]])[events]
        return np.where(events < 0, self.held_line, events + self.first_line)

    def _batch(self, is_last: bool = False) -> Batch:
        keys = self.table.strings()
        lexicon = self.lexicon_of(keys)
        tokens = np.empty(len(self.held) + self.events, np.int32)
        tokens[: len(self.held)] = self.held
        kinds, ids = np.concatenate(self.kinds), np.concatenate(self.ids)
        assert self.source.layout is not None
        if lexicon.arcs and (arcs := self.source.layout.arcs) and arcs.first is not None:
            kinds[(kinds == TOKEN) & (lexicon.arcs.numbers[ids] == arcs.first)] = FIRST_TOKEN
        offsets, firsts, faults = _assemble(kinds, ids, lexicon.roles, tokens, self.state)
        if not self.source.reading.skip_malformed:
            faults = faults[:2]
        events, codes = faults[::2], faults[1::2]
        malformed = [
            (int(line), self.faults.get(event) or self.reasons[code])
            for line, event, code in zip(self._lines_of(events), events, codes, strict=True)
        ]
        lines = self._lines_of(firsts)
        sentences = Sentences(lexicon.types, tokens[: offsets[-1]], offsets, lines[:-1])
        self._check_tags(sentences, lexicon)
        if lexicon.arcs:
            sentences, faults = with_arcs(sentences, lexicon.arcs)
            bad = [(int(lines[at]), FAULTS[faults[at]]) for at in np.flatnonzero(faults)]
            sentences, firsts = sentences.select(faults == 0), firsts[np.append(faults == 0, True)]
            malformed = sorted(malformed + bad)
        sentences = with_endings_apart(sentences, lexicon.possessives)
        documents = self._documents(sentences, firsts, is_last)
        if self.positions:
            positions = np.concatenate([*self.positions, [self.held_position]])[firsts]
            chosen = sampling.chosen(self.source, positions[:-1])
            sentences, documents = sentences.select(chosen), documents.select(chosen)
            self.held_position = positions[-1]
        self.held_line = lines[-1]
        self._begin(keys.take(tokens[offsets[-1] : offsets[-1] + self.state[0]]))
        return Batch(sentences, malformed, self.lines_read, documents)

    def _documents(self, sentences: Sentences, firsts: Positions, is_last: bool) -> Documents:
        """Marks that no finished sentence follows wait for the next batch."""
        places = np.searchsorted(firsts[:-1], [event for event, _, _ in self.marks]).tolist()
        due = len(places) if is_last else bisect_left(places, len(sentences))
        marks = [Mark(at, *mark[1:]) for at, mark in zip(places[:due], self.marks, strict=False)]
        # The unfinished sentence will start at event -1, and each mark keeps its side of it.
        held = firsts[-1] if self.state[0] else self.events
        self.marks = [(-int(event <= held), line, text) for event, line, text in self.marks[due:]]
        found = list(self.read_marks(marks, self.at_start))
        self.at_start &= not len(sentences)
        starts = np.array([start for start, _ in found], np.int64)
        bounds = sentences.offsets[np.concatenate([[0], starts, [len(sentences)]])]
        written = digests.of_written(sentences.types["form"], sentences.tokens, bounds)
        return Documents(starts, [opening for _, opening in found], written)

    def _check_tags(self, sentences: Sentences, lexicon: Lexicon) -> None:
        """The columns were told from the file's start. Joined files may go on in another way."""
        assert self.source.layout is not None
        foreign = lexicon.foreign & (lexicon.roles < NO_TOKEN)
        if not self.source.layout.tagset.inventory or np.count_nonzero(foreign) < _FOREIGN_TYPES:
            return
        places = np.flatnonzero(foreign[sentences.tokens])
        dense = np.flatnonzero(places[_FOREIGN_RUN:] - places[:-_FOREIGN_RUN] < 2 * _FOREIGN_RUN)
        if len(dense):
            run = places[dense[0] : dense[0] + _FOREIGN_RUN]
            sentence = np.searchsorted(sentences.offsets, run[0], "right") - 1
            tags = sentences.types["tag"].take(sentences.tokens[run]).to_pylist()
            raise ForeignTags(int(sentences.lines[sentence]), Counter(tags))
