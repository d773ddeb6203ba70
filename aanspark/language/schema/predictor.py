"""The part `[predictor]` of a language."""

from pydantic import model_validator

from aanspark.language.grammar import Rule
from aanspark.language.schema.values import Expression, Part, Words, Written


class Mixed(Part):
    words: str
    not_preceded_by: str = ""


class PredictorData(Part):
    run: str = "adjectives:adj{2,16} noun:noun|propn"
    mixed: tuple[Mixed, ...] = ()
    before: Written = ()
    after: Written = ()
    derivations: Words = ()
    syllable: Expression = "[aeiouy]+"
    not_plural: Expression = ""
    plurals: dict[str, str] = {}
    passed_over: Words = ()
    grading: Words = ()

    @property
    def run_rule(self) -> Rule:
        return Rule.of(self.run)

    @property
    def mixed_rules(self) -> list[Rule]:
        return [Rule.of(mixed.words, mixed.not_preceded_by) for mixed in self.mixed]

    @model_validator(mode="after")
    def _has_its_slots(self) -> "PredictorData":
        wanted = [{"adjectives", "noun"}] + [{"first", "second"}] * len(self.mixed)
        for rule, slots in zip([self.run_rule, *self.mixed_rules], wanted, strict=True):
            if {step.slot for step in rule.alternatives[0]} - {None} != slots:
                raise ValueError(f"a pattern lacks the slots {' and '.join(sorted(slots))}")
        return self

    @property
    def labels_before(self) -> tuple[str, ...]:
        return *self.before, "verb", "noun", "other"

    @property
    def labels_after(self) -> tuple[str, ...]:
        return "noun", "compound", "propn", *self.after, "other"
