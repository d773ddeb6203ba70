"""Finding a sequence of steps in a row of tokens.

For each choice of words, one long integer has a bit for each token that fits it. Shifts of those
give the tokens at which matches end. From there all matches are traced leftwards together.
"""

from typing import NamedTuple

import numpy as np

from aanspark.io.arrays import Flags, Positions
from aanspark.language.grammar import Choice, Rule, Steps

LAST = 1  # The flag of a sentence's last token.
AT_ONCE = 1 << 17  # Tokens, in whole bytes. The passes over them stay in the processor's cache.


class Matches(NamedTuple):
    """Positions among a text's tokens, in the order of `stop`."""

    start: Positions
    stop: Positions
    slots: dict[str, Positions]
    """Where each slot starts."""
    slot_stops: dict[str, Positions]

    def at(self, rows: np.ndarray | slice) -> "Matches":
        slots = ({name: at[rows] for name, at in part.items()} for part in self[2:])
        return Matches(self.start[rows], self.stop[rows], *slots)


def keys(first: Positions, *others: Positions) -> Positions:
    """One number for up to three places in a sentence, which has fewer than 2^15 tokens."""
    found = first
    for other in others:
        found = found << 16 | other - first + (1 << 15)
    return found


class Search:
    def __init__(self, flags: np.ndarray, bits: dict[Choice, int]) -> None:
        """A token's flags are `LAST` and the `bits`, from 2 up, of the choices that it fits."""
        self.flags, self._bits = flags, bits
        self._ending, *fitting = _planes(flags, len(bits) + 1)
        self._fitting = dict(zip(bits, fitting, strict=True))

    def fitting(self, positions: Positions, choice: Choice) -> Flags:
        return self.flags[positions] & self._bits.get(choice, 0) != 0

    def _fits(self, positions: Positions, choice: Choice) -> np.ndarray:
        """For tokens before a word of the same match. Position -1 is a sentence's last."""
        bit = self._bits.get(choice, 0)
        return self.flags[positions] & (bit | LAST) == bit

    def _ends(self, steps: Steps, rule: Rule) -> Positions:
        size = len(self.flags)
        inner = (1 << size) - 1 ^ self._ending
        # Where the steps so far can end, and where the next word can therefore stand.
        reached, ready = 0, (1 << size) - 1
        if rule.not_preceded_by:
            ready ^= (self._fitting[rule.not_preceded_by] & inner) << 1
        for step in steps:
            reached, next_word, ready = 0, ready, 0 if step.least else ready
            for count in range(1, step.most + 1):
                if not (words := next_word & self._fitting[step.choice]):
                    break
                next_word = (words & inner) << 1
                if count >= step.least:
                    reached, ready = reached | words, ready | next_word
        if rule.not_followed_by:
            reached ^= reached & inner & self._fitting[rule.not_followed_by] >> 1
        packed = np.frombuffer(reached.to_bytes(size // 8 + 1, "little"), np.uint8)
        used = np.flatnonzero(packed.view(bool))
        bits = np.flatnonzero(np.unpackbits(packed[used], bitorder="little").view(bool))
        return used[bits >> 3] * 8 + (bits & 7)

    def find(self, steps: Steps, rule: Rule) -> Matches:
        ends = self._ends(steps, rule)
        if all(step.least == step.most for step in steps):
            sizes = np.cumsum([0, *(step.least for step in steps)])
            bounds = [ends + (1 + size - sizes[-1]) for size in sizes]
        else:
            bounds = self._traced(steps, rule, ends)
        slots: dict[str, Positions] = {}
        slot_stops = {}
        for place, step in enumerate(steps):
            if step.slot:  # Steps with one name make one slot.
                slots.setdefault(step.slot, bounds[place])
                slot_stops[step.slot] = bounds[place + 1]
        return Matches(bounds[0], bounds[-1], slots, slot_stops)

    def _traced(self, steps: Steps, rule: Rule, ends: Positions) -> list[Positions]:
        """Where each step of the longest match starts, and where the last stops."""
        # Every way to match so far: its end, and for each step from the last, where that starts.
        ways, bounds = np.arange(len(ends)), [ends + 1]
        for place, step in enumerate(reversed(steps)):
            done = int(place == 0)
            rows, at = np.arange(len(ways)), bounds[-1] - done
            branches: list[tuple[Positions, Positions]] = []
            for count in range(done, step.most + 1):
                if count >= step.least:
                    branches.insert(0, (rows, at))
                if count == step.most or (branches and not len(rows)):
                    break
                fits = self._fits(at - 1, step.choice)
                rows, at = rows[fits], at[fits] - 1
            rows, at = map(np.concatenate, zip(*branches, strict=True))
            ways, bounds = ways[rows], [*(bound[rows] for bound in bounds), at]
        rows = np.arange(len(ways))
        if rule.not_preceded_by:
            rows = rows[~self._fits(bounds[-1] - 1, rule.not_preceded_by)]
        rows = _longest(rows, ways, bounds[-1], len(ends))
        return [bound[rows] for bound in reversed(bounds)]


def _planes(flags: np.ndarray, count: int) -> list[int]:
    """For each flag, an integer whose bits are the tokens that have it."""
    parts: list[list[bytes]] = [[] for _ in range(count)]
    for start in range(0, len(flags), AT_ONCE):
        for low in range(0, count, 8):
            eight = (flags[start : start + AT_ONCE] >> low).astype(np.uint8)
            for flag in range(low, min(low + 8, count)):
                parts[flag].append(
                    np.packbits(eight & 1 << flag - low, bitorder="little").tobytes()
                )
    return [int.from_bytes(b"".join(own), "little") for own in parts]


def _longest(rows: Positions, ways: Positions, starts: Positions, ends: int) -> Positions:
    """For each end that has a way, the one that starts first. Earlier steps take all they can."""
    size, nothing = max(len(ways), 1), np.iinfo(np.int64).max
    best = np.full(ends, nothing)
    np.minimum.at(best, ways[rows], starts[rows] * size + rows)
    return best[best < nothing] % size
