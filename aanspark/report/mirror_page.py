"""Draw the report of `aanspark mirror`, from the tables of `variation.mirroring`."""

from collections import defaultdict

from markupsafe import Markup

from aanspark.base.wording import Row, fixed, interval, p_value, whole
from aanspark.report.display import Display, Line, Mark, is_significant
from aanspark.report.methods import mirror_methods
from aanspark.report.page import ORANGE, PALE, render, small_plot, svg
from aanspark.variation.mirroring import FEWEST_ADJECTIVES, FEWEST_PHRASES, Mirror

_QUESTIONS = {
    "aan": "Before the noun: is the outer adjective more subjective?",
    "naa": "After the noun: is the outer adjective more subjective?",
    "ana": "Around the noun: is the adjective before it more subjective?",
}
_HEADINGS = ["rho", "95% interval", "Adjusted p", "Adjectives"]
_NORMS = {"own": "own norms", "glossed": "English norms"}
_MOST_GLOSSES = 60
"""The most rows in the table of the scales side by side."""
_MOST_NAMED = 8
"""The most adjectives that are named in a plot."""


def mirror_page(mirror: Mirror) -> str:
    """Return the report as HTML."""
    adjectives, agreement = mirror.scales.to_pylist(), mirror.agreement.to_pylist()
    studies = {(row["study"], row["language"]) for row in [*adjectives, *agreement]}
    # Studies are called by their languages, unless two have the same language.
    languages = {language for _, language in studies}
    name_column = "language" if len(languages) == len(studies) else "study"

    def label(row: Row, prefix: str = "") -> str:
        return f"{row[prefix + name_column]} {row[prefix + 'pattern'].upper()}"

    tests = mirror.subjectivity.to_pylist()
    tests.sort(key=lambda row: list(_QUESTIONS).index(row["pattern"]))
    against = [
        _line(f"{label(row)}, {_NORMS[row['norms']]}", row, _QUESTIONS[row["pattern"]])
        for row in tests
    ]

    # An ANA's scale is about the side of the noun, not the distance from it, so it cannot mirror.
    stacks = [row for row in agreement if "ana" not in (row["pattern"], row["other_pattern"])]
    opposite = [row for row in stacks if row["pattern"] != row["other_pattern"]]
    same_side = [row for row in stacks if row["pattern"] == row["other_pattern"]]
    between = []
    for heading, rows in (("Opposite sides of the noun", opposite), ("The same side", same_side)):
        between += [_line(f"{label(row)} and {label(row, 'other_')}", row, heading) for row in rows]
    tested = [row for row in opposite if row["p"] is not None]
    significant = [row["rho"] for row in tested if is_significant(row)]

    by_scale = defaultdict(list)
    for row in adjectives:
        by_scale[label(row)].append(row)
    return render(
        "mirror.html",
        answers={pattern: _answers(tests, pattern, name_column) for pattern in _QUESTIONS},
        short_answer=_short_answer(len(tested), significant),
        methods=mirror_methods(by_scale, FEWEST_PHRASES, bool(tests)),
        opposite=len(tested),
        mirrored=sorted(rho for rho in significant if rho > 0),
        unmirrored=sum(rho < 0 for rho in significant),
        against=Display("Position against subjectivity", ["Scale", *_HEADINGS], against, "rho"),
        between=Display("The scales against each other", ["Scales", *_HEADINGS], between, "rho"),
        plots=[plot for name, rows in by_scale.items() if (plot := _plot(name, rows))],
        scales=list(by_scale),
        side_by_side=_side_by_side(by_scale),
        fewest_phrases=FEWEST_PHRASES,
        fewest_adjectives=FEWEST_ADJECTIVES,
    )


def _short_answer(tested: int, significant: list[float]) -> str:
    """Answer the page's question, from the correlations between opposite sides of the noun."""
    mirrored = sum(rho > 0 for rho in significant)
    if not tested:
        return "It cannot be told: that takes enough shared adjectives on both sides of the noun."
    if not significant:
        return "These corpora do not show it, one way or the other."
    if not mirrored:
        return "No. The adjectives keep their order from left to right."
    if mirrored < len(significant):
        return "In some comparisons it does, and in others it does not."
    return "Yes." if mirrored == tested else "Yes, wherever there is enough evidence to tell."


