"""Compile what a user searches for into a `Rule` for the matcher.

A query is in one of three notations, which docs/search.md describes: CQL (see `cql`), the notation
of patterns (see `aanspark.language.grammar`), or plain words.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.base.wording import shortened
from aanspark.language.grammar import (
    ANY,
    BUILT_IN_KINDS,
    PARTICIPLE,
    Choice,
    Rule,
    lemma_option,
    read_steps,
)
from aanspark.language.normalising import normalise
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.phrases import cql
from aanspark.phrases.attributes import (
    AllOf,
    Attribute,
    Condition,
    PlainWord,
    Spelling,
    Spellings,
    any_spelling,
)
from aanspark.phrases.expressions import Alternatives, Item, labels_in, multiplied_out

MOST_CHARACTERS = 100_000

_CLASS_NAMES = {*WORD_CLASSES, PARTICIPLE} - {"other"}
"""The kinds of word that show a query to be a pattern. Others, such as `any`, are common words."""
_PATTERN_MARKS = re.compile(r"""[|{}*<>"“”]|(?<![^\s:])['‘][^'\s]+['’](?![^\s?+])""")
_WAYS_TO_SPLIT = (
    r".+",
    r"\w+|\W",
    r"\w+(?:\W\w+)*|\W",  # well-known ,
    r"\w+(?:-\w+)*'?|\W",  # dell' anno
    r"'?\w+(?:-\w+)*|\W",  # Ann 's
    r"\w+?(?=\w'\w)|\w+(?:'\w+)?|\W",  # do n't
)
"""The ways in which corpora cut a word with punctuation into tokens, as what one token matches."""


@dataclass(frozen=True)
class Query:
    """A compiled query."""

    rule: Rule
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    """The options of the rule's choices that the language does not define, by name."""
    slot_lemmas: tuple[Mapping[str, str], ...] = ({},)
    """A match counts only if its slots have the lemmas of one of these."""
    notation: str = "pattern"
    notes: tuple[str, ...] = ()
    """Remarks for the user on what may not have been meant."""

    def requirements(self) -> list[list[Choice]]:
        """Return lists of choices. A sentence with a match has a token for each choice of a list.

        Only choices that are quick to test, and that do not depend on the context, are listed.
        """
        return [
            [frozenset([lemma_option(lemma)]) for lemma in lemmas.values()]
            + [step.choice for step in steps if step.least and self._is_simple(step.choice)]
            for steps in self.rule.alternatives
            for lemmas in self.slot_lemmas
        ]

    def spellings(self, choice: Choice) -> Spellings:
        """Return the spellings of which a token must have one to fit the choice, if there are."""
        return any_spelling([self._spellings_of(option) for option in choice])

    def _spellings_of(self, option: str) -> Spellings:
        if option in self.conditions:
            return self.conditions[option].spellings
        return frozenset([Spelling(option[1:-1], True)]) if option[0] == "'" else None

    @staticmethod
    def _is_simple(choice: Choice) -> bool:
        return all(option in WORD_CLASSES or option[0] in "['<" for option in choice)


class _Parsed(NamedTuple):
    alternatives: Alternatives
    conditions: dict[str, Condition]
    notes: list[str]
    not_preceded_by: Choice = frozenset()
    not_followed_by: Choice = frozenset()


def compile_query(text: str, language: Language, slot: str | None = None) -> Query:
    """Compile a query in any of the three notations, or raise an `InputError`.

    `slot` is the label of a part of the query, or the part's number from 1. The rule's slots then
    hold the tokens that fill that part. Otherwise the rule has no slots.
    """
    if not text.strip():
        raise InputError("""Give a query, such as: old house, or '[pos="adj"] [lemma="house"]'""")
    try:
        if len(text) > MOST_CHARACTERS:
            raise ValueError(f"It has over {MOST_CHARACTERS:,} characters. Shorten it")
        if re.search("[\ud800-\udfff]", text):
            raise ValueError("It is not UTF-8 text. Set your terminal to UTF-8")
        if quoted := re.fullmatch(r"""'([^']*\[[^']*=[^']*|[^']*"[^']*"[^']*)'""", text.strip()):
            text = quoted[1]  # Windows's shell passes on the single quotes around a query.
        notation = _notation_of(text, language)
        parsed = _PARSERS[notation](text.strip(), language)
        label = None if slot is None else slot.strip().lower().replace("@", cql.TARGET)
        alternatives = multiplied_out(_with_label(parsed.alternatives, label), label)
    except ValueError as error:
        shown = shortened(" ".join(text.split()), 80)
        raise InputError(f"Cannot search for {shown}\n{error}.") from None
    around = parsed.not_preceded_by, parsed.not_followed_by
    rule = Rule(alternatives, *around, by_arcs=False, longest=True)
    return Query(rule, parsed.conditions, notation=notation, notes=tuple(parsed.notes))


