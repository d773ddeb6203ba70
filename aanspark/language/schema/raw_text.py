"""The section `[raw_text]` of a language, for the tagger. docs/languages.md explains each key."""

from typing import Literal

from pydantic import Field

from aanspark.language.schema.values import Expression, LanguageSection, Words, Written
from aanspark.language.sentences import WordClass


class Qualifier(LanguageSection):
    """A rule that gives `words` the tag `tag` before an adjective that matches `before`.

    It keeps a word such as the *dark* of *dark red* from being counted as an adjective of the noun.
    """

    tag: str
    words: Words
    before: Expression


class Compound(LanguageSection):
    """A rule for the tag of a hyphenated word that the training text splits into parts.

    It applies if the expressions match the tags of the word's `first` and `last` part, and of the
    words `before` and `after` it.
    """

    tag: str
    """The tag to give, or `first` or `last` for the tag of that part."""
    first: Expression = ".*"
    last: Expression = ".*"
    before: Expression = ".*"
    after: Expression = ".*"
    prefixes: Words = ()
    """If any are given, the word's first part must be one of them."""


class Correction(LanguageSection):
    """A rule that corrects a common mistake in spaCy's labels.

    A word that the word lists have `only` as one part of speech gets the tag `to`, where spaCy gave
    it `tag` and the next word has one of the tags in `before`.
    """

    only: str
    tag: str
    before: Written
    to: str


class Inflection(LanguageSection):
    """How the forms of a tag come from the base forms in a spaCy pipeline's word lists."""

    tags: Written
    part: str
    """The part of speech in the word lists, such as `noun`."""
    base_tag: str
    ending: str
    spellings: tuple[tuple[Expression, Written], ...] = ()
    """The first expression found in a base form is replaced by each of its endings. If none is,
    `ending` is added."""
    irregular: Expression = ""
    """This picks out the listed irregular forms that belong to this inflection."""
    also_regular: Expression = "(?!)"
    """This picks out the irregular forms that may be regular forms of another word too."""
    lookalikes: Expression = "(?!)"
    """This picks out the base forms that may only look inflected, such as *physics*."""
    attested: bool = False
    """If true, a generated form counts only if it occurs in the corpus."""


class Training(LanguageSection):
    """The section `[raw_text.training]`, which only `aanspark tagger train` reads."""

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


class RawTextData(LanguageSection):
    """The word lists for cleaning, tokenizing, splitting and tagging raw text."""

    sure_openers: Written = ()
    titles: Written = ()
    abbreviations: Written = ()
    not_initials: Written = ()
    ordinal_digits: int = Field(0, ge=0, le=4)
    before_ordinals: Words = ()
    inclusive_endings: Words = ()
    closed_compounds: bool = False
    """Whether a hyphenated compound is one word even where a tagged corpus splits it."""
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
    training: Training = Field(default_factory=Training)
