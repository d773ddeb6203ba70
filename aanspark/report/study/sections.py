"""The report's sections on what goes beyond the paper.

They cover the order predictor, the joint model of order, the bracketing of ANAs, and flexibility.
Each `_section` function fills in the template of the same name. All but the first return nothing
for a study that lacks their tables.
"""

from collections import defaultdict
from itertools import groupby

import pyarrow.compute as pc
from markupsafe import Markup

from aanspark.base.wording import Row, fixed, interval, listed, p_value, percent, whole
from aanspark.report.display import Display, Line, Mark, estimate
from aanspark.report.page import fragment, language_tag
from aanspark.report.study.subject import PATTERN_DESCRIPTIONS, Subject
from aanspark.settings.shapes import bracketed
from aanspark.study import migrations
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas.bracketing import ALL, ALWAYS_SECOND, CUES
from aanspark.study.schemas.ordering import EVIDENCE_TABLES, TABLES
from aanspark.variation.regression.joint import PREDICTORS
from aanspark.variation.reviewing.precision import Precision

_CLUSTER_EXAMPLES, _SCALE_WORDS = 10, 30
_COMPOUND_EXAMPLES, _COMPOUNDS_SEARCHED = 4, 1000
"""A few examples are chosen from among this many of the commonest compounds."""
_BRACKETING_EXAMPLES, _SURE_BRACKETING = 6, 0.8
"""An ANA is given as an example only if its bracketing has at least this probability."""


def section_tables(study: StudyFolder) -> dict[str, Display]:
    """Return those tables of these sections that have a plot, by a name for their files."""
    tables = {"adjective_scale": _scale_table(study.table("adjective_scale").to_pylist())}
    for pattern in study.facts("ordering")["joint"]:
        rows = study.table("joint_coefficients", where=pc.field("pattern") == pattern).to_pylist()
        coefficients = {row["predictor"]: row for row in rows}
        tables[f"joint_{pattern}"] = _effects_table(coefficients, PATTERN_DESCRIPTIONS[pattern])
    if "bracketing" in study.facts("ordering"):
        checks = study.table("bracketing_checks").to_pylist()
        tables["bracketing_checks"] = _cue_accuracy_table(checks)
    if study.has_table("flexibility") and migrations.records_stacks(
        study.stored_columns("occurrences")
    ):
        tables["flexibility"] = _flexibility_table(study.table("flexibility").to_pylist())
    return tables


def ordering_section(study: StudyFolder) -> Markup:
    """Render the section on the order predictor, the scale of adjectives and compounds."""
    large_tables = (*EVIDENCE_TABLES, "compounds")
    tables = {
        name: study.table(name).to_pylist()
        for name, table in TABLES.items()
        if table.stage == "ordering" and name not in large_tables and study.has_table(name)
    }
    facts = study.facts("ordering")
    return fragment(
        "ordering.html",
        facts=facts,
        tables=tables,
        accuracy=_by_pattern(tables["order_accuracy"]),
        calibration=_by_pattern(tables["order_calibration"]),
        after_noun=facts.get("stack") == "naa",  # A corpus with no stacks has no such fact.
        language=study.language,
        lang=language_tag(study),
        clusters=_clusters(tables["adjective_scale"]),
        scale=_scale_table(tables["adjective_scale"]),
        attachments=_attachments(study),
    )


def _by_pattern(rows: list[Row]) -> dict[str, list[Row]]:
    return {pattern: list(group) for pattern, group in groupby(rows, lambda row: row["pattern"])}


def _scale_table(scale: list[Row]) -> Display:
    """Lay out the commonest adjectives of the table `adjective_scale`, the outermost first."""
    commonest = sorted(scale, key=lambda row: -row["first"] - row["second"])[:_SCALE_WORDS]
    lines = [
        Line(
            row["adjective"],
            [fixed(row["position"], 1), whole(row["first"]), whole(row["second"])],
            Mark(row["position"]),
        )
        for row in sorted(commonest, key=lambda row: -row["position"])
    ]
    headings = ["Adjective", "Position", "Phrases with it first", "With it second"]
    title = "The commonest adjectives, from the furthest from the noun to the nearest"
    return Display(title, headings, lines, "← nearer the noun, further →")


def _clusters(scale: list[Row]) -> list[Row]:
    """Sum up each cluster of the table `adjective_scale`, which is sorted by falling position."""
    clusters = []
    for number, group in groupby(scale, lambda row: row["cluster"]):
        rows = list(group)
        # `first` and `second` count the distinct phrases that have the adjective in that place.
        commonest = sorted(rows, key=lambda row: -(row["first"] + row["second"]))
        clusters.append({
            "number": number,
            "size": len(rows),
            "high": rows[0]["position"],
            "low": rows[-1]["position"],
            "examples": [row["adjective"] for row in commonest[:_CLUSTER_EXAMPLES]],
        })  # fmt: skip
    return clusters


