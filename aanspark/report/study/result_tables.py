"""The result tables, beside the paper's figures if the study is of the paper's phrases."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from aanspark.base.wording import (
    BENCHMARKS,
    MEASURES,
    MISSING,
    Row,
    fixed,
    interval,
    listed,
    p_value,
    percent,
    whole,
)
from aanspark.counting.vocabulary.classes import Thresholds
from aanspark.replication import paper
from aanspark.report.display import Display, Line, Mark
from aanspark.report.study.results import (
    CONTROLLED,
    PAPER_SHARE,
    TESTS,
    flexible_share,
    result_rows,
)
from aanspark.report.study.subject import Subject
from aanspark.report.study.thresholds import whole_counts
from aanspark.settings import Settings
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder


def result_tables(study: StudyFolder) -> dict[str, Display]:
    """Under the names of the study's tables that they show."""
    subject = Subject.of(study)
    beside = subject.is_the_papers
    makers: dict[str, Callable[[list[Row]], Display]] = {
        "growth": lambda rows: _growth(study, rows, beside),
        "similarity": _similarity,
        "word_similarity": _word_similarity,
        "approximation": lambda rows: _approximation(rows, beside),
        "model_comparisons": _model_comparisons,
        "flexible_vs_rigid": lambda rows: _flexible_vs_rigid(rows, beside),
        CONTROLLED: _controlled,
        "attested_vs_unattested": lambda rows: _attested_vs_unattested(rows, beside),
        "placebo": _placebo,
    }
    if not beside:
        del makers["similarity"]
    found = {
        name: makers[name](rows) for name, rows in result_rows(study).items() if name in makers
    }
    return {name: _worded(table, subject.stack) for name, table in found.items()}


def _worded(table: Display, stack: Stack) -> Display:
    lines = [replace(line, group=stack.worded(line.group)) for line in table.lines]
    return replace(table, title=stack.worded(table.title), lines=lines)


def _growth(study: StudyFolder, rows: list[Row], beside: bool) -> Display:
    lines, settings = [], study.settings.vocabulary
    for row in rows:
        least, share = _least_counts(settings, row["tokens"]), flexible_share(row)
        cells = [percent(share), *map(whole, (row["flexible"], row["rigid"], *least))]
        group = "The whole corpus" if row is rows[-1] else "Estimated for smaller corpora"
        mark = Mark(None if share is None else 100 * share, solid=row is rows[-1])
        lines.append(Line(whole(row["tokens"]), cells, mark, group))
    counts = (*paper.KEPT_AANS.values(), *_least_counts(Settings().vocabulary, paper.TOKENS))
    cells = [percent(PAPER_SHARE), *map(whole, counts)]
    mark = Mark(None, paper=100 * PAPER_SHARE)
    lines += [Line(whole(paper.TOKENS), cells, mark, "The paper")] * beside
    headings = ["Tokens", "Flexible share", "Flexible", "Rigid"]
    headings += ["Least count, flexible", "Least count, rigid"]
    return Display("Flexible and rigid AANs by corpus size", headings, lines, "Flexible share (%)")


def _least_counts(settings: Vocabulary, tokens: int) -> list[int | None]:
    counts = whole_counts(vars(Thresholds.in_force(settings, tokens)))
    return [counts.get(name) for name in ("flexible_above", "rigid_above")]


