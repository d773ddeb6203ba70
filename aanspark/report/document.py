"""The whole report of a study."""

from collections import Counter

from aanspark import __version__
from aanspark.analysis import paper
from aanspark.analysis.tables import NMF_LEEWAY
from aanspark.composition import MODELS
from aanspark.report import bracketing, explorer, joint, ordering, others, provenance, wording
from aanspark.report.findings import examples_per_adjective, findings
from aanspark.report.page import embedded, language_tag, render
from aanspark.report.subject import Subject, dominant_adjective, flexibilities, pattern_counts
from aanspark.report.tables import result_rows, result_tables
from aanspark.report.verdicts import ANSWERS, COMMON_SHARE, Verdict
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder


def report_page(study: StudyFolder, ratings: Row | None) -> str:
    """`ratings` sums up the gold standard, if there is one."""
    tables = result_tables(study)
    rows = result_rows(study)
    subject = Subject.of(study)
    examples = examples_per_adjective(study.facts("composition"))
    found = findings(rows, examples, subject.is_the_papers)
    flexibility = study.table("flexibility").to_pylist() if study.has_table("flexibility") else []
    verdicts = Counter(finding.verdict for finding in found)
    phrases = explorer.kept_phrases(study)
    recorded = others.other_phrases(study, phrases)
    stages = {name: stage for name, stage in study.manifest.stages.items() if name != "report"}
    limits = study.facts("cooccurrence")["thresholds"]
    rigid = [row for row in phrases if row["order_class"] == "rigid"]
    return render(
        "aanspark.report",
        "report.html",
        version=__version__,
        words=wording,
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
        showcase=explorer.showcase(phrases),
        as_written=explorer.as_written(study) if subject.language.agreement else {},
        repeated=[row for row in rigid if row["sentences"] <= limits["rigid_above"]],
        ordering=ordering.section(study),
        joint=joint.section(study),
        bracketing=bracketing.section(study),
        explorer=embedded(explorer.explorer_data(study, phrases, recorded)),
        flexibility=flexibility[0] if flexibility else None,
        flexibilities=flexibilities(flexibility) if flexibility[1:] else None,
        others=len(recorded),
        most_others=others.MAX_OTHERS,
        has_documents=study.has_table("documents"),
        has_occurrences=study.has_table("occurrences"),
        most_listed=explorer.MAX_LISTED,
        most_detailed=explorer.MAX_DETAILED,
        filters=study.table("filters").to_pylist(),
        thresholds=provenance.thresholds(study),
        skipped=provenance.skipped(study),
        settings_shown=provenance.settings_shown(study),
    )


def _about(model: str) -> str:
    own = "no composition: the phrase's own vector from the corpus"
    return own if model == "corp" else MODELS[model].about
