"""What a language's `language.toml` may hold. Only its name and its patterns are needed."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from aanspark.language.grammar import Rule
from aanspark.language.normalising import normalise


def _split(words: object) -> object:
    return words.split() if isinstance(words, str) else words


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _checked(expression: str) -> str:
    try:
        re.compile(expression)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return expression


Written = Annotated[tuple[str, ...], BeforeValidator(_split)]
Words = Annotated[Written, AfterValidator(lambda words: tuple(map(normalise, words)))]
Classes = Annotated[
    tuple[Literal["noun", "propn", "adj", "verb", "adv", "other"], ...], BeforeValidator(_split)
]
Expression = Annotated[str, AfterValidator(_checked)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Description(_Part):
    """The words that meet every condition that is given."""

    classes: Classes = ()
    lemmas: Words = ()
    except_lemmas: Words = ()
    forms: Words = ()
    tags: Written = ()
    endings: Words = ()
    inflected: bool | None = None


class Mixed(_Part):
    words: str
    not_preceded_by: str = ""


class PredictorData(_Part):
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


class Qualifier(_Part):
    tag: Literal["RB", "NNP"]
    words: Words
    before: Expression


class RegressionData(_Part):
    stress: str = ""
    variants: dict[str, str] = {}
    base_nouns: dict[str, list[str]] = {}


class RawTextData(_Part):
    sure_openers: Written = ()
    titles: Written = ()
    abbreviations: Written = ()
    not_initials: Written = ()
    clitics: Written = ()
    fused: Written = ()
    notes: Words = ()
    after_open_hyphen: Words = ()
    openers: Words = ()
    numbered: Words = ()
    prefixes: Words = ()
    qualifiers: tuple[Qualifier, ...] = ()
    lemmas: dict[str, dict[str, str]] = {}


class Language(_Part):
    name: str
    kinds: dict[str, Annotated[tuple[Description, ...], BeforeValidator(_listed)]] = {}
    """A word is of a kind if it fits any of its descriptions."""
    defaults: dict[str, Any] = {}
    """Settings, which the user's are laid over."""
    predictor: PredictorData = PredictorData()
    regression: RegressionData = RegressionData()
    base_forms: dict[str, str] = {}
    raw_text: RawTextData = RawTextData()

    code: str
    """What `--language` takes for it. This and the next are not written in the file."""
    tagger_stamp: str | None
    """A hash of its tagger's model, if it has one."""
