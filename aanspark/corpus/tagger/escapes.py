r"""Read the escapes that an export has left in a text, such as `\n` and Excel's `_x000D_`.

Escaped line ends and tabs are restored before any other cleaning, so that every later rule treats
them like real ones. They are padded with spaces to their written length, which keeps all offsets.
"""

import json
import re
from collections.abc import Callable

Match = re.Match[bytes]
Familiarity = Callable[[str], int]

ESCAPES = "escaped characters"
"""The name under which escapes are counted and reported."""

# The backslash is doubled in a text that was escaped twice. The letters after it are looked at too.
_BACKSLASH = re.compile(rb"\\\\{0,3}+(r\\{1,4}n|[nrt])(?=([a-z\x80-\xff]{0,30}+)(\{?))")
_EXCEL = re.compile(rb"_x00(0[Dd]__x000[Aa]|[01][0-9A-Fa-f]|20|[Aa]0)_(?=( *\r?\n)?)")
# The start of a Windows path, such as `C:\Users`, up to a later backslash.
_PATH = re.compile(rb"(?:(?<![\w\\])[A-Z]:|%\w+%)(?:\\{1,2}[\w.$-]+)*\Z")
_EXCEL_SPACES = {b"09": b"\t", b"0a": b"\n", b"0b": b"\n", b"0d": b"\n", b"0d__x000a": b"\n"}


def with_real_spaces(text: bytes, familiarity: Familiarity) -> tuple[bytes, int]:
    r"""Return the text with real line ends and tabs for escaped ones, and how many there were.

    >>> with_real_spaces(rb"a meal.\nGood", lambda word: 0)
    (b'a meal. \nGood', 1)
    """
    count = 0

    def restored(match: Match, space: bytes | None) -> bytes:
        nonlocal count
        count += space is not None
        return match[0] if space is None else space.rjust(len(match[0]))

    if b"\\" in text:
        text = _BACKSLASH.sub(lambda m: restored(m, _after_backslash(m, familiarity)), text)
    if b"_" in text:
        text = _EXCEL.sub(lambda m: restored(m, _in_excel(m)), text)
    return text, count


def _after_backslash(match: Match, familiarity: Familiarity) -> bytes | None:
    r"""Return the white space that an escape stands for, or None for `C:\new` or `\times`."""
    letter, rest = match[1][-1:], match[2].decode(errors="ignore")
    if rest:  # The letter may be the first of a word.
        is_word, is_word_without = familiarity(letter.decode() + rest), familiarity(rest)
        if match[3] or (is_word and not is_word_without):
            return None
        could_be_name = is_word or not is_word_without
        if could_be_name and _PATH.search(match.string, max(match.start() - 200, 0), match.start()):
            return None
    return b"\t" if letter == b"t" else b"\n"


def _in_excel(match: Match) -> bytes:
    """Return the white space for one of Excel's escapes. A real line end after it is enough."""
    return b" " if match[2] else _EXCEL_SPACES.get(match[1].lower(), b" ")


def escaped_character(match: Match, _words: object) -> bytes | None:
    r"""Return the character of an escape such as `\"`, `\u00e9` or `\xc3\xa9`."""
    escape = re.sub(rb"\\+", rb"\\", match[0])
    if escape[1:2] == b"u":
        character = json.loads(b'"%s"' % escape)
    elif escape[1:2] == b"x":
        data = bytes.fromhex(escape.replace(b"\\x", b"").decode())
        try:
            character = data.decode()
        except UnicodeDecodeError:  # Python writes a character below 256 as a single escape.
            character = data.decode("cp1252", "replace")
    else:
        return escape[1:]
    return re.sub("[\ud800-\udfff]", "\ufffd", character).encode()
