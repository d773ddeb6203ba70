"""Turn hits into the lines of a concordance, and keep the first of them or a random sample.

However many hits there are, text is only put together for those that can still be kept.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, numbers, spanned, strings, taken
from aanspark.base.errors import InputError
from aanspark.base.kernels import splitmix
from aanspark.language.normalising import normalise_all
from aanspark.phrases.attributes import without_accents
from aanspark.study.query.hits import Hits
from aanspark.study.text import ShardText, as_column, joined

SIDES = ("left", "match", "right")
SORTED_WORDS = 5
"""Lines are sorted by so many words, and then by their place in the corpus."""
MOST_KEPT = 1_000_000
_TOKENS_AT_ONCE = 2_000_000

LINE = pa.schema(
    [(side, pa.string()) for side in SIDES]
    + [(name, pa.int64()) for name in ("sentence_number", "position", "sentence_line", "document")]
    + [("source", pa.string()), ("sort_key", pa.string()), ("place", pa.int64())]
)
"""The columns of a line. `document` is -1 in a study that has no documents. Lines are in order if
they are sorted by `ORDER`."""
ORDER = ("sort_key", "place")

Key = Callable[[Positions], np.ndarray]
"""A function from the rows of some hits to numbers by which they are sorted."""


class LineMaker:
    """Makes lines with at most `context` tokens on each side, to be sorted by the side `sort`."""

    def __init__(self, context: int | None, sort: str | None) -> None:
        self._context, self.sort = (1 << 15) if context is None else min(context, 1 << 15), sort

    def lines(self, hits: Hits) -> Iterator[pa.Table]:
        """Yield a line for each hit, in pieces of a bounded size."""
        sizes = np.diff(hits.text.offsets)[hits.sentences()]
        firsts = np.flatnonzero(np.diff(np.cumsum(sizes) // _TOKENS_AT_ONCE, prepend=-1))
        for first, stop in pairwise([*firsts, hits.count]):
            yield self._table(hits.at(slice(first, stop)))

    def keys(self, hits: Hits) -> Iterator[Key]:
        """Yield the keys that order hits as `ORDER` orders their lines, the weightiest first."""
        if self.sort:
            nearest, direction, counts = self._sorted_words(hits)
            for depth in range(SORTED_WORDS):
                yield partial(_ranks, hits.text, nearest + direction * depth, depth < counts)
        yield lambda rows: hits.at(rows).places()

    def _table(self, hits: Hits) -> pa.Table:
        text, start, stop = hits.text, hits.matches.start, hits.matches.stop
        sentences = hits.sentences()
        opening, closing = text.offsets[sentences], text.offsets[sentences + 1]
        bounds = np.maximum(opening, start - self._context), start, stop
        bounds_and_end = (*bounds, np.minimum(closing, stop + self._context))
        facts = hits.sentence_numbers(), start - opening, text.lines[sentences]
        columns = [
            *(text.joined(*span) for span in pairwise(bounds_and_end)),
            *map(as_column, (*facts, text.documents[sentences])),
            taken(strings(text.shard.sources), text.shard.segment_of(text.rows[sentences])),
            self._sort_keys(hits),
            as_column(hits.places()),
        ]
        return pa.Table.from_arrays(columns, schema=LINE)

    def _sort_keys(self, hits: Hits) -> pa.Array:
        if not self.sort:
            return taken(strings([""]), np.zeros(hits.count, np.int64))
        nearest, direction, counts = self._sorted_words(hits)
        offsets, depths = spanned(np.zeros_like(counts), counts)
        words, indices = _folded(hits.text, np.repeat(nearest, counts) + direction * depths)
        return joined(taken(words, indices), offsets, "\x01")

    def _sorted_words(self, hits: Hits) -> tuple[Positions, int, Positions]:
        """Return where the words that sort each hit begin, which way they run, and their number."""
        start, stop, offsets = hits.matches.start, hits.matches.stop, hits.text.offsets
        if self.sort == "left":
            return start - 1, -1, np.minimum(start - offsets[hits.sentences()], SORTED_WORDS)
        if self.sort == "right":
            return stop, 1, np.minimum(offsets[hits.sentences() + 1] - stop, SORTED_WORDS)
        return start, 1, np.minimum(stop - start, SORTED_WORDS)


class KeptLines:
    """Keeps the lines of the first `size` hits, or with a `seed`, of so many random ones.

    The sample is a hash sample: each hit gets a *draw* from the seed and its place in the corpus,
    and the lowest draws win. So a larger sample holds every smaller one of the same seed.
    """

    def __init__(self, maker: LineMaker, size: int, seed: int | None = None) -> None:
        self._maker, self._size, self._seed = maker, size, seed
        self._tables = [pa.Table.from_batches([], LINE)]
        self._bound: float = np.inf
        """No hit with a greater draw, or in an unsorted list a greater place, can be kept."""

    def add(self, hits: Hits) -> None:
        if not (self._size and hits.count):
            return
        if self._seed is None and self._maker.sort:
            keys: Iterable[Key] = self._maker.keys(hits)
        else:
            text = hits.text
            if self._seed is None and text.shard.corpus_order(text.rows).min() << 15 > self._bound:
                return
            values = self._draws(hits.places())
            rows = np.flatnonzero(values <= self._bound)
            hits, keys = hits.at(rows), [values[rows].__getitem__]
        hits = hits.at(_least(keys, hits.count, self._size))
        kept = sum(map(len, self._tables)) + hits.count
        if min(kept, self._size) > MOST_KEPT:
            raise InputError(
                f"At most {MOST_KEPT:,} lines can be shown or sampled. Ask for fewer, or write all "
                "hits to a file with --out."
            )
        self._tables += self._maker.lines(hits)
        if kept >= (2 if np.isfinite(self._bound) else 1) * self._size:
            self._tables = [self._winners()]

    def table(self) -> pa.Table:
        """Return the lines that were kept, in order."""
        return _in_order(self._winners())

    def _winners(self) -> pa.Table:
        lines = pa.concat_tables(self._tables)
        if len(lines) < max(self._size, 1):
            return lines
        if self._seed is None and self._maker.sort:
            return taken(_in_order(lines), np.arange(self._size))
        values = self._draws(numbers(lines["place"]))
        rows = np.argsort(values, kind="stable")[: self._size]
        self._bound = int(values[rows[-1]])
        return taken(lines, rows)

    def _draws(self, places: Positions) -> Positions:
        """Return the draw of each place. Without a seed, that is the place itself."""
        if self._seed is None:
            return places
        start = splitmix.stirred(np.array([self._seed % 2**64], np.uint64))
        draws = splitmix.stirred(start + places.astype(np.uint64) * splitmix.GAMMA)
        return (draws >> np.uint64(1)).astype(np.int64)


def _in_order(lines: pa.Table) -> pa.Table:
    return lines.sort_by([(name, "ascending") for name in ORDER])


def _least(keys: Iterable[Key], count: int, wanted: int) -> Positions:
    """Return those `wanted` of `count` rows that sort first. Later keys only break the last tie."""
    chosen, tied = [], np.arange(count)
    for key in keys if count > wanted else ():
        values = key(tied)
        bound = np.partition(values, wanted - 1)[wanted - 1]
        chosen.append(tied[values < bound])
        tied, wanted = tied[values == bound], wanted - len(chosen[-1])
        if len(tied) == wanted:
            break
    return np.sort(np.concatenate([*chosen, tied[:wanted]]))


def _ranks(text: ShardText, positions: Positions, exists: np.ndarray, rows: Positions) -> Positions:
    """Return the alphabetical rank, from 1, of the word at these rows of `positions`, or else 0."""
    ranks, exists = np.zeros(len(rows), np.int64), exists[rows]
    words, indices = _folded(text, positions[rows[exists]])
    ranks[exists] = numbers(pc.rank(words, tiebreaker="dense"))[indices]
    return ranks


def _folded(text: ShardText, positions: Positions) -> tuple[pa.Array, Positions]:
    """Return some tokens' forms without capitals or accents, and each token's index among them."""
    tokens, is_used = text.tokens[positions], np.zeros(len(text.types), bool)
    is_used[tokens] = True
    forms = taken(text.types["form"].chunk(0), np.flatnonzero(is_used))
    return without_accents(normalise_all(forms)), (np.cumsum(is_used) - 1)[tokens]
