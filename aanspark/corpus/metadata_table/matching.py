"""Choose the column on which a table of metadata is joined, and find each document's row in it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Positions, flags, index_of, strings
from aanspark.base.errors import InputError
from aanspark.base.wording import last_part
from aanspark.corpus.metadata_table.file_names import names_of_files, tidy
from aanspark.corpus.metadata_table.reading import MetadataTable, plain
from aanspark.settings.metadata import Metadata

FILE = "file"
_FILE_HEADINGS = ("file", "filename", "filepath", "path")
_ID_HEADING = re.compile(r"(?i:(?:^|[\W_]|doc|text|xml|file)id$)|[a-z]I[Dd]$")

ValuesOf = Callable[[str], Iterable[pa.Array]]
"""A function that yields a field's value for each document, as text, one part at a time."""


@dataclass(frozen=True)
class Match:
    """The result of joining on one of the table's columns."""

    key: str
    """The table's column."""
    field: str
    """The documents' field that it is compared with, which may be `FILE`."""
    rows: Positions
    """For each document, the first row with its key, or -1."""
    unused_rows: Positions
    """The rows whose key no document has."""
    problem: str | None
    """Why the join cannot be trusted, if a document has two rows or a row names two files."""

    @property
    def matched(self) -> int:
        return int(np.count_nonzero(self.rows >= 0))


def may_be_key(heading: str, settings: Metadata, fields: Sequence[str]) -> bool:
    """Return whether a table could be joined on a column with this heading."""
    if settings.key:
        return plain(heading) == plain(settings.key)
    named = plain(heading) in (*_FILE_HEADINGS, *map(plain, fields))
    return named or bool(" " not in heading and _ID_HEADING.search(heading))


def best_match(
    table: MetadataTable, settings: Metadata, fields: Sequence[str], values_of: ValuesOf
) -> Match:
    """Join the table to the documents, which have these `fields`, or raise an `InputError`."""
    tried: list[tuple[str, str]] = []
    doubtful: list[Match] = []
    for pairs, is_fallback in _choices(table, settings, fields):
        if doubtful and is_fallback:  # A repeated file or id is a mistake, and no cue to guess on.
            break
        tried += pairs
        matches = [m for pair in pairs if (m := _match(table, *pair, values_of)).matched]
        doubtful += [match for match in matches if match.problem]
        sound = [match for match in matches if not match.problem]
        for one, other in combinations(sound, 2):
            if ((one.rows != other.rows) & (one.rows >= 0) & (other.rows >= 0)).any():
                raise InputError(
                    f"{table.file} can be joined on its column {one.key!r} or on {other.key!r}, "
                    f"with different results. Choose one, as in --set metadata.key={one.key}."
                )
        if sound:
            return max(sound, key=lambda match: match.matched)
    if doubtful:
        raise InputError(str(doubtful[0].problem))
    raise _no_match(table, tried, fields, values_of)


def _choices(
    table: MetadataTable, settings: Metadata, fields: Sequence[str]
) -> Iterator[tuple[list[tuple[str, str]], bool]]:
    """Yield the pairs of a column and a field to try, in groups from the likeliest down.

    Each group comes with whether it is only a fallback, for a table with no file names or ids.
    """
    keys = list(table.columns)
    if settings.key:
        keys = [
            _named(
                settings.key,
                keys,
                f"metadata.key is {settings.key!r}, but {table.file} has no such column",
            )
        ]
    if settings.field:
        field = _named(
            settings.field,
            [FILE, *fields],
            f"metadata.field is {settings.field!r}, but the documents have no such field",
        )
        if not settings.key:
            alike = _FILE_HEADINGS if field == FILE else (plain(field),)
            keys = [key for key in keys if plain(key) in alike]
        yield [(key, field) for key in keys], False
        return
    # A corpus's own field `file` is stored as `file_field`.
    field_of = {plain(field.removesuffix("_field")): field for field in reversed(fields)}
    field_of |= {plain(field): field for field in fields}
    shared = [(key, field_of[plain(key)]) for key in keys if plain(key) in field_of]
    files = [key for key in keys if plain(key) in _FILE_HEADINGS]
    ids = [key for key in keys if _ID_HEADING.search(key) or settings.key]
    yield [(key, FILE) for key in files], False
    yield [pair for pair in shared if pair[0] in files or pair[0] in ids], False
    yield [(key, FILE) for key in ids if key not in files and plain(key) not in field_of], True
    yield [pair for pair in shared if pair[0] not in files and pair[0] not in ids], True


def _named(wanted: str, names: Sequence[str], problem: str) -> str:
    """Return the one of `names` that is meant, or raise an `InputError` about the `problem`."""
    if wanted in names:
        return wanted
    for name in names:
        if plain(name) == plain(wanted):
            return name
    raise InputError(f"{problem}. Choose from: {', '.join(names)}.")


