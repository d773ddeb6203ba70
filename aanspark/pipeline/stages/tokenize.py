"""The `tokenize` stage: read the corpus files into shards of tagged sentences."""

import hashlib
import json
import shutil
from collections import Counter
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, SkipValidation

from aanspark.base.errors import InputError
from aanspark.base.files.addresses import shown
from aanspark.base.files.storage import Location
from aanspark.base.progress import say
from aanspark.base.wording import counted
from aanspark.corpus.keys import MANY_FILES, probed, unprobed_keys
from aanspark.corpus.language_checks import check_starts, check_tagged, check_whole
from aanspark.corpus.listing import Listing, check_unchanged, list_files
from aanspark.corpus.metadata_table.joining import JOINED_TABLES, join
from aanspark.corpus.metadata_table.reading import read_text
from aanspark.corpus.numbering import PlacedSegment, number_documents
from aanspark.corpus.searching import identity
from aanspark.corpus.source import EMPTY, Remarks
from aanspark.corpus.tokenizing import earlier_results, tokenize
from aanspark.language.loading import is_built_in
from aanspark.language.schema import Language
from aanspark.pipeline.job import Job
from aanspark.pipeline.versions import VERSIONS
from aanspark.settings import Settings
from aanspark.study.folder import StudyFolder, opened
from aanspark.study.languages import keep_language, language_of_run

_MOST_NAMED_FILES = 20


class Inputs(BaseModel):
    """The corpus as it was listed. The fields marked `exclude` stay out of the fingerprint."""

    keys: list[str]
    """The key of each file: see `aanspark.corpus.keys`."""
    skip_copies: bool
    own_language: str | None
    own_tagger: str | None
    """A user's language and a hash of their tagger, which this stage copies into the study. A
    change to them renews the copies, but files are read again only if their keys change too."""
    metadata: str | None
    """A hash of the table of metadata and of how it is joined. If nothing else has changed,
    `rejoin` is called in place of `run`, and the stages that read no metadata stay as they are."""
    metadata_text: str | None = Field(exclude=True)
    files: SkipValidation[list[Any]] = Field(exclude=True)
    language: SkipValidation[Language] = Field(exclude=True)
    sources: SkipValidation[dict[str, Any] | None] = Field(exclude=True)
    """The probed files by key, or None if there are so many that Spark will probe them."""
    left_out: list[tuple[str, str]] = Field(exclude=True)

    @property
    def unused_code(self) -> list[str]:
        """The packages whose kernels need not be compiled ahead for this corpus."""
        if not self.sources:
            return []
        if all(source.is_raw for source in self.sources.values()):
            return ["aanspark.corpus.formats"]
        if not any(source.is_raw for source in self.sources.values()):
            return ["aanspark.corpus.tagger"]
        return []


def inputs(settings: Settings, study: StudyFolder) -> Inputs:
    """List the files, say which are left out, and refuse a corpus that cannot be read."""
    if not settings.corpora:
        raise InputError(
            "No corpus is named. Give a file, folder, glob or URI, or list [[corpora]] in the "
            "settings file."
        )
    table = settings.metadata.table
    how_joined = settings.metadata.model_dump(exclude={"table", "encoding"})
    text = read_text(Location.of(table), settings.metadata.encoding) if table else None
    listing = list_files(settings.corpora, settings.reading.exclude)
    if table:
        listing = _without_table(listing, Location.of(table))
    for path, reason in listing.left_out[:_MOST_NAMED_FILES]:
        say(f"Left out {path}: {reason}")
    if len(listing.left_out) > _MOST_NAMED_FILES:
        more = len(listing.left_out) - _MOST_NAMED_FILES
        say(f"Left out {more:,} more files; manifest.json lists them.")
    for glob in listing.unused:
        say(f"--exclude {glob} matches nothing.")
    language = language_of_run(settings.reading, study.root, study.manifest)
    files, reading, sources = listing.files, settings.reading, None
    if len(files) <= MANY_FILES:
        sources = probed(files, reading, language, VERSIONS["tokenize"])
        keys = list(sources)
        if all(source.format == EMPTY for source in sources.values()):
            raise InputError(_why_empty(settings, 0))
    else:
        keys = unprobed_keys(files, reading, language, VERSIONS["tokenize"])
    own_language = language.model_dump_json(exclude={"code"}, exclude_defaults=True)
    return Inputs(
        keys=keys,
        skip_copies=settings.counting.skip_copies,
        own_language=None if is_built_in(language) else own_language,
        own_tagger=language.tagger_stamp if language.tagger_file else None,
        metadata=text and hashlib.sha256(json.dumps([how_joined, text]).encode()).hexdigest(),
        metadata_text=text,
        files=files,
        language=language,
        sources=sources,
        left_out=listing.left_out,
    )


