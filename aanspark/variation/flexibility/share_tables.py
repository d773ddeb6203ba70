"""A study's tables `flexibility`, `pair_shares` and `triple_shares`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, grouped, numbers, sorting, taken
from aanspark.base.memory import release_unused
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput
from aanspark.study.query.texts import Texts
from aanspark.study.query.uses import Selection, in_corpus_order, read_uses
from aanspark.variation.flexibility.estimates import Couples, flexibility
from aanspark.variation.flexibility.shares import (
    Beta,
    Votes,
    fit_prior,
    fit_strength,
    triple_priors,
)
from aanspark.variation.flexibility.uses import Cells, Pairs, ranked

_ROWS_AT_ONCE = 1_000_000


def write_shares(study: StudyFolder, patterns: list[str], output: StageOutput) -> None:
    """Write the tables `flexibility`, `pair_shares` and `triple_shares`.

    Each pattern is fitted on its own, and its rows follow those of the one before.
    """
    texts, summaries = Texts.of_study(study), []
    with (
        output.writing("pair_shares", 20_000, write_statistics=["first"]) as write_pairs,
        output.writing("triple_shares", 20_000, write_statistics=["first"]) as write_triples,
    ):
        for pattern in patterns:
            uses = Coded.of(study, pattern, texts)
            release_unused()
            shares = Shares(uses)
            summaries.append(shares.summary | {"pattern": pattern})
            for write, pieces in (
                (write_pairs, shares.pair_rows),
                (write_triples, shares.triple_rows),
            ):
                for rows in pieces():
                    write(rows.append_column("pattern", pa.repeat(pattern, len(rows))))
    output.write_table("flexibility", summaries)


class Coded(NamedTuple):
    """The uses that count, in corpus order, as numbers. They take a fraction of the memory."""

    pairs: Pairs
    nouns: pa.Array
    noun: np.ndarray
    texts: Texts
    text: Positions

    @classmethod
    def of(cls, study: StudyFolder, pattern: str, texts: Texts) -> "Coded":
        columns = ["first", "second", "noun", "document", "sentence", "position", "length"]
        uses = read_uses(study, Selection(pattern), columns, only_evidence=True)
        order = in_corpus_order(uses)
        text = texts.of(numbers(uses["document"])[order], numbers(uses["sentence"])[order])
        nouns, noun = ranked(uses["noun"])
        return cls(Pairs.of(uses, order), nouns, noun[order], texts, text)


class Shares:
    """Of one pattern. The rows of its pairs and its triples come piece by piece, in order."""

    def __init__(self, uses: Coded) -> None:
        self._uses, pairs = uses, uses.pairs
        cells = Cells.of(pairs.pair, uses.text, pairs.alphabetical)
        self._pairs = _Items.of(cells, pairs.alphabetical)
        self._prior = fit_prior(self._pairs.votes)
        self.summary = flexibility(cells).columns("flexibility") | {
            "phrases": len(uses.text),
            "pairs": len(pairs.members),
            "effective_pairs": effective_pairs(cells),
            "texts": len(uses.texts),
            "cut_files": uses.texts.cut_files,
            "prior": self._prior,
        }
        del cells
        firsts, triple = grouped(pairs.pair * len(uses.nouns) + uses.noun)
        self._pair, self._noun = pairs.pair[firsts], uses.noun[firsts]
        self._triples = _Items.of(
            Cells.of(triple, uses.text, pairs.alphabetical), pairs.alphabetical
        )
        self._strength = fit_strength(self._triples.votes, self._pair, self._prior)
        self.summary["strength"] = self._strength

    def pair_rows(self) -> Iterator[pa.Table]:
        pairs, prior = self._uses.pairs, np.array(self._prior)
        return self._rows(pairs.members, self._pairs, Beta(prior, prior), {})

    def triple_rows(self) -> Iterator[pa.Table]:
        priors = triple_priors(self._triples.votes, self._pair, self._prior, self._strength)
        nouns = {"noun": (self._uses.nouns, self._noun)}
        return self._rows(self._uses.pairs.members[self._pair], self._triples, priors, nouns)

    def _rows(
        self, members: Positions, items: "_Items", priors: Beta, more: dict[str, tuple]
    ) -> Iterator[pa.Table]:
        """Each item in its likelier order, of those that occur, and sorted to be looked up."""
        words, shares = self._uses.pairs.words, priors.after(items.votes)
        del priors
        turned = (items.ahead == 0) | ((items.behind > 0) & (shares.behind > shares.ahead))
        members = np.where(turned[:, None], members[:, ::-1], members).astype(np.int32)
        order = sorting(members[:, 0] * np.int64(len(words)) + members[:, 1])
        shares = Beta(*np.where(turned, shares[::-1], shares))
        figures = shares.columns()
        del shares
        for start in range(0, len(order), _ROWS_AT_ONCE):
            rows = order[start : start + _ROWS_AT_ONCE]
            counts = [items.ahead[rows], items.behind[rows]]
            count, reverse_count = np.where(turned[rows], counts[::-1], counts).astype(np.int64)
            columns = {
                "first": taken(words, members[rows, 0]),
                "second": taken(words, members[rows, 1]),
                "count": count,
                "reverse_count": reverse_count,
                "texts": items.votes.texts[rows],
            }
            columns |= {name: values[rows] for name, values in figures.items()}
            yield pa.table(
                columns | {k: taken(values, at[rows]) for k, (values, at) in more.items()}
            )


class _Items(NamedTuple):
    """Pairs or triples, with their uses in alphabetical order and in the other."""

    ahead: np.ndarray
    behind: np.ndarray
    votes: Votes

    @classmethod
    def of(cls, cells: Cells, alphabetical: Flags) -> "_Items":
        ahead, behind = (np.bincount(cells.item, n).astype(np.int32) for n in cells[2:4])
        return cls(ahead, behind, Votes.of(cells, alphabetical))


def effective_pairs(cells: Cells) -> float | None:
    """How many equally common pairs would spread a figure for flexibility as widely."""
    couples = np.bincount(cells.item, Couples.of(cells).all)
    return float(couples.sum() ** 2 / np.sum(couples**2)) if couples.any() else None
