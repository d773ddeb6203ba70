"""`Source` says how a file is to be read, and `Batch` is what reading it yields."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.errors import InputError
from aanspark.base.files.compression import Unpacking, bare_name
from aanspark.base.kernels.splitmix import GAMMA, uniform
from aanspark.corpus.documents import BatchDocuments
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.tagsets import Tagset
from aanspark.language.schema import Language
from aanspark.language.sentences import TYPE_SCHEMA, Sentences
from aanspark.settings.corpus import Reading

EMPTY = "empty"
USUAL_RATIO = 3
"""The usual ratio of the size of raw text to its compressed size."""
MOST_USUAL_RATIO = 20
"""The highest usual ratio of a text's size to its compressed size. Content beyond that is still
read, but all by one task."""


@dataclass(frozen=True)
class TableLayout:
    """The layout of a CSV or TSV file."""

    separator: str
    names: tuple[str, ...]
    header_line: int
    """The header's line number, or 0 if the file has no header."""
    columns: dict[str, int]
    """The column, from 0, that has each role: `text`, or a token's `word`, `tag` and so on."""
    quoted: bool = True

    @property
    def of_r(self) -> bool:
        """Whether the table has row names, as R writes it, so that NA is a missing value."""
        return bool(self.header_line) and not self.names[0]


@dataclass(frozen=True)
class XmlLayout:
    """Where an XML file has its documents and their text. Elements are named in lower case."""

    record: str
    """The element that is a document."""
    is_tei: bool = False
    text_path: tuple[str, ...] = ()
    """The elements that lead from a document's own to the one that holds its text."""
    text_attribute: str | None = None
    """The attribute of that element that holds the text, if its content does not."""
    fields: tuple[str, ...] = ()
    """The children that are metadata, where a document's element holds its text directly."""
    lemma_attribute: str = ""
    tag_attribute: str = ""
    """The attributes that give a word's lemma and tag, if the words are tagged."""


@dataclass(frozen=True)
class Ids:
    """The id columns that stand before each token of a vertical, as in COCA."""

    columns: int = 0
    keys: int = 0
    """How many of these columns, counting from the first, stay the same throughout a sentence."""
    of_texts: bool = False
    """Whether the first column names a document."""


@dataclass(frozen=True)
class ArcColumns:
    """The columns that hold a word's number, its head's number and their relation."""

    index: int
    head: int
    relation: int
    first: int | None = None
    """The number of each sentence's first word, if that is how the file marks sentences."""


