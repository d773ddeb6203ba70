"""Settings that say what the corpus is and how it is read."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.base.files.storage import Location
from aanspark.language.loading import DEFAULT, load_language, resolved, with_tagger
from aanspark.language.schema import Language
from aanspark.language.sentences import WordClass
from aanspark.settings.section import Names, OutsideFile, Section, as_list

COLUMN_NAMES = ("word", "tag", "lemma", "lempos", "index", "head", "relation", "-")


def _check_columns(names: list[str]) -> list[str]:
    lemmas = names.count("lemma") + names.count("lempos")
    if set(names) - set(COLUMN_NAMES) or names.count("word") != 1 or names.count("tag") != 1:
        raise ValueError(f"name `word` and `tag` once each, using only {', '.join(COLUMN_NAMES)}")
    if lemmas > 1:
        raise ValueError("name at most one `lemma` or `lempos`")
    if {names.count(name) for name in ("index", "head", "relation")} not in ({0}, {1}):
        raise ValueError("name `index`, `head` and `relation` once each, or none of them")
    return names


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"no encoding is called {name!r}; try utf-8, cp1252 or utf-16") from None
    return name


def _number_as_text(value: object) -> object:
    """Let a column be given by its number, without quotes."""
    return str(value) if type(value) is int else value


Columns = Annotated[Names, AfterValidator(_check_columns)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]
Globs = Annotated[list[str], BeforeValidator(as_list)]
FieldName = Annotated[str, BeforeValidator(_number_as_text)]
TagMap = dict[WordClass, Names]


class Corpus(Section):
    """One `[[corpora]]` entry describes one part of the corpus. A setting that it leaves out is
    taken from `[reading]`, where each is described in full."""

    path: str
    """The file, folder, glob or URI to read."""
    format: str | None = None
    """The name of the format of these files."""
    encoding: Encoding | None = None
    """The encoding of these files."""
    tagset: str | None = None
    """The tagset of these files."""
    tags: TagMap | None = None
    """Your own map from word classes to the tags of these files."""
    columns: Columns | None = None
    """The order of the columns, if these are vertical files."""
    sentence_per_line: bool | None = None
    """Whether each line of raw text is one sentence."""
    text_field: FieldName | None = None
    """The field or column that holds the text."""
    document_element: str | None = None
    """The XML element that is a document."""
    skip_malformed: bool | None = None
    """Whether to skip malformed records instead of stopping."""


class Reading(Section):
    """These settings say how corpus files are read."""

    language: Annotated[str, AfterValidator(resolved)] = DEFAULT
    """The corpus's [language](languages.md): a code such as `de` or `it`, or a TOML file or folder
    of your own."""
    tagger: OutsideFile | None = None
    """The model with which the [tagger](tagger.md) tags raw text: a file written by `aanspark
    tagger train`. By default the language's own model is used."""
    format: str | None = None
    """The name of a [format](formats.md), such as `text`, `jsonl` or `vertical`. By default the
    format is detected from each file's name and content."""
    exclude: Globs = Field([])
    """Globs for files and folders to leave out, such as `*.vocab` or `train/unsup`. `--exclude`
    adds to this list."""
    encoding: Encoding = "utf-8"
    """The encoding of the files, such as `cp1252` for Windows or `latin-1` for ukWaC. It is
    never guessed."""
    check_language: bool = True
    """Leave out raw text that is in another language, and refuse a raw or tagged corpus that is
    mostly in another language. Turn this off for a dialect or an old spelling that the
    [tagger](tagger.md) hardly knows."""
    tagset: str | None = None
    """One of the [tagsets](formats.md#tagsets), such as `penn`, `stts` or `universal`. By default
    the tagset is detected from the tags."""
    tags: TagMap | None = None
    """Your own map from the classes `noun`, `propn`, `adj`, `verb` and `adv` to tags, as in `adj =
    ["ADJA", "ADJD"]`. A final `*` stands for any ending. If `tagset` is given too, this map amends
    it."""
    columns: Columns | None = None
    """The columns of a vertical file, in order. Use `word`, `tag`, and `lemma` or `lempos`; `-` for
    a column to ignore; and `index`, `head` and `relation` for dependency arcs. By default the
    columns are detected from the content."""
    sentence_per_line: bool = False
    """Treat each line of raw text as one sentence. By default the [tagger](tagger.md) finds the
    sentences, and decides at each line break whether a sentence ends there."""
    text_field: FieldName = "text"
    """The field or column that holds the text. Give a name, a path such as `article.body`, or for
    CSV and TSV the column's number, counting from 1. In XML it names an element or an attribute."""
    document_element: str | None = None
    """The XML element that is a document, such as `u` for each utterance or `div` for each
    chapter. By default it is `TEI`, or in other XML the element that repeats around the text."""
    skip_malformed: bool = False
    """Skip each malformed record or sentence and list it, instead of stopping at the first."""
    participles: bool = False
    """Count a participle that modifies a noun as an adjective, like *estimated* in *total estimated
    population*."""
    arcs: bool = False
    """Find phrases by the corpus's [dependency arcs](patterns.md#arcs) instead of by the tags of
    neighbouring words. Every file must then have arcs."""
    sample: float = Field(1.0, gt=0, le=1)
    """The share of the corpus to keep. The sample is made of sentences, or of short paragraphs in
    raw text."""
    seed: int = Field(0, ge=0)
    """The random seed for `sample`."""

    def load_language(self) -> Language:
        """Return the corpus's language, with the user's own tagger if one is set."""
        language = load_language(self.language)
        return with_tagger(language, Location.of(self.tagger)) if self.tagger else language

    def of(self, corpus: Corpus) -> "Reading":
        """Return the settings for reading one corpus: these, overridden by that entry's own."""
        if corpus.model_fields_set <= {"path"}:
            return self
        given = corpus.model_dump(exclude={"path"}, exclude_none=True)
        if "tagset" in given or "tags" in given:
            # These two work together, so a corpus that gives either inherits neither.
            given = {"tagset": None, "tags": None, **given}
        return self.model_copy(update=given)
