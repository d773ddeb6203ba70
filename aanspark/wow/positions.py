"""The direct test: where in a sentence does a parser find the marker most probable?

The marker is put in every place in turn, and each variant of the sentence is parsed. For a parser
that has learnt the rule, the variant with the marker fourth in the clause is the likeliest.
"""

from dataclasses import dataclass, replace

import numpy as np

from aanspark.wow.conditions import MARKER, TARGET, start_of, strip
from aanspark.wow.parser.parser import Parser, SearchSettings
from aanspark.wow.trees import parse_tree


@dataclass(frozen=True)
class Probe:
    """A passive sentence without its morphology, ready to take the marker anywhere."""

    words: list[str]
    clause_start: int
    clause_length: int

    @property
    def positions(self) -> np.ndarray:
        """Each place for the marker, counted so that the clause's first word is 1."""
        return np.arange(len(self.words) + 1) - self.clause_start + 1

    @property
    def in_clause(self) -> np.ndarray:
        return (self.positions >= 1) & (self.positions <= self.clause_length + 1)


def probe_of(brackets: str) -> Probe | None:
    """Return the probe for a tree, or None if the rule gives it no single right answer.

    There is one if the tree has exactly one passive clause, which is long enough for a fourth
    place.
    """
    tree = parse_tree(brackets)
    clauses = strip(tree)  # This removes the passive morphology, and lists the passive clauses.
    if len(clauses) != 1 or len(clauses[0].tokens()) < TARGET - 1:
        return None
    return Probe(tree.words(), start_of(clauses[0], tree), len(clauses[0].tokens()))


def log_probabilities(parser: Parser, probe: Probe, search: SearchSettings) -> np.ndarray:
    """Return log P(best tree, words) for each place of the marker, as in `probe.positions`.

    The guide's scores are left out. They are conditional on the words, so they cannot say which of
    two sentences is the likelier.
    """
    search = replace(search, guide_weight=0)
    words = probe.words
    variants = ([*words[:place], MARKER, *words[place:]] for place in range(len(words) + 1))
    return np.array([parser.parse(variant, search).score for variant in variants])


def peaks(scores: np.ndarray) -> np.ndarray:
    """Return 1 at the highest score and 0 elsewhere. Ties share the 1, to favour no position."""
    is_peak = scores >= scores.max() - 1e-9
    return is_peak / is_peak.sum()
