"""Write a study's tables `flexibility`, `pair_shares` and `triple_shares`.

The *share* of an order is the estimated probability that a text puts the two words that way round.
A plain proportion would call a pair that is seen once fixed. So the estimate is empirical Bayes: a
pair is shrunk towards 1/2, and a triple towards what its pair does with other nouns, by amounts
that are fitted to the corpus. `shares.py` has that beta-binomial model. This module reads the uses,
fits the model to them, and lays out the rows.

Each part of `occurrences` has all uses of its pairs, so the work is done on Spark, part by part.
A first job counts the votes and sends the driver a small summary of them. The driver fits the
model's two parameters, and a second job writes the rows.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions, grouped, numbers, sorting, taken
from aanspark.base.files.storage import Location
from aanspark.base.kernels.strings import hashes
from aanspark.base.kernels.tallies import Tally
from aanspark.base.spark.exchange import part_name, read_tables, write_tables
from aanspark.base.threads import MapOverTasks
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput, writing_parquet
from aanspark.study.query.texts import Texts
from aanspark.study.query.uses import Selection, in_corpus_order, read_uses
from aanspark.variation.flexibility.influences import Influences
from aanspark.variation.flexibility.reversals import FlexibilitySums
from aanspark.variation.flexibility.shares import (
    Beta,
    TripleSample,
    Votes,
    fit_prior,
    fit_strength,
    triple_priors,
    vote_histogram,
)
from aanspark.variation.flexibility.uses import Cells, Pairs, ranked

_TABLES = ("pair_shares", "triple_shares")
_LAYOUT = {"compression": "snappy", "write_statistics": ["first"]}
_ROW_GROUP = 50_000


class VoteSummary(NamedTuple):
    """What the driver needs to know about the uses of one pattern in one part."""

    phrases: int
    pairs: int
    flexibility: FlexibilitySums
    influences: Influences
    histogram: Tally
    sample: TripleSample


class PartVotes(NamedTuple):
    """The result of counting the votes in one part of `occurrences`."""

    file: Location
    """Where the votes themselves have been set aside."""
    summaries: list[VoteSummary]
    """A summary for each pattern."""


class ShareWriter:
    """Writes the three tables for a stage that is writing `occurrences` into the same `output`.

    Each of the `patterns` is fitted on its own. Have tasks call `count_votes` for each part of
    `occurrences`, and then call `write` on the driver.
    """

    def __init__(self, study: StudyFolder, output: StageOutput, patterns: list[str]) -> None:
        self._study, self._output, self._patterns = study, output, patterns
        self._texts = Texts.of_study(study)

    def count_votes(self, part: str) -> PartVotes:
        """Count the votes in the part of `occurrences` that has this name."""
        one_part = StageOutput(self._output.folder, {"occurrences.parquet": [part]})
        study = self._study.with_unfinished("frequencies", one_part)
        counted = [_count(UseArrays.of(study, pattern, self._texts)) for pattern in self._patterns]
        file = self._output.parts_folder("votes") / part
        write_tables(file, [table for _, *tables in counted for table in tables])
        return PartVotes(file, [summary for summary, _, _ in counted])

    def write(self, parts: list[PartVotes], run_each: MapOverTasks) -> None:
        """Fit the model to the votes of all parts, and write the tables."""
        rows = [
            self._fitted([part.summaries[index] for part in parts]) | {"pattern": pattern}
            for index, pattern in enumerate(self._patterns)
        ]
        self._output.write_table("flexibility", rows)
        folders = [self._output.parts_folder(name) for name in _TABLES]
        files = list(enumerate(part.file for part in parts))
        names = run_each(partial(_write_part, folders, rows), files)
        for table in _TABLES:
            self._output.keep_parts(table, names)

    def _fitted(self, summaries: list[VoteSummary]) -> dict[str, Any]:
        """Return one pattern's row of the table `flexibility`.

        `prior` is the a of the Beta(a, a) distribution that the shares of pairs are drawn from: the
        smaller it is, the more pairs have a fixed order. `strength` says how closely triples follow
        their pair.
        """
        phrases, pairs, sums, influences, histograms, samples = zip(*summaries, strict=True)
        flexibility = reduce(add, sums)
        prior = fit_prior(Tally.of(*map(np.concatenate, zip(*histograms, strict=True))))
        return flexibility.estimate().columns("flexibility") | {
            **reduce(add, influences).columns(flexibility),
            "phrases": sum(phrases),
            "pairs": sum(pairs),
            "effective_pairs": flexibility.effective_pairs,
            "texts": len(self._texts),
            "cut_files": self._texts.cut_files,
            "prior": prior,
            "strength": fit_strength(TripleSample.joined(list(samples)), prior),
        }


class UseArrays(NamedTuple):
    """The pair, noun and text of each use that is evidence of order, in corpus order.

    They are held as numbers, which take a fraction of the memory that strings would.
    """

    pairs: Pairs
    nouns: pa.Array
    """The distinct nouns, sorted."""
    noun: np.ndarray
    """For each use, an index into `nouns`."""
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
        return cls(Pairs.of(uses, order), nouns, noun[order], text)


def _count(uses: UseArrays) -> tuple[VoteSummary, pa.Table, pa.Table]:
    """Return the summary of one pattern's votes, and the votes of its pairs and of its triples.

    In both tables, `first` and `second` are in alphabetical order.
    """
    pairs = uses.pairs
    cells = Cells.of(pairs.pair, uses.text, pairs.alphabetical)
    pair_votes, pair_columns = _votes(cells, pairs.alphabetical)
    first_uses, triple_of_use = grouped(pairs.pair * len(uses.nouns) + uses.noun)
    triple_cells = Cells.of(triple_of_use, uses.text, pairs.alphabetical)
    triple_votes, triple_columns = _votes(triple_cells, pairs.alphabetical)
    pair = pairs.pair[first_uses]

    word_hashes = hashes(pairs.words)[pairs.members]
    pair_hash = word_hashes[:, 0] * np.uint64(31) + word_hashes[:, 1]
    has_other_nouns = np.bincount(pair)[pair] > 1
    sample = TripleSample.of(
        Votes(*(column[has_other_nouns] for column in triple_votes)),
        pair_hash[pair[has_other_nouns]],
    )
    sums, histogram = FlexibilitySums.of(cells), vote_histogram(pair_votes)
    influences = Influences.of(pairs, cells)
    summary = VoteSummary(len(uses.text), len(pairs.members), sums, influences, histogram, sample)
    for index, name in enumerate(("first", "second")):
        pair_columns[name] = pa.DictionaryArray.from_arrays(pairs.members[:, index], pairs.words)
    triple_columns["pair"] = pair
    triple_columns["noun"] = pa.DictionaryArray.from_arrays(uses.noun[first_uses], uses.nouns)
    return summary, pa.table(pair_columns), pa.table(triple_columns)


def _votes(cells: Cells, alphabetical: Flags) -> tuple[Votes, dict[str, Any]]:
    """Return the votes of each item, and columns that hold them and its uses in either order.

    The tables show the counts of uses. The model goes by the votes, one for each text, because the
    uses in one text are not independent.
    """
    votes = Votes.of(cells, alphabetical)
    return votes, votes._asdict() | {
        "uses_ahead": np.bincount(cells.item, cells.ahead).astype(np.int64),
        "uses_behind": np.bincount(cells.item, cells.behind).astype(np.int64),
    }


def _write_part(
    folders: list[Location], fitted: list[dict[str, Any]], task: tuple[int, Location]
) -> str:
    """Write one part of each of `_TABLES` from a file of votes, and return the parts' name.

    `fitted` has the rows of the table `flexibility`.
    """
    name, tables = part_name(task[0]), read_tables(task[1])
    with (
        writing_parquet(folders[0] / name, _TABLES[0], **_LAYOUT) as write_pairs,
        writing_parquet(folders[1] / name, _TABLES[1], **_LAYOUT) as write_triples,
    ):
        for row, pairs, triples in zip(fitted, tables, tables, strict=True):
            if not len(pairs):
                continue
            first, second = (pairs[slot].combine_chunks() for slot in ("first", "second"))
            members = np.column_stack([numbers(first.indices), numbers(second.indices)])
            pair, prior = numbers(triples["pair"]), np.array(row["prior"])
            priors = triple_priors(_stored_votes(triples), pair, row["prior"], row["strength"])
            for write, batches in (
                (write_pairs, _rows(pairs, first.dictionary, members, Beta(prior, prior))),
                (write_triples, _rows(triples, first.dictionary, members[pair], priors)),
            ):
                for rows in batches:
                    write(rows.append_column("pattern", pa.repeat(row["pattern"], len(rows))))
    return name


def _stored_votes(items: pa.Table) -> Votes:
    return Votes(*(numbers(items[name]) for name in Votes._fields))


def _rows(items: pa.Table, words: pa.Array, members: Positions, priors: Beta) -> Iterator[pa.Table]:
    """Yield a row for each pair or triple, with the mean and 95% interval of its posterior share.

    `items` is a table from `_count`, and `members` has each item's two `words` in alphabetical
    order. An item is listed in its likelier order, unless that order never occurs, as can happen
    when a triple goes against its pair. The rows are sorted by their two words, so that a look-up
    can skip most of the file.
    """
    votes = _stored_votes(items)
    posteriors = priors.after(votes)
    ahead, behind = numbers(items["uses_ahead"]), numbers(items["uses_behind"])
    is_reversed = (ahead == 0) | ((behind > 0) & (posteriors.behind > posteriors.ahead))
    first, second = np.where(is_reversed, members.T[::-1], members.T)
    # From here on, `ahead` stands for the listed order and not for the alphabetical one.
    figures = Beta(*np.where(is_reversed, posteriors[::-1], posteriors)).columns() | {
        "count": np.where(is_reversed, behind, ahead),
        "reverse_count": np.where(is_reversed, ahead, behind),
        "texts": votes.texts,
    }
    order = sorting(first * len(words) + second)
    for start in range(0, len(order), _ROW_GROUP):
        rows = order[start : start + _ROW_GROUP]
        columns = {"first": taken(words, first[rows]), "second": taken(words, second[rows])}
        if "noun" in items.column_names:
            columns["noun"] = taken(items["noun"], rows)
        yield pa.table(columns | {name: values[rows] for name, values in figures.items()})
