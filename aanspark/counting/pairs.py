"""Find the places at which a pattern has two modifiers and their noun."""

from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions, index_of
from aanspark.language.sentences import PROPN
from aanspark.phrases.matcher import Matcher, Matches
from aanspark.phrases.search import keys
from aanspark.settings.patterns import Pattern


class ModifierPairs(NamedTuple):
    """Each use of two modifiers in a text. The first three fields are positions of tokens."""

    first: Positions
    second: Positions
    noun: Positions
    """This is -1 in a pattern that has no noun."""
    modifiers: Positions
    """How many modifiers the noun has in all."""
    between: Positions
    """How many of those stand between these two."""
    strict: Flags
    """Whether the pattern's own table counts this use."""

    def keys(self) -> Positions:
        """Return one number for each use, which no other use of the text has."""
        return keys(self.first, self.second, np.where(self.noun < 0, self.first, self.noun))

    def bounds(self) -> tuple[Positions, Positions]:
        """Return the position of each phrase's first word, and the position after its last."""
        start = np.minimum(self.first, self.second)
        start = np.where(self.noun < 0, start, np.minimum(start, self.noun))
        return start, np.maximum(self.second, self.noun) + 1

    def at(self, rows: np.ndarray) -> "ModifierPairs":
        return ModifierPairs(*(column[rows] for column in self))


def find_pairs(matcher: Matcher, pattern: Pattern) -> ModifierPairs:
    """Return the pattern's strict matches, and the further pairs that its `wider` runs hold."""
    matches = matcher.find(pattern.rule)
    one, other, noun = (matches.slots.get(slot or "") for slot in pattern.roles)
    assert one is not None and other is not None  # noqa: PT018
    size = len(one)
    # In a pattern of two slots either may come first, and `first` is always the earlier word.
    strict = ModifierPairs(
        first=np.minimum(one, other),
        second=np.maximum(one, other),
        noun=np.full(size, -1) if noun is None else noun,
        modifiers=np.full(size, 2),
        between=np.zeros(size, np.int64),
        strict=np.ones(size, bool),
    )
    if not pattern.wider:
        return strict
    wide = _pairs_in_runs(matcher, matcher.find(pattern.wider_rule))
    if pattern.unless:
        slots = {slot: at for slot, at in zip(pattern.roles, wide[:3], strict=True) if slot}
        wide = wide.at(~matcher.excepted(pattern.rule, slots))
    strict_rows, is_in_no_run = index_of(wide.keys(), strict.keys()), np.ones(size, bool)
    is_in_no_run[strict_rows[strict_rows >= 0]] = False
    wide = wide._replace(strict=strict_rows >= 0)
    columns = zip(wide, strict.at(is_in_no_run), strict=True)
    return ModifierPairs._make(map(np.concatenate, columns))


def _pairs_in_runs(matcher: Matcher, runs: Matches) -> ModifierPairs:
    """Return every pair of modifiers in each run. Skip noun-noun pairs, which are usually
    compounds. Where a run surrounds its noun, a pair has one word from either side."""
    # After a noun each further word ends a match, and the last is the whole run.
    runs = runs.at(slice(None, None, -1))
    runs = runs.at(np.unique(runs.slots["noun"], return_index=True)[1])
    lengths = runs.slot_stops["modifiers"] - runs.slots["modifiers"]
    runs, lengths = runs.at(lengths > 1), lengths[lengths > 1]
    starts, nouns, longest = runs.slots["modifiers"], runs.slots["noun"], lengths.max(initial=2)
    places = [(np.flatnonzero(lengths > j), i, j) for j in range(1, longest) for i in range(j)]
    rows = np.concatenate([long_runs for long_runs, _, _ in places])
    first = np.concatenate([starts[long_runs] + i for long_runs, i, _ in places])
    second = np.concatenate([starts[long_runs] + j for long_runs, _, j in places])
    noun, around = nouns[rows], ((starts <= nouns) & (nouns < starts + lengths))[rows]
    pairs = ModifierPairs(
        first, second, noun, lengths[rows] - around, second - first - 1 - around, rows < 0
    )
    classes = matcher.kinds.classes[matcher.text.tokens[np.stack([first, second])]]
    return pairs.at((classes.max(axis=0) > PROPN) & (~around | (first < noun) & (noun < second)))
