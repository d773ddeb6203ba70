"""The report's section on the bracketing of ANAs."""

import pyarrow.compute as pc
from markupsafe import Markup

from aanspark.base.wording import Row, fixed, interval, percent, whole
from aanspark.report.display import Display, Line, Mark
from aanspark.report.page import fragment, language_tag
from aanspark.report.study.subject import PATTERNS
from aanspark.settings.shapes import bracketed
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.bracketing import ALL, ALWAYS_SECOND, CUES

_EXAMPLES, _SURE = 6, 0.8


def section(study: StudyFolder) -> Markup:
    if "bracketing" not in study.facts("ordering"):
        return Markup()
    checks = study.table("bracketing_checks").to_pylist()
    agreement = study.table("bracketing_agreement").to_pylist()
    return fragment(
        "bracketing.html",
        lang=language_tag(study),
        facts=study.facts("ordering")["bracketing"],
        anas=study.facts("frequencies")["distinct"]["ana"],
        examples={inner: _examples(study, inner) for inner in ("second", "first")},
        sure=_SURE,
        checks=_checks(checks),
        joined=[row for row in checks if row["cue"] == ALL and row["answered"]],
        baseline={row["cue"]: row for row in agreement if row["other"] == ALWAYS_SECOND},
        agreement=_agreement(agreement),
    )


def _examples(study: StudyFolder, inner: str) -> list[str]:
    """The table has the commonest first."""
    found: list[Row] = []
    for piece in study.row_groups(
        "bracketing", ["inner", "first", "noun", "second", "probability"]
    ):
        sure = (pc.field("inner") == inner) & (pc.field("probability") >= _SURE)
        found += piece.filter(sure)[: _EXAMPLES - len(found)].to_pylist()
        if len(found) == _EXAMPLES:
            break
    return [bracketed(inner, row["first"], row["noun"], row["second"]) for row in found]


def _checks(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        value, low, high = (row[key] and 100 * row[key] for key in ("accuracy", "low", "high"))
        bounds = "too few to tell" if low is None else interval(low, high, 1)
        cells = [fixed(value, 1), bounds, f"{whole(row['answered'])} of {whole(row['phrases'])}"]
        mark = Mark(None if low is None else value, low, high, solid=(low or 0) > 50)
        label = f"{row['cue'].title()}: {CUES[row['cue']].lower()}" if row["cue"] in CUES else ""
        lines.append(Line(label or "All four", cells, mark, PATTERNS[row["pattern"]].capitalize()))
    headings = ["Cue", "Right, %", "95% interval", "Answers"]
    return Display("Finding the inner adjective of a stack", headings, lines, "Right, %", 50)


def _agreement(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        cells = [percent(row["agreement"]), percent(row["chance"]), fixed(row["kappa"])]
        label, group = f"{row['cue'].title()} and {row['other']}", "Against each other"
        if row["other"] == ALWAYS_SECOND:
            label = "All four" if row["cue"] == ALL else row["cue"].title()
            group = "Against always choosing A[NA]"
        lines.append(Line(label, [*cells, whole(row["phrases"])], None, group))
    return Display("Agreement on ANAs", ["Cues", "Agree", "By chance", "Kappa", "ANAs"], lines)
