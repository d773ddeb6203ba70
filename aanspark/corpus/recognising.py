"""Recognise a file's format from its head, or refuse a file that only resembles a corpus.

`head` is the start of the file, and `tokens` are its first lines that are not blank, markup or
comments.
"""

import posixpath
import re
from collections import Counter
from dataclasses import replace

from aanspark.base.errors import InputError
from aanspark.base.files.compression import bare_name
from aanspark.corpus import tagsets
from aanspark.corpus.file_starts import is_bnc
from aanspark.corpus.formats import columns, csv_tables, token_tables
from aanspark.corpus.formats.tags import find_tags
from aanspark.corpus.source import Source

_SUFFIXES = {
    **dict.fromkeys((".vert", ".vrt", ".vertical", ".tt"), "vertical"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conllu", ".conllup"), "conllu"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xml", ".html", ".htm"), "markup"),
    ".json": "json",
}
"""The format that each file ending suggests. The content may show otherwise."""
_CONLLU_LINE = re.compile(r" *\d+(?:[-.]\d+)?\t(?:[^\t]*\t){8}")
_MARKUP = re.compile(r"(?i)\s*<(?:\?xml|!doctype|html)|\s*<[a-z](?:[^<>]*=|[^<>]*>(?s:.*?)</\w+>)")
_TAG = re.compile(r'[ "]*[A-Z]{2}[A-Z\d$-]{0,6}[ "]*')
_STRAY_HTML = re.compile(
    r"(?i)\s*<(?:p|h[1-6]?|a|[biu]|[bh]r|em|strong|div|span|img|font|[ou]l|li|blockquote|center"
    r"|su[bp]|small|big|pre|code|q|cite|figure|table|section|article)[\s/>]"
)
_WIKI = re.compile(r"\s*<doc(?:[ \t].*)?>[ \t\r]*\n")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"(?:[^"\\\n]|\\.)*+",\s*"')
_SUBTITLES = re.compile(
    r"(?m)\A\s*(?:WEBVTT|\[Script Info\])|^ *(?:\d+:)?\d\d:\d\d[,.]\d+ *(?:-->|,) *\d+:\d\d"
    r"|^\{\d+\}\{\d+\}"
)
_BEFORE_A_TAG = re.compile(r"[/_](?=[^/_a-z]+$)")
_TAGGED_WORD = re.compile(r".+[/_|]([A-Za-z][A-Za-z\d$*+-]{0,11}|[^\w\s]{1,2})")
_LETTER = re.compile(r"[^\W\d_]")
_LIST_LINES = 50


def suffix(source: Source) -> str:
    """Return the file's ending in lower case, ignoring that of any compression."""
    return posixpath.splitext(bare_name(source.file.location.name))[1].lower()


def recognised(
    source: Source, head: str, head_is_all: bool, tokens: list[str], wanted: str | None
) -> Source:
    """Return the source with its format and, if it is a table, its separator and header.

    `wanted` is the format that the user asked for, if any.
    """
    suggested = _SUFFIXES.get(suffix(source))
    if not wanted and is_bnc(head) and not _are_columns(tokens):
        wanted = "bnc"
    elif not wanted and (suggested in ("json", "jsonl") or _JSON.match(head)):
        wanted = _kind_of_json(head, suggested)
    elif wanted == "json":
        wanted = _kind_of_json(head, wanted)
    is_conllu = 2 * sum(bool(_CONLLU_LINE.match(line)) for line in tokens) > len(tokens)
    if wanted in (None, "tokens", "conllu") and not source.reading.columns:
        table = token_tables.find_table(head, head_is_all, wanted == "tokens")
        if table and not (is_conllu and table.names[0] == "ID"):
            return replace(source, format="tokens", table=table)
    if not wanted and columns.global_columns(head):
        wanted = "conllu"
    is_tagged = not wanted and (suggested in ("vertical", "conllu") or _has_tags(source, tokens))
    if wanted == "csv" or not (wanted or is_tagged):
        # A tagged file may be named .csv or .tsv too, and is better refused for what it is.
        declared = wanted == "csv" or (suggested == "csv" and not _looks_tagged(tokens))
        if table := csv_tables.find_table(source, head, head_is_all, declared):
            return replace(source, format="csv", table=table)
    if not wanted and is_conllu:
        wanted = "conllu"
    return replace(source, format=wanted or _format(source, head, tokens, suggested, is_tagged))


def _kind_of_json(head: str, suggested: str | None) -> str:
    """Return `jsonl` if each line is a record, since lines can be shared among cores or skipped."""
    first, _, rest = head.strip().partition("\n")
    if first.startswith("[") or first.strip() == "{":
        return "json"
    return "jsonl" if suggested == "jsonl" or rest.lstrip("\r\n").startswith("{") else "json"


def _format(
    source: Source, head: str, tokens: list[str], suggested: str | None, is_tagged: bool
) -> str:
    """Choose among the formats that remain when a file is not JSON, BNC XML or a table."""
    if suggested == "conllu":
        return suggested
    if is_tagged and _are_columns(tokens):
        return "vertical"
    if suggested != "vertical" and not _looks_tagged(tokens):
        _refuse_lists(source, tokens)
    is_prose = 2 * sum(line.strip().count(" ") for line in tokens) >= len(tokens)
    if _are_columns(tokens) and (not is_prose or _looks_tagged(tokens)):
        return "vertical"
    _refuse_lookalikes(source, head, tokens)
    if suggested == "vertical" or not (tokens or re.sub(r"<[^<>]*>|\s", "", head)):
        return "vertical"
    if _WIKI.match(head) and not re.match(r"\s*<doc.*\s*<\w+>.*</", head):
        return "wikiextractor"
    if suggested == "markup" or (_MARKUP.match(head) and not _STRAY_HTML.match(head)):
        raise InputError(
            f"{source.file.location}: this looks like XML or HTML, but is neither a "
            "vertical file nor BNC XML. Save its text as plain text or JSON Lines or, to read all "
            f"of it as raw text, {source.remedy('format', 'text')}."
        )
    return "text"


