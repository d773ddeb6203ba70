"""Read the start of a file, its *head*, from which its format and layout are recognised."""

import codecs
import io
import re
from collections import deque
from dataclasses import replace

from isal import isal_zlib

from aanspark.base.errors import InputError
from aanspark.base.files.compression import chunks, is_compressed
from aanspark.corpus import lines
from aanspark.corpus.source import Source

_HEAD_BYTES = 1 << 16
_TOKENS_SEEN = 250

_OTHER_FILES = {
    "an office document, or an archive that is inside another or is not named .zip or .tar. "
    "Unpack it, or save it as plain text": rb"(?s)PK\x03\x04|.{257}ustar[\0 ]",
    "a RAR or 7z archive. Unpack it, or pack it as ZIP or tar": rb"Rar!\x1a\x07|7z\xbc\xaf",
    "a PDF or RTF document. Save it as plain text": rb"%PDF-|\{\\rtf",
    "a Git LFS pointer. Fetch the file itself with git lfs pull": rb"version https://git-lfs",
}
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8": (codecs.BOM_UTF8,),
}
_NOT_A_TOKEN = re.compile(r'[\s"]*+(?:<[^\t]*>|<[^<>]*=[^<]*>|#[^\t]*|)[\s"]*+')
BNC = re.compile(r"<bncDoc[\s>]|<w\s[^<>]*\bc5\s*=")
_XML_START = re.compile(r"[\s\xef\xbb\xbf]*<")


def refuse_binary(source: Source, start: bytes) -> None:
    """Raise `InputError` if a file's first bytes show that it is not text in the stated
    encoding."""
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


def head_of(source: Source) -> tuple[Source, str, bool]:
    """Return the source, the file's head, and whether the head is the whole file.

    The head is long enough to hold some tokens. The source is updated if lines end in a carriage
    return alone.
    """
    data, head, head_is_all = b"", "", True
    for chunk in lines.content(source, size=_HEAD_BYTES):
        data += chunk
        if len(data) < _HEAD_BYTES:
            continue
        head = data.decode("latin-1")
        if is_bnc(head):
            head_is_all = False
            break
        if len(data) > 16 * _HEAD_BYTES or len(token_lines(head, False, 20)) >= 20:
            head_is_all = False
            break
        if not head.lstrip("\xef\xbb\xbf \t\r\n").startswith(("<", "#")) and head.strip():
            head_is_all = False
            break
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
