"""Build the table `occurrences`: a row for each use of two modifiers, with its forms and place."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, index_of, spanned
from aanspark.language.grammar import Rule
from aanspark.language.sentences import ADJ, PROPN, Sentences
from aanspark.phrases.matcher import Matcher
from aanspark.phrases.runs import ModifierPairs, find_pairs
from aanspark.settings.patterns import Pattern
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.counts import OCCURRENCE_KINDS
from aanspark.study.text import ShardText

_QUANTIFIER = OCCURRENCE_KINDS.index("quantifier")
_PARTICIPLE = OCCURRENCE_KINDS.index("participle")


def occurrences(text: ShardText, matcher: Matcher, patterns: dict[str, Pattern]) -> pa.Table:
    """Return one shard's rows. They are sorted by `phrase`, so that a phrase can be looked up."""
    speller, schema = _Speller(text, matcher), TABLES["occurrences"].schema
    recorded = {name: patterns[name] for name in sorted(patterns) if patterns[name].recorded}
    if not recorded:
        return schema.empty_table()
    pairs_by_pattern, phrases_by_pattern, checks = [], [], []
    for pattern in recorded.values():
        pairs = find_pairs(matcher, pattern)
        pairs_by_pattern.append(pairs)
        phrases_by_pattern.append(speller.phrases(pairs, pattern.rule))
        checks.append(_reversibility(matcher, pattern, pairs))
    pairs = ModifierPairs.concatenate(pairs_by_pattern)
    phrases = pa.concat_arrays(phrases_by_pattern)
    order, sentences = _row_order(text, pairs, phrases)

    sizes = [len(pattern_pairs.first) for pattern_pairs in pairs_by_pattern]
    pattern_of_row = np.repeat(np.arange(len(recorded)), sizes)[order]
    inner = [pattern.inner for pattern in recorded.values()]
    columns = speller.columns(pairs.at(order), sentences) | {
        "pattern": pa.array(list(recorded), pa.string()).take(pattern_of_row),
        "inner": pa.array(inner, pa.string()).take(pattern_of_row),
        "phrase": phrases.take(order),
    }
    for name in checks[0]:
        columns[name] = np.concatenate([check[name] for check in checks])[order]
    return pa.table(columns).select(schema.names).cast(schema)


def _row_order(
    text: ShardText, pairs: ModifierPairs, phrases: pa.Array
) -> tuple[Positions, Positions]:
    """Sort the uses by phrase, then by place in the corpus, then by `between`.

    Return the order, and the sentence of each use in that order. The sorts are stable, so the least
    important key is sorted first.
    """
    start, _ = pairs.bounds()
    order = np.lexsort((pairs.between, start))
    sentences = text.sentence_of(start[order])
    # A shard's segments need not be in the corpus's order.
    by_place = np.argsort(text.shard.corpus_order(text.rows[sentences]), kind="stable")
    by_phrase = by_place[pc.sort_indices(phrases.take(order[by_place])).to_numpy()]
    return order[by_phrase], sentences[by_phrase]


