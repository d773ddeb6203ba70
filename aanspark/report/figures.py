"""Draw the plots of a report's tables as figures of their own, for a paper."""

import textwrap
from typing import TYPE_CHECKING, NamedTuple

from aanspark.base.wording import Row
from aanspark.report.display import Display
from aanspark.report.page import ACCENT, EDGE, ORANGE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROW_INCHES, _MOST_INCHES = 0.2, 100
_LABEL_CHARACTERS = 60


class Plot(NamedTuple):
    """A figure, with a row of data for each of its points."""

    figure: "Figure"
    data: list[Row]


def plot_of(table: Display) -> Plot | None:
    """Draw a table's column of marks as a dot-and-whisker plot.

    Return None if the study has no figure of its own there. The paper's alone make no plot.
    """
    from matplotlib.figure import Figure

    lines = [(line, line.mark) for line in table.lines if line.mark]
    lines = [(line, mark) for line, mark in lines if (mark.value, mark.paper) != (None, None)]
    if not table.plotted or all(mark.value is None for _, mark in lines):
        return None
    labels: list[tuple[str, bool]] = []  # Each row's text, and whether it is a subheading.
    points, group = [], ""
    for line, mark in lines:
        if line.group and line.group != group:
            labels.append((group := line.group, True))
        points.append((len(labels), mark))
        labels.append((line.label, False))

    figure = Figure((3.6, min(0.5 + _ROW_INCHES * len(labels), _MOST_INCHES)))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.axvline(0, color=EDGE, linewidth=0.8)
    if table.baseline is not None:
        axes.axvline(table.baseline, color="black", linewidth=0.8, linestyle="--")
    for place, mark in points:
        if mark.low is not None and mark.high is not None:
            axes.plot([mark.low, mark.high], [place, place], color=ACCENT, linewidth=1.2)
        if mark.value is not None:
            fill = ACCENT if mark.solid else "white"
            axes.plot(mark.value, place, "o", color=ACCENT, markerfacecolor=fill, markersize=4.5)
    if papers := [(mark.paper, place) for place, mark in points if mark.paper is not None]:
        xs, ys = zip(*papers, strict=True)
        style: Row = {"color": ORANGE, "markerfacecolor": "none", "markersize": 5}
        axes.plot(xs, ys, "D", label="Vecchi, Zamparelli and Baroni (2013)", **style)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)

    texts = [textwrap.shorten(text, _LABEL_CHARACTERS, placeholder="…") for text, _ in labels]
    axes.set_yticks(range(len(labels)), texts, fontsize=8, parse_math=False)
    for tick, (_, is_subheading) in zip(axes.get_yticklabels(), labels, strict=True):
        tick.set_fontweight("bold" if is_subheading else "normal")
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labelsize=8)
    axes.grid(axis="x", color="#e3e6ea", linewidth=0.5)
    axes.set_xlabel(table.plotted, fontsize=9, parse_math=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    data = [
        {"group": line.group, "label": line.label, "value": mark.value, "low": mark.low}
        | {"high": mark.high, "paper": mark.paper, "filled": mark.solid, "baseline": table.baseline}
        for line, mark in lines
    ]
    return Plot(figure, data)
