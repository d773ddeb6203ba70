"""Decide which of one bucket's uses are true stacks. Words are integers throughout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, flags, grouped, index_of
from aanspark.base.kernels.tallies import Tally, split
from aanspark.counting.numbered import Ids, NumberedRows
from aanspark.counting.stacks.evidence import FRAGMENT, FREE, LISTED, StackEvidence, unordered
from aanspark.settings.shapes import STACKS

UNIT_SHARE = 0.5
"""Two words are a unit if they are written as one at least this often for each use as modifiers."""
_HASH_BITS = 19


class StackRules(NamedTuple):
    """What a task needs in order to judge its uses."""

    evidence: StackEvidence
    patterns: Sequence[str]
    """The names of the recorded patterns, in the order in which the uses number them."""
    has_arcs: bool
    """Whether the uses were found by dependency arcs, which already say what modifies what."""


def true_stacks(rows: NumberedRows, strings: pa.Array, rules: StackRules) -> Flags:
    """Return the column `stack` for rows that hold all uses of their pairs of modifiers.

    The ids in `rows` are indices into `strings`. Coordinations and a user's own patterns have no
    rule against them, so all their uses are true.
    """
    return _Judge(rows, strings, rules).verdicts()


class _Judge:
    """Applies the rules to one bucket. The methods take the indices of the rows to look at.

    Each rule treats the two modifiers alike. A *known* id is an index into the evidence's words.
    """

    def __init__(self, rows: NumberedRows, strings: pa.Array, rules: StackRules) -> None:
        self._rows, self._strings, self._rules = rows, strings, rules
        self._evidence = rules.evidence
        # The id -1, for null, reads the last entry. Like any unknown word, it gets the known id 0.
        self._known = np.append(index_of(strings, self._evidence.words).clip(min=0), np.int32(0))
        self._graded = [rows.words[f"{slot}_graded"] for slot in ("first", "second")]
        self._lemmas = [rows.words[slot] for slot in ("first", "second")]
        self._words = [rows.counted_word(slot) for slot in ("first", "second")]
        self._modifiers = [self._known.take(ids) for ids in self._words]
        self._roles = list(map(self._roles_of, self._modifiers, self._graded))
        self._terms = _KeySet(self._evidence.terms, 2)
        self._long_terms = _KeySet(self._evidence.long_terms, 3)

    def verdicts(self) -> Flags:
        values = self._rows.values
        is_stack, is_judged = self._is_of(*STACKS), self._is_of(*STACKS, "ana")
        is_false = self._has_fragment() | self._is_name()
        is_false |= self._is_term(slice(None), self._known.take(self._rows.words["noun"]))
        neighbours = np.flatnonzero(is_stack & (values["between"] == 0))
        is_false[neighbours] |= self._is_unit(neighbours)

        # In a longer phrase, a modifier may belong to the next word on the way to the noun.
        longer = np.flatnonzero(is_stack & ~is_false & ~values["strict"])
        longer = longer[np.diff(self._rows.sequences["phrase"][0])[longer] > 3]
        is_false[longer] |= self._is_bound_to(longer, self._next_word(longer))
        if not self._rules.has_arcs:
            offsets, heads = self._rows.sequences["head"]
            compound = np.flatnonzero(is_stack & ~is_false & (np.diff(offsets) > 1))
            first_nouns = self._known.take(heads.take(offsets.take(compound)))
            is_false[compound] |= ~self._describe_head(compound, first_nouns)
        return ~(is_false & is_judged)

    def _is_of(self, *patterns: str) -> Flags:
        is_named = np.array([name in patterns for name in self._rules.patterns])
        return is_named.take(self._rows.values["pattern"])

    def _roles_of(self, known: Ids, graded: Ids) -> np.ndarray:
        """Return the two rows of roles of one modifier of each use."""
        roles, rows = self._evidence.roles.take(known, 1), np.flatnonzero(graded >= 0)
        spellings = self._strings.take(graded[rows])
        for ending, bits in self._evidence.endings.items():
            roles[:, rows[flags(pc.ends_with(spellings, ending))]] |= bits[:, None]
        return roles

    def _has_fragment(self) -> Flags:
        return (self._roles[0][0] | self._roles[1][0]) & np.uint32(FRAGMENT) > 0

    def _is_name(self) -> Flags:
        """Return whether capitals, other than at a sentence's start, mark the phrase as a name."""
        slots = {"none": [], "noun": ["noun"], "all": ["noun", "first", "second"]}
        forms = [self._rows.words[f"{slot}_form"] for slot in slots[self._evidence.names]]
        is_name = (self._rows.values["position"] > 0) & bool(forms)
        initials = pc.utf8_slice_codeunits(self._strings, 0, 1)
        has_capital = np.append(flags(pc.utf8_is_upper(initials)), False)
        for ids in forms:
            is_name &= has_capital.take(ids)
        return is_name

    def _is_term(self, rows: Positions | slice, nouns: Ids) -> Flags:
        """Return whether either modifier, or the two together, form a fixed term with `nouns`."""
        one, other = (ids[rows] for ids in self._modifiers)
        is_term = self._terms.has(one, nouns) | self._terms.has(other, nouns)
        return is_term | self._long_terms.has(np.minimum(one, other), np.maximum(one, other), nouns)

    def _is_unit(self, rows: Positions) -> Flags:
        """Return whether the two modifiers are one unit. `rows` are all uses of their pairs."""
        one, other = (ids.take(rows) for ids in self._words)
        size = np.int64(len(self._strings))
        examples, pairs = grouped(np.minimum(one, other) * size + np.maximum(one, other))
        as_one = self._evidence.pairs.get(unordered(*(m[rows[examples]] for m in self._modifiers)))
        is_unit = as_one >= UNIT_SHARE * np.bincount(pairs, minlength=len(examples))
        return is_unit.take(pairs) | _share_a_unit(*self._roles).take(rows)

    def _next_word(self, rows: Positions) -> Ids:
        """Return the known id of the word beside the inner modifier, on the side of the noun."""
        offsets, ids = self._rows.sequences["phrase"]
        passed = self._rows.values["between"][rows] + 2
        starts, ends = offsets.take(rows), offsets.take(rows + 1) - 1
        places = np.where(self._is_of("naa")[rows], ends - passed, starts + passed)
        return self._known.take(ids.take(places.clip(starts, ends)))

    def _is_bound_to(self, rows: Positions, words: Ids) -> Flags:
        """Return whether either modifier is known to form a term or a unit with `words`."""
        is_bound, roles_of_words = self._is_term(rows, words), self._evidence.roles.take(words, 1)
        for ids, roles in zip(self._modifiers, self._roles, strict=True):
            is_bound |= self._evidence.pairs.get(unordered(ids[rows], words)) >= LISTED
            is_bound |= _share_a_unit(roles.take(rows, 1), roles_of_words)
        return is_bound | (roles_of_words[0] & np.uint32(FRAGMENT) > 0)

    def _describe_head(self, rows: Positions, first_nouns: Ids) -> Flags:
        """Return whether both modifiers describe the head of a compound, and not its first noun.

        An adjective does so if it is one of the language's `free` words, or if the corpus has it
        more often with the head. If the two nouns are a listed entry (*meat pie*), it only must
        not be commoner with the first.
        """
        heads = self._known.take(self._rows.words["noun"][rows])
        is_entry = self._evidence.pairs.get(unordered(first_nouns, heads)) >= LISTED
        describes = np.ones(len(rows), bool)
        for lemmas, roles in zip(self._lemmas, self._roles, strict=True):
            adjectives = self._known.take(lemmas[rows])
            with_head = self._evidence.collocations.get(adjectives, heads)
            with_first = self._evidence.collocations.get(adjectives, first_nouns)
            is_free = roles[0, rows] & np.uint32(FREE) > 0
            describes &= is_free | (with_head > with_first) | (is_entry & (with_head == with_first))
        return describes & ~self._is_term(rows, first_nouns)


