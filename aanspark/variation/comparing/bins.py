"""Divide documents into bins by their values of one field, as `--by` and `--bin` ask.

A field of text gets a bin for each value. Numbers and dates get bins of equal width, whose edges
are worked out with `Decimal`, because in floats 0.3 // 0.1 is 2.
"""

from decimal import Decimal
from itertools import count
from typing import NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.errors import InputError
from aanspark.study.query.fields import MISSING, Field
from aanspark.study.query.times import NUMBER, Point

_MOST_BINS = 12
"""The most bins that numbers or dates are divided into when the user gives no width."""
_YEARS_IN = {"year": "1", "decade": "10", "century": "100"}
_MOST_YEARS = 500
"""A wider bin of timestamps, such as 86400, is in the timestamps' unit and not in years."""


class Bin(NamedTuple):
    """One value of a field, or the values from `start` up to but not including `stop`.

    Dates are measured in years. The bins of text and of missing values have only a label.
    """

    label: str
    start: float | None = None
    stop: float | None = None
    mean: float | None = None
    """The mean of its documents' values, which is where a plot puts the bin."""


def scale_for(field: Field, width: str | float | None) -> tuple[str, list[Point | None]]:
    """Return whether to read a field as `date`, `number` or `text`, and its values read that way.

    Large numbers may or may not be timestamps, and the width can overrule the field's own guess:
    `--bin year` makes them dates, and `--bin 86400` makes them numbers.
    """
    width = str(width).strip().lower()
    if width in (*_YEARS_IN, "month") and field.scale[0] != "date" and field.as_times:
        return "date", field.as_times
    is_wide = NUMBER.fullmatch(width) and float(width) > _MOST_YEARS
    if is_wide and field.scale[0] == "date" and field.timestamp_unit and any(field.as_numbers):
        return "number", field.as_numbers
    return field.scale


def binned(
    field: Field, width: str | float | None, is_counted: Flags | bool = True
) -> tuple[list[Bin], Positions]:
    """Return the bins in rising order, and the index of each document's bin.

    `width` is a number, "month", "year", "decade" or "century". "none" gives a bin for each value,
    and None has a width chosen. Documents with no value go into a last bin of their own. A bin's
    mean is that of the documents for which `is_counted` is true.

    >>> bins, bin_of_document = binned(Field.of("year", [1905, 1851, None, 1899]), 50)
    >>> [bin.label for bin in bins], bin_of_document.tolist()
    (['1850 to 1899', '1900 to 1949', '(missing)'], [1, 0, 2, 0])
    """
    scale, points = scale_for(field, width)
    width = None if width is None else str(width).strip().lower()
    if scale == "text" and width not in (None, "none"):
        raise InputError(
            f"--bin needs numbers or dates, and {field.name} is text. Take them out of it with "
            f"--match, or leave out --bin. {field.listed}"
        )
    if scale == "text" or width == "none":
        bin_of_value = [Bin(value or MISSING) for value in field.values]
    else:
        bin_of_value = _bins_of_points(points, scale == "date", width, field.name)
    bins = sorted(set(bin_of_value), key=lambda b: (b.label == MISSING, b.start or 0, b.label))
    indices = {bin: index for index, bin in enumerate(bins)}
    bin_of_document = np.array([indices[bin] for bin in bin_of_value])[field.codes]
    if points:
        values = np.array([_as_number(point) for point in points])
        sizes = np.bincount(bin_of_document, np.ones(len(bin_of_document)) * is_counted)
        sums = np.bincount(bin_of_document, values[field.codes] * is_counted)
        bins = [
            bin._replace(mean=float(total / size)) if size and bin.start is not None else bin
            for bin, total, size in zip(bins, sums, sizes, strict=True)
        ]
    return bins, bin_of_document


def _as_number(point: Point | None) -> float:
    """Return a number as it is, a date in years to the start of its month, and 0 for no value."""
    if not point:
        return 0
    if len(point) == 1:
        return point[0]
    year, month = point[:2]
    return year + (month - 1) / 12


def _bins_of_points(
    points: list[Point | None], is_date: bool, width: str | None, name: str
) -> list[Bin]:
    """Return the bin of each number or date of the field `name`."""
    present = [point for point in points if point]
    values = {Decimal(repr(point[0])) for point in present}  # Of a date, this is the year.
    if width is None and is_date and len(values) < 3 and min(map(len, present)) > 1:
        width = "month"  # One or two years make too few bins, and every date has a month.
    if width == "month":
        if not is_date or max(map(len, present)) < 2:
            raise InputError(f"--bin month needs dates such as 2019-03-31, which {name} lacks.")
        return [_month_bin(point) for point in points]
    if width in _YEARS_IN and not is_date:
        raise InputError(
            f"--bin {width} needs dates or times since 1970, and {name} holds plain numbers. "
            "Give a width, such as --bin 10."
        )
    are_integers = all(value == int(value) for value in values)
    if width is None and len(values) <= _MOST_BINS:
        length = 1 if is_date else 0  # A year lasts until the next one, but a number is a point.
        bins = {value: Bin(_shown(value), float(value), float(value) + length) for value in values}
    else:
        step = _round_width(values, are_integers) if width is None else _parse_width(width, is_date)
        bins = {value: _bin_around(value, step, are_integers) for value in values}
    return [bins[Decimal(repr(point[0]))] if point else Bin(MISSING) for point in points]


def _parse_width(width: str, is_date: bool) -> Decimal:
    """Return the value of `--bin` as a number. For dates it must be a whole number of years."""
    try:
        step = Decimal(_YEARS_IN.get(width, width) if is_date else width)
        if 1e-12 < step < 1e18 and not (is_date and step % 1):
            return step
    except ArithmeticError:
        pass
    choices = (
        "a whole number of years, month, year, decade, century" if is_date else "a width above 0"
    )
    raise InputError(f"--bin {width}: give {choices}, or none for a group of each value.")


def _round_width(values: set[Decimal], are_integers: bool) -> Decimal:
    """Return the least width of 1, 2 or 5 times a power of ten that makes few enough bins."""
    low, high = min(values), max(values)
    # The search starts at a hundredth of the range or less. `adjusted` is the floor of log10.
    powers = count(max((high - low).adjusted() - 2, 0 if are_integers else -12))
    steps = (Decimal(times).scaleb(power) for power in powers for times in (1, 2, 5))
    return next(
        step for step in steps if _floor(high, step) - _floor(low, step) < _MOST_BINS * step
    )


def _floor(value: Decimal, step: Decimal) -> Decimal:
    """Round down to a multiple of `step`."""
    return (value / step).to_integral_value("ROUND_FLOOR") * step


def _bin_around(value: Decimal, step: Decimal, are_integers: bool) -> Bin:
    """Return the bin of width `step` that holds the value."""
    start = _floor(value, step)
    if not are_integers or step % 1:
        label = f"{_shown(start)} to under {_shown(start + step)}"
    elif step > 1:
        label = f"{_shown(start)} to {_shown(start + step - 1)}"
    else:
        label = _shown(start)
    return Bin(label, float(start), float(start + step))


def _month_bin(date: Point | None) -> Bin:
    """Return the bin of a date's month. A year without a month counts as missing."""
    if not date or len(date) < 2:
        return Bin(MISSING)
    year, month = date[:2]
    return Bin(f"{year:.0f}-{month:02.0f}", year + (month - 1) / 12, year + month / 12)


def _shown(value: Decimal) -> str:
    """Format a number with no exponent, no trailing zeros, and no minus sign before 0."""
    return f"{value.normalize():zf}"
