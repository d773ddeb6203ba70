"""Look up two modifiers in both orders, with any noun."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.study.query.phrases import rows_where
from aanspark.study.query.typed import Key, QueryWord, Text, typed_words
from aanspark.study.query.uses import NEIGHBOURS, recorded_pattern
from aanspark.study.query.words import WordList

# As in `uses`, a comparative or superlative is a word of its own.
_USES_OF_PAIRS = f"""
    select pattern,
        coalesce(first_graded, first) as first, coalesce(second_graded, second) as second,
        noun, first_kind, second_kind, strict, stack, document, sentence, position, length, repeat
    from {NEIGHBOURS} as uses
    where (uses.first in {{ones}} and uses.second in {{others}})
        or (uses.first in {{others}} and uses.second in {{ones}})
    order by sentence, position, length
"""
_STACK_PATTERNS = ("aan", "naa", "ana")


@dataclass(frozen=True)
class Pair:
    """Two lemmas in the order in which they were typed, and their rows of `occurrences`.

    The rows are None in a study that has no such table.
    """

    first: str
    second: str
    pattern: str
    uses: pa.Table | None = None
    reverse_uses: pa.Table | None = None
    elsewhere: tuple[tuple[str, int], ...] = ()
    """The other patterns that have the pair, each with its uses in both orders."""

    @property
    def count(self) -> int:
        """The number of uses in both orders."""
        return len(self.uses or ()) + len(self.reverse_uses or ())


def read_pair(word_list: WordList, text: Text, pattern: str | None = None) -> Pair:
    """Return the pair that two typed words most likely mean. Each may be a lemma or a form.

    The default `pattern` is the study's stack or, if the pair never forms one, the commonest other
    way to put two adjectives beside a noun.
    """
    study, typed = word_list.study, typed_words(text)
    if len(typed) != 2:
        raise InputError("A pair is two modifiers with no noun, such as: big red")
    options = word_list.readings(typed)
    for word, readings in zip(typed, options, strict=True):
        if not readings:
            raise word_list.unknown(word)
    ones, others = map(_lemmas, options)
    stack = study.settings.stack.name
    if not study.has_table("occurrences") and pattern in (None, stack):
        return _checked(Pair(ones[0], others[0], stack))
    if pattern is not None:
        recorded_pattern(study, pattern)

    rows = study.query(_USES_OF_PAIRS, ones=ones, others=others)
    keys = Counter(zip(*(rows[n].to_pylist() for n in ("pattern", "first", "second")), strict=True))

    def uses_in(name: str, lemmas: tuple[str, str]) -> int:
        return keys[name, *lemmas] + keys[name, *reversed(lemmas)]

    if "first_graded" in study.stored_columns("occurrences"):
        ones, others = (_graded(word_list, *word) for word in zip(typed, options, strict=True))
    pairs = [(one, other) for one in ones for other in others]
    patterns = [pattern] if pattern else _STACK_PATTERNS
    lemmas = max(pairs, key=lambda pair: sum(uses_in(name, pair) for name in patterns))
    if pattern is None:
        commonest = max(patterns, key=lambda name: uses_in(name, lemmas))
        pattern = commonest if uses_in(commonest, lemmas) and not uses_in(stack, lemmas) else stack
    in_others = {name: uses_in(name, lemmas) for name, _, _ in sorted(keys) if name != pattern}
    uses, reverse_uses = (
        rows_where(rows, pattern=pattern, first=first, second=second)
        for first, second in (lemmas, lemmas[::-1])
    )
    elsewhere = tuple((name, count) for name, count in in_others.items() if count)
    return _checked(Pair(*lemmas, pattern, uses, reverse_uses, elsewhere))


def pair_if_meant(word_list: WordList, text: Text) -> Pair | None:
    """Return the pair if a text is two modifiers, and None if it is anything else, such as an AN.

    Two words that can be read both ways are a pair if each is mostly an adjective and the corpus
    has the pair no less often, or if the corpus has only the pair.
    """
    typed, study = typed_words(text), word_list.study
    classes = {word.word_class for word in typed}
    if len(typed) != 2 or not classes <= {"adj", None}:
        return None
    options = word_list.readings(typed)
    if not all(options) or _lemmas(options[0])[0] == _lemmas(options[1])[0]:
        return None
    with_noun = 0
    for kind, (adjectives, nouns) in (("an", options), ("na", options[::-1])):
        keys: list[Key] = [
            (a.lemma, n.lemma) for a in adjectives for n in nouns if n.word_class == "noun"
        ]
        with_noun += sum(row["count"] for row in word_list.phrase_rows(kind, keys).values())
    are_adjectives = all(max(o, key=o.__getitem__).word_class == "adj" for o in options)
    if not study.has_table("occurrences"):
        if are_adjectives and not with_noun:
            study.require("occurrences")
        return None
    if with_noun and not are_adjectives:
        return None
    pair = read_pair(word_list, text)
    return pair if pair.count >= (with_noun if are_adjectives else 1) else None


def _lemmas(readings: dict[QueryWord, int]) -> list[str]:
    """Return the lemmas of a typed word. Those of adjectives come first, and then the commonest."""
    words = sorted(readings, key=lambda word: (word.word_class != "adj", -readings[word]))
    return list(dict.fromkeys(word.lemma for word in words))


def _graded(word_list: WordList, typed: QueryWord, readings: dict[QueryWord, int]) -> list[str]:
    """Return a word's `_lemmas`, but a comparative or superlative as `occurrences` spells it."""
    stacks = word_list.study.language.stacks
    return [
        (QueryWord(lemma, "adj") in readings and stacks.graded(typed.lemma, lemma)) or lemma
        for lemma in _lemmas(readings)
    ]


def _checked(pair: Pair) -> Pair:
    if pair.first == pair.second:
        raise InputError(f"Both words are {pair.first!r}, so they have one order. Give two words.")
    return pair
