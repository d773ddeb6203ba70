"""Turn text as it lies into the text that a reader sees, and keep the way back to its offsets.

A kernel finds the few places where noise may start, and only there are the expressions tried.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Longs
from aanspark.corpus.tagger.noise import NOISES, Noise
from aanspark.corpus.tagger.repairs import Words
from aanspark.corpus.tagger.tokens import Tokens

# For the byte before a place and the three from it on, a bit for each noise that allows it.
_ALLOWED = np.array(
    [
        [
            sum(1 << n for n, noise in enumerate(NOISES) if byte in noise.near[step])
            for byte in range(256)
        ]
        for step in range(4)
    ],
    np.uint32,
)
_AT_ONCE = 1 << 16
# No noise reaches across a blank line or a line that ends in a period: a file may be cut there.
_WALL = re.compile(rb"\n[ \t\r]*\n|\. *\r?\n")


class Cleaned(NamedTuple):
    text: bytes
    counts: Counter[str]
    """How often each kind of noise was met."""
    places: Longs
    """Where each replacement ends in `text`."""
    shifts: Longs
    """How much further on the original is before the first of them, and after each."""

    def move_back(self, tokens: Tokens) -> None:
        """Move the tokens of `text`, whole, to where they started in the original."""
        _move(tokens.starts, tokens.ends, self.places, self.shifts)


@kernel
def _move(starts: Longs, ends: Longs, places: Longs, shifts: Longs) -> None:
    passed = 0
    for token in range(len(starts) if len(places) else 0):
        while passed < len(places) and places[passed] <= starts[token]:
            passed += 1
        starts[token] += shifts[passed]
        ends[token] += shifts[passed]


def clean(text: bytes, words: Words, within_lines: bool = False) -> Cleaned:
    return replaced(text, _suspects(text), words, within_lines)


def replaced(
    text: bytes, suspects: Iterable[tuple[int, Iterable[Noise]]], words: Words, within_lines: bool
) -> Cleaned:
    """Try each place's noises, in turn, unless an earlier one has covered the place."""
    parts, places, shifts, kinds, done = [], [], [0], [], 0
    for at, noises in suspects:
        for noise in noises if at >= done else ():
            match = noise.pattern.match(text, at)
            if not match or (b"\n" in match[0] and (within_lines or _WALL.search(match[0]))):
                continue
            seen = noise.seen if isinstance(noise.seen, bytes) else noise.seen(match, words)
            if seen is not None:
                parts += [text[done:at], seen]
                done = match.end()
                shifts.append(shifts[-1] + done - at - len(seen))
                places.append(done - shifts[-1])
                kinds.append(noise.kind)
                break
    text = b"".join([*parts, memoryview(text)[done:]]) if parts else text
    return Cleaned(text, Counter(kinds), np.array(places, np.int64), np.array(shifts, np.int64))


def _suspects(text: bytes) -> Iterable[tuple[int, list[Noise]]]:
    data = np.frombuffer(b"".join([b"\n", text, b"\n\n"]), np.uint8)
    found, at = np.empty((_AT_ONCE, 2), np.int64), 0
    sets: dict[int, list[Noise]] = {}
    while at < len(text):
        count, at = _scan(data, at, _ALLOWED, found)
        for place, bits in found[:count].tolist():
            if bits not in sets:
                sets[bits] = [noise for n, noise in enumerate(NOISES) if bits >> n & 1]
            yield place, sets[bits]


@kernel
def _scan(data: Bytes, start: int, allowed: NDArray[np.uint32], found: Longs) -> tuple[int, int]:
    """Fill `found` with places and their bits. Returns their number, and how far it got."""
    count = 0
    before, first, second, third = allowed[0], allowed[1], allowed[2], allowed[3]
    for at in range(start, len(data) - 3):
        bits = first[data[np.uint64(at + 1)]] & second[data[np.uint64(at + 2)]]
        if not bits:
            continue
        bits &= before[data[at]] & third[data[at + 3]]
        if bits:
            if count == len(found):
                return count, at
            found[count, 0], found[count, 1] = at, bits
            count += 1
    return count, len(data) - 3
