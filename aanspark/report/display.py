"""A table that is ready to show, with its numbers as text and a small plot in each row.

`templates/display.html` draws a `Display` in a page, and `interchange.tables` writes it as LaTeX.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from aanspark.base.wording import MISSING, Row, fixed, interval

SIGNIFICANCE = 0.05
"""The level of the tests of `compare` and `mirror`. A study's own level is a setting."""


@dataclass(frozen=True)
class Axis:
    """The horizontal axis that the plots of one table share."""

    ticks: list[float]

    @classmethod
    def covering(cls, values: Iterable[float | None]) -> "Axis":
        """Return an axis of about five round steps that spans zero and all these values.

        >>> Axis.covering([0.7, None, -0.1]).ticks
        [-0.2, 0.0, 0.2, 0.4, 0.6, 0.8]
        """
        spanned = [0.0, *(value for value in values if value is not None)]
        low, high = min(spanned), max(spanned)
        span = high - low or 1.0
        power_of_ten = 10 ** math.floor(math.log10(span / 4))
        round_steps = [power_of_ten * factor for factor in (1, 2, 5, 10)]
        step = next(step for step in round_steps if step >= span / 5)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(number * step, 10) for number in range(first, last + 1)])

    def position(self, value: float) -> str:
        """Return where a value lies, as a percentage of the plot's width.

        A margin of 7% on each side leaves room for the labels of the outer ticks.
        """
        return f"{7 + 86 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}%"


@dataclass(frozen=True)
class Mark:
    """The plot in one row: a dot at `value`, and a bar from `low` to `high`. None is not drawn."""

    value: float | None
    low: float | None = None
    high: float | None = None
    paper: float | None = None
    """The paper's value, which is drawn as a diamond."""
    solid: bool = True
    """Whether the dot is filled. In a table of tests, a filled dot means significant."""


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    label: str
    cells: list[str]
    mark: Mark | None = None
    group: str = ""
    """A subheading, which is shown once above consecutive lines that have it."""


@dataclass(frozen=True)
class Display:
    """A table with its title and notes."""

    title: str
    headings: list[str]
    """The heading of the column of labels, and then one for each column of cells."""
    lines: list[Line]
    plotted: str = ""
    """The heading of the column of plots. If it is empty, the table has no such column."""
    baseline: float | None = None
    """Where the plots have a dashed line, such as the level of chance."""
    notes: list[str] = field(default_factory=list)

    @property
    def axis(self) -> Axis:
        values = [self.baseline]
        for line in self.lines:
            if line.mark:
                values += [line.mark.value, line.mark.low, line.mark.high, line.mark.paper]
        return Axis.covering(values)


def estimate(
    row: Row, column: str, scale: float, places: int, if_missing: str = "too few to tell"
) -> tuple[list[str], Mark]:
    """Return two cells, for an estimate and its interval, and the mark that plots them.

    The interval is in the columns whose names add `_low` and `_high` to `column`. All three numbers
    are multiplied by `scale`, and written with `places` decimals. An estimate that has no interval
    is not shown, and `if_missing` says why.
    """
    if row[f"{column}_low"] is None:
        return [MISSING, if_missing], Mark(None)
    value, low, high = (scale * row[column + suffix] for suffix in ("", "_low", "_high"))
    return [fixed(value, places), interval(low, high, places)], Mark(value, low, high)


def is_significant(row: Row) -> bool:
    return row["p_adjusted"] is not None and row["p_adjusted"] < SIGNIFICANCE
