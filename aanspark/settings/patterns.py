"""The kinds of phrase that are counted."""

import re
from itertools import groupby
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.base.errors import InputError
from aanspark.language.grammar import BUILT_IN_KINDS, Rule, Steps, parse_choice, parse_steps
from aanspark.language.schema import Language
from aanspark.settings.section import Names, Section

STUDIED = {
    "an": ("adjective", "noun"),
    "na": ("noun", "adjective"),
    "aan": ("first", "second", "noun"),
    "ana": ("first", "second", "noun"),
    "naa": ("first", "second", "noun"),
    "coordinated": ("first", "second", "noun"),
}
"""The patterns that the study is made of, with the columns of their tables."""
NEEDED = ("an", "aan", "coordinated")
"""Every language has these."""


def _slots(steps: Steps) -> tuple[str, ...]:
    return tuple(step.slot for step in steps if step.slot)


def _check_words(texts: list[str]) -> list[str]:
    alternatives = [parse_steps(text) for text in texts]
    if len({tuple(sorted(_slots(steps), key="noun".__eq__)) for steps in alternatives}) != 1:
        raise ValueError("Every alternative needs the same slots, in the same order but for `noun`")
    slots = _slots(alternatives[0])
    if len(slots) not in (2, 3) or len(set(slots)) < len(slots):
        raise ValueError("Name two or three different slots, as in first:noun 'and' second:noun")
    if taken := {"count", "sentences", "documents", "document"}.intersection(slots):
        raise ValueError(f"The table has a column {min(taken)} already, so rename that slot")
    for steps in alternatives:
        if any(
            (step.least, step.most) != (1, 1) for step in steps if step.slot or step is steps[-1]
        ):
            raise ValueError("A slot, and the last word, must be exactly one word")
    return texts


def _check_wider(texts: list[str]) -> list[str]:
    for steps in map(parse_steps, texts):
        slots = [slot for slot, _ in groupby(step.slot for step in steps) if slot]
        nouns = [(step.least, step.most) for step in steps if step.slot == "noun"]
        around = [slot for slot, _ in groupby(step.slot for step in steps)]
        is_around = len(slots) == 3 and "modifiers noun modifiers" in " ".join(map(str, around))
        if not (sorted(slots) == ["modifiers", "noun"] or is_around) or nouns != [(1, 1)]:
            raise ValueError("Name one word `noun`, and some neighbouring ones `modifiers`")
    return texts


def _check_unless(texts: list[str]) -> list[str]:
    for steps in map(parse_steps, texts):
        slots = _slots(steps)
        if not 0 < len(slots) == len(set(slots)) or any(
            (step.least, step.most) != (1, 1) for step in steps if step.slot
        ):
            raise ValueError("Name one or more of the pattern's slots, each once and for one word")
    return texts


def _check_choice(text: str) -> str:
    parse_choice(text)
    return text


Alternatives = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])
]
ChoiceText = Annotated[str, BeforeValidator(lambda v: v or ""), AfterValidator(_check_choice)]


class Pattern(Section):
    """One `[patterns.NAME]` table: a kind of phrase, whose counts become the table NAME. The
    language declares some. [patterns.md](patterns.md) explains the notation."""

    words: Annotated[Alternatives, Field(min_length=1), AfterValidator(_check_words)]
    """Its words, with two or three named slots; or a list of alternatives."""
    not_preceded_by: ChoiceText = ""
    """What may not stand directly before it."""
    not_followed_by: ChoiceText = ""
    """What may not stand directly after it."""
    agree: Names = Field([])
    """The language's features, such as `gender number`, in which its slots must agree."""
    unless: Annotated[Alternatives, AfterValidator(_check_unless)] = Field([])
    """Exceptions: no match counts whose slots are filled as in a match of one of these."""
    wider: Annotated[Alternatives, AfterValidator(_check_wider)] = Field([])
    """Runs of `modifiers` beside a `noun`. Every two of them are recorded in `occurrences` too."""
    inner: Literal["first", "second"] | None = None
    """Which of its two modifiers is nearer the noun, if one is."""
    by_arcs: bool = True
    """Whether, under `reading.arcs`, its words must belong to its slot `noun`, if it has one."""
    recorded: bool = True
    """Whether each use gets a row in `occurrences`."""
    enabled: bool = True
    """Whether it is counted."""

    @property
    def rule(self) -> Rule:
        around = self.not_preceded_by, self.not_followed_by
        return Rule.of(self.words, *around, self.agree, self.unless)._replace(by_arcs=self.by_arcs)

    @property
    def wider_rule(self) -> Rule:
        """`unless` is left to be asked of each two of its modifiers."""
        return self.rule._replace(alternatives=tuple(map(parse_steps, self.wider)), unless=())

    @property
    def roles(self) -> tuple[str, str, str | None]:
        """The slots that are `first`, `second` and `noun` in `occurrences`."""
        noun = None if len(self.slots) == 2 else "noun" if "noun" in self.slots else self.slots[-1]
        first, second = (slot for slot in self.slots if slot != noun)
        return first, second, noun

    @property
    def slots(self) -> tuple[str, ...]:
        return _slots(parse_steps(self.words[0]))


def check_patterns(patterns: dict[str, Pattern], language: Language) -> None:
    for name, slots in STUDIED.items():
        counted = name in patterns and patterns[name].enabled
        if {*patterns[name].slots} != {*slots} if counted else name in NEEDED:
            raise InputError(
                f"The study needs the pattern {name}, enabled and with the slots "
                f"{', '.join(slots)}. Declare it so in the language or the settings."
            )
    for name, pattern in patterns.items():
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
            raise InputError(
                f"The pattern {name!r} names a table, so give it a name of letters, digits and _."
            )
        if unknown := {s for steps in pattern.rule.unless for s in _slots(steps)} - {
            *pattern.slots
        }:
            raise InputError(
                f"The pattern {name} has no slot {min(unknown)}, which its `unless` names. Choose "
                f"from: {', '.join(pattern.slots)}."
            )
        for rule in (pattern.rule, pattern.wider_rule):
            _check_names(f"The pattern {name}", rule, language)
    _check_names("The language's `participles`", language.participles.rule, language)


def _check_names(owner: str, rule: Rule, language: Language) -> None:
    known = [*BUILT_IN_KINDS, *language.kinds]
    if unknown := rule.kinds().difference(known):
        raise InputError(
            f"{owner} asks for {min(unknown)}, which is no kind of word. Put a "
            f"lemma in quotes, as in '{min(unknown)}', or choose from: {', '.join(known)}."
        )
    if unknown := set(rule.agree).difference(language.agreement):
        raise InputError(
            f"{owner} asks for agreement in {min(unknown)}, but {language.name} declares "
            f"{' and '.join(language.agreement) or 'no agreement'}. See docs/patterns.md."
        )
