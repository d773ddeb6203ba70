"""The whole report of a study."""

from collections import Counter

from aanspark import __version__
from aanspark.base.wording import Row
from aanspark.composition import MODELS
from aanspark.replication import paper
from aanspark.replication.comparisons import NMF_LEEWAY
from aanspark.report.page import language_tag, render
from aanspark.report.study import (
    bracketing,
    explorer,
    flexibility,
    joint,
    kept,
    ordering,
    provenance,
)
from aanspark.report.study.findings import examples_per_adjective, findings
from aanspark.report.study.result_tables import result_tables
from aanspark.report.study.results import result_rows
from aanspark.report.study.subject import Subject, dominant_adjective, pattern_counts
from aanspark.report.study.thresholds import thresholds
from aanspark.report.study.verdicts import ANSWERS, COMMON_SHARE, Verdict
from aanspark.study.folder import StudyFolder


def report_page(study: StudyFolder, ratings: Row | None) -> str:
    """`ratings` sums up the gold standard, if there is one."""
    tables = result_tables(study)
    rows = result_rows(study)
    subject = Subject.of(study)
    examples = examples_per_adjective(study.facts("composition"))
    found = findings(rows, examples, subject.is_the_papers)
    verdicts = Counter(finding.verdict for finding in found)
    phrases = kept.kept_phrases(study)
    stages = {name: stage for name, stage in study.manifest.stages.items() if name != "report"}
    limits = study.facts("cooccurrence")["thresholds"]
    rigid = [row for row in phrases if row["order_class"] == "rigid"]
    return render(
        "report.html",
        version=__version__,
        paper=paper,
        subject=subject,
        beside=subject.is_the_papers,
        lang=language_tag(study),
        AN=subject.stack.pair.upper(),
        AAN=subject.stack.name.upper(),
        answers={} if subject.is_the_papers else ANSWERS,
        patterns=pattern_counts(study),
        dominant=None if subject.is_the_papers else dominant_adjective(phrases),
        settings=study.settings,
        stages=stages,
        facts={name: stage.facts for name, stage in stages.items()},
        findings=found,
        verdicts={verdict: verdicts[verdict] for verdict in Verdict if verdicts[verdict]},
        common_share=COMMON_SHARE,
        leeway=NMF_LEEWAY,
        tables=tables,
        models={row["model"]: _about(row["model"]) for row in rows["similarity"]},
        rated_phrases=any(row["total_pairs"] for row in rows["similarity"]),
        ratings=ratings,
        showcase=kept.showcase(phrases),
        as_written=kept.as_written(study) if subject.language.agreement else {},
        repeated=[row for row in rigid if row["sentences"] <= limits["rigid_above"]],
        ordering=ordering.section(study),
        joint=joint.section(study),
        bracketing=bracketing.section(study),
        explorer=explorer.section(study, phrases),
        flexibility=flexibility.section(study),
        has_documents=study.has_table("documents"),
        filters=study.table("filters").to_pylist(),
        thresholds=thresholds(study),
        skipped=provenance.skipped(study),
        settings_shown=provenance.settings_shown(study),
    )


def _about(model: str) -> str:
    own = "no composition: the phrase's own vector from the corpus"
    return own if model == "corp" else MODELS[model].about
