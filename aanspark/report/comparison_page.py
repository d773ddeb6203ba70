"""The report of a comparison."""

from collections import defaultdict
from dataclasses import replace

from markupsafe import Markup

from aanspark.base.wording import MISSING, Row, fixed, p_value, whole
from aanspark.report.display import Display, Line, estimate, is_significant
from aanspark.report.page import ACCENT, EDGE, GREEN, ORANGE, PURPLE, SOFT, render, small_plot, svg
from aanspark.report.quoting import quotations
from aanspark.variation.comparing.comparison import Comparison
from aanspark.variation.comparing.grouping import GroupedUses, Question
from aanspark.variation.comparing.pairs import MOST_QUOTED

_COLOURS = [ACCENT, ORANGE, GREEN, PURPLE, SOFT]


def comparison_page(found: Comparison, question: Question, sample: GroupedUses, lang: str) -> str:
    groups = found.groups.to_pylist()
    differing = list(filter(is_significant, groups))
    pairs: dict[frozenset, Row] = defaultdict(lambda: {"rows": [], "sentences": []})
    for key, table in (("rows", found.pairs), ("sentences", found.sentences)):
        for row in table.to_pylist():
            pairs[frozenset([row["first"], row["second"]])][key].append(row)
    noted = defaultdict(list)
    for group in groups:
        noted[group["note"]].append(group["group"])
    return render(
        "comparison.html",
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
        pairs=[*map(quoted_pair, list(pairs.values())[:MOST_QUOTED])],
        differing=len(pairs),
        reversals=sum(pair["rows"][0]["reversed"] for pair in pairs.values()),
    )


def quoted_pair(pair: Row) -> Row:
    """A sentence is left out only if it is like another of its group."""
    groups = defaultdict(list)
    for row in pair["sentences"]:
        groups[row["group"]].append(row)
    shown = [row for own in groups.values() for row in quotations(own)]
    return pair | {"sentences": shown, "alike": len(pair["sentences"]) - len(shown)}


def _line(group: Row, name: str, times: float, places: int, *more: str, solid: bool = True) -> Line:
    figures, mark = estimate(group, name, times, places, "too small to tell")
    label = group["group"] if len(group["group"]) <= 40 else group["group"][:39] + "…"
    return Line(label, [*figures, *more], replace(mark, solid=solid))


def _displays(groups: list[Row]) -> dict[str, Display]:
    plain, shared, rates, left_out = [], [], [], []
    for g in groups:
        heaviest = g["heaviest_pair"] and f"{g['heaviest_pair']} ({g['heaviest_weight']:.0%})"
        plain.append(_line(g, "flexibility", 100, 2, whole(g["phrases"]), heaviest or MISSING))
        sides = (g["shared_flexibility"], g["others_flexibility"])
        cells = [fixed(side and 100 * side) for side in sides]
        cells += [whole(g["shared_pairs"]), p_value(g["p_adjusted"])]
        shared.append(_line(g, "difference", 100, 2, *cells, solid=is_significant(g)))
        rates.append(_line(g, "rate", 1, 0, whole(g["documents"]), whole(g["tokens"])))
        counts = [whole(g[name]) for name in ("documents", "copies", "phrases", "repeats")]
        left_out.append(Line(rates[-1].label, counts))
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
        "left_out": Display(
            "What each group counts and leaves out",
            ["Group", "Documents counted", "Copies left out", "Uses counted", "Repeats left out"],
            left_out,
        ),
    }


def _plots(groups: list[Row], by: str, scale: str) -> list[Markup]:
    """One figure each, so that they can stand under each other on a narrow screen."""
    placed = [group for group in groups if group["mean"] is not None]
    if len({group["start"] for group in placed}) < 2:
        return []
    from matplotlib.ticker import MaxNLocator

    studies, plots = list(dict.fromkeys(group["study"] for group in placed)), []
    for name, times, title in (
        ("flexibility", 100, "Flexibility, %"),
        ("difference", 100, "Freer on shared pairs, points"),
        ("rate", 1, "Stacks per million tokens"),
    ):
        if all(group[f"{name}_low"] is None for group in placed):
            continue
        (figure, axes), lines = small_plot(title, 2.8), []
        for number, study in enumerate(studies):
            own = [g for g in placed if g["study"] == study and g[f"{name}_low"] is not None]
            x, colour = [g["mean"] for g in own], _COLOURS[number % len(_COLOURS)]
            y, low, high = ([times * g[name + end] for g in own] for end in ("", "_low", "_high"))
            lines += axes.plot(x, y, "o-", color=colour, markersize=4, linewidth=1)
            axes.vlines(x, low, high, color=colour, linewidth=1)
        # All the plots span the same groups, whichever each leaves out.
        axes.update_datalim([(group["mean"], 0) for group in placed])
        axes.autoscale_view()
        axes.axhline(0, color=EDGE, linewidth=0.8)
        axes.set_xlabel("year" if scale == "date" else by, parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=scale == "date", steps=[1, 2, 5, 10]))
        axes.ticklabel_format(useOffset=False, style="plain")
        if len(studies) > 1:
            for label in axes.legend(lines, studies, frameon=False).get_texts():
                label.set_parse_math(False)
        plots.append(svg(figure))
    return plots
