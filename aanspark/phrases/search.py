"""Finding a sequence of steps in a row of tokens.

For each choice of words, a row of integers has a bit for each token that fits it. Shifts of those
give the tokens at which matches end. From there all matches are traced leftwards together.
"""

from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.language.grammar import MOST_REPEATS, MOST_STEPS, Choice, Rule, Steps

LAST = 1  # The flag of a sentence's last token.
_AT_ONCE = 1 << 17  # Tokens, in whole bytes. Passes over them stay in the processor's cache.
_WORDS_AT_ONCE = 1 << 13  # Likewise, of 64 tokens each.
_BEFORE = MOST_REPEATS * MOST_STEPS // 64 + 1  # The words that a match can reach back over.
_ONE, _TOP = np.uint64(1), np.uint64(63)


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
        self._planes = _planes(flags, len(bits) + 1)
        self._rows = {choice: row for row, choice in enumerate(bits, 1)}

    def fitting(self, positions: Positions, choice: Choice) -> Flags:
        return self.flags[positions] & self._bits.get(choice, 0) != 0

    def _fits(self, positions: Positions, choice: Choice) -> np.ndarray:
        """For tokens before a word of the same match. Position -1 is a sentence's last."""
        bit = self._bits.get(choice, 0)
        return self.flags.take(positions) & (bit | LAST) == bit

    def _ends(self, steps: Steps, rule: Rule) -> Positions:
        size = self._planes.shape[1] - _BEFORE - 1
        reached = np.empty(size, "<u8")
        for start in range(0, size, _WORDS_AT_ONCE):
            planes = self._planes[:, start : start + _BEFORE + _WORDS_AT_ONCE + 1]
            reached[start : start + _WORDS_AT_ONCE] = self._reached(planes, steps, rule)[_BEFORE:-1]
        packed = reached.view(np.uint8)
        used = np.flatnonzero(packed != 0)
        bits = np.flatnonzero(np.unpackbits(packed.take(used), bitorder="little").view(bool))
        return used.take(bits >> 3) * 8 + (bits & 7)

    def _reached(self, planes: np.ndarray, steps: Steps, rule: Rule) -> np.ndarray:
        inner, nowhere = ~planes[0], np.zeros_like(planes[0])
        # Where the steps so far can end, and where the next word can therefore stand.
        reached, ready = nowhere, ~nowhere
        if rule.not_preceded_by:
            ready = ~_one_on(planes[self._rows[rule.not_preceded_by]] & inner)
        for step in steps:
            reached, next_word, ready = nowhere, ready, nowhere if step.least else ready
            for count in range(1, step.most + 1):
                words = next_word & planes[self._rows[step.choice]]
                if count > 2 and not words.any():
                    break
                next_word = _one_on(words & inner)
                if count >= step.least:
                    reached = words if reached is nowhere else reached | words
                    ready = next_word if ready is nowhere else ready | next_word
        if rule.not_followed_by:
            barring = planes[self._rows[rule.not_followed_by]]
            following = barring >> _ONE
            following[:-1] |= barring[1:] << _TOP
            reached = reached & ~(inner & following)
        return reached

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


def _planes(flags: np.ndarray, count: int) -> np.ndarray:
    """For each flag, integers whose bits are the tokens that have it, between some empty ones."""
    planes = np.zeros((count, _BEFORE + -(-len(flags) // 64) + 1), "<u8")
    packed = planes[:, _BEFORE:].view(np.uint8)
    for start in range(0, len(flags), _AT_ONCE):
        for low in range(0, count, 8):
            eight = (flags[start : start + _AT_ONCE] >> low).astype(np.uint8)
            for flag in range(low, min(low + 8, count)):
                bits = np.packbits(eight & 1 << flag - low, bitorder="little")
                packed[flag, start // 8 : start // 8 + len(bits)] = bits
    return planes


def _one_on(plane: np.ndarray) -> np.ndarray:
    """The tokens that follow these."""
    moved = plane << _ONE
    moved[1:] |= plane[:-1] >> _TOP
    return moved


def _longest(rows: Positions, ways: Positions, starts: Positions, ends: int) -> Positions:
    """For each end that has a way, the one that starts first. Earlier steps take all they can."""
    size, nothing = max(len(ways), 1), np.iinfo(np.int64).max
    best = np.full(ends, nothing)
    np.minimum.at(best, ways[rows], starts[rows] * size + rows)
    return best[best < nothing] % size
