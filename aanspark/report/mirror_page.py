"""The report of the mirror."""

from collections import defaultdict
from collections.abc import Callable

from markupsafe import Markup

from aanspark.base.wording import Row, fixed, interval, p_value, whole
from aanspark.report.display import Display, Line, Mark, is_significant
from aanspark.report.page import ORANGE, PALE, render, small_plot, svg
from aanspark.variation.mirroring.correlations import FEWEST_ADJECTIVES
from aanspark.variation.mirroring.mirror import Mirror
from aanspark.variation.mirroring.scales import FEWEST_PHRASES

_GROUPS = {
    "aan": "Before the noun: is the outer adjective more subjective?",
    "naa": "After the noun: is the outer adjective more subjective?",
    "ana": "Around the noun: is the adjective before it more subjective?",
}
_HEADINGS = ["rho", "95% interval", "Adjusted p", "Adjectives"]
_NORMS = {"own": "own norms", "glossed": "English norms"}
_MOST_LISTED, _MOST_NAMED = 60, 8


def mirror_page(found: Mirror) -> str:
    scales, tests = found.scales.to_pylist(), found.subjectivity.to_pylist()
    studies = {(row["study"], row["language"]) for row in [*scales, *found.agreement.to_pylist()]}
    by_language = len({language for _, language in studies}) == len(studies)

    def label(row: Row, prefix: str = "") -> str:
        name = row[prefix + ("language" if by_language else "study")]
        return f"{name} {row[prefix + 'pattern'].upper()}"

    tests.sort(key=lambda row: list(_GROUPS).index(row["pattern"]))
    against = [_line(f"{label(r)}, {_NORMS[r['norms']]}", r, _GROUPS[r["pattern"]]) for r in tests]
    pairs = [
        r for r in found.agreement.to_pylist() if "ana" not in (r["pattern"], r["other_pattern"])
    ]
    pairs.sort(key=lambda row: row["pattern"] == row["other_pattern"])
    sides = ["Opposite sides of the noun", "The same side"]
    between = [
        _line(f"{label(r)} and {label(r, 'other_')}", r, sides[r["pattern"] == r["other_pattern"]])
        for r in pairs
    ]
    opposite = [r for r in pairs if r["pattern"] != r["other_pattern"] and r["p"] is not None]
    by_scale = defaultdict(list)
    for row in scales:
        by_scale[label(row)].append(row)
    return render(
        "mirror.html",
        answers={pattern: _answers(tests, pattern, label) for pattern in _GROUPS},
        opposite=len(opposite),
        mirrored=sorted(row["rho"] for row in opposite if is_significant(row) and row["rho"] > 0),
        unmirrored=sum(is_significant(row) and row["rho"] < 0 for row in opposite),
        against=Display("Position against subjectivity", ["Scale", *_HEADINGS], against, "rho"),
        between=Display("The scales against each other", ["Scales", *_HEADINGS], between, "rho"),
        plots=[plot for name, rows in by_scale.items() if (plot := _plot(name, rows))],
        scales=list(by_scale),
        side_by_side=_side_by_side(by_scale),
        fewest_phrases=FEWEST_PHRASES,
        fewest_adjectives=FEWEST_ADJECTIVES,
    )


def _line(label: str, row: Row, group: str) -> Line:
    bounds = "too few to tell" if row["rho"] is None else interval(row["low"], row["high"])
    cells = [fixed(row["rho"]), bounds, p_value(row["p_adjusted"]), whole(row["adjectives"])]
    return Line(
        label, cells, Mark(row["rho"], row["low"], row["high"], solid=is_significant(row)), group
    )


def _answers(tests: list[Row], pattern: str, label: Callable[[Row], str]) -> dict[str, list[str]]:
    """The studies under each answer. Either set of norms may show an effect."""
    signs: dict[str, set[bool]] = {}
    for row in tests:
        if row["pattern"] == pattern:
            own = signs.setdefault(label(row).rpartition(" ")[0], set())
            own |= {row["rho"] > 0} if is_significant(row) else set()
    answers: dict[str, list[str]] = {"yes": [], "the reverse": [], "not shown": []}
    for name, own in signs.items():
        answers["not shown" if len(own) != 1 else "yes" if True in own else "the reverse"] += [name]
    return {answer: names for answer, names in answers.items() if names}


def _side_by_side(by_scale: dict[str, list[Row]]) -> list[tuple[str, float | None, list]]:
    """The glosses that most scales have, most subjective first, with each one's commonest word."""
    cells: dict[str, dict[str, Row]] = defaultdict(dict)
    for name, rows in by_scale.items():
        for row in sorted(rows, key=lambda row: row["phrases"]):
            if row["gloss"]:
                cells[row["gloss"]][name] = row

    def breadth(gloss: str) -> tuple[int, int]:
        return len(cells[gloss]), sum(row["phrases"] for row in cells[gloss].values())

    found = [
        (
            gloss,
            next(iter(cells[gloss].values()))["gloss_subjectivity"],
            [*map(cells[gloss].get, by_scale)],
        )
        for gloss in sorted(cells, key=breadth, reverse=True)[:_MOST_LISTED]
    ]
    return sorted(found, key=lambda line: (line[1] is None, -(line[1] or 0)))


def _plot(title: str, rows: list[Row]) -> Markup | None:
    """With whichever norms cover more of the scale."""
    column = max(
        ("subjectivity", "gloss_subjectivity"), key=lambda c: sum(r[c] is not None for r in rows)
    )
    rated = sorted((r for r in rows if r[column] is not None), key=lambda row: -row["phrases"])
    if len(rated) < FEWEST_ADJECTIVES:
        return None
    figure, axes = small_plot(title, 3.2)
    axes.margins(0.15, 0.08)  # For the names.
    x, y = ([row[name] for row in rated] for name in (column, "position"))
    axes.scatter(x, y, s=14, color=PALE, linewidths=0)
    named: list[tuple[float, float]] = []
    for row, at in zip(rated, zip(x, y, strict=True), strict=True):
        clear = (
            abs(at[0] - a) > (max(x) - min(x)) / 3 or abs(at[1] - b) > (max(y) - min(y)) / 12
            for a, b in named
        )
        if len(named) < _MOST_NAMED and all(clear):
            above: Row = {"xytext": (0, 5), "textcoords": "offset points", "ha": "center"}
            axes.annotate(row["adjective"], at, parse_math=False, **above)
            named.append(at)
    axes.scatter([a for a, _ in named], [b for _, b in named], s=18, color=ORANGE, linewidths=0)
    axes.set_xlabel("Subjectivity" + " of the gloss" * (column != "subjectivity"))
    axes.set_ylabel("More often before the noun" if rows[0]["pattern"] == "ana" else "Further out")
    return svg(figure)
