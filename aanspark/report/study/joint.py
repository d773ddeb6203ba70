"""The report's section on the joint model of order."""

from markupsafe import Markup

from aanspark.base import wording
from aanspark.base.wording import Row, fixed, percent
from aanspark.report.display import Display, Line, Mark
from aanspark.report.page import fragment, language_tag
from aanspark.report.study.subject import PATTERNS, Subject
from aanspark.study.folder import StudyFolder
from aanspark.variation.regression.joint import PREDICTORS


def section(study: StudyFolder) -> Markup:
    if study.settings.stack.name not in study.facts("ordering")["joint"]:
        return Markup()
    coefficients, accuracy = (
        study.table(name).to_pylist() for name in ("joint_coefficients", "joint_accuracy")
    )
    models = {}
    for pattern, facts in study.facts("ordering")["joint"].items():
        own = {row["predictor"]: row for row in coefficients if row["pattern"] == pattern}
        scores = {(r["kind"], r["name"]): r for r in accuracy if r["pattern"] == pattern}
        models[pattern] = facts | {
            "coefficients": own,
            "scores": scores,
            "effects": _effects(own, PATTERNS[pattern]),
            "accuracy": _accuracy(scores, own, PATTERNS[pattern]) if own else None,
            "left_out": _by_reason(facts["left_out"]),
        }
    return fragment(
        "joint.html",
        models=models,
        titles=PATTERNS,
        subject=Subject.of(study),
        lang=language_tag(study),
        seed=study.settings.ordering.seed,
        has_norms=bool(study.settings.ordering.rated),
        affinity={row["adjective"]: row for row in study.table("adjective_affinity").to_pylist()},
    )


def _by_reason(left_out: dict[str, str]) -> dict[str, str]:
    def named(why: str) -> str:
        names = (name for name, own in left_out.items() if own == why)
        return wording.listed(f"“{PREDICTORS.get(name, ('', name))[1]}”" for name in names)

    return {named(why): why for why in left_out.values()}


def _effects(coefficients: dict[str, Row], subject: str) -> Display:
    lines = []
    for row in sorted(coefficients.values(), key=lambda row: row["family"] is None):
        value, low, high = (row[key] * row["scale"] for key in ("estimate", "low", "high"))
        cells = [fixed(row["estimate"], 3), wording.interval(row["low"], row["high"], 3)]
        cells += [wording.p_value(row["p"]), f"{row['known']:.0%}"]
        mark = Mark(value, low, high, solid=low > 0 or high < 0)
        lines.append(Line(row["description"], cells, mark, (row["family"] or "intercept").title()))
    headings = ["The word that is, or has", "Per unit", "95% interval", "p", "Known"]
    return Display(f"What puts a word first: {subject}", headings, lines, "Log odds of going first")


def _accuracy(scores: dict[tuple, Row], coefficients: dict[str, Row], subject: str) -> Display:
    whole, lines, group = scores["model", "all"], [], ""
    for (kind, name), row in scores.items():
        if kind == "family":
            group = name.title()
        label = {"model": "The whole model", "family": f"All {name} predictors"}.get(kind)
        cells, added = [percent(row[key]) for key in ("alone", "alone_differing", "withheld")], None
        if None not in (whole["alone"], row["withheld"]):
            added = 100 * (whole["alone"] - row["withheld"])
        cells.append(fixed(added, 1))
        lines.append(Line(label or coefficients[name]["description"], cells, None, group))
    headings = ["Predictor", "Alone", "Alone, where they differ", "Withheld", "Points it adds"]
    return Display(f"Accuracy on held-out pairs: {subject}", headings, lines)
