"""The check that every file gets before it is read: what it is, or why it cannot be read."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

from aanspark.corpus import lines, tagsets
from aanspark.corpus.formats import arcs, columns, jsonl, marks, parquet, tables
from aanspark.corpus.formats import tokens as token_tables
from aanspark.corpus.formats.lexicon import is_header
from aanspark.corpus.formats.raw import passage_end, tagger_of
from aanspark.corpus.function_words import is_in_doubt
from aanspark.corpus.heads import BNC, head_of, refuse_binary, token_lines
from aanspark.corpus.recognising import named_format, recognised
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.source import EMPTY, RAW_FORMATS, TAGGED_FORMATS, Layout, Source
from aanspark.errors import InputError
from aanspark.io.addresses import shown
from aanspark.io.archives import Member, stream_of
from aanspark.io.compression import chunks, compression_of
from aanspark.language.loading import no_tagger
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading

__all__ = ["Source", "probe"]

_CONLLU_WORD = re.compile(r" *\d+(?:\t+[^\t]+){4}")
_CONLLU_PLUS_WORD = re.compile(r" *\d+\t")
_TITLE = re.compile(r"((?:[^<\t\n]*+[\t\r]*+\n){1,10})(.*)")
_DOCUMENT_LINE = re.compile(r"""(?im)^[ "]*+(?=<)(?=.*?</?(?:text|doc)[\s>]).*""")
_SENTENCE_MARKUP = re.compile(r"(?i)\s*<s(?: [^\t]*)?>\s*")


def probe_all(
    files: list[CorpusFile], reading: Reading, language: Language | None = None
) -> list[Source | InputError]:
    """Each file's source, or why it is refused. Raises if they need a tagger and have none."""
    language = language or reading.load_language()
    found = probe_each(files, reading, language)
    sources = [source for source in found if isinstance(source, Source)]
    if sources and language.tagger_file:
        tagger_of(sources[0])  # A file that is no model for this language is refused now.
    if not language.tagger_stamp and (raw := [source for source in sources if source.is_raw]):
        paths = [*dict.fromkeys(shown(source.file.corpus.path) for source in raw)]
        raise no_tagger(
            language, f"{raw[0].file.location}: this is raw text", shlex.join(paths[:5])
        )
    return found


def probe_each(
    files: list[CorpusFile], reading: Reading, language: Language
) -> list[Source | InputError]:
    def attempt(file: CorpusFile, among_others: bool) -> Source | InputError:
        try:
            return probe(file, reading, language, among_others)
        except InputError as error:
            return error

    # The members of a compressed tar go to one thread, in their order.
    groups: dict[object, list[int]] = {}
    for number, file in enumerate(files):
        groups.setdefault(stream_of(file.location) or number, []).append(number)

    def attempt_all(among_others: bool) -> list[Source | InputError]:
        with ThreadPoolExecutor(8) as threads:
            found = threads.map(
                lambda group: [(n, attempt(files[n], among_others)) for n in group], groups.values()
            )
            by_number = dict(pair for pairs in found for pair in pairs)
        return [by_number[number] for number in range(len(files))]

    found = attempt_all(len(files) > 1)
    if len(files) > 1 and all(isinstance(source, InputError) for source in found):
        return attempt_all(False)
    return found


def probe(
    file: CorpusFile, reading: Reading, language: Language, among_others: bool = False
) -> Source:
    """Decide how to read a file from its name and its first lines, or refuse it."""
    if file.fault:
        raise InputError(file.fault)
    reading = reading.of(file.corpus)
    wanted = reading.format and reading.format.lower().replace("tsv", "csv")
    if wanted and wanted not in TAGGED_FORMATS + RAW_FORMATS:
        names = ", ".join(TAGGED_FORMATS + RAW_FORMATS)
        raise InputError(f"No format is called {reading.format!r}. Choose from {names}.")
    source = Source(
        file, reading, language, EMPTY, compression_of(file.location), among_others=among_others
    )
    start = next(chunks(file.location, source.compression, 4096), b"")
    if not start:
        return source
    named, seekable = (
        named_format(source),
        not (source.compressed or isinstance(file.location, Member)),
    )
    if (wanted or named) == "parquet" or (not wanted and start.startswith(b"PAR1\x15")):
        source = replace(source, format="parquet", splittable=seekable)
        _check_arcs(source)
        if not source.compressed:
            with parquet.open_parquet(source):
                pass
        return source
    refuse_binary(source, start)
    source, head, whole = head_of(source)
    if whole and not head.strip():
        return source
    tokens = token_lines(head, whole)
    source = recognised(source, head, whole, tokens, wanted)
    _check_arcs(source)
    plain = seekable and not source.carriage_returns
    source = replace(source, splittable=plain and lines.is_bytewise(reading.encoding))
    source = _completed(source, head, tokens, whole)
    if source.layout and reading.check_language:
        return replace(source, in_doubt=is_in_doubt(language, source.layout.tagset, head))
    return source


