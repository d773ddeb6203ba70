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

**2. Find where they start.** Ends are few, so this phase works on arrays of positions. It walks
left from all ends together, follows every way of filling the steps, and keeps the longest match
for each end.
"""

from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.language.grammar import MOST_REPEATS, MOST_STEPS, Choice, Rule, Steps

ENDS_SENTENCE = 1
"""The flag of a sentence's last token. The flags of choices are the bits above it."""

# Planes are built and searched in batches that fit the processor's cache.
_BATCH_TOKENS = 1 << 17  # A multiple of 8, so that each batch packs into whole bytes.
_BATCH_INTEGERS = 1 << 13  # Each integer of a plane holds 64 tokens.
_LOOKBEHIND = MOST_REPEATS * MOST_STEPS // 64 + 1
"""The number of a plane's integers that the longest possible match can reach back over."""
_ONE_BIT, _TOP_BIT = np.uint64(1), np.uint64(63)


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


def assign_bits(choices: list[Choice]) -> dict[Choice, int]:
    """Give each distinct choice a flag: 2, 4, 8 and so on. The flag 1 is `ENDS_SENTENCE`."""
    return {choice: 2 << index for index, choice in enumerate(dict.fromkeys(choices))}


class Search:
    """A sequence of tokens, prepared so that many patterns can be searched in it.

    Args:
        flags: An unsigned integer for each token. It has the bit of every choice that the token
            fits, and `ENDS_SENTENCE` if no match may continue after the token.
        bits: The bit of each choice, from `assign_bits`.
    """

    def __init__(self, flags: np.ndarray, bits: dict[Choice, int]) -> None:
        self._flags, self._bits = flags, bits
        self._planes = _bit_planes(flags, len(bits) + 1)
        self._plane_of = {choice: row for row, choice in enumerate(bits, 1)}

    def find(self, steps: Steps, rule: Rule) -> Matches:
        """Return the longest match of `steps` that ends at each token.

        Of `rule`, only `not_preceded_by` and `not_followed_by` are used.
        """
        ends = self._match_ends(steps, rule)
        if all(step.least == step.most for step in steps):
            # Every match has the same length, so each step is at a fixed distance from the end.
            offsets = np.cumsum([0, *(step.least for step in steps)])
            bounds = [ends + (1 + offset - offsets[-1]) for offset in offsets]
        else:
            bounds = self._trace_back(steps, rule, ends)
        slots: dict[str, Positions] = {}
        slot_stops = {}
        for index, step in enumerate(steps):
            if step.slot:  # Steps that share a name make one slot.
                slots.setdefault(step.slot, bounds[index])
                slot_stops[step.slot] = bounds[index + 1]
        return Matches(bounds[0], bounds[-1], slots, slot_stops)

    def fits(self, positions: Positions, choice: Choice) -> Flags:
        """Return whether the token at each position fits the choice."""
        return (self._flags[positions] & self._bits.get(choice, 0)) != 0

    def _fits_and_continues(self, positions: Positions, choice: Choice) -> Flags:
        """Return whether each token fits the choice and is in the same sentence as the next.

        Position -1 needs no special case: it is the text's last token, which ends a sentence.
        """
        bit = self._bits.get(choice, 0)
        return (self._flags.take(positions) & (bit | ENDS_SENTENCE)) == bit

    def _match_ends(self, steps: Steps, rule: Rule) -> Positions:
        """Phase 1: return the position of every token that is the last word of a match."""
        size = self._planes.shape[1] - _LOOKBEHIND - 1
        end_plane = np.empty(size, "<u8")
        for start in range(0, size, _BATCH_INTEGERS):
            # A batch overlaps its neighbours, so that a match can span two batches.
            planes = self._planes[:, start : start + _LOOKBEHIND + _BATCH_INTEGERS + 1]
            batch_ends = self._end_plane(planes, steps, rule)
            end_plane[start : start + _BATCH_INTEGERS] = batch_ends[_LOOKBEHIND:-1]
        return _set_bits(end_plane)

    def _end_plane(self, planes: np.ndarray, steps: Steps, rule: Rule) -> np.ndarray:
        """Return the bit plane of the tokens at which a match ends, for one batch of planes."""
        continues = ~planes[0]  # The tokens that do not end their sentence.
        nowhere = np.zeros_like(continues)
        # `step_ends` marks where the latest step can end, and `next_starts` where the next step
        # can start. The first step can start anywhere but after a forbidden word.
        step_ends, next_starts = nowhere, ~nowhere
        if rule.not_preceded_by:
            next_starts = ~_tokens_after(planes[self._plane_of[rule.not_preceded_by]] & continues)
        for step in steps:
            candidates = next_starts  # Where this step's next word can stand.
            step_ends = nowhere
            if step.least:  # An optional step may be skipped, so its starts pass on to the next.
                next_starts = nowhere
            for count in range(1, step.most + 1):
                words = candidates & planes[self._plane_of[step.choice]]
                if count > 2 and not words.any():  # Long repeats are rare enough to test for.
                    break
                candidates = _tokens_after(words & continues)
                if count >= step.least:
                    # These are plain ORs. The tests for `nowhere` save a pass over the plane.
                    step_ends = words if step_ends is nowhere else step_ends | words
                    next_starts = candidates if next_starts is nowhere else next_starts | candidates
        if rule.not_followed_by:
            before_forbidden = _tokens_before(planes[self._plane_of[rule.not_followed_by]])
            step_ends = step_ends & ~(continues & before_forbidden)
        return step_ends

    def _trace_back(self, steps: Steps, rule: Rule, ends: Positions) -> list[Positions]:
        """Phase 2: return where each step of each longest match starts, and then where it stops.

        A *path* is one way of filling the steps so far, from the last step leftwards. A step of
        variable length splits each path into one for each number of words that it can take.
        """
        end_of_path = np.arange(len(ends))  # An index into `ends`.
        bounds = [ends + 1]  # For each path: its stop, then the start of each step, last first.
        for index, step in enumerate(reversed(steps)):
            taken = 1 if index == 0 else 0  # Phase 1 has matched a word of the last step.
            paths, starts = np.arange(len(end_of_path)), bounds[-1] - taken
            branches: list[tuple[Positions, Positions]] = []
            for count in range(taken, step.most + 1):
                if count >= step.least:
                    branches.insert(0, (paths, starts))  # Longer branches first, to win ties.
                if count == step.most or (branches and not len(paths)):
                    break
                can_grow = self._fits_and_continues(starts - 1, step.choice)
                paths, starts = paths[can_grow], starts[can_grow] - 1
            paths, starts = map(np.concatenate, zip(*branches, strict=True))
            end_of_path = end_of_path[paths]
            bounds = [*(bound[paths] for bound in bounds), starts]
        paths = np.arange(len(end_of_path))
        if rule.not_preceded_by:
            paths = paths[~self._fits_and_continues(bounds[-1] - 1, rule.not_preceded_by)]
        paths = _longest_paths(paths, end_of_path, bounds[-1], len(ends))
        return [bound[paths] for bound in reversed(bounds)]


