"""The Spark jobs that put documents together, find the copies among them, and number the rest.

A document may lie in several runs, shards and tasks. It is described by the shard in which it
opens, which the driver tells what the later runs add to it.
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
from aanspark.base.spark.exchange import by_bucket, packed, part_name, repeated, spread, unpacked
from aanspark.corpus.sharding import Extent, Run
from aanspark.study import metadata
from aanspark.study.output import StageOutput, write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import STRETCHES, read_file, shard_file

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_BUCKET_DOCUMENTS = 2_000_000
_ROW_GROUP = 50_000


@dataclass(frozen=True)
class PlacedRun:
    """A run, and where it stands in the corpus."""

    run: Run
    file: str
    lines_before: int
    folder: str = ""
    first_place: int = 0
    """How many documents open before it, empty ones and copies included."""
    rest: Extent = Extent()  # noqa: RUF009
    """What the later runs hold of its last document."""
    first_number: int = 0
    continues: int = -1
    """The number of the document that it starts within, or -1 if that is not counted."""


class _Task(NamedTuple):
    root: Location
    runs: list[PlacedRun]
    """Those of one shard, in its order."""

    @property
    def shard(self) -> str:
        return self.runs[0].run.shard


class _Survey(NamedTuple):
    part: str
    kept: list[int]
    """For each run, how many of the documents that it opens are counted."""
    keeps_last: list[bool]
    fields: metadata.Usage
    totals: Counter[str]
    longest: int


def number_documents(
    cluster: "Cluster",
    root: Location,
    runs: list[PlacedRun],
    skip_copies: bool,
    output: StageOutput,
    advance: Advance,
) -> dict[str, Any]:
    """Write `documents`, `copies` and `document_starts`. `runs` are in corpus order."""
    runs = _placed(runs)
    tasks, copies = _tasks(root, runs), output.parts_folder("copies")
    buckets = max(min(cluster.cores, len(tasks)), runs[-1].first_place // _BUCKET_DOCUMENTS)
    surveys: list[_Survey] = cluster.run(
        list(enumerate(tasks)) if skip_copies else [(0, None)],
        partial(_hash_documents, buckets),
        (buckets, _later_copies),
        (len(tasks), partial(_survey, cluster.broadcast(tasks), copies)),
        advance=lambda share: advance(share / 2),
    )
    output.keep_parts("copies", [survey.part for survey in surveys])
    used = sum((survey.fields for survey in surveys), metadata.Usage())
    columns = metadata.columns_for(used, TABLES["documents"].schema.names)
    folders = output.parts_folder("documents"), output.parts_folder("document_starts")
    tasks = _tasks(root, _numbered(runs, tasks, surveys))
    work = [(at, task, copies / surveys[at].part) for at, task in enumerate(tasks)]
    parts = cluster.map(partial(_write, columns, *folders), work, lambda s: advance((1 + s) / 2))
    for place, name in enumerate(("documents", "document_starts")):
        output.keep_parts(name, [names[place] for names in parts])
    totals = sum((survey.totals for survey in surveys), Counter[str]())
    facts = {name: totals[name] for name in ("tokens", "sentences", "documents", "copies")}
    return facts | {
        "longest_document": max(survey.longest for survey in surveys),
        "fields": [column.name for column in columns],
    }


def _placed(runs: list[PlacedRun]) -> list[PlacedRun]:
    folders = _folders({placed.file for placed in runs})
    place, rest, found = sum(placed.run.openings for placed in runs), Extent(), []
    for placed in reversed(runs):
        place -= placed.run.openings
        found.append(replace(placed, folder=folders[placed.file], first_place=place, rest=rest))
        rest = placed.run.head if placed.run.openings else placed.run.head.then(rest)
    return found[::-1]


def _folders(files: set[str]) -> dict[str, str]:
    """Each file's folder, from below the one that all share. That one goes by its own name."""
    parents = {file: posixpath.dirname(file).split("/") for file in files}
    shared = len(posixpath.commonprefix(list(parents.values())))
    return {file: "/".join(names[shared:] or names[-1:]) for file, names in parents.items()}


def _tasks(root: Location, runs: list[PlacedRun]) -> list[_Task]:
    shards: dict[str, list[PlacedRun]] = {}
    for placed in runs:
        shards.setdefault(placed.run.shard, []).append(placed)
    return [_Task(root, sorted(own, key=lambda p: p.run.number)) for own in shards.values()]


def _numbered(runs: list[PlacedRun], tasks: list[_Task], surveys: list[_Survey]) -> list[PlacedRun]:
    of_shard = {task.shard: survey for task, survey in zip(tasks, surveys, strict=True)}
    number, last, found = 0, -1, []
    for placed in runs:
        found.append(replace(placed, first_number=number, continues=last))
        survey = of_shard[placed.run.shard]
        number += survey.kept[placed.run.number]
        if placed.run.openings:
            last = number - 1 if survey.keeps_last[placed.run.number] else -1
    return found


