"""From the values of a field to groups of documents."""

from decimal import Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.errors import InputError
from aanspark.study.query.fields import MISSING, Field
from aanspark.study.query.times import NUMBER, Point

_MOST_BINS = 12
_WIDTHS = {"year": "1", "decade": "10", "century": "100"}
_MOST_YEARS = 500
"""A wider bin of timestamps, such as 86400, is in the timestamps' unit and not in years."""


class Bin(NamedTuple):
    label: str
    start: float | None = None
    stop: float | None = None
    """The values from `start` up to but not including `stop`. Dates are in years."""
    mean: float | None = None
    """Of its documents' values."""


def scale_for(field: Field, width: str | float | None) -> tuple[str, list[Point | None]]:
    """Return the field's scale, unless the width says how its large numbers are meant."""
    width = str(width).strip().lower()
    if width in (*_WIDTHS, "month") and field.scale[0] != "date" and field.as_times:
        return "date", field.as_times
    is_wide = NUMBER.fullmatch(width) and float(width) > _MOST_YEARS
    if is_wide and field.scale[0] == "date" and field.timestamp_unit and any(field.as_numbers):
        return "number", field.as_numbers
    return field.scale


def binned(
    field: Field, width: str | float | None, is_counted: Flags | bool = True
) -> tuple[list[Bin], Positions]:
    """Return the bins in order, and each document's. A missing value has the last bin.

    A bin's mean is that of the documents for which `is_counted` is true.
    """
    kind, points = scale_for(field, width)
    width = None if width is None else str(width).strip().lower()
    if kind == "text" and width not in (None, "none"):
        raise InputError(
            f"--bin needs numbers or dates, and {field.name} is text. Take them out of it with "
            f"--match, or leave out --bin. {field.listed}"
        )
    if kind == "text" or width == "none":
        bins = [Bin(value or MISSING) for value in field.values]
    else:
        bins = _on_scale(points, kind == "date", width, field.name)
    order = sorted(set(bins), key=lambda b: (b.label == MISSING, b.start or 0, b.label))
    places = {own: place for place, own in enumerate(order)}
    found = np.array([places[own] for own in bins])[field.codes]
    if points:
        values = np.array([p[0] + sum(m - 1 for m in p[1:2]) / 12 if p else 0 for p in points])
        sizes = np.bincount(found, np.ones(len(found)) * is_counted)
        sums = np.bincount(found, values[field.codes] * is_counted)
        order = [
            bin._replace(mean=float(total / size)) if size and bin.start is not None else bin
            for bin, total, size in zip(order, sums, sizes, strict=True)
        ]
    return order, found


def _on_scale(points: list[Point | None], dated: bool, width: str | None, name: str) -> list[Bin]:
    known = [point for point in points if point]
    values = {Decimal(repr(point[0])) for point in known}
    if width is None and dated and len(values) < 3 and min(map(len, known)) > 1:
        width = "month"
    if width == "month":
        if not dated or max(map(len, known)) < 2:
            raise InputError(f"--bin month needs dates such as 2019-03-31, which {name} lacks.")
        return [_month(*point[:2]) if point and point[1:] else Bin(MISSING) for point in points]
    if width in _WIDTHS and not dated:
        raise InputError(
            f"--bin {width} needs dates or times since 1970, and {name} holds plain numbers. "
            "Give a width, such as --bin 10."
        )
    whole = all(value == int(value) for value in values)
    if width is None and len(values) <= _MOST_BINS:
        spans = {v: Bin(_shown(v), float(v), float(v) + dated) for v in values}
    else:
        step = _round_step(values, whole) if width is None else _step(width, dated)
        spans = {value: _span(value, step, whole) for value in values}
    return [spans[Decimal(repr(point[0]))] if point else Bin(MISSING) for point in points]


def _step(width: str, dated: bool) -> Decimal:
    try:
        step = Decimal(_WIDTHS.get(width, width) if dated else width)
        if 1e-12 < step < 1e18 and not (dated and step % 1):
            return step
    except ArithmeticError:
        pass
    choices = (
        "a whole number of years, month, year, decade, century" if dated else "a width above 0"
    )
    raise InputError(f"--bin {width}: give {choices}, or none for a group of each value.")


def _round_step(values: set[Decimal], whole: bool) -> Decimal:
    low, high = min(values), max(values)
    powers = count(max((high - low).adjusted() - 2, 0 if whole else -12))
    steps = (Decimal(times).scaleb(power) for power in powers for times in (1, 2, 5))
    return next(
        step for step in steps if _floor(high, step) - _floor(low, step) < _MOST_BINS * step
    )


def _floor(value: Decimal, step: Decimal) -> Decimal:
    """In decimals, since 0.3 // 0.1 is 2 in floats."""
    return (value / step).to_integral_value("ROUND_FLOOR") * step


def _span(value: Decimal, step: Decimal, whole: bool) -> Bin:
    start = _floor(value, step)
    label = f"{_shown(start)} to under {_shown(start + step)}"
    if whole and not step % 1:
        label = _shown(start) + f" to {_shown(start + step - 1)}" * (step > 1)
    return Bin(label, float(start), float(start + step))


def _month(year: float, month: float) -> Bin:
    return Bin(f"{year:.0f}-{month:02.0f}", year + (month - 1) / 12, year + month / 12)


def _shown(value: Decimal) -> str:
    return f"{value.normalize():zf}"