def _has_tags(source: Source, tokens: list[str]) -> bool:
    """Return whether the lines have tab-separated columns, one of which holds known tags."""
    if not _are_columns(tokens):
        return False
    rows = [line.replace('"', "").split("\t") for line in tokens if "\t" in line.strip()]
    candidate_columns = list(range(min(max(map(len, rows)), 12)))
    tag_column = find_tags(rows, candidate_columns, tagsets.candidates(source.reading))
    # A table of texts may have a column that says `pos` or `x` in every row.
    is_prose = 2 * sum(line.strip().count(" ") for line in tokens) >= len(tokens)
    varied = (
        tag_column and len({row[tag_column[0]] for row in rows if len(row) > tag_column[0]}) > 2
    )
    return bool(source.reading.columns or varied or (tag_column and not is_prose))


def _looks_tagged(tokens: list[str]) -> bool:
    """Return whether the lines seem to have a column of tags, in any tagset and with any
    separator."""
    if sum(line.strip().count(" ") for line in tokens) >= len(tokens):
        return False
    return any(
        _has_tag_column([line.split(separator, 11) for line in tokens]) for separator in "\t,;|"
    )


def _refuse_lists(source: Source, tokens: list[str]) -> None:
    """Refuse a list of words or numbers, whose neighbouring entries would make false phrases."""
    items = [line.split(None, 10)[:10] for line in tokens]
    words = [sum(bool(_LETTER.search(item)) for item in line) for line in items]
    cells = sum(map(len, items))
    if cells < _LIST_LINES or source.reading.sentence_per_line:
        return
    sentence_ends = sum(line[-1].endswith((".", "!", "?", "。")) for line in items if line)
    one_word_lines = sum(count <= 1 for count in words)
    is_list = len(items) >= _LIST_LINES and one_word_lines >= 0.8 * len(items) > 30 * sentence_ends
    if is_list or 20 * sum(words) < cells:
        raise InputError(
            f"{source.file.location}: this is a list of words, addresses or numbers, not running "
            f"text. Leave it out with --exclude or, to read it, {source.remedy('format', 'text')}."
        )


def _are_columns(tokens: list[str]) -> bool:
    """Return whether most lines are short fields between tabs. Prose with tabs has longer ones."""
    rows = [line.strip().split("\t") for line in tokens]
    short = sum(len(row) > 1 and sum(field.count(" ") for field in row[:3]) < 4 for row in rows)
    return 2 * short >= len(rows) > 0


def _has_tag_column(rows: list[list[str]]) -> bool:
    """Return whether most rows have one width, with words first and capitals in a later column."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if count < max(4, 0.7 * len(rows)) or not 2 <= width <= 11:
        return False
    table_columns = zip(*(row for row in rows if len(row) == width), strict=True)
    tags = [[value for value in column if _TAG.fullmatch(value)] for column in table_columns]
    is_tags = [2 * len(values) > count and len(set(values)) > 2 for values in tags]
    return any(is_tags[1:]) and not is_tags[0]


def _has_known_tags(rows: list[list[str]], choices: list[tagsets.Tagset]) -> bool:
    """Return whether a column holds known tags, in any letter case.

    There must be several different ones, because *in*, *to* and *at* are tags too.
    """
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if count < max(5, 0.7 * len(rows)) or width > 11:
        return False
    tag_column = find_tags(rows, list(range(1, width)), choices)
    return bool(
        tag_column and len({row[tag_column[0]] for row in rows if len(row) > tag_column[0]}) > 4
    )


def _refuse_lookalikes(source: Source, head: str, tokens: list[str]) -> None:
    """Refuse subtitles, and tagged text in a layout that has no reader.

    Read as raw text, their times or tags would be counted as words.
    """
    location, choices = source.file.location, tagsets.candidates(source.reading)
    if _SUBTITLES.search(head[:1000]):
        raise InputError(
            f"{location}: these are subtitles, whose cue numbers and times would be counted as "
            "words. Save their text alone as plain text."
        )
    tokens = tokens[:100]
    for name, separator in (("spaces", None), ("commas", ","), ("semicolons", ";"), ("bars", "|")):
        rows = [line.split(separator, 11) for line in tokens]
        if _has_tag_column(rows) or _has_known_tags(rows, choices):
            raise InputError(
                f"{location}: this looks like a tagged file with {name} between its columns, which "
                "a token may hold too. Save it with tabs or, if it is raw text, "
                f"{source.remedy('format', 'text')}."
            )
    words = " ".join(tokens).split(maxsplit=200)[:200]
    if set("/_|").isdisjoint("".join(words)):
        return  # No word can have a tag attached.
    rows = [_BEFORE_A_TAG.split(word) for word in words]
    tags = [match[1] for word in words if (match := _TAGGED_WORD.fullmatch(word))]
    is_known = (any(tagset.knows(tag) for tagset in choices) for tag in tags)
    in_any_case = len(tags) >= 0.8 * len(words) and (
        3 * sum(is_known) >= len(tags) or 1 < len(set(tags)) < len(tags) / 2
    )
    if len(rows) > 2 and (in_any_case or _has_tag_column(rows) or find_tags(rows, [1], choices)):
        raise InputError(
            f"{location}: this text has a tag on each word, as in {words[0][:40]!r}. Save it with "
            "a word, a tab and its tag on each line or, to read it as raw text, "
            f"{source.remedy('format', 'text')}."
        )
