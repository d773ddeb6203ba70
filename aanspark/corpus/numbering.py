"""The Spark jobs that put documents together, find the copies among them, and number the rest.

`sharding` defines shards, segments and stretches. A document may span several segments, shards and
tasks. The shard in which it starts describes it, and the driver tells that shard's task what the
later segments add.

Every document has a *place*, its position in the corpus. Only those that have tokens and are not
copies are *counted*, and get a *number*. The work takes four steps:

1. `_placed` adds up the segments' counts on the driver, which gives the places.
2. `_hash_documents` and `_later_copies` shuffle the documents by digest to find the copies.
   `_survey` lists those, and reports how many documents each segment keeps.
3. `_numbered` adds up these reports on the driver, which gives the numbers.
4. `_write` writes each shard's part of `documents` and `document_starts`.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.files.storage import Location
from aanspark.base.kernels import digests
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import by_bucket, part_name, repeated, spread
from aanspark.corpus.sharding import Extent, Segment
from aanspark.study import metadata
from aanspark.study.output import StageOutput, write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import STRETCHES, read_file, shard_file

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_BUCKET_DOCUMENTS = 2_000_000
_ROW_GROUP = 50_000


@dataclass(frozen=True)
class PlacedSegment:
    """A segment, with its position in its file and in the corpus."""

    segment: Segment
    file: str
    lines_before: int
    """The number of the file's lines before the piece that the segment comes from."""
    folder: str = ""
    first_place: int = 0
    """The number of documents that start before the segment, including empty ones and copies."""
    rest: Extent = Extent()  # noqa: RUF009
    """The part of the segment's last document that lies in later segments."""
    first_number: int = 0
    """The number of counted documents that start before the segment."""
    continues: int = -1
    """The number of the document that the segment starts within, or -1 if that is not counted."""


class _Task(NamedTuple):
    """The work on one shard."""

    root: Location
    segments: list[PlacedSegment]
    """All the segments of the shard, in the shard's order."""

    @property
    def shard(self) -> str:
        return self.segments[0].segment.shard


class _Survey(NamedTuple):
    """A task's report on the counted documents that start in its shard."""

    part: str
    """The name of the task's part of the table `copies`."""
    kept: list[int]
    """For each segment, the number of counted documents that start in it."""
    keeps_last: list[bool]
    """For each segment, whether the last document that starts in it is counted."""
    fields: metadata.Usage
    totals: Counter[str]
    longest: int


