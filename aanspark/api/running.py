"""Run a study from Python."""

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
    metadata: PathName | None = None,
    until: str | None = None,
    redo: str | None = None,
    force: bool = False,
    spark: "SparkSession | None" = None,
) -> Study:
    """Run the study on a corpus, as the command `aanspark run` does, and return it.

    A rerun skips the stages that have finished, unless their input or settings have changed.

    Args:
        corpus: A file, folder, glob or URI, or a list of them. By default the settings name it.
        out: The study's folder, which must be new, empty or a study.
        config: A settings file or the name of a built-in one, such as `demo`. A list of them is
            applied in order.
        settings: Values that override `config`, with dotted keys as for `--set`.
        exclude: A glob, or a list of them, for files of the corpus that are to be left out.
        metadata: A CSV or TSV file whose columns become fields of the documents. It is joined on
            its column `file` or `filename`, or on a field that the documents have.
        until: The stage after which to stop, such as `frequencies`. By default all stages run.
        redo: A finished stage to run again, together with the stages that need it.
        force: Whether the run may remove finished results, or replace them by those of another
            corpus, another language or a smaller sample.
        spark: A SparkSession, which is used as it is and left running. Without one, Spark is
            started and stopped here.

    Raises:
        InputError: If the corpus, the settings or `out` cannot be used.

    >>> counted = run("my-corpus", out="my-counts", until="frequencies")  # doctest: +SKIP
    >>> counted.phrase("big old house").count  # doctest: +SKIP
    7
    """
    changes = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in (settings or {}).items()
    }
    if corpus is not None:
        changes["corpora"] = [{"path": path} for path in _as_paths(corpus)]
    if metadata is not None:
        changes["metadata.table"] = os.fspath(metadata)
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
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]
