"""Make a study's rows fit to pass on: hide the user's folders, and write CSV that R can read."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from aanspark.base.files.sheets import guarded
from aanspark.study.folder import StudyFolder
from aanspark.study.query.paths import CorpusPaths

_PATH_COLUMNS = ("file", "source", "original_file")


def corpus_paths(study: StudyFolder) -> CorpusPaths:
    """Return the object that shortens the paths of this study's corpus files."""
    return CorpusPaths(study.corpus_files(), [corpus.path for corpus in study.settings.corpora])


def with_short_paths(rows: pa.Table, paths: CorpusPaths, columns: list[str]) -> pa.Table:
    """Return the rows with the folders above the corpus removed from every path.

    Only the `columns` that aanspark wrote are changed. A metadata field that happens to be called
    `source` is the user's, and stays as it is.
    """
    changed = {
        name: _map_strings(rows[name], paths.file) for name in _PATH_COLUMNS if name in columns
    }
    if "folder" in columns:
        changed["folder"] = _map_strings(rows["file"], paths.folder)
    return pa.table({name: changed.get(name, rows[name]) for name in rows.column_names})


def as_csv(rows: pa.Table, *, header: bool) -> pa.Buffer:
    """Return rows as CSV that R, pandas and spreadsheets all read correctly."""
    names = [guarded(name) for name in rows.column_names]
    sink, options = pa.BufferOutputStream(), pyarrow.csv.WriteOptions(include_header=header)
    pyarrow.csv.write_csv(pa.table(list(map(_as_cells, rows.columns)), names), sink, options)
    return sink.getvalue()


def _as_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.bool_():  # R takes `true` and `True` for text.
        return pc.if_else(column, "TRUE", "FALSE")
    # Guard any text that a spreadsheet would run as a formula.
    return _map_strings(column, guarded) if column.type == pa.string() else column


def _map_strings(column: pa.ChunkedArray, change: Callable[[str], object]) -> pa.ChunkedArray:
    """Apply a function once to each distinct string of each chunk."""
    chunks = [
        pa.array(map(change, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
        for encoded in map(pc.dictionary_encode, column.chunks)
    ]
    return pa.chunked_array(chunks, pa.string())
