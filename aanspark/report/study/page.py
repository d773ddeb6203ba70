"""Put together the whole report of a study."""

from collections import Counter

from aanspark import __version__
from aanspark.base.wording import Row
from aanspark.composition import MODELS
from aanspark.replication import paper
from aanspark.replication.comparisons import NMF_LEEWAY
from aanspark.report.page import language_tag, render
from aanspark.report.study import method, phrases, sections
from aanspark.report.study.explorer import explorer_section
from aanspark.report.study.findings import examples_per_adjective, findings
from aanspark.report.study.result_tables import result_rows, result_tables
from aanspark.report.study.subject import Subject, pattern_counts
from aanspark.report.study.verdicts import ANSWERS, COMMON_SHARE, Verdict
from aanspark.study.folder import StudyFolder


def report_page(study: StudyFolder, ratings: Row | None) -> str:
    """Return the HTML of a study's report.

    `ratings` is the summary of the gold standard's ratings, or None if the study has none.
    """
    tables, rows = result_tables(study), result_rows(study)
    subject = Subject.of(study)
    examples = examples_per_adjective(study.facts("composition"))
    study_findings = findings(rows, examples, as_claims=subject.is_the_papers)
    tally = Counter(finding.verdict for finding in study_findings)
    kept = phrases.kept_phrases(study)
    stages = {name: stage for name, stage in study.manifest.stages.items() if name != "report"}
    return render(
        "report.html",
        # What the study is about.
        version=__version__,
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
        common_share=COMMON_SHARE,
        leeway=NMF_LEEWAY,
        tables=tables,
        models={row["model"]: _describe_model(row["model"]) for row in rows["similarity"]},
        rated_phrases=any(row["total_pairs"] for row in rows["similarity"]),
        # Example phrases.
        showcase=phrases.showcase(kept),
        as_written=phrases.as_written(study) if subject.language.agreement else {},
        repeated=phrases.rigid_only_by_repeats(study, kept),
        # The sections that are rendered apart.
        ordering=sections.ordering_section(study),
        joint=sections.joint_section(study),
        bracketing=sections.bracketing_section(study),
        flexibility=sections.flexibility_section(study),
        explorer=explorer_section(study, kept),
        # How the study was made.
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
