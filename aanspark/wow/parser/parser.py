"""Training a parser, and parsing words with it."""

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
"""Longer sentences get a flat tree. The chart grows with the cube of the length."""


@dataclass(frozen=True)
class Search:
    """How the decoder weighs and prunes. The defaults were chosen on MASC's dev split."""

    guide_weight: float = 0.4
    """How much the guide's scores count beside the model's. At 0 the guide only prunes."""
    beam: float = 8.0
    """How far, in log probability, an item may fall below the best of its cell and phase."""
    width: int = 30
    """The most items kept for a cell and phase."""
    least_tag: float = 0.005
    least_phrase: float = 0.001
    """Tags and phrases to which the guide gives a lower probability are not tried."""

    def __post_init__(self) -> None:
        if not 0 <= self.guide_weight <= 2:
            raise InputError(f"The guide's weight is {self.guide_weight}. Give one from 0 to 2.")

    def widened(self) -> "Search":
        return replace(
            self,
            beam=self.beam + 4,
            width=self.width * 2,
            least_tag=self.least_tag / 10,
            least_phrase=self.least_phrase / 100,
        )


@dataclass(frozen=True)
class Parse:
    tree: Tree
    score: float
    """log P(tree, words) plus the guide's weighted scores. Minus infinity for a flat tree."""

    @property
    def failed(self) -> bool:
        return self.score == -np.inf


@dataclass(frozen=True)
class Parser:
    grammar: Grammar
    guide: Guide

    @classmethod
    def train(cls, trees: Iterable[Tree]) -> "Parser":
        encoded = encode(trees)
        return cls(train_grammar(encoded), train_guide(encoded))

    def parse(self, words: list[str], search: Search) -> Parse:
        """The best tree, after a wider search if need be, or else a flat one."""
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

    def _candidates(self, words: list[str], tags: np.ndarray, search: Search) -> np.ndarray:
        positions, tried = np.nonzero(tags >= search.least_tag * tags.max(1, keepdims=True))
        candidates = np.empty(len(positions), CANDIDATE)
        candidates["position"], candidates["tag"] = positions, tried
        candidates["word"] = self.grammar.word_ids(words)[positions]
        candidates["given_tag"] = model.given_tags(
            self.grammar.counts, candidates["word"].copy(), tried.copy()
        )
        odds = np.log(np.maximum(tags[positions, tried], model.FLOOR))
        candidates["bonus"] = search.guide_weight * odds
        return candidates

    def _tree(self, chart: np.ndarray, row: int, leaves: list[str]) -> Tree:
        item = chart[row]
        name = self.grammar.names[item["label"]]
        if item["source"] < 0:
            return Tree(name, [], leaves[item["word"]])
        sides: tuple[list[Tree], list[Tree]] = [], []
        item = chart[row := item["source"]]
        while item["phase"] != COMPLETE:
            if item["modifier"] >= 0:
                sides[item["phase"]].append(self._tree(chart, item["modifier"], leaves))
            item = chart[row := item["source"]]
        head = self._tree(chart, row, leaves)
        if name == "NP" and self.grammar.labels[item["label"]]["is_base_np"] and not any(sides):
            return head
        children = [*sides[model.LEFT], head, *reversed(sides[model.RIGHT])]
        return Tree(TREEBANK_LABELS.get(name, name), children)


def _flat(words: list[str], tags: list[str]) -> Parse:
    leaves = [Tree(tag, [], word) for tag, word in zip(tags, words, strict=True)]
    return Parse(Tree(ROOT, [Tree("S", leaves)]), -np.inf)


def _span_scores(phrases: np.ndarray, search: Search) -> tuple[np.ndarray, np.ndarray]:
    """The decoder's `bonus` and `reach`, from the guide's probability of each phrase."""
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