def _attachments(study: StudyFolder) -> list[Row]:
    """Sum up what the second adjective belongs to in phrases of two adjectives and two nouns.

    Each answer gets its share of the phrases, and its commonest examples that differ in their
    first noun.
    """
    compounds = study.table("compounds").to_pylist()
    summaries = []
    for attachment, label, layout in (
        ("first_noun", "the first noun", "{first} [{second} {noun}] {head}"),
        ("compound", "the compound", "{first} {second} [{noun} {head}]"),
    ):
        rows = [row for row in compounds if row["attachment"] == attachment]
        if not rows:
            continue
        example_of_noun: dict[str, str] = {}
        for row in rows[:_COMPOUNDS_SEARCHED]:
            example_of_noun.setdefault(row["noun"], layout.format(**row))
        summaries.append({
            "label": label,
            "phrases": len(rows),
            "share": len(rows) / len(compounds),
            "examples": list(example_of_noun.values())[:_COMPOUND_EXAMPLES],
        })  # fmt: skip
    return summaries


def joint_section(study: StudyFolder) -> Markup:
    """Render the section on the joint model: a logistic regression of order, for each pattern."""
    facts_of_pattern = study.facts("ordering")["joint"]
    if study.settings.stack.name not in facts_of_pattern:
        return Markup()
    coefficient_rows = study.table("joint_coefficients").to_pylist()
    accuracy_rows = study.table("joint_accuracy").to_pylist()
    models = {}
    for pattern, facts in facts_of_pattern.items():
        coefficients = {
            row["predictor"]: row for row in coefficient_rows if row["pattern"] == pattern
        }
        scores = {
            (row["kind"], row["name"]): row for row in accuracy_rows if row["pattern"] == pattern
        }
        about = PATTERN_DESCRIPTIONS[pattern]
        models[pattern] = facts | {
            "coefficients": coefficients,
            "scores": scores,
            "effects": _effects_table(coefficients, about),
            "accuracy": _accuracy_table(scores, coefficients, about) if coefficients else None,
            "left_out": _grouped_by_reason(facts["left_out"]),
        }
    return fragment(
        "joint.html",
        models=models,
        titles=PATTERN_DESCRIPTIONS,
        subject=Subject.of(study),
        lang=language_tag(study),
        seed=study.settings.ordering.seed,
        has_norms=bool(study.settings.ordering.rated),
        affinity={row["adjective"]: row for row in study.table("adjective_affinity").to_pylist()},
    )


def _grouped_by_reason(left_out: dict[str, str]) -> dict[str, str]:
    """Join the predictors that are left out for the same reason, so that it is given only once.

    `left_out` maps each predictor to its reason. The result maps a list in words to the reason.
    """
    descriptions = defaultdict(list)
    for name, reason in left_out.items():
        # A user's own predictor has no description.
        description = PREDICTORS[name][1] if name in PREDICTORS else name
        descriptions[reason].append(f"“{description}”")
    return {listed(group): reason for reason, group in descriptions.items()}


def _effects_table(coefficients: dict[str, Row], about: str) -> Display:
    """Lay out the coefficients, with the intercept last.

    The cells give the effect of one unit of a predictor. The plot multiplies it by `scale`, a
    typical difference between two words, so that predictors can be compared.
    """
    lines = []
    for row in sorted(coefficients.values(), key=lambda row: row["family"] is None):
        value, low, high = (row[key] * row["scale"] for key in ("estimate", "low", "high"))
        cells = [fixed(row["estimate"], 3), interval(row["low"], row["high"], 3)]
        cells += [p_value(row["p"]), f"{row['known']:.0%}"]
        mark = Mark(value, low, high, solid=low > 0 or high < 0)
        lines.append(Line(row["description"], cells, mark, (row["family"] or "intercept").title()))
    headings = ["The word that is, or has", "Per unit", "95% interval", "p", "Known"]
    return Display(f"What puts a word first: {about}", headings, lines, "Log odds of going first")


def _accuracy_table(scores: dict[tuple, Row], coefficients: dict[str, Row], about: str) -> Display:
    """Lay out the accuracy of the whole model, of each family of predictors and of each predictor.

    `scores` has the rows of `joint_accuracy` by kind and name. A family comes before its members.
    """
    full_accuracy = scores["model", "all"]["alone"]
    lines, group = [], ""
    for (kind, name), row in scores.items():
        if kind == "model":
            label = "The whole model"
        elif kind == "family":
            label, group = f"All {name} predictors", name.title()
        else:
            label = coefficients[name]["description"]
        points_added = None
        if full_accuracy is not None and row["withheld"] is not None:
            points_added = 100 * (full_accuracy - row["withheld"])
        cells = [percent(row[key]) for key in ("alone", "alone_differing", "withheld")]
        lines.append(Line(label, [*cells, fixed(points_added, 1)], group=group))
    headings = ["Predictor", "Alone", "Alone, where they differ", "Withheld", "Points it adds"]
    return Display(f"Accuracy on held-out pairs: {about}", headings, lines)


