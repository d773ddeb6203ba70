"""The contract between the runner and a stage. Each stage module has these two functions.

`inputs(settings, study)` returns every setting and outside file that the stage reads, as values
that pydantic can turn into JSON. The stage is redone when they change. It is called before any work
starts, so it is also the place to refuse a bad file. Language data is declared in `versions`.

`run(job)` does the work, writes to `job.output`, and returns facts to be stored in the manifest.

A stage in `HEAD_STARTS` may be started before all the stages that it builds on have finished. It
calls `job.whole_study` when it needs them.
"""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from aanspark.base.files.storage import Location
from aanspark.base.files.text import read_small
from aanspark.base.progress import Advance
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster


@dataclass(frozen=True)
class Job:
    """Everything that a stage is given to do its work."""

    settings: Settings
    inputs: Any
    """What the stage's `inputs` returned."""
    study: StudyFolder
    """The study, with the results of the stages before this one."""
    output: StageOutput
    advance: Advance
    cluster: Callable[[], "Cluster"]
    """A function that returns the cluster, starting Spark if necessary."""
    release_spark: Callable[[], None]
    """Call this to say that the stage needs Spark no more, long before the stage ends."""
    whole_study: Callable[[], StudyFolder]
    """A function that waits for all the stages that this one builds on, and returns the study."""
    afresh: bool = False
    """Whether to ignore the work of earlier attempts, as `--redo` asks."""
    planned: Collection[str] = ()
    """The names of all the stages that this run is to finish."""


def content_hash(path: str | None) -> str | None:
    """Return a hash of a small outside file, to stand for the file among a stage's inputs."""
    return None if path is None else hashlib.sha256(read_small(Location.of(path))).hexdigest()
