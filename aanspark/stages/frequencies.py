"""Shards to the frequencies of words and phrases."""

from dataclasses import replace
from typing import Any

from aanspark.counting.duplicates import find_duplicates
from aanspark.counting.frequencies import COUNTED, count_frequencies
from aanspark.errors import RunError
from aanspark.settings import Settings
from aanspark.stages.stage import Job
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import Shard, shards


def inputs(settings: Settings, study: StudyFolder) -> Any:
    return settings.counting


def run(job: Job) -> dict[str, Any]:
    corpus, duplicates = shards(job.study), None
    if job.settings.counting.skip_duplicates:
        corpus, duplicates = _without_duplicates(job, corpus)
    folders = {name: job.output.parts_folder(name) for name in COUNTED}
    partitions = job.settings.spark.partitions
    parts = count_frequencies(job.cluster(), corpus, folders, partitions, job.advance)
    distinct, occurrences = {}, {}
    for name in COUNTED:
        own = [part for part in parts if part.table == name]
        job.output.keep_parts(name, [part.name for part in own])
        distinct[name] = sum(part.rows for part in own)
        occurrences[name] = sum(part.total for part in own)
    read = job.study.facts("tokenize")
    if not duplicates and occurrences["words"] != read["tokens"]:
        raise RunError(
            f"{job.study.root}: {read['tokens']:,} tokens were stored and {occurrences['words']:,} "
            "counted, so the stored corpus is damaged. Run again with --redo tokenize."
        )
    return {
        "tokens": occurrences["words"],
        "sentences": read["sentences"] - (duplicates or 0),
        "duplicate_sentences": duplicates,
        "distinct": distinct,
        "occurrences": occurrences,
    }


def _without_duplicates(job: Job, corpus: list[Shard]) -> tuple[list[Shard], int]:
    folder = job.output.parts_folder("duplicates")
    names, sizes = zip(*find_duplicates(job.cluster(), corpus, folder, job.advance), strict=True)
    job.output.keep_parts("duplicates", list(names))
    pairs = zip(corpus, names, strict=True)
    return [replace(shard, duplicates=folder / name) for shard, name in pairs], sum(sizes)
