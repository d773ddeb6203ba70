"""A field of the documents, read as text, numbers or dates; and conditions on it."""

import difflib
import operator
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, commonprefix
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.errors import InputError
from aanspark.io.arrays import Flags, Positions

Point = tuple[float, ...]
"""A number, or a date as far as it is known: year, month, day."""

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"([12]\d{3})[-/](0?[1-9]|1[0-2])(?:[-/](0?[1-9]|[12]\d|3[01])(?:[T ].*)?)?",
        r"([12]\d{3})\.(0?[1-9]|1[0-2])\.(0?[1-9]|[12]\d|3[01])",
        r"((?:1[5-9]|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(?:T?\d{6}Z?)?",
        r"([12]\d{3})-00(?:-00)?",
        r"\d\d?[-/.]\d\d?[-/.]([12]\d{3})(?: .*)?",  # Either may be the month, so neither is read.
    )
]
_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)", re.ASCII)
_NO_VALUE = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown"}
"""Among numbers or dates, these stand for a missing one."""
_NO_YEAR = {(0,), (-1,), (9999,)}
_CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*)", re.S)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())


def _date(text: str) -> Point | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    return found and tuple(int(part) for part in found.groups() if part)


def _number(text: str) -> Point | None:
    """Longer ones are identifiers, which a float would run together."""
    return (float(text),) if _NUMBER.fullmatch(text) and abs(float(text)) < 1e15 else None


@dataclass(frozen=True)
class Field:
    name: str
    values: list[str]
    """The distinct ones. A missing one is empty."""
    codes: Positions
    """The place of each document's."""
    origin: str = ""
    """Where it was taken from, if the documents do not have it."""

    @classmethod
    def of(cls, name: str, values: Sequence[Any], origin: str = "") -> "Field":
        texts = {value: _text(value) for value in set(values)}
        places = {text: place for place, text in enumerate(sorted(set(texts.values())))}
        codes = np.array([places[texts[value]] for value in values], np.int64)
        return cls(name, list(places), codes, origin)

    def matching(self, pattern: str) -> "Field":
        """The part of each value that the pattern, or its first group, finds."""
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise InputError(f"--match {pattern!r} is no regular expression: {error}.") from None
        parts = [
            found and found[min(compiled.groups, 1)] for found in map(compiled.search, self.values)
        ]
        if not any(parts):
            raise InputError(f"--match {pattern!r} finds nothing in {self.name}. {self.listed}")
        return Field.of(self.name, [parts[code] for code in self.codes], self.origin)

    def at(self, keep: Flags) -> "Field":
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        return Field(self.name, [self.values[code] for code in used], codes, self.origin)

    @property
    def listed(self) -> str:
        commonest = np.argsort(-np.bincount(self.codes), kind="stable")[:8]
        shown = ", ".join(repr(self.values[code][:60]) for code in commonest)
        return f"Its values are {shown}{' and others' * (len(self.values) > 8)}."

    @cached_property
    def scale(self) -> tuple[str, list[Point | None]]:
        """`date`, `number` or `text`, and each value as such. A tenth may be neither."""
        numbers = [_number(value) for value in self.values]
        years = [n if n and n[0].is_integer() and 1000 <= n[0] < 2100 else None for n in numbers]
        dates = [_date(value) or year for value, year in zip(self.values, years, strict=True)]
        blank = np.array([value.lower() in _NO_VALUE for value in self.values])
        others = [None if date else number for number, date in zip(numbers, dates, strict=True)]
        # Years among other numbers are numbers too.
        is_date = any(dates) and set(others) <= {None, *_NO_YEAR}
        if is_date:
            blank |= [number in _NO_YEAR for number in others]
        sizes, points = np.bincount(self.codes) * ~blank, dates if is_date else numbers
        if sizes.any() and sizes[list(map(bool, points))].sum() >= 0.9 * sizes.sum():
            return "date" if is_date else "number", points
        return "text", []


