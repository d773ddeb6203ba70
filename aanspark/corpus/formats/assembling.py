"""Turn the events that a scanner finds (see `scanning`) into batches of sentences.

The bytes of each token are interned, so that parsing its columns and looking up its tag are done
once for each distinct token of a batch. A kernel then walks through the events and cuts the
sentences. All the tagged formats share this code.
"""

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
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.fields import packed_records
from aanspark.corpus.formats.arcs import FAULTS, with_arcs
from aanspark.corpus.formats.compounds import with_compounds_joined
from aanspark.corpus.formats.lexicon import (
    FINAL,
    MALFORMED,
    NO_TOKEN,
    ORDINARY,
    BatchLexicon,
    with_endings_apart,
)
from aanspark.corpus.formats.marks import DocumentMark, ReadMarks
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

# These faults are found during assembly. They are negative, so as not to clash with a scanner's.
_BAD_TOKEN, _TOO_LONG = -1, -2
# The tagset has changed if this many unknown tags lie within twice as many tokens.
_FOREIGN_TOKENS = 200
_FOREIGN_TYPES = 10  # Fewer types with unknown tags are oddities, and not worth a search.


class ForeignTags(Exception):
    """From some line on, most tags lie outside the tagset that the file began with."""

    def __init__(self, line: int, tags: Counter[str]) -> None:
        self.line, self.tags = line, tags


@dataclass(frozen=True)
class Events:
    """The events that a scanner found in one block, as arrays with an entry for each event.

    The text of a token is `data[start:end]`.
    """

    data: Bytes
    kinds: NDArray[np.int8]
    starts: Positions
    ends: Positions
    positions: Positions
    """The position of each event in the block, in bytes."""
    block_position: int
    lines_read: int
    lines: Positions | None = None
    """The line number of each event. None means that each event is one line."""
    fault: str | None = None
    """The reason why the block is a `BAD_LINE`, if it is one."""
    marks: Sequence[tuple[int, str]] = ()
    """The index and text of each event that may open a document or give its metadata."""


@inlined
def _ends_sentence(kind: int, opened: int) -> bool:
    return kind in (FIRST_TOKEN, OPEN, CLOSE) or (kind == BREAK and not opened)


@inlined
def _finish(offsets: Positions, first_events: Positions, count: int, size: int) -> int:
    """End the current sentence at token `size`, unless it is empty. Return the new sentence
    count."""
    offsets[count + 1], first_events[count + 1] = size, first_events[count]
    return count + (size > offsets[count])


@inlined
def _note(faults: Positions, used: int, event: int, fault: int) -> int:
    """Append an event and its fault to `faults`, and return the number of entries now used."""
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
    """Cut a batch's events into sentences, and append the ids of their tokens to `tokens`.

    `kinds` and `ids` have an entry for each event, and `roles` one for each id. `tokens` begins
    with the sentence that the previous batch left unfinished. `state` describes that sentence by
    its size, whether it began with OPEN, and whether it is being skipped as malformed. It is
    updated in place.

    Return the offsets of the finished sentences in `tokens`, the first event of each, and the
    faults as a flat array of (event, fault) pairs. The first events end with an extra entry for the
    unfinished sentence. The event -1 means that a sentence began in an earlier batch.
    """
    size, opened, skipping = state[0], state[1], state[2]
    offsets, first_events = np.empty(len(kinds) + 2, np.int64), np.empty(len(kinds) + 2, np.int64)
    faults = np.empty(2 * len(kinds), np.int64)
    # `count` sentences are finished, and the current one is `tokens[start:size]`.
    count = start = fault_entries = offsets[0] = 0
    first_events[0] = -1
    for event in range(len(kinds)):
        kind, role = kinds[event], roles[np.uint32(ids[event])]
        # This is by far the commonest case. Unsigned indices spare numba a test for negative ones.
        if kind == TOKEN and role == ORDINARY and 0 < size - start < MAX_SENTENCE_TOKENS:
            tokens[np.uint64(size)] = ids[event]
            size += 1
            continue
        if _ends_sentence(kind, opened):
            count, start = _finish(offsets, first_events, count, size), size
            opened, skipping = np.int64(kind in (FIRST_TOKEN, OPEN)), 0
        if FIRST_TOKEN < kind < BAD_LINE or (kind <= FIRST_TOKEN and role == NO_TOKEN):
            continue
        if kind >= BAD_LINE or role == MALFORMED:
            if not skipping:
                fault_entries = _note(
                    faults, fault_entries, event, kind if kind >= BAD_LINE else _BAD_TOKEN
                )
            # The whole sentence goes: without one token, its neighbours would make a false phrase.
            skipping, size = np.int64(skipping or opened or size > start), start
            continue
        if size - start == MAX_SENTENCE_TOKENS:
            fault_entries, skipping, size = (
                _note(faults, fault_entries, first_events[count], _TOO_LONG),
                1,
                start,
            )
        if not skipping:
            first_events[count] = event if size == start else first_events[count]
            tokens[size] = ids[event]
            size += 1
        if role == FINAL and not opened:
            count, start = _finish(offsets, first_events, count, size), size
            skipping = 0
    state[0], state[1], state[2] = size - start, opened, skipping
    return offsets[: count + 1].copy(), first_events[: count + 1].copy(), faults[:fault_entries]


