"""Running a study from Python."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from aanspark.api.study import Study
from aanspark.base.errors import InputError
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

PathName = str | os.PathLike[str]


def run(
    corpus: PathName | Sequence[PathName] | None = None,
    *,
    out: PathName,
    config: PathName | Sequence[PathName] | None = None,
    settings: Mapping[str, Any] | None = None,
    exclude: str | Sequence[str] = (),
    until: str | None = None,
    redo: str | None = None,
    force: bool = False,
    spark: "SparkSession | None" = None,
) -> Study:
    """What `aanspark run` does. `settings` has dotted keys, as `--set` does.

    `config` is a settings file, or a list of them that are applied in order.
    `spark` is used as it is and left running. Without it, Spark is started and stopped here.
    """
    changes = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in (settings or {}).items()
    }
    if corpus is not None:
        changes["corpora"] = [{"path": path} for path in _as_paths(corpus)]
    globs = [exclude] if isinstance(exclude, str) else exclude
    resolved = load_settings(_as_paths(config or []), changes, globs)
    cluster = None
    if spark is not None:
        from aanspark.base.spark.tasks import Cluster

        if not hasattr(spark, "sparkContext"):
            raise InputError(
                "`spark` has no sparkContext. Pass a classic SparkSession: aanspark cannot run "
                "over Spark Connect."
            )
        cluster = Cluster(spark.sparkContext)
    return Study(run_study(resolved, out, until=until, redo=redo, force=force, cluster=cluster))


def _as_paths(paths: PathName | Sequence[PathName]) -> list[str]:
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