def _opened(task: _Task, *, with_fields: bool = True) -> pa.Table:
    """A row for each document that opens in the shard, with all that the corpus has of it."""
    names = ["run", "opens", "start", "line", "tokens", "sentences", "digest"]
    rows = read_file(shard_file(task.root, STRETCHES, task.shard), names + ["fields"] * with_fields)
    run, opens = rows["run"].to_numpy(), rows["opens"].to_numpy()
    firsts = np.flatnonzero(opens | (np.diff(run, prepend=-1) != 0))
    sizes = {name: np.add.reduceat(rows[name].to_numpy(), firsts) for name in names[4:6]}
    maps = rows["digest"].combine_chunks().flatten().to_numpy().reshape(-1, 4)
    maps = digests.joined(maps, np.append(firsts, len(rows)))[opens[firsts]]
    sizes = {name: values[opens[firsts]] for name, values in sizes.items()}
    rows, run, whole = rows.filter(opens), run[opens], np.ones(opens.sum(), bool)
    ends = np.cumsum([placed.run.openings for placed in task.runs])
    for placed, end in zip(task.runs, ends, strict=True):
        if placed.run.openings and placed.rest != Extent():
            sizes["tokens"][end - 1] += placed.rest.tokens
            sizes["sentences"][end - 1] += placed.rest.sentences
            maps[end - 1] = digests.then(maps[end - 1], placed.rest.digest)
            whole[end - 1] = False
    shift = np.array([p.first_place + p.run.openings for p in task.runs]) - ends
    columns = {name: rows[name] for name in ["run", "start"] + ["fields"] * with_fields}
    return pa.table(columns | sizes | {
        "place": np.arange(len(rows)) + shift[run],
        "file": pa.array([placed.file for placed in task.runs]).take(run),
        "line": rows["line"].to_numpy() + np.array([p.lines_before for p in task.runs])[run],
        "high": maps[:, 1],
        "low": maps[:, 3],
        "whole": whole,
    })  # fmt: skip


def _hash_documents(buckets: int, item: tuple[int, _Task | None]) -> Iterator[tuple[int, bytes]]:
    number, task = item
    if task:
        rows = _opened(task, with_fields=False).select(["high", "low", "place", "file", "line"])
        rows = rows.append_column("task", pa.repeat(number, len(rows)))
        yield from spread(rows.filter(rows["high"].to_numpy() != 0), buckets)


def _later_copies(_bucket: int, blobs: list[bytes]) -> Iterator[tuple[int, bytes]]:
    if blobs:
        copies, originals = repeated(unpacked(blobs), "place")
        columns = {"place": copies["place"]}
        columns |= {f"original_{name}": originals[name] for name in ("file", "line")}
        for task, own in by_bucket(pa.table(columns), copies["task"].to_numpy()):
            yield task, packed(own)


def _counted(rows: pa.Table, copies: pa.Table) -> np.ndarray:
    return (rows["tokens"].to_numpy() > 0) & ~np.isin(rows["place"], copies["place"])


def _survey(tasks: Any, folder: Location, number: int, blobs: list[bytes]) -> Iterator[_Survey]:
    task, schema = tasks.value[number], TABLES["copies"].schema
    rows, copies = _opened(task), schema.empty_table()
    if blobs:
        copies = unpacked(blobs).sort_by("place")
        described = rows.take(pc.index_in(copies["place"], rows["place"].combine_chunks()))
        for column in ("file", "line", "tokens", "fields"):
            copies = copies.append_column(column, described[column])
        copies = copies.select(schema.names).cast(schema)
    name, counted = part_name(number), _counted(rows, copies)
    write_parquet(folder / name, copies)
    ends = np.cumsum([placed.run.openings for placed in task.runs])
    kept = rows.filter(counted)
    totals = Counter({key: int(kept[key].to_numpy().sum()) for key in ("tokens", "sentences")})
    yield _Survey(
        name,
        np.bincount(kept["run"].to_numpy(), minlength=len(task.runs)).tolist(),
        np.append(False, counted)[ends].tolist(),
        metadata.usage(kept["fields"].combine_chunks()),
        totals + Counter(documents=len(kept), copies=len(copies)),
        int(kept["tokens"].to_numpy().max(initial=0)),
    )


def _write(
    columns: list[metadata.FieldColumn],
    documents: Location,
    starts: Location,
    item: tuple[int, _Task, Location],
) -> tuple[str, str]:
    number, task, copies = item
    rows = _opened(task)
    counted, run = _counted(rows, read_file(copies, ["place"])), rows["run"].to_numpy()
    sizes = np.bincount(run[counted], minlength=len(task.runs))
    shift = np.array([placed.first_number for placed in task.runs]) - np.cumsum(sizes) + sizes
    numbers = np.where(counted, np.cumsum(counted) - 1 + shift[run], -1)

    folders = pa.array([placed.folder for placed in task.runs]).take(run)
    kept = (
        rows.append_column("document", [numbers]).append_column("folder", folders).filter(counted)
    )
    own = {name: kept[name] for name in TABLES["documents"].schema.names}
    table = pa.table(own | metadata.filled(columns, kept["fields"].combine_chunks()))
    names = part_name(number), f"{task.shard}.{part_name(number)}"
    write_parquet(documents / names[0], table, row_group_size=_ROW_GROUP)

    heads = [placed for placed in task.runs if placed.run.head.sentences]
    filled = rows["sentences"].to_numpy() > 0
    # A document whose sentences all lie in later runs starts at no row of this one.
    filled &= (
        rows["start"].to_numpy() < np.array([p.run.start + p.run.sentences for p in task.runs])[run]
    )
    numbers = np.array([*(placed.continues for placed in heads), *numbers[filled]], np.int64)
    found = {
        "shard": pa.repeat(task.shard, len(numbers)),
        "start": np.array(
            [*(p.run.start for p in heads), *rows["start"].to_numpy()[filled]], np.int64
        ),
        "document": pa.array(numbers, mask=numbers < 0),
        "whole": np.append(np.zeros(len(heads), bool), rows["whole"].to_numpy()[filled]),
    }
    write_parquet(starts / names[1], pa.table(found).sort_by("start"))
    return names
