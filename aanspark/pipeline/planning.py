"""Find out which stages of a study are out of date, and have them run."""

import hashlib
import json
import os
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location, Where
from aanspark.base.spark.lazy import Spark
from aanspark.base.threads import each
from aanspark.pipeline.losses import refuse_losses
from aanspark.pipeline.runner import Plan, run_stages, without_metadata
from aanspark.pipeline.stages import READ_METADATA, STAGES, frequencies, stage_module
from aanspark.pipeline.versions import VERSIONS, language_data
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import StudyWriter, existing_manifest, writing
from aanspark.variation.reviewing.corrections import apply_verdicts
from aanspark.variation.reviewing.ledger import state_of

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster


def run_study(
    settings: Settings,
    out: str | os.PathLike[str],
    *,
    until: str | None = None,
    redo: str | None = None,
    force: bool = False,
    cluster: "Cluster | None" = None,
) -> StudyFolder:
    """Bring the study in the folder `out` up to date with the settings and the corpus.

    The run stops after the stage `until`. The stage `redo` and those built on it are run even if
    they are up to date. Unless `force` is true, a run that would leave the folder with less than it
    has is refused. A `cluster` is used instead of starting Spark.
    """
    until, redo = _stage_name(until, "--until"), _stage_name(redo, "--redo")
    root = Location.of(out)
    before = StudyFolder(root, existing_manifest(root))
    names = list(STAGES)[: list(STAGES).index(until) + 1] if until else list(STAGES)
    # Later stages that the folder has are planned too, to see whether they still hold.
    stored = before.manifest.stages | before.manifest.arriving
    planned = [name for name in STAGES if name in names or name in stored]
    with Spark(settings.spark.master, cluster) as spark:
        plans, forced = _plan(settings, before, planned, {}), _built_on(redo)
        with writing(root) as writer:
            done = _still_valid(writer, plans, names, forced)
            if not force:
                listing = plans["tokenize"].inputs
                refuse_losses(StudyFolder(root, writer.manifest), settings, listing, names, done)
            if "frequencies" in done:
                _catch_up_with_review(writer)
            run_stages(writer, settings, plans, names, forced, done, spark)
    return StudyFolder(root, writer.manifest, watched=True)


def refresh(out: Where, *stages: str) -> StudyFolder:
    """Bring these stages and those built on them up to date, with the study's own settings.

    A stage that the study has not reached is left out. The other stages are taken as they stand,
    so neither the corpus nor Spark is needed.
    """
    root = StudyFolder.open(out).root
    with writing(root) as writer, Spark(None) as spark:
        _catch_up_with_review(writer)
        study, wanted = StudyFolder(root, writer.manifest), set().union(*map(_built_on, stages))
        names = [name for name in STAGES if name in wanted and study.has(name)]
        stored = writer.manifest.stages
        trusted = {n: Plan(None, stored[n].fingerprint) for n in stored if n not in names}
        plans = _plan(study.settings, study, names, trusted)
        done = _still_valid(writer, plans, names, set())
        run_stages(writer, study.settings, plans, names, set(), done, spark)
    return StudyFolder(root, writer.manifest, watched=True)


def _catch_up_with_review(writer: StudyWriter) -> None:
    """Correct the tables of the stage `frequencies`, if the verdicts have changed since it ran."""
    study = StudyFolder(writer.root, writer.manifest)
    applied = study.facts("frequencies").get("review") or {}
    if applied.get("state") != state_of(study.root):
        with writer.output("frequencies", study.stage("frequencies").fingerprint) as output:
            patterns = frequencies.shared_patterns(study.settings)
            facts = apply_verdicts(study, output, patterns, each)
        writer.amend("frequencies", output, {"review": facts})


def _stage_name(given: str | None, option: str) -> str | None:
    if given is not None and given.lower() not in STAGES:
        raise InputError(
            f"{option} {given}: there is no such stage. Use one of: {', '.join(STAGES)}."
        )
    return given and given.lower()


def _built_on(stage: str | None) -> set[str]:
    """Return a stage and all the stages that depend on it, directly or not."""
    stages: set[str] = set()
    for name, needs in STAGES.items():
        if name == stage or stages.intersection(needs):
            stages.add(name)
    return stages


def _plan(
    settings: Settings, study: StudyFolder, names: list[str], trusted: dict[str, Plan]
) -> dict[str, Plan]:
    """Work out the inputs and the fingerprint of each named stage, and add them to `trusted`."""
    plans = dict(trusted)
    inputs = {name: stage_module(name).inputs(settings, study) for name in names}
    language = inputs["tokenize"].language if "tokenize" in inputs else study.language
    for name in names:
        earlier = [without_metadata(plans[need].fingerprint) for need in STAGES[name]]
        if name in READ_METADATA:
            earlier.append(plans["tokenize"].fingerprint)
        stage_inputs = to_jsonable_python(inputs[name])
        metadata = stage_inputs.pop("metadata") if name == "tokenize" else None
        fingerprint = _hash(
            [name, VERSIONS[name], language_data(name, language), stage_inputs, earlier]
        )
        if metadata:
            fingerprint = f"{_hash([fingerprint, metadata])[:16]}-{fingerprint}"
        plans[name] = Plan(inputs[name], fingerprint)
    return plans


def _hash(covered: list[object]) -> str:
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()


def _still_valid(
    writer: StudyWriter, plans: dict[str, Plan], names: list[str], forced: set[str]
) -> list[str]:
    """Return the finished stages that a run of the stages `names` can leave as they are."""
    reusable = plans.keys() - forced
    for name in names:
        if writer.has_lost_files(name):
            reusable -= _built_on(name)
    return [
        name
        for name, stage in writer.manifest.stages.items()
        if name in reusable and stage.fingerprint == plans[name].fingerprint
    ]
