"""Running the stages that a plan finds out of date, and publishing what they write."""

import time
import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python
from threadpoolctl import threadpool_limits

from aanspark.base.codehash import needed_by
from aanspark.base.files.addresses import shown
from aanspark.base.kernels.ahead import compiling_ahead
from aanspark.base.memory import release_unused
from aanspark.base.progress import Advance, bar, say, say_done
from aanspark.base.spark.lazy import Spark
from aanspark.pipeline.background import Background
from aanspark.pipeline.job import Job
from aanspark.pipeline.stages import HEAD_STARTS, ON_SPARK, STAGES, stage_module
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import FinishedStage
from aanspark.study.shards import remove_unused_shards
from aanspark.study.writer import StudyWriter


@dataclass(frozen=True)
class Plan:
    inputs: Any
    fingerprint: str


def run_stages(
    writer: StudyWriter,
    settings: Settings,
    plans: dict[str, Plan],
    names: list[str],
    forced: set[str],
    done: list[str],
    spark: Spark,
) -> None:
    """Those of `names` that are not `done`. The `forced` take up nothing from earlier attempts."""
    resolved = _without_credentials(settings.model_dump(mode="json"))
    outdated = writer.manifest.stages.keys() - done
    wanted = [name for name in names if name not in done]
    wanted = [n for n in wanted if n in forced or not writer.can_resume(n, plans[n].fingerprint)]

    background = Background()

    def attempt(name: str, study: StudyFolder, advance: Advance) -> FinishedStage:
        plan, start = plans[name], f"{name}.begin"
        begun = partial(background.result, start, advance) if start in background else None
        with writer.output(name, plan.fingerprint) as output:
            work = settings, plan.inputs, study, output, advance, spark.cluster
            return _run_stage(name, plan, Job(*work, name in forced, names, begun))

    def in_its_turn(name: str) -> FinishedStage:
        study = writer.view(resolved, done)
        for later in wanted[wanted.index(name) + 1 :]:
            if set(STAGES[later]) <= set(done):
                background.start(later, partial(attempt, later, study))
            elif HEAD_STARTS.get(later) in done:
                begin = partial(stage_module(later).begin, settings, study)
                background.start(f"{later}.begin", begin)
        with bar(name) as advance:
            if name in background:
                return background.result(name, advance)
            return attempt(name, study, advance)

    is_starting = not set(ON_SPARK).isdisjoint(wanted) and spark.start()
    with (
        compiling_ahead(_code_of(wanted if is_starting else [], plans)),
        threadpool_limits(1),  # See `aanspark.base.threads`.
        background,
    ):
        for name in names:
            if name in wanted:
                writer.finish(name, finished := in_its_turn(name))
                say_done(name, finished.seconds)
            else:
                if name not in done:
                    writer.resume(name, plans[name].fingerprint)
                say(f"{name:<14} is up to date")
            done.append(name)
            # Finished results make way only when all that replaces them is finished too.
            if not outdated:
                writer.publish(resolved, outdated)
            if name == ON_SPARK[-1]:
                spark.stop()
    writer.publish(resolved, outdated)
    writer.tidy()
    remove_unused_shards(StudyFolder(writer.root, writer.manifest))


def _code_of(stages: list[str], plans: dict[str, Plan]) -> set[str]:
    """The modules that these stages will run."""
    unused = tuple(plans["tokenize"].inputs.unused_code) if "tokenize" in stages else ()
    needed = {module for name in stages for module in needed_by(stage_module(name).__name__)}
    return {module for module in needed if not module.startswith(unused)}


def _run_stage(name: str, plan: Plan, job: Job) -> FinishedStage:
    started = time.monotonic()
    facts = stage_module(name).run(job)
    release_unused()
    return FinishedStage(
        fingerprint=plan.fingerprint,
        attempt=uuid.uuid4().hex,
        seconds=round(time.monotonic() - started, 3),
        outputs=job.output.outputs,
        facts=_without_credentials(to_jsonable_python(facts, inf_nan_mode="null")),
    )


def _without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_credentials(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_credentials(inner) for inner in value]
    return shown(value) if isinstance(value, str) else value
