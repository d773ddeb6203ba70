"""The section `[predictor]` of a language: how the order predictor's evidence is found."""

from pydantic import Field, model_validator

from aanspark.language.grammar import Rule
from aanspark.language.schema.values import Expression, LanguageSection, Words, Written


class Modifiers(LanguageSection):
    """Patterns for modifiers of all kinds, not only adjectives, before their noun."""

    runs: tuple[str, ...] = ()
    """The patterns of several modifiers in a row."""
    alone: str = ""
    """The pattern of a noun's only modifier."""
    not_preceded_by: str = ""
    """A modifier that follows one of these words is not alone."""
    not_followed_by: str = ""


class PredictorData(LanguageSection):
    """The patterns and word endings from which the predictor's evidence is gathered."""

    by_lemma: bool = True
    """Whether a modifier's forms are pooled. Otherwise each form is a word of its own."""
    compounds: bool = False
    """Whether two nouns in a row are a compound whose head is the second."""
    run: str = "adjectives:adj{2,16} noun:noun|propn"
    """The pattern of several adjectives in a row with their noun."""
    modifiers: Modifiers = Field(default_factory=Modifiers)
    around: str = ""
    """The pattern of two adjectives that share a noun without being neighbours."""
    before: Written = ()
    after: Written = ()
    """This and `before` are the kinds of word that are noted beside a lone adjective."""
    derivations: Words = ()
    """Related words whose frequency is evidence, written as `*ly`, `un*` or `*o>amente`."""
    syllable: Expression = "[aeiouy]+"
    """This matches once for each syllable of a word."""
    not_plural: Expression = ""
    """This matches the nouns that only look plural."""
    plurals: dict[str, Written] = {}
    """For each ending of a plural noun, the endings that its lemma may have instead."""
    plural_vowels: dict[str, str] = {}
    """For each changed vowel in a plural's stem, the vowel of the singular."""
    inflections: dict[str, Written] = {}
    """For each ending of an adjective, the endings that its lemma may have, the likeliest first."""

    @property
    def run_rule(self) -> Rule:
        return Rule.of(self.run)

    @property
    def mixed_rule(self) -> Rule:
        return Rule.of(self.modifiers.runs, "", self.modifiers.not_followed_by)

    @property
    def alone_rule(self) -> Rule:
        modifiers = self.modifiers
        return Rule.of(modifiers.alone or (), modifiers.not_preceded_by, modifiers.not_followed_by)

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
        """The labels for what may stand before a lone adjective."""
        return *self.before, "verb", "noun", "other"

    @property
    def labels_after(self) -> tuple[str, ...]:
        """The labels for what may stand after a lone adjective."""
        return "noun", "compound", "propn", *self.after, "other"
