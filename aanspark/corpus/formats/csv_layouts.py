"""Work out the separator, the header and the text column of a CSV or TSV file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from aanspark.base.errors import InputError
from aanspark.base.files.compression import bare_name
from aanspark.base.files.delimited import (
    HeaderCandidate,
    NumberedRows,
    Quoting,
    header_candidates,
    sample_rows,
)
from aanspark.corpus.formats.records import TEXT_NAME, no_text_field
from aanspark.corpus.source import Source, TableLayout

SEPARATORS = ("\t", ";", ",", "|")
TITLE_ROWS = 10
"""The header is looked for among this many rows."""
# A heading is empty, or is up to four words that do not start with a digit.
_HEADING = re.compile(r"([^\W\d]|#)[^\s!?]{0,40}( [^\s!?]{1,20}){0,3}|")
_NUMBERED_LINE = re.compile(r' *("?)(?:[\w.:+-]*\d\1 *(\t)|\d+\1([;,])(?=[^\s\d]))')
_TITLES_OF_LINES = 3
_SPACED_HEADER = re.compile(r'(?m)^ *"[^"\n]+"(?: "[^"\n]+")*+[ \r]*\n(?=["\d])')


def first_rows(
    head: str, head_is_all: bool, separators: Iterable[str], count: int = 100
) -> dict[str, NumberedRows]:
    """Return the first rows of a corpus file's head, as each of the separators splits them."""
    texts = head.split("\n")
    if not head_is_all and len(texts) > 1:
        texts.pop()  # The last line may be cut short.
    texts = [text.rstrip("\r").replace("\r", " ") for text in texts]
    return sample_rows(texts, separators, Quoting.TOLERANT, count)


def _usual_width(rows: NumberedRows) -> tuple[int, float]:
    """Return the commonest number of cells, and the share of rows that have it.

    Rows with one cell do not count as evidence, since any plain text has those.
    """
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / max(len(rows), 1)


def _is_header(row: HeaderCandidate) -> bool:
    """Return whether a row is clearly a header, in a file that is not declared to be a table.

    At most three titles may stand above it, and four in five rows below it must be as wide.
    """
    as_wide = sum(len(cells) == len(row.cells) for _, cells in row.below)
    only_titles_above = len(row.above) <= 3 and all(not any(cells[1:]) for _, cells in row.above)
    fits = len(row.cells) > 1 and as_wide >= 0.8 * len(row.below) > 0
    return only_titles_above and fits and all(map(_HEADING.fullmatch, row.cells))


def find_table(source: Source, head: str, head_is_all: bool, declared: bool) -> TableLayout | None:
    """Find the separator, header and text column of a file, or return None if it is no table.

    `declared` says that the file's name or the settings make it a table, so less evidence is
    needed. Raise `InputError` for a table that lacks the text column.
    """
    field = source.reading.text_field.strip().casefold()
    top = head[:2000].casefold()
    has_spaces = '"' in top[:200] and bool(_SPACED_HEADER.match(top))  # R separates by spaces.
    if field == "text" and (table := _numbered_lines(head, head_is_all)):
        return table
    if not (declared or has_spaces or "\t" in top or _names_field(top, field)):
        return None
    separators = [s for s in SEPARATORS if s == "\t" or s in head] + [" "] * has_spaces
    samples = first_rows(head, head_is_all, separators)
    for separator, rows in samples.items():
        samples[separator] = _with_row_names(rows, separator, '"' in top)
    if field.isascii() and field.isdigit():
        return _table_by_shape(source, samples, declared, int(field))
    tables = []
    for row in header_candidates(samples, TITLE_ROWS):
        names = [cell.casefold() for cell in row.cells]
        if field in names and (declared or _is_header(row)):
            columns = {"text": names.index(field)}
            tables.append(TableLayout(row.separator, tuple(row.cells), row.line, columns))
    if not tables:
        return _table_by_shape(source, samples, declared)
    table = max(tables, key=lambda table: sum(map(bool, table.names)))
    if [name.casefold() for name in table.names].count(field) > 1:
        raise InputError(f"{source.file.location}: two columns are named {field!r}. Rename one.")
    return table


def _names_field(top: str, field: str) -> bool:
    """Return whether the text field's name stands as a cell in the file's first lines."""
    return field in top and bool(
        re.search(rf'(?m)(?:^|[,;|])[ "]*{re.escape(field)}[ "]*[,;|]', top)
        or re.search(rf'(?m)[,;|][ "]*{re.escape(field)}[ "\r]*$', top)
    )


