"""Train and test a parser in each condition.

`prepare` reads and rewrites the treebanks, and `run` trains and parses in Spark tasks.
`results.summarise` then turns the outcome into tables.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.progress import progress, say
from aanspark.base.wording import short_paths
from aanspark.wow.conditions import MARKER_TAG, Condition, transform
from aanspark.wow.parser.parser import Parser, SearchSettings
from aanspark.wow.passives import is_passive
from aanspark.wow.positions import Probe, log_probabilities, probe_of
from aanspark.wow.scoring import LENGTH_LIMIT, Score, score_parse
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
"""The conditions whose parsers take the direct test: the rule, and its control."""


@dataclass(frozen=True)
class TreebankSplit:
    """The training trees or the test trees, in all conditions."""

    source: str
    """The name of its file or folder, without the folders above, since results are shared."""
    treebank: Treebank
    passives: dict[Condition, dict[int, str]]
    """The trees of the passive sentences, by condition and index. No other sentence changes."""

    def brackets(self, condition: Condition, index: int) -> str:
        """Return the tree of the sentence at `index` in a condition."""
        return self.passives[condition].get(index) or self.treebank.sentences[index].brackets

    def __len__(self) -> int:
        return len(self.treebank.sentences)


@dataclass(frozen=True)
class Materials:
    """All that the tasks need to train and test their parsers."""

    train: TreebankSplit
    test: TreebankSplit
    scored: list[int]
    """The indices of the passive test sentences that are within the length limit as they stand."""
    probes: dict[int, Probe]
    """The scored sentences that suit the direct test, by index."""
    seed: int


@dataclass(frozen=True)
class Parsed:
    """The parse of one test sentence, with its score. If parsing failed, the tree is flat."""

    brackets: str
    score: Score
    failed: bool


@dataclass
class Outcome:
    """What the parsers produced, for the test sentences by index.

    Attributes:
        parses: The parse of each sentence in each pairing.
        positions: For each probed parser and sentence, the log probability of each marker place.
    """

    parses: dict[tuple[Pairing, int], Parsed] = field(default_factory=dict)
    positions: dict[tuple[Condition, int], np.ndarray] = field(default_factory=dict)


def prepare(train: Location, test: Location, seed: int) -> Materials:
    """Read both treebanks, rewrite them in every condition, and choose the sentences to score."""
    names = short_paths([str(train), str(test)])
    training, testing = (_read_split(where, names[str(where)], seed) for where in (train, test))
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


def run(materials: Materials, search: SearchSettings, cluster: "Cluster") -> Outcome:
    """Run `train_and_test` for every condition on the cluster, and collect the outcomes."""
    # Where there are cores to spare, several tasks train the same parser and share its parsing.
    # Training is deterministic and the copies are made at once, so no model has to travel.
    shares = max(1, cluster.cores // len(Condition))
    longest_first = sorted(Condition, key=lambda condition: condition not in PROBED)
    tasks = [
        (condition, slice(first, None, shares))
        for condition in longest_first
        for first in range(shares)
    ]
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
    materials: Materials, search: SearchSettings, condition: Condition, share: slice
) -> Outcome:
    """Train the parser of one condition, and test it on a `share` of the test sentences."""
    train, test = materials.train, materials.test
    parser = Parser.train(parse_tree(train.brackets(condition, row)) for row in range(len(train)))
    outcome = Outcome()
    for pairing in PAIRINGS:
        if pairing[0] != condition:
            continue
        # The baseline also parses the other sentences, to show how good the parser is overall.
        indices = range(len(test)) if pairing == BASELINE else materials.scored
        for index in indices[share]:
            gold = parse_tree(test.brackets(pairing[1], index))
            parse = parser.parse(gold.words(), search)
            score = score_parse(gold, parse.tree, MARKER_TAG)
            outcome.parses[pairing, index] = Parsed(str(parse.tree), score, parse.failed)
    if condition in PROBED:
        for index, probe in list(materials.probes.items())[share]:
            outcome.positions[condition, index] = log_probabilities(parser, probe, search)
    return outcome


def _read_split(where: Location, name: str, seed: int) -> TreebankSplit:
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
    return TreebankSplit(name, treebank, passives)
