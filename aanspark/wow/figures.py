"""The report's figures."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aanspark.wow.conditions import MARKER_TAG
from aanspark.wow.positions import TARGET
from aanspark.wow.results import Row
from aanspark.wow.trees import EMPTY, Tree

PAPER = {"baseline": 88.49, "fourth": 85.85}
"""Fong and Berwick's F on the Wall Street Journal, trained and tested in the same condition."""

_BLUE, _PALE, _ORANGE, _GREY = "#1f5fa8", "#9dbbdd", "#c2571a", "#8a93a0"
_CURVE = range(-2, 16)


def scores_figure(conditions: list[Row]) -> Figure:
    figure = Figure(figsize=(11, 4))
    ours, theirs = figure.subplots(1, 2, sharey=True, width_ratios=[len(conditions), len(PAPER)])
    for at, row in enumerate(conditions):
        ours.bar(at, row["f1"], 0.7, color=_BLUE if row["train"] == row["test"] else _PALE)
        ours.vlines(at, row["f1_low"], row["f1_high"], color="black")
        ours.text(at, row["f1_high"] + 1.5, f"{row['f1']:.1f}", ha="center")
    names = [row["test"] + ("" if row["train"] == row["test"] else "*") for row in conditions]
    ours.set_xticks(range(len(names)), names)
    ours.set_xlabel("* tested with the parser trained on baseline", loc="right")
    ours.set(ylim=(0, 108), ylabel="F (%)", title="This run")
    theirs.bar_label(theirs.bar(list(PAPER), list(PAPER.values()), 0.7, color=_GREY), padding=4)
    theirs.set(title="Fong and Berwick")
    _plain(ours, theirs)
    return figure


def positions_figure(curves: dict[str, dict[int, float]]) -> Figure:
    figure = Figure(figsize=(11, 3.6))
    axes = figure.subplots()
    axes.axvline(TARGET, color=_GREY, alpha=0.2, linewidth=14)
    for name, label, style in (
        ("fourth", "parser trained on fourth", {"color": _BLUE, "marker": "o"}),
        ("random", "parser trained on random", {"color": _ORANGE, "marker": "s"}),
        ("chance", "chance", {"color": _GREY, "linestyle": "--"}),
    ):
        (line,) = axes.plot(_CURVE, [curves[name].get(at, 0) for at in _CURVE], label=label)
        line.set(**style)
    axes.set(xticks=_CURVE, ylim=(0, None), ylabel="Sentences that peak here (%)")
    axes.set_xlabel("The marker's position, from the first word of the passive clause")
    axes.legend(frameon=False)
    _plain(axes)
    return figure


def tree_figure(tree: Tree) -> Figure:
    figure = Figure()
    axes = figure.add_axes((0, 0, 1, 1))
    axes.axis("off")
    edges = [0.0]

    def draw(node: Tree, depth: int) -> tuple[float, int]:
        """Returns the node's place from the left, in letters, and the depth of its lowest text."""
        colour = {MARKER_TAG: _ORANGE, EMPTY: _GREY}.get(node.label, "black")
        if node.word:
            edges.append(edges[-1] + max(len(node.word), len(node.label)) + 2)
            x, lowest, text = (edges[-2] + edges[-1]) / 2, depth + 1, f"{node.label}\n{node.word}"
        else:
            below = [draw(child, depth + 1) for child in node.children]
            x, lowest, text = (below[0][0] + below[-1][0]) / 2, max(d for _, d in below), node.label
            for child_x, _ in below:
                axes.plot([x, child_x], [depth + 0.45, depth + 0.92], color=_GREY, linewidth=0.8)
        axes.text(x, depth, text, ha="center", va="top", color=colour, size=9, parse_math=False)
        return x, lowest

    _, lowest = draw(tree.children[0] if len(tree.children) == 1 else tree, 0)
    axes.set(xlim=(0, edges[-1]), ylim=(lowest, 0))
    figure.set_size_inches(0.075 * edges[-1], 0.36 * lowest)
    return figure


def _plain(*plots: Axes) -> None:
    for axes in plots:
        axes.spines[["top", "right"]].set_visible(False)
