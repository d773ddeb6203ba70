"""The `ordering` stage, which runs three independent studies of what decides adjective order.

1. The predictor learns the order of phrases, and is what `aanspark order` and `check` use.
2. The joint models are regressions that weigh the proposed explanations against each other.
3. Bracketing finds which adjective is the inner one when the noun stands between them (ANA).
"""

import hashlib
from dataclasses import replace
from typing import Any

from aanspark.base.memory import release_unused
from aanspark.counting.order_evidence import count_evidence
from aanspark.language.loading import is_built_in, language_file, load_language
from aanspark.language.schema import Language
from aanspark.language.stress import stress_dictionary
from aanspark.pipeline.job import Job, content_hash
from aanspark.pipeline.stages.joint import write_joint_models
from aanspark.pipeline.stages.order_predictor import fit_predictor, write_predictor
from aanspark.predictor.norms import Norms, ratings_of
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.variation.bracketing.inference import bracketing_tables


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    files = {
        name: content_hash(getattr(settings.ordering, name)) for name in ("classes", "subjectivity")
    }
    Norms.read(settings.ordering)  # Refuses a bad file before any work is done.
    stress = _stress_input(load_language(settings.reading.language))
    outside = {"ratings": ratings_of(settings.ordering), "stress": stress}
    return settings.ordering.model_dump(mode="json") | files | outside


def run(job: Job) -> dict[str, Any]:
    """Count the predictor's evidence and fit it, which can start early, and then do the rest."""
    partitions = job.settings.spark.partitions
    counted = count_evidence(
        job.cluster(), job.study, job.output, partitions, lambda share: job.advance(0.1 * share)
    )
    job.release_spark()
    predictor = fit_predictor(job.settings, counted, job.advance)
    job = replace(job, study=job.whole_study())
    facts = write_predictor(job, predictor)
    del predictor
    release_unused()
    facts["joint"] = write_joint_models(job)
    if job.study.has_table("ana"):
        facts["bracketing"] = _write_bracketing(job)
    _write_missing_tables(job)
    return facts


def _stress_input(language: Language) -> str | dict[str, str]:
    """Return what stands for the language's stress dictionary in the fingerprint.

    A user's dictionary is parsed, which also refuses a bad one early. One that ships with aanspark
    is only hashed, since parsing it would slow down every run, even one with nothing to do.
    """
    if is_built_in(language) and language.regression.stress:
        file = language_file(language, language.regression.stress)
        return hashlib.sha256(file.read_bytes()).hexdigest()
    return stress_dictionary(language)


def _write_bracketing(job: Job) -> dict[str, Any]:
    tables, facts = bracketing_tables(job.study)
    for name, rows in tables.items():
        job.output.write_table(name, rows)
    return facts


def _write_missing_tables(job: Job) -> None:
    """Write empty tables for the studies that this corpus or language did not allow."""
    for name, table in TABLES.items():
        if table.stage == "ordering" and f"{name}.parquet" not in job.output.outputs:
            job.output.write_table(name, [])
