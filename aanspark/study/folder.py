"""Reading a study folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.errors import InputError
from aanspark.settings import Settings
from aanspark.storage import Location
from aanspark.study.manifest import FinishedStage, Manifest
from aanspark.study.schemas import TABLES


@contextmanager
def reading(file: Location) -> Iterator[None]:
    """Around the reading of a study's file, to name it if it is missing or damaged."""
    try:
        yield
    except (pa.ArrowInvalid, BadZipFile, OSError) as error:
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

    @classmethod
    def open(cls, where: str | os.PathLike[str]) -> "StudyFolder":
        root = Location.of(where)
        return cls(root, Manifest.read(root))

    @property
    def settings(self) -> Settings:
        return Settings.model_validate(self.manifest.settings)

    def has(self, stage: str) -> bool:
        return stage in self.manifest.stages

    def stage(self, name: str) -> FinishedStage:
        if not self.has(name):
            raise InputError(
                f"{self.root}: the stage {name} has not finished. "
                "Run `aanspark run` on this folder again, without --until."
            )
        return self.manifest.stages[name]

    def facts(self, stage: str) -> dict[str, Any]:
        return self.stage(stage).facts

    def file(self, stage: str, name: str) -> Location:
        """One output of a finished stage."""
        if name not in self.stage(stage).outputs:
            raise InputError(f"{self.root} has no {name}: its settings did not ask for one.")
        return self.waiting.get(stage, self.root) / name

    def parts(self, name: str) -> list[Location]:
        """The Parquet files of a table, in order."""
        stage, file_name = TABLES[name].stage, f"{name}.parquet"
        file = self.file(stage, file_name)
        parts = self.stage(stage).outputs[file_name]
        return [file] if parts is None else [file / part for part in parts]

    def row_groups(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """A table piece by piece, in order, for one that may not fit in memory."""
        for part in self.parts(name):
            with opened(part) as stream:
                file = pq.ParquetFile(stream)
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group, columns)

    def table(self, name: str, columns: list[str] | None = None, where: Any = None) -> pa.Table:
        """A table, or the rows of it for which the Arrow expression `where` holds."""
        if where is None:  # Without `pyarrow.dataset`, whose import is slow.
            pieces = list(self.row_groups(name, columns))
            schema = TABLES[name].schema
            return pa.concat_tables(
                pieces or [schema.empty_table().select(columns or schema.names)]
            )
        paths = [part.path for part in self.parts(name)]
        with reading(self.root / f"{name}.parquet"):
            return pq.read_table(
                paths,
                columns=columns,
                filters=where,
                filesystem=self.root.filesystem,
                partitioning=None,
            )
