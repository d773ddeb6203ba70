"""What a language's files may hold. Only its name and its patterns are needed."""

from typing import Annotated, Any

from pydantic import BeforeValidator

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
    endings: Words = ()
    inflected: bool | None = None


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
    kinds: dict[str, Annotated[tuple[Description, ...], BeforeValidator(listed)]] = {}
    """A word is of a kind if it fits any of its descriptions."""
    defaults: dict[str, Any] = {}
    """Settings, which the user's are laid over."""
    predictor: PredictorData = PredictorData()
    advice: AdviceData = AdviceData()
    regression: RegressionData = RegressionData()
    base_forms: dict[str, str] = {}
    raw_text: RawTextData = RawTextData()

    code: str
    """What `--language` takes for it. This and the next are not written in the file."""
    tagger_stamp: str | None
    """A hash of its tagger's model, if it has one."""
