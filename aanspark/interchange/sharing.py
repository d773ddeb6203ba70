"""Make a study's rows fit to pass on: no folder of the user's shows, and R can read every cell."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from aanspark.base.files.sheets import guarded
from aanspark.study.folder import StudyFolder
from aanspark.study.query.paths import CorpusPaths

_PATH_COLUMNS = ("file", "source", "original_file")


def corpus_paths(study: StudyFolder) -> CorpusPaths:
    return CorpusPaths(study.corpus_files(), [corpus.path for corpus in study.settings.corpora])


def with_short_paths(rows: pa.Table, paths: CorpusPaths, columns: list[str]) -> pa.Table:
    """Name the corpus's files and folders without the folders above the corpus.

    `columns` are those that aanspark wrote. A metadata field called `source` is the user's own.
    """
    changed = {name: _mapped(rows[name], paths.file) for name in _PATH_COLUMNS if name in columns}
    if "folder" in columns:
        changed["folder"] = _mapped(rows["file"], paths.folder)
    return pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})


def as_csv(rows: pa.Table, *, header: bool) -> pa.Buffer:
    """Write rows as CSV that R, pandas and spreadsheets all read rightly."""
    names = [guarded(name) for name in rows.column_names]
    sink, options = pa.BufferOutputStream(), pyarrow.csv.WriteOptions(include_header=header)
    pyarrow.csv.write_csv(pa.table(list(map(_as_cells, rows.columns)), names), sink, options)
    return sink.getvalue()


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.bool_():  # R takes `true` and `True` for text.
        return pc.if_else(column, "TRUE", "FALSE")
    # What a spreadsheet would run as a formula stays text.
    return _mapped(column, guarded) if column.type == pa.string() else column


def _mapped(column: pa.ChunkedArray, change: Callable[[str], object]) -> pa.ChunkedArray:
    """Apply a function once to each distinct string of each chunk."""
    chunks = [
        pa.array(map(change, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
        for coded in map(pc.dictionary_encode, column.chunks)
    ]
    return pa.chunked_array(chunks, pa.string())
