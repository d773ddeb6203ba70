"""Read a study folder: find its files, read its tables, and run queries on them."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from string import Formatter
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.failures import raise_if_refused
from aanspark.base.files.storage import Location, Where
from aanspark.language.schema import Language
from aanspark.settings import Settings
from aanspark.study import migrations
from aanspark.study.languages import kept_language
from aanspark.study.manifest import MANIFEST, FinishedStage, Manifest
from aanspark.study.output import StageOutput
from aanspark.study.schemas import TABLES
from aanspark.study.sql import Query, quoted_name


@contextmanager
def reading(file: Location) -> Iterator[None]:
    """Turn a failure to read this file of a study, inside the block, into advice that names it."""
    try:
        yield
    except (pa.ArrowInvalid, BadZipFile, OSError) as error:
        raise_if_refused(error, file)
        raise InputError(
            f"{file}: cannot read this part of the study ({str(error).strip()}). If it is damaged, "
            "delete it and run `aanspark run` on the study again."
        ) from None


@contextmanager
def opened(file: Location) -> Iterator[pa.NativeFile]:
    """Open a file of a study for reading, with the error handling of `reading`."""
    with reading(file), file.open() as stream:
        yield stream


@dataclass(frozen=True)
class StudyFolder:
    """The finished stages of a study. Nothing that is half-written can be reached from here.

    Use `StudyFolder.open` to get one. `table` reads a table, and `query` runs SQL on the tables.
    Both present the tables of an old study with today's columns: see `migrations`.
    """

    root: Location
    manifest: Manifest
    waiting: dict[str, Location] = field(default_factory=dict)
    """During a run, the work folder of each stage that has finished but is not yet published."""
    watched: bool = False
    """Whether a run may change the folder while it is being read."""
    _latest: dict[bytes, Manifest] = field(default_factory=dict, repr=False, compare=False)
    _schemas: dict[str, pa.Schema] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def open(cls, where: Where) -> "StudyFolder":
        """Open the study in this folder, and watch it for reruns. Only its manifest is read."""
        root = Location.of(where)
        return cls(root, Manifest.read(root), watched=True)

    # Noticing a rerun.

    def current(self) -> "StudyFolder":
        """Return the study with any stages that have been added since it was opened.

        Raise an `InputError` if a stage that it had has been replaced or removed.
        """
        if not self.watched:
            return self
        try:
            manifest_bytes = (self.root / MANIFEST).latest().read_bytes()
        except FileNotFoundError:
            raise self._changed() from None
        if (latest := self._latest.get(manifest_bytes)) is None:
            latest = Manifest.read(self.root)
            for name, stage in self.manifest.stages.items():
                if name not in latest.stages or latest.stages[name].identity != stage.identity:
                    raise self._changed()
            self._latest.clear()
            self._latest[manifest_bytes] = latest
        has_grown = len(latest.stages) > len(self.manifest.stages)
        return StudyFolder(self.root, latest, watched=True) if has_grown else self

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Raise an `InputError` at the end of the block if the study has been rerun.

        Put this around any reading of the study's files. A run takes a stage out of the manifest
        before it touches the stage's files. So what was read is sound if the stage is still in the
        manifest afterwards.
        """
        try:
            yield
        except Exception:
            self.current()  # If the study was rerun, report that as the real cause.
            raise
        self.current()

    def _changed(self) -> InputError:
        return InputError(
            f"{self.root} has been rerun, moved or removed since it was opened. Open it again with "
            "`aanspark.open_study`, or repeat the command."
        )

    # What the study has, and where its files are.

    def own_files(self) -> list[Location | str]:
        """Return the files that no export may replace: the study's, and all that it was made from.

        Those of the corpus are given as the paths or addresses that the study has on record.
        """
        outputs = [name for stage in self.manifest.stages.values() for name in stage.outputs]
        folders = [self.root / name for name in ("gold", "review")]
        tables = [f for folder in folders for f in folder.children() if f.name.endswith(".parquet")]
        archives = [folder / "files" for folder in folders]
        stored = [self.root / name for name in (MANIFEST, "corpus", *outputs)]
        return [*tables, *archives, *stored, *self.corpus_files(), *self.settings.outside_files()]

    def corpus_files(self) -> list[str]:
        """Return the path of each file that was read, even if none of its text was kept."""
        tables = filter(self.has_table, ["sources", "malformed", "foreign"])
        paths = (self.table(name, ["source"])["source"].unique().to_pylist() for name in tables)
        return list(dict.fromkeys(chain.from_iterable(paths)))

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.manifest.settings)

    @property
    def language(self) -> Language:
        """The study's language, with the tagger that the study was made with."""
        folder = self.waiting.get("tokenize", self.root)
        with reading(folder / "models"):
            return kept_language(self.settings.reading.language, folder, self.manifest)

    def with_unfinished(self, stage: str, output: StageOutput) -> "StudyFolder":
        """Return the study with the tables that a running stage has written so far."""
        written = FinishedStage(fingerprint="", seconds=0, outputs=dict(output.outputs), facts={})
        manifest = self.manifest.model_copy(
            update={"stages": self.manifest.stages | {stage: written}}
        )
        return StudyFolder(self.root, manifest, self.waiting | {stage: output.folder})

    def by_pairs(self) -> list["StudyFolder"]:
        """Return views of the study whose tables `occurrences` each have some of the pairs.

        A view has all uses of its pairs of modifiers, in both orders, where a comparative or
        superlative is a word of its own. So a statistic on pairs can be worked out view by view, in
        memory that does not grow with the corpus. An old study is its own only view.
        """
        if not migrations.records_stacks(self.stored_columns("occurrences")):
            return [self]
        stage, views = self.stage("frequencies"), []
        for part in self.parts("occurrences"):
            outputs = stage.outputs | {"occurrences.parquet": [part.name]}
            stages = self.manifest.stages | {
                "frequencies": stage.model_copy(update={"outputs": outputs})
            }
            views.append(
                replace(self, manifest=self.manifest.model_copy(update={"stages": stages}))
            )
        return views

    def has(self, stage: str) -> bool:
        """Return whether this stage has finished."""
        return stage in self.manifest.stages

    @property
    def tables(self) -> list[str]:
        """The names of the study's tables: the declared ones, then those of the user's patterns."""
        files = {file for stage in self.manifest.stages.values() for file in stage.outputs}
        names = dict.fromkeys([*TABLES, *self.manifest.settings.get("patterns", ())])
        return [name for name in names if f"{name}.parquet" in files]

    def has_table(self, name: str) -> bool:
        return name in self.tables

    def schema(self, name: str) -> pa.Schema:
        """Return the columns with which a table is read.

        Those of `documents` and of a user's pattern differ from study to study, and so are taken
        from the stored file.
        """
        if name in TABLES and name != "documents":
            return TABLES[name].schema
        return self._stored_schema(name)

    def stored_columns(self, name: str) -> list[str]:
        """Return the columns that a table has on disk, where an old study may lack some."""
        return self._stored_schema(name).names

    def _stored_schema(self, name: str) -> pa.Schema:
        if name not in self._schemas:
            with opened(self.parts(name)[0]) as stream:
                self._schemas[name] = pq.ParquetFile(stream).schema_arrow
        return self._schemas[name]

    def stage(self, name: str) -> FinishedStage:
        """Return the manifest's record of a stage. Raise an `InputError` if it has not finished."""
        if not self.has(name):
            raise InputError(
                f"{self.root}: the stage {name} has not finished. "
                "Run `aanspark run` on this folder again, without --until."
            )
        return self.manifest.stages[name]

    def facts(self, stage: str) -> dict[str, Any]:
        """Return the figures that a finished stage recorded about its work."""
        return self.stage(stage).facts

    def require(self, table: str) -> None:
        """Raise an `InputError` with a remedy unless the study has this table."""
        self.parts(table)

    def has_corpus(self) -> bool:
        """Return whether the tokenized corpus is at hand. A study may be passed on without it."""
        stored = {file.name for file in (self.root / "corpus/tokens").children()}
        shards = self.table("sources", ["shard"])["shard"].unique().to_pylist()
        return all(f"{shard}.parquet" in stored for shard in shards)

    def how_to_rerun(self) -> str:
        """Return advice on how to add what the study lacks, as the end of a sentence."""
        paths = shlex.join(corpus.path for corpus in self.settings.corpora[:3])
        more = " ..." if len(self.settings.corpora) > 3 else ""
        command = f"aanspark run {paths}{more} --out {shlex.quote(str(self.root))}"
        return f"`{command}`, with the options that you gave then, adds it"

    def file(self, stage: str, name: str) -> Location:
        """Return where an output of a finished stage is. Raise an `InputError` if there is none."""
        if name not in self.stage(stage).outputs:
            why = migrations.why_missing(name)
            raise InputError(f"{self.root} has no {name}: {why}; {self.how_to_rerun()}.")
        return self.waiting.get(stage, self.root) / name

    def parts(self, name: str) -> list[Location]:
        """Return the Parquet files of a table, in order."""
        # A table that is not declared belongs to a user's pattern, which `frequencies` counts.
        stage = TABLES[name].stage if name in TABLES else "frequencies"
        file_name = f"{name}.parquet"
        # An earlier version may have written the table in another stage.
        writers = (
            s for s, finished in self.manifest.stages.items() if file_name in finished.outputs
        )
        stage = next(writers, stage)
        file = self.file(stage, file_name)
        parts = self.stage(stage).outputs[file_name]
        return [file] if parts is None else [file / part for part in parts]

    # Reading and querying tables.

    def row_groups(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Yield a table piece by piece, in order. Use this if it may not fit in memory."""
        with self.unchanged():
            for group in self._row_groups(name, columns):
                self.current()
                yield group

    def _row_groups(self, name: str, columns: list[str] | None) -> Iterator[pa.Table]:
        """Yield a table's row groups. If it lacks some of today's columns, SQL supplies them."""
        if self.stored_columns(name) != self.schema(name).names:
            selected = ", ".join(map(quoted_name, columns)) if columns else "*"
            for rows in filter(len, self.query_in_batches(f"select {selected} from {{{name}}}")):
                yield rows.cast(pa.schema(map(self.schema(name).field, rows.column_names)))
            return
        for part in self.parts(name):
            with opened(part) as stream:
                file = pq.ParquetFile(stream)
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group, columns)

    def table(self, name: str, columns: list[str] | None = None, where: Any = None) -> pa.Table:
        """Return a table, or the rows of it for which the Arrow expression `where` holds."""
        schema = self.schema(name)
        with self.unchanged():
            groups = self._row_groups(name, columns if where is None else None)
            pieces = [rows if where is None else rows.filter(where) for rows in groups]
        rows = pa.concat_tables(pieces) if pieces else pa.Table.from_batches([], schema)
        return rows.select(columns or schema.names)

    def query(self, sql: str, **values: Any) -> pa.Table:
        """Run SQL on the study's tables, and return the result.

        A name in braces stands for one of the `values`, or else for the table of that name. A value
        is a string, a whole number, a collection of those or an Arrow table. Always pass a user's
        text as a value.

            study.query("select count from {words} where lemma in {lemmas}", lemmas=["red", "old"])
        """
        return pa.concat_tables(self.query_in_batches(sql, **values))

    def query_in_batches(self, sql: str, **values: Any) -> Iterator[pa.Table]:
        """Do what `query` does, but yield the result piece by piece. The first has no rows."""
        query = Query()
        sql_of_name: dict[str, str] = {}
        file_names = []
        with self.unchanged():
            for name in {slot for _, slot, _, _ in Formatter().parse(sql) if slot}:
                if name in values:
                    sql_of_name[name] = query.value(values[name])
                else:
                    sql_of_name[name] = self._table_as_sql(name, query)
                    file_names.append(f"{name}.parquet")
            with reading(self.root / " or ".join(sorted(file_names))):
                yield from query.batches(sql, sql_of_name)

    def rows_with(self, table: str, keys: Collection[tuple[str, ...]]) -> dict[tuple, dict]:
        """Return, by key, the rows of a table whose first columns hold one of these keys."""
        if not keys:
            return {}
        names = self.schema(table).names[: len(next(iter(keys)))]
        values = {f"values_{place}": {key[place] for key in keys} for place in range(len(names))}
        # SQL tests each column by itself, which lets it skip row groups. Whole keys are then
        # matched among the few rows that are left.
        tests = (f"{quoted_name(name)} in {{{v}}}" for name, v in zip(names, values, strict=True))
        candidates = self.query(f"select * from {{{table}}} where {' and '.join(tests)}", **values)
        by_key = {tuple(row[name] for name in names): row for row in candidates.to_pylist()}
        return {key: by_key[key] for key in keys if key in by_key}

    def documents(self, numbers: Collection[int]) -> pa.Table:
        """Return the rows of these documents, with their metadata.

        Only the parts that hold them are read, since a corpus may have tens of millions of
        documents.
        """
        sql = """
            select * from {documents}
            where document between {lowest} and {highest} and document in {numbers}
        """
        bounds = {"lowest": min(numbers, default=0), "highest": max(numbers, default=0)}
        return self.query(sql, numbers=numbers, **bounds)

    def _table_as_sql(self, name: str, query: Query) -> str:
        """Return SQL that stands for a table, with today's columns."""
        if not self.has_table(name) and (stand_in := migrations.stand_in(name, self.root, query)):
            return stand_in
        rows = query.files(self.parts(name))
        stored, schema = self.stored_columns(name), self.schema(name)
        if stored == schema.names:
            return rows
        return migrations.with_todays_columns(name, rows, stored, schema)
