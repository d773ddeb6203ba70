"""Corpus files to shards of tagged sentences."""

from collections import Counter
from typing import Any

from pydantic import BaseModel, Field, SkipValidation

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.progress import say
from aanspark.corpus.keys import MANY_FILES, probed, unprobed_keys
from aanspark.corpus.language_checks import check_starts, check_tagged, check_whole
from aanspark.corpus.listing import check_unchanged, list_files
from aanspark.corpus.numbering import PlacedSegment, number_documents
from aanspark.corpus.source import EMPTY, Remarks
from aanspark.corpus.tokenizing import earlier_results, tokenize
from aanspark.language.schema import Language
from aanspark.pipeline.job import Job
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder
from aanspark.study.languages import keep_language, language_of_run

_NAMED = 20


class Inputs(BaseModel):
    keys: list[str]
    """Each stands for a file, and how it is read, in the fingerprint."""
    skip_copies: bool
    files: SkipValidation[list[Any]] = Field(exclude=True)
    language: SkipValidation[Language] = Field(exclude=True)
    sources: SkipValidation[dict[str, Any] | None] = Field(exclude=True)
    """By key. None if there are so many files that Spark is to probe them."""
    left_out: list[tuple[str, str]] = Field(exclude=True)

    @property
    def unused_code(self) -> list[str]:
        """The packages whose kernels this corpus has no need of."""
        kinds = {source.is_raw for source in (self.sources or {}).values()}
        readers = {True: "aanspark.corpus.tagger", False: "aanspark.corpus.formats"}
        return [package for is_raw, package in readers.items() if kinds and is_raw not in kinds]


def inputs(settings: Settings, study: StudyFolder) -> Inputs:
    if not settings.corpora:
        raise InputError(
            "No corpus is named. Give a file, folder, glob or URI, or list [[corpora]] in the "
            "settings file."
        )
    listing = list_files(settings.corpora, settings.reading.exclude)
    for path, reason in listing.left_out[:_NAMED]:
        say(f"Left out {path}: {reason}")
    if len(listing.left_out) > _NAMED:
        say(f"Left out {len(listing.left_out) - _NAMED:,} more files; manifest.json lists them.")
    for glob in listing.unused:
        say(f"--exclude {glob} matches nothing.")
    language = language_of_run(settings.reading, study.root, study.manifest)
    files, reading, sources = listing.files, settings.reading, None
    if len(files) <= MANY_FILES:
        keys = [*(sources := probed(files, reading, language))]
        if all(source.format == EMPTY for source in sources.values()):
            raise InputError(_why_empty(settings, 0))
    else:
        keys = unprobed_keys(files, reading, language)
    return Inputs(
        keys=keys,
        skip_copies=settings.counting.skip_copies,
        files=files,
        language=language,
        sources=sources,
        left_out=listing.left_out,
    )


def run(job: Job) -> dict[str, Any]:
    language, reading = job.inputs.language, job.settings.reading
    sources = job.inputs.sources or probed(job.inputs.files, reading, language, job.cluster())
    root, partitions = job.study.root, job.settings.spark.partitions
    earlier = [] if job.afresh else earlier_results(sources, root)
    if not earlier:
        check_starts([*sources.values()])
    check_tagged([*sources.values()])
    results = tokenize(
        job.cluster(), sources, root, earlier, partitions, lambda share: job.advance(0.97 * share)
    )
    segments, rows, malformed, foreign = [], [], [], []
    remarks, tagged_tokens = Remarks(), 0
    lines: Counter[str] = Counter()
    for result in results:
        source, before = sources[result.piece.key], lines[result.piece.key]
        path = str(source.file.location)
        segments += [PlacedSegment(segment, path, before) for segment in result.segments]
        origin = {"source": path, "format": source.format, "lines_before": before}
        rows += [dict(segment) | origin for segment in result.segments if segment.sentences]
        malformed += [
            {"source": path, "line": before + line, "reason": why} for line, why in result.malformed
        ]
        foreign += [
            {"source": path, "line": before + line, "whole": whole}
            for line, whole in sorted(result.remarks.foreign)
        ]
        remarks.add(result.remarks)
        tagged_tokens += 0 if source.is_raw else sum(segment.tokens for segment in result.segments)
        lines[result.piece.key] += result.lines
    check_unchanged([source.file for source in sources.values()])
    check_whole(language, remarks.language, tagged_tokens, foreign)
    if not rows:
        raise InputError(_why_empty(job.settings, len(malformed)))
    keep_language(language, job.output)
    job.output.write_table("sources", rows)
    job.output.write_table("malformed", malformed)
    job.output.write_table("foreign", foreign)
    facts = number_documents(
        job.cluster(), root, segments, job.inputs.skip_copies, job.output,
        lambda share: job.advance(0.97 + 0.03 * share),
    )  # fmt: skip
    if not facts["tokens"]:
        raise InputError(_why_empty(job.settings, len(malformed)))
    documents = sum(whole for _, whole in remarks.foreign)
    _say_left_out(facts["copies"], documents, len(foreign) - documents, language.name)
    return facts | {
        "foreign": documents,
        "foreign_passages": len(foreign) - documents,
        "cleaned": dict(sorted(remarks.cleaned.items(), key=lambda kind: (-kind[1], kind[0]))),
        "files": len(sources),
        "formats": Counter(source.format for source in sources.values()),
        "tagged_by_us": sum(source.is_raw for source in sources.values()),
        "malformed": len(malformed),
        "left_out": job.inputs.left_out,
    }


def _say_left_out(copies: int, documents: int, passages: int, language: str) -> None:
    if copies:
        some = (
            "1 document that is a copy" if copies == 1 else f"{copies:,} documents that are copies"
        )
        say(f"Left out {some} of an earlier one; the table `copies` lists them.")
    counts = {"document": documents, "passage": passages}
    if some := " and ".join(f"{n:,} {unit}{'s' * (n > 1)}" for unit, n in counts.items() if n):
        say(f"Left out {some} not in {language}; the table `foreign` lists them.")


def _why_empty(settings: Settings, malformed: int) -> str:
    names = ", ".join(shown(corpus.path) for corpus in settings.corpora[:3])
    if malformed:
        return (
            f"{names}: all {malformed:,} records are malformed. Try `aanspark inspect` on a file."
        )
    if settings.reading.sample < 1:
        return f"{names}: the sample holds no sentence. Raise --sample."
    return f"{names}: the corpus is empty. Name files that hold text."
