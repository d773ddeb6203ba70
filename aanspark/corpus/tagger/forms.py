"""Number the distinct forms of a text, so that the work on each is done once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.compiled import inlined, kernel
from aanspark.corpus.tagger.characters import LF, Bytes, normalise
from aanspark.corpus.tagger.hashing import mix
from aanspark.corpus.tagger.tokens import Tokens

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


class Words(NamedTuple):
    """Strings, each followed by a line feed. String i is `data[bounds[i] : bounds[i + 1] - 1]`."""

    data: Bytes
    bounds: Longs

    @classmethod
    def split(cls, joined: bytes) -> "Words":
        data = np.frombuffer(joined, np.uint8)
        return cls(data, np.concatenate([[0], np.flatnonzero(data == LF) + 1]))

    def strings(self) -> list[str]:
        return self.data.tobytes().decode().split("\n")[:-1]


class Forms(NamedTuple):
    ids: Ints
    """Each token's row in `written` and `keys`."""
    written: Words
    keys: Words
    """The forms, normalised."""


def distinct_forms(text: Bytes, tokens: Tokens) -> Forms:
    # Eight bytes from any offset as one integer: most words are hashed and compared in one step.
    octets = np.ndarray(len(text) - 7, "<i8", text.data, strides=(1,))
    ids, firsts = np.empty((2, len(tokens.starts)), np.int32)
    slots = 1 << max(4, int(len(ids) ** 0.8).bit_length())
    while (count := _number(octets, *tokens[:2], np.zeros((slots, 2), np.int64), ids, firsts)) < 0:
        slots *= 4
    firsts = firsts[:count]
    joined = _join(text, tokens.starts[firsts], tokens.lengths[firsts]).tobytes()
    return Forms(ids, Words.split(joined), Words.split(normalise(joined.decode()).encode()))


@inlined
def _octet(octets: Longs, at: int, left: int) -> int:
    return octets[np.uint64(at)] << 8 * (8 - min(left, 8))


@kernel
def _number(
    octets: Longs, starts: Longs, lengths: Ints, table: Longs, ids: Ints, firsts: Ints
) -> int:
    """Fill `ids`, and each form's first token. Return their number, or -1 if the table fills."""
    count, mask = 0, len(table) - 1
    for token in range(len(starts)):
        start, length = starts[token], np.int64(lengths[token])
        head = _octet(octets, start, length)
        slot = mix(length, head)
        for step in range(8, length, 8):
            slot = mix(slot, _octet(octets, start + step, length - step))
        while True:
            slot &= mask
            if table[slot, 1] == 0:
                if 3 * count > 2 * mask:
                    return -1
                table[slot, 0], table[slot, 1] = head, length << 32 | count
                firsts[count] = token
                count += 1
                break
            if table[slot, 0] == head and table[slot, 1] >> 32 == length:
                difference = 0
                for step in range(8, length, 8):
                    other = starts[firsts[table[slot, 1] & 0xFFFFFFFF]]
                    ours = _octet(octets, start + step, length - step)
                    difference |= ours ^ _octet(octets, other + step, length - step)
                if difference == 0:
                    break
            slot += 1
        ids[token] = table[slot, 1] & 0xFFFFFFFF
    return count


@kernel
def _join(text: Bytes, starts: Longs, lengths: Ints) -> Bytes:
    joined = np.empty(len(text) + len(starts), np.uint8)
    size = 0
    for form in range(len(starts)):
        for step in range(lengths[form]):
            joined[size + step] = text[starts[form] + step]
        size += lengths[form] + 1
        joined[size - 1] = LF
    return joined[:size]