def _check_arcs(source: Source) -> None:
    if source.reading.arcs and (source.is_raw or source.format == "bnc"):
        raise arcs.no_arcs(source, "it is raw text" if source.is_raw else "BNC XML has only tags")


def _completed(source: Source, head: str, tokens: list[str], whole: bool) -> Source:
    """What each format needs besides its name."""
    location, reading = source.file.location, source.reading
    if source.format == "bnc":
        if not BNC.search(head):
            raise InputError(f"{location}: this is not BNC XML, for it has no <bncDoc> or <w c5>.")
        choices = tagsets.candidates(reading)
        tagset = choices[0] if len(choices) == 1 and reading.tags else tagsets.built_in()["claws5"]
        return replace(source, layout=Layout(tagset), splittable=False)
    if source.format == "tokens":
        return token_tables.with_layout(source, head, whole)
    if source.format in TAGGED_FORMATS:
        is_conllu = source.format == "conllu"
        word = _CONLLU_PLUS_WORD if columns.global_columns(head) else _CONLLU_WORD
        rows = [t for t in tokens if (word.match(t) if is_conllu else "\t" in t.strip())]
        if tokens and not rows:
            raise InputError(
                f"{location}: this is not a {source.format} file: no line has its tab-separated "
                f"columns, and the first is {tokens[0][:60]!r}. If it is raw text, "
                f"{source.remedy('format', 'text')}."
            )
        find_layout = columns.conllu_layout if is_conllu else columns.vertical_layout
        layout = find_layout(source, rows, head)
        marked = any(map(_SENTENCE_MARKUP.fullmatch, head[:4096].split("\n")))
        title = _title(head).encode(lines.block_encoding(source))
        layout = replace(layout, has_sentence_markup=marked, title_bytes=len(title))
        if layout.arcs and not (is_conllu or marked):  # A full stop may lie inside a parse.
            source = replace(source, splittable=False)
        outer = None if is_conllu else marks.outer_element(_DOCUMENT_LINE.findall(head))
        return replace(source, layout=replace(layout, outer_element=outer))
    if source.format == "jsonl":
        _check_records(source, head, whole)
    elif source.format in ("json", "csv"):
        _check_first_records(source)
        return replace(source, splittable=False)
    elif source.format == "text" and not passage_end(source).search(head.encode()):
        return replace(source, splittable=False)
    return source


def _title(head: str) -> str:
    """Lines without columns above a header line. Without a header they may be damaged tokens."""
    title = _TITLE.match(head)
    return title[1] if title and is_header(title[2].replace('"', "").split("\t")) else ""


def _check_first_records(source: Source) -> None:
    texts = jsonl.json_texts if source.format == "json" else tables.table_texts
    first = next(texts(replace(source, batch_bytes=1 << 14), 0, None))
    if first.malformed and not source.reading.skip_malformed:
        raise source.malformed(*first.malformed[0])
    if len(first.malformed) > 10 and not first.fields:
        line, reason = first.malformed[0]
        raise InputError(f"{source.file.location}: no record can be read; line {line}: {reason}.")


def _check_records(source: Source, head: str, whole: bool) -> None:
    """The first record or, where malformed ones are skipped, any of the first must be good."""
    errors = []
    if not whole and "\n" not in head.lstrip():  # The first record is longer than the head.
        data = b"".join(block.data for block in islice(lines.blocks(source), 2))
        head = data.decode(lines.block_encoding(source)).removeprefix("\ufeff")
    for number, line in enumerate(head.split("\n")[: None if whole else -1], 1):
        if line.strip():
            try:
                jsonl.parse_record(line, source.reading.text_field)
                return
            except ValueError as error:
                errors.append(f"line {number}: {error}")
                if not source.reading.skip_malformed:
                    raise source.malformed(number, str(error)) from None
    if len(errors) > 10:
        raise InputError(f"{source.file.location}: no record can be read; {errors[0]}.")
