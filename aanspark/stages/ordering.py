"""The `ordering` stage: train the predictor of adjective order."""

from typing import Any

from aanspark.settings import Settings
from aanspark.stages.stage import Job
from aanspark.study.folder import StudyFolder


def inputs(settings: Settings, study: StudyFolder) -> Any:
    return settings.ordering


def run(job: Job) -> dict[str, Any]:
    return {"reason": "The predictor is not built yet."}
