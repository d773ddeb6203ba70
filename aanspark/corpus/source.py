"""What is known of a file before it is read, and what reading it yields."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from aanspark.base.errors import InputError
from aanspark.base.files.compression import bare_name
from aanspark.base.files.unpacking import Unpacking
from aanspark.corpus.documents import Documents
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.tagsets import Tagset
from aanspark.language.schema import Language
from aanspark.language.sentences import TYPE_SCHEMA, Sentences
from aanspark.settings.corpus import Reading

EMPTY = "empty"
MOST_USUAL_RATIO = 20
"""Of a text's size to its compressed size. What lies beyond is read too, but by one task."""


@dataclass(frozen=True)
class Table:
    """How a CSV or TSV file is laid out."""

    separator: str
    names: tuple[str, ...]
    header_line: int
    """0 if it has no header."""
    columns: dict[str, int]
    """Where the `text` is, or a token's `word`, `tag` and the like, from 0."""
    quoted: bool = True


@dataclass(frozen=True)
class Ids:
    """The columns that stand before a vertical's tokens."""

    columns: int = 0
    keys: int = 0
    """How many of them, from the first, stay the same throughout a sentence."""
    of_texts: bool = False
    """The first names a document."""


@dataclass(frozen=True)
class ArcColumns:
    index: int
    head: int
    relation: int
    first: int | None = None
    """The index at which a sentence starts, if that is how the file marks them."""


@dataclass(frozen=True)
class Layout:
    """Which column of a tagged file holds what, from 0. Leading id columns are not counted."""

    tagset: Tagset
    width: int = 3
    word: int = 0
    tag: int = 1
    lemma: int | None = 2
    fine_tag: int | None = None
    """A tag to store in place of the one that gives the word class."""
    lempos: bool = False
    """Lemmas end in a hyphen and a letter, as in `be-v`."""
    quoted: bool = False
    """A spreadsheet has put fields in double quotes."""
    has_sentence_markup: bool = False
    title_bytes: int = 0
    """The size of any title above the header line."""
    outer_element: str | None = None
    """`text` or `doc`, where one stands around the other."""
    ids: Ids | None = None
    """For a vertical that may mark its texts as COCA does."""
    escaped: bool = False
    """Tokens may hold XML's escapes."""
    arcs: ArcColumns | None = None
    """Only where they are to be read."""

    @property
    def columns_used(self) -> int:
        return 1 + max(self.word, self.tag, self.lemma or 0, self.fine_tag or 0, *self._arc_names)

    @property
    def _arc_names(self) -> dict[Any, str]:
        arcs = self.arcs
        return {arcs.index: "index", arcs.head: "head", arcs.relation: "relation"} if arcs else {}

    def column_names(self) -> list[str]:
        names = {self.fine_tag: "fine tag", self.word: "word", self.tag: "tag"}
        names |= self._arc_names
        names[self.lemma] = "lempos" if self.lempos else "lemma"
        own = [names.get(column, "-") for column in range(max(self.width, self.columns_used))]
        return ["id"] * (self.ids.columns if self.ids else 0) + own


@dataclass(frozen=True)
class Source:
    """A corpus file, with all that was decided about how to read it."""

    file: CorpusFile
    reading: Reading
    """The settings in force for this file."""
    language: Language
    format: str
    compression: str | None = None
    is_raw: bool = False
    """Its format holds text that has yet to be tagged."""
    has_text_field: bool = False
    layout: Layout | None = None
    table: Table | None = None
    carriage_returns: bool = False
    """Lines end in a carriage return alone."""
    splittable: bool = False
    batch_bytes: int | None = None
    """Asks for batches smaller than the reader would choose, to get a first one soon."""
    among_others: bool = False
    """Other files are read well as the settings stand, so a remedy must not change those."""
    in_doubt: bool = False
    """It is tagged, and at a glance its start is in another language."""
    unpacking: Unpacking | None = None
    """Spares a task that reads several ranges of a compressed file from unpacking it for each."""

    @property
    def compressed(self) -> bool:
        return self.compression is not None

    @property
    def extent(self) -> int:
        """Ranges of its content lie within this, and one that reaches it goes on to the end. How
        long a compressed file's content is, nobody knows beforehand."""
        return self.file.size * (MOST_USUAL_RATIO if self.compressed and self.splittable else 1)

    @property
    def sample_key(self) -> str:
        """Each file has its own sample, which stays the same when it is moved or compressed."""
        return f"{self.reading.seed}/{self.file.namesakes}/{bare_name(self.file.location.name)}"

    def describe(self) -> dict[str, Any]:
        """Everything besides the file's bytes that affects what is read."""
        reading = self.reading
        facts: dict[str, Any] = {"format": self.format, "compression": self.compression}
        facts |= reading.model_dump(include={"encoding", "skip_malformed", "participles", "sample"})
        if reading.arcs:
            facts["arcs"] = True
        if reading.sample < 1:
            facts["sample_key"] = self.sample_key
        if self.layout:
            facts["tagset"] = self.layout.tagset.describe()
            if self.format != "bnc":
                facts["columns"] = self.layout.column_names()
        if self.table:
            facts["table"] = asdict(self.table)
        if self.is_raw:
            facts["sentence_per_line"] = reading.sentence_per_line
            facts["check_language"] = reading.check_language
            if self.has_text_field:
                facts["text_field"] = reading.text_field
        return facts

    def remedy(self, setting: str, value: str) -> str:
        """How to have this file read with another `format` or `encoding`."""
        if not self.among_others:
            return f"give --{setting} {value}"
        path = json.dumps(str(self.file.location), ensure_ascii=False)
        convert = "save this file as UTF-8, or " * (setting == "encoding")
        return (
            f"{convert}list the corpus in the settings file and give this file a [[corpora]] entry "
            f'of its own: path = {path}, {setting} = "{value}"'
        )

    def malformed(self, line: int, reason: str) -> InputError:
        unit = "row" if self.format == "parquet" else "line"
        remedy = "Or skip" if "reading.text_field" in reason else "Mend it, or skip"
        return InputError(
            f"{self.file.location}, {unit} {line}: {reason}. {remedy} and list such "
            "records with --set reading.skip_malformed=true."
        )


@dataclass
class Remarks:
    """What was cleaned in some raw text, or left out of it."""

    cleaned: Counter[str] = field(default_factory=Counter)
    foreign: list[tuple[int, bool]] = field(default_factory=list)
    """The first line of each text in another language, and whether that is a whole document."""
    language: Counter[str] = field(default_factory=Counter)
    """The sums of `foreign.weighed`."""

    def add(self, other: "Remarks") -> None:
        self.cleaned.update(other.cleaned)
        self.foreign += other.foreign
        self.language.update(other.language)


@dataclass(frozen=True)
class Batch:
    sentences: Sentences
    malformed: list[tuple[int, str]] = field(default_factory=list)
    """The line and the reason of each record that was skipped."""
    lines_read: int = 0
    """Lines consumed so far by this call of `read`."""
    documents: Documents = field(default_factory=Documents.none)
    remarks: Remarks = field(default_factory=Remarks)


def no_sentences() -> Sentences:
    types = TYPE_SCHEMA.empty_table()
    return Sentences(types, np.empty(0, np.int32), np.zeros(1, np.int64), np.empty(0, np.int64))
