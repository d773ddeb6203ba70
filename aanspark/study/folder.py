"""Reading a study folder."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.errors import InputError
from aanspark.io.failures import raise_if_refused
from aanspark.io.storage import Location
from aanspark.language.schema import Language
from aanspark.settings import Settings
from aanspark.study.languages import kept_language
from aanspark.study.manifest import MANIFEST, FinishedStage, Manifest
from aanspark.study.migrations import with_todays_columns
from aanspark.study.schemas import TABLES


@contextmanager
def reading(file: Location) -> Iterator[None]:
    """Around the reading of a study's file, to name it if it is missing or damaged."""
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
    with reading(file), file.open() as stream:
        yield stream


@dataclass(frozen=True)
class StudyFolder:
    """The finished stages of a study. Nothing that is half-written can be reached from here."""

    root: Location
    manifest: Manifest
    waiting: dict[str, Location] = field(default_factory=dict)
    """During a run, the folders of finished stages that are not in place yet."""
    watched: bool = False
    """Whether a run may change the folder while it is being read."""
    _latest: dict[bytes, Manifest] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def open(cls, where: str | os.PathLike[str]) -> "StudyFolder":
        root = Location.of(where)
        return cls(root, Manifest.read(root), watched=True)

    def current(self) -> "StudyFolder":
        """The study with any stages that have been added since. Raises if one was replaced."""
        if not self.watched:
            return self
        try:
            record = (self.root / MANIFEST).latest().read_bytes()
        except FileNotFoundError:
            raise self._changed() from None
        if (now := self._latest.get(record)) is None:
            now = Manifest.read(self.root)
            for name, stage in self.manifest.stages.items():
                if name not in now.stages or now.stages[name].identity != stage.identity:
                    raise self._changed()
            self._latest.clear()
            self._latest[record] = now
        grown = len(now.stages) > len(self.manifest.stages)
        return StudyFolder(self.root, now, watched=True) if grown else self

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Around any reading of its files. A run takes a stage out of the manifest before it
        touches the stage's files, so what was read is sound if the stage is still there after."""
        try:
            yield
        except Exception:
            self.current()  # A rerun is then the real cause.
            raise
        self.current()

    def _changed(self) -> InputError:
        return InputError(
            f"{self.root} has been rerun, moved or removed since it was opened. Open it again with "
            "`aanspark.open_study`, or repeat the command."
        )

    def own_files(self) -> list[Location]:
        """The files and folders that the study consists of, which no export may replace."""
        outputs = [name for stage in self.manifest.stages.values() for name in stage.outputs]
        ratings = [f for f in (self.root / "gold").children() if f.name.endswith(".parquet")]
        return ratings + [self.root / name for name in (MANIFEST, "corpus", "gold/files", *outputs)]

    @property
    def settings(self) -> Settings:
        return Settings.model_validate(self.manifest.settings)

    @property
    def language(self) -> Language:
        """With the tagger that it was made with."""
        folder = self.waiting.get("tokenize", self.root)
        with reading(folder / "models"):
            return kept_language(self.settings.reading.language, folder, self.manifest)

    def has(self, stage: str) -> bool:
        return stage in self.manifest.stages

    @property
    def tables(self) -> list[str]:
        """Ours that it has, and then those of the user's patterns."""
        files = {file for stage in self.manifest.stages.values() for file in stage.outputs}
        names = dict.fromkeys([*TABLES, *self.manifest.settings.get("patterns", ())])
        return [name for name in names if f"{name}.parquet" in files]

    def has_table(self, name: str) -> bool:
        """A study made by an earlier version may lack a table of a finished stage."""
        return name in self.tables

    def schema(self, name: str) -> pa.Schema:
        """The columns of `documents` and of a user's pattern differ from study to study."""
        if name in TABLES and name != "documents":
            return TABLES[name].schema
        with opened(self.parts(name)[0]) as stream:
            return pq.ParquetFile(stream).schema_arrow

    def stage(self, name: str) -> FinishedStage:
        if not self.has(name):
            raise InputError(
                f"{self.root}: the stage {name} has not finished. "
                "Run `aanspark run` on this folder again, without --until."
            )
        return self.manifest.stages[name]

    def facts(self, stage: str) -> dict[str, Any]:
        return self.stage(stage).facts

    def how_to_rerun(self) -> str:
        paths = shlex.join(corpus.path for corpus in self.settings.corpora[:3])
        more = " ..." * (len(self.settings.corpora) > 3)
        command = f"aanspark run {paths}{more} --out {shlex.quote(str(self.root))}"
        return f"`{command}`, with the options that you gave then, adds it"

    def file(self, stage: str, name: str) -> Location:
        """One output of a finished stage."""
        if name not in self.stage(stage).outputs:
            raise InputError(
                f"{self.root} has no {name}: its settings did not ask for one, or an earlier "
                f"aanspark made it. For the latter, {self.how_to_rerun()}."
            )
        return self.waiting.get(stage, self.root) / name

    def parts(self, name: str) -> list[Location]:
        """The Parquet files of a table, in order."""
        stage = TABLES[name].stage if name in TABLES else "frequencies"  # A pattern's.
        file_name = f"{name}.parquet"
        file = self.file(stage, file_name)
        parts = self.stage(stage).outputs[file_name]
        return [file] if parts is None else [file / part for part in parts]

    def row_groups(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """A table piece by piece, in order, for one that may not fit in memory."""
        with self.unchanged():
            for group in self._row_groups(name, columns):
                self.current()
                yield group

    def _row_groups(self, name: str, columns: list[str] | None) -> Iterator[pa.Table]:
        schema = self.schema(name)
        for part in self.parts(name):
            with opened(part) as stream:
                file = pq.ParquetFile(stream)
                is_old = file.schema_arrow.names != schema.names
                for group in range(file.num_row_groups):
                    if is_old:
                        rows = with_todays_columns(file.read_row_group(group), schema)
                        yield rows.select(columns or rows.column_names)
                    else:
                        yield file.read_row_group(group, columns)

    def table(self, name: str, columns: list[str] | None = None, where: Any = None) -> pa.Table:
        """A table, or the rows of it for which the Arrow expression `where` holds."""
        schema = self.schema(name)
        # Without `pyarrow.dataset`, whose import is slow, and which would pass over the migration.
        if where is None or "p_plain" in schema.names:
            with self.unchanged():
                pieces = list(self._row_groups(name, columns if where is None else None))
            rows = pa.concat_tables(pieces) if pieces else pa.Table.from_batches([], schema)
            return (rows if where is None else rows.filter(where)).select(columns or schema.names)
        paths = [part.path for part in self.parts(name)]
        with self.unchanged(), reading(self.root / f"{name}.parquet"):
            return pq.read_table(
                paths,
                columns=columns,
                schema=schema,
                filters=where,
                filesystem=self.root.filesystem,
                partitioning=None,
            )
