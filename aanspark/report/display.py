"""A table as it is shown, in the report or in LaTeX, with a small plot in each row."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from aanspark.base.wording import MISSING, Row, fixed, interval

SIGNIFICANCE = 0.05
"""Of the tests of `compare` and `mirror`. A study has a setting for its own."""


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def covering(cls, values: Iterable[float | None]) -> "Axis":
        """Round ticks from zero to all the values."""
        known = [0.0, *(value for value in values if value is not None)]
        low, high = min(known), max(known)
        span = high - low or 1.0
        unit = 10 ** math.floor(math.log10(span / 4))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= span / 5)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(place * step, 10) for place in range(first, last + 1)])

    def at(self, value: float) -> str:
        """Where a value lies, as a share of the width, inside margins for the labels."""
        return f"{7 + 86 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1f}%"


@dataclass(frozen=True)
class Mark:
    value: float | None
    low: float | None = None
    high: float | None = None
    paper: float | None = None
    solid: bool = True


@dataclass(frozen=True)
class Line:
    label: str
    cells: list[str]
    mark: Mark | None = None
    group: str = ""
    """Lines of one group stand together, under this heading."""


@dataclass(frozen=True)
class Display:
    title: str
    headings: list[str]
    """That of the labels, then those of the cells."""
    lines: list[Line]
    plotted: str = ""
    """What the marks show, if there are any."""
    baseline: float | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def axis(self) -> Axis:
        marks = [line.mark for line in self.lines if line.mark]
        values = [value for m in marks for value in (m.value, m.low, m.high, m.paper)]
        return Axis.covering([self.baseline, *values])


def estimate(
    row: Row, name: str, times: float, places: int, lack: str = "too few to tell"
) -> tuple[list[str], Mark]:
    """The column `name` with its `_low` and `_high`. A figure with no interval is not shown."""
    if row[f"{name}_low"] is None:
        return [MISSING, lack], Mark(None)
    value, low, high = (times * row[name + end] for end in ("", "_low", "_high"))
    return [fixed(value, places), interval(low, high, places)], Mark(value, low, high)


def is_significant(row: Row) -> bool:
    return row["p_adjusted"] is not None and row["p_adjusted"] < SIGNIFICANCE
