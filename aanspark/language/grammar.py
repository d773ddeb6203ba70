"""Parse the notation of patterns, as in `first:adj ','? link second:adj noun:noun`.

A pattern is a sequence of steps. Each step has a choice of words, and may have a slot's name before
it and a number of repeats after it. docs/patterns.md describes the notation, and `phrases.matcher`
finds the matches.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from aanspark.language.normalising import normalise
from aanspark.language.sentences import MAX_SENTENCE_TOKENS, WORD_CLASSES

ANY, PARTICIPLE = "any", "participle"
BUILT_IN_KINDS = (*WORD_CLASSES, PARTICIPLE, ANY)
MOST_REPEATS, MOST_STEPS = 16, 12
UNLIMITED = 2 * MAX_SENTENCE_TOKENS
"""The `most` of a step that may take any number of words. No sentence is longer, even after its
possessive endings have been split off."""

Choice = frozenset[str]
"""The options that a word may match: names of kinds, `'lemma'`s and `<TAG>`s."""

REPEATS = r"[?*+]|\{\s*(?:\d{1,9}\s*(?:,\s*(?:\d{1,9}\s*)?)?|,\s*\d{1,9}\s*)\}"
"""A regular expression for the ways to say how often a word is repeated."""

_OPTION = r"""[a-z_]\w*|'[^']+'|"[^"]+"|<[^<>\s]+>"""
_CHOICE = rf"(?:{_OPTION})(?:\s*\|\s*(?:{_OPTION}))*"
_STEP = re.compile(
    rf"\s*(?:(?P<slot>[a-z]\w*)\s*:\s*)?(?P<choice>{_CHOICE})"
    rf"(?P<repeats>{REPEATS})?(?:\s+|$)",
    re.IGNORECASE | re.ASCII,
)


class Step(NamedTuple):
    """From `least` to `most` words that match `choice`. A `slot` is the name that they get."""

    slot: str | None
    choice: Choice
    least: int
    most: int


Steps = tuple[Step, ...]


class Rule(NamedTuple):
    """A parsed pattern with its conditions.

    At each word, the match is the first of the `alternatives` that ends there, at its longest.
    """

    alternatives: tuple[Steps, ...]
    not_preceded_by: Choice = frozenset()
    not_followed_by: Choice = frozenset()
    agree: tuple[str, ...] = ()
    """The features, such as number, in which the words in its slots must be able to agree."""
    unless: tuple[Steps, ...] = ()
    """A match is dropped if one of these has the same words in the slots that it names."""
    by_arcs: bool = True
    """Whether to use a text's dependency arcs, if it has any. A match then counts only if the arcs
    attach its modifiers to the word in the slot `noun`."""
    longest: bool = False
    """Whether the longest of the alternatives that end at a word is the match, not the first."""

    @classmethod
    def of(
        cls,
        words: str | Sequence[str],
        before: str = "",
        after: str = "",
        agree: Sequence[str] = (),
        unless: Sequence[str] = (),
    ) -> "Rule":
        """Parse a pattern, or several alternatives. Raise `ValueError` if the notation is wrong.

        `before` and `after` are choices that must not stand directly before or after a match.
        """
        texts = [words] if isinstance(words, str) else words
        around = parse_choice(before), parse_choice(after)
        exceptions = tuple(map(parse_steps, unless))
        return cls(tuple(map(parse_steps, texts)), *around, tuple(agree), exceptions)

    def choices(self) -> Iterator[Choice]:
        """Yield every choice in the rule, including those of its conditions."""
        yield from (step.choice for steps in self.alternatives + self.unless for step in steps)
        yield from filter(None, (self.not_preceded_by, self.not_followed_by))

    def kinds(self) -> set[str]:
        """Return the names of the kinds of word that the rule uses."""
        return {option for choice in self.choices() for option in choice if option[0] not in "'<"}


def lemma_option(lemma: str) -> str:
    """Return the option of a `Choice` that matches this lemma."""
    return f"'{lemma}'"


def parse_choice(text: str) -> Choice:
    """Parse options such as `noun|'and'|<VBN>`, and normalise their spelling."""
    if text.strip() and not re.fullmatch(_CHOICE, text.strip(), re.IGNORECASE):
        raise ValueError(f"Cannot read {text!r}. Write choices as in noun|propn|'and'")
    options = set()
    for option in re.findall(_OPTION, text, re.IGNORECASE):
        if option[0] in "'\"":
            options.add(lemma_option(normalise(option[1:-1])))
        elif option[0] == "<":
            options.add(option)
        else:
            options.add(option.lower())
    return frozenset(options)


def repeats_of(text: str) -> tuple[int, int]:
    """Return the least and the most repeats that a match of `REPEATS`, or no text, stands for.

    >>> repeats_of("?"), repeats_of("{2}"), repeats_of("{2,}") == (2, UNLIMITED)
    ((0, 1), (2, 2), True)
    """
    text = {"": "{1}", "?": "{0,1}", "*": "{0,}", "+": "{1,}"}.get(text, text)
    bounds = [bound.strip() for bound in text[1:-1].split(",")]
    least, most = int(bounds[0] or 0), int(bounds[-1] or UNLIMITED)
    if least > min(most, MAX_SENTENCE_TOKENS):
        raise ValueError(f"In {text}, give rising numbers that a sentence can hold")
    return least, min(most, UNLIMITED)


def read_steps(text: str) -> Steps:
    """Parse a pattern of any length, as a search may have. Raise `ValueError` on wrong notation."""
    steps: list[Step] = []
    position = 0
    while position < len(text) or not steps:
        match = _STEP.match(text, position)
        if not match:
            raise ValueError(
                f"Cannot read it from {text[position:]!r} on. Write each word as in adj, "
                "first:adj, 'and'|'or', <VBN>, adv? or adj{0,3}, with straight quotes"
            )
        slot = match["slot"] and match["slot"].lower()
        steps.append(Step(slot, parse_choice(match["choice"]), *repeats_of(match["repeats"] or "")))
        position = match.end()
    return tuple(steps)


@cache
def parse_steps(text: str) -> Steps:
    """Parse a pattern that a study counts, which must also keep to some limits on its length."""
    steps = read_steps(text)
    if not all(1 <= step.most <= MOST_REPEATS for step in steps):
        raise ValueError(f"For repeats, give rising numbers up to {MOST_REPEATS}, as in adj{{0,3}}")
    if len(steps) > MOST_STEPS or not steps[-1].least:
        raise ValueError(f"Give at most {MOST_STEPS} words, of which the last is not optional")
    return steps
