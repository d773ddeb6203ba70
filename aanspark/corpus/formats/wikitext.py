"""Remove MediaWiki's markup, and leave the text that a reader of the page sees as prose.

Templates, tables, references, pictures and categories go. Links leave their labels. A full parser,
such as mwparserfromhell, would take many times as long as tagging the text does.
"""

import re

KIND = "wiki markup"
"""The name under which it is counted and reported."""

_SIGNATURE = re.compile(r"\[\[[^\[\]\n]{1,200}\]\]|\{\{[\w ]{1,80}\s*[|}]|'''[^'\n]{1,200}'''")
_LINE_END = b"\x01"  # Stands for a removed line end, until the rest of its line is done.
_DEEPEST, _LONGEST_TEMPLATE = 20, 1 << 16
_BRACKETS = re.compile(rb"\{[{|]|\}\}|\|\}(?!\})")
_HIDDEN = re.compile(
    rb"<(?:!--.{0,5000}?-->|ref\b[^<>]{0,500}/>"
    rb"|(ref|math|gallery|timeline|score|source|syntaxhighlight)\b[^<>]{0,500}>.{0,10000}?</\1>)",
    re.DOTALL,
)
_TEMPLATE = re.compile(rb"\{\{(?:[^{}]++|\{(?!\{)|\}(?!\}))*+\}\}")
_TABLE = re.compile(rb"\{\|(?:[^{|]++|\{(?!\|)|\|(?!\}))*+\|\}")
_NAMESPACES = (
    rb"(?i:File|Image|Media|Category|Datei|Bild|Kategorie|Fichier|Cat\xc3\xa9gorie|Archivo|Imagen"
    rb"|Immagine|Categor(?:i|\xc3\xad)a)"
)
_UNSEEN_LINK = re.compile(rb"\[\[(?:%s|[a-z]{2,3}):[^\[\]]*+\]\]" % _NAMESPACES)
_LINK = re.compile(rb"\[\[(?!%s:)(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]" % _NAMESPACES)
_WEB_LINK = re.compile(rb"\[(?:https?:)?//[^\s\[\]]++ ?([^\[\]\n]*+)\]")
_EMPHASIS = re.compile(rb"''+")
_OF_A_LINE = re.compile(
    rb"\n(?:(?:#REDIRECT|__[A-Z]+__).*|[*#:;]+(.*)|=+(.*[^=\s])[=\t\r ]*$)", re.M
)


def has_markup(head: str) -> bool:
    return ("[[" in head or "{{" in head or "'''" in head) and bool(_SIGNATURE.search(head))


def finished_length(data: bytes) -> int:
    """Return the start of the first line, near the end, whose template or table is still open."""
    opened = []
    for bracket in _BRACKETS.finditer(data, max(len(data) - _LONGEST_TEMPLATE, 0)):
        if bracket[0].startswith(b"{"):
            opened.append(bracket.start())
        elif opened:
            opened.pop()
    return data.rfind(b"\n", 0, opened[0]) + 1 if opened else len(data)


def without_markup(data: bytes) -> tuple[bytes, int]:
    """Return the text, with as many lines as it had, and the number of marks that were removed.

    >>> without_markup(b"A small [[Stream|river]].{{cn|date={{now}}}}\\n")
    (b'A small river.\\n', 3)
    """
    data, total = _HIDDEN.subn(_line_ends, b"\n" + data.replace(_LINE_END, b" "))
    for pattern in (_TEMPLATE, _TABLE):
        for _ in range(_DEEPEST):  # The innermost go first.
            data, count = pattern.subn(_line_ends, data)
            total += count
            if not count:
                break
    steps = (_UNSEEN_LINK, _line_ends), (_WEB_LINK, _label), (_LINK, _label), (_EMPHASIS, b"")
    # A picture's caption may hold links, so pictures are looked for again when those are gone.
    for pattern, replacement in (*steps, steps[0], (_OF_A_LINE, _apart)):
        data, count = pattern.subn(replacement, data)
        total += count
    if _LINE_END in data:
        lines = data.split(b"\n")
        data = b"\n".join(
            line.replace(_LINE_END, b"") + b"\n" * line.count(_LINE_END) for line in lines
        )
    return data[1:], total


def _line_ends(match: re.Match[bytes]) -> bytes:
    return _LINE_END * (match[0].count(b"\n") + match[0].count(_LINE_END))


def _label(match: re.Match[bytes]) -> bytes:
    hidden_lines = match.string.count(b"\n", match.start(), match.start(1))
    return match[1] + _LINE_END * hidden_lines


def _apart(match: re.Match[bytes]) -> bytes:
    """Put a heading or a list's item between paragraph separators, which end sentences."""
    text = match[1] or match[2] or _line_ends(match)[1:]
    return "\n\u2029".encode() + text + "\u2029".encode()
