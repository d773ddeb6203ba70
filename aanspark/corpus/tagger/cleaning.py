"""Remove markup and other noise from raw text, and keep a map back to the original offsets.

`noise` has a regular expression for each kind of noise. Searching the whole text with all of them
would be slow, so a kernel first finds the few offsets where one could match, by the four bytes
around each. Only there are the expressions tried.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.escapes import ESCAPES, with_real_spaces
from aanspark.corpus.tagger.forms import Longs
from aanspark.corpus.tagger.noise import NOISES, CleaningWords, Noise
from aanspark.corpus.tagger.tokens import TokenSpans

# Row 0 is for the byte before an offset, and rows 1 to 3 for the three bytes from it on. For each
# value of that byte, bit n is set if noise n allows it.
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
# No noise may reach across a blank line or a line that ends in a period, because a file may be cut
# into pieces there.
_WALL = re.compile(rb"\n[ \t\r]*\n|\. *\r?\n")


class Cleaned(NamedTuple):
    """A text without its noise."""

    text: bytes
    counts: Counter[str]
    """How often each kind of noise was met."""
    places: Longs
    """Where each replacement ends in `text`."""
    shifts: Longs
    """What to add to an offset in `text` to get the original one: first for offsets before any
    replacement, and then for those after each."""

    def move_back(self, tokens: TokenSpans) -> None:
        """Move tokens of `text` to where they started in the original, keeping their lengths."""
        _move(tokens.starts, tokens.ends, self.places, self.shifts)


@kernel
def _move(starts: Longs, ends: Longs, places: Longs, shifts: Longs) -> None:
    """Shift each token by the replacements before it, walking both sorted lists together."""
    passed = 0
    for token in range(len(starts) if len(places) else 0):
        while passed < len(places) and places[passed] <= starts[token]:
            passed += 1
        starts[token] += shifts[passed]
        ends[token] += shifts[passed]


def clean(text: bytes, words: CleaningWords, within_lines: bool = False) -> Cleaned:
    """Replace all noise in a text. If `within_lines` is true, no noise may span a line end."""
    text, escapes = with_real_spaces(text, words.familiarity)
    cleaned = replaced(text, _suspects(text), words, within_lines)
    if escapes:
        cleaned.counts[ESCAPES] += escapes
    return cleaned


def replaced(
    text: bytes,
    suspects: Iterable[tuple[int, Iterable[Noise]]],
    words: CleaningWords,
    within_lines: bool,
) -> Cleaned:
    """Replace the noise at the `suspects`, which are rising offsets with the noises to try there.

    The first noise that matches wins. An offset inside an earlier replacement is skipped.
    """
    parts, places, shifts, kinds, done = [], [], [0], [], 0
    for offset, noises in suspects:
        if offset < done:
            continue
        for noise in noises:
            match = noise.pattern.match(text, offset)
            if not match or (b"\n" in match[0] and (within_lines or _WALL.search(match[0]))):
                continue
            replacement = noise.seen if isinstance(noise.seen, bytes) else noise.seen(match, words)
            if replacement is not None:
                parts += [text[done:offset], replacement]
                done = match.end()
                shifts.append(shifts[-1] + done - offset - len(replacement))
                places.append(done - shifts[-1])
                kinds.append(noise.kind)
                break
    text = b"".join([*parts, memoryview(text)[done:]]) if parts else text
    return Cleaned(text, Counter(kinds), np.array(places, np.int64), np.array(shifts, np.int64))


def _suspects(text: bytes) -> Iterable[tuple[int, list[Noise]]]:
    """Yield each offset where noise may start, with the noises that may."""
    data = np.frombuffer(b"".join([b"\n", text, b"\n\n"]), np.uint8)
    hits, scanned = np.empty((_AT_ONCE, 2), np.int64), 0
    noises_by_bits: dict[int, list[Noise]] = {}
    while scanned < len(text):
        count, scanned = _scan(data, scanned, _ALLOWED, hits)
        for offset, bits in hits[:count].tolist():
            if bits not in noises_by_bits:
                noises_by_bits[bits] = [noise for n, noise in enumerate(NOISES) if bits >> n & 1]
            yield offset, noises_by_bits[bits]


@kernel
def _scan(data: Bytes, start: int, allowed: NDArray[np.uint32], hits: Longs) -> tuple[int, int]:
    """Fill the rows of `hits` with offsets where noise may start, and the bits of those noises.

    `data` is the text with one byte before it and two after it. Return the number of rows, and the
    offset at which to go on if `hits` was filled before the end.
    """
    count = 0
    before, first, second, third = allowed[0], allowed[1], allowed[2], allowed[3]
    for offset in range(start, len(data) - 3):
        bits = first[data[np.uint64(offset + 1)]] & second[data[np.uint64(offset + 2)]]
        if not bits:
            continue
        bits &= before[data[offset]] & third[data[offset + 3]]
        if bits:
            if count == len(hits):
                return count, offset
            hits[count, 0], hits[count, 1] = offset, bits
            count += 1
    return count, len(data) - 3
