"""Read the start of a file, its *head*, from which its format and layout are recognised."""

import codecs
import io
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace

from isal import isal_zlib

from aanspark.base.errors import InputError
from aanspark.base.files.compression import chunks, is_compressed
from aanspark.corpus import lines
from aanspark.corpus.formats.xml_parsing import PROLOG
from aanspark.corpus.source import Source

FIRST_BYTES = 1 << 16
"""How much of a file is read to begin with. Only markup may need more."""
_TOKENS_SEEN = 250

_OTHER_FILES = {
    "an office document, or an archive that is inside another or is not named .zip or .tar. "
    "Unpack it, or save it as plain text": rb"PK\x03\x04|.{257}ustar[\0 ]",
    "a RAR or 7z archive. Unpack it, or pack it as ZIP or tar": rb"Rar!\x1a\x07|7z\xbc\xaf",
    "a PDF or RTF document. Save it as plain text": rb"%PDF-|\{\\rtf",
    "a Git LFS pointer. Fetch the file itself with git lfs pull": rb"version https://git-lfs",
}
_OTHER_SIGNATURES = re.compile(b"|".join(b"(%s)" % s for s in _OTHER_FILES.values()), re.DOTALL)
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8": (codecs.BOM_UTF8,),
}
_NOT_A_TOKEN = re.compile(r'[\s"]*+(?:<[^\t]*>|<[^<>]*=[^<]*>|#[^\t]*|)[\s"]*+')
BNC = re.compile(r"<bncDoc[\s>]|<w\s[^<>]*\bc5\s*=")
_XML_START = re.compile(r"[\s\xef\xbb\xbf]*<")
TEI = re.compile(rf"(?i){PROLOG}<(?:\w+:)?(?:TEI|teiCorpus|TEI\.2)[\s>]")
HTML = re.compile(rf"(?i)(?:\s*<!--(?s:.*?)-->)*+\s*<!doctype\s+html|{PROLOG}<(?:html|head>\s*<)")
_DECLARED_ENCODING = re.compile(
    rb"""(?is)\s*<(?:\?xml[^>]*encoding|[!h].{0,4000}?<meta[^>]*charset)\s*=\s*["']?([\w-]+)"""
)
_CONTROLS = bytes([*range(9), *range(14, 26)])


def with_declared_encoding(source: Source, start: bytes) -> Source:
    """Follow the encoding that XML or HTML declares, unless the user gave one.

    A file whose start is plainly UTF-8 has been converted since, and its declaration is ignored.
    """
    declared = source.reading.encoding == "utf-8" and _DECLARED_ENCODING.match(start)
    if not declared:
        return source
    with suppress(UnicodeError):
        if not codecs.getincrementaldecoder("utf-8")().decode(start).isascii():
            return source
    try:
        name = codecs.lookup(declared[1].decode()).name
        is_usable = "<a>".encode(name) == b"<a>" and name != "ascii"
    except (LookupError, ValueError):
        return source
    name = "cp1252" if name == "iso8859-1" else name  # As browsers read it.
    reading = source.reading.model_copy(update={"encoding": name})
    return replace(source, reading=reading) if is_usable else source


def refuse_binary(source: Source, start: bytes) -> None:
    """Raise `InputError` if a file's first bytes show that it is not text in the stated
    encoding."""
    start = start[:4096]
    location, encoding = source.file.location, codecs.lookup(source.reading.encoding).name
    if other := _OTHER_SIGNATURES.match(start):
        raise InputError(f"{location}: this is {[*_OTHER_FILES][(other.lastindex or 1) - 1]}.")
    if is_compressed(start):
        raise InputError(f"{location}: the file is compressed twice. Decompress it once.")
    marked = start[:1] in b"\0\xef\xfe\xff" and next(
        (name for name, bom in _BYTE_ORDER_MARKS.items() if start.startswith(bom)), None
    )
    if marked and not encoding.startswith(marked):
        raise InputError(
            f"{location}: the file starts with the byte order mark of {marked.upper()}, but is "
            f"being read as {source.reading.encoding}. To read it, "
            f"{source.remedy('encoding', marked)}."
        )
    controls = len(start) - len(start.translate(None, _CONTROLS))
    if lines.is_bytewise(encoding) and controls > max(1, len(start) // 100):
        raise InputError(
            f"{location}: this is a binary file, not text. Move it out of the corpus or, if it is "
            f"UTF-16 text, {source.remedy('encoding', 'utf-16-le')}."
        )


def head_of(source: Source, start: bytes) -> tuple[Source, str, bool]:
    """Return the source, the file's head, and whether the head is the whole file.

    `start` is up to `FIRST_BYTES` of the file's content. The head is long enough to hold some
    tokens. The source is updated if lines end in a carriage return alone.
    """
    data, head_is_all = start, len(start) < FIRST_BYTES
    if not lines.is_bytewise(source.reading.encoding) or not (head_is_all or _is_enough(start)):
        data, head_is_all, wanted = b"", True, FIRST_BYTES
        for chunk in lines.content(source, size=FIRST_BYTES):
            data += chunk
            if len(data) >= wanted:
                if len(data) >= 16 * FIRST_BYTES or _is_enough(data):
                    head_is_all = False
                    break
                wanted *= 4
    if source.compressed and not head_is_all and 30 * len(isal_zlib.compress(data)) < len(data):
        # Such a repetitive start may be a decompression bomb. Reading the rest refuses one early.
        deque(chunks(source.file.location, source.compression, 1 << 20), 0)
    if not head_is_all:  # Leave out a character that may have been cut.
        data = data.rstrip(bytes(range(128, 256)))
    if b"\r" in data and b"\n" not in data.rstrip():
        source, data = replace(source, carriage_returns=True), data.replace(b"\r", b"\n")
    lines.check_encoding(source, data, 0)
    head = data.decode(lines.block_encoding(source))
    # Spaces in place of a byte order mark keep every other byte where it is.
    return source, head.replace("\ufeff", "   ", head.startswith("\ufeff")), head_is_all


def _is_enough(data: bytes) -> bool:
    """Return whether a file's start reaches past the markup and comments before any tokens."""
    head = data.decode("latin-1").lstrip("\xef\xbb\xbf \t\r\n")
    if head and not head.startswith(("<", "#")):
        return True
    return (
        bool(TEI.match(head) or HTML.match(head) or is_bnc(head))
        or len(token_lines(head, False, 20)) >= 20
    )


def token_lines(head: str, head_is_all: bool, limit: int = _TOKENS_SEEN) -> list[str]:
    """Return the first lines that are not blank, markup or comments, cut to 1,000 characters."""
    tokens: list[str] = []
    in_comment = False
    for line in io.StringIO(head, newline="\n"):
        if tokens and not head_is_all and not line.endswith("\n"):
            break
        line = line.removesuffix("\n")
        if in_comment or (line.lstrip().startswith("<!--") and "\t" not in line.strip()):
            in_comment = "-->" not in line
        elif line[:1].isalnum() or not _NOT_A_TOKEN.fullmatch(line[:1000] + line[1000:][-2:]):
            tokens.append(line.rstrip("\r")[:1000])
            if len(tokens) == limit:
                break
    return tokens


def is_bnc(head: str) -> bool:
    return bool(_XML_START.match(head) and BNC.search(head))
