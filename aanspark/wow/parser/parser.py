"""Train a parser on trees, and parse sentences with it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from aanspark.base.errors import InputError
from aanspark.wow.parser import model
from aanspark.wow.parser.chart import decode
from aanspark.wow.parser.encoding import TREEBANK_LABELS, encode
from aanspark.wow.parser.grammar import Grammar, train_grammar
from aanspark.wow.parser.guide import Guide, train_guide
from aanspark.wow.parser.items import CANDIDATE, COMPLETE
from aanspark.wow.trees import ROOT, Tree

MAX_WORDS = 200
"""Longer sentences get a flat tree, because the work grows with the cube of the length."""


@dataclass(frozen=True)
class SearchSettings:
    """How the decoder weighs and prunes. The defaults were chosen on MASC's dev split."""

    guide_weight: float = 0.4
    """How much the guide's scores count beside the model's. At 0 the guide only prunes."""
    beam: float = 8.0
    """How far, in log probability, an item may fall below the best of its cell and phase."""
    width: int = 30
    """The most items kept for a cell and phase."""
    least_tag: float = 0.005
    """A tag is tried only if the guide finds it at least this likely, relative to the best tag."""
    least_phrase: float = 0.001
    """A phrase is tried only if the guide gives it at least this probability."""

    def __post_init__(self) -> None:
        if not 0 <= self.guide_weight <= 2:
            raise InputError(f"The guide's weight is {self.guide_weight}. Give one from 0 to 2.")

    def widened(self) -> "SearchSettings":
        """Return settings that prune less, for a second try at a sentence that had no parse."""
        return replace(
            self,
            beam=self.beam + 4,
            width=self.width * 2,
            least_tag=self.least_tag / 10,
            least_phrase=self.least_phrase / 100,
        )


@dataclass(frozen=True)
class Parse:
    """The tree that the parser chose for a sentence."""

    tree: Tree
    score: float
    """log P(tree, words) plus the guide's weighted scores. Minus infinity for a flat tree."""

    @property
    def failed(self) -> bool:
        return self.score == -np.inf


@dataclass(frozen=True)
class Parser:
    """A trained parser: the generative model, and the guide that prunes its search."""

    grammar: Grammar
    guide: Guide

    @classmethod
    def train(cls, trees: Iterable[Tree]) -> "Parser":
        """Train on trees whose root is TOP. The same trees always give the same parser."""
        encoded = encode(trees)
        return cls(train_grammar(encoded), train_guide(encoded))

    def parse(self, words: list[str], search: SearchSettings) -> Parse:
        """Return the best parse. If there is none, search wider, and then return a flat tree."""
        if len(words) > MAX_WORDS:
            return _flat(words, ["X"] * len(words))
        tags, phrases = self.guide.advise(words)
        grammar = self.grammar
        for attempt in (search, search.widened()):
            candidates = self._candidates(words, tags, attempt)
            chart, best, score = decode(
                candidates,
                *_span_scores(phrases, attempt),
                grammar.counts,
                grammar.labels,
                grammar.frames,
                grammar.attaches,
                grammar.priors,
                float(attempt.beam),
                attempt.width,
            )
            if best >= 0:
                leaves = [words[position] for position in candidates["position"]]
                return Parse(Tree(ROOT, [self._tree(chart, best, leaves)]), score)
        return _flat(words, [grammar.names[tag] for tag in tags.argmax(1)])

    def _candidates(self, words: list[str], tags: np.ndarray, search: SearchSettings) -> np.ndarray:
        """Pair each word with the tags worth trying. `tags` has the guide's probabilities."""
        positions, tried = np.nonzero(tags >= search.least_tag * tags.max(1, keepdims=True))
        candidates = np.empty(len(positions), CANDIDATE)
        candidates["position"], candidates["tag"] = positions, tried
        candidates["word"] = self.grammar.word_ids(words)[positions]
        candidates["given_tag"] = model.given_tags(
            self.grammar.counts, candidates["word"].copy(), tried.copy()
        )
        log_probabilities = np.log(np.maximum(tags[positions, tried], model.FLOOR))
        candidates["bonus"] = search.guide_weight * log_probabilities
        return candidates

    def _tree(self, chart: np.ndarray, row: int, leaves: list[str]) -> Tree:
        """Rebuild the tree of a complete item. `leaves` has the word of each candidate."""
        item = chart[row]
        name = self.grammar.names[item["label"]]
        if item["source"] < 0:
            return Tree(name, [], leaves[item["word"]])
        sides: tuple[list[Tree], list[Tree]] = [], []
        # Follow the steps back to the head child. On each side, the outermost modifier comes first.
        row = item["source"]
        item = chart[row]
        while item["phase"] != COMPLETE:
            if item["modifier"] >= 0:
                sides[item["phase"]].append(self._tree(chart, item["modifier"], leaves))
            row = item["source"]
            item = chart[row]
        head = self._tree(chart, row, leaves)
        if name == "NP" and self.grammar.labels[item["label"]]["is_base_np"] and not any(sides):
            return head  # The encoder added this NP over a lone base NP.
        children = [*sides[model.LEFT], head, *reversed(sides[model.RIGHT])]
        return Tree(TREEBANK_LABELS.get(name, name), children)


def _flat(words: list[str], tags: list[str]) -> Parse:
    """Return the parse of a sentence that failed: one S over all its words."""
    leaves = [Tree(tag, [], word) for tag, word in zip(tags, words, strict=True)]
    return Parse(Tree(ROOT, [Tree("S", leaves)]), -np.inf)


def _span_scores(phrases: np.ndarray, search: SearchSettings) -> tuple[np.ndarray, np.ndarray]:
    """Return the decoder's `bonus` and `reach`, from the guide's probability of each phrase.

    The bonus is the weighted log odds. The reach of an item is the highest log probability of its
    label over all the spans that it can still grow into.
    """
    clipped = np.clip(phrases, 1e-9, 0.999)
    logs = np.log(clipped)
    bonus = np.float32(search.guide_weight) * (logs - np.log1p(-clipped))
    logs[phrases < search.least_phrase] = -np.inf
    reach = np.empty((*phrases.shape[:2], 3, phrases.shape[2]), np.float32)
    reach[:, :, COMPLETE] = logs
    # An item that is growing to the left keeps its end; one growing to the right keeps neither.
    reach[:, :, model.LEFT] = np.maximum.accumulate(logs, axis=0)
    reach[:, ::-1, model.RIGHT] = np.maximum.accumulate(reach[:, ::-1, model.LEFT], axis=1)
    return bonus, reach