def _bit_planes(flags: np.ndarray, count: int) -> np.ndarray:
    """Transpose the lowest `count` bits of the tokens' flags into one bit plane each.

    Token t is bit `t % 64` of integer `_LOOKBEHIND + t // 64`. The empty integers before the text,
    and one after it, give the first and last batches the same overlap as the others.
    """
    integers = (len(flags) + 63) // 64
    planes = np.zeros((count, _LOOKBEHIND + integers + 1), "<u8")
    plane_bytes = planes[:, _LOOKBEHIND:].view(np.uint8)
    for start in range(0, len(flags), _BATCH_TOKENS):
        for lowest in range(0, count, 8):
            eight_flags = (flags[start : start + _BATCH_TOKENS] >> lowest).astype(np.uint8)
            for flag in range(lowest, min(lowest + 8, count)):
                packed = np.packbits(eight_flags & (1 << (flag - lowest)), bitorder="little")
                plane_bytes[flag, start // 8 : start // 8 + len(packed)] = packed
    return planes


def _set_bits(plane: np.ndarray) -> Positions:
    """Return the positions of a plane's set bits. Only the few non-zero bytes are unpacked."""
    plane_bytes = plane.view(np.uint8)
    nonzero = np.flatnonzero(plane_bytes != 0)
    bits = np.flatnonzero(np.unpackbits(plane_bytes.take(nonzero), bitorder="little").view(bool))
    return nonzero.take(bits >> 3) * 8 + (bits & 7)


def _tokens_after(plane: np.ndarray) -> np.ndarray:
    """Move each mark to the next token, carrying the top bit into the next integer."""
    moved = plane << _ONE_BIT
    moved[1:] |= plane[:-1] >> _TOP_BIT
    return moved


def _tokens_before(plane: np.ndarray) -> np.ndarray:
    """Move each mark to the previous token, carrying the lowest bit into the previous integer."""
    moved = plane >> _ONE_BIT
    moved[:-1] |= plane[1:] << _TOP_BIT
    return moved


def _longest_paths(
    paths: Positions, end_of_path: Positions, starts: Positions, end_count: int
) -> Positions:
    """For each end that has one of these `paths`, return the path that starts furthest left.

    A tie goes to the path listed first, which is the one whose earlier steps take the most words.
    The start and the path's number are packed into one integer, so one minimum settles both.
    """
    path_count, no_path = max(len(end_of_path), 1), np.iinfo(np.int64).max
    best = np.full(end_count, no_path)
    np.minimum.at(best, end_of_path[paths], starts[paths] * path_count + paths)
    return best[best < no_path] % path_count
