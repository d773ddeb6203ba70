"""Settings for the counts, the vocabulary and Spark."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.language.normalising import normalise
from aanspark.settings.section import Section


def _split(words: object) -> object:
    """A list may be typed as `a, b`."""
    return (words or "").split(",") if isinstance(words, str | None) else words


def _tidied(words: list[str]) -> list[str]:
    return sorted({normalise(word.strip()) for word in words} - {""})


Lemmas = Annotated[list[str], BeforeValidator(_split), AfterValidator(_tidied)]


class Counting(Section):
    stack: Literal["aan", "naa"] = "aan"
    """The phrases that the study is run on: two adjectives before the noun, or after it. It is
    `naa` in a language that declares that pattern. See [method.md](method.md#other-languages)."""
    coordinations: bool = False
    """Whether coordinations get shares and a joint model, as stacks do. They do in the built-in
    languages other than English."""
    skip_copies: bool = True
    """Count a document once if the corpus has its text again, white space aside."""
    skip_duplicates: bool = False
    """Leave a sentence out of every count and vector if its exact words have occurred earlier."""
    distinct_sentences: bool = True
    """Order classes and the predictor go by the number of distinct sentences that hold a phrase,
    so that boilerplate cannot decide them. If false they go by its uses, as the paper does."""

    @property
    def evidence(self) -> str:
        """The column of the frequency tables that decides on order."""
        return "sentences" if self.distinct_sentences else "count"


class Vocabulary(Section):
    nouns: int = Field(8000, ge=1)
    """Nouns in the core."""
    adjectives: int = Field(4000, ge=1)
    """Adjectives in the core."""
    min_word_count: int = Field(5, ge=1)
    """Occurrences that a core word or a context needs."""
    stop_words: int = Field(300, ge=0)
    """How many of the commonest content words are not contexts."""
    contexts: int = Field(10_000, ge=1)
    """Content words that are contexts."""
    phrase_adjectives: int = Field(700, ge=1)
    """The commonest adjectives of the core, from which phrases are made."""
    phrase_nouns: int = Field(4000, ge=1)
    """The commonest nouns of the core, from which phrases are made."""
    excluded_adjectives: Lemmas = Field(default_factory=list)
    """Mistags and quantifiers, taken out of the phrase adjectives."""
    excluded_nouns: Lemmas = Field(default_factory=list)
    """Mistags and quantifiers, taken out of the phrase nouns."""
    commonest_ans: int = Field(200, ge=0)
    """An AAN is dropped as a likely idiom if AxN or AyN is among this many commonest ANs."""
    extra_stacks: int = Field(5000, ge=0, le=100_000)
    """In a language with ANAs, so many of the commonest ANAs, NAAs and AANs each get a vector as
    extras, if they are of core words and occur three times."""
    an_min: float | None = Field(None, ge=0)
    """Occurrences that an AN needs to train the models: 100, scaled, at least 3."""
    part_min: float | None = Field(None, ge=0)
    """Distinct sentences that an AAN's AxN and AyN each need: 10, scaled."""
    flexible_above: float | None = Field(None, ge=0)
    """Both orders of a flexible AAN are in more distinct sentences than this: 10, scaled."""
    rigid_above: float | None = Field(None, ge=0)
    """A rigid AAN is in more of them than this: 20, scaled, at least 1."""
    rigid_below: float | None = Field(None, ge=0)
    """A rigid AAN is in fewer of them than this: 200, scaled, at least 20."""
    min_documents: int | None = Field(None, ge=1)
    """Documents that an AAN needs for an order class: 2 in a corpus of at least 10, of which none
    is half of it, and otherwise 1."""


class Spark(Section):
    """These change how the work is shared out, never its results."""

    master: str | None = None
    """Where to run. By default spark-submit's choice, or else all cores of this machine."""
    partitions: int | None = Field(None, ge=1)
    """Tasks in each job. By default it follows from the size of the corpus and the cores."""
