"""The conditions of `--where`, and which values of a field meet them."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags
from aanspark.base.errors import InputError
from aanspark.study.query import times
from aanspark.study.query.fields import MISSING, Field, as_number, as_text, as_year
from aanspark.study.query.times import Point

_CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*)", re.S)
_ORDERS: dict[str, Callable[[Point, Point], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_BIN_NAME = re.compile(r"(-?[\d.]+) to (under )?(-?[\d.]+)")
"""The name that `compare` gives a bin of numbers or years, such as `1900 to 1949`."""
_SMALLEST_TIMESTAMP = 10**6
"""A smaller number that is compared with a time is more likely a mistyped date."""


class WhereCondition(NamedTuple):
    """One condition of `--where`. In `year>=1900` the `name` is year, and `wanted` is 1900."""

    name: str
    sign: str
    wanted: str

    @classmethod
    def parse(cls, text: str) -> "WhereCondition":
        if not (parts := _CONDITION.fullmatch(text.strip())):
            raise InputError(
                f"--where {text!r} is not a condition. Write FIELD=VALUE, or use !=, <, <=, "
                "> or >=, and put it in quotes: --where 'year>=1900'."
            )
        return cls(parts[1], parts[2].replace("==", "="), as_text(parts[3]))

    def __str__(self) -> str:
        return f"--where {self.name}{self.sign}{self.wanted}"

    def passing(self, field: Field, groups: Field | None = None) -> Flags:
        """Return which documents meet the condition.

        `groups` holds what `--match` finds in the field. The condition is tried on it if it names
        one of those groups, or if it makes no sense for the whole values.
        """
        is_quoted = re.fullmatch(r"""(['"]).*\1""", self.wanted, re.S)
        if is_quoted and self.wanted not in field.values:
            return self._replace(wanted=self.wanted[1:-1]).passing(field, groups)
        if groups is None:
            return self._holds(field)[field.codes]
        names_group = self.wanted in (*groups.values, MISSING) or _BIN_NAME.fullmatch(self.wanted)
        if names_group and self.sign not in _ORDERS:
            return self.passing(groups)
        try:
            by_whole_values = self.passing(field)
        except InputError:
            return self.passing(groups)
        if names_group and not np.array_equal(by_whole_values, self.passing(groups)):
            raise InputError(
                f"{self} may mean the whole values or the groups that --match makes of them. "
                f"Name the groups with =, or compare with a whole value. {field.listed}"
            )
        return by_whole_values

    def _holds(self, field: Field) -> Flags:
        """Return which of the field's distinct values meet the condition."""
        if self.sign not in _ORDERS:
            equal = self._equal(field)
            if not equal.any():
                raise InputError(
                    f"--where: no document has {field.name} = {self.wanted!r}. {field.listed}"
                )
            return equal if self.sign == "=" else ~equal
        points, bound = self._comparable(field)
        if not bound:
            raise InputError(
                f"{self}: {self.sign} needs a number or a date, such as 2019-03-31, on both sides. "
                f"Use = or != for text. {field.listed}"
            )
        compare = _ORDERS[self.sign]
        # Two dates are compared only as far as both go, so 2019-03-31 is not greater than 2019.
        return np.array([compare(p[: len(bound)], bound[: len(p)]) if p else False for p in points])

    def _equal(self, field: Field) -> Flags:
        """Return which of the field's distinct values equal the wanted one, or lie within it."""
        equal = np.array([value == self.wanted for value in field.values])
        kind, points = field.scale
        if self.wanted == MISSING:
            return equal | [not value for value in (field.values if kind == "text" else points)]
        # A literal match is enough, since 007 and 7 may be two identifiers. But a date such as
        # 2019 also covers the more precise dates within it.
        if equal.any() and kind != "date":
            return equal
        if kind != "text" and (span := _BIN_NAME.fullmatch(self.wanted)):
            low = self._replace(sign=">=", wanted=span[1])
            high = self._replace(sign="<" if span[2] else "<=", wanted=span[3])
            return low._holds(field) & high._holds(field)
        points, bound = self._comparable(field)
        if bound:
            equal |= [bool(point and point[: len(bound)] == bound) for point in points]
        return equal

    def _comparable(self, field: Field) -> tuple[list[Point | None], Point | None]:
        """Return the field's values and the wanted one on one scale. The latter may be None."""
        (kind, points), wanted = field.scale, self.wanted
        if kind == "date":
            return self._comparable_as_dates(field, points)
        if not times.NUMBER.fullmatch(wanted) and times.written_date(wanted) and field.as_times:
            return self._comparable_as_dates(field, field.as_times)
        self._refuse_a_doubtful_date(field)
        if kind == "text" and field.as_times and wanted.isdecimal():
            # Microseconds and nanoseconds have more digits than a float keeps.
            return [(int(v),) if v.isdecimal() else None for v in field.values], (int(wanted),)
        return points, as_number(wanted) if kind == "number" else None

    def _comparable_as_dates(
        self, field: Field, dates: list[Point | None]
    ) -> tuple[list[Point | None], Point | None]:
        """Do what `_comparable` does, for a field whose values stand for these `dates`.

        Times of day count only if the wanted value has one.
        """
        wanted = self.wanted
        instant = times.written_instant(wanted)
        date = times.written_date(wanted) or times.compact_date(wanted) or as_year(wanted)
        if not (instant or date) and times.NUMBER.fullmatch(wanted):
            if abs(number := float(wanted)) >= _SMALLEST_TIMESTAMP:
                instant = times.timestamp_instant(wanted, field.timestamp_unit or 1)
            elif not field.timestamp_unit:
                date = (number,)
            elif number <= 0:
                instant = times.timestamp_instant(wanted, field.timestamp_unit)
            else:
                raise InputError(
                    f"{self}: {field.name} holds times since 1970, and {wanted} is neither a date "
                    "nor such a time. Write 2015, 2015-03-01 or 1425168000."
                )
        if not instant:
            return [point and point[:3] for point in dates], date
        pairs = zip(field.values, dates, strict=True)
        return [times.written_instant(value) or point for value, point in pairs], instant

    def _refuse_a_doubtful_date(self, field: Field) -> None:
        """Refuse a bound such as 2015 for large numbers that may stand for times."""
        wanted, role = self.wanted, times.named_as(field.name)
        date = as_year(wanted) or times.written_date(wanted) or times.compact_date(wanted)
        if not (date and wanted.isdigit()) or role == "number":
            return
        numbers = [v for v in field.values if times.NUMBER.fullmatch(v) and float(v) > 0]
        if not numbers or any(len(value.partition(".")[0]) <= len(wanted) for value in numbers):
            return
        if field.as_times:
            year, month, day = (*date, 1, 1)[:3]
            raise InputError(
                f"{self} is ambiguous: the values of {field.name} may be times or plain numbers. "
                f"For a date, write it with dashes, as in {year:.0f}-{month:02.0f}-{day:02.0f}. "
                f"For the number, write {wanted}.0. {field.listed}"
            )
        if role == "time":
            raise InputError(
                f"{self}: {wanted} looks like a date, but the values of {field.name} are neither "
                f"dates nor times since 1970. For the number, write {wanted}.0. {field.listed}"
            )
