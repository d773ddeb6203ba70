"""Training and testing a parser for each condition, as Spark tasks."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.progress import progress, say
from aanspark.base.wording import short_paths
from aanspark.wow.conditions import MARKER_TAG, Condition, transform
from aanspark.wow.parser.parser import Parser, Search
from aanspark.wow.parseval import LENGTH_LIMIT, Score, score_parse
from aanspark.wow.passives import is_passive
from aanspark.wow.positions import Probe, log_probabilities, probe_of
from aanspark.wow.treebank import Treebank, read_and_tell
from aanspark.wow.trees import parse_tree

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

Pairing = tuple[Condition, Condition]
"""The condition that a parser is trained in, and the one that it is tested in."""

BASELINE: Pairing = (Condition.BASELINE, Condition.BASELINE)
PAIRINGS: tuple[Pairing, ...] = (
    *((condition, condition) for condition in Condition),
    (Condition.BASELINE, Condition.FOURTH),
    (Condition.BASELINE, Condition.TRACE),
)
PROBED = (Condition.FOURTH, Condition.RANDOM)


@dataclass(frozen=True)
class Split:
    source: str
    """The name of its file or folder, without the folders above, since results are shared."""
    treebank: Treebank
    passives: dict[Condition, dict[int, str]]
    """The trees of the passive sentences in each condition, by index. No others change."""

    def brackets(self, condition: Condition, index: int) -> str:
        return self.passives[condition].get(index) or self.treebank.sentences[index].brackets

    def __len__(self) -> int:
        return len(self.treebank.sentences)


@dataclass(frozen=True)
class Materials:
    train: Split
    test: Split
    scored: list[int]
    """The passive test sentences that are within the length limit before any change."""
    probes: dict[int, Probe]
    seed: int


@dataclass(frozen=True)
class Parsed:
    brackets: str
    score: Score
    failed: bool


@dataclass
class Outcome:
    parses: dict[tuple[Pairing, int], Parsed] = field(default_factory=dict)
    positions: dict[tuple[Condition, int], np.ndarray] = field(default_factory=dict)


def prepare(train: Location, test: Location, seed: int) -> Materials:
    names = short_paths([str(train), str(test)])
    training, testing = (_split(where, names[str(where)], seed) for where in (train, test))
    passives = testing.passives[Condition.BASELINE]
    scored = [
        index for index, tree in passives.items() if len(parse_tree(tree).tokens()) <= LENGTH_LIMIT
    ]
    if not scored:
        raise InputError(
            f"{test}: no passive sentence has {LENGTH_LIMIT} words or fewer, so there is nothing "
            "to score. Give more test trees."
        )
    probes = {index: probe for index in scored if (probe := probe_of(passives[index]))}
    say(
        f"Passive sentences: {len(training.passives[Condition.BASELINE]):,} to train on, "
        f"{len(scored):,} to score."
    )
    return Materials(training, testing, scored, probes, seed)


def run(materials: Materials, search: Search, cluster: "Cluster") -> Outcome:
    # Where there are cores to spare, several tasks train the same parser and share its parsing.
    # Training is deterministic and the copies are made at once, so no model has to travel.
    shares = max(1, cluster.cores // len(Condition))
    longest_first = sorted(Condition, key=lambda condition: condition not in PROBED)
    tasks = [(each, slice(at, None, shares)) for each in longest_first for at in range(shares)]
    shared = cluster.broadcast(materials)
    with progress("train, parse") as advance:
        parts = cluster.map(
            lambda task: train_and_test(shared.value, search, *task), tasks, advance
        )
    outcome = Outcome()
    for part in parts:
        outcome.parses |= part.parses
        outcome.positions |= part.positions
    return outcome


def train_and_test(
    materials: Materials, search: Search, condition: Condition, share: slice
) -> Outcome:
    train, test = materials.train, materials.test
    parser = Parser.train(parse_tree(train.brackets(condition, at)) for at in range(len(train)))
    outcome = Outcome()
    for pairing in PAIRINGS:
        if pairing[0] != condition:
            continue
        for index in (range(len(test)) if pairing == BASELINE else materials.scored)[share]:
            gold = parse_tree(test.brackets(pairing[1], index))
            parse = parser.parse(gold.words(), search)
            score = score_parse(gold, parse.tree, MARKER_TAG)
            outcome.parses[pairing, index] = Parsed(str(parse.tree), score, parse.failed)
    if condition in PROBED:
        for index, probe in list(materials.probes.items())[share]:
            outcome.positions[condition, index] = log_probabilities(parser, probe, search)
    return outcome


def _split(where: Location, name: str, seed: int) -> Split:
    treebank = read_and_tell(where)
    originals = {
        index: sentence.brackets
        for index, sentence in enumerate(treebank.sentences)
        if is_passive(sentence.brackets)
    }
    if not originals:
        raise InputError(
            f"{where}: found no passive sentence. Passives are found by their object's trace, "
            "(NP (-NONE- *-1)), so give the original trees, with their traces."
        )
    passives = {
        condition: {
            index: str(transform(tree, condition, seed=seed)) for index, tree in originals.items()
        }
        for condition in Condition
    }
    return Split(name, treebank, passives)
