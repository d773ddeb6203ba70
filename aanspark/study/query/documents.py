"""The documents of the studies that are compared, with the copies that were left out of them."""

import difflib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from posixpath import basename
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags
from aanspark.base.errors import InputError
from aanspark.study import metadata
from aanspark.study.query.conditions import WhereCondition
from aanspark.study.query.fields import Field, as_text
from aanspark.study.query.paths import CorpusPaths, year_in
from aanspark.study.query.times import named_as
from aanspark.study.schemas import TABLES

_EARLIEST_LIKELY_YEAR = "1500"
"""A smaller number in a name is more often a serial number than a year."""


class StudyDocuments:
    """One study's documents, followed by the copies that were left out of it.

    `table` and `copies` are the tables `documents` and `copies`. `corpora` are the paths that were
    given to `run`.
    """

    def __init__(
        self, table: pa.Table, copies: pa.Table | None = None, corpora: Sequence[str] = ()
    ) -> None:
        self.table, self._corpora = table, corpora
        self.copies = TABLES["copies"].schema.empty_table() if copies is None else copies
        self._columns = {as_text(name).lower(): name for name in table.column_names}

    def __len__(self) -> int:
        return len(self.table) + len(self.copies)

    @cached_property
    def paths(self) -> CorpusPaths:
        return CorpusPaths(self._files, self._corpora)

    @cached_property
    def _files(self) -> list[str]:
        return self.table["file"].to_pylist() + self.copies["file"].to_pylist()

    def can_place_copies(self, names: Sequence[str]) -> bool:
        """Return whether the copies' values of these fields are known, so they can be grouped."""
        needed = {as_text(name).lower() for name in names} - {"file", "folder"}
        if "year" in needed:
            needed.add("date")  # A missing year is taken from the date.
        if needed & {"document", "sentences"}:  # Copies have neither a number nor this count.
            return False
        return not (self.copies["fields"].null_count and needed & self._columns.keys())

    def column(self, name: str) -> tuple[list[Any], list[str]] | None:
        """Return each row's value of a field, or None if there is no such field.

        The values come with a list that says where a derived year was taken from. For any other
        field that list is empty.
        """
        if name in ("file", "folder") and name in self._columns:
            naming = self.paths.file if name == "file" else self.paths.folder
            names = {path: naming(path) for path in set(self._files)}
            return [names[path] for path in self._files], []
        if name in self._columns:
            column = self.table[self._columns[name]]
            return column.to_pylist() + self._values_of_copies(name, column.type), []
        return (self._years_of_dates() or self._years_of_paths()) if name == "year" else None

    def _values_of_copies(self, name: str, kind: pa.DataType) -> list[Any]:
        """Return each copy's value of a field. Copies keep their metadata packed in one column."""
        reserved = TABLES["documents"].schema.names
        if name in reserved:
            stored = name in self.copies.column_names
            return self.copies[name].to_pylist() if stored else [None] * len(self.copies)
        if name.removesuffix("_field") in reserved:
            name = name.removesuffix("_field")
        values: list[Any] = []
        for fields in self.copies["fields"].chunks:
            names = fields.flatten().field("name").unique().to_pylist()
            spellings = [other for other in names if as_text(other).lower() == name]
            column = metadata.FieldColumn(name, pa.string(), spellings)
            values += metadata.filled([column], fields)[name].to_pylist()
        if pa.types.is_floating(kind):
            for row, text in enumerate(values):
                with suppress(TypeError, ValueError):  # A copy's value may be missing, or text.
                    values[row] = float(text)
        return values

    def _years_of_dates(self) -> tuple[list[Any], list[str]] | None:
        """Return the year of each row's field `date`, as `column` does, or None if none has one."""
        if (column := self.column("date")) is None:
            return None
        field = Field.of("date", column[0])
        years = list(map(year_in, field.values))
        if field.scale[0] == "date":
            years = [
                str(point[0]) if point else year
                for point, year in zip(field.scale[1], years, strict=True)
            ]
        return ([years[code] for code in field.codes], ["the field date"]) if any(years) else None

    def _years_of_paths(self) -> tuple[list[Any], list[str]] | None:
        """Return the year in each row's path, as `column` does, or None if no path has one.

        A file's name is tried before its folders, unless more files have a likely year in a
        folder's name.
        """
        files = set(self._files) if "file" in self._columns else set()
        sources = {
            "the files' names": {path: year_in(basename(path)) for path in files},
            "the folders' names": {path: self.paths.folder_year(path) for path in files},
        }

        def likely_years(origin: str) -> int:
            return sum((year or "") >= _EARLIEST_LIKELY_YEAR for year in sources[origin].values())

        years: dict[str, str] = {}
        origins = []
        for origin in sorted(sources, key=likely_years, reverse=True):
            if new := {p: year for p, year in sources[origin].items() if year and p not in years}:
                years |= new
                origins.append(origin)
        return (list(map(years.get, self._files)), origins) if years else None


