"""Recognise a file's format by its name, or by a signature that prose does not have.

`head` is the start of the file. A file that has neither a known name nor a signature is plain text,
however it is laid out.
"""

import re
from dataclasses import replace

from aanspark.base.files.compression import bare_name
from aanspark.corpus import tagsets
from aanspark.corpus.file_starts import HTML, TEI, is_bnc, token_lines
from aanspark.corpus.formats import (
    columns,
    csv_layouts,
    gutenberg,
    json_values,
    token_tables,
    wikitext,
    xml_layouts,
)
from aanspark.corpus.formats.tags import column_of, find_tags
from aanspark.corpus.source import Source
from aanspark.corpus.unreadable import refuse_by_name, refuse_by_signature, refuse_tags_without_tabs

_SUFFIXES = {
    **dict.fromkeys((".vert", ".vrt", ".vertical", ".tt"), "vertical"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".conllu", ".conllup"), "conllu"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".xml", ".tei"), "xml"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".wikitext", ".mediawiki"), "wikitext"),
    ".json": "json",
}
"""The format that each file ending suggests. A signature may show otherwise."""
_CONLLU_LINE = re.compile(r" *\d+(?:[-.]\d+)?\t(?:[^\t]*\t){8}")
_XML = re.compile(
    r"(?i)\s*<(?:\?xml|!doctype)|\s*<([a-z][\w:.-]*+)(?:\s[^<>]*)?>(?:\s*<[a-z]|(?s:.*?)</\1>)"
)
_STRAY_HTML = re.compile(
    r"(?i)\s*<(?:p|h[1-6]?|a|[biu]|[bh]r|em|strong|div|span|img|font|[ou]l|li|blockquote|center"
    r"|su[bp]|small|big|pre|code|q|cite|figure|table|section|article)[\s/>]"
)
_WIKIEXTRACTOR = re.compile(r"\s*<doc(?:[ \t].*)?>[ \t\r]*\n(?!\s*<\w+(?: [^<>]*)?>(?:\s*<|.*</))")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"(?:[^"\\\n]|\\.)*+",\s*"')
_SENTENCE = re.compile(r"(?m)^[ \t]*+[^\s<#]++(?: [^\s<]++){4}[^\t\n]*+$")
_NO_TOKENS = re.compile(r"(?:\s*+</?(?:corpus|text|doc|p|s)\b[^<>]*+>)++\s*")
_ELEMENT = re.compile(r"\s*<([\w:.-]++)[^<>\t]*+>.*</\1>\s*")
_TITLE_LINES = 10


def suffix(source: Source) -> str:
    """Return the file's ending in lower case, ignoring that of any compression."""
    stem, dot, ending = bare_name(source.file.location.name).rpartition(".")
    return dot + ending.lower() if stem else ""


def recognised(source: Source, head: str, head_is_all: bool, wanted: str | None) -> Source:
    """Return the source with its format and, for a table or XML, its layout.

    `wanted` is the format that the user asked for, if any.
    """
    ending = suffix(source)
    suggested = _SUFFIXES.get(ending)
    if not wanted and json_values.ASSIGNMENT.match(head):
        wanted = "json"
    elif not wanted and (suggested in ("json", "jsonl") or _JSON.match(head)):
        wanted = _kind_of_json(head, suggested)
    elif wanted == "json":
        wanted = _kind_of_json(head, wanted)
    elif not wanted:
        refuse_by_name(source, ending)
        if suggested not in ("csv", "vertical", "conllu"):
            refuse_by_signature(source, head)
    if wanted in (None, "tokens", "conllu", "csv"):
        if with_columns := _as_columns(source, head, head_is_all, wanted, suggested):
            return with_columns
        wanted = wanted or _kind_of_text(source, head, head_is_all, suggested)
    elif wanted == "text" and (TEI.match(head) or HTML.match(head)):
        return replace(source, format="html") if HTML.match(head) else xml_layouts.as_raw(source)
    source = source if source.format == wanted else replace(source, format=wanted)
    return xml_layouts.recognised(source) if source.format in ("xml", "tagged-xml") else source