def _without_table(listing: Listing, table: Location) -> Listing:
    """Leave the table of metadata out of the corpus, if it lies among the texts."""
    namesakes = [file.location for file in listing.files if file.location.name == table.name]
    paths = [str(place) for place in namesakes if identity(place) == identity(table)]
    files = [file for file in listing.files if str(file.location) not in paths] if paths else []
    if not files:
        return listing
    left_out = [*listing.left_out, *((path, "the table of metadata") for path in paths)]
    return replace(listing, files=files, left_out=left_out)


def run(job: Job) -> dict[str, Any]:
    """Read the pieces of files that no earlier run has read, then number the documents."""
    language, reading = job.inputs.language, job.settings.reading
    sources = job.inputs.sources or probed(
        job.inputs.files, reading, language, VERSIONS["tokenize"], job.cluster()
    )
    root, partitions = job.study.root, job.settings.spark.partitions
    earlier = [] if job.afresh else earlier_results(sources, root)
    if not earlier:
        check_starts([*sources.values()])
    check_tagged([*sources.values()])
    results = tokenize(
        job.cluster(), sources, root, earlier, partitions, lambda share: job.advance(0.97 * share)
    )
    segments, source_rows, malformed, foreign = [], [], [], []
    remarks, tagged_tokens = Remarks(), 0
    lines_by_file: Counter[str] = Counter()
    # A piece counts lines from its own start, so add the lines of the file's earlier pieces.
    for result in results:
        source, lines_before = sources[result.piece.key], lines_by_file[result.piece.key]
        path = str(source.file.location)
        segments += [PlacedSegment(segment, path, lines_before) for segment in result.segments]
        origin = {"source": path, "format": source.format, "lines_before": lines_before}
        source_rows += [dict(segment) | origin for segment in result.segments if segment.sentences]
        malformed += [
            {"source": path, "line": lines_before + line, "reason": reason}
            for line, reason in result.malformed
        ]
        foreign += [
            {"source": path, "line": lines_before + line, "whole": is_document}
            for line, is_document in sorted(result.remarks.foreign)
        ]
        remarks.add(result.remarks)
        tagged_tokens += 0 if source.is_raw else sum(segment.tokens for segment in result.segments)
        lines_by_file[result.piece.key] += result.lines
    check_unchanged([source.file for source in sources.values()])
    check_whole(language, remarks.language, tagged_tokens, foreign)
    if not source_rows:
        raise InputError(_why_empty(job.settings, len(malformed)))
    keep_language(language, job.output)
    job.output.write_table("sources", source_rows)
    job.output.write_table("malformed", malformed)
    job.output.write_table("foreign", foreign)
    facts = number_documents(
        job.cluster(), root, segments, job.inputs.skip_copies, job.output,
        lambda share: job.advance(0.97 + 0.03 * share),
    )  # fmt: skip
    if not facts["tokens"]:
        raise InputError(_why_empty(job.settings, len(malformed)))
    documents = sum(is_document for _, is_document in remarks.foreign)
    _say_left_out(facts["copies"], documents, len(foreign) - documents, language.name)
    if text := job.inputs.metadata_text:
        facts = join(text, job.settings.metadata, job.output.folder, facts, job.output)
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


def rejoin(job: Job, published: StudyFolder) -> dict[str, Any]:
    """Write the stage's `published` results again with another table of metadata, or with none.

    This needs neither the corpus nor Spark, and the documents keep their numbers.
    """
    stage = published.stage("tokenize")
    job.output.outputs.update(stage.outputs)
    for name, parts in stage.outputs.items():
        if name not in JOINED_TABLES:
            for path in [name] if parts is None else [f"{name}/{part}" for part in parts]:
                with (
                    opened(published.root / path) as old,
                    (job.output.folder / path).create() as new,
                ):
                    shutil.copyfileobj(old, new)
    text, settings = job.inputs.metadata_text, job.settings.metadata
    facts = stage.facts | {"left_out": job.inputs.left_out}
    return join(text, settings, published.root, facts, job.output)


def _say_left_out(copies: int, documents: int, passages: int, language: str) -> None:
    """Tell the user how many copies, and foreign documents and passages, were left out."""
    if copies:
        what = (
            "1 document that is a copy" if copies == 1 else f"{copies:,} documents that are copies"
        )
        say(f"Left out {what} of an earlier one; the table `copies` lists them.")
    counts = {"document": documents, "passage": passages}
    if foreign := [counted(count, unit) for unit, count in counts.items() if count]:
        say(f"Left out {' and '.join(foreign)} not in {language}; the table `foreign` lists them.")


def _why_empty(settings: Settings, malformed: int) -> str:
    """Return the message for a corpus that gave no sentence."""
    names = ", ".join(shown(corpus.path) for corpus in settings.corpora[:3])
    if malformed:
        return (
            f"{names}: all {malformed:,} records are malformed. Try `aanspark inspect` on a file."
        )
    if settings.reading.sample < 1:
        return f"{names}: the sample holds no sentence. Raise --sample."
    return f"{names}: the corpus is empty. Name files that hold text."
