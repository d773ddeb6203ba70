"""The report's charts. Each is narrow enough for a phone, and two fill a wider screen."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aanspark.base.wording import fixed
from aanspark.report.page import ACCENT, EDGE, ORANGE, SOFT
from aanspark.wow.conditions import TARGET
from aanspark.wow.results import Row

PAPER = {"baseline": 88.49, "fourth": 85.85}
"""Fong and Berwick's F on the Wall Street Journal, trained and tested in the same condition."""
GUESSERS = {"fourth": "trained on fourth", "random": "trained on random", "chance": "chance"}

_COLOURS = {"fourth": ACCENT, "random": ORANGE, "chance": SOFT}
_CURVE = range(-2, 16)


def scores_figure(conditions: list[Row]) -> Figure:
    figure, axes = _chart("F (%)")
    _conditions(axes, conditions, "f1")
    return figure


def gaps_figure(conditions: list[Row]) -> Figure:
    figure, axes = _chart("F minus baseline's")
    axes.plot([0, 0], [0, len(conditions)], color=EDGE, linewidth=1)
    _conditions(axes, conditions, "vs_baseline")
    at = [(row["train"], row["test"]) for row in conditions].index(("fourth", "fourth"))
    gap = PAPER["fourth"] - PAPER["baseline"]
    axes.plot(gap, at, "D", color=ORANGE, markerfacecolor="none")
    return figure


def hits_figure(direct: Row) -> Figure:
    figure, axes = _chart("Picks the fourth place (%)")
    for at, name in enumerate(GUESSERS):
        _estimate(axes, at, direct[name], "at_fourth", _COLOURS[name])
    _rows(axes, [label.replace(" on", "\non") for label in GUESSERS.values()])
    axes.set(xlim=(-3, 103), xticks=range(0, 101, 25))
    return figure


def positions_figure(direct: Row) -> Figure:
    figure, axes = _chart("The marker's place in the clause")
    axes.axvline(TARGET, color=EDGE, linewidth=1, linestyle=":")
    for (name, label), style in zip(GUESSERS.items(), ("o-", "s-", "--"), strict=True):
        shares = [direct["curve"][name].get(at, 0) for at in _CURVE]
        axes.plot(_CURVE, shares, style, color=_COLOURS[name], markersize=4, label=label)
    axes.set(xticks=_CURVE[::2], ylim=(0, None), ylabel="Picks this place (%)")
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    return figure


def _chart(label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(3.9, 3.3), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel(label)
    return figure, axes


def _conditions(axes: Axes, conditions: list[Row], column: str) -> None:
    for at, row in enumerate(conditions):
        _estimate(axes, at, row, column, ACCENT if row["train"] == row["test"] else SOFT)
    _rows(axes, [row["test"] + "*" * (row["train"] != row["test"]) for row in conditions])


def _estimate(axes: Axes, at: int, row: Row, column: str, colour: str) -> None:
    axes.plot([row[f"{column}_low"], row[f"{column}_high"]], [at, at], color=colour)
    axes.plot(row[column], at, "o", color=colour)
    text = fixed(row[column], 1)
    axes.annotate(text, (row[column], at), (0, 5), textcoords="offset points", ha="center")


def _rows(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.8), xmargin=0.1)
