"""The kinds of noise in raw text, and what a reader sees in their place."""

import re
from collections.abc import Callable
from typing import NamedTuple

from aanspark.corpus.tagger import repairs
from aanspark.corpus.tagger.repairs import END, INVISIBLE, UNREADABLE, Match, Words


class Noise(NamedTuple):
    kind: str
    near: list[bytes]
    """What the byte before it may be, and each of its first three."""
    pattern: re.Pattern[bytes]
    seen: bytes | Callable[[Match, Words], bytes | None]
    """None where it turns out to be no noise."""


def _noise(kind: str, near: str, pattern: str, seen: bytes | Callable) -> Noise:
    """`near` is four classes of bytes. The start of the text is like that of a line."""
    allowed = [b"".join(re.findall(f"(?s){c}".encode(), bytes(range(256)))) for c in near.split()]
    return Noise(kind, allowed, re.compile(pattern.encode()), seen)


_VALUE = r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s"'<>]{1,2000}+)"""
_ATTRIBUTES = rf"(?:(?:\s++[\w:-]++(?!=)){{0,3}}\s++[\w:-]++={_VALUE}){{0,50}}+"
_TAG = rf"/?([A-Za-z][\w:-]{{0,40}}+){_ATTRIBUTES}(?:(?<=[\"'])(?: [a-z]++){{1,3}})? *+/?"
_LETTER = r"(?:[A-Za-z]|[\xc3-\xc9][\x80-\xbf])"
_AFTER_LETTER = r"[A-Za-z\x80-\xbf]"
_NEXT_LINE = r"[ ]*+\r?\n[ \t]*+"
_NUMBERS = r"\d{1,3}(?:(?:, ?|-|–)\d{1,3}){0,20}"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹†‡"


def _any(characters: str) -> str:
    return f"(?:{'|'.join(characters)})"


_MARKUP, _ENTITIES, _EMPHASIS = "markup tags", "character entities", "emphasis and link marks"
_NOTES, _MARKERS = "citation and footnote marks", "corpus markers"
_HYPHENS, _APOSTROPHES = "words divided at a line end", "accents used as apostrophes"
_HIDDEN = "invisible characters"
_SOFT = "(?:\u00ad|¬|&shy;)"

