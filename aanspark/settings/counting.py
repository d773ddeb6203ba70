"""Settings for the counts, the vocabulary and Spark."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.language.normalising import normalise
from aanspark.settings.section import Section, split_at_commas


def _normalise_lemmas(words: list[str]) -> list[str]:
    return sorted({normalise(word.strip()) for word in words} - {""})


Lemmas = Annotated[list[str], BeforeValidator(split_at_commas), AfterValidator(_normalise_lemmas)]


class Counting(Section):
    """These settings say what is counted, and how repeated text is treated."""

    stack: Literal["aan", "naa"] = "aan"
    """The phrases that are studied: two adjectives before the noun (`aan`) or after it (`naa`). The
    default is `naa` in a language that declares that pattern. See
    [method.md](method.md#other-languages)."""
    coordinations: bool = False
    """Whether coordinations get shares and a joint model, as stacks do. This is on by default in
    the built-in languages other than English."""
    skip_copies: bool = True
    """Count only the first of several documents that have the same text, ignoring white space."""
    skip_duplicates: bool = False
    """Leave a sentence out of every count and vector if its exact words have occurred earlier."""
    distinct_sentences: bool = True
    """Base the order classes and the predictor on the number of distinct sentences that hold a
    phrase, so that boilerplate cannot decide them. If false, every use counts, as in the paper."""
    window: int | None = Field(None, ge=1, le=25)
    """Count as contexts only the words within this many tokens on each side of an item, inside its
    sentence. By default the whole sentence counts, as in the paper."""

    @property
    def evidence(self) -> str:
        """The column of the frequency tables by which order is judged."""
        return "sentences" if self.distinct_sentences else "count"


class Vocabulary(Section):
    """These settings choose the words and phrases that get a vector. A *scaled* default is the
    paper's value, multiplied for a smaller corpus by the square root of its share of the paper's
    2.8 billion tokens. The thresholds on distinct sentences count uses instead if
    `counting.distinct_sentences` is false."""

    nouns: int = Field(8000, ge=1)
    """How many of the commonest nouns are in the core, the words that shape the space."""
    adjectives: int = Field(4000, ge=1)
    """How many of the commonest adjectives are in the core."""
    min_word_count: int = Field(5, ge=1)
    """How often a word must occur to be in the core or to be a context."""
    stop_words: int = Field(300, ge=0)
    """How many of the commonest content words are too common to be contexts."""
    contexts: int = Field(10_000, ge=1)
    """How many content words are contexts. They are the commonest after the stop words."""
    phrase_adjectives: int = Field(700, ge=1)
    """How many of the core's commonest adjectives may be used in the studied phrases."""
    phrase_nouns: int = Field(4000, ge=1)
    """How many of the core's commonest nouns may be used in the studied phrases."""
    excluded_adjectives: Lemmas = Field(default_factory=list)
    """Adjectives to keep out of the studied phrases, such as quantifiers and mistagged words."""
    excluded_nouns: Lemmas = Field(default_factory=list)
    """Nouns to keep out of the studied phrases, such as quantifiers and mistagged words."""
    commonest_ans: int = Field(200, ge=0)
    """An AAN is dropped as a likely idiom if either adjective forms one of this many commonest ANs
    with the noun."""
    true_stacks: bool = True
    """Base the order classes on [true stacks](stacks.md) alone, and keep comparatives and
    superlatives apart from plain adjectives. If false, every AAN counts, as in the paper."""
    extra_stacks: int = Field(5000, ge=0, le=100_000)
    """In a language with ANAs, this many of the commonest ANAs, NAAs and AANs each get a vector as
    extras. They must be made of core words and occur at least three times."""
    graded_triples: int = Field(20_000, ge=0, le=100_000)
    """The most triples that the [graded tests](method.md#the-graded-tests) use. Those from the most
    texts are taken, and each gets a vector as an extra."""
    an_min: float | None = Field(None, ge=0)
    """How often an AN must occur to train the composition models. The default is 100, scaled, but
    at least 3."""
    part_min: float | None = Field(None, ge=0)
    """An AAN is kept only if each adjective forms an AN with the noun in at least this many
    distinct sentences. The default is 10, scaled."""
    flexible_above: float | None = Field(None, ge=0)
    """An AAN is flexible if each order occurs in more than this many distinct sentences. The
    default is 10, scaled."""
    rigid_above: float | None = Field(None, ge=0)
    """A rigid AAN must occur in more than this many distinct sentences. The default is 20, scaled,
    but at least 1."""
    rigid_below: float | None = Field(None, ge=0)
    """A rigid AAN must occur in fewer than this many distinct sentences. The default is 200,
    scaled, but at least 20."""
    min_documents: int | None = Field(None, ge=1)
    """How many documents an AAN must occur in to get an order class. The default is 2 if the corpus
    has at least 10 documents and each is less than half of it, and otherwise 1."""


class Spark(Section):
    """These settings change how the work is divided, and never its results."""

    master: str | None = None
    """The Spark master URL. By default this is spark-submit's choice, or else all cores of this
    machine."""
    partitions: int | None = Field(None, ge=1)
    """The number of tasks in each job. By default it follows from the size of the corpus and the
    number of cores."""
