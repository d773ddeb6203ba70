"""The page that `aanspark compare` writes, on word order in several groups of documents."""

from collections import defaultdict
from dataclasses import replace

from markupsafe import Markup

from aanspark.base.wording import MISSING, Row, fixed, p_value, shortened, whole
from aanspark.report.display import Display, Line, estimate, is_significant
from aanspark.report.page import ACCENT, EDGE, GREEN, ORANGE, PURPLE, SOFT, render, small_plot, svg
from aanspark.report.quoting import quotations
from aanspark.variation.comparing.answers import ranked
from aanspark.variation.comparing.comparison import Comparison
from aanspark.variation.comparing.grouping import GroupedUses, Question
from aanspark.variation.comparing.pairs import MOST_QUOTED

_COLOURS = [ACCENT, ORANGE, GREEN, PURPLE, SOFT]
_LONGEST_LABEL = 40


def comparison_page(
    comparison: Comparison, question: Question, grouped: GroupedUses, lang: str
) -> str:
    """Return the HTML of a comparison's report. `lang` is the corpus's `language_tag`."""
    groups = comparison.groups.to_pylist()
    pairs = _differing_pairs(comparison)
    groups_by_note = defaultdict(list)
    for group in groups:
        if group["note"]:
            groups_by_note[group["note"]].append(group["group"])
    return render(
        "comparison.html",
        question=question,
        lang=lang,
        comparison=comparison,
        groups=groups,
        studies=list(dict.fromkeys(group["study"] for group in groups)),
        groups_by_note=groups_by_note,
        tables=_tables(groups, comparison.size),
        influences=_influence_tables(comparison),
        plots=_trend_plots(groups, question.by or "", grouped.scale),
        pairs=[quoted_pair(pair) for pair in pairs[:MOST_QUOTED]],
        differing=len(pairs),
        reversals=sum(pair["rows"][0]["reversed"] for pair in pairs),
    )


def _differing_pairs(comparison: Comparison) -> list[Row]:
    """Return the `rows` of counts and the `sentences` of each pair whose order differs by group."""
    pairs: dict[frozenset, Row] = defaultdict(lambda: {"rows": [], "sentences": []})
    for key, table in (("rows", comparison.pairs), ("sentences", comparison.sentences)):
        for row in table.to_pylist():
            pairs[frozenset([row["first"], row["second"]])][key].append(row)
    return list(pairs.values())


def quoted_pair(pair: Row) -> Row:
    """Shorten a pair's `sentences`, and count as `alike` those that are left out.

    A sentence is left out only if it is like an earlier one from the same group.
    """
    sentences_by_group = defaultdict(list)
    for row in pair["sentences"]:
        sentences_by_group[row["group"]].append(row)
    shown = []
    for sentences in sentences_by_group.values():
        shown += quotations(sentences)
    return pair | {"sentences": shown, "alike": len(pair["sentences"]) - len(shown)}


def _label(group: Row) -> str:
    return shortened(group["group"], _LONGEST_LABEL)


def _estimate_line(
    group: Row, column: str, more_cells: list[str], *, scale: float, places: int, solid: bool = True
) -> Line:
    """Return a group's line with the `estimate` of one column, followed by `more_cells`."""
    cells, mark = estimate(group, column, scale, places, "too small to tell")
    return Line(_label(group), cells + more_cells, replace(mark, solid=solid))


