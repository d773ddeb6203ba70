"""Characters as the tokenizer sees them.

Every Unicode character has a *stand-in*, one ASCII byte, so that the tokenizer's rules need know
nothing of Unicode. For example, `é` stands as `e`, a letter of another script as `x` or `X`, and
any white space as a space. The tests at the end, such as `is_letter`, take stand-ins.
"""

import re
import sys
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aanspark.base.kernels.compiling import inlined
from aanspark.language.normalising import VARIANTS, normalise

Bytes = NDArray[np.uint8]

# Stand-ins for what ASCII lacks. A MARK is a combining accent or an invisible format character.
MARK, SYMBOL, DASH, ELLIPSIS = 1, 2, 3, 4
# Code points. PARAGRAPH is Unicode's paragraph separator.
SPACE, TAB, LF, CR, PARAGRAPH = 32, 9, 10, 13, 0x2029

_PLAIN = VARIANTS | dict.fromkeys("“”„‟«»", '"') | {"…": "..."}
_MARKS = _PLAIN | dict(zip("‹›।۔։؟،؛", '""...?,;', strict=True))
_VARIANT = re.compile(f"[{''.join(_PLAIN)}]")


def key_of(text: str) -> str:
    """Return the spelling under which the model knows a word: normalised, with plain quotes."""
    return normalise(_VARIANT.sub(lambda match: _PLAIN[match[0]], text))


def _stand_in(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc" or character in "\ufeff\u200b":
        return SPACE
    if character == "…":
        return ELLIPSIS
    if category[0] == "M" or category == "Cf":
        return MARK
    base = unicodedata.normalize("NFD", _MARKS.get(character, character))[0]
    if base.isascii():
        return ord(base)
    if category[0] == "L":
        return ord("X" if base.isupper() else "x")
    if category[0] == "N":
        return ord("0")
    return {"Pd": DASH, "Sc": ord("$")}.get(category, SYMBOL)


@cache
def stand_ins() -> Bytes:
    """Return the stand-in of each code point. This is slow, so a model holds a copy."""
    return np.array([_stand_in(chr(point)) for point in range(sys.maxunicode + 1)], np.uint8)


@inlined
def decode(text: Bytes, offset: int) -> tuple[int, int]:
    """Return the code point at a byte offset of valid UTF-8, and the offset of the next one."""
    point: Any = np.int64(text[offset])
    width = 1
    if point >= 0x80:
        width = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> width
        for step in range(1, width):
            point = point << 6 | text[offset + step] & 0x3F
    return min(point, 0x10FFFF), offset + width


@inlined
def is_upper(code: int) -> bool:
    return (code >= 65) & (code <= 90)


@inlined
def is_lower(code: int) -> bool:
    return (code >= 97) & (code <= 122)


@inlined
def is_letter(code: int) -> bool:
    return (code | 32 >= 97) & (code | 32 <= 122)


@inlined
def is_digit(code: int) -> bool:
    return (code >= 48) & (code <= 57)


@inlined
def is_alphanumeric(code: int) -> bool:
    return is_letter(code) | is_digit(code)
