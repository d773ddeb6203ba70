"""The part `[predictor]` of a language."""

from pydantic import model_validator

from aanspark.language.grammar import Rule
from aanspark.language.schema.values import Expression, Part, Words, Written


class Modifiers(Part):
    """Modifiers of all kinds, before their noun."""

    runs: tuple[str, ...] = ()
    alone: str = ""
    not_preceded_by: str = ""
    """What would keep a modifier from being alone."""
    not_followed_by: str = ""


class PredictorData(Part):
    by_lemma: bool = True
    """Otherwise each form of a modifier is a word of its own."""
    compounds: bool = False
    """Whether two nouns in a row are a compound whose head is the second."""
    run: str = "adjectives:adj{2,16} noun:noun|propn"
    modifiers: Modifiers = Modifiers()
    around: str = ""
    """Adjectives that share a noun without being neighbours."""
    before: Written = ()
    after: Written = ()
    derivations: Words = ()
    syllable: Expression = "[aeiouy]+"
    not_plural: Expression = ""
    plurals: dict[str, Written] = {}
    """For an ending of a noun, those that its lemma may have instead."""
    plural_vowels: dict[str, str] = {}
    """A vowel of a plural's stem, and the singular's."""
    inflections: dict[str, Written] = {}
    """As `plurals`, for an adjective, the likeliest first."""

    @property
    def run_rule(self) -> Rule:
        return Rule.of(self.run)

    @property
    def mixed_rule(self) -> Rule:
        return Rule.of(self.modifiers.runs, "", self.modifiers.not_followed_by)

    @property
    def alone_rule(self) -> Rule:
        own = self.modifiers
        return Rule.of(own.alone or (), own.not_preceded_by, own.not_followed_by)

    @property
    def around_rule(self) -> Rule:
        return Rule.of(self.around or ())

    @model_validator(mode="after")
    def _has_its_slots(self) -> "PredictorData":
        for rule, slots in (
            (self.run_rule, {"adjectives", "noun"}),
            (self.mixed_rule, {"modifiers", "noun"}),
            (self.alone_rule, {"modifier", "noun"}),
            (self.around_rule, {"first", "second", "noun"}),
        ):
            if any({step.slot for step in steps} - {None} != slots for steps in rule.alternatives):
                raise ValueError(f"a pattern lacks the slots {' and '.join(sorted(slots))}")
        return self

    @property
    def labels_before(self) -> tuple[str, ...]:
        return *self.before, "verb", "noun", "other"

    @property
    def labels_after(self) -> tuple[str, ...]:
        return "noun", "compound", "propn", *self.after, "other"
