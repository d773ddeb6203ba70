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
from aanspark.pipeline.versions import VERSIONS
from aanspark.predictor.norms import Norms, ratings_of
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.judgements import digest
from aanspark.study.manifest import Manifest
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.ordering import EVIDENCE_TABLES
from aanspark.variation.bracketing.inference import bracketing_tables
from aanspark.variation.reviewing.ledger import state_of

_EVIDENCE_DATA = {"predictor": {"run", "modifiers", "around", "before", "after"}}
"""The language data that the tables of evidence depend on, beyond that of `frequencies`."""


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    files = {
        name: content_hash(getattr(settings.ordering, name)) for name in ("classes", "subjectivity")
    }
    Norms.read(settings.ordering)  # Refuses a bad file before any work is done.
    stress = _stress_input(load_language(settings.reading.language))
    outside = {
        "ratings": ratings_of(settings.ordering),
        "stress": stress,
        "review": state_of(study.root),
    }
    return settings.ordering.model_dump(mode="json") | files | outside


def run(job: Job) -> dict[str, Any]:
    """Count the predictor's evidence and fit it, which can start early, and then do the rest."""
    counted, evidence_key = _with_evidence(job)
    job.release_spark()
    predictor = fit_predictor(job.settings, counted, job.advance)
    job = replace(job, study=job.whole_study())
    facts = write_predictor(job, predictor) | {"evidence": evidence_key}
    del predictor
    release_unused()
    facts["joint"] = write_joint_models(job)
    if job.study.has_table("ana"):
        facts["bracketing"] = _write_bracketing(job)
    _write_missing_tables(job)
    return facts


def _with_evidence(job: Job) -> tuple[StudyFolder, str]:
    """Write the tables that only the predictor reads. Return the study with them, and their key.

    Counting them takes a pass over the stored corpus. So they are copied from the published results
    of this stage if those have the same key, as after a review or a change of settings.
    """
    study, published = job.study, StudyFolder(job.study.root, Manifest.read(job.study.root))
    language = study.language.model_dump_json(include=_EVIDENCE_DATA, exclude_defaults=True)
    key = digest(study.stage("frequencies").fingerprint, VERSIONS["ordering"], language)
    if published.has("ordering") and published.facts("ordering").get("evidence") == key:
        parts = {name: published.parts(name) for name in EVIDENCE_TABLES}
        if not job.afresh and all(part.exists() for files in parts.values() for part in files):
            for name, files in parts.items():
                for file in files:
                    (job.output.parts_folder(name) / file.name).write_bytes(file.read_bytes())
                job.output.keep_parts(name, [file.name for file in files])
            return study.with_unfinished("ordering", job.output), key
    partitions, advance = job.settings.spark.partitions, lambda share: job.advance(0.1 * share)
    return count_evidence(job.cluster(), study, job.output, partitions, advance), key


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
