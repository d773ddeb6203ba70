"""The `report` stage: one offline HTML page about the whole study."""

from typing import Any

from aanspark.report.page import render
from aanspark.settings import Settings
from aanspark.stages.stage import Job
from aanspark.study.folder import StudyFolder


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude={"spark"})


def run(job: Job) -> dict[str, Any]:
    page = render("aanspark.report", "report.html", kept=job.study.facts("analysis")["kept"])
    job.output.file("report.html").write_bytes(page.encode())
    return {}