class Documents:
    """The documents and copies of one study or more, as one sequence of rows.

    For each row, `study` is the index of its study and `is_copy` says whether it is a copy. `names`
    lists the fields of all the studies.
    """

    def __init__(self, studies: Sequence[StudyDocuments], names: Iterable[str] = ()) -> None:
        """`names` adds the fields whose columns were not read, for error messages to suggest."""
        self.studies = studies
        read_names = [name for study in studies for name in study.table.column_names]
        self.names = list(dict.fromkeys([*names, *read_names]))
        self.study = np.repeat(np.arange(len(studies)), list(map(len, studies)))
        self.is_copy = np.concatenate([np.arange(len(s)) >= len(s.table) for s in studies])

    def field(self, name: str) -> Field:
        """Return a field, named in any letter case. A missing `year` is taken from other fields."""
        name = as_text(name)
        columns = [study.column(name.lower()) for study in self.studies]
        if not any(columns):
            raise InputError(
                f"The documents have no field {name!r}.{self._hint(name.lower())} "
                f"There are: {', '.join(self.names)}."
            )
        values: list[Any] = []
        for study, column in zip(self.studies, columns, strict=True):
            values += map(as_text, column[0]) if column else [""] * len(study)
        origins = dict.fromkeys(origin for column in columns if column for origin in column[1])
        return Field.of(name, values, " and ".join(origins))

    def _hint(self, name: str) -> str:
        """Return advice for a user who asked for a field that does not exist."""
        if name != "year":
            near = difflib.get_close_matches(name, self.names, 1)
            return f" Did you mean {near[0]}?" if near else ""
        times = [other for other in self.names if named_as(other) == "time"]
        advice = f" Try --by {times[0]} --bin year." if times else ""
        return (
            " Nor is there a year in a field `date`, or in the names of the corpus's files and "
            f"folders.{advice}"
        )

    def passing(
        self, conditions: Sequence[str], by: str | None = None, match: str | None = None
    ) -> Flags:
        """Return which rows pass all conditions. Of several `=` on one field, any one is enough.

        A condition on the field `by` may also name a group that the pattern `match` makes of it.
        """
        passes: dict[object, Flags] = {}
        for number, condition in enumerate(map(WhereCondition.parse, conditions)):
            field = self.field(condition.name)
            is_grouped = match is not None and field.name.lower() == as_text(by).lower()
            groups = field.matching(match) if match is not None and is_grouped else None
            key = field.name.lower() if condition.sign == "=" else number
            passes[key] = passes.get(key, False) | condition.passing(field, groups)
        keep = np.all([np.ones(len(self.study), bool), *passes.values()], axis=0)
        if not keep.any():
            raise InputError(
                f"No document has {' and '.join(conditions)}. Remove or widen a --where condition."
            )
        return keep
