"""What a language's files may hold. Only its name and its patterns are needed."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from aanspark.language.grammar import PARTICIPLE, Rule
from aanspark.language.schema.advice import AdviceData
from aanspark.language.schema.predictor import PredictorData
from aanspark.language.schema.raw_text import RawTextData
from aanspark.language.schema.values import Classes, Part, Words, Written, listed


class Description(Part):
    """The words that meet every condition that is given."""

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


class Participles(Part):
    """Which verb forms modify a noun, in the notation of patterns, with a slot `participle`."""

    words: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    agree: Written = ()
    unless: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    endings: dict[str, str] = {}
    """What replaces the longest of these endings, to spell one as an adjective's lemma."""

    def spelt(self, form: str) -> str:
        ending = max(filter(form.endswith, self.endings), key=len, default="")
        return form.removesuffix(ending) + self.endings.get(ending, "")

    @property
    def rule(self) -> Rule:
        return Rule.of(self.words, agree=self.agree, unless=self.unless)._replace(by_arcs=False)

    @model_validator(mode="after")
    def _check(self) -> Self:
        rule = self.rule
        slots = [{step.slot for step in steps} - {None} for steps in rule.alternatives]
        if any(own != slots[0] or PARTICIPLE not in own for own in slots):
            raise ValueError("every alternative needs the same slots, one of them `participle`")
        if any(
            not {s.slot for s in steps} - {None} <= own for steps in rule.unless for own in slots
        ):
            raise ValueError("`unless` names a slot that `words` lacks")
        return self


class RegressionData(Part):
    stress: str = ""
    forms: bool = False
    """Whether a word is measured as written. A form such as *buon* gives its place away."""
    variants: dict[str, str] = {}
    base_nouns: dict[str, list[str]] = {}


class Language(Part):
    name: str
    function_words: Words = ()
    """Its commonest articles, pronouns, prepositions and conjunctions, which give it away."""
    kinds: dict[str, Kind] = {}
    agreement: dict[str, Annotated[dict[str, Kind], Field(min_length=1, max_length=16)]] = {}
    """For each feature, such as number, the words that can have each of its values."""
    participles: Participles = Participles()
    examples: dict[str, str] = {}
    """For the report, a phrase of each of its patterns, as it is written."""
    defaults: dict[str, Any] = {}
    """Settings, which the user's are laid over."""
    predictor: PredictorData = PredictorData()
    advice: AdviceData = AdviceData()
    regression: RegressionData = RegressionData()
    glosses: dict[str, str] = {}
    """An English adjective for each of some lemmas, to set languages side by side."""
    base_forms: dict[str, str] = {}
    raw_text: RawTextData = RawTextData()

    code: str
    """What `--language` takes for it. This and the next two are not written in the file."""
    tagger_stamp: str | None
    """A hash of its tagger's model, if it has one."""
    tagger_file: Any = Field(None, exclude=True)
    """The `Location` of that model, unless it ships with aanspark."""