def _kind_of_json(head: str, suggested: str | None) -> str:
    """Return `jsonl` if each line is a record, since lines can be shared among cores or skipped."""
    first, _, rest = head.strip().partition("\n")
    if first.startswith(("[", "window.")) or first.strip() == "{":
        return "json"
    if suggested == "jsonl":
        return suggested
    is_whole = first.rstrip().endswith("}") and rest.lstrip("\r\n").startswith("{")
    return "jsonl" if is_whole else "json"


def _as_columns(
    source: Source, head: str, head_is_all: bool, wanted: str | None, suggested: str | None
) -> Source | None:
    """Recognise the formats that have columns: tables, CoNLL-U and verticals."""
    if not wanted and HTML.match(head):
        return None
    tokens = token_lines(head, head_is_all) if "\t" in head else []
    is_conllu = 2 * sum(bool(_CONLLU_LINE.match(line)) for line in tokens) > len(tokens)
    if wanted != "csv" and not source.reading.columns:
        table = token_tables.find_table(head, head_is_all, wanted == "tokens")
        if table and not (is_conllu and table.names[0] == "ID"):
            return replace(source, format="tokens", table=table)
    if wanted in ("tokens", "conllu"):
        return None
    if not wanted:
        if is_conllu or suggested == "conllu" or ("#" in head and columns.global_columns(head)):
            return replace(source, format="conllu")
        if _are_columns(tokens) and (suggested == "vertical" or _has_tags(source, tokens)):
            return replace(source, format="vertical")
        if suggested == "csv":
            refuse_tags_without_tabs(source, head)
    if table := csv_layouts.find_table(source, head, head_is_all, "csv" in (wanted, suggested)):
        return csv_layouts.with_table(source, table)
    # Columns from end to end are no prose. The reader of verticals will ask what their tags mean.
    if _are_columns(tokens) and not _SENTENCE.search(head.split("\n", _TITLE_LINES)[-1]):
        is_prose = 2 * sum(line.strip().count(" ") for line in tokens) >= len(tokens)
        return None if is_prose else replace(source, format="vertical")
    return None


def _kind_of_text(source: Source, head: str, head_is_all: bool, suggested: str | None) -> str:
    """Choose among the formats that remain when a file is not JSON and has no columns."""
    starts_with_tag = head.lstrip().startswith("<")
    if suggested == "html" or (starts_with_tag and HTML.match(head)):
        return "html"
    if starts_with_tag and TEI.match(head):
        return "xml"
    if starts_with_tag and is_bnc(head):
        return "bnc"
    refuse_tags_without_tabs(source, head)
    if suggested == "vertical":
        return suggested
    if _WIKIEXTRACTOR.match(head):
        return "wikiextractor"
    if starts_with_tag and (suggested == "xml" or not _STRAY_HTML.match(head)):
        if suggested != "xml" and head_is_all and _NO_TOKENS.fullmatch(head):
            return "vertical"  # Its markup is there, but it has no token.
        if suggested == "xml" or _XML.match(head):
            return "xml"
    if gutenberg.has_mark(head.encode()):
        return "gutenberg"
    return "wikitext" if suggested == "wikitext" or wikitext.has_markup(head) else "text"


def _are_columns(tokens: list[str]) -> bool:
    """Return whether most lines are short fields between tabs. Prose with tabs has longer ones."""
    rows = [line.strip().split("\t") for line in tokens if not _ELEMENT.fullmatch(line)]
    short = sum(len(row) > 1 and sum(field.count(" ") for field in row[:3]) < 4 for row in rows)
    return 2 * short >= len(tokens) > 0


def _has_tags(source: Source, tokens: list[str]) -> bool:
    """Return whether one of the tab-separated columns holds the tags of a known tagset."""
    if source.reading.columns:
        return True
    rows = [line.replace('"', "").split("\t") for line in tokens if "\t" in line.strip()]
    candidate_columns = list(range(min(max(map(len, rows)), 12)))
    tag_column = find_tags(rows, candidate_columns, tagsets.candidates(source.reading))
    # A table of texts may have a column that says `pos` or `x` in every row.
    is_prose = 2 * sum(line.strip().count(" ") for line in tokens) >= len(tokens)
    return bool(tag_column and (not is_prose or len(set(column_of(rows, tag_column[0]))) > 2))
