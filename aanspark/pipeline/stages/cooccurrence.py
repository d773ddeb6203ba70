"""The `cooccurrence` stage: choose the vocabulary, and count its items with their context words."""

from dataclasses import asdict
from typing import Any

import numpy as np

from aanspark.base.errors import RunError
from aanspark.counting.cooccurrence import count_cooccurrences
from aanspark.counting.frequencies import Wanted
from aanspark.counting.vocabulary.choosing import choose
from aanspark.pipeline.job import Job
from aanspark.replication.benchmarks import check_language, wanted_items
from aanspark.settings import Settings
from aanspark.space.limits import check_limits
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import shards


def inputs(settings: Settings, study: StudyFolder) -> dict[str, Any]:
    """Besides the settings, return the words and ANs for which the benchmarks need vectors."""
    check_language(settings)
    words, ans = wanted_items(settings.evaluation)
    counting = settings.counting
    choices = {
        "vocabulary": settings.vocabulary,
        "evidence": counting.evidence,
        "window": counting.window,
    }
    return choices | {"stack": settings.stack, "words": sorted(words), "ans": sorted(ans)}


def run(job: Job) -> dict[str, Any]:
    wanted = set(job.inputs["words"]), set(job.inputs["ans"])
    choice = choose(
        job.study, job.settings.vocabulary, job.settings.stack, job.inputs["evidence"], *wanted
    )
    if "space" in job.planned:
        # Refuse a space that would be too large now, before the long count.
        core = choice.items["role"].to_pylist().count("core")
        check_limits(job.settings.space, len(choice.items), core, len(choice.contexts))
    parts = count_cooccurrences(
        job.cluster(),
        shards(job.study),
        Wanted(job.study.language, job.settings.counted_patterns),
        choice.items,
        choice.contexts,
        job.output.parts_folder("cooccurrence"),
        job.settings.spark.partitions,
        job.advance,
        job.settings.counting.window,
    )
    # This pass and that of `frequencies` have each counted every item, so they must agree.
    if not np.array_equal(np.concatenate([p.occurrences for p in parts]), choice.items["count"]):
        raise RunError(
            f"{job.study.root}: the stored corpus does not agree with its frequency tables. "
            "Run again with --redo tokenize."
        )
    job.output.keep_parts("cooccurrence", [part.name for part in parts])

    names = choice.items["item"].to_pylist()
    examples = [row | {"item": names[row["id"]]} for part in parts for row in part.examples]
    job.output.write_table("vocabulary", choice.items)
    job.output.write_table("examples", examples)
    job.output.write_table("contexts", choice.contexts)
    job.output.write_table("filters", choice.filters)
    job.output.write_table("dropped", choice.dropped)
    job.output.write_table("growth", choice.growth)
    job.output.write_table("graded_triples", choice.graded)
    return {
        "thresholds": asdict(choice.thresholds),
        "cells": sum(part.cells for part in parts),
        "graded_unit": choice.graded_unit,
    }