def _similarity(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        published = paper.SIMILARITY.get(row["model"])
        cells = [fixed(row["rho"]), fixed(published), p_value(row["p"])]
        cells.append(_out_of(row["pairs"], row["total_pairs"]))
        lines.append(Line(row["model"], cells, Mark(row["rho"], paper=published)))
    headings = ["Model", "rho", "Paper's rho", "p", "Pairs"]
    title = "Correlation with Mitchell and Lapata's ratings of AN similarity"
    return Display(title, headings, lines, "Spearman's rho", notes=_notes(rows))


def _word_similarity(rows: list[Row]) -> Display:
    lines = [
        Line(
            BENCHMARKS.get(row["benchmark"]) or row["benchmark"],
            [
                fixed(row["rho"]),
                _out_of(row["pairs"], row["total_pairs"]),
                percent(row["coverage"]),
                fixed(row["core_rho"]),
                whole(row["core_pairs"]),
            ],
        )
        for row in rows
    ]
    headings = ["Benchmark", "rho", "Pairs", "Coverage", "rho, core words", "Core pairs"]
    title = "Correlation with ratings of word similarity"
    return Display(title, headings, lines, notes=_notes(rows, "benchmark"))


def _approximation(rows: list[Row], beside: bool) -> Display:
    lines = []
    for row in rows:
        published = paper.APPROXIMATION.get(row["model"], {}) if beside else {}
        cells = [fixed(row["all"], 3), interval(row["all_low"], row["all_high"], 3)]
        cells += [fixed(row["flexible"], 3), fixed(row["rigid"], 3), *_ts(row)]
        cells += [" / ".join(fixed(value, 3) for value in published.values()) or MISSING] * beside
        mark = Mark(row["all"], row["all_low"], row["all_high"], published.get("all"))
        lines.append(Line(row["model"], cells, mark))
    headings = ["Model", "All", "95% interval", "Flexible", "Rigid", "Plain t", "Robust t"]
    headings += ["Paper: all / flexible / rigid"] * beside
    baseline = rows[0]["random_99th"] if rows else None
    title = "Mean cosine of composed with corpus AAN vectors"
    return Display(title, headings, lines, "Mean cosine", baseline, _notes(rows))


def _model_comparisons(rows: list[Row]) -> Display:
    lines = [
        Line(
            f"{row['model']} − {row['other']}",
            [fixed(row["difference"], 3), *_ts(row), p_value(row["p_adjusted"])],
        )
        for row in rows
    ]
    headings = ["Models", "Difference", "Plain t", "Robust t", "Adjusted p"]
    return Display("Differences between the models", headings, lines, notes=_notes(rows))


def _flexible_vs_rigid(rows: list[Row], beside: bool) -> Display:
    scale = math.sqrt(sum(1 / count for count in paper.GOLD_AANS.values()))
    title = "Flexible minus rigid AANs"
    return _tests(
        title, rows, ("flexible", "rigid"), paper.FLEXIBLE_VS_RIGID if beside else {}, scale
    )


def _controlled(rows: list[Row]) -> Display:
    title = "Flexible minus rigid triples, in their commoner order and at equal frequency"
    return _tests(title, rows, ("flexible", "rigid"), {}, 0)


def _attested_vs_unattested(rows: list[Row], beside: bool) -> Display:
    scale = 1 / math.sqrt(paper.GOLD_AANS["rigid"])
    title = "The attested order minus its reverse, for rigid AANs"
    published = paper.ATTESTED_VS_UNATTESTED if beside else {}
    return _tests(title, rows, ("attested", "unattested"), published, scale)


def _tests(
    title: str,
    rows: list[Row],
    sides: tuple[str, str],
    published: Mapping[tuple[str, str], float],
    scale: float,
) -> Display:
    """`scale` turns the paper's t into the effect size that its sample sizes imply."""
    measures = list(dict.fromkeys(row["measure"] for row in rows))
    lines = []
    for row in sorted(rows, key=lambda row: measures.index(row["measure"])):
        t, bounds = published.get((row["model"], row["measure"])), _bounds(row)
        cells = [fixed(row["effect"]), interval(*bounds), *_ts(row)]
        cells += [fixed(t, 1)] if published else []
        cells += [p_value(row["p_adjusted"]), *(fixed(row[f"{side}_mean"], 3) for side in sides)]
        implied = None if t is None else t * scale
        mark = Mark(row["effect"], *bounds, implied, solid=bool(row["significant"]))
        group = f"{MEASURES.get(row['measure'], 'Measure')} ({row['measure']})"
        lines.append(Line(row["model"], cells, mark, group))
    headings = ["Model", "Effect", "95% interval", "Plain t", "Robust t"]
    headings += ["Paper's t"] if published else []
    headings += ["Adjusted p", *(f"Mean, {side}" for side in sides)]
    return Display(title, headings, lines, "Effect size", notes=_notes(rows))


def _placebo(rows: list[Row]) -> Display:
    lines = [
        Line(
            f"By {row['relabelling']}",
            [percent(row["rate"]), percent(row["rate_plain"]), whole(row["draws"])],
            group=TESTS[row["table"]],
        )
        for row in rows
    ]
    headings = ["Relabelling", "Robust test", "Plain test", "Draws"]
    title = "How often random labels give a significant row"
    return Display(title, headings, lines, notes=_notes(rows, "table"))


def _bounds(row: Row) -> tuple[float | None, float | None]:
    return row["effect_low"], row["effect_high"]


def _ts(row: Row) -> list[str]:
    return [fixed(row["t"], 1), fixed(row["t_robust"], 1) + "*" * bool(row["significant"])]


def _out_of(part: int | None, total: int | None) -> str:
    return f"{whole(part)} of {whole(total)}" if total else MISSING


def _notes(rows: list[Row], label: str = "model") -> list[str]:
    """Each reason for a missing figure, once, with the rows that it concerns."""
    notes = []
    for note in dict.fromkeys(row["note"] for row in rows if row["note"]):
        own = [row for row in rows if row["note"] == note]
        names = listed(dict.fromkeys(row[label] for row in own))
        notes.append(note if len(own) == len(rows) else f"{names}: {note}")
    return notes
