"""Finding out which stages of a study are out of date, and having them run."""

import hashlib
import json
import os
from typing import TYPE_CHECKING

from pydantic_core import to_jsonable_python

from aanspark.base.codehash import digest
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.spark.lazy import Spark
from aanspark.pipeline.losses import refuse_losses
from aanspark.pipeline.runner import Plan, run_stages
from aanspark.pipeline.stages import STAGES, stage_module
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import StudyWriter, existing_manifest, writing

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
    """Bring the study in `out` up to date with the settings and the corpus.

    Without `force`, it refuses to leave the folder with less than it has.
    """
    until, redo = _stage_name(until, "--until"), _stage_name(redo, "--redo")
    root = Location.of(out)
    before = StudyFolder(root, existing_manifest(root))
    names = list(STAGES)[: list(STAGES).index(until) + 1] if until else list(STAGES)
    # Later stages that the folder has are planned too, to see whether they still hold.
    held = before.manifest.stages | before.manifest.arriving
    planned = [name for name in STAGES if name in names or name in held]
    with Spark(settings.spark.master, cluster) as spark:
        plans, forced = _plan(settings, before, planned, {}), _built_on(redo)
        with writing(root) as writer:
            done = _still_valid(writer, plans, names, forced)
            if not force:
                listing = plans["tokenize"].inputs
                refuse_losses(StudyFolder(root, writer.manifest), settings, listing, names, done)
            run_stages(writer, settings, plans, names, forced, done, spark)
    return StudyFolder(root, writer.manifest, watched=True)


def refresh(out: str | os.PathLike[str], stage: str) -> StudyFolder:
    """Bring `stage` and those built on it up to date, with the study's own settings.

    The other stages are taken as they stand, so neither the corpus nor Spark is needed.
    """
    root = StudyFolder.open(out).root
    with writing(root) as writer, Spark(None) as spark:
        study = StudyFolder(root, writer.manifest)
        names = [name for name in STAGES if name in _built_on(stage)]
        trusted = {n: Plan(None, study.stage(n).fingerprint) for n in STAGES if n not in names}
        plans = _plan(study.settings, study, names, trusted)
        done = _still_valid(writer, plans, names, set())
        run_stages(writer, study.settings, plans, names, set(), done, spark)
    return StudyFolder(root, writer.manifest, watched=True)


def _stage_name(given: str | None, option: str) -> str | None:
    if given is not None and given.lower() not in STAGES:
        raise InputError(
            f"{option} {given}: there is no such stage. Use one of: {', '.join(STAGES)}."
        )
    return given and given.lower()


def _built_on(stage: str | None) -> set[str]:
    """A stage and all that need it."""
    found: set[str] = set()
    for name, needs in STAGES.items():
        if name == stage or found.intersection(needs):
            found.add(name)
    return found


def _plan(
    settings: Settings, study: StudyFolder, names: list[str], trusted: dict[str, Plan]
) -> dict[str, Plan]:
    plans = dict(trusted)
    for name in names:
        inputs = stage_module(name).inputs(settings, study)
        earlier = [plans[need].fingerprint for need in STAGES[name]]
        covered = to_jsonable_python([digest(stage_module(name).__name__), name, inputs, earlier])
        fingerprint = hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()
        plans[name] = Plan(inputs, fingerprint)
    return plans


def _still_valid(
    writer: StudyWriter, plans: dict[str, Plan], names: list[str], forced: set[str]
) -> list[str]:
    """The finished stages that a run of `names` leaves as they are."""
    lost = set().union(*(_built_on(name) for name in names if writer.has_lost_files(name)))
    return [
        name
        for name, stage in writer.manifest.stages.items()
        if name in plans.keys() - forced - lost and stage.fingerprint == plans[name].fingerprint
    ]
