"""Find the tables and plots that a report shows, in a study or in the folder of a comparison."""

import json
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location, Where
from aanspark.report.comparison_page import LAYOUT_KEY, Layout, comparison_tables, trend_plots
from aanspark.report.display import Display
from aanspark.report.figures import Plot
from aanspark.report.study.result_tables import result_tables
from aanspark.report.study.sections import section_tables
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import MANIFEST
from aanspark.variation.comparing.schemas import SCHEMAS


class StoredComparison(NamedTuple):
    """The folder that `aanspark compare` wrote."""

    files: list[Location | str]
    tables: dict[str, pa.Table]
    layout: Layout

    @property
    def displays(self) -> dict[str, Display]:
        rows = (self.tables[name].to_pylist() for name in ("groups", "influences"))
        return comparison_tables(next(rows), next(rows), self.layout.size)

    @property
    def trends(self) -> dict[str, Plot]:
        return trend_plots(self.tables["groups"].to_pylist(), self.layout)


def open_results(where: "Where | StudyFolder") -> StudyFolder | StoredComparison:
    """Open a study or a comparison, whichever the folder holds."""
    if isinstance(where, StudyFolder):
        return where
    folder = Location.of(where)
    if (folder / MANIFEST).exists() or not (folder / "groups.parquet").exists():
        return StudyFolder.open(where)
    files = {name: folder / f"{name}.parquet" for name in SCHEMAS}
    try:
        tables = {
            n: pq.ParquetFile(pa.BufferReader(f.read_bytes())).read() for n, f in files.items()
        }
        layout = Layout(**json.loads((tables["groups"].schema.metadata or {})[LAYOUT_KEY]))
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{folder} is an incomplete comparison, or an earlier aanspark wrote it. "
            "Run `aanspark compare` again."
        ) from None
    return StoredComparison([*files.values(), folder / "report.html"], tables, layout)


def study_displays(study: StudyFolder) -> dict[str, Display]:
    """Return the tables of a study's report. Refuse a study that has not reached `analysis`."""
    study.stage("analysis")
    return result_tables(study) | (section_tables(study) if study.has("ordering") else {})
