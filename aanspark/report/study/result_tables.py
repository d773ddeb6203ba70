"""Read a study's result tables, and lay them out for the report and for LaTeX.

Each layout function takes the rows of the table that it is named after. With `beside_paper`, which
is for a study of English AANs, it adds the paper's figures. A "plain" test treats phrases as
independent, as the paper did, and a "robust" one allows for the words that they share.
"""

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
from aanspark.replication.aans import Key
from aanspark.report.display import Display, Line, Mark
from aanspark.report.study.method import whole_counts
from aanspark.report.study.subject import Subject
from aanspark.settings import Settings
from aanspark.settings.counting import Vocabulary
from aanspark.settings.shapes import Stack
from aanspark.study.folder import StudyFolder
from aanspark.study.migrations import without_overstated_tests
from aanspark.study.schemas.results import FREQUENT

PAPER_SHARE = paper.KEPT_AANS["flexible"] / sum(paper.KEPT_AANS.values())
"""The share of the paper's AANs that are flexible."""
CONTROLLED = "flexible_vs_rigid_controlled"
_TEST_TITLES = {
    "approximation": "Prediction of flexible and rigid AANs",
    "model_comparisons": "Differences between the models",
    "flexible_vs_rigid": "Flexible minus rigid AANs",
    CONTROLLED: "The same, each triple once and at equal frequency",
    "graded_tests": "The graded tests",
    "attested_vs_unattested": "The attested order minus its reverse",
}
ENOUGH_FREQUENT = 100
"""Claims are judged on the AANs at the paper's frequencies if there are this many."""
_ORDER_CUES = ("cos_ax", "cos_ay", "cos_axn", "delta_pmi_free")


def result_rows(study: StudyFolder) -> dict[str, list[Row]]:
    """Return the rows of each result table that the study has."""
    names = ["growth", "similarity", "word_similarity", *_TEST_TITLES, "flexible_share", "placebo"]
    names += ["by_frequency", *FREQUENT.values()]
    return {
        name: without_overstated_tests(study.table(name).to_pylist())
        for name in names
        if study.has_table(name)
    }


def frequent_aans(tables: Mapping[str, list[Row]]) -> int:
    """Return how many of the tested AANs are at the paper's frequencies."""
    rows = tables.get(FREQUENT["approximation"], [])
    return max(
        ((row["flexible_items"] or 0) + (row["rigid_items"] or 0) for row in rows), default=0
    )


def deciding_table(tables: Mapping[str, list[Row]], name: str) -> str:
    """Return the name of the version of a table on which claims are judged."""
    return FREQUENT[name] if frequent_aans(tables) >= ENOUGH_FREQUENT else name


def graded_paper_effects(rows: list[Row]) -> dict[Key, float]:
    """Return the paper's effect for each row of `graded_tests` that has a counterpart there."""
    effects = dict(paper.CLASS_EFFECTS)
    for row in rows:
        means = paper.APPROXIMATION.get(row["model"])
        if row["measure"] == "approximation" and means and row["deviation"]:
            gap = means["flexible"] - means["rigid"]
            effects[row["model"], "approximation"] = gap / row["deviation"]
    return effects


def flexible_share(counts: Mapping[str, int]) -> float | None:
    """Return the share of the kept AANs that are flexible, or None if none was kept."""
    kept = counts["flexible"] + counts["rigid"]
    return counts["flexible"] / kept if kept else None


def result_tables(study: StudyFolder) -> dict[str, Display]:
    """Return the layout of each result table that the report shows, under the table's name."""
    subject = Subject.of(study)
    beside_paper = subject.is_the_papers
    layouts: dict[str, Callable[[list[Row]], Display]] = {
        "growth": lambda rows: _growth(study, rows, beside_paper),
        "similarity": _similarity,
        "word_similarity": _word_similarity,
        "approximation": lambda rows: _approximation(rows, beside_paper),
        "model_comparisons": _model_comparisons,
        "flexible_vs_rigid": lambda rows: _flexible_vs_rigid(rows, beside_paper),
        CONTROLLED: _controlled,
        "attested_vs_unattested": lambda rows: _attested_vs_unattested(rows, beside_paper),
        "graded_tests": lambda rows: _graded(rows, beside_paper),
        "placebo": _placebo,
    }
    if not beside_paper:
        del layouts["similarity"]  # The ratings are of English phrases.
    tables = result_rows(study)
    displays = {name: layouts[name](rows) for name, rows in tables.items() if name in layouts}
    for name, repeated in FREQUENT.items():
        if name in layouts and deciding_table(tables, name) == repeated:
            display = layouts[name](tables[repeated])
            displays[repeated] = replace(
                display, title=f"{display.title}, at the paper's frequencies"
            )
    if bands := tables.get("by_frequency"):
        displays |= _by_frequency(bands, beside_paper)
    return {name: _worded(display, subject.stack) for name, display in displays.items()}