def _share_a_unit(roles: np.ndarray, other_roles: np.ndarray) -> Flags:
    """Return whether two words are in the two lists of one of the `units`, either way round."""
    shared = roles[0] & other_roles[1] | roles[1] & other_roles[0]
    return shared & ~np.uint32(FREE | FRAGMENT) > 0


class _KeySet:
    """A set of keys of `width` ids each, which is quick to say that a row is not in it.

    Nearly no row is. So a table of bits, by a cheap hash, rules most out before the exact search.
    """

    def __init__(self, keys: Positions, width: int) -> None:
        self._keys, self._may_hold = Tally.of(keys), np.zeros(1 << _HASH_BITS, bool)
        self._may_hold[self._hashed(split(keys, width))] = True

    def has(self, *ids: Ids) -> Flags:
        """Return whether each row of these columns is in the set."""
        is_member = self._may_hold.take(self._hashed(ids))
        rows = np.flatnonzero(is_member)
        is_member[rows] = self._keys.get(*(column[rows] for column in ids)) > 0
        return is_member

    @staticmethod
    def _hashed(ids: Sequence[np.ndarray]) -> np.ndarray:
        hashes = np.zeros(len(ids[0]), np.uint32)
        for column in ids:
            hashes += column.astype(np.uint32)
            hashes *= np.uint32(0x9E3779B1)
        return hashes >> np.uint32(32 - _HASH_BITS)
