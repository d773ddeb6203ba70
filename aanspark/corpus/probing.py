"""The check that every file gets before it is read: what it is, or why it cannot be read."""

import codecs
import io
import posixpath
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from aanspark.corpus import lines, tagsets
from aanspark.corpus.formats import columns, jsonl, marks, parquet
from aanspark.corpus.formats.lexicon import is_header
from aanspark.corpus.formats.raw import passage_end
from aanspark.corpus.listing import CorpusFile
from aanspark.corpus.source import EMPTY, RAW_FORMATS, TAGGED_FORMATS, Layout, Source
from aanspark.errors import InputError
from aanspark.io.compression import bare_name, chunks, compression_of, is_compressed
from aanspark.language.loading import load_language
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading

__all__ = ["Source", "probe"]

_HEAD_BYTES = 1 << 16
_TOKENS_SEEN = 250

_SUFFIXES = {
    **dict.fromkeys((".vert", ".vrt", ".vertical", ".tt"), "vertical"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    ".conllu": "conllu",
    ".parquet": "parquet",
}
_OTHER_FILES = {
    "a ZIP archive or an office document. Unpack it, or save it as plain text": rb"PK\x03\x04",
    "a tar archive. Unpack it": rb"(?s).{257}ustar[\0 ]",
    "a PDF or RTF document. Save it as plain text": rb"%PDF-|\{\\rtf",
    "a Git LFS pointer. Fetch the file itself with git lfs pull": rb"version https://git-lfs",
}
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8": (codecs.BOM_UTF8,),
}
_NOT_A_TOKEN = re.compile(r'[\s"]*+(?:<[^\t]*>|<[^<>]*=[^<]*>|#[^\t]*|)[\s"]*+')
_CONLLU_WORD = re.compile(r" *\d+(?:\t+[^\t]+){4}")
_CONLLU_LINE = re.compile(r" *\d+(?:[-.]\d+)?\t(?:[^\t]*\t){8}")
_BNC = re.compile(r"<bncDoc[\s>]|<w\s[^<>]*\bc5\s*=")
_XML_START = re.compile(r"[\s\xef\xbb\xbf]*<")
_MARKUP = re.compile(r"(?i)\s*<(?:\?xml|!doctype|html)|\s*<[a-z](?:[^<>]*=|[^<>]*>(?s:.*?)</\w+>)")
_TAG = re.compile(r'[ "]*[A-Z]{2}[A-Z\d$-]{0,6}[ "]*')
_TITLE = re.compile(r"((?:[^<\t\n]*+[\t\r]*+\n){1,10})(.*)")
_DOCUMENT_LINE = re.compile(r"""(?im)^[ "]*+(?=<)(?=.*?</?(?:text|doc)[\s>]).*""")
_SENTENCE_MARKUP = re.compile(r"(?i)\s*<s(?: [^\t]*)?>\s*")


def probe_all(files: list[CorpusFile], reading: Reading) -> list[Source | InputError]:
    """Each file's source, or why it is refused."""

    language = load_language(reading.language)

    def attempt(file: CorpusFile, among_others: bool = len(files) > 1) -> Source | InputError:
        try:
            return _with_a_tagger(probe(file, reading, language, among_others))
        except InputError as error:
            return error

    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(attempt, files))
        if len(files) > 1 and all(isinstance(source, InputError) for source in found):
            return list(threads.map(partial(attempt, among_others=False), files))
    return found


def _with_a_tagger(source: Source) -> Source:
    if source.is_raw and not source.language.tagger_stamp:
        raise InputError(
            f"{source.file.location}: this is raw text, and {source.language.name} has no tagger. "
            "Tag it first, and give the vertical or CoNLL-U files."
        )
    return source


def probe(
    file: CorpusFile, reading: Reading, language: Language, among_others: bool = False
) -> Source:
    """Decide how to read a file from its name and its first lines, or refuse it."""
    reading = reading.of(file.corpus)
    wanted = reading.format and reading.format.lower()
    if wanted and wanted not in TAGGED_FORMATS + RAW_FORMATS:
        names = ", ".join(TAGGED_FORMATS + RAW_FORMATS)
        raise InputError(f"No format is called {reading.format!r}. Choose from {names}.")
    source = Source(
        file, reading, language, EMPTY, compression_of(file.location), among_others=among_others
    )
    start = next(chunks(file.location, source.compression, 4096), b"")
    if not start:
        return source
    named = _SUFFIXES.get(posixpath.splitext(bare_name(file.location.name))[1].lower())
    if (wanted or named) == "parquet" or (not wanted and start.startswith(b"PAR1\x15")):
        source = replace(source, format="parquet", splittable=not source.compressed)
        if not source.compressed:
            with parquet.open_parquet(source):
                pass
        return source
    _refuse_binary(source, start)
    source, head, whole = _head(source)
    if whole and not head.strip():
        return source
    tokens = _token_lines(head, whole)
    source = replace(source, format=wanted or _format(source, head, tokens, named))
    plain = not (source.compressed or source.carriage_returns)
    source = replace(source, splittable=plain and lines.is_bytewise(reading.encoding))
    return _completed(source, head, tokens, whole)


