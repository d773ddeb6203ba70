"""Work out which column of a vertical or CoNLL-U file holds what, from its first tokens."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from aanspark.base.errors import InputError
from aanspark.corpus.formats import arcs
from aanspark.corpus.formats.lemma_columns import AmbiguousLemmas, find_lemmas
from aanspark.corpus.formats.lexicon import LEMMA_HEADINGS, WORD_HEADINGS, is_header, is_placeholder
from aanspark.corpus.formats.tags import Rows, checked_tags, column_of
from aanspark.corpus.source import ArcColumns, Ids, Layout, Source
from aanspark.settings.corpus import Reading

_LEMPOS = re.compile(r".+-[a-z]")
_ID = re.compile(r"[\w@#.:-]*\d")
_TEXT_MARKER = re.compile(r'(?m)^ *(?:"?\d+"?\t)*"?(?:##|@@)\d+"?(?!\S)')
_GLOBAL_COLUMNS = re.compile(r'(?im)^[ "]*#\s*global\.columns\s*=(.*)')
_VRT_COLUMNS = re.compile(r"<!--\s*#vrt\s+positional-attributes:(.*?)-->")
_CONLLU_COLUMNS = ["FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL"]
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def _table(lines: list[str]) -> tuple[Rows, int, bool]:
    """Return the rows as the reader will split them, their usual width, and whether they are
    quoted."""
    rows = [line.split("\t") for line in lines]
    rows = [
        [field.strip(" ") for field in row] if " " in line else row
        for line, row in zip(lines, rows, strict=True)
    ]
    quoted = any('""""' in row or '","' in row or _all_quoted(row) for row in rows)
    quoted = quoted and not any('"' in row for row in rows)  # A quoting writer never leaves one.
    if quoted:
        rows = [[_unquoted(field) for field in row] for row in rows]
    rows = [row for row in rows if not is_header(row[:4])]
    filled = Counter(len(row) - row.count("") for row in rows)
    width = max(filled, key=lambda width: (filled[width], width), default=3)
    # Many lemmas may be empty, so the widest usual row counts.
    width = max(
        [width, *(size for size in filled if size == width + 1 and 10 * filled[size] > len(rows))]
    )
    rows = [row if len(row) == width else list(filter(None, row)) for row in rows]
    return rows, width, quoted


def _all_quoted(row: list[str]) -> bool:
    """Return whether the first three fields are quoted. A word may really be, but not its tag
    too."""
    return row[0].startswith('"') and all(map(_QUOTED.fullmatch, row[:3]))


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if _QUOTED.fullmatch(field) else field


def _header(lines: list[str]) -> list[str]:
    """Return the lower-cased headings in the first line, or an empty list if it is no header."""
    names = [name.strip('" ').lower() for name in lines[0].split("\t") if name] if lines else []
    return names if is_header(names) else []


def _find_words(lines: list[str], rows: Rows, width: int) -> int:
    """Return the column of words: the one that a header names, or the first that is not a
    counter."""
    header = _header(lines)
    if len(header) == width:
        named = [column for column, name in enumerate(header) if name in WORD_HEADINGS]
        if named:
            return named[0]
    numbered = len(rows) > 1 and width > 2 and all(row[0].isdigit() for row in rows)
    return int(numbered and not all(row[0] in row[1:] for row in rows))


def _named_lemmas(lines: list[str], head: str, width: int) -> int | None:
    """Return the column of lemmas that a header or Corpus Workbench's comment names, or None."""
    if declared := _VRT_COLUMNS.search(head[:4096]):
        names = declared[1].lower().replace("/", "").split()
    else:
        names = _header(lines)
    named = [names.index(name) for name in sorted(LEMMA_HEADINGS) if name in names]
    return min(named) if named and len(names) == width else None


