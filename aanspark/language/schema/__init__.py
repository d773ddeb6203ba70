"""The schema of a language's TOML files, as pydantic models.

Start with `Language`, at the end. Its larger sections have modules of their own, and `values` has
the types that they share. Only a name and patterns are required. docs/languages.md explains each
key.
"""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from aanspark.language.grammar import PARTICIPLE, Rule
from aanspark.language.schema.advice import AdviceData
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.schema.raw_text import RawTextData
from aanspark.language.schema.stacks import StackData
from aanspark.language.schema.values import Classes, LanguageSection, Words, Written, listed


class Description(LanguageSection):
    """A set of words: those that meet every condition that is given."""

    classes: Classes = ()
    lemmas: Words = ()
    except_lemmas: Words = ()
    forms: Words = ()
    tags: Written = ()
    except_tags: Written = ()
    endings: Words = ()
    except_endings: Words = ()
    lemma_endings: Words = ()
    inflected: bool | None = None


Kind = Annotated[tuple[Description, ...], BeforeValidator(listed)]
"""A word is of a kind if it fits any of its descriptions."""


class Participles(LanguageSection):
    """Which verb forms modify a noun, in the notation of patterns, with a slot `participle`."""

    words: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    agree: Written = ()
    unless: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    endings: dict[str, str] = {}
    """For each ending of a participle, what replaces it in an adjective's lemma."""

    def spelt(self, form: str) -> str:
        """Return a participle spelt as an adjective's lemma, by the longest of `endings` it has."""
        ending = max(filter(form.endswith, self.endings), key=len, default="")
        return form.removesuffix(ending) + self.endings.get(ending, "")

    @property
    def rule(self) -> Rule:
        return Rule.of(self.words, agree=self.agree, unless=self.unless)._replace(by_arcs=False)

    @model_validator(mode="after")
    def _check(self) -> Self:
        rule = self.rule
        slots = [{step.slot for step in steps} - {None} for steps in rule.alternatives]
        if any(names != slots[0] or PARTICIPLE not in names for names in slots):
            raise ValueError("every alternative needs the same slots, one of them `participle`")
        exception_slots = {step.slot for steps in rule.unless for step in steps} - {None}
        if any(not exception_slots <= names for names in slots):
            raise ValueError("`unless` names a slot that `words` lacks")
        return self


class RegressionData(LanguageSection):
    """The section `[regression]`: how words are measured for the regression on their order."""

    stress: str = ""
    """The file name of a pronouncing dictionary, in the language's folder."""
    forms: bool = False
    """Whether words are measured as written, not as lemmas. A form such as *buon* then gives away
    its own position."""
    variants: dict[str, str] = {}
    """Forms that depend on the next word, each with the form that is measured instead."""
    base_nouns: dict[str, list[str]] = {}
    """For an ending of an adjective, the endings of the nouns that it may come from."""


class Language(LanguageSection):
    """All that aanspark knows of a language. `loading.load_language` reads one."""

    name: str
    function_words: Words = ()
    """Its commonest articles, pronouns, prepositions and conjunctions, by which it is recognised.
    """
    kinds: dict[str, Kind] = {}
    """The sets of words that patterns can name."""
    agreement: dict[str, Annotated[dict[str, Kind], Field(min_length=1, max_length=16)]] = {}
    """For each feature, such as number, the words that can have each of its values."""
    participles: Participles = Field(default_factory=Participles)
    examples: dict[str, str] = {}
    """An example phrase of each pattern, for the report."""
    defaults: dict[str, Any] = {}
    """Its default settings, which the user's settings override."""
    predictor: PredictorData = Field(default_factory=PredictorData)
    advice: AdviceData = Field(default_factory=AdviceData)
    stacks: StackData = Field(default_factory=StackData)
    regression: RegressionData = Field(default_factory=RegressionData)
    glosses: dict[str, str] = {}
    """English translations of some adjectives' lemmas, for comparing languages."""
    base_forms: dict[str, str] = {}
    """Other readings of the adjectives in Mitchell and Lapata's similarity ratings."""
    raw_text: RawTextData = Field(default_factory=RawTextData)

    code: str
    """Its code or path, as `--language` takes it. The loader sets this field and the next two."""
    tagger_stamp: str | None
    """A hash of its tagger's model, if it has one."""
    tagger_file: Any = Field(None, exclude=True)
    """The `Location` of that model, unless it ships with aanspark."""

    @field_validator("stacks")
    @classmethod
    def _spell_out_classes(cls, stacks: StackData, info: ValidationInfo) -> StackData:
        return stacks.with_classes(info.data["advice"].classes) if "advice" in info.data else stacks
