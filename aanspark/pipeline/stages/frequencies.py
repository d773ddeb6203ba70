"""The `frequencies` stage: count the words and phrases in the shards, and record their uses."""

from typing import Any

from aanspark.base.errors import InputError, RunError
from aanspark.counting.duplicates import find_duplicates
from aanspark.counting.frequencies import LISTED_BY_SHARD, Wanted, count_frequencies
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
    counting = settings.counting.model_dump(include={"skip_duplicates", "distinct_sentences"})
    shared = dict.fromkeys([settings.stack.name, *settings.modelled_patterns])
    return {"patterns": settings.counted_patterns, "shares": list(shared), **counting}


def run(job: Job) -> dict[str, Any]:
    """Find the duplicate sentences, count everything, and check the total against `tokenize`."""
    corpus, folder = shards(job.study), job.output.parts_folder("duplicates")
    repeats = find_duplicates(job.cluster(), corpus, folder, lambda share: job.advance(share / 4))
    job.output.keep_parts("duplicates", [part.name for part in repeats])
    skip = job.settings.counting.skip_duplicates
    corpus = with_duplicates(corpus, [folder / part.name for part in repeats], skip)
    wanted = Wanted(job.study.language, job.settings.counted_patterns)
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
        table_parts = [part for part in parts if part.table == name]
        job.output.keep_parts(name, [part.name for part in table_parts])
        distinct[name] = sum(part.rows for part in table_parts)
        occurrences[name] = sum(part.total for part in table_parts)
    tokenized = job.study.facts("tokenize")
    duplicate_sentences = sum(part.sentences for part in repeats)
    unrepeated_tokens = tokenized["tokens"] - sum(part.tokens for part in repeats)
    if occurrences["words"] != (unrepeated_tokens if skip else tokenized["tokens"]):
        raise RunError(
            f"{job.study.root}: {tokenized['tokens']:,} tokens were stored and "
            f"{occurrences['words']:,} counted, so the stored corpus is damaged. "
            "Run again with --redo tokenize."
        )
    counted = job.study.with_unfinished("frequencies", job.output)
    write_shares(counted, job.inputs["shares"], job.output)
    return {
        "tokens": occurrences["words"],
        "sentences": tokenized["sentences"] - (duplicate_sentences if skip else 0),
        "duplicate_sentences": duplicate_sentences,
        "unrepeated_tokens": unrepeated_tokens,
        "distinct": distinct,
        "occurrences": occurrences,
    }
