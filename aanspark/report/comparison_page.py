"""The page that `aanspark compare` writes, on word order in several groups of documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aanspark.base.wording import MISSING, Row, fixed, p_value, shortened, whole
from aanspark.report.display import Display, Line, estimate, is_significant
from aanspark.report.figures import Plot
from aanspark.report.methods import comparison_methods
from aanspark.report.page import (
    ACCENT,
    EDGE,
    GREEN,
    ORANGE,
    PURPLE,
    SOFT,
    language_tag,
    render,
    small_plot,
    svg,
)
from aanspark.report.quoting import quotations
from aanspark.study.folder import StudyFolder
from aanspark.variation.comparing.answers import ranked
from aanspark.variation.comparing.comparison import Comparison
from aanspark.variation.comparing.grouping import Question
from aanspark.variation.comparing.pairs import MOST_QUOTED

_COLOURS = [ACCENT, ORANGE, GREEN, PURPLE, SOFT]
_LONGEST_LABEL = 40
_INFLUENCES = {figure: f"pairs_behind_{figure}" for figure in ("difference", "flexibility")}


LAYOUT_KEY = b"aanspark.layout"
"""The key under which the Parquet metadata of `groups.parquet` holds its `Layout`, as JSON."""


class Layout(NamedTuple):
    """What the tables and plots of a comparison need to know, beside the rows of its tables."""

    field: str
    """The field that made the groups."""
    field_kind: str
    """Whether its values were read as `date`, `number` or `text`."""
    size: int
    """The size at which flexibility is given."""


def comparison_page(
    comparison: Comparison, question: Question, layout: Layout, studies: Sequence[StudyFolder]
) -> str:
    """Return the HTML of a comparison's report."""
    groups = comparison.groups.to_pylist()
    tables = comparison_tables(groups, comparison.influences.to_pylist(), layout.size)
    pairs = _differing_pairs(comparison)
    groups_by_note = defaultdict(list)
    for group in groups:
        if group["note"]:
            groups_by_note[group["note"]].append(group["group"])
    return render(
        "comparison.html",
        question=question,
        lang=language_tag(*studies),
        short_answer=_short_answer(groups),
        methods=comparison_methods(studies, question, comparison),
        comparison=comparison,
        groups=groups,
        studies=list(dict.fromkeys(group["study"] for group in groups)),
        groups_by_note=groups_by_note,
        tables=tables,
        influences={figure: tables[name] for figure, name in _INFLUENCES.items() if name in tables},
        plots=[svg(plot.figure) for plot in trend_plots(groups, layout).values()],
        pairs=[quoted_pair(pair) for pair in pairs[:MOST_QUOTED]],
        differing=len(pairs),
        reversals=sum(pair["rows"][0]["reversed"] for pair in pairs),
    )


def _short_answer(groups: list[Row]) -> str:
    if any(map(is_significant, groups)):
        return "Yes."
    return "No difference is shown." if any(g["rank"] for g in groups) else "It cannot be told."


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


def comparison_tables(groups: list[Row], influences: list[Row], size: int) -> dict[str, Display]:
    """Lay out the rows of the tables `groups` and `influences`, as the page shows them."""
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
    return _influence_tables(influences) | {
        "main_test": Display(
            "Each group against the others, from the freest to the strictest",
            ["Group", "Difference", bounds, "Adjusted p", "Order"],
            tests,
            "← stricter, freer →",
        ),
        "main_test_basis": Display(
            "What the test rests on",
            ["Group", "Departures here, %", "Elsewhere, %", "Shared pairs", "Rare pairs"],
            bases,
        ),
        "flexibility": Display(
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


def _influence_tables(influences: list[Row]) -> dict[str, Display]:
    """Return a table of the most influential pairs for each figure that has some."""
    lines = defaultdict(list)
    for row in influences:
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
        _INFLUENCES[figure]: Display(title, headings, lines[figure])
        for figure, title in titles.items()
        if lines[figure]
    }


def trend_plots(groups: list[Row], layout: Layout) -> dict[str, Plot]:
    """Plot each estimate against the field that made the groups, if it is a date or a number.

    A group stands at the `mean` of its documents' values. Each estimate gets a figure of its own,
    so that the figures can stand under each other on a narrow screen.
    """
    placed = [group for group in groups if group["mean"] is not None]
    if len({group["start"] for group in placed}) < 2:
        return {}
    from matplotlib.ticker import MaxNLocator

    studies = list(dict.fromkeys(group["study"] for group in placed))
    is_date = layout.field_kind == "date"
    plots = {}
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
        axes.set_xlabel("year" if is_date else layout.field, parse_math=False)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=is_date, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(useOffset=False, style="plain")
        if len(studies) > 1:
            for label in axes.legend(lines, studies, frameon=False).get_texts():
                label.set_parse_math(False)
        ends = {"value": "", "low": "_low", "high": "_high"}
        data = [
            {"study": group["study"], "group": group["group"], "x": group["mean"]}
            | {name: scale * group[column + end] for name, end in ends.items()}
            for group in with_interval
        ]
        plots[f"{column}_trend"] = Plot(figure, data)
    return plots
