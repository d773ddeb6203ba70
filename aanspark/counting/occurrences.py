"""The rows of `occurrences`: each use of two modifiers, with its forms and its place."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, spanned
from aanspark.counting.pairs import ModifierPairs, find_pairs
from aanspark.counting.reversibility import reversibility
from aanspark.language.grammar import Rule
from aanspark.language.sentences import ADJ, PROPN
from aanspark.phrases.matcher import Matcher
from aanspark.settings.patterns import Pattern
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.counts import KINDS
from aanspark.study.text import ShardText

_QUANTIFIER, _PARTICIPLE = 6, 7


def occurrences(text: ShardText, matcher: Matcher, patterns: dict[str, Pattern]) -> pa.Table:
    """In order of `phrase`, so that one can be looked up."""
    words, schema = _Words(text, matcher), TABLES["occurrences"].schema
    names = sorted(name for name, pattern in patterns.items() if pattern.recorded)
    if not names:
        return schema.empty_table()
    found = [find_pairs(matcher, patterns[name]) for name in names]
    phrases = pa.concat_arrays(
        [words.phrases(own, patterns[name].rule) for name, own in zip(names, found, strict=True)]
    )
    pairs = ModifierPairs(*map(np.concatenate, zip(*found, strict=True)))
    pattern = np.repeat(np.arange(len(names)), [len(own.first) for own in found])
    start = pairs.bounds()[0]
    order = np.lexsort((pairs.between, start))
    # A shard's runs need not be in the corpus's order.
    sentences = text.sentence_of(start[order])
    by_place = np.argsort(text.shard.corpus_order(text.rows[sentences]), kind="stable")
    by_phrase = by_place[pc.sort_indices(phrases.take(order[by_place])).to_numpy()]
    order, sentences = order[by_phrase], sentences[by_phrase]
    labels = {"pattern": names, "inner": [patterns[name].inner for name in names]}
    columns = {key: pa.array(own, pa.string()).take(pattern[order]) for key, own in labels.items()}
    columns |= words.columns(pairs.at(order), sentences) | {"phrase": phrases.take(order)}
    checks = [
        reversibility(matcher, patterns[name], pairs)
        for name, pairs in zip(names, found, strict=True)
    ]
    columns |= {name: np.concatenate([c[name] for c in checks])[order] for name in checks[0]}
    return pa.table(columns).select(schema.names).cast(schema)


class _Words:
    """The tokens of a text as `occurrences` spells them: a participle goes by its form."""

    def __init__(self, text: ShardText, matcher: Matcher) -> None:
        self._text, self._matcher, self._kinds = text, matcher, matcher.kinds
        self._is_participle = np.zeros(len(text.tokens), bool)
        self._is_participle[matcher.participles] = True
        self._spellings = pa.concat_arrays([self._kinds.lemmas, self._kinds.spellings])
        kinds = self._kinds.classes.copy()
        kinds[self._kinds["quantifier"]] = _QUANTIFIER
        # With `reading.participles` they have become adjectives.
        tagged = self._kinds["past_participle"] | self._kinds["present_participle"]
        kinds[tagged & (self._kinds.classes == ADJ)] = _PARTICIPLE
        self._kind_of_type = kinds

    def columns(
        self, pairs: ModifierPairs, sentences: Positions
    ) -> dict[str, pa.Array | np.ndarray]:
        text, (first, second, noun, *_) = self._text, pairs
        (start, stop), no_noun = pairs.bounds(), pa.array(noun < 0)
        columns = {
            "head": self._joined(*spanned(self._head_start(pairs), noun + 1)),
            "noun": self._words(noun),
            "noun_form": self._kinds.written.take(text.tokens[noun]),
        }
        for name in ("head", "noun", "noun_form") if (noun < 0).any() else ():
            columns[name] = pc.if_else(no_noun, pa.scalar(None, pa.string()), columns[name])
        for name, at in (("first", first), ("second", second)):
            kinds = np.where(
                self._is_participle[at], _PARTICIPLE, self._kind_of_type[text.tokens[at]]
            )
            columns[name], columns[f"{name}_kind"] = self._words(at), pa.array(KINDS).take(kinds)
            columns[f"{name}_form"] = self._kinds.written.take(text.tokens[at])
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
        """A strict use by arcs goes by the words that its table counts, so that it is found."""
        offsets, at = spanned(*pairs.bounds())
        if self._text.arcs is None:
            return self._joined(offsets, at)
        own = pairs.at(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)))
        between = own.strict & (at != own.first) & (at != own.second) & (at != own.noun)
        kept = ~(between & self._matcher.passed_over(rule, at, own.noun))
        return self._joined(np.append(0, np.cumsum(kept))[offsets], at[kept])

    def _head_start(self, pairs: ModifierPairs) -> Positions:
        """Of the nouns and names that run up to the noun, after the second modifier."""
        start, rows = pairs.noun.copy(), np.arange(len(pairs.noun))
        while len(rows := rows[start[rows] - 1 > pairs.second[rows]]):
            rows = rows[self._kinds.classes[self._text.tokens[start[rows] - 1]] <= PROPN]
            start[rows] -= 1
        return start

    def _words(self, at: Positions) -> pa.Array:
        types = self._text.tokens[at]
        return self._spellings.take(types + len(self._kinds.lemmas) * self._is_participle[at])

    def _joined(self, offsets: Positions, at: Positions) -> pa.Array:
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets, self._words(at)), " ")