NOISES = (
    _noise(
        _NOTES,
        ". < [sr] [ue]",
        r"<sup\b[^<>\n]*>(?:</?(?:a|span)\b[^<>\n]*>|[\d\[\],*-]|&#9[13];){1,40}</sup>"
        r"|<ref\b[^<>\n]*(?:/>|>[^<\n]*</ref>)",
        b"",
    ),
    _noise(
        _MARKUP,
        r". < [!?s] .",
        r"(?s)<!--.{0,2000}?-->|<(script|style)\b.{0,20000}?</\1>|<[!?]\w[^<>\n]*>",
        b"",
    ),
    _noise(_MARKUP, r". < [A-Za-z/] .", f"<{_TAG}>", repairs.element),
    _noise(
        _MARKUP,
        ". & l t",
        r"&lt;/?([A-Za-z]\w{0,9})(?: \w+=[^<>\n]{1,500}?)? ?/?&gt;",
        repairs.element,
    ),
    _noise(
        _HYPHENS,
        rf"{_AFTER_LETTER} [\xc2&] [\xad\xacs] .",
        f"{_SOFT}{_NEXT_LINE}(?={_LETTER})",
        b"",
    ),
    _noise(
        _ENTITIES, r". & [A-Za-z#] \w", r"&(?:amp;)*(#?\w{1,31};|nbsp\b|quot\b)", repairs.entity
    ),
    _noise(
        _HYPHENS,
        r"[A-Za-z0-9\x80-\xbf] [-\xe2] [\s\x80] [\sA-Za-z\x90\x91\xc3-\xc9]",
        f"(?:-|\u2010|\u2011)(?:{_NEXT_LINE}| )(?=({_LETTER}++))",
        repairs.hyphen,
    ),
    _noise(_HIDDEN, r". \xc2 \xad .", f"{_any(INVISIBLE)}++", b""),
    _noise(
        _HIDDEN,
        r". [\xe2\xef] [\x80\x81\xbb] [\x8b\x8c\x8e\x8f\xa0\xbf]",
        f"{_any(INVISIBLE)}++",
        b"",
    ),
    _noise(_HIDDEN, r"[A-Za-z] \xe2 \x80 \x8d", "\u200d", b""),
    _noise(
        _APOSTROPHES,
        r"[A-Za-z] [`\xc2\xe2\xef] [A-Za-z\xb4\x92\x80\xbf] [^\x93\x94\x99\x9c\x9d]",
        _any("`´′\x92") + "(?=[A-Za-z])|(?<=s)´|\ufffd(?=[st]\\b)",
        b"'",
    ),
    _noise("unreadable characters", r". \xef \xbf \xbd", "\ufffd", UNREADABLE),
    _noise(_MARKERS, r"\s @ [\s@!] .", r"@(?: @){2,}+|@@\d++|@![\w-]++", END),
    _noise(_MARKERS, r"\n # # \d", r"##\d{4,}+", END),
    _noise(_MARKERS, r". \x20 @ [-,.]", r" @([-,.])@ ", lambda match, _: match[1]),
    _noise(
        _MARKERS,
        r"\s = [\s=] .",
        r"(?:(?<![^\n])|(?<=\n )|(?<=^ ))=(?: ?=)*+(?= )|=(?: ?=){0,9}+(?= *\r?\n|\Z)",
        END,
    ),
    _noise(_EMPHASIS, r"\n > [\s>] .", r">(?: ?>)*+(?=\s)", b""),
    _noise(_EMPHASIS, r". [!\[] [^\s] .", r"!?\[(?=[^\[\]\n]{1,300}\]\([^\s()]*[/.#])", b""),
    _noise(
        _EMPHASIS,
        r". \] \( .",
        r'\]\((?=[^\s()]*[/.#])(?:[^\s()]|\([^\s()]*\))++(?: "[^"\n]*")?\)',
        b"",
    ),
    _noise(_NOTES, r". [\[{] [\d^] .", rf"\[(?:{_NUMBERS}|\^\w+)\](?::\d+)?|\{{\d{{1,3}}\}}", b""),
    _noise(
        _NOTES, r". \[ [A-Za-z*] [\]a-z]", r"\[([A-Za-z*][a-z]{0,2})\]([a-z]*+)", repairs.letters
    ),
    _noise(_NOTES, r". \[ [A-Za-z] .", r"\[([A-Za-z ]{1,30}?)(?: \d{1,3}|\?)?\]", repairs.note),
    _noise(
        _NOTES,
        r'[a-z)"\x99\x9d] [.,;!?] \d .',
        rf"([.,;!?]){_NUMBERS}(?![^\s<])",
        repairs.number_after_mark,
    ),
    _noise(
        _NOTES,
        r"[a-z] \d . .",
        r"\d{1,2}(?:,\d{1,2})*(?=[.,;:]?(?![^\s<]))",
        repairs.number_after_word,
    ),
    _noise(
        _NOTES,
        r"[^\s] [\xc2\xe2] [\xb2\xb3\xb9\x80\x81] [^\x93\x94\x99\x9c\x9d]",
        rf"{_any(_RAISED)}(?:{_any(',˒⁻')}?{_any(_RAISED)}){{0,20}}+(?![A-Za-z])",
        repairs.raised,
    ),
    _noise(
        _EMPHASIS,
        r"[^\w] [_*] [A-Za-z] .",
        r"(_|\*)([A-Za-z]++)\1(?=[a-z])",
        lambda match, _: match[2],
    ),
    _noise(
        _EMPHASIS,
        r"[^\w*~`] [_*~`] [^\s] .",
        r"""(?:[_*]{1,3}|~~|`(?=[^`'\n]{1,80}`))(?=[\w"'(\[\x80-\xff])(?!_)""",
        b"",
    ),
    _noise(_EMPHASIS, r"[^\s_*~`] [_*~`] . .", r"(?:[_*]{1,3}|~~|`)(?![\w*~`])", b""),
    _noise(
        "spaces missing after a full stop",
        r"[A-Za-z0-9] \. [A-Za-z] [^.]",
        rf"\.(?=({_LETTER}++)(?![\d_]))",
        repairs.full_stop,
    ),
)
