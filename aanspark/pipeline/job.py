"""What a stage is given. Each stage module has these two functions:

`inputs(settings, study)` returns, as values that pydantic can turn into JSON, every setting and
outside file that the stage reads; the stage is redone when they change. It is called before any
work starts, so it is also the place to refuse a bad file.

`run(job)` does the work and returns facts for the manifest.

A stage in `HEAD_STARTS` also has `begin(settings, study, advance)`, which writes nothing.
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
    settings: Settings
    inputs: Any
    """What the stage's `inputs` returned."""
    study: StudyFolder
    """The stages before this one."""
    output: StageOutput
    advance: Advance
    cluster: Callable[[], "Cluster"]
    """Starts Spark on its first call."""
    afresh: bool = False
    """Whether to take up nothing from an earlier attempt."""
    planned: Collection[str] = ()
    """The stages of this run."""
    begun: Callable[[], Any] | None = None
    """Waits for what the stage's `begin` returns, if that was called."""


def content_hash(path: str | None) -> str | None:
    """Stands for a small outside file among a stage's inputs."""
    return None if path is None else hashlib.sha256(read_small(Location.of(path))).hexdigest()
