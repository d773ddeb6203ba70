"""Write a study's tables `flexibility`, `pair_shares` and `triple_shares`.

The *share* of an order is the estimated probability that a text puts the two words that way round.
A plain proportion would call a pair that is seen once fixed. So the estimate is empirical Bayes: a
pair is shrunk towards 1/2, and a triple towards what its pair does with other nouns, by amounts
that are fitted to the corpus. `shares.py` has that beta-binomial model. This module reads the uses,
fits the model to them, and lays out the rows.

A large corpus has many millions of triples, so big arrays are deleted as soon as they have served.
"""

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
            uses = UseArrays.of(study, pattern, texts)
            release_unused()
            shares = FittedShares(uses)
            summaries.append(shares.summary | {"pattern": pattern})
            for write, batches in (
                (write_pairs, shares.pair_rows),
                (write_triples, shares.triple_rows),
            ):
                for rows in batches():
                    write(rows.append_column("pattern", pa.repeat(pattern, len(rows))))
    output.write_table("flexibility", summaries)


class UseArrays(NamedTuple):
    """The pair, noun and text of each use that is evidence of order, in corpus order.

    They are held as numbers, which take a fraction of the memory that strings would.
    """

    pairs: Pairs
    nouns: pa.Array
    """The distinct nouns, sorted."""
    noun: np.ndarray
    """For each use, an index into `nouns`."""
    texts: Texts
    text: Positions
    """For each use, the number of its text."""

    @classmethod
    def of(cls, study: StudyFolder, pattern: str, texts: Texts) -> "UseArrays":
        """Read the uses of a pattern whose modifiers are adjectives."""
        columns = ["first", "second", "noun", "document", "sentence", "position", "length"]
        uses = read_uses(study, Selection(pattern), columns, only_evidence=True)
        order = in_corpus_order(uses)
        text = texts.of(numbers(uses["document"])[order], numbers(uses["sentence"])[order])
        nouns, noun = ranked(uses["noun"])
        return cls(Pairs.of(uses, order), nouns, noun[order], texts, text)


class FittedShares:
    """The model of shares, fitted to the uses of one pattern.

    It has two parameters. `prior` is the a of the Beta(a, a) distribution that the shares of pairs
    are drawn from: the smaller it is, the more pairs have a fixed order. `strength` says how
    closely triples follow their pair. `summary` is the pattern's row of the table `flexibility`.
    """

    def __init__(self, uses: UseArrays) -> None:
        self._uses, pairs = uses, uses.pairs
        cells = Cells.of(pairs.pair, uses.text, pairs.alphabetical)
        self._pairs = _OrderCounts.of(cells, pairs.alphabetical)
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

        first_uses, triple_of_use = grouped(pairs.pair * len(uses.nouns) + uses.noun)
        self._pair_of_triple = pairs.pair[first_uses]
        self._noun_of_triple = uses.noun[first_uses]
        self._triples = _OrderCounts.of(
            Cells.of(triple_of_use, uses.text, pairs.alphabetical), pairs.alphabetical
        )
        self._strength = fit_strength(self._triples.votes, self._pair_of_triple, self._prior)
        self.summary["strength"] = self._strength

    def pair_rows(self) -> Iterator[pa.Table]:
        """Yield the rows of `pair_shares` in batches. All pairs have the same prior."""
        pairs, prior = self._uses.pairs, np.array(self._prior)
        return self._rows(pairs.members, self._pairs, Beta(prior, prior))

    def triple_rows(self) -> Iterator[pa.Table]:
        """Yield the rows of `triple_shares` in batches. Each triple has a prior of its own."""
        pair = self._pair_of_triple
        priors = triple_priors(self._triples.votes, pair, self._prior, self._strength)
        members = self._uses.pairs.members[pair]
        return self._rows(members, self._triples, priors, self._noun_of_triple)

    def _rows(
        self,
        members: Positions,
        counts: "_OrderCounts",
        priors: Beta,
        noun: np.ndarray | None = None,
    ) -> Iterator[pa.Table]:
        """Yield a row for each item, with the mean and 95% interval of its posterior share.

        `members` has each item's two words in alphabetical order, and `noun` each triple's noun. An
        item is listed in its likelier order, unless that order never occurs, as can happen when a
        triple goes against its pair. The rows are sorted by their two words, so that a look-up can
        skip most of the file.
        """
        words, posteriors = self._uses.pairs.words, priors.after(counts.votes)
        del priors
        is_reversed = (counts.ahead == 0) | (
            (counts.behind > 0) & (posteriors.behind > posteriors.ahead)
        )
        members = np.where(is_reversed[:, None], members[:, ::-1], members).astype(np.int32)
        order = sorting(members[:, 0] * np.int64(len(words)) + members[:, 1])
        # From here on, `ahead` stands for the listed order and not for the alphabetical one.
        posteriors = Beta(*np.where(is_reversed, posteriors[::-1], posteriors))
        estimates = posteriors.columns()
        del posteriors
        for start in range(0, len(order), _ROWS_AT_ONCE):
            rows = order[start : start + _ROWS_AT_ONCE]
            ahead, behind = counts.ahead[rows], counts.behind[rows]
            columns = {
                "first": taken(words, members[rows, 0]),
                "second": taken(words, members[rows, 1]),
                "count": np.where(is_reversed[rows], behind, ahead).astype(np.int64),
                "reverse_count": np.where(is_reversed[rows], ahead, behind).astype(np.int64),
                "texts": counts.votes.texts[rows],
            }
            columns |= {name: values[rows] for name, values in estimates.items()}
            if noun is not None:
                columns["noun"] = taken(self._uses.nouns, noun[rows])
            yield pa.table(columns)


class _OrderCounts(NamedTuple):
    """For each item, its uses in either order, and the votes of the texts that have it.

    The tables show the counts of uses. The model goes by the votes, one for each text, because the
    uses in one text are not independent.
    """

    ahead: np.ndarray
    behind: np.ndarray
    votes: Votes

    @classmethod
    def of(cls, cells: Cells, alphabetical: Flags) -> "_OrderCounts":
        ahead = np.bincount(cells.item, cells.ahead).astype(np.int32)
        behind = np.bincount(cells.item, cells.behind).astype(np.int32)
        return cls(ahead, behind, Votes.of(cells, alphabetical))


def effective_pairs(cells: Cells) -> float | None:
    """Return the effective number of pairs behind a figure for flexibility, or None if it has none.

    A pair weighs as much as it has couples, so a few frequent pairs can dominate the figure. This
    is Kish's effective sample size for those weights: the number of equally weighted pairs that
    would be as informative.
    """
    couples = np.bincount(cells.item, Couples.of(cells).all)
    return float(couples.sum() ** 2 / np.sum(couples**2)) if couples.any() else None
