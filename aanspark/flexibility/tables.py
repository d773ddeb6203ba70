"""A study's tables `flexibility`, `pair_shares` and `triple_shares`."""

from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.flexibility.estimates import Couples, flexibility
from aanspark.flexibility.shares import Beta, Votes, fit_prior, fit_strength, triple_priors
from aanspark.flexibility.uses import Cells, Pairs, Texts, in_corpus_order, ranked, unmarked
from aanspark.io.arrays import Positions, flags, numbers, taken


def pattern_shares(
    uses: dict[str, pa.Table], documents: pa.Table, distinct: bool
) -> dict[str, Any]:
    """The three tables, with the rows of one pattern after another. Each is fitted on its own."""
    found = {name: share_tables(own, documents, distinct) for name, own in uses.items()}
    tables: dict[str, Any] = {
        "flexibility": [own["flexibility"][0] | {"pattern": name} for name, own in found.items()]
    }
    for table in ("pair_shares", "triple_shares"):
        tables[table] = pa.concat_tables(
            own[table].append_column("pattern", pa.repeat(name, len(own[table])))
            for name, own in found.items()
        )
    return tables


def share_tables(uses: pa.Table, documents: pa.Table, distinct: bool) -> dict[str, Any]:
    order = in_corpus_order(uses)
    uses = taken(uses, order[~flags(uses["repeat"])[order]] if distinct else order)
    one_group = np.zeros(len(documents), np.int64)
    texts = Texts.cut(numbers(documents["sentences"]), unmarked(documents), one_group)
    text, pairs = texts.of(numbers(uses["document"]), numbers(uses["sentence"])), Pairs.of(uses)
    cells = Cells.of(pairs.pair, text, pairs.alphabetical)
    votes = Votes.of(cells, pairs.alphabetical)
    prior = fit_prior(votes)
    shares = Beta(np.array(prior), np.array(prior)).after(votes)

    nouns, noun = ranked(uses["noun"])
    keys, triple = np.unique(pairs.pair * len(nouns) + noun, return_inverse=True)
    pair, noun = np.divmod(keys, len(nouns) or 1)
    own_cells = Cells.of(triple, text, pairs.alphabetical)
    own_votes = Votes.of(own_cells, pairs.alphabetical)
    strength = fit_strength(own_votes, pair, prior)
    own_shares = triple_priors(own_votes, pair, prior, strength).after(own_votes)

    summary = flexibility(cells).columns("flexibility") | {
        "phrases": len(uses),
        "pairs": len(pairs.members),
        "effective_pairs": effective_pairs(cells),
        "texts": int(texts.runs.sum()),
        "cut_files": np.count_nonzero(texts.runs > 1),
        "prior": prior,
        "strength": strength,
    }
    return {
        "flexibility": [summary],
        "pair_shares": _rows(pairs.words, pairs.members, cells, shares),
        "triple_shares": _rows(
            pairs.words, pairs.members[pair], own_cells, own_shares, noun=taken(nouns, noun)
        ),
    }


def effective_pairs(cells: Cells) -> float | None:
    """How many equally common pairs would spread a figure for flexibility as widely."""
    couples = np.bincount(cells.item, Couples.of(cells).all)
    return float(couples.sum() ** 2 / np.sum(couples**2)) if couples.any() else None


def _rows(
    words: pa.Array, members: Positions, cells: Cells, shares: Beta, **more: pa.Array
) -> pa.Table:
    """Each item in its likelier order, of those that occur, and sorted so as to be looked up."""
    ahead, behind = (np.bincount(cells.item, n).astype(np.int64) for n in cells[2:4])
    turned = (ahead == 0) | ((behind > 0) & (shares.behind > shares.ahead))
    first, second = np.where(turned, members.T[::-1], members.T)
    count, reverse_count = np.where(turned, [behind, ahead], [ahead, behind])
    columns = {
        "first": taken(words, first),
        "second": taken(words, second),
        "count": count,
        "reverse_count": reverse_count,
        "texts": np.bincount(cells.item),
        **Beta(*np.where(turned, shares[::-1], shares)).columns(),
    }
    return taken(pa.table(columns | more), np.argsort(first * len(words) + second, kind="stable"))
