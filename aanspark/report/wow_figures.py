"""The charts of the Wow! page. Each is narrow enough for a phone, and two fill a wider screen.

`conditions` is the table `Results.conditions`, and `direct` is the summary's `direct_test`.
"""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aanspark.base.wording import fixed
from aanspark.report.page import ACCENT, EDGE, ORANGE, SOFT
from aanspark.wow.conditions import TARGET
from aanspark.wow.results import Row

PAPER = {"baseline": 88.49, "fourth": 85.85}
"""Fong and Berwick's F on the Wall Street Journal, trained and tested in the same condition."""
GUESSERS = {"fourth": "trained on fourth", "random": "trained on random", "chance": "chance"}
"""The label of each contestant in the direct test: two parsers, and chance."""

_COLOURS = {"fourth": ACCENT, "random": ORANGE, "chance": SOFT}
_CURVE = range(-2, 16)
"""The places of the marker that are drawn. The clause's first word is 1."""


def scores_figure(conditions: list[Row]) -> Figure:
    """Draw F, with its interval, for each condition."""
    figure, axes = _new_chart("F (%)")
    _draw_conditions(axes, conditions, "f1")
    return figure


def gaps_figure(conditions: list[Row]) -> Figure:
    """Draw each condition's F minus the baseline's, with a diamond for the paper's gap."""
    figure, axes = _new_chart("F minus baseline's")
    axes.plot([0, 0], [0, len(conditions)], color=EDGE, linewidth=1)
    _draw_conditions(axes, conditions, "vs_baseline")
    y = [(row["train"], row["test"]) for row in conditions].index(("fourth", "fourth"))
    gap = PAPER["fourth"] - PAPER["baseline"]
    axes.plot(gap, y, "D", color=ORANGE, markerfacecolor="none")
    return figure


def hits_figure(direct: Row) -> Figure:
    """Draw how often each parser, and chance, picks the fourth place."""
    figure, axes = _new_chart("Picks the fourth place (%)")
    for y, name in enumerate(GUESSERS):
        _draw_estimate(axes, y, direct[name], "at_fourth", _COLOURS[name])
    _label_rows(axes, [label.replace(" on", "\non") for label in GUESSERS.values()])
    axes.set(xlim=(-3, 103), xticks=range(0, 101, 25))
    return figure


def positions_figure(direct: Row) -> Figure:
    """Draw how often each parser, and chance, picks each place for the marker."""
    figure, axes = _new_chart("The marker's place in the clause")
    axes.axvline(TARGET, color=EDGE, linewidth=1, linestyle=":")
    for (name, label), style in zip(GUESSERS.items(), ("o-", "s-", "--"), strict=True):
        shares = [direct["curve"][name].get(place, 0) for place in _CURVE]
        axes.plot(_CURVE, shares, style, color=_COLOURS[name], markersize=4, label=label)
    axes.set(xticks=_CURVE[::2], ylim=(0, None), ylabel="Picks this place (%)")
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    return figure


def _new_chart(label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(3.9, 3.3), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(label)
    return figure, axes


def _draw_conditions(axes: Axes, conditions: list[Row], column: str) -> None:
    """Draw a column of the table. A star marks a parser that was trained in another condition."""
    labels = []
    for y, row in enumerate(conditions):
        is_own_parser = row["train"] == row["test"]
        _draw_estimate(axes, y, row, column, ACCENT if is_own_parser else SOFT)
        labels.append(row["test"] if is_own_parser else row["test"] + "*")
    _label_rows(axes, labels)


def _draw_estimate(axes: Axes, y: int, row: Row, column: str, colour: str) -> None:
    """Draw a value as a labelled dot at height `y`, with a line for its interval."""
    axes.plot([row[f"{column}_low"], row[f"{column}_high"]], [y, y], color=colour)
    axes.plot(row[column], y, "o", color=colour)
    text = fixed(row[column], 1)
    axes.annotate(text, (row[column], y), (0, 5), textcoords="offset points", ha="center")


def _label_rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.8), xmargin=0.1)