def _line(label: str, row: Row, group: str) -> Line:
    """Format one correlation as a line of a table, under the subheading `group`."""
    bounds = "too few to tell" if row["rho"] is None else interval(row["low"], row["high"])
    cells = [fixed(row["rho"]), bounds, p_value(row["p_adjusted"]), whole(row["adjectives"])]
    mark = Mark(row["rho"], row["low"], row["high"], solid=is_significant(row))
    return Line(label, cells, mark, group)


def _answers(tests: list[Row], pattern: str, name_column: str) -> dict[str, list[str]]:
    """Return the names of the studies under each answer to the pattern's question.

    One significant test is enough, with either set of norms, unless the other contradicts it.
    """
    findings: dict[str, set[str]] = {}
    for row in tests:
        if row["pattern"] == pattern:
            study_findings = findings.setdefault(row[name_column], set())
            if is_significant(row):
                study_findings.add("yes" if row["rho"] > 0 else "the reverse")
    answers: dict[str, list[str]] = {"yes": [], "the reverse": [], "not shown": []}
    for name, study_findings in findings.items():
        answer = study_findings.pop() if len(study_findings) == 1 else "not shown"
        answers[answer].append(name)
    return {answer: names for answer, names in answers.items() if names}


def _side_by_side(by_scale: dict[str, list[Row]]) -> list[tuple[str, float | None, list]]:
    """Return a line for each of the glosses that are on most scales, the most subjective first.

    A line has the gloss, its subjectivity, and for each scale the row of the commonest adjective
    with that gloss, or None.
    """
    by_gloss: dict[str, dict[str, Row]] = defaultdict(dict)
    for name, rows in by_scale.items():
        # The commonest adjective comes last, and so replaces any other with the same gloss.
        for row in sorted(rows, key=lambda row: row["phrases"]):
            if row["gloss"]:
                by_gloss[row["gloss"]][name] = row

    def scales_and_phrases(gloss: str) -> tuple[int, int]:
        return len(by_gloss[gloss]), sum(row["phrases"] for row in by_gloss[gloss].values())

    lines = []
    for gloss in sorted(by_gloss, key=scales_and_phrases, reverse=True)[:_MOST_GLOSSES]:
        row_of_scale = by_gloss[gloss]
        subjectivity = next(iter(row_of_scale.values()))["gloss_subjectivity"]
        lines.append((gloss, subjectivity, [row_of_scale.get(name) for name in by_scale]))
    return sorted(lines, key=lambda line: (line[1] is None, -(line[1] or 0)))


def _plot(title: str, rows: list[Row]) -> Markup | None:
    """Plot a scale's positions against whichever norms cover more of it, if they cover enough."""
    native = [row for row in rows if row["subjectivity"] is not None]
    glossed = [row for row in rows if row["gloss_subjectivity"] is not None]
    if len(native) >= len(glossed):
        rated, column, x_label = native, "subjectivity", "Subjectivity"
    else:
        rated, column, x_label = glossed, "gloss_subjectivity", "Subjectivity of the gloss"
    if len(rated) < FEWEST_ADJECTIVES:
        return None
    rated.sort(key=lambda row: -row["phrases"])
    figure, axes = small_plot(title, 3.2)
    axes.margins(0.15, 0.08)  # Leave room for the names.
    xs, ys = [row[column] for row in rated], [row["position"] for row in rated]
    axes.scatter(xs, ys, s=14, color=PALE, linewidths=0)
    # Name the commonest adjectives, but skip any whose name would overlap an earlier one.
    name_width, name_height = (max(xs) - min(xs)) / 3, (max(ys) - min(ys)) / 12
    named: list[tuple[float, float]] = []
    for row, x, y in zip(rated, xs, ys, strict=True):
        overlaps = any(abs(x - a) <= name_width and abs(y - b) <= name_height for a, b in named)
        if len(named) < _MOST_NAMED and not overlaps:
            above: Row = {"xytext": (0, 5), "textcoords": "offset points", "ha": "center"}
            axes.annotate(row["adjective"], (x, y), parse_math=False, **above)
            named.append((x, y))
    axes.scatter([x for x, _ in named], [y for _, y in named], s=18, color=ORANGE, linewidths=0)
    axes.set_xlabel(x_label)
    axes.set_ylabel("More often before the noun" if rows[0]["pattern"] == "ana" else "Further out")
    return svg(figure)
