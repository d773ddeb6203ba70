"""The `frequencies` stage: count the words and phrases in the shards, and record their uses."""

from collections.abc import Callable
from functools import partial
from typing import Any

from aanspark.base.errors import InputError, RunError
from aanspark.base.files.storage import Location
from aanspark.base.spark.exchange import part_name
from aanspark.counting.duplicates import find_duplicates
from aanspark.counting.frequencies import Wanted, count_frequencies
from aanspark.counting.merging import FrequencyPart
from aanspark.counting.occurrence_parts import USES, write_part
from aanspark.counting.stacks.evidence import gather_evidence
from aanspark.counting.stacks.verdicts import StackRules
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.settings.patterns import STUDIED
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.study.shards import shards, with_duplicates
from aanspark.variation.flexibility.share_tables import PartVotes, ShareWriter
from aanspark.variation.reviewing.corrections import apply_verdicts
from aanspark.variation.reviewing.ledger import judged_uses


def inputs(settings: Settings, study: StudyFolder) -> Any:
    for name in settings.patterns.keys() & TABLES.keys() - STUDIED.keys():
        raise InputError(
            f"The study has a table {name} already, so give your pattern another name."
        )
    counting = settings.counting.model_dump(include={"skip_duplicates", "distinct_sentences"})
    return {"patterns": settings.counted_patterns, "shares": shared_patterns(settings), **counting}


def shared_patterns(settings: Settings) -> list[str]:
    """Return the patterns for which the shares of either order are fitted."""
    return list(dict.fromkeys([settings.stack.name, *settings.modelled_patterns]))


def run(job: Job) -> dict[str, Any]:
    """Find the duplicate sentences, count everything, and check the total against `tokenize`."""
    corpus, folder = shards(job.study), job.output.parts_folder("duplicates")
    repeats = find_duplicates(job.cluster(), corpus, folder, lambda share: job.advance(share / 10))
    job.output.keep_parts("duplicates", [part.name for part in repeats])
    skip = job.settings.counting.skip_duplicates
    corpus = with_duplicates(corpus, [folder / part.name for part in repeats], skip)
    wanted = Wanted(job.study.language, job.settings.counted_patterns)
    folders = {name: job.output.parts_folder(name) for name in [*wanted.schemas, "forms", USES]}
    parts = count_frequencies(
        job.cluster(),
        corpus,
        wanted,
        folders,
        job.settings.spark.partitions,
        lambda share: job.advance(0.1 + 0.6 * share),
    )
    distinct, occurrences = {}, {}

    def keep(name: str, parts: list[FrequencyPart]) -> None:
        table_parts = [part for part in parts if part.table == name]
        job.output.keep_parts(name, [part.name for part in table_parts])
        distinct[name] = sum(part.rows for part in table_parts)
        occurrences[name] = sum(part.total for part in table_parts)

    for name in wanted.schemas:
        keep(name, parts)
    uses = [folders[USES] / part.name for part in parts if part.table == USES]
    keep("occurrences", _write_uses(job, wanted, uses, occurrences["words"]))
    keep("forms", parts)
    tokenized = job.study.facts("tokenize")
    duplicate_sentences = sum(part.sentences for part in repeats)
    unrepeated_tokens = tokenized["tokens"] - sum(part.tokens for part in repeats)
    if occurrences["words"] != (unrepeated_tokens if skip else tokenized["tokens"]):
        raise RunError(
            f"{job.study.root}: {tokenized['tokens']:,} tokens were stored and "
            f"{occurrences['words']:,} counted, so the stored corpus is damaged. "
            "Run again with --redo tokenize."
        )
    review = None
    if judged_uses(job.study.root):
        counted = job.study.with_unfinished("frequencies", job.output)
        review = apply_verdicts(counted, job.output, job.inputs["shares"], partial(_on_spark, job))
    return {
        "review": review,
        "tokens": occurrences["words"],
        "sentences": tokenized["sentences"] - (duplicate_sentences if skip else 0),
        "duplicate_sentences": duplicate_sentences,
        "unrepeated_tokens": unrepeated_tokens,
        "distinct": distinct,
        "occurrences": occurrences,
    }


def _write_uses(
    job: Job, wanted: Wanted, files: list[Location], tokens: int
) -> list[FrequencyPart]:
    """Write `occurrences` from the files of uses that were set aside, and then the shares."""
    sums = job.study.with_unfinished("frequencies", job.output)
    evidence = gather_evidence(sums, wanted.language, tokens)
    rules = StackRules(evidence, list(wanted.recorded), job.settings.reading.arcs)
    shares = ShareWriter(job.study, job.output, job.inputs["shares"])
    task = partial(
        _write_part_and_count_votes, wanted, rules, job.output.parts_folder("occurrences"), shares
    )
    results = job.cluster().map(task, list(enumerate(files)), lambda s: job.advance(0.7 + 0.25 * s))
    shares.write([votes for _, votes in results], partial(_on_spark, job))
    return [part for part, _ in results]


def _on_spark(job: Job, work: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    return job.cluster().map(work, items, lambda share: job.advance(0.95 + 0.05 * share))


def _write_part_and_count_votes(
    wanted: Wanted,
    rules: StackRules,
    folder: Location,
    shares: ShareWriter,
    task: tuple[int, Location],
) -> tuple[FrequencyPart, PartVotes]:
    bucket, uses = task
    name = part_name(bucket)
    rows = write_part(uses, wanted.recorded, rules, folder / name)
    return FrequencyPart("occurrences", name, rows, rows), shares.count_votes(name)
