"""The report of a comparison."""

from collections import defaultdict
from typing import TYPE_CHECKING

from markupsafe import Markup

from aanspark.comparing.pairs import MOST_QUOTED
from aanspark.comparing.sample import Question, Sample
from aanspark.report import wording
from aanspark.report.display import Display, Line, Mark
from aanspark.report.page import ACCENT, EDGE, GREEN, ORANGE, PURPLE, SOFT, render, svg
from aanspark.report.wording import MISSING, Row, fixed, interval, p_value, whole

if TYPE_CHECKING:
    from aanspark.comparing.comparison import Comparison

SIGNIFICANCE = 0.05
_COLOURS = [ACCENT, ORANGE, GREEN, PURPLE, SOFT]


def comparison_page(found: "Comparison", question: Question, sample: Sample, lang: str) -> str:
    groups = found.groups.to_pylist()
    differing = [g for g in groups if g["p"] is not None and g["p_adjusted"] < SIGNIFICANCE]
    pairs: dict[frozenset, Row] = defaultdict(lambda: {"rows": [], "sentences": []})
    for key, table in (("rows", found.pairs), ("sentences", found.sentences)):
        for row in table.to_pylist():
            pairs[frozenset([row["first"], row["second"]])][key].append(row)
    noted = defaultdict(list)
    for group in groups:
        noted[group["note"]].append(group["group"])
    return render(
        "aanspark.comparing",
        "comparison.html",
        words=wording,
        question=question,
        lang=lang,
        found=found,
        groups=groups,
        studies=list(dict.fromkeys(group["study"] for group in groups)),
        tested=[group for group in groups if group["p"] is not None],
        freer=[group["group"] for group in differing if group["difference"] > 0],
        stricter=[group["group"] for group in differing if group["difference"] < 0],
        noted={note: labels for note, labels in noted.items() if note},
        tables=_displays(groups),
        plots=_plots(groups, question.by or "", sample.scale),
        pairs=list(pairs.values())[:MOST_QUOTED],
        differing=len(pairs),
        reversals=sum(pair["rows"][0]["reversed"] for pair in pairs.values()),
    )


def _figures(group: Row, name: str, times: float) -> list[float | None]:
    values = (group[name + end] for end in ("", "_low", "_high"))
    return [None if value is None else times * value for value in values]


def _line(group: Row, name: str, times: float, places: int, *more: str, solid: bool = True) -> Line:
    value, low, high = _figures(group, name, times)
    mark = Mark(None if low is None else value, low, high, solid=solid)
    figures = [MISSING, "too small to tell"]
    if low is not None:
        figures = [fixed(value, places), interval(low, high, places)]
    label = group["group"] if len(group["group"]) <= 40 else group["group"][:39] + "…"
    return Line(label, [*figures, *more], mark)


def _displays(groups: list[Row]) -> dict[str, Display]:
    plain, shared, rates = [], [], []
    for g in groups:
        heaviest = g["heaviest_pair"] and f"{g['heaviest_pair']} ({g['heaviest_weight']:.0%})"
        plain.append(_line(g, "flexibility", 100, 2, whole(g["phrases"]), heaviest or MISSING))
        sides = [fixed(_figures(g, f"{s}_flexibility", 100)[0]) for s in ("shared", "others")]
        cells = [*sides, whole(g["shared_pairs"]), p_value(g["p_adjusted"])]
        differs = g["p"] is not None and g["p_adjusted"] < SIGNIFICANCE
        shared.append(_line(g, "difference", 100, 2, *cells, solid=differs))
        rates.append(_line(g, "rate", 1, 0, whole(g["documents"]), whole(g["tokens"])))
    bounds = "95% interval"
    return {
        "shared": Display(
            "Each group against the others, on the pairs that it shares with them",
            ["Group", "Difference", bounds, "Here, %", "Elsewhere, %", "Pairs", "Adjusted p"],
            shared,
            "← stricter, freer →",
        ),
        "plain": Display(
            "Flexibility on all of a group's pairs",
            ["Group", "%", bounds, "Uses", "Heaviest pair"],
            plain,
            "Flexibility, %",
        ),
        "rates": Display(
            "Stacks per million tokens",
            ["Group", "Rate", bounds, "Documents", "Tokens"],
            rates,
            "Rate",
        ),
    }


def _plots(groups: list[Row], by: str, scale: str) -> list[Markup]:
    """One figure each, so that they can stand under each other on a narrow screen."""
    placed = [group for group in groups if group["start"] is not None]
    if len({group["start"] for group in placed}) < 2:
        return []
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    studies, plots = list(dict.fromkeys(group["study"] for group in placed)), []
    for name, times, title in (
        ("flexibility", 100, "Flexibility, %"),
        ("difference", 100, "Freer on shared pairs, points"),
        ("rate", 1, "Stacks per million tokens"),
    ):
        if all(group[f"{name}_low"] is None for group in placed):
            continue
        figure = Figure((4.2, 2.8))
        axes, lines = figure.subplots(), []
        for number, study in enumerate(studies):
            own = [g for g in placed if g["study"] == study and g[f"{name}_low"] is not None]
            x, colour = (
                [g["mean"] for g in own],
                _COLOURS[number % len(_COLOURS)],
            )
            y, low, high = ([times * g[name + end] for g in own] for end in ("", "_low", "_high"))
            lines += axes.plot(x, y, "o-", color=colour, markersize=4, linewidth=1)
            axes.vlines(x, low, high, color=colour, alpha=0.55)
        axes.axhline(0, color=EDGE, linewidth=0.8)
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        axes.set_xlabel("year" if scale == "date" else by, parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=scale == "date", steps=[1, 2, 5, 10]))
        axes.ticklabel_format(useOffset=False, style="plain")
        axes.spines[["top", "right"]].set_visible(False)
        if len(studies) > 1:
            for label in axes.legend(lines, studies, frameon=False).get_texts():
                label.set_parse_math(False)
        plots.append(svg(figure))
    return plots