class Documents:
    """The documents of one study or more, in turn."""

    def __init__(self, tables: list[pa.Table]) -> None:
        self._tables = tables
        names = (name for table in tables for name in table.column_names)
        self.names = list(dict.fromkeys(names))

    def field(self, name: str) -> Field:
        """In any letter case. A study that lacks `year` has it from `date` or its files' names."""
        name = _text(name)
        columns = [self._column(table, name.lower()) for table in self._tables]
        if not any(columns):
            near = difflib.get_close_matches(name.lower(), self.names, 1)
            hint = "".join(f" Did you mean {other}?" for other in near)
            if name.lower() == "year":
                hint = " Nor is there a year in a field `date` or in the files' names."
            raise InputError(
                f"The documents have no field {name!r}.{hint} There are: {', '.join(self.names)}."
            )
        values: list[Any] = []
        for table, column in zip(self._tables, columns, strict=True):
            values += map(_text, column[0]) if column else [""] * len(table)
        origins = dict.fromkeys(column[1] for column in columns if column and column[1])
        return Field.of(name, values, " and ".join(origins))

    def _column(self, table: pa.Table, name: str) -> tuple[list, str] | None:
        own = {_text(column).lower(): column for column in table.column_names}
        if name in own:
            values = table[own[name]].to_pylist()
            if name == "file":  # Reports travel, and the folders above a corpus are private.
                start = commonprefix(values).rfind("/") + 1
                values = [path[start:] for path in values]
            return values, ""
        for source, origin in (("date", "the field date"), ("file", "the files' names")):
            if name == "year" and source in own:
                texts = map(_text, table[own[source]].to_pylist())
                found = [_YEAR.search(basename(t) if source == "file" else t) for t in texts]
                if any(found):
                    return [year and year[1] for year in found], origin
        return None

    def passing(self, conditions: Sequence[str]) -> Flags:
        """All must hold, but of several `=` on one field, any."""
        found: dict[object, Flags] = {}
        for number, condition in enumerate(conditions):
            if not (parts := _CONDITION.fullmatch(condition.strip())):
                raise InputError(
                    f"--where {condition!r} is no condition. Write FIELD=VALUE, or use !=, <, <=, "
                    "> or >=, and put it in quotes: --where 'year>=1900'."
                )
            field, sign = self.field(parts[1]), parts[2].replace("==", "=")
            holds = np.array(_holds(field, sign, _text(parts[3])))[field.codes]
            key = field.name.lower() if sign == "=" else number
            found[key] = found.get(key, False) | holds
        keep = np.all([np.ones(sum(map(len, self._tables)), bool), *found.values()], axis=0)
        if not keep.any():
            raise InputError(f"No document has {' and '.join(conditions)}. Loosen --where.")
        return keep


def _holds(field: Field, sign: str, wanted: str) -> list[bool]:
    """For each distinct value. A date is compared as far as both are known."""
    if wanted not in field.values and re.fullmatch(r"""(['"]).*\1""", wanted, re.S):
        wanted = wanted[1:-1]
    kind, points = field.scale
    bound = (_date(wanted) if kind == "date" else None) or _number(wanted)
    if sign in _ORDERS:
        if kind == "text" or not bound:
            raise InputError(
                f"--where {field.name}{sign}{wanted}: {sign} needs a number or a date, such as "
                f"2019-03-31, on both sides. Use = or != for text. {field.listed}"
            )
        compare = _ORDERS[sign]
        return [bool(p) and compare(p[: len(bound)], bound[: len(p)]) for p in points]  # type: ignore[index,arg-type]
    equal = [value == wanted for value in field.values]
    # Numbers are compared as such only failing that: 007 and 7 may be two identifiers.
    if kind != "text" and bound and (kind == "date" or not any(equal)):
        equal = [
            e or bool(p and p[: len(bound)] == bound) for e, p in zip(equal, points, strict=True)
        ]
    if not any(equal):
        raise InputError(f"--where: no document has {field.name} = {wanted!r}. {field.listed}")
    return equal if sign == "=" else [not same for same in equal]