def _worded(table: Display, stack: Stack) -> Display:
    """Write NA and NAA for AN and AAN in the headings, if the adjectives follow the noun."""
    lines = [replace(line, group=stack.worded(line.group)) for line in table.lines]
    return replace(table, title=stack.worded(table.title), lines=lines)


def _growth(study: StudyFolder, rows: list[Row], beside_paper: bool) -> Display:
    """Lay out the flexible share at each corpus size. The last row is the whole corpus."""
    lines = []
    for row in rows:
        is_whole_corpus, share = row is rows[-1], flexible_share(row)
        least_counts = _least_counts(study.settings.vocabulary, row["tokens"])
        cells = [percent(share), *map(whole, (row["flexible"], row["rigid"], *least_counts))]
        group = "The whole corpus" if is_whole_corpus else "Estimated for smaller corpora"
        mark = Mark(None if share is None else 100 * share, solid=is_whole_corpus)
        lines.append(Line(whole(row["tokens"]), cells, mark, group))
    if beside_paper:
        counts = (*paper.KEPT_AANS.values(), *_least_counts(Settings().vocabulary, paper.TOKENS))
        cells = [percent(PAPER_SHARE), *map(whole, counts)]
        mark = Mark(None, paper=100 * PAPER_SHARE)
        lines.append(Line(whole(paper.TOKENS), cells, mark, "The paper"))
    headings = ["Tokens", "Flexible share", "Flexible", "Rigid"]
    headings += ["Least count, flexible", "Least count, rigid"]
    return Display("Flexible and rigid AANs by corpus size", headings, lines, "Flexible share (%)")


def _least_counts(settings: Vocabulary, tokens: int) -> list[int | None]:
    """Return the counts that a flexible and a rigid AAN need in a corpus of this size."""
    counts = whole_counts(vars(Thresholds.in_force(settings, tokens)))
    return [counts.get(name) for name in ("flexible_above", "rigid_above")]


def _similarity(rows: list[Row]) -> Display:
    lines = []
    for row in rows:
        published = paper.SIMILARITY.get(row["model"])
        low, high = row["rho_low"], row["rho_high"]
        cells = [fixed(row["rho"]), interval(low, high), fixed(published), p_value(row["p"])]
        cells.append(_out_of(row["pairs"], row["total_pairs"]))
        lines.append(Line(row["model"], cells, Mark(row["rho"], low, high, published)))
    headings = ["Model", "rho", "95% interval", "Paper's rho", "p", "Pairs"]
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


def _approximation(rows: list[Row], beside_paper: bool) -> Display:
    lines = []
    for row in rows:
        published = paper.APPROXIMATION.get(row["model"], {}) if beside_paper else {}
        cells = [fixed(row["all"], 3), interval(row["all_low"], row["all_high"], 3)]
        cells += [fixed(row["flexible"], 3), fixed(row["rigid"], 3), *_t_cells(row)]
        if beside_paper:
            cells.append(" / ".join(fixed(value, 3) for value in published.values()) or MISSING)
        mark = Mark(row["all"], row["all_low"], row["all_high"], published.get("all"))
        lines.append(Line(row["model"], cells, mark))
    headings = ["Model", "All", "95% interval", "Flexible", "Rigid", "Plain t", "Robust t"]
    if beside_paper:
        headings.append("Paper: all / flexible / rigid")
    baseline = rows[0]["random_99th"] if rows else None
    title = "Mean cosine of composed with corpus AAN vectors"
    return Display(title, headings, lines, "Mean cosine", baseline, _notes(rows))


def _model_comparisons(rows: list[Row]) -> Display:
    lines = [
        Line(
            f"{row['model']} − {row['other']}",
            [fixed(row["difference"], 3), *_t_cells(row), p_value(row["p_adjusted"])],
        )
        for row in rows
    ]
    headings = ["Models", "Difference", "Plain t", "Robust t", "Adjusted p"]
    return Display("Differences between the models", headings, lines, notes=_notes(rows))


def _flexible_vs_rigid(rows: list[Row], beside_paper: bool) -> Display:
    papers = (paper.FLEXIBLE_VS_RIGID, paper.CLASS_EFFECTS) if beside_paper else ({}, {})
    return _t_tests("Flexible minus rigid AANs", rows, ("flexible", "rigid"), *papers)


def _controlled(rows: list[Row]) -> Display:
    title = "Flexible minus rigid triples, in their commoner order and at equal frequency"
    return _t_tests(title, rows, ("flexible", "rigid"), {}, {})


def _graded(rows: list[Row], beside_paper: bool) -> Display:
    title = "A triple of free order minus one of fixed order, at equal frequency"
    return _t_tests(title, rows, (), {}, graded_paper_effects(rows) if beside_paper else {})


