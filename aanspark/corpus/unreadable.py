"""Refuse the kinds of text file that have no reader, since their markup would count as words.

Each kind is known by its file ending, or by a signature that prose does not have.
"""

import re
from typing import NamedTuple

from aanspark.base.errors import InputError
from aanspark.corpus import tagsets
from aanspark.corpus.formats.tags import column_of, find_tags
from aanspark.corpus.searching import SOURCE_CODE
from aanspark.corpus.source import Source
from aanspark.language.sentences import NOUN


class _Kind(NamedTuple):
    finding: str
    remedy: str
    endings: str
    signature: str = "(?!)"
    """A regular expression for the start of the file, after any white space."""


_KINDS = (
    _Kind(
        "these are subtitles, whose cue numbers and times would be counted as words",
        "Save their text alone as plain text",
        "srt vtt ass ssa sbv",
        r"WEBVTT|\[Script Info\]|\{\d+\}\{\d+\}"
        r"|(?:\d+\s*\n *)?(?:\d+:)?\d\d:\d\d[,.]\d+ *(?:-->|,) *\d+:\d\d",
    ),
    _Kind(
        "this is LaTeX, whose commands and comments would be counted as words",
        "Convert it to plain text, as with `pandoc -t plain`",
        "tex ltx latex sty cls bib",
        r"(?:%.*+\s*+)*+\\(?:documentclass|documentstyle|usepackage|begin|input|chapter"
        r"|(?:sub)*section)\*?[\[{]",
    ),
    _Kind(
        "these are trees in Penn brackets, whose labels would be counted as words",
        "Convert them to CoNLL-U, or save a word, a tab and its tag on each line",
        "mrg ptb penn psd",
        r"(?:\*x\*.*+\s*+)*+(?:\(\s*+)?(?:\([A-Z][\w$=*+-]*+\s*+)+\([A-Z`'\",.:-][^\s()]*+"
        r"\s++[^\s()]++\s*+\)",
    ),
    _Kind(
        "this is a CHAT transcript, whose headers and tiers would be counted as words",
        "Save its utterances as plain text, as with CLAN's `flo`",
        "cha cex",
        r"@(?:UTF8|Begin)[ \t\r]*\n|@(?:PID|Font|Languages|Participants):\s|\*[A-Z\d]{3}:\t",
    ),
    _Kind(
        "this is source code",
        "Leave it out with --exclude",
        f"js {SOURCE_CODE.replace('|', ' ')}",
        r"#! ?/(?:usr|bin)/|<\?php|#include [<\"]|from [\w.]+ import \w+(?:, \w+)*\r?\n",
    ),
    _Kind(
        "this is a list of words or numbers, not running text",
        "Leave it out with --exclude",
        "vocab dic feat vec arpa",
    ),
)
_BY_ENDING = {f".{ending}": kind for kind in _KINDS for ending in kind.endings.split()}
_SIGNATURES = re.compile(rf"\s*+(?:{'|'.join(f'({kind.signature})' for kind in _KINDS)})")

_TAGGED_WORD = r"(\S+)[/_|]([A-Za-z][\w$*+:-]{0,15}|[^\w\s]{1,2})(?!\S)"
_SOME_TAGGED_WORDS = re.compile(r"(?m)^[ \t\[]*+(?:[^\s/_|]*+[/_|]\S++[\s\[\]]*+){4}")
_SEPARATORS = {"spaces": None, "commas": ",", "semicolons": ";", "bars": "|"}
_FIRST_CHARACTERS, _FIRST_WORDS = 1000, 40


def refuse_by_name(source: Source, ending: str) -> None:
    """Raise `InputError` if the file's ending is that of a kind that has no reader."""
    if kind := _BY_ENDING.get(ending):
        raise _refusal(source, kind.finding, kind.remedy)


def refuse_by_signature(source: Source, head: str) -> None:
    """Raise `InputError` if the file starts as only a kind that has no reader does."""
    if match := _SIGNATURES.match(head):
        kind = _KINDS[(match.lastindex or 1) - 1]
        raise _refusal(source, kind.finding, kind.remedy)


def refuse_tags_without_tabs(source: Source, head: str) -> None:
    """Raise `InputError` if each of the file's first words is followed by a part-of-speech tag."""
    top = head[:_FIRST_CHARACTERS]
    if len(head) > len(top):
        top = top.rpartition("\n")[0] or top.rpartition(" ")[0]
    if "<" in top or "#" in top:
        top = re.sub(r"(?m)^[ \t]*(?:<.*>|#.*)[ \t\r]*$", "", top)
    has_marks = top.count("/") + top.count("_") + top.count("|") > 3
    if has_marks and (start := _SOME_TAGGED_WORDS.search(top)):
        words = [word for word in top[start.start() :].split() if word not in "[]"][:_FIRST_WORDS]
        rows = [[*match.groups()] for word in words if (match := re.fullmatch(_TAGGED_WORD, word))]
        # Only titles may come first. Half of the tags will do, since the tagset may not be ours.
        if top.count(" ", 0, start.start()) < 10 and len(rows) >= 0.9 * len(words):
            tags = {tag for _, tag in rows}
            known = (sum(map(tagset.knows, tags)) for tagset in tagsets.candidates(source.reading))
            if max(known) >= max(len(tags) / 3, 3):
                finding = f"this text has a tag on each word, as in {words[0][:40]!r}"
                raise _refusal(source, finding, "Save a word, a tab and its tag on each line")
    lines = [line for line in top.splitlines() if line.strip()]
    if len(lines) < 5 or len(top) > 60 * len(lines):
        return
    for name, separator in _SEPARATORS.items():
        rows = [[cell.strip(' "') for cell in line.split(separator)] for line in lines]
        if _have_a_column_of_tags(source, rows):
            finding = f"this is a tagged file with {name} between its columns"
            raise _refusal(source, f"{finding}, which a token may hold too", "Save it with tabs")


def _have_a_column_of_tags(source: Source, rows: list[list[str]]) -> bool:
    """Return whether a column after the first holds a tagset's tags, and a noun's among them.

    The noun is needed because *in*, *to*, *at* and the numerals of a table of contents are tags.
    """
    width = min(sorted(map(len, rows))[len(rows) // 5], 12)
    if not (found := find_tags(rows, list(range(1, width)), tagsets.candidates(source.reading))):
        return False
    tags = set(column_of(rows, found[0]))
    return len(tags) > 2 and any(found[1].word_class(tag) == NOUN for tag in tags)


def _refusal(source: Source, finding: str, remedy: str) -> InputError:
    return InputError(
        f"{source.file.location}: {finding}. {remedy}. To read it as it is, "
        f"{source.remedy('format', 'text')}."
    )
