"""Settings that say what the corpus is and how it is read."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from aanspark.base.files.storage import Location
from aanspark.language.loading import DEFAULT, load_language, resolved, with_tagger
from aanspark.language.schema import Language
from aanspark.language.sentences import WordClass
from aanspark.settings.section import Names, OutsideFile, Section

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


Columns = Annotated[Names, AfterValidator(_check_columns)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]
Globs = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
FieldName = Annotated[str, BeforeValidator(lambda v: str(v) if type(v) is int else v)]
TagMap = dict[WordClass, Names]


class Corpus(Section):
    """One `[[corpora]]` entry. What it leaves out is taken from `[reading]`."""

    path: str
    """A file, folder, glob or URI."""
    format: str | None = None
    """The name of its format."""
    encoding: Encoding | None = None
    """Its encoding."""
    tagset: str | None = None
    """Its tagset."""
    tags: TagMap | None = None
    """Its own tag map."""
    columns: Columns | None = None
    """The order of its columns."""
    sentence_per_line: bool | None = None
    """Whether each line of its raw text is one sentence."""
    text_field: FieldName | None = None
    """The field or column that holds its text."""
    skip_malformed: bool | None = None
    """Whether its malformed records are skipped."""


class Reading(Section):
    """How corpus files are read."""

    language: Annotated[str, AfterValidator(resolved)] = DEFAULT
    """The corpus's [language](languages.md): a code such as `de` or `it`, or a TOML file or folder
    of your own."""
    tagger: OutsideFile | None = None
    """The [tagger](tagger.md)'s model for raw text, as `aanspark tagger train` writes it. By
    default it is the language's own."""
    format: str | None = None
    """The name of a [format](formats.md), such as `text`, `jsonl` or `vertical`. By default it is
    told from each file's name and content."""
    exclude: Globs = Field([])
    """Globs for files and folders to leave out, such as `*.vocab` or `train/unsup`. `--exclude`
    adds to them."""
    encoding: Encoding = "utf-8"
    """The encoding of the files, such as `cp1252` for Windows or `latin-1` for ukWaC. It is
    never guessed."""
    check_language: bool = True
    """Leave out raw text in another language, and refuse a corpus, raw or tagged, that is mostly
    such. Turn it off for a dialect or an old spelling that the [tagger](tagger.md) hardly knows."""
    tagset: str | None = None
    """One of the [tagsets](formats.md#tagsets), such as `penn`, `stts` or `universal`. By default
    the tags tell which."""
    tags: TagMap | None = None
    """Your own tag map: the tags of `noun`, `propn`, `adj`, `verb` and `adv`, as in
    `adj = ["ADJA", "ADJD"]`. A final `*` stands for any ending. It amends `tagset`, if given."""
    columns: Columns | None = None
    """The columns of a vertical file, in order: `word`, `tag`, `lemma` or `lempos`, `-` for one
    to pass over, and for arcs `index`, `head` and `relation`. By default the content tells."""
    sentence_per_line: bool = False
    """Each line of raw text is one sentence. By default the [tagger](tagger.md) finds the
    sentences, and decides at each line end whether one ends there."""
    text_field: FieldName = "text"
    """The field or column that holds the text: a name, a path such as `article.body`, or in CSV and
    TSV a column's number, from 1."""
    skip_malformed: bool = False
    """Skip each malformed record or sentence and list it, instead of stopping at the first."""
    participles: bool = False
    """Count a participle that modifies a noun as an adjective: *total estimated population*."""
    arcs: bool = False
    """Take phrases from the corpus's [dependency arcs](patterns.md#arcs), and not from neighbouring
    tags. Every file must have them."""
    sample: float = Field(1.0, gt=0, le=1)
    """The share of the corpus to keep: sentences, or short paragraphs of raw text."""
    seed: int = Field(0, ge=0)
    """Seeds the sample."""

    def load_language(self) -> Language:
        """With the tagger that these settings name."""
        language = load_language(self.language)
        return with_tagger(language, Location.of(self.tagger)) if self.tagger else language

    def of(self, corpus: Corpus) -> "Reading":
        """These settings, with those that the corpus gives in their place."""
        given = corpus.model_dump(exclude={"path"}, exclude_none=True)
        if "tagset" in given or "tags" in given:
            given = {"tagset": None, "tags": None, **given}
        return self.model_copy(update=given)
