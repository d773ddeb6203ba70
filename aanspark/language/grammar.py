"""The notation of patterns, as in `first:adj ','? link second:adj noun:noun`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from aanspark.language.normalising import normalise
from aanspark.language.sentences import WORD_CLASSES

ANY, PARTICIPLE = "any", "participle"
BUILT_IN_KINDS = (*WORD_CLASSES, PARTICIPLE, ANY)
MOST_REPEATS, MOST_STEPS = 16, 12

Choice = frozenset[str]
"""What may fill a place: names of kinds, `'lemma'`s and `<TAG>`s."""

_OPTION = r"""[a-z_]\w*|'[^']+'|"[^"]+"|<[^<>\s]+>"""
_CHOICE = rf"(?:{_OPTION})(?:\s*\|\s*(?:{_OPTION}))*"
_STEP = re.compile(
    rf"\s*(?:(?P<slot>[a-z]\w*)\s*:\s*)?(?P<choice>{_CHOICE})"
    r"(?:(?P<optional>\?)|\{(?P<least>\d{1,9})(?:,\s*(?P<most>\d{1,9}))?\})?(?:\s+|$)",
    re.IGNORECASE | re.ASCII,
)


class Step(NamedTuple):
    slot: str | None
    choice: Choice
    least: int
    most: int


Steps = tuple[Step, ...]


class Rule(NamedTuple):
    """At each word, the first of the alternatives that ends there, at its longest."""

    alternatives: tuple[Steps, ...]
    not_preceded_by: Choice = frozenset()
    not_followed_by: Choice = frozenset()
    agree: tuple[str, ...] = ()
    """The features in which the words of its slots must be able to agree."""
    unless: tuple[Steps, ...] = ()
    """A match is dropped if one of these has the same words in the slots that it names."""
    by_arcs: bool = True
    """Whether a text's arcs, if it has any, say which words belong to the slot `noun`."""

    @classmethod
    def of(
        cls,
        words: str | Sequence[str],
        before: str = "",
        after: str = "",
        agree: Sequence[str] = (),
        unless: Sequence[str] = (),
    ) -> "Rule":
        """A `ValueError` says what is wrong with the notation."""
        texts = [words] if isinstance(words, str) else words
        around = parse_choice(before), parse_choice(after)
        exceptions = tuple(map(parse_steps, unless))
        return cls(tuple(map(parse_steps, texts)), *around, tuple(agree), exceptions)

    def choices(self) -> Iterator[Choice]:
        yield from (step.choice for steps in self.alternatives + self.unless for step in steps)
        yield from filter(None, (self.not_preceded_by, self.not_followed_by))

    def kinds(self) -> set[str]:
        return {option for choice in self.choices() for option in choice if option[0] not in "'<"}


def lemma_option(lemma: str) -> str:
    return f"'{lemma}'"


def parse_choice(text: str) -> Choice:
    if text.strip() and not re.fullmatch(_CHOICE, text.strip(), re.IGNORECASE):
        raise ValueError(f"Cannot read {text!r}. Write choices as in noun|propn|'and'")
    return frozenset(
        lemma_option(normalise(option[1:-1]))
        if option[0] in "'\""
        else (option if option[0] == "<" else option.lower())
        for option in re.findall(_OPTION, text, re.IGNORECASE)
    )


@cache
def parse_steps(text: str) -> Steps:
    steps: list[Step] = []
    at = 0
    while at < len(text) or not steps:
        found = _STEP.match(text, at)
        if not found:
            raise ValueError(
                f"Cannot read it from {text[at:]!r} on. Write each word as in adj, first:adj, "
                "'and'|'or', <VBN>, adv? or adj{0,3}, with straight quotes"
            )
        least = 0 if found["optional"] else int(found["least"] or 1)
        most = int(found["most"] or found["least"] or 1)
        if not max(least, 1) <= most <= MOST_REPEATS:
            raise ValueError(f"In {found[0].strip()}, give rising numbers up to {MOST_REPEATS}")
        slot = found["slot"] and found["slot"].lower()
        steps.append(Step(slot, parse_choice(found["choice"]), least, most))
        at = found.end()
    if len(steps) > MOST_STEPS or not steps[-1].least:
        raise ValueError(f"Give at most {MOST_STEPS} words, of which the last is not optional")
    return tuple(steps)