@dataclass(frozen=True)
class Layout:
    """The layout of a tagged file. Columns count from 0, after any leading id columns."""

    tagset: Tagset
    width: int = 3
    word: int = 0
    tag: int = 1
    lemma: int | None = 2
    fine_tag: int | None = None
    """The column of a tag to store in place of the one that gives the word class."""
    lempos: bool = False
    """Whether lemmas end in a hyphen and a letter, as in `be-v`."""
    quoted: bool = False
    """Whether a spreadsheet has put fields in double quotes."""
    has_sentence_markup: bool = False
    title_bytes: int = 0
    """The size of any title above the header line."""
    outer_element: str | None = None
    """Whichever of `text` and `doc` encloses the other, if the file nests them."""
    ids: Ids | None = None
    """Set for a vertical that may mark its texts as COCA does."""
    escaped: bool = False
    """Whether tokens may hold XML escapes such as `&amp;`."""
    arcs: ArcColumns | None = None
    """Set only if the settings ask for dependency arcs."""

    @property
    def columns_used(self) -> int:
        """The number of leading columns that must be read."""
        return 1 + max(self.word, self.tag, self.lemma or 0, self.fine_tag or 0, *self._arc_names)

    @property
    def _arc_names(self) -> dict[Any, str]:
        arcs = self.arcs
        return {arcs.index: "index", arcs.head: "head", arcs.relation: "relation"} if arcs else {}

    def column_names(self) -> list[str]:
        """Return the role of each column, with `-` for those that are not used."""
        names = {self.fine_tag: "fine tag", self.word: "word", self.tag: "tag"}
        names |= self._arc_names
        names[self.lemma] = "lempos" if self.lempos else "lemma"
        roles = [names.get(column, "-") for column in range(max(self.width, self.columns_used))]
        return ["id"] * (self.ids.columns if self.ids else 0) + roles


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
    """Whether the file holds text that has yet to be tagged."""
    has_text_field: bool = False
    layout: Layout | None = None
    table: TableLayout | None = None
    xml: XmlLayout | None = None
    carriage_returns: bool = False
    """Whether lines end in a carriage return alone."""
    splittable: bool = False
    """Whether several tasks can each read a byte range of the file."""
    reads_from_start: bool = False
    """Whether the reader of a range must pass over all before it, so that few tasks should."""
    batch_bytes: int | None = None
    """A batch size below the reader's usual one, for callers that want a first batch soon."""
    among_others: bool = False
    """Whether other files are readable as the settings stand. Errors must then not advise changing
    the settings for all files."""
    in_doubt: bool = False
    """Whether the file is tagged, and a quick look at its start suggests another language."""
    unpacking: Unpacking | None = None
    """A decompressor that a task shares among its ranges of this file, to decompress it only
    once."""

    @property
    def compressed(self) -> bool:
        return self.compression is not None

    @property
    def extent(self) -> int:
        """The length within which ranges are planned. A range that reaches it goes on to the end.

        For a compressed file this is a generous guess, as the length of its content is not known.
        """
        if not (self.compressed and self.splittable):
            return self.file.size
        return self.file.size * (USUAL_RATIO if self.reads_from_start else MOST_USUAL_RATIO)

    @property
    def sample_key(self) -> str:
        """The seed of this file's sample, which stays the same if the file is moved or
        compressed."""
        return f"{self.reading.seed}/{self.file.namesakes}/{bare_name(self.file.location.name)}"

    def in_sample(self, positions: Positions) -> Flags:
        """Return whether the random sample holds the text that starts at each position.

        Each draw is the SplitMix64 generator's output for that position in the file. The sample
        therefore depends neither on the text nor on how the file is cut into pieces.
        """
        seed = hashlib.blake2b(self.sample_key.encode(), digest_size=8).digest()
        states = positions.astype(np.uint64) * GAMMA + np.uint64(int.from_bytes(seed, "little"))
        return uniform(states) < self.reading.sample

    def describe(self) -> dict[str, Any]:
        """Return everything apart from the file's bytes that affects what is read."""
        reading = self.reading
        facts: dict[str, Any] = {"format": self.format, "compression": self.compression}
        facts |= reading.model_dump(include={"encoding", "skip_malformed", "participles", "sample"})
        if reading.arcs:
            facts["arcs"] = True
        if reading.sample < 1:
            facts["sample_key"] = self.sample_key
        if self.layout:
            facts["tagset"] = self.layout.tagset.describe()
            if self.format not in ("bnc", "tagged-xml"):
                facts["columns"] = self.layout.column_names()
        if self.table:
            facts["table"] = asdict(self.table)
        if self.xml:
            facts["xml"] = asdict(self.xml)
        if self.is_raw:
            facts["sentence_per_line"] = reading.sentence_per_line
            facts["check_language"] = reading.check_language
            if self.has_text_field:
                facts["text_field"] = reading.text_field
        return facts

    def is_read_like(self, other: "Source") -> bool:
        """Return True only if both have the same `describe`. It is far quicker than that."""
        if self.reading is not other.reading or self.reading.sample < 1:
            return False
        mine = self.format, self.compression, self.layout, self.table, self.xml
        return mine == (other.format, other.compression, other.layout, other.table, other.xml)

    def remedy(self, setting: str, value: str) -> str:
        """Return advice on how to have this file read with another `format` or `encoding`."""
        if not self.among_others:
            return f"give --{setting} {value}"
        path = json.dumps(str(self.file.location), ensure_ascii=False)
        convert = "save this file as UTF-8, or " if setting == "encoding" else ""
        return (
            f"{convert}list the corpus in the settings file and give this file a [[corpora]] entry "
            f'of its own: path = {path}, {setting} = "{value}"'
        )

    def malformed(self, line: int, reason: str) -> InputError:
        """Return the error for a malformed record."""
        unit = "row" if self.format in ("parquet", "arrow") else "line"
        remedy = "Or skip" if "reading.text_field" in reason else "Mend it, or skip"
        return InputError(
            f"{self.file.location}, {unit} {line}: {reason}. {remedy} and list such "
            "records with --set reading.skip_malformed=true."
        )


@dataclass
class Remarks:
    """A record of what was cleaned in some raw text, or left out of it."""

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
    """Some consecutive sentences of a file, with their documents and what was skipped among
    them."""

    sentences: Sentences
    malformed: list[tuple[int, str]] = field(default_factory=list)
    """The line and the reason of each record that was skipped."""
    lines_read: int = 0
    """The number of lines that this call of `read` has consumed so far."""
    documents: BatchDocuments = field(default_factory=BatchDocuments.none)
    remarks: Remarks = field(default_factory=Remarks)


def no_sentences() -> Sentences:
    types = TYPE_SCHEMA.empty_table()
    return Sentences(types, np.empty(0, np.int32), np.zeros(1, np.int64), np.empty(0, np.int64))