def _ambiguous(source: Source, error: AmbiguousLemmas, layout: Layout, ids: int) -> InputError:
    """Return the error that shows how to name each of the columns that may hold the lemmas."""
    numbers = " and ".join(str(ids + column + 1) for column in error.columns)
    values = " and ".join(repr(error.example[column][:40]) for column in error.columns)
    settings = " or ".join(
        "--set reading.columns="
        + ",".join(["-"] * ids + replace(layout, lemma=column).column_names())
        for column in error.columns
    )
    return InputError(
        f"{source.file.location}: the columns are ambiguous. Both columns {numbers} may hold the "
        f"lemmas: for {error.example[layout.word][:40]!r} they have {values}. Name the right one, "
        f"with {settings}."
    )


def _are_ids(values: list[str]) -> bool:
    return sum(bool(_ID.fullmatch(value)) for value in values) > 0.9 * len(values)


def _refuse_what_is_no_text(source: Source, rows: Rows, layout: Layout) -> None:
    """Refuse a word list, or a layout with ids as its words, unless the user stated the layout."""
    words, location = column_of(rows, layout.word), source.file.location
    if source.reading.format or source.reading.columns:
        return
    if len(rows) >= 8 and _are_ids(words):
        raise InputError(
            f"{location}: the column taken for the words holds ids, such as {words[0][:40]!r}. "
            "Name the columns in reading.columns."
        )
    if len(set(zip(words, column_of(rows, layout.tag), strict=True))) == len(rows) >= 200:
        raise InputError(
            f"{location}: this is a lexicon, not running text, since no word comes twice. Leave it "
            f"out with --exclude or, to read it, {source.remedy('format', 'vertical')}."
        )


def _find_ids(rows: Rows, width: int, names: list[str] | None) -> Ids:
    """Find the id columns before the tokens.

    A single column that only numbers the tokens does not count, and is read like any unused column.
    """
    most_ids = min(
        width - 2, next(i for i, name in enumerate(names) if name != "-") if names else width
    )
    rows, count, keys = [row for row in rows if len(row) > most_ids], 0, 0
    while count < most_ids and len(rows) > 1 and _are_ids(column_of(rows, count)):
        if all(row[count] in row[most_ids + 1 :] for row in rows):
            break  # These are words, and the lemmas repeat them.
        changes = sum(
            row_above[count] != row_below[count] for row_above, row_below in pairwise(rows)
        )
        keys += keys == count and 2 * changes < len(rows)
        count += 1
    if not keys:
        return Ids(count if count > 1 else 0)
    # A lone key that starts at 0 or 1 numbers sentences. Any other names texts.
    return Ids(count, keys, of_texts=keys > 1 or not re.fullmatch(r"\D*0*[01]", rows[0][0]))


def vertical_layout(source: Source, lines: list[str], head: str) -> Layout:
    """Return the layout of a vertical, given its first token `lines` and its whole `head`."""
    has_markers = bool(_TEXT_MARKER.search(head))
    if has_markers:
        lines = [line for line in lines if not _TEXT_MARKER.match(line)]
    rows, width, quoted = _table(lines)
    names = source.reading.columns
    has_header = bool(lines) and is_header(lines[0].replace('"', "").split("\t"))
    ids = Ids() if has_header else _find_ids(rows, width, names)
    rows = [row[ids.columns :] for row in rows if row[ids.columns :]]
    names = names and names[ids.columns :]
    layout = _columns(source, lines, head, rows, width, ids.columns, quoted, names)
    _refuse_what_is_no_text(source, rows, layout)
    if layout.tagset.name == "claws7" or (has_markers and not layout.tagset.inventory):
        layout = replace(
            layout, ids=replace(ids, of_texts=ids.of_texts or (has_markers and ids.keys > 0))
        )
    elif ids.columns:
        layout = replace(layout, ids=ids)
    if source.reading.arcs:
        if names and "head" in names:
            arc_columns = ArcColumns(*map(names.index, ("index", "head", "relation")))
        else:
            arc_columns = arcs.find_columns(source, layout, rows)
        layout = arcs.checked(source, layout, arcs.restarting(arc_columns, rows), rows)
    return replace(layout, escaped=True)