def _tables(groups: list[Row], size: int) -> dict[str, Display]:
    """Return the page's tables that have a line for every group."""
    tests, plain, rates, left_out = [], [], [], []
    for group in ranked(groups):
        cells = [p_value(group["p_adjusted"]), group["verdict"] or "not tested"]
        solid = is_significant(group)
        line = _estimate_line(group, "difference", cells, scale=100, places=1, solid=solid)
        tests.append(
            replace(line, label=f"{group['rank']}. {line.label}") if group["rank"] else line
        )

    bases = []
    for group in groups:
        full = (
            MISSING
            if group["flexibility_low"] is None
            else fixed(100 * group["full_flexibility"], 1)
        )
        cells = [whole(group["size"]), full, whole(group["phrases"])]
        solid = group["size"] >= size
        plain.append(_estimate_line(group, "flexibility", cells, scale=100, places=1, solid=solid))

        shares = group["shared_flexibility"], group["others_flexibility"]
        cells = [MISSING if share is None else fixed(100 * share, 1) for share in shares]
        cells += [whole(group["shared_pairs"]), whole(group["rare_pairs"])]
        bases.append(Line(_label(group), cells))

        cells = [whole(group["documents"]), whole(group["tokens"])]
        rates.append(_estimate_line(group, "rate", cells, scale=1, places=0))

        cells = [whole(group[name]) for name in ("documents", "copies", "phrases", "repeats")]
        left_out.append(Line(_label(group), cells))
    bounds = "95% interval"
    return {
        "tests": Display(
            "Each group against the others, from the freest to the strictest",
            ["Group", "Difference", bounds, "Adjusted p", "Order"],
            tests,
            "← stricter, freer →",
        ),
        "bases": Display(
            "What the test rests on",
            ["Group", "Departures here, %", "Elsewhere, %", "Shared pairs", "Rare pairs"],
            bases,
        ),
        "plain": Display(
            "Flexibility on all of a group's pairs, at equal size",
            ["Group", "%", bounds, "At size", "In full, %", "All uses"],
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


def _influence_tables(comparison: Comparison) -> dict[str, Display]:
    """Return a table of the most influential pairs for each figure that has some."""
    lines = defaultdict(list)
    for row in comparison.influences.to_pylist():
        cells = [fixed(100 * row["effect"])]
        cells += [
            f"{whole(row[f'{side}texts'])} : {whole(row[f'{side}reverse_texts'])}"
            for side in ("", "other_")
        ]
        words = f"{row['first']} {row['second']}"
        lines[row["figure"]].append(Line(words, cells, group=_label(row)))
    titles = {
        "difference": "The pairs that add most to each group's difference",
        "flexibility": "The pairs that move each group's flexibility most",
    }
    headings = ["Pair", "Points it adds", "Texts here", "Texts elsewhere"]
    return {
        figure: Display(title, headings, lines[figure])
        for figure, title in titles.items()
        if lines[figure]
    }


def _trend_plots(groups: list[Row], field: str, field_kind: str) -> list[Markup]:
    """Plot each estimate against the `field` that made the groups, if it is a date or a number.

    A group stands at the `mean` of its documents' values. Each estimate gets a figure of its own,
    so that the figures can stand under each other on a narrow screen.
    """
    placed = [group for group in groups if group["mean"] is not None]
    if len({group["start"] for group in placed}) < 2:
        return []
    from matplotlib.ticker import MaxNLocator

    studies = list(dict.fromkeys(group["study"] for group in placed))
    is_date = field_kind == "date"
    plots = []
    for column, scale, title in (
        ("difference", 100, "Freer for the same words, points"),
        ("flexibility", 100, "Flexibility at equal size, %"),
        ("rate", 1, "Stacks per million tokens"),
    ):
        with_interval = [group for group in placed if group[f"{column}_low"] is not None]
        if not with_interval:
            continue
        figure, axes = small_plot(title, 2.8)
        lines = []
        for number, study in enumerate(studies):
            points = [group for group in with_interval if group["study"] == study]
            colour = _COLOURS[number % len(_COLOURS)]
            x = [group["mean"] for group in points]
            y = [scale * group[column] for group in points]
            low = [scale * group[f"{column}_low"] for group in points]
            high = [scale * group[f"{column}_high"] for group in points]
            lines += axes.plot(x, y, "o-", color=colour, markersize=4, linewidth=1)
            axes.vlines(x, low, high, color=colour, linewidth=1)
        # All the plots span the same groups, whichever each leaves out.
        axes.update_datalim([(group["mean"], 0) for group in placed])
        axes.autoscale_view()
        axes.axhline(0, color=EDGE, linewidth=0.8)
        axes.set_xlabel("year" if is_date else field, parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=is_date, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(useOffset=False, style="plain")
        if len(studies) > 1:
            for label in axes.legend(lines, studies, frameon=False).get_texts():
                label.set_parse_math(False)
        plots.append(svg(figure))
    return plots