def _match(table: MetadataTable, key: str, field: str, values_of: ValuesOf) -> Match:
    """Find each document's row by one column, and check that no document is left in doubt."""
    column = table.columns[key]
    if field == FILE:
        column = pa.array(
            [name and (tidy(name) or None) for name in column.to_pylist()], pa.string()
        )
    distinct = column.drop_null().unique()
    key_of_row = index_of(column, distinct)
    first_rows = index_of(distinct, column).astype(np.int64)
    if field == FILE:
        key_of_document, problem = _by_file(table, distinct, first_rows, values_of)
    else:
        key_of_document, problem = _by_value(distinct, values_of(field)), None
    is_used = np.isin(key_of_row, key_of_document[key_of_document >= 0])
    repeats = np.flatnonzero(
        is_used & (np.append(first_rows, -1)[key_of_row] != np.arange(len(column)))
    )
    problem = _conflict(table, key, first_rows[key_of_row[repeats]], repeats) or problem
    rows = np.append(first_rows, -1)[key_of_document]
    return Match(key, field, rows, np.flatnonzero(~is_used), problem)


def _by_file(
    table: MetadataTable, names: pa.Array, first_rows: Positions, values_of: ValuesOf
) -> tuple[Positions, str | None]:
    """Return each document's index in `names`, and a problem if one name fits two files."""
    files = list(dict.fromkeys(f for part in values_of(FILE) for f in part.unique().to_pylist()))
    indices, problem = names_of_files(files, names.to_pylist()), None
    file_of_name: dict[int, str] = {}
    for file, index in zip(files, indices, strict=True):
        if index >= 0 and file_of_name.setdefault(index, file) != file:
            problem = (
                f"{table.file}, line {table.lines[first_rows[index]]}: {names[index].as_py()!r} "
                f"may mean {file_of_name[index]} or {file}. Write the name with its folder and "
                "its ending."
            )
            break
    known = strings(files)
    return np.array(indices)[np.concatenate([index_of(p, known) for p in values_of(FILE)])], problem


def _by_value(keys: pa.Array, parts: Iterable[pa.Array]) -> Positions:
    """Return each document's index in `keys`, or -1.

    A spreadsheet may have turned the id 007 into 7 or 7.0. So a key that no document has exactly
    is compared as a number too.
    """
    as_numbers = _as_numbers(keys)
    counts = pc.value_counts(as_numbers)
    unique_numbers = counts.field("values").filter(pc.equal(counts.field("counts"), 1)).drop_null()
    key_of_number = np.append(index_of(unique_numbers, as_numbers), -1)
    exact_parts, loose_parts = [], []
    for values in parts:
        exact_parts.append(
            index_of(pc.utf8_normalize(pc.utf8_trim_whitespace(values), "NFC"), keys)
        )
        loose_parts.append(key_of_number[index_of(_as_numbers(values), unique_numbers)])
    exact, loose = np.concatenate(exact_parts), np.concatenate(loose_parts)
    return np.where((exact < 0) & ~np.isin(loose, exact), loose, exact)


def _as_numbers(texts: pa.Array) -> pa.Array:
    """Return the significant digits of each text that is a whole number, and null for any other."""
    return pc.extract_regex(texts, r"^0*(?P<digits>\d+)(?:[.,]0)?$").flatten()[0]


def _conflict(table: MetadataTable, key: str, firsts: Positions, repeats: Positions) -> str | None:
    """Describe the first of the rows `repeats` that differs from the earlier row with its key."""
    for name, column in table.columns.items():
        earlier, later = (column.take(rows).fill_null("") for rows in (firsts, repeats))
        differing = np.flatnonzero(flags(pc.not_equal(earlier, later)))
        if name != key and len(differing):
            place = int(differing[0])
            first, repeat = firsts[place], repeats[place]
            return (
                f"{table.file}, lines {table.lines[first]} and {table.lines[repeat]}: both rows "
                f"are for the {key} {table.columns[key][first].as_py()!r}, but their {name} is "
                f"{earlier[place].as_py()[:60]!r} and {later[place].as_py()[:60]!r}. "
                "Remove one, or name another column to join on in metadata.key."
            )
    return None


def _no_match(
    table: MetadataTable, tried: list[tuple[str, str]], fields: Sequence[str], values_of: ValuesOf
) -> InputError:
    """Return the error for a table in which no document has a row."""
    remedy = (
        "name the column to join on with --set metadata.key=COLUMN, and the documents' field that "
        "it holds with --set metadata.field=NAME"
    )
    if not tried:
        return InputError(
            f"{table.file}: found no column to join on. It has {', '.join(table.columns)}, and the "
            f"documents have {', '.join([FILE, *fields])}. Add a column `file` with the files' "
            f"names, or {remedy}."
        )
    key, field = tried[0]
    theirs = table.columns[key].drop_null()[:3].to_pylist()
    ours: list[str] = next(
        (v for part in values_of(field) if (v := part.drop_null().unique()[:3].to_pylist())), []
    )
    ours = list(map(last_part, ours)) if field == FILE else ours
    return InputError(
        f"{table.file}: no document has a row. The column {key!r} holds values such as "
        f"{_quoted(theirs)}, and the documents' {field} holds {_quoted(ours)}. Make them agree, "
        f"or {remedy}."
    )


def _quoted(values: list[str]) -> str:
    return ", ".join(repr(value[:60]) for value in values) or "nothing"
