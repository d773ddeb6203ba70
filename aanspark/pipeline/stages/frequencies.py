"""Shards to the frequencies of words and phrases."""

from typing import Any

from aanspark.base.errors import InputError, RunError
from aanspark.counting.duplicates import find_duplicates
from aanspark.counting.frequencies import LISTED_BY_SHARD, Wanted, count_frequencies
from aanspark.language.loading import load_language
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.settings.patterns import STUDIED
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.shards import shards, with_duplicates
from aanspark.variation.flexibility.share_tables import write_shares


def inputs(settings: Settings, study: StudyFolder) -> Any:
    for name in settings.patterns.keys() & TABLES.keys() - STUDIED.keys():
        raise InputError(
            f"The study has a table {name} already, so give your pattern another name."
        )
    wanted = Wanted(load_language(settings.reading.language), settings.counted_patterns)
    counting = settings.counting.model_dump(include={"skip_duplicates", "distinct_sentences"})
    shared = dict.fromkeys([settings.stack.name, *settings.modelled_patterns])
    return {"wanted": wanted, "shares": list(shared), **counting}


def run(job: Job) -> dict[str, Any]:
    corpus, folder = shards(job.study), job.output.parts_folder("duplicates")
    repeats = find_duplicates(job.cluster(), corpus, folder, lambda share: job.advance(share / 4))
    job.output.keep_parts("duplicates", [part.name for part in repeats])
    skip = job.settings.counting.skip_duplicates
    corpus = with_duplicates(corpus, [folder / part.name for part in repeats], skip)
    wanted = job.inputs["wanted"]
    folders = {name: job.output.parts_folder(name) for name in [*wanted.schemas, *LISTED_BY_SHARD]}
    partitions = job.settings.spark.partitions
    parts = count_frequencies(
        job.cluster(),
        corpus,
        wanted,
        folders,
        partitions,
        lambda share: job.advance((1 + 3 * share) / 4),
    )
    distinct, occurrences = {}, {}
    for name in folders:
        own = [part for part in parts if part.table == name]
        job.output.keep_parts(name, [part.name for part in own])
        distinct[name] = sum(part.rows for part in own)
        occurrences[name] = sum(part.total for part in own)
    read = job.study.facts("tokenize")
    repeated, once = (
        sum(p.sentences for p in repeats),
        read["tokens"] - sum(p.tokens for p in repeats),
    )
    if occurrences["words"] != (once if skip else read["tokens"]):
        raise RunError(
            f"{job.study.root}: {read['tokens']:,} tokens were stored and {occurrences['words']:,} "
            "counted, so the stored corpus is damaged. Run again with --redo tokenize."
        )
    counted = job.study.with_unfinished("frequencies", job.output)
    write_shares(counted, job.inputs["shares"], job.output)
    return {
        "tokens": occurrences["words"],
        "sentences": read["sentences"] - repeated * skip,
        "duplicate_sentences": repeated,
        "unrepeated_tokens": once,
        "distinct": distinct,
        "occurrences": occurrences,
    }
