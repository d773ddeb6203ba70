"""Put together the whole report of a study."""

from collections import Counter

from aanspark import __version__
from aanspark.base.wording import Row
from aanspark.composition import MODELS
from aanspark.replication import paper
from aanspark.replication.comparisons import NMF_LEEWAY
from aanspark.report.methods import study_methods
from aanspark.report.page import language_tag, render
from aanspark.report.study import method, phrases, sections
from aanspark.report.study.explorer import explorer_section
from aanspark.report.study.findings import corpus_of, findings
from aanspark.report.study.opening import corpus_name, opening_section
from aanspark.report.study.outcomes import ANSWERS, ENOUGH_TOKENS, Verdict, rounded_up
from aanspark.report.study.result_tables import (
    ENOUGH_FREQUENT,
    frequent_aans,
    result_rows,
    result_tables,
)
from aanspark.report.study.subject import Subject, pattern_counts
from aanspark.report.study.verdicts import COMMON_SHARE
from aanspark.study.folder import StudyFolder


def report_page(study: StudyFolder, ratings: Row | None) -> str:
    """Return the HTML of a study's report.

    `ratings` is the summary of the gold standard's ratings, or None if the study has none.
    """
    tables, rows = result_tables(study), result_rows(study)
    subject = Subject.of(study)
    study_findings = findings(rows, corpus_of(study, subject.is_the_papers))
    tally = Counter(finding.verdict for finding in study_findings)
    kept = phrases.kept_phrases(study)
    others = phrases.other_phrases(study, kept)
    tokens = study.facts("frequencies")["tokens"]
    stages = {name: stage for name, stage in study.manifest.stages.items() if name != "report"}
    return render(
        "report.html",
        # What the study is about.
        version=__version__,
        name=corpus_name(study),
        paper=paper,
        subject=subject,
        beside_paper=subject.is_the_papers,
        lang=language_tag(study),
        AN=subject.stack.pair.upper(),
        AAN=subject.stack.name.upper(),
        patterns=pattern_counts(study),
        settings=study.settings,
        facts={name: stage.facts for name, stage in stages.items()},
        has_documents=study.has_table("documents"),
        # The findings, and the tests behind them.
        findings=study_findings,
        verdicts={verdict: tally[verdict] for verdict in Verdict if tally[verdict]},
        answers={} if subject.is_the_papers else ANSWERS,
        dominant=None if subject.is_the_papers else phrases.dominant_adjective(kept),
        is_too_small=tokens < ENOUGH_TOKENS and not any(verdict.is_an_answer for verdict in tally),
        enough_tokens=rounded_up(ENOUGH_TOKENS),
        frequent=frequent_aans(rows),
        enough_frequent=ENOUGH_FREQUENT,
        graded=next((row for row in rows.get("graded_tests", []) if row["p"] is not None), None),
        common_share=COMMON_SHARE,
        leeway=NMF_LEEWAY,
        tables=tables,
        models={row["model"]: _describe_model(row["model"]) for row in rows["similarity"]},
        rated_phrases=any(row["total_pairs"] for row in rows["similarity"]),
        # Example phrases.
        showcase=phrases.showcase(kept),
        as_written={item: row["written"] for item, row in others.kept_counts.items()},
        repeated=phrases.rigid_only_by_repeats(study, kept),
        # The sections that are rendered apart.
        ordering=sections.ordering_section(study),
        joint=sections.joint_section(study),
        bracketing=sections.bracketing_section(study),
        flexibility=sections.flexibility_section(study),
        opening=opening_section(study, others.all_rows),
        explorer=explorer_section(study, kept, others),
        # How the study was made.
        methods=study_methods(study),
        stages=stages,
        ratings=ratings,
        filters=study.table("filters").to_pylist(),
        thresholds=method.thresholds_in_force(study),
        skipped=method.skipped_input(study),
        settings_shown=method.settings_shown(study),
    )


def _describe_model(model: str) -> str:
    if model == "corp":
        return "no composition: the phrase's own vector from the corpus"
    return MODELS[model].about