def _numbered_lines(head: str, head_is_all: bool) -> TableLayout | None:
    """Find lines that are each a number and a text, with no header, as in Leipzig's corpora."""
    top = head[:2000].split("\n", TITLE_ROWS)[:TITLE_ROWS]
    first = next(filter(None, map(_NUMBERED_LINE.match, top)), None)
    if not first:
        return None
    separator, lines = first[2] or first[3], head.split("\n")[: None if head_is_all else -1]
    filled = [(n, line) for n, line in enumerate(lines) if line.strip(f"{separator} \r")]
    has_cells = [separator in line.rstrip(f"{separator} \r") for _, line in filled]
    titles = has_cells.index(True) if any(has_cells) else len(lines)
    rows = [line.rstrip(f"{separator} \r") for _, line in filled[titles:]]
    if (
        titles > _TITLES_OF_LINES
        or not rows
        or _is_heading_row(rows[0].replace('"', "").split(separator))
    ):
        return None
    numbered = [row for row in rows if _NUMBERED_LINE.match(row)]
    with_text = [row.partition(separator)[2] for row in numbered]
    is_prose = sum(text.count(" ") for text in with_text) > 2 * len(numbered)
    # Further cells would be metadata, but in plain text a comma may be the text's own.
    are_two_cells = 2 * sum(separator in text and text[0] != '"' for text in with_text) < len(rows)
    if not (
        is_prose and are_two_cells and len(numbered) >= max(0.9 * len(rows) - 1, 1 + titles // 2)
    ):
        return None
    if titles and not (len(numbered) > 1 and all(has_cells[titles:])):
        return None
    is_quoted = separator != "\t" or bool(first[1])
    return TableLayout(separator, ("id", "text"), filled[titles][0], {"text": 1}, is_quoted)


def _with_row_names(rows: NumberedRows, separator: str, has_quotes: bool) -> NumberedRows:
    """Add an empty heading to a header that has none for the row names, as R writes it."""
    for index, (line, cells) in enumerate(rows[:TITLE_ROWS]):
        header = list(takewhile(bool, cells))
        below = [row for _, row in rows[index + 1 :] if row != cells and any(row[1:])]
        longer = [row for row in below if len(row) == len(cells) + 1]
        names = {row[0] for row in longer}
        if any(cells[len(header) :]) or not len(names) == len(longer) >= 0.8 * len(below) > 0:
            continue
        last_cells = [row[len(header)] for row in longer]
        if _is_heading_row(below[0]) or not any(last_cells):
            continue  # This row is a title, or the others only end in a separator.
        # A separator within an unquoted text makes a row longer too, but then words come last.
        is_sure = has_quotes or separator == "\t" or len(names) > 9
        if is_sure or all(cell[-1:].isdigit() and " " not in cell for cell in last_cells):
            return [*rows[:index], (line, ["", *cells]), *rows[index + 1 :]]
    return rows


def _is_heading_row(cells: list[str]) -> bool:
    return all(map(_HEADING.fullmatch, cells))


def with_table(source: Source, table: TableLayout) -> Source:
    """Return the source as a table. Leipzig's files are known to have a sentence on each line."""
    if not table.quoted and bare_name(source.file.location.name).endswith("sentences.txt"):
        reading = source.reading.model_copy(update={"sentence_per_line": True})
        source = replace(source, reading=reading)
    return replace(source, format="csv", table=table)


def _table_by_shape(
    source: Source, samples: dict[str, NumberedRows], declared: bool, text_column: int = 0
) -> TableLayout | None:
    """Find a table by the widths of its rows, when no header names the text column.

    `text_column` is the column's number, from 1, if the user gave one. Without a usable number the
    table cannot be read, and the error lists the columns to choose from.
    """
    shares = {separator: _usual_width(rows)[1] for separator, rows in samples.items()}
    if declared:
        # Shares from 0.8 up tie, and so do those below 0.5. The earliest separator wins a tie.
        separator = max(shares, key=lambda s: min(shares[s], 0.8) if shares[s] >= 0.5 else 0)
    elif shares.get(" ", 0) >= 0.8:
        separator = " "
    elif shares["\t"] >= 0.5:
        separator = "\t"
    else:
        return None
    rows = samples[separator]
    width = _usual_width(rows)[0] if shares[separator] >= 0.5 else 1
    candidates = list(header_candidates({separator: rows}, len(rows)))
    first = HeaderCandidate(separator, 0, [], [], [])
    if candidates:
        first = next((row for row in candidates if len(row.cells) == width), candidates[0])
    names = first.cells
    has_header = all(map(_HEADING.fullmatch, names))
    if 0 < text_column <= width:
        column = text_column - 1
        if has_header and names and TEXT_NAME.fullmatch(names[column]):
            return TableLayout(separator, tuple(names), first.line, {"text": column})
        return TableLayout(separator, ("",) * width, 0, {"text": column})
    if not (declared or (_is_header(first) and any(map(TEXT_NAME.fullmatch, names)))):
        return None
    word_counts = [
        sum(len(cells[column].split()) for _, cells in rows if len(cells) > column)
        for column in range(width)
    ]
    if not has_header:
        names = [str(number + 1) for number in range(width)]
    sizes = dict(zip(names, word_counts, strict=False))
    cause = no_text_field("column", source.reading.text_field, sizes)
    note = "" if has_header else "the table has no header, so its columns go by number, and "
    raise InputError(f"{source.file.location}: {note}{cause}.")
