"""The part `[raw_text]` of a language. docs/languages.md explains each key."""

from typing import Literal

from pydantic import Field

from aanspark.language.schema.values import Expression, Part, Words, Written
from aanspark.language.sentences import WordClass


class Qualifier(Part):
    tag: str
    words: Words
    before: Expression


class Compound(Part):
    """The tag of a hyphenated word whose parts, and the words around it, have such tags."""

    tag: str
    """A tag, or `first` or `last` for that part's."""
    first: Expression = ".*"
    last: Expression = ".*"
    before: Expression = ".*"
    after: Expression = ".*"
    prefixes: Words = ()
    """If given, its first part is one of these."""


class Correction(Part):
    """A word that the word lists have `only` as one part of speech, but spaCy gave `tag`."""

    only: str
    tag: str
    before: Written
    to: str


class Inflection(Part):
    """How the forms of a tag come from the base forms in a spaCy pipeline's word lists."""

    tags: Written
    part: str
    base_tag: str
    ending: str
    spellings: tuple[tuple[Expression, Written], ...] = ()
    """The first expression found in a base form is replaced by each of its endings. If none is,
    `ending` is added."""
    irregular: Expression = ""
    """Found in those of the list's irregular forms that belong here."""
    also_regular: Expression = "(?!)"
    """Found in irregular forms that may be regular ones too."""
    lookalikes: Expression = "(?!)"
    """Found in base forms that may only look inflected."""
    attested: bool = False
    """Only the forms that occur in the corpus are real."""


class Training(Part):
    spacy: str = ""
    tags: Literal["universal", "fine"] = "universal"
    features: dict[str, Written] = {"VERB": ("VerbForm",)}
    renamed: dict[str, str] = {}
    classes: dict[WordClass, Written] = {}
    symbol: str = "SYM"
    foreign: Written = ("X",)
    compounds: tuple[Compound, ...] = ()
    corrections: tuple[Correction, ...] = ()
    inflections: tuple[Inflection, ...] = ()
    endings: dict[str, tuple[tuple[Expression, Written], ...]] = {}
    lemmas: dict[str, dict[str, str]] = {}


class RawTextData(Part):
    sure_openers: Written = ()
    titles: Written = ()
    abbreviations: Written = ()
    not_initials: Written = ()
    ordinal_digits: int = Field(0, ge=0, le=4)
    elided: Written = ()
    clitics: Written = ()
    fused: Written = ()
    whole: Written = ()
    opening_marks: Written = ()
    closing_marks: Written = ()
    notes: Words = ()
    after_open_hyphen: Words = ()
    openers: Words = ()
    numbered: Words = ()
    qualifiers: tuple[Qualifier, ...] = ()
    training: Training = Training()
