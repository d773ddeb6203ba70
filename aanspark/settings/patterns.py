"""Settings that declare the patterns of phrases to count, and checks of those declarations."""

import re
from itertools import groupby
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.base.errors import InputError
from aanspark.language.grammar import BUILT_IN_KINDS, Rule, Step, Steps, parse_choice, parse_steps
from aanspark.language.schema import Language
from aanspark.settings.section import Names, Section, as_list

STUDIED = {
    "an": ("adjective", "noun"),
    "na": ("noun", "adjective"),
    "aan": ("first", "second", "noun"),
    "ana": ("first", "second", "noun"),
    "naa": ("first", "second", "noun"),
    "coordinated": ("first", "second", "noun"),
}
"""The patterns that have a fixed meaning in a study, with the key columns of their tables."""
NEEDED = ("an", "aan", "coordinated")
"""The patterns that every language must declare."""


def _slots(steps: Steps) -> tuple[str, ...]:
    return tuple(step.slot for step in steps if step.slot)


def _is_single_word(step: Step) -> bool:
    return step.least == step.most == 1


def _slots_are_single_words(steps: Steps) -> bool:
    return all(_is_single_word(step) for step in steps if step.slot)


def _check_words(texts: list[str]) -> list[str]:
    alternatives = [parse_steps(text) for text in texts]
    slot_orders = {
        tuple(sorted(_slots(steps), key=lambda slot: slot == "noun")) for steps in alternatives
    }
    if len(slot_orders) != 1:
        raise ValueError("Every alternative needs the same slots, in the same order but for `noun`")
    slots = _slots(alternatives[0])
    if len(slots) not in (2, 3) or len(set(slots)) < len(slots):
        raise ValueError("Name two or three different slots, as in first:noun 'and' second:noun")
    if taken := {"count", "sentences", "documents", "document"}.intersection(slots):
        raise ValueError(f"The table has a column {min(taken)} already, so rename that slot")
    for steps in alternatives:
        if not _slots_are_single_words(steps) or not _is_single_word(steps[-1]):
            raise ValueError("A slot, and the last word, must be exactly one word")
    return texts


def _check_wider(texts: list[str]) -> list[str]:
    """Require of each wider run one noun, with modifiers on one side of it or on both."""
    for steps in map(parse_steps, texts):
        # Neighbouring steps of one name make one slot. Unnamed steps are None.
        layout = [slot for slot, _ in groupby(step.slot for step in steps)]
        slots = [slot for slot in layout if slot]
        is_one_sided = sorted(slots) == ["modifiers", "noun"]
        is_around = len(slots) == 3 and "modifiers noun modifiers" in " ".join(map(str, layout))
        nouns = [step for step in steps if step.slot == "noun"]
        has_one_noun = len(nouns) == 1 and _is_single_word(nouns[0])
        if not (is_one_sided or is_around) or not has_one_noun:
            raise ValueError("Name one word `noun`, and some neighbouring ones `modifiers`")
    return texts


def _check_unless(texts: list[str]) -> list[str]:
    for steps in map(parse_steps, texts):
        slots = _slots(steps)
        if not slots or len(set(slots)) < len(slots) or not _slots_are_single_words(steps):
            raise ValueError("Name one or more of the pattern's slots, each once and for one word")
    return texts


def _check_choice(text: str) -> str:
    parse_choice(text)
    return text


Alternatives = Annotated[list[str], BeforeValidator(lambda value: as_list(value) or [])]
ChoiceText = Annotated[
    str, BeforeValidator(lambda value: value or ""), AfterValidator(_check_choice)
]