class _Speller:
    """Turns positions of tokens into the table's columns of text.

    A word is given by its lemma, except that a participle is given by its form.
    """

    def __init__(self, text: ShardText, matcher: Matcher) -> None:
        self._text, self._matcher, self._kinds = text, matcher, matcher.kinds
        self._is_participle = np.zeros(len(text.tokens), bool)
        self._is_participle[matcher.participles] = True
        self._spellings = pa.concat_arrays([self._kinds.lemmas, self._kinds.spellings])
        """Each type's lemma, followed by each type's spelling as a participle."""
        self._kind_of_type = self._kinds.classes.copy()
        self._kind_of_type[self._kinds["quantifier"]] = _QUANTIFIER
        # Under `reading.participles` these have the class of adjectives, but keep their tags.
        has_participle_tag = self._kinds["past_participle"] | self._kinds["present_participle"]
        self._kind_of_type[has_participle_tag & (self._kinds.classes == ADJ)] = _PARTICIPLE

    def columns(
        self, pairs: ModifierPairs, sentences: Positions
    ) -> dict[str, pa.Array | np.ndarray]:
        """Return the columns that describe each use's words and its place in the corpus."""
        text, (start, stop) = self._text, pairs.bounds()
        columns = {
            "head": self._joined(*spanned(self._head_start(pairs), pairs.noun + 1)),
            "noun": self._words(pairs.noun),
            "noun_form": self._kinds.written.take(text.tokens[pairs.noun]),
        }
        if (has_no_noun := pairs.noun < 0).any():
            mask, null = pa.array(has_no_noun), pa.scalar(None, pa.string())
            columns = {name: pc.if_else(mask, null, column) for name, column in columns.items()}
        for name, positions in (("first", pairs.first), ("second", pairs.second)):
            types = text.tokens[positions]
            kinds = np.where(self._is_participle[positions], _PARTICIPLE, self._kind_of_type[types])
            columns[name] = self._words(positions)
            columns[f"{name}_kind"] = pa.array(OCCURRENCE_KINDS).take(kinds)
            columns[f"{name}_form"] = self._kinds.written.take(types)
        return columns | {
            "modifiers": pairs.modifiers,
            "between": pairs.between,
            "strict": pairs.strict,
            "document": text.documents[sentences],
            "line": text.lines[sentences],
            "sentence": text.shard.corpus_order(text.rows[sentences]),
            "position": start - text.offsets[sentences],
            "length": stop - start,
            "repeat": text.repeats[sentences],
        }

    def phrases(self, pairs: ModifierPairs, rule: Rule) -> pa.Array:
        """Return the column `phrase`: all words of each use, from its first to its last.

        Words that arcs pass over are left out of a strict use, so that it can be looked up by the
        words that its frequency table shows.
        """
        offsets, positions = spanned(*pairs.bounds())
        if self._text.arcs is None:
            return self._joined(offsets, positions)
        use = pairs.at(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)))  # Of each word.
        is_slot = (positions == use.first) | (positions == use.second) | (positions == use.noun)
        kept = is_slot | ~use.strict | ~self._matcher.passed_over(rule, positions, use.noun)
        return self._joined(np.append(0, np.cumsum(kept))[offsets], positions[kept])

    def _head_start(self, pairs: ModifierPairs) -> Positions:
        """Return where each `head` starts: the noun, extended leftwards over nouns and names until
        the second modifier."""
        start, growing = pairs.noun.copy(), np.arange(len(pairs.noun))
        while len(growing := growing[start[growing] - 1 > pairs.second[growing]]):
            growing = growing[self._kinds.classes[self._text.tokens[start[growing] - 1]] <= PROPN]
            start[growing] -= 1
        return start

    def _words(self, positions: Positions) -> pa.Array:
        offset = np.where(self._is_participle[positions], len(self._kinds.lemmas), 0)
        return self._spellings.take(self._text.tokens[positions] + offset)

    def _joined(self, offsets: Positions, positions: Positions) -> pa.Array:
        """Join the words at `positions[offsets[i] : offsets[i + 1]]` with spaces, for each i."""
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets, self._words(positions)), " ")


def _reversibility(matcher: Matcher, pattern: Pattern, pairs: ModifierPairs) -> dict[str, Flags]:
    """Return the columns `reversible` and `reversible_as_noun`.

    Patterns do not treat both orders alike. In English, *some Turkish stone domes* is recorded and
    *some stone Turkish domes* is not, because a noun before an adjective usually ends another
    phrase. Counting such uses would make the order look fixed. So we rewrite the text around each
    use, search it again with the same pattern, and note whether the use is still found.
    """
    tokens, classes = matcher.text.tokens, matcher.kinds.classes
    reversible = pairs.between == 0
    neighbours = pairs.at(reversible)
    swapped = tokens[neighbours.second], tokens[neighbours.first]
    reversible[pairs.between == 0] = _is_recorded(matcher, pattern, neighbours, *swapped)
    as_noun = reversible.copy()
    if pattern.wider:
        # The phrase's own noun stands in for a first modifier that is tagged as a noun.
        pairs = pairs.at(reversible)
        first, second = tokens[pairs.first], tokens[pairs.second]
        adjective = np.where(classes[second] > PROPN, second, first)
        as_noun[reversible] = _is_recorded(matcher, pattern, pairs, tokens[pairs.noun], adjective)
    return {"reversible": reversible, "reversible_as_noun": as_noun}


def _is_recorded(
    matcher: Matcher, pattern: Pattern, pairs: ModifierPairs, first: np.ndarray, second: np.ndarray
) -> Flags:
    """Return whether each use is found when these word types take its modifiers' places.

    The words around each use are copied into a sentence of their own, so that uses which overlap
    do not disturb each other.
    """
    if not len(first):
        return np.zeros(0, bool)
    text, rules = matcher.text, [pattern.rule, pattern.wider_rule]
    start, stop = matcher.surroundings(*pairs.bounds(), rules)
    offsets, positions = spanned(start, stop)
    shift = offsets[:-1] - start
    moved = pairs._replace(
        first=pairs.first + shift,
        second=pairs.second + shift,
        noun=np.where(pairs.noun < 0, -1, pairs.noun + shift),
    )
    tokens = text.tokens[positions]
    tokens[moved.first], tokens[moved.second] = first, second
    tokens.flags.writeable = False  # numba would compile a kernel again for a writable array.
    arcs = None if text.arcs is None else text.arcs[positions]
    rewritten = Sentences(text.types, tokens, offsets, np.zeros(len(first), np.int64), arcs=arcs)
    return index_of(moved.keys(), find_pairs(matcher.on(rewritten, rules), pattern).keys()) >= 0
