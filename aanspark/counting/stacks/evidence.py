"""Gather the words that belong together, from a language's lists and a corpus's tables of sums."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, flags, index_of, numbers, strings
from aanspark.base.errors import InputError
from aanspark.base.kernels.tallies import ID_BITS, Tally, key
from aanspark.language.schema import Language
from aanspark.settings.shapes import STACKS
from aanspark.study.folder import StudyFolder

TERM_USES = 10
TERM_DICE = 0.08
TERM_LIFT = 30
"""An adjective and a noun are a term of the corpus if they have `TERM_USES` uses alone together,
if that is this share of the mean of their own counts (Dice's coefficient), and if it is `TERM_LIFT`
times what chance would give."""
FEWEST_USES, TOKENS_PER_USE = 3, 10_000_000
"""Rarer spellings and phrases are no evidence. The limit rises by one use for so many tokens, so
the evidence does not grow with the corpus."""
LISTED = 1 << 40
"""The count that stands for an entry of the language's lists, which outweighs any corpus."""
_MOST_ROWS = 100_000

FREE, FRAGMENT = 1 << 30, 1 << 31
"""Two bits of a word's `roles`. Each of the lower bits stands for one of the language's `units`."""

# The table of ANs also counts the inner adjective of each stack. That would tell which order the
# stacks have, so those uses are subtracted.
_LONE_USES = """
    select adjective, noun, count from {{{pair}}} where count >= {{fewest}}
    union all
    select {inner}, noun, -count from {{{name}}}
"""
_COLLOCATIONS = """
    select adjective, noun, sum(count)::bigint as count from ({uses}) group by all
    having sum(count) >= {{fewest}}
    order by 3 desc, 1, 2 limit {{most}}
"""
_COMMON_WORDS = """
    select lemma, pos, count from {words}
    where count >= {fewest} and (pos in ('adj', 'noun') or contains(lemma, '-'))
    order by count desc, lemma, pos limit 2 * {most}
"""


class StackEvidence(NamedTuple):
    """All that the verdicts go by. Keys are packed from indices into `words`."""

    words: pa.Array
    """The first word is the empty string, which stands for every word that is not here."""
    roles: np.ndarray
    """For each word, the `units` in whose first list it is, and those in whose second list it is.
    Both of these two rows also have the bits `FREE` and `FRAGMENT`."""
    endings: dict[str, np.ndarray]
    """The further roles of a graded word that has each of these endings."""
    pairs: Tally
    """How often two words are written as one unit, in either order. The lower index is first."""
    terms: Positions
    """The keys of each modifier and noun that are a fixed term."""
    long_terms: Positions
    """The keys of terms with two modifiers: the lower index, the higher, and then the noun's."""
    collocations: Tally
    """How often an adjective is the only one on its side of a noun."""
    names: str
    """See `StackData.names`."""


def gather_evidence(study: StudyFolder, language: Language, tokens: int) -> StackEvidence:
    """Return the evidence for a study that has its tables of sums, and so many tokens."""
    data, side = language.stacks, study.settings.stack
    limits = {"fewest": max(FEWEST_USES, tokens // TOKENS_PER_USE), "most": _MOST_ROWS}
    stacks = [s for s in STACKS.values() if study.has_table(s.pair) and study.has_table(s.name)]
    uses = " union all ".join(_LONE_USES.format(**stack._asdict()) for stack in stacks)
    lone = study.query(_COLLOCATIONS.format(uses=uses), **limits)
    common = study.query(_COMMON_WORDS, **limits)
    hyphenated = common.filter(pc.match_substring_regex(common["lemma"], "^[^-]+-[^-]+$"))
    terms, compounds = (
        pc.split_pattern(strings([text]), "\n").flatten() for text in (data.terms, data.compounds)
    )

    words, ids = _numbered(
        adjectives=[lone["adjective"]],
        nouns=[lone["noun"]],
        hyphenated=_split(hyphenated["lemma"], "-", 2),
        terms=_split(terms, " ", 2),
        long_terms=_split(terms, " ", 3),
        compounds=_split(compounds, " ", 2),
        lists=list(map(strings, data.word_lists)),
    )
    [adjectives], [nouns], counts = ids["adjectives"], ids["nouns"], numbers(lone["count"])
    as_adjective, as_noun = _counts_of(words, common)
    is_term = _are_terms(counts, as_adjective[adjectives], as_noun[nouns], tokens)
    # A listed term is in written order, and so begins with its noun where adjectives follow that.
    step = 1 if side.inner == "second" else -1
    first, second, noun = ids["long_terms"][::step]
    roles, endings = _roles(len(words), ids["lists"], data.word_lists)
    # The AN "economic growth" explains "economic growth rate". But where its noun is also a common
    # modifier, as in "economic future" or "German military", it says nothing of the two modifiers.
    is_telling = ((as_noun > as_adjective) & (roles[0] & np.uint32(FREE) == 0))[nouns]
    units = [
        (unordered(adjectives, nouns)[is_telling], counts[is_telling]),
        (unordered(*ids["hyphenated"]), numbers(hyphenated["count"])),
        *((unordered(*ids[n]), np.full(len(ids[n][0]), LISTED)) for n in ("terms", "compounds")),
    ]
    return StackEvidence(
        words,
        roles,
        endings,
        pairs=Tally.of(*map(np.concatenate, zip(*units, strict=True))),
        terms=np.append(key(*ids["terms"][::step]), key(adjectives, nouns)[is_term]),
        long_terms=key(unordered(first, second), noun),
        collocations=Tally.of(key(adjectives, nouns), counts),
        names=data.names,
    )


def unordered(one: np.ndarray, other: np.ndarray) -> Positions:
    """Return a key for each two words that is the same in both their orders."""
    return key(np.minimum(one, other), np.maximum(one, other))


def _roles(
    size: int, ids: list[np.ndarray], word_lists: list[tuple[str, ...]]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return `StackEvidence.roles` and `endings`, given the ids of the words in each list.

    The lists are `fragments`, `free`, and then the two lists of each of the `units`.
    """
    bits = [(FRAGMENT, FRAGMENT), (FREE, FREE)]
    for unit in range(len(word_lists) // 2 - 1):
        bits += [(1 << unit, 0), (0, 1 << unit)]
    roles, endings = np.zeros((2, size), np.uint32), dict[str, np.ndarray]()
    for list_bits, members, items in zip(np.array(bits, np.uint32), ids, word_lists, strict=True):
        roles[:, members] |= list_bits[:, None]
        for ending in (item[1:] for item in items if item.startswith("-")):
            endings[ending] = endings.get(ending, np.uint32(0)) | list_bits
    return roles, endings


def _split(entries: pa.Array | pa.ChunkedArray, separator: str, size: int) -> list[pa.Array]:
    """Return a column for each word of those entries that have `size` words."""
    parts = pc.split_pattern(entries, separator)
    parts = parts.filter(pc.equal(pc.list_value_length(parts), size))
    return [pc.list_element(parts, index) for index in range(size)]


def _numbered(**groups: list[pa.Array]) -> tuple[pa.Array, dict[str, list[np.ndarray]]]:
    """Return the distinct words of all these columns, and the columns as indices into them."""
    columns = [strings([""]), *(column for group in groups.values() for column in group)]
    chunks = [chunk.cast(pa.string()) for c in columns for chunk in getattr(c, "chunks", [c])]
    encoded = pa.concat_arrays(chunks).dictionary_encode()
    if len(encoded.dictionary) > 1 << ID_BITS:
        raise InputError(
            f"The lists in the language's [stacks] have too many words. With those of the corpus "
            f"there may be {1 << ID_BITS:,}. Shorten `terms` or `compounds`."
        )
    pieces = iter(np.split(numbers(encoded.indices), np.cumsum([len(c) for c in columns]))[1:])
    return encoded.dictionary, {name: [next(pieces) for _ in g] for name, g in groups.items()}


def _counts_of(words: pa.Array, common: pa.Table) -> Iterator[Positions]:
    """Yield each word's count as an adjective, and then as a noun. A rare word has the count 0."""
    places = index_of(common["lemma"], words)
    for pos in ("adj", "noun"):
        rows = flags(pc.equal(common["pos"], pos)) & (places >= 0)
        counts = np.zeros(len(words), np.int64)
        counts[places[rows]] = numbers(common["count"])[rows]
        yield counts


def _are_terms(together: Positions, adjective: Positions, noun: Positions, tokens: int) -> Flags:
    """Return which phrases are terms, given their lone uses and the counts of their two words."""
    is_close = 2 * together >= TERM_DICE * (adjective + noun)
    is_beyond_chance = together * float(tokens) >= float(TERM_LIFT) * adjective * noun
    return (together >= TERM_USES) & (adjective > 0) & (noun > 0) & is_close & is_beyond_chance
