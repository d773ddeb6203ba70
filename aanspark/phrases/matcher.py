"""The one matcher of patterns.

For each choice of words, one long integer has a bit for each token that fits it. Shifts of those
give the tokens at which matches end. From there all matches are traced leftwards together.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aanspark.errors import InputError
from aanspark.io.arrays import Positions
from aanspark.language.grammar import PARTICIPLE, Choice, Rule, Steps
from aanspark.language.schema import Language
from aanspark.language.sentences import Sentences
from aanspark.phrases.kinds import Kinds

_LAST = 1  # The flag of a sentence's last token.
_AT_ONCE = 1 << 17  # Tokens, in whole bytes. The passes over them stay in the processor's cache.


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


class Matcher:
    def __init__(self, text: Sentences, language: Language, rules: Iterable[Rule]) -> None:
        """`rules` are all that will be asked for."""
        self.text, self.kinds = text, Kinds(text.types, language)
        choices = dict.fromkeys(choice for rule in rules for choice in rule.choices())
        if len(choices) > 63:
            raise InputError("The patterns use over 63 different choices of words. Disable some.")
        self._bits: dict[Choice, int] = {choice: 2 << at for at, choice in enumerate(choices)}
        of_type: np.ndarray = np.zeros(len(text.types), np.min_scalar_type(1 << len(choices)))
        for choice, bit in self._bits.items():
            of_type[np.any([self.kinds[option] for option in choice], axis=0)] |= bit
        self._flags: np.ndarray = np.empty(len(text.tokens), of_type.dtype)
        for start in range(0, len(text.tokens), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            of_type.take(text.tokens[part], out=self._flags[part], mode="clip")
        self._flags[text.offsets[1:] - 1] |= _LAST
        if bits := sum(bit for choice, bit in self._bits.items() if PARTICIPLE in choice):
            self._flags[self.participles] |= bits
        self._ending, *fitting = _planes(self._flags, len(choices) + 1)
        self._fitting = dict(zip(choices, fitting, strict=True))

    @cached_property
    def participles(self) -> Positions:
        """The one kind that depends on the words around it."""
        from aanspark.phrases.participles import prenominal  # Most queries do without numba.

        return prenominal(self.text, self.kinds)

    def find(self, rule: Rule) -> Matches:
        found = [self._find(steps, rule) for steps in rule.alternatives]
        if len(found) == 1:
            return found[0]
        start, stop = (np.concatenate([matches[at] for matches in found]) for at in range(2))
        slots = (
            {name: np.concatenate([own[name] for own in part]) for name in part[0]}
            for part in ([m.slots for m in found], [m.slot_stops for m in found])
        )
        return Matches(start, stop, *slots).at(np.unique(stop, return_index=True)[1])

    def _fits(self, positions: Positions, choice: Choice) -> np.ndarray:
        """For tokens before a word of the same match. Position -1 is a sentence's last."""
        bit = self._bits.get(choice, 0)
        return self._flags[positions] & (bit | _LAST) == bit

    def _ends(self, steps: Steps, rule: Rule) -> Positions:
        size = len(self._flags)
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

    def _find(self, steps: Steps, rule: Rule) -> Matches:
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
    for start in range(0, len(flags), _AT_ONCE):
        for low in range(0, count, 8):
            eight = (flags[start : start + _AT_ONCE] >> low).astype(np.uint8)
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
