"""A field of the documents, read as text, numbers or dates."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.errors import InputError
from aanspark.study.query import times
from aanspark.study.query.times import Point

MISSING = "(missing)"
"""The name of the group of documents that have no value."""
_NO_VALUE = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown"}
"""Among numbers or dates, these stand for a missing one."""
_NO_TIME = {"0", "-1", "0.0", "false"}
"""Among timestamps, these also stand for a missing one. Reddit's `edited` is a time, or false."""
_NO_YEAR = {(0,), (-1,), (9999,)}
"""Among years, these stand for a missing one."""


def as_text(value: Any) -> str:
    """Return a value as the text by which it is compared and shown. A missing value is empty."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())


def as_number(text: str) -> Point | None:
    """Return the number that a text spells, or None.

    Numbers of over 15 digits are not read, since a float would run such identifiers together.
    """
    return (float(text),) if times.NUMBER.fullmatch(text) and abs(float(text)) < 1e15 else None


def as_year(text: str) -> Point | None:
    """Return the year that a text spells, if it is a whole number from 1000 to 2099."""
    number = as_number(text)
    is_year = number and number[0].is_integer() and 1000 <= number[0] < 2100
    return (int(float(text)),) if is_year else None


@dataclass(frozen=True)
class Field:
    """A metadata field, dictionary-encoded: document i has the value `values[codes[i]]`."""

    name: str
    values: list[str]
    """The distinct values, sorted. A missing value is the empty string."""
    codes: Positions
    """For each document, the index of its value."""
    origin: str = ""
    """Where the values were taken from, if the documents do not have this field themselves."""

    @classmethod
    def of(cls, name: str, values: Sequence[Any], origin: str = "") -> "Field":
        """Return the field in which the documents have these values, one each."""
        texts = {value: as_text(value) for value in set(values)}
        places = {text: place for place, text in enumerate(sorted(set(texts.values())))}
        codes = np.array([places[texts[value]] for value in values], np.int64)
        return cls(name, list(places), codes, origin)

    def matching(self, pattern: str) -> "Field":
        """Return the field of what a regular expression, or its first group, finds in this one."""
        try:
            compiled = re.compile(pattern)
        except re.error as error:
            raise InputError(
                f"--match {pattern!r} is not a valid regular expression: {error}."
            ) from None
        group = 1 if compiled.groups else 0
        parts = [match[group] if match else None for match in map(compiled.search, self.values)]
        if not any(parts):
            raise InputError(f"--match {pattern!r} finds nothing in {self.name}. {self.listed}")
        return Field.of(self.name, [parts[code] for code in self.codes], self.origin)

    def at(self, keep: Flags) -> "Field":
        """Return the field of just the documents for which `keep` is true."""
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        return Field(self.name, [self.values[code] for code in used], codes, self.origin)

    @property
    def listed(self) -> str:
        """A sentence that lists the commonest values, for an error message."""
        commonest = np.argsort(-np.bincount(self.codes), kind="stable")[:8]
        shown = ", ".join(repr(self.values[code][:60]) for code in commonest)
        others = " and others" if len(self.values) > 8 else ""
        return f"Its values are {shown}{others}."

    @cached_property
    def scale(self) -> tuple[str, list[Point | None]]:
        """The field's scale (`date`, `number` or `text`), and each of `values` as a point on it.

        Up to a tenth of the documents may have a value that does not fit the scale, whose point is
        None. Text has no points.
        """
        if times.named_as(self.name) == "time" and self.as_times:
            return "date", self.as_times
        numbers = self.as_numbers
        dates = [times.written_date(value) or as_year(value) for value in self.values]
        others = [None if date else number for number, date in zip(numbers, dates, strict=True)]
        # Years among other numbers are numbers too.
        if any(dates) and set(others) <= {None, *_NO_YEAR}:
            is_date = self._mostly(dates, [number in _NO_YEAR for number in others])
            return ("date", dates) if is_date else ("text", [])
        return ("number", numbers) if self._mostly(numbers) else ("text", [])

    @property
    def as_numbers(self) -> list[Point | None]:
        return [as_number(value) for value in self.values]

    @cached_property
    def as_times(self) -> list[Point | None]:
        """Each value read as a timestamp, or as a date in digits alone such as 201503.

        The list is empty if the field cannot be read so.
        """
        if times.named_as(self.name) == "number":
            return []
        absent = [value.lower() in _NO_TIME for value in self.values]
        dates = [times.compact_date(value) for value in self.values]
        if unit := self.timestamp_unit:
            dates = [
                None if is_absent else times.written_date(v) or times.timestamp_instant(v, unit)
                for v, is_absent in zip(self.values, absent, strict=True)
            ]
            dates = [date if date and 1000 <= date[0] < 2100 else None for date in dates]
        return dates if self._mostly(dates, absent) else []

    @cached_property
    def timestamp_unit(self) -> int | None:
        """The counts per second, if the values are of a size to be timestamps and are no dates."""
        undated = [
            value
            for value in self.values
            if not (times.written_date(value) or times.compact_date(value) or value in _NO_TIME)
        ]
        return times.timestamp_unit(undated)

    def _mostly(self, points: list[Point | None], absent: Sequence[bool] | bool = False) -> bool:
        """Return whether a point was read for nine tenths of the documents that have a value.

        `points` and `absent` go by `values`. `absent` marks further values that count as missing.
        """
        blank = np.array([value.lower() in _NO_VALUE for value in self.values]) | absent
        sizes = np.bincount(self.codes) * ~blank
        return bool(sizes.any() and sizes[list(map(bool, points))].sum() >= 0.9 * sizes.sum())