class Pattern(Section):
    """One `[patterns.NAME]` table declares a kind of phrase, whose counts become the table NAME.
    The language declares some patterns, and you can add more. [patterns.md](patterns.md) explains
    the notation."""

    words: Annotated[Alternatives, Field(min_length=1), AfterValidator(_check_words)]
    """The words of the phrase, with two or three named slots. A list gives alternatives."""
    not_preceded_by: ChoiceText = ""
    """The words that may not stand directly before the phrase."""
    not_followed_by: ChoiceText = ""
    """The words that may not stand directly after the phrase."""
    agree: Names = Field([])
    """The features in which the words of the slots must agree, such as `gender number`. The
    language must declare them."""
    unless: Annotated[Alternatives, AfterValidator(_check_unless)] = Field([])
    """Patterns for exceptions. A match is dropped if one of these matches with the same words in
    the slots that it names."""
    wider: Annotated[Alternatives, AfterValidator(_check_wider)] = Field([])
    """Patterns for a run of `modifiers` beside a `noun`. Every pair of modifiers in such a run is
    also recorded in `occurrences`."""
    inner: Literal["first", "second"] | None = None
    """Which of the two modifiers is nearer the noun, if either is."""
    by_arcs: bool = True
    """Whether the words must depend on the word in the slot `noun`. This only applies under
    `reading.arcs`, and to a pattern that has that slot."""
    recorded: bool = True
    """Whether each use gets a row in `occurrences`."""
    enabled: bool = True
    """Whether the pattern is counted."""

    @property
    def rule(self) -> Rule:
        """The parsed pattern, for the matcher."""
        around = self.not_preceded_by, self.not_followed_by
        return Rule.of(self.words, *around, self.agree, self.unless)._replace(by_arcs=self.by_arcs)

    @property
    def wider_rule(self) -> Rule:
        """The parsed `wider`. It has no `unless`, which is tested on each pair of a run instead."""
        return self.rule._replace(alternatives=tuple(map(parse_steps, self.wider)), unless=())

    @property
    def roles(self) -> tuple[str, str, str | None]:
        """The slots that become `first`, `second` and `noun` in `occurrences`.

        A pattern of two slots has no noun. If none of three is called `noun`, the last is taken for
        it.
        """
        noun = None
        if len(self.slots) > 2:
            noun = "noun" if "noun" in self.slots else self.slots[-1]
        first, second = (slot for slot in self.slots if slot != noun)
        return first, second, noun

    @property
    def slots(self) -> tuple[str, ...]:
        """The names of the slots, in the order of the first alternative."""
        return _slots(parse_steps(self.words[0]))


def check_patterns(patterns: dict[str, Pattern], language: Language) -> None:
    """Raise `InputError` if a needed pattern is missing, or a pattern uses an unknown name."""
    for name, slots in STUDIED.items():
        is_counted = name in patterns and patterns[name].enabled
        is_missing = not is_counted and name in NEEDED
        has_wrong_slots = is_counted and set(patterns[name].slots) != set(slots)
        if is_missing or has_wrong_slots:
            raise InputError(
                f"The study needs the pattern {name}, enabled and with the slots "
                f"{', '.join(slots)}. Declare it so in the language or the settings."
            )
    for name, pattern in patterns.items():
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
            raise InputError(
                f"The pattern {name!r} cannot be the name of a table. Give it a name of at most "
                "60 small letters, "
                "digits and _ that starts with a letter."
            )
        unless_slots = {slot for steps in pattern.rule.unless for slot in _slots(steps)}
        if unknown := unless_slots.difference(pattern.slots):
            raise InputError(
                f"The pattern {name} has no slot {min(unknown)}, which its `unless` names. Choose "
                f"from: {', '.join(pattern.slots)}."
            )
        for rule in (pattern.rule, pattern.wider_rule):
            _check_names(f"The pattern {name}", rule, language)
    _check_names("The language's `participles`", language.participles.rule, language)


def _check_names(owner: str, rule: Rule, language: Language) -> None:
    """Refuse kinds of word and features that the language lacks. `owner` opens the message."""
    kinds = [*BUILT_IN_KINDS, *language.kinds]
    if unknown := rule.kinds().difference(kinds):
        raise InputError(
            f"{owner} asks for {min(unknown)}, which is not a kind of word. Put a "
            f"lemma in quotes, as in '{min(unknown)}', or choose from: {', '.join(kinds)}."
        )
    if unknown := set(rule.agree).difference(language.agreement):
        raise InputError(
            f"{owner} asks for agreement in {min(unknown)}, but {language.name} declares "
            f"{' and '.join(language.agreement) or 'no agreement'}. See docs/patterns.md."
        )