def bracketing_section(study: StudyFolder) -> Markup:
    """Render the section on which adjective of an ANA (adjective, noun, adjective) is the inner."""
    if "bracketing" not in study.facts("ordering"):
        return Markup()
    checks = study.table("bracketing_checks").to_pylist()
    agreement = study.table("bracketing_agreement").to_pylist()
    return fragment(
        "bracketing.html",
        lang=language_tag(study),
        facts=study.facts("ordering")["bracketing"],
        anas=study.facts("frequencies")["distinct"]["ana"],
        examples={inner: _bracketing_examples(study, inner) for inner in ("second", "first")},
        sure=_SURE_BRACKETING,
        checks=_cue_accuracy_table(checks),
        all_cues=[row for row in checks if row["cue"] == ALL and row["answered"]],
        baseline={row["cue"]: row for row in agreement if row["other"] == ALWAYS_SECOND},
        agreement=_cue_agreement_table(agreement),
    )


def _bracketing_examples(study: StudyFolder, inner: str) -> list[str]:
    """Return the commonest ANAs whose `inner` adjective (first or second) is fairly sure."""
    is_example = (pc.field("inner") == inner) & (pc.field("probability") >= _SURE_BRACKETING)
    columns = ["inner", "first", "noun", "second", "probability"]
    examples: list[Row] = []
    # The table has the commonest phrases first, so its start is usually enough.
    for rows in study.row_groups("bracketing", columns):
        examples += rows.filter(is_example)[: _BRACKETING_EXAMPLES - len(examples)].to_pylist()
        if len(examples) == _BRACKETING_EXAMPLES:
            break
    return [bracketed(inner, row["first"], row["noun"], row["second"]) for row in examples]


def _cue_accuracy_table(checks: list[Row]) -> Display:
    """Lay out how often each cue finds the inner adjective in AANs and NAAs, where it is known."""
    guessing = 50
    lines = []
    for row in checks:
        accuracy, low, high = (
            None if row[key] is None else 100 * row[key] for key in ("accuracy", "low", "high")
        )
        if low is None:
            bounds, mark = "too few to tell", Mark(None, solid=False)
        else:
            bounds, mark = interval(low, high, 1), Mark(accuracy, low, high, solid=low > guessing)
        cells = [fixed(accuracy, 1), bounds, f"{whole(row['answered'])} of {whole(row['phrases'])}"]
        cue = row["cue"]
        label = f"{cue.title()}: {CUES[cue].lower()}" if cue in CUES else "All four"
        lines.append(Line(label, cells, mark, PATTERN_DESCRIPTIONS[row["pattern"]].capitalize()))
    headings = ["Cue", "Right, %", "95% interval", "Answers"]
    return Display("Finding the inner adjective of a stack", headings, lines, "Right, %", guessing)


def _cue_agreement_table(agreement: list[Row]) -> Display:
    """Lay out how often the cues agree on ANAs, with each other and with a constant answer."""
    lines = []
    for row in agreement:
        if row["other"] == ALWAYS_SECOND:
            label = "All four" if row["cue"] == ALL else row["cue"].title()
            group = "Against always choosing A[NA]"
        else:
            label = f"{row['cue'].title()} and {row['other']}"
            group = "Against each other"
        cells = [percent(row["agreement"]), percent(row["chance"]), fixed(row["kappa"])]
        lines.append(Line(label, [*cells, whole(row["phrases"])], group=group))
    return Display("Agreement on ANAs", ["Cues", "Agree", "By chance", "Kappa", "ANAs"], lines)


def flexibility_section(study: StudyFolder) -> Markup:
    """Render the section on flexibility: the chance that another text reverses a use."""
    rows = study.table("flexibility").to_pylist() if study.has_table("flexibility") else []
    if not rows:
        return Markup()
    outdated = None
    if not migrations.records_stacks(study.stored_columns("occurrences")):
        outdated = migrations.OLD_FLEXIBILITY
    # The first row is that of the study's own stack.
    by_pattern = _flexibility_table(rows) if len(rows) > 1 else None
    return fragment(
        "flexibility.html",
        stack=rows[0],
        by_pattern=by_pattern,
        lang=language_tag(study),
        precision=Precision.of(study, rows[0]["pattern"]),
        outdated=outdated,
    )


def _flexibility_table(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        cells, mark = estimate(row, "flexibility", scale=100, places=2)
        cells += [whole(row[name]) for name in ("phrases", "pairs", "effective_pairs")]
        lines.append(Line(PATTERN_DESCRIPTIONS[row["pattern"]].capitalize(), cells, mark))
    headings = ["Pattern", "%", "95% interval", "Uses", "Pairs", "Effective pairs"]
    return Display("Flexibility of each pattern", headings, lines, "Flexibility, %")