def _refuse_binary(source: Source, start: bytes) -> None:
    location, encoding = source.file.location, codecs.lookup(source.reading.encoding).name
    for description, signature in _OTHER_FILES.items():
        if re.match(signature, start):
            raise InputError(f"{location}: this is {description}.")
    if is_compressed(start):
        raise InputError(f"{location}: the file is compressed twice. Decompress it once.")
    marked = next((name for name, bom in _BYTE_ORDER_MARKS.items() if start.startswith(bom)), None)
    if marked and not encoding.startswith(marked):
        raise InputError(
            f"{location}: the file starts with the byte order mark of {marked.upper()}, but is "
            f"being read as {source.reading.encoding}. To read it, "
            f"{source.remedy('encoding', marked)}."
        )
    controls = len(start) - len(start.translate(None, bytes([*range(9), *range(14, 26)])))
    if lines.is_bytewise(encoding) and controls > max(1, len(start) // 100):
        raise InputError(
            f"{location}: this is a binary file, not text. Move it out of the corpus or, if it is "
            f"UTF-16 text, {source.remedy('encoding', 'utf-16-le')}."
        )


def _head(source: Source) -> tuple[Source, str, bool]:
    """The first lines, enough to hold some tokens, and whether they are the whole file."""
    data, head, whole = b"", "", True
    for chunk in lines.content(source, size=_HEAD_BYTES):
        data += chunk
        if len(data) < _HEAD_BYTES:
            continue
        head = data.decode("latin-1")
        if _is_bnc(head):
            whole = False
            break
        if len(data) > 16 * _HEAD_BYTES or len(_token_lines(head, False, 20)) >= 20:
            whole = False
            break
        if not head.lstrip("\xef\xbb\xbf \t\r\n").startswith(("<", "#")) and head.strip():
            whole = False
            break
    if not whole:  # Leave out a character that may have been cut.
        data = data.rstrip(bytes(range(128, 256)))
    if b"\r" in data and b"\n" not in data.rstrip():
        source, data = replace(source, carriage_returns=True), data.replace(b"\r", b"\n")
    lines.check_encoding(source, data, 0)
    head = data.decode(lines.block_encoding(source))
    # Spaces in place of a byte order mark keep every other byte where it is.
    return source, head.replace("\ufeff", "   ", head.startswith("\ufeff")), whole


def _token_lines(head: str, whole: bool, limit: int = _TOKENS_SEEN) -> list[str]:
    """The first lines that are not blank, markup or comments."""
    found: list[str] = []
    in_comment = False
    for line in io.StringIO(head, newline="\n"):
        if found and not whole and not line.endswith("\n"):
            break
        line = line.removesuffix("\n")
        if in_comment or (line.lstrip().startswith("<!--") and "\t" not in line.strip()):
            in_comment = "-->" not in line
        elif line[:1].isalnum() or not _NOT_A_TOKEN.fullmatch(line[:1000] + line[1000:][-2:]):
            found.append(line.rstrip("\r")[:1000])
            if len(found) == limit:
                break
    return found


def _is_bnc(head: str) -> bool:
    return bool(_XML_START.match(head) and _BNC.search(head))


def _format(source: Source, head: str, tokens: list[str], named: str | None) -> str:
    if _is_bnc(head) and not _are_columns(tokens):
        return "bnc"
    if 2 * sum(bool(_CONLLU_LINE.match(line)) for line in tokens) > len(tokens):
        return "conllu"
    if re.match(r'\s*\[\s*\{\s*"', head):
        raise InputError(
            f"{source.file.location}: this is one JSON array, not JSON Lines. "
            "Write an object on each line, as `jq -c '.[]'` does."
        )
    if named == "jsonl" or re.match(r'\s*\{\s*"[^"\n]*"\s*:', head):
        return "jsonl"
    if named == "conllu" or _are_columns(tokens):
        return named or "vertical"
    _refuse_lookalikes(source, tokens)
    only_markup = not tokens and not re.sub(r"<[^<>]*>|\s", "", head)
    if named or only_markup:
        return named or "vertical"
    suffix = posixpath.splitext(bare_name(source.file.location.name))[1].lower()
    if suffix in (".csv", ".tsv", ".xml", ".html", ".htm") or _MARKUP.match(head):
        raise InputError(
            f"{source.file.location}: this looks like a table, XML or HTML, but is neither a "
            "vertical file nor BNC XML. Save its text as plain text or JSON Lines or, to read all "
            f"of it as raw text, markup included, {source.remedy('format', 'text')}."
        )
    return "text"


def _are_columns(tokens: list[str]) -> bool:
    """Prose may hold tabs too, but then has more than a word or two between them."""
    rows = [line.strip().split("\t") for line in tokens]
    short = sum(len(row) > 1 and sum(field.count(" ") for field in row[:3]) < 4 for row in rows)
    return 2 * short >= len(rows) > 0


def _has_tag_column(rows: list[list[str]]) -> bool:
    """Whether most rows are of one width, with a column of capitals beside one of words."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if count < max(4, 0.7 * len(rows)) or not 2 <= width <= 11:
        return False
    found = zip(*(row for row in rows if len(row) == width), strict=True)
    tags = [[value for value in column if _TAG.fullmatch(value)] for column in found]
    is_tags = [2 * len(values) > count and len(set(values)) > 2 for values in tags]
    return any(is_tags[1:]) and not is_tags[0]


def _refuse_lookalikes(source: Source, tokens: list[str]) -> None:
    """Tagged text that we cannot read must not be tagged again, its tags taken for words."""
    location, choices = source.file.location, tagsets.candidates(source.reading)
    tokens = tokens[:100]
    for name, separator in (("spaces", None), ("commas", ","), ("semicolons", ";"), ("bars", "|")):
        if _has_tag_column([line.split(separator, 11) for line in tokens]):
            raise InputError(
                f"{location}: this looks like a tagged file with {name} between its columns, which "
                "a token may hold too. Save it with tabs or, if it is raw text, "
                f"{source.remedy('format', 'text')}."
            )
    words = " ".join(tokens).split(maxsplit=200)[:200]
    rows = [re.split(r"[/_](?=[^/_a-z]+$)", word) for word in words]
    if len(rows) > 2 and (_has_tag_column(rows) or columns.find_tags(rows, [1], choices)):
        raise InputError(
            f"{location}: this text has a tag on each word, as in {words[0][:40]!r}. Save it with "
            "a word, a tab and its tag on each line or, to read it as raw text, "
            f"{source.remedy('format', 'text')}."
        )


def _completed(source: Source, head: str, tokens: list[str], whole: bool) -> Source:
    """What each format needs besides its name."""
    location, reading = source.file.location, source.reading
    if source.format == "bnc":
        if not _BNC.search(head):
            raise InputError(f"{location}: this is not BNC XML, for it has no <bncDoc> or <w c5>.")
        choices = tagsets.candidates(reading)
        tagset = choices[0] if len(choices) == 1 and reading.tags else tagsets.built_in()["claws5"]
        return replace(source, layout=Layout(tagset), splittable=False)
    if source.format in TAGGED_FORMATS:
        is_conllu = source.format == "conllu"
        rows = [t for t in tokens if (_CONLLU_WORD.match(t) if is_conllu else "\t" in t.strip())]
        if tokens and not rows:
            raise InputError(
                f"{location}: this is not a {source.format} file: no line has its tab-separated "
                f"columns, and the first is {tokens[0][:60]!r}. If it is raw text, "
                f"{source.remedy('format', 'text')}."
            )
        find_layout = columns.conllu_layout if is_conllu else columns.vertical_layout
        layout = find_layout(source, rows)
        marked = any(map(_SENTENCE_MARKUP.fullmatch, head[:4096].split("\n")))
        title = _title(head).encode(lines.block_encoding(source))
        layout = replace(layout, has_sentence_markup=marked, title_bytes=len(title))
        outer = None if is_conllu else marks.outer_element(_DOCUMENT_LINE.findall(head))
        return replace(source, layout=replace(layout, outer_element=outer))
    if source.format == "jsonl":
        _check_records(source, head, whole)
    elif not passage_end(source).search(head.encode()):
        return replace(source, splittable=False)
    return source


def _title(head: str) -> str:
    """Lines without columns above a header line. Without a header they may be damaged tokens."""
    title = _TITLE.match(head)
    return title[1] if title and is_header(title[2].replace('"', "").split("\t")) else ""


def _check_records(source: Source, head: str, whole: bool) -> None:
    """The first record or, where malformed ones are skipped, any of the first must be good."""
    errors = []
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
