"""The `report` stage: one offline HTML page about the whole study."""

import hashlib
from typing import Any

from aanspark.pipeline.job import Job
from aanspark.replication.gold import files
from aanspark.replication.gold.standard import summary
from aanspark.report.study.page import report_page
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.variation.reviewing.ledger import state_of


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    """The page shows every setting that bears on the results, and a summary of any ratings."""
    ratings = files.place(study.root, "ratings")
    return {
        "settings": settings.model_dump(mode="json", exclude={"spark"}),
        "ratings": hashlib.sha256(ratings.read_bytes()).hexdigest() if ratings.exists() else None,
        "review": state_of(study.root),
    }


def run(job: Job) -> dict[str, Any]:
    page = report_page(job.study, summary(job.study)).encode()
    job.output.file("report.html").write_bytes(page)
    return {"bytes": len(page)}
