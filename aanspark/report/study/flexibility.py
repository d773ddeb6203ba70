"""The report's section on how free the order is."""

from markupsafe import Markup

from aanspark.base.wording import Row, whole
from aanspark.report.display import Display, Line, estimate
from aanspark.report.page import fragment
from aanspark.report.study.subject import PATTERNS
from aanspark.study.folder import StudyFolder


def section(study: StudyFolder) -> Markup:
    rows = study.table("flexibility").to_pylist() if study.has_table("flexibility") else []
    if not rows:
        return Markup()
    by_pattern = _by_pattern(rows) if rows[1:] else None
    return fragment("flexibility.html", own=rows[0], by_pattern=by_pattern)


def _by_pattern(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        cells, mark = estimate(row, "flexibility", 100, 2)
        cells += [whole(row[name]) for name in ("phrases", "pairs", "effective_pairs")]
        lines.append(Line(PATTERNS[row["pattern"]].capitalize(), cells, mark))
    headings = ["Pattern", "%", "95% interval", "Uses", "Pairs", "As if equal pairs"]
    return Display("Flexibility of each pattern", headings, lines, "Flexibility, %")
