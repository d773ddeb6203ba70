"""Number the distinct forms of a text, so that the work on each is done once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import LF, Bytes, key_of
from aanspark.corpus.tagger.hashing import mix
from aanspark.corpus.tagger.machine import prefetch_rows
from aanspark.corpus.tagger.tokens import Tokens
from aanspark.kernels.compiling import inlined, kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

_AHEAD = 16
# A slot holds the first and last eight bytes of a form, so nearly all are compared in place.
_HEAD, _TAIL, _LENGTH, _FORM = range(4)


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
    # Enough for the distinct words of natural text (Heaps' law), so that one try will do.
    slots = 1 << max(4, int(6 * len(ids) ** 0.7).bit_length())
    while (count := _number(octets, *tokens[:2], np.zeros((slots, 4), np.int64), ids, firsts)) < 0:
        slots *= 4
    firsts = firsts[:count]
    joined = _join(text, tokens.starts[firsts], tokens.ends[firsts]).tobytes()
    return Forms(ids, Words.split(joined), Words.split(key_of(joined.decode()).encode()))


@inlined
def _octet(octets: Longs, at: int, left: int) -> int:
    return octets[np.uint64(at)] << 8 * (8 - min(left, 8))


@inlined
def _last_octet(octets: Longs, start: int, length: int) -> int:
    return _octet(octets, start + max(length - 8, 0), length)


@kernel
def _number(
    octets: Longs, starts: Longs, ends: Longs, table: Longs, ids: Ints, firsts: Ints
) -> int:
    """Fill `ids`, and each form's first token. Return their number, or -1 if the table fills."""
    count, mask = 0, len(table) - 1
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        slot = mix(length, _octet(octets, start, length))
        slot = mix(slot, _last_octet(octets, start, length))
        for step in range(8, length - 8, 8):
            slot = mix(slot, octets[start + step])
        ids[token] = slot & mask
    for token in range(len(starts)):
        prefetch_rows(table, (np.int64(ids[min(token + _AHEAD, len(ids) - 1)]),))
        start, length = starts[token], ends[token] - starts[token]
        head, tail = _octet(octets, start, length), _last_octet(octets, start, length)
        slot = ids[token] & mask
        while True:
            slot &= mask
            if table[slot, _LENGTH] == 0:
                if 3 * count > 2 * mask:
                    return -1
                table[slot, _HEAD], table[slot, _TAIL] = head, tail
                table[slot, _LENGTH], table[slot, _FORM] = length, count
                firsts[count] = token
                count += 1
                break
            same = (table[slot, _HEAD] == head) & (table[slot, _TAIL] == tail)
            same &= table[slot, _LENGTH] == length
            step = 8
            while same and step < length - 8:
                same = octets[start + step] == octets[starts[firsts[table[slot, _FORM]]] + step]
                step += 8
            if same:
                break
            slot += 1
        ids[token] = table[slot, _FORM]
    return count


@kernel
def _join(text: Bytes, starts: Longs, ends: Longs) -> Bytes:
    joined = np.empty(len(text) + len(starts), np.uint8)
    size = 0
    for form in range(len(starts)):
        for at in range(starts[form], ends[form]):
            joined[size] = text[at]
            size += 1
        joined[size] = LF
        size += 1
    return joined[:size]
