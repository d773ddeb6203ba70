"""The report's sections on the order predictor and on the paper's open questions."""

from itertools import groupby

from markupsafe import Markup

from aanspark.base.wording import Row
from aanspark.report.page import fragment, language_tag
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.ordering import TABLES

_EXAMPLES = 10


def section(study: StudyFolder) -> Markup:
    names = [name for name, table in TABLES.items() if table.stage == "ordering"]
    names = [name for name in names if name != "compounds" and study.has_table(name)]
    tables = {name: study.table(name).to_pylist() for name in names}
    facts = study.facts("ordering")
    return fragment(
        "ordering.html",
        facts=facts,
        tables=tables,
        accuracy=_by_pattern(tables["order_accuracy"]),
        calibration=_by_pattern(tables["order_calibration"]),
        after=facts.get("stack") == "naa",
        language=study.language,
        lang=language_tag(study),
        clusters=_clusters(tables["adjective_scale"]),
        attachments=_attachments(study),
    )


def _by_pattern(rows: list[Row]) -> dict[str, list[Row]]:
    return {name: list(own) for name, own in groupby(rows, lambda row: row["pattern"])}


def _clusters(scale: list[Row]) -> list[Row]:
    clusters = []
    for number, group in groupby(scale, lambda row: row["cluster"]):
        rows = list(group)
        commonest = sorted(rows, key=lambda row: -row["first"] - row["second"])[:_EXAMPLES]
        clusters.append({
            "number": number,
            "size": len(rows),
            "high": rows[0]["position"],
            "low": rows[-1]["position"],
            "examples": [row["adjective"] for row in commonest],
        })  # fmt: skip
    return clusters


def _attachments(study: StudyFolder) -> list[Row]:
    """For each answer, its share of the phrases and the commonest with different middles."""
    rows = study.table("compounds").to_pylist()
    found = []
    for answer, label, pattern in (
        ("first_noun", "the first noun", "{first} [{second} {noun}] {head}"),
        ("compound", "the compound", "{first} {second} [{noun} {head}]"),
    ):
        own = [row for row in rows if row["attachment"] == answer]
        examples: dict[str, str] = {}
        for row in own[:1000]:
            examples.setdefault(row["noun"], pattern.format(**row))
        if own:
            share, some = len(own) / len(rows), list(examples.values())[:4]
            found.append({"label": label, "phrases": len(own), "share": share, "examples": some})
    return found