def _columns(
    source: Source,
    lines: list[str],
    head: str,
    rows: Rows,
    width: int,
    ids: int,
    quoted: bool,
    names: list[str] | None,
) -> Layout:
    """Find the word, tag and lemma columns, from the user's `names` for them or from the rows.

    `width` counts the `ids` leading id columns too, which `rows` and `names` no longer have.
    """
    reading, width = source.reading, width - ids
    if names:
        word = names.index("word")
        tag, tagset = checked_tags(source, rows, [names.index("tag")], reading)
        lemma = next((i for i, name in enumerate(names) if name.startswith("lem")), None)
        return Layout(tagset, width, word, tag, lemma, lempos="lempos" in names, quoted=quoted)
    word = _find_words(lines, rows, width)
    others = [column for column in range(max(width, 2)) if column != word]
    tag, tagset = checked_tags(source, rows, others, reading)
    layout = Layout(tagset, width, word, tag, None, quoted=quoted)
    lemma = None if ids else _named_lemmas(lines, head, width)
    if lemma in (None, word, tag):
        try:
            lemma = find_lemmas(rows, word, [column for column in others if column != tag])
        except AmbiguousLemmas as error:
            raise _ambiguous(source, error, layout, ids) from None
    if lemma is None:
        return layout
    pairs = zip(column_of(rows, word), column_of(rows, lemma), strict=True)
    suffixed = [
        bool(_LEMPOS.fullmatch(value)) and value != form
        for form, value in pairs
        if not is_placeholder(form, value)
    ]
    return replace(layout, lemma=lemma, lempos=2 * sum(suffixed) > len(suffixed))


def global_columns(head: str) -> list[str]:
    """Return the columns that a CoNLL-U Plus file declares, or an empty list for any other file."""
    match = _GLOBAL_COLUMNS.search(head[:4096])
    return match[1].replace('"', " ").upper().split() if match else []


def conllu_layout(source: Source, lines: list[str], head: str) -> Layout:
    """Return the layout of a CoNLL-U file, given its first token `lines` and its whole `head`."""
    rows, width, quoted = _table([line.partition("\t")[2] for line in lines])
    names = global_columns(head)[1:]
    layout = _conllu_columns(source, rows, width, quoted, names)
    if not source.reading.arcs:
        return layout
    names = names or _CONLLU_COLUMNS[: layout.width]
    if not {"HEAD", "DEPREL"} <= {*names}:
        raise arcs.no_arcs(source, "it lacks the columns HEAD and DEPREL")
    arc_columns = ArcColumns(arcs.ID_COLUMN, names.index("HEAD"), names.index("DEPREL"))
    return arcs.checked(source, layout, arc_columns, rows)


def _conllu_columns(
    source: Source, rows: Rows, width: int, quoted: bool, names: list[str]
) -> Layout:
    """Find the columns. Word classes come from UPOS or, if a file has none, from XPOS."""
    if names:
        tags = [names.index(name) for name in ("UPOS", "XPOS") if name in names]
        if not tags or "FORM" not in names:
            raise InputError(
                f"{source.file.location}: global.columns must name FORM, and UPOS or XPOS."
            )
        tag, tagset = checked_tags(source, rows, tags, _for_conllu(source.reading, rows))
        lemma = names.index("LEMMA") if "LEMMA" in names else None
        fine = tags[-1] if tag != tags[-1] else None
        return Layout(tagset, len(names), names.index("FORM"), tag, lemma, fine, quoted=quoted)
    tag, tagset = checked_tags(source, rows, [2, 3], _for_conllu(source.reading, rows))
    width = width if rows and 4 <= width < 9 and len(rows) > 20 else max(width, 9)
    return Layout(tagset, width, 0, tag, 1, 3 if tag == 2 else None, quoted=quoted)


def _for_conllu(reading: Reading, rows: Rows) -> Reading:
    """Assume universal tags if there are no rows to judge by and the settings name no tagset."""
    if rows or reading.tagset or reading.tags:
        return reading
    return reading.model_copy(update={"tagset": "universal"})
