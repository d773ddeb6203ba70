"""Give the columns of a table of metadata their types: truth values, numbers or text."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.errors import InputError
from aanspark.base.wording import shortened
from aanspark.corpus.metadata_table.reading import MetadataTable
from aanspark.study.metadata import MAX_CHARACTERS

_NO_VALUE = r"^(?i)(n/?a|<na>|nan|null|none|#[a-z/0]+[!?]|#n/a|#nv)$"
"""In a column of numbers or truth values, these stand for a missing one. Among text they may be
real values, such as NA for North America."""
# A number with a leading zero, or with more digits than a float keeps, is an id and stays text.
_WHOLE = r"^-?(0|[1-9]\d{0,17})(\.0+)?$"
_REAL = r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?$"
_OTHER_MARK = {".": ",", ",": "."}


def typed_columns(
    table: MetadataTable, columns: Mapping[str, pa.Array], decimal: str | None
) -> dict[str, pa.Array]:
    """Return some `columns` of a table with their types. `decimal` is the user's decimal mark."""
    values = {name: _without_missing(column) for name, column in columns.items()}
    marks_shown = {mark for column in values.values() for mark in _decimal_marks(column)}
    usual_mark = decimal or (marks_shown.pop() if len(marks_shown) == 1 else None)
    if not usual_mark and table.separator == ",":  # Decimal commas go with other separators.
        usual_mark = "."
    typed = {}
    for name, column in values.items():
        mark = decimal or next(iter(_decimal_marks(column)), usual_mark)
        if not mark and _all_match(column, _number(".")) and _all_match(column, _number(",")):
            _refuse_points(table, name, column)
        typed[name] = _typed(column, mark) or _as_text(columns[name])
    return typed


def _without_missing(column: pa.Array) -> pa.Array:
    """Return a column with plain digits and minus signs, and with null for marks such as NA."""
    values = pc.replace_substring(pc.utf8_normalize(column, "NFKC"), "−", "-")
    return pc.if_else(pc.match_substring_regex(values, _NO_VALUE), None, values)


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _number(mark: str) -> str:
    """Return the pattern of a number with this decimal mark, whose thousands may be separated."""
    whole = rf"\d+|[1-9]\d{{0,2}}([{_OTHER_MARK[mark]} '’]\d{{3}})+"
    return rf"^-?({whole})([{mark}]\d+)?([eE][-+]?\d+)?$"


def _decimal_marks(column: pa.Array) -> list[str]:
    """Return a column's decimal mark in a list, if it holds numbers and only one mark fits them."""
    marks = [mark for mark in _OTHER_MARK if _all_match(column, _number(mark))]
    return marks if len(marks) == 1 else []


def _refuse_points(table: MetadataTable, name: str, column: pa.Array) -> None:
    """Refuse numbers such as 1.200, which a comparison would read as decimals even from text."""
    row = pc.index(pc.match_substring(column, "."), True).as_py()
    if row >= 0:
        raise InputError(
            f"{table.file}, line {table.lines[row]}: the {name} {column[row].as_py()} may have a "
            "decimal point or a point between thousands. Give the table's decimal mark, with "
            "--set metadata.decimal=. or --set metadata.decimal=,"
        )


def _typed(values: pa.Array, mark: str | None) -> pa.Array | None:
    """Return truth values or numbers if all the values are such, and otherwise None."""
    if values.null_count == len(values):
        return values
    if _all_match(values, "^(?i)(true|false)$"):
        return pc.equal(pc.ascii_lower(values), "true")
    if not _all_match(values, _number(mark or ".")):
        return None
    values = pc.replace_substring_regex(values, "[ '’]", "")
    if mark:
        values = pc.replace_substring(
            pc.replace_substring(values, _OTHER_MARK[mark], ""), mark, "."
        )
    if _all_match(values, _WHOLE):
        return pc.replace_substring_regex(values, r"\.0+$", "").cast(pa.int64())
    return values.cast(pa.float64()) if _all_match(values, _REAL) else None


def _as_text(column: pa.Array) -> pa.Array:
    """Return a column of text with plain spaces, and with its long values shortened."""
    column = pc.replace_substring(column, "\u00a0", " ")
    if pc.max(pc.utf8_length(column)).as_py() > MAX_CHARACTERS:
        texts = [text and shortened(text, MAX_CHARACTERS) for text in column.to_pylist()]
        return pa.array(texts, pa.string())
    return column
