"""Bit-parallel search for a sequence of words, with optional and repeated steps.

A pattern such as `adj{1,3} noun` is a sequence of *steps*. Each step has a *choice* (the words that
may fill it) and a least and a greatest number of words. The search has two phases.

**1. Find where matches end.** For each choice we build a *bit plane*: an array of 64-bit integers
with one bit for each token, set if the token fits the choice. Shifting a plane by one bit moves
every mark to the next token, so one shift and one AND test a step at 64 positions at once:

    tokens                  the  big  old  car  is  red
    adj                      0    1    1    0    0   1
    adj, shifted             0    0    1    1    0   0
    noun                     0    0    0    1    0   0
    adj, shifted, AND noun   0    0    0    1    0   0     `adj noun` ends at "car"

This is the idea of the Shift-And algorithm, except that the bits stand for positions in the text
and not for positions in the pattern. The last token of a sentence is cleared before each shift, so
no match crosses into the next sentence.

**2. Find where they start.** Ends are few, so this phase walks left from each one, follows every
way of filling the steps, and keeps the longest match.

The tokens themselves are read only once, to build the planes of all patterns together. Everything
else works on the planes, which are a thirty-second of their size. `planes.py` has the kernels.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aanspark.base.arrays import Flags, Positions
from aanspark.language.grammar import Choice, Rule, Steps
from aanspark.phrases import planes


class Matches(NamedTuple):
    """The matches of one rule, as arrays of token positions, sorted by `stop`."""

    start: Positions
    stop: Positions
    """The position after each match's last word."""
    slots: dict[str, Positions]
    """For each named slot, the position of its first word in each match."""
    slot_stops: dict[str, Positions]
    """For each named slot, the position after its last word in each match."""

    def at(self, rows: np.ndarray | slice) -> "Matches":
        """Return the matches selected by indices, a boolean mask or a slice."""
        return Matches(
            self.start[rows],
            self.stop[rows],
            {name: starts[rows] for name, starts in self.slots.items()},
            {name: stops[rows] for name, stops in self.slot_stops.items()},
        )


def position_keys(first: Positions, *others: Positions) -> Positions:
    """Pack up to three positions from one sentence into one integer, for sorting and joining.

    Each further position is stored as its distance from the first. That fits 16 bits, because a
    sentence has fewer than 2^15 tokens.
    """
    keys = first
    for other in others:
        keys = (keys << 16) | (other - first + (1 << 15))
    return keys


class Search:
    """A sequence of tokens, prepared so that many patterns can be searched in it.

    Args:
        tokens: The type of each token.
        last_tokens: The positions of the tokens after which no match may continue.
        fitting: For each choice that will be searched for, whether each type fits it.
    """

    def __init__(
        self, tokens: NDArray[np.int32], last_tokens: Positions, fitting: Mapping[Choice, Flags]
    ) -> None:
        self._row_of = {choice: row for row, choice in enumerate(fitting)}
        self._planes = planes.empty_planes(len(fitting), len(tokens))
        [self._last_tokens] = planes.empty_planes(1, len(tokens))
        planes.set_bits(self._last_tokens, last_tokens)
        type_count = max(map(len, fitting.values()), default=0)
        flags_of_type = np.zeros((-(-len(fitting) // 8), type_count), np.uint8)
        for row, fits in enumerate(fitting.values()):
            flags_of_type[row // 8] |= fits * np.uint8(1 << row % 8)
        tokens = tokens.view()
        tokens.flags.writeable = False  # numba would compile the kernel again for a writable array.
        planes.fill_planes(tokens, flags_of_type, self._planes)

    def __contains__(self, choice: Choice) -> bool:
        return choice in self._row_of

    def mark(self, choice: Choice, positions: Positions) -> None:
        """Make the tokens at these positions fit the choice, whatever their types are."""
        planes.set_bits(self._planes[self._row_of[choice]], positions)

    def positions(self, choice: Choice) -> Positions:
        """Return the positions of all tokens that fit the choice."""
        return planes.positions_of(self._planes[self._row_of[choice]])

    def fits(self, positions: Positions, choice: Choice) -> Flags:
        """Return whether the token at each position fits the choice. None fits the empty one."""
        if not choice:
            return np.zeros(len(positions), bool)
        return planes.are_set(self._planes[self._row_of[choice]], positions)

    def find(self, steps: Steps, rule: Rule) -> Matches:
        """Return the longest match of `steps` that ends at each token.

        Of `rule`, only `not_preceded_by` and `not_followed_by` are used.
        """
        matrix = np.array([(self._row_of[s.choice], s.least, s.most) for s in steps], np.int64)
        not_before, not_after = (
            self._row_of[choice] if choice else -1
            for choice in (rule.not_preceded_by, rule.not_followed_by)
        )
        pattern = self._planes, self._last_tokens, matrix, not_before
        ends = np.asarray(planes.positions_of(planes.match_ends(*pattern, not_after)))
        if all(step.least == step.most for step in steps):
            # Every match has the same length, so each step is at a fixed distance from the end.
            offsets = np.cumsum([0, *(step.least for step in steps)])
            bounds = [ends + (1 + offset - offsets[-1]) for offset in offsets]
        else:
            bounds = list(planes.step_bounds(*pattern, ends))
        slots: dict[str, Positions] = {}
        slot_stops = {}
        for index, step in enumerate(steps):
            if step.slot:  # Steps that share a name make one slot.
                slots.setdefault(step.slot, bounds[index])
                slot_stops[step.slot] = bounds[index + 1]
        return Matches(bounds[0], bounds[-1], slots, slot_stops)
