"""Run the stages that are out of date, and publish what they write."""

import time
import uuid
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python
from threadpoolctl import threadpool_limits

from aanspark.base.files.addresses import shown
from aanspark.base.kernels.ahead import compiling_ahead
from aanspark.base.memory import release_unused
from aanspark.base.progress import Advance, bar, say, say_done
from aanspark.base.spark.lazy import Spark
from aanspark.pipeline.background import Background
from aanspark.pipeline.job import Job
from aanspark.pipeline.stages import HEAD_STARTS, KERNEL_PACKAGES, ON_SPARK, STAGES, stage_module
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import FinishedStage
from aanspark.study.shards import remove_unused_shards
from aanspark.study.writer import StudyWriter


@dataclass(frozen=True)
class Plan:
    """What a stage's `inputs` returned, and the fingerprint for its results."""

    inputs: Any
    fingerprint: str


def without_metadata(fingerprint: str) -> str:
    """Return a fingerprint without the prefix that a table of metadata gives to `tokenize`."""
    return fingerprint.rpartition("-")[2]


def _only_metadata_changed(writer: StudyWriter, plan: Plan) -> bool:
    """Return whether the published `tokenize` is whole, and as planned but for its metadata."""
    published = writer.manifest.stages.get("tokenize")
    return (
        published is not None
        and without_metadata(published.fingerprint) == without_metadata(plan.fingerprint)
        and not writer.has_lost_files("tokenize")
    )


def run_stages(
    writer: StudyWriter,
    settings: Settings,
    plans: dict[str, Plan],
    names: list[str],
    forced: set[str],
    done: list[str],
    spark: Spark,
) -> None:
    """Run those of the stages `names` that are not `done`, and publish their results.

    A stage that an earlier run finished but did not publish is taken over, unless it is `forced`.
    Each stage is appended to `done` as it finishes.
    """
    stored_settings = _without_credentials(settings.model_dump(mode="json"))
    outdated = writer.manifest.stages.keys() - done
    to_run = [name for name in names if name not in done]
    # Later stages refer to the published shards, so a new join must start from those and no others.
    rejoined = {"tokenize"}.intersection(to_run) - forced
    rejoined = {name for name in rejoined if _only_metadata_changed(writer, plans[name])}
    not_resumed = forced | rejoined
    to_run = [
        n for n in to_run if n in not_resumed or not writer.can_resume(n, plans[n].fingerprint)
    ]

    background, spark_users = Background(), set(ON_SPARK).intersection(to_run) - rejoined
    whole_studies: dict[str, Future[StudyFolder]] = {name: Future() for name in to_run}

    def release_spark(name: str) -> None:
        if name in spark_users:
            spark_users.discard(name)
            if not spark_users:
                spark.stop()

    def attempt(name: str, study: StudyFolder, advance: Advance) -> FinishedStage:
        """Run one stage, in whichever thread calls this. Time spent waiting does not count."""
        plan, started = plans[name], time.monotonic()

        def whole_study() -> StudyFolder:
            nonlocal started
            worked = time.monotonic() - started
            result: StudyFolder = background.wait_for(whole_studies[name])
            started = time.monotonic() - worked
            return result

        with writer.output(name, plan.fingerprint) as output:
            job = Job(
                settings,
                plan.inputs,
                study,
                output,
                advance,
                spark.cluster,
                partial(release_spark, name),
                whole_study,
                afresh=name in forced,
                planned=names,
            )
            if name in rejoined:
                facts = stage_module(name).rejoin(job, StudyFolder(writer.root, writer.manifest))
            else:
                facts = stage_module(name).run(job)
        release_spark(name)
        release_unused()
        return FinishedStage(
            fingerprint=plan.fingerprint,
            attempt=uuid.uuid4().hex,
            seconds=round(time.monotonic() - started, 3),
            outputs=output.outputs,
            facts=_without_credentials(to_jsonable_python(facts, inf_nan_mode="null")),
        )

    def in_its_turn(name: str) -> FinishedStage:
        """Start all later work that can already start, then finish this stage."""
        study = writer.view(stored_settings, done)
        for stage in to_run[to_run.index(name) :]:
            if stage != name and name in rejoined:  # Until it is done, the study has no documents.
                break
            is_ready = set(STAGES[stage]) <= set(done)
            if is_ready and not whole_studies[stage].done():
                whole_studies[stage].set_result(study)
            if stage != name and (is_ready or HEAD_STARTS.get(stage) in done):
                background.start(stage, partial(attempt, stage, study))
        with bar(name) as advance:
            if name in background:
                return background.result(name, advance)
            return attempt(name, study, advance)

    # The stage `ordering` starts Spark itself, since on its own it seldom needs it.
    # While Spark starts, the idle cores compile the kernels that these stages will need.
    is_starting = bool(spark_users - {"ordering"}) and spark.start()
    skipped_packages = _unused_packages(to_run, plans)
    with (
        compiling_ahead(skipped_packages) if is_starting else nullcontext(),
        threadpool_limits(1),  # See `aanspark.base.threads`.
        background,
    ):
        for name in names:
            if name in to_run:
                writer.finish(name, finished := in_its_turn(name))
                say_done(name, finished.seconds)
            else:
                if name not in done:
                    writer.resume(name, plans[name].fingerprint)
                say(f"{name:<14} is up to date")
            done.append(name)
            # If this run replaces older results, they stay until all of its stages have finished.
            if not outdated:
                writer.publish(stored_settings, outdated)
    writer.publish(stored_settings, outdated)
    writer.tidy()
    remove_unused_shards(StudyFolder(writer.root, writer.manifest))


def _unused_packages(stages: list[str], plans: dict[str, Plan]) -> list[str]:
    """Return the packages whose kernels a run of these stages will not call."""
    unused = set(KERNEL_PACKAGES.values()) - {KERNEL_PACKAGES.get(name) for name in stages}
    if "tokenize" in stages:
        unused.update(plans["tokenize"].inputs.unused_code)
    return sorted(unused)


def _without_credentials(value: Any) -> Any:
    """Return JSON values with the passwords and keys removed from any addresses in them."""
    if isinstance(value, dict):
        return {key: _without_credentials(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_credentials(inner) for inner in value]
    return shown(value) if isinstance(value, str) else value