def _attested_vs_unattested(rows: list[Row], beside_paper: bool) -> Display:
    title = "The attested order minus its reverse, for rigid AANs"
    papers = (paper.ATTESTED_VS_UNATTESTED, paper.ORDER_EFFECTS) if beside_paper else ({}, {})
    return _t_tests(title, rows, ("attested", "unattested"), *papers)


def _t_tests(
    title: str,
    rows: list[Row],
    sides: tuple[str, ...],
    paper_ts: Mapping[Key, float],
    paper_effects: Mapping[Key, float],
) -> Display:
    """Lay out t-tests, grouped by measure, with a plot of their effect sizes.

    `sides` names the two classes whose means are shown, if there are any. The last two arguments
    have the paper's figures by model and measure, or are empty.
    """
    measures = list(dict.fromkeys(row["measure"] for row in rows))
    lines = []
    for row in sorted(rows, key=lambda row: measures.index(row["measure"])):
        key, low, high = (row["model"], row["measure"]), row["effect_low"], row["effect_high"]
        cells = [fixed(row["effect"]), interval(low, high), *_t_cells(row)]
        if paper_ts:
            cells.append(fixed(paper_ts.get(key), 1))
        cells.append(p_value(row["p_adjusted"]))
        cells += [fixed(row[f"{side}_mean"], 3) for side in sides]
        mark = Mark(row["effect"], low, high, paper_effects.get(key), bool(row["significant"]))
        group = f"{MEASURES.get(row['measure'], 'Measure')} ({row['measure']})"
        lines.append(Line(row["model"], cells, mark, group))
    headings = ["Model", "Effect", "95% interval", "Plain t", "Robust t"]
    if paper_ts:
        headings.append("Paper's t")
    headings += ["Adjusted p", *(f"Mean, {side}" for side in sides)]
    return Display(title, headings, lines, "Effect size", notes=_notes(rows))


def _by_frequency(rows: list[Row], beside_paper: bool) -> dict[str, Display]:
    """Lay out how the approximation, and the cues to the attested order, change with frequency."""
    papers = {(model, "approximation"): row["all"] for model, row in paper.APPROXIMATION.items()}
    papers |= paper.ORDER_EFFECTS
    keys = list(dict.fromkeys((row["model"], row["measure"]) for row in rows))
    cosines: list[Line] = []
    cues: list[Line] = []
    for row in sorted(rows, key=lambda row: keys.index((row["model"], row["measure"]))):
        model, measure = key = row["model"], row["measure"]
        uses = f"{row['least']} to {row['most']}" if row["most"] else f"{row['least']} or more"
        is_comparable = beside_paper and row["least"] > paper.USES_ABOVE["rigid"]
        mark = Mark(
            row["value"], row["low"], row["high"], papers.get(key) if is_comparable else None
        )
        cells = [fixed(row["value"]), interval(row["low"], row["high"]), whole(row["items"])]
        if measure == "approximation":
            cosines.append(Line(f"{uses} uses", cells, mark, model))
        elif measure in _ORDER_CUES:
            cues.append(Line(f"{uses} uses", cells, mark, f"{measure} of {model}"))
    headings = ["Phrases with", "Value", "95% interval", "Phrases"]
    return {
        "approximation_by_frequency": Display(
            "Mean cosine of composed with corpus vectors, by frequency",
            headings,
            cosines,
            "Mean cosine",
        ),
        "order_by_frequency": Display(
            "The attested order minus its reverse, by frequency", headings, cues, "Effect size"
        ),
    }


def _placebo(rows: list[Row]) -> Display:
    lines = [
        Line(
            f"By {row['relabelling']}",
            [percent(row["rate"]), percent(row["rate_plain"]), whole(row["draws"])],
            group=_TEST_TITLES[row["table"]],
        )
        for row in rows
    ]
    headings = ["Relabelling", "Robust test", "Plain test", "Draws"]
    title = "How often random labels give a significant row"
    return Display(title, headings, lines, notes=_notes(rows, "table"))


def _t_cells(row: Row) -> list[str]:
    """Return the plain t, and the robust t with a star if the test is significant."""
    star = "*" if row["significant"] else ""
    return [fixed(row["t"], 1), fixed(row["t_robust"], 1) + star]


def _out_of(part: int | None, total: int | None) -> str:
    return f"{whole(part)} of {whole(total)}" if total else MISSING


def _notes(rows: list[Row], label: str = "model") -> list[str]:
    """Return each reason for a missing figure once.

    A reason that concerns only some rows starts with their names, from the column `label`.
    """
    notes = []
    for note in dict.fromkeys(row["note"] for row in rows if row["note"]):
        concerned = [row for row in rows if row["note"] == note]
        names = listed(dict.fromkeys(row[label] for row in concerned))
        notes.append(note if len(concerned) == len(rows) else f"{names}: {note}")
    return notes