def number_documents(
    cluster: "Cluster",
    root: Location,
    segments: list[PlacedSegment],
    skip_copies: bool,
    output: StageOutput,
    advance: Advance,
) -> dict[str, Any]:
    """Write the tables `documents`, `copies` and `document_starts`, and return their totals.

    `segments` must be in corpus order. Unless `skip_copies` is set, no document counts as a copy.
    """
    segments = _placed(segments)
    tasks, copies = _tasks(root, segments), output.parts_folder("copies")
    buckets = max(min(cluster.cores, len(tasks)), segments[-1].first_place // _BUCKET_DOCUMENTS)
    surveys: list[_Survey] = cluster.run(
        list(enumerate(tasks)) if skip_copies else [(0, None)],
        partial(_hash_documents, buckets),
        (buckets, _later_copies),
        (len(tasks), partial(_survey, cluster.broadcast(tasks), copies)),
        advance=lambda share: advance(share / 2),
    )
    output.keep_parts("copies", [survey.part for survey in surveys])
    field_usage = sum((survey.fields for survey in surveys), metadata.Usage())
    columns = metadata.columns_for(field_usage, TABLES["documents"].schema.names)
    folders = output.parts_folder("documents"), output.parts_folder("document_starts")
    tasks = _tasks(root, _numbered(segments, tasks, surveys))
    work = [(index, task, copies / surveys[index].part) for index, task in enumerate(tasks)]
    parts = cluster.map(
        partial(_write, columns, *folders), work, lambda share: advance((1 + share) / 2)
    )
    output.keep_parts("documents", [name for name, _ in parts])
    output.keep_parts("document_starts", [name for _, name in parts])
    totals = sum((survey.totals for survey in surveys), Counter[str]())
    facts = {name: totals[name] for name in ("tokens", "sentences", "documents", "copies")}
    return facts | {
        "longest_document": max(survey.longest for survey in surveys),
        "fields": [column.name for column in columns],
    }


def _placed(segments: list[PlacedSegment]) -> list[PlacedSegment]:
    """Fill in each segment's `folder`, `first_place` and `rest`.

    The loop goes backwards, gathering in `rest` the text that belongs to an earlier document.
    """
    folders = _folders({placed.file for placed in segments})
    place = sum(placed.segment.openings for placed in segments)
    rest = Extent()
    backwards = []
    for placed in reversed(segments):
        segment = placed.segment
        place -= segment.openings
        backwards.append(replace(placed, folder=folders[placed.file], first_place=place, rest=rest))
        rest = segment.head if segment.openings else segment.head.then(rest)
    return backwards[::-1]


def _folders(files: set[str]) -> dict[str, str]:
    """Map each file to its folder, relative to the folder that all the files share.

    A file that lies directly in the shared folder gets that folder's name.
    """
    parents = {file: posixpath.dirname(file).split("/") for file in files}
    shared = len(posixpath.commonprefix(list(parents.values())))
    return {file: "/".join(names[shared:] or names[-1:]) for file, names in parents.items()}


def _tasks(root: Location, segments: list[PlacedSegment]) -> list[_Task]:
    """Group the segments into one task for each shard."""
    shards: dict[str, list[PlacedSegment]] = {}
    for placed in segments:
        shards.setdefault(placed.segment.shard, []).append(placed)
    return [
        _Task(root, sorted(of_shard, key=lambda p: p.segment.number))
        for of_shard in shards.values()
    ]


def _numbered(
    segments: list[PlacedSegment], tasks: list[_Task], surveys: list[_Survey]
) -> list[PlacedSegment]:
    """Fill in each segment's `first_number` and `continues` from the tasks' surveys."""
    survey_of_shard = {task.shard: survey for task, survey in zip(tasks, surveys, strict=True)}
    number, last_number = 0, -1
    numbered = []
    for placed in segments:
        numbered.append(replace(placed, first_number=number, continues=last_number))
        survey = survey_of_shard[placed.segment.shard]
        number += survey.kept[placed.segment.number]
        if placed.segment.openings:
            last_number = number - 1 if survey.keeps_last[placed.segment.number] else -1
    return numbered


def _documents_of(task: _Task, *, with_fields: bool = True) -> pa.Table:
    """Return a row for each document that starts in the shard, in the shard's order.

    `tokens`, `sentences` and the digest (`high`, `low`) cover all of the document, even where it
    goes on in other shards. `whole` says that it lies within one segment, `segment` is the number
    of the segment in which it starts, and `start` is the shard's row of its first sentence.
    """
    copied = ["start", "fields"] if with_fields else ["start"]
    names = ["run", "opens", "line", "tokens", "sentences", "digest", *copied]
    stretches = read_file(shard_file(task.root, STRETCHES, task.shard), names)
    # The stored column `run` has the number of each stretch's segment.
    segment, opens = stretches["run"].to_numpy(), stretches["opens"].to_numpy()

    # Join the stretches into groups. A group begins with each document and with each segment.
    # Those that open no document are the segments' heads, which reach their document as `rest`.
    group_starts = np.flatnonzero(opens | (np.diff(segment, prepend=-1) != 0))
    is_document = opens[group_starts]
    sizes = {
        name: np.add.reduceat(stretches[name].to_numpy(), group_starts)[is_document]
        for name in ("tokens", "sentences")
    }
    stretch_digests = stretches["digest"].combine_chunks().flatten().to_numpy().reshape(-1, 4)
    digest = digests.joined(stretch_digests, np.append(group_starts, len(stretches)))[is_document]
    rows, segment = stretches.filter(opens), segment[opens]

    # Complete the last document of each segment with what the later segments hold of it.
    in_one_segment = np.ones(len(rows), bool)
    openings = np.array([placed.segment.openings for placed in task.segments])
    ends = np.cumsum(openings)
    for placed, last in zip(task.segments, ends - 1, strict=True):
        if placed.segment.openings and placed.rest != Extent():
            sizes["tokens"][last] += placed.rest.tokens
            sizes["sentences"][last] += placed.rest.sentences
            digest[last] = digests.then(digest[last], placed.rest.digest)
            in_one_segment[last] = False

    row_to_place = np.array([placed.first_place for placed in task.segments]) - (ends - openings)
    lines_before = np.array([placed.lines_before for placed in task.segments])
    return pa.table({name: rows[name] for name in copied} | sizes | {
        "segment": segment,
        "place": np.arange(len(rows)) + row_to_place[segment],
        "file": pa.array([placed.file for placed in task.segments]).take(segment),
        "line": rows["line"].to_numpy() + lines_before[segment],
        # A digest is two maps ax + b. The two values of b are the hashes of the text.
        "high": digest[:, 1],
        "low": digest[:, 3],
        "whole": in_one_segment,
    })  # fmt: skip


def _hash_documents(buckets: int, item: tuple[int, _Task | None]) -> Iterator[tuple[int, pa.Table]]:
    """Send a shard's documents to buckets by digest, so that equal texts meet.

    An empty text has the digest 0, and is left out. The task is None if copies are not wanted.
    """
    number, task = item
    if task:
        rows = _documents_of(task, with_fields=False).select(
            ["high", "low", "place", "file", "line"]
        )
        rows = rows.append_column("task", pa.repeat(number, len(rows)))
        yield from spread(rows.filter(rows["high"].to_numpy() != 0), buckets)


def _later_copies(_bucket: int, pieces: list[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    """Find a bucket's documents that repeat an earlier one, and send each back to its own task."""
    if pieces:
        copies, originals = repeated(pa.concat_tables(pieces), "place")
        columns = {"place": copies["place"]}
        columns |= {f"original_{name}": originals[name] for name in ("file", "line")}
        yield from by_bucket(pa.table(columns), copies["task"].to_numpy())


def _counted(rows: pa.Table, copies: pa.Table) -> np.ndarray:
    """Return, for each document, whether it has tokens and is not a copy."""
    return (rows["tokens"].to_numpy() > 0) & ~np.isin(rows["place"], copies["place"])


def _survey(tasks: Any, folder: Location, number: int, pieces: list[pa.Table]) -> Iterator[_Survey]:
    """Write a shard's part of `copies`, and report on the documents that remain.

    `tasks` is a Spark broadcast of all the tasks, and `pieces` are the copies found in this one.
    """
    task, schema = tasks.value[number], TABLES["copies"].schema
    rows, copies = _documents_of(task), schema.empty_table()
    if pieces:
        copies = pa.concat_tables(pieces).sort_by("place")
        described = rows.take(pc.index_in(copies["place"], rows["place"].combine_chunks()))
        for column in ("file", "line", "tokens", "fields"):
            copies = copies.append_column(column, described[column])
        copies = copies.select(schema.names).cast(schema)
    name, counted = part_name(number), _counted(rows, copies)
    write_parquet(folder / name, copies)
    ends = np.cumsum([placed.segment.openings for placed in task.segments])
    kept = rows.filter(counted)
    totals = Counter({key: int(kept[key].to_numpy().sum()) for key in ("tokens", "sentences")})
    yield _Survey(
        name,
        np.bincount(kept["segment"].to_numpy(), minlength=len(task.segments)).tolist(),
        np.append(False, counted)[ends].tolist(),
        metadata.usage(kept["fields"].combine_chunks()),
        totals + Counter(documents=len(kept), copies=len(copies)),
        int(kept["tokens"].to_numpy().max(initial=0)),
    )


def _write(
    columns: list[metadata.FieldColumn],
    documents_folder: Location,
    starts_folder: Location,
    item: tuple[int, _Task, Location],
) -> tuple[str, str]:
    """Write a shard's parts of `documents` and `document_starts`, and return their names."""
    task_number, task, copies_file = item
    rows = _documents_of(task)
    counted, segment = _counted(rows, read_file(copies_file, ["place"])), rows["segment"].to_numpy()

    # Number the counted documents within the shard, then shift each segment to its first number.
    counts = np.bincount(segment[counted], minlength=len(task.segments))
    first_numbers = np.array([placed.first_number for placed in task.segments])
    shift = first_numbers - (np.cumsum(counts) - counts)
    numbers = np.where(counted, np.cumsum(counted) - 1 + shift[segment], -1)

    folders = pa.array([placed.folder for placed in task.segments]).take(segment)
    kept = rows.append_column("document", [numbers]).append_column("folder", folders)
    kept = kept.filter(counted)
    standard = {name: kept[name] for name in TABLES["documents"].schema.names}
    table = pa.table(standard | metadata.filled(columns, kept["fields"].combine_chunks()))
    documents_name, starts_name = part_name(task_number), f"{task.shard}.{part_name(task_number)}"
    write_documents(documents_folder / documents_name, table)
    write_parquet(starts_folder / starts_name, _document_starts(task, rows, numbers))
    return documents_name, starts_name


def write_documents(file: Location, rows: pa.Table) -> None:
    """Write a part of `documents`, in row groups small enough to look a few documents up."""
    write_parquet(file, rows, row_group_size=_ROW_GROUP)


def _document_starts(task: _Task, rows: pa.Table, numbers: np.ndarray) -> pa.Table:
    """Return the rows of the shard at which the document changes, with the new document's number.

    `rows` come from `_documents_of`, and `numbers` has -1 for those that are not counted. A segment
    that begins with further sentences of an earlier document gets a row too.
    """
    starts = rows["start"].to_numpy()
    segment_ends = np.array([p.segment.start + p.segment.sentences for p in task.segments])
    # A document whose sentences all lie in later segments starts at no row of this one.
    starts_here = rows["sentences"].to_numpy() > 0
    starts_here &= starts < segment_ends[rows["segment"].to_numpy()]
    continuing = [placed for placed in task.segments if placed.segment.head.sentences]
    continued_numbers = np.array([placed.continues for placed in continuing], np.int64)
    continued_starts = np.array([placed.segment.start for placed in continuing], np.int64)
    numbers = np.append(continued_numbers, numbers[starts_here])
    columns = {
        "shard": pa.repeat(task.shard, len(numbers)),
        "start": np.append(continued_starts, starts[starts_here]),
        "document": pa.array(numbers, mask=numbers < 0),
        "whole": np.append(np.zeros(len(continuing), bool), rows["whole"].to_numpy()[starts_here]),
    }
    return pa.table(columns).sort_by("start")