class Assembler:
    """Gathers the events of a file block by block, and makes a batch whenever it has enough.

    `lexicon_of` parses a batch's distinct tokens, and `read_marks` finds its documents. `reasons`
    gives the message for each malformed kind of event, and `bad_token` the message for a token that
    cannot be parsed. `at_start` says whether reading begins at the start of the file.

    The attributes named `held` describe the unfinished sentence that the next batch takes over.
    """

    def __init__(
        self,
        source: Source,
        lexicon_of: Callable[[pa.Array], BatchLexicon],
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
        """Start a new batch with the tokens of the unfinished sentence."""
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
        """Yield the batches of a stream of events. A final CLOSE ends the last sentence."""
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
        """Return the line numbers of these events. The event -1 is the held sentence's first."""
        if self.lines:
            return np.concatenate([*self.lines, [self.held_line]])[events]
        return np.where(events < 0, self.held_line, events + self.first_line)

    def _batch(self, is_last: bool = False) -> Batch:
        """Make a batch of the finished sentences, and hold the unfinished one for the next."""
        keys = self.table.strings()
        lexicon = self.lexicon_of(keys)
        tokens = np.empty(len(self.held) + self.events, np.int32)
        tokens[: len(self.held)] = self.held
        kinds, ids = np.concatenate(self.kinds), np.concatenate(self.ids)
        assert self.source.layout is not None
        if lexicon.arcs and (arcs := self.source.layout.arcs) and arcs.first is not None:
            kinds[(kinds == TOKEN) & (lexicon.arcs.numbers[ids] == arcs.first)] = FIRST_TOKEN
        offsets, first_events, faults = _assemble(kinds, ids, lexicon.roles, tokens, self.state)
        if not self.source.reading.skip_malformed:
            faults = faults[:2]
        events, codes = faults[::2], faults[1::2]
        malformed = [
            (int(line), self.faults.get(event) or self.reasons[code])
            for line, event, code in zip(self._lines_of(events), events, codes, strict=True)
        ]
        lines = self._lines_of(first_events)
        sentences = Sentences(lexicon.types, tokens[: offsets[-1]], offsets, lines[:-1])
        self._check_tags(sentences, lexicon)
        if lexicon.arcs:
            sentences, faults = with_arcs(sentences, lexicon.arcs)
            bad_arcs = [
                (int(lines[index]), FAULTS[faults[index]]) for index in np.flatnonzero(faults)
            ]
            sentences, first_events = (
                sentences.select(faults == 0),
                first_events[np.append(faults == 0, True)],
            )
            malformed = sorted(malformed + bad_arcs)
        if self.source.language.raw_text.closed_compounds:
            sentences = with_compounds_joined(sentences, keys)
        sentences = with_endings_apart(sentences, lexicon.possessives)
        documents = self._documents(sentences, first_events, is_last)
        if self.positions:
            positions = np.concatenate([*self.positions, [self.held_position]])[first_events]
            chosen = self.source.in_sample(positions[:-1])
            sentences, documents = sentences.select(chosen), documents.select(chosen)
            self.held_position = positions[-1]
        self.held_line = lines[-1]
        self._begin(keys.take(tokens[offsets[-1] : offsets[-1] + self.state[0]]))
        return Batch(sentences, malformed, self.lines_read, documents)

    def _documents(
        self, sentences: Sentences, first_events: Positions, is_last: bool
    ) -> BatchDocuments:
        """Find the documents that start in the batch.

        Marks that no finished sentence follows are kept for the next batch.
        """
        places = np.searchsorted(first_events[:-1], [event for event, _, _ in self.marks]).tolist()
        due = len(places) if is_last else bisect_left(places, len(sentences))
        marks = [
            DocumentMark(sentence, line, text)
            for sentence, (_, line, text) in zip(places[:due], self.marks, strict=False)
        ]
        # The unfinished sentence will start at event -1, and each mark keeps its side of it.
        held = first_events[-1] if self.state[0] else self.events
        self.marks = [
            (-1 if event <= held else 0, line, text) for event, line, text in self.marks[due:]
        ]
        openings = list(self.read_marks(marks, self.at_start))
        self.at_start &= not len(sentences)
        starts = np.array([start for start, _ in openings], np.int64)
        bounds = sentences.offsets[np.concatenate([[0], starts, [len(sentences)]])]
        stretch_digests = digests.of_written(sentences.types["form"], sentences.tokens, bounds)
        lines = np.array([opening.line for _, opening in openings], np.int64)
        fields = packed_records([opening.fields for _, opening in openings])
        return BatchDocuments(starts, lines, fields, stretch_digests)

    def _check_tags(self, sentences: Sentences, lexicon: BatchLexicon) -> None:
        """Raise `ForeignTags` if unknown tags cluster somewhere in the batch.

        The columns were recognised from the file's start, but concatenated files may change layout.
        """
        assert self.source.layout is not None
        foreign = lexicon.foreign & (lexicon.roles < NO_TOKEN)
        if not self.source.layout.tagset.inventory or np.count_nonzero(foreign) < _FOREIGN_TYPES:
            return
        places = np.flatnonzero(foreign[sentences.tokens])
        dense = np.flatnonzero(
            places[_FOREIGN_TOKENS:] - places[:-_FOREIGN_TOKENS] < 2 * _FOREIGN_TOKENS
        )
        if len(dense):
            cluster = places[dense[0] : dense[0] + _FOREIGN_TOKENS]
            sentence = np.searchsorted(sentences.offsets, cluster[0], "right") - 1
            tags = sentences.types["tag"].take(sentences.tokens[cluster]).to_pylist()
            raise ForeignTags(int(sentences.lines[sentence]), Counter(tags))