def _notation_of(text: str, language: Language) -> str:
    unquoted = re.sub(rf"{cql.QUOTED}|(?<![^\s:|])'[^'\s]+'|<[^<>\s]+>", " ", text)
    has_bare_words = re.search(r"[^\W\d]", re.sub(r"\w+\s*:|%\s*\w+|\bwithin\b.*", "", unquoted))
    if re.search(r"[\[\]]", unquoted) or (re.search("(?<!')\"", text) and not has_bare_words):
        return "cql"
    if _PATTERN_MARKS.search(text):
        return "pattern"
    try:
        kinds = Rule((read_steps(text.strip()),)).kinds()
    except ValueError:
        return "words"
    are_known = kinds <= {*BUILT_IN_KINDS, *language.kinds}
    has_marks = bool(re.search("[?:+]", text))
    is_pattern = (are_known or has_marks) if kinds & _CLASS_NAMES else (are_known and has_marks)
    return "pattern" if is_pattern else "words"


def _parse_cql(text: str, _language: Language) -> _Parsed:
    parser = cql.Parser(text)
    notes = [
        f'Lemmas are stored in small letters, so capitals in lemma="{attribute.expression}" match '
        "nothing. Write small letters, add %c, or use the attribute word."
        for attribute in dict.fromkeys(parser.attributes)
        if attribute.name == "lemma"
        and not attribute.ignores_case
        and any(map(str.isupper, re.sub(r"\\[pP]\{\w+\}|\\.|\(\?i.*", "", attribute.expression)))
    ]
    notes += [
        f'"{attribute.expression}" has a space, but is matched against one token. For several '
        "words, put each in quotes of its own."
        for attribute in dict.fromkeys(parser.attributes)
        if re.search(r"\w \w", attribute.expression)
    ]
    before, after = (
        frozenset([ANY] if is_anchored else [])
        for is_anchored in (parser.opens_sentence, parser.closes_sentence)
    )
    return _Parsed(parser.alternatives, parser.conditions, notes, before, after)


def _parse_pattern(text: str, language: Language) -> _Parsed:
    in_cql = 'For a regular expression, use CQL, as in [word="colou?r.*"]'
    try:
        steps = read_steps(text)
    except ValueError as error:
        raise ValueError(f"{error}. {in_cql}") from None
    kinds = [*BUILT_IN_KINDS, *language.kinds]
    if unknown := Rule((steps,)).kinds().difference(kinds):
        raise ValueError(
            f"It is read as a pattern, and {min(unknown)} is not a kind of word. Put a lemma in "
            f"quotes, as in '{min(unknown)}', or choose from: {', '.join(kinds)}. {in_cql}"
        )
    return _Parsed((tuple(Item(s.choice, s.least, s.most, s.slot) for s in steps),), {}, [])


def _parse_words(text: str, _language: Language) -> _Parsed:
    conditions: dict[str, Condition] = {}

    def item(name: str, condition: Condition) -> Item:
        conditions[f"[{name}]"] = condition
        return Item(frozenset([f"[{name}]"]))

    items, words = [], [word for word in map(normalise, text.split()) if word]
    for word in words:
        lemma, _, word_class = word.rpartition("/")
        if lemma and word_class in WORD_CLASSES:
            items.append(item(word, AllOf((PlainWord(lemma), Attribute("pos", word_class)))))
        else:
            splits = dict.fromkeys(tuple(re.findall(way, word)) for way in _WAYS_TO_SPLIT)
            items.append(Item(tuple(tuple(item(t, PlainWord(t)) for t in s) for s in splits)))
    notes = [
        f"{name} is taken as a word here. To mean the word class, put the other words in quotes, "
        f"as in \"'{next(word for word in words if word != name)}' {name}\"."
        for name in sorted(_CLASS_NAMES.intersection(words))
        if len(set(words)) > 1
    ]
    return _Parsed((tuple(items),), conditions, notes)


_PARSERS = {"cql": _parse_cql, "pattern": _parse_pattern, "words": _parse_words}


def _with_label(alternatives: Alternatives, label: str | None) -> Alternatives:
    """Make sure that some item has this label, which may be the number of an item."""
    labels = labels_in(alternatives)
    if label is None or label in labels:
        return alternatives
    length = min(map(len, alternatives))
    if label not in map(str, range(1, length + 1)):
        raise ValueError(
            f"It has no slot {label!r}. Give the number of one of its parts, from 1 to {length}, "
            + (
                f"or a label: {', '.join(labels)}"
                if labels
                else 'or label one, as in a:[pos="adj"]'
            )
        )
    place = int(label) - 1
    return tuple(
        (*items[:place], items[place]._replace(label=label), *items[place + 1 :])
        for items in alternatives
    )
