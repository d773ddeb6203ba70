"""Write the lines of a concordance to a file, each with its document's metadata."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from aanspark.base.files.storage import Location
from aanspark.interchange.rows import with_documents, write_table
from aanspark.interchange.sharing import corpus_paths, with_short_paths
from aanspark.study.folder import StudyFolder
from aanspark.study.query.lines import LINE, ORDER
from aanspark.study.shards import shards
from aanspark.study.sql import Query

_ROWS_AT_ONCE = 20_000


def write_lines(
    study: StudyFolder, lines: Iterable[pa.Table], file: Location, *, by_words: bool
) -> None:
    """Write lines that come in the order of the shards.

    The file has them in the order of the corpus, or with `by_words` in that of their sort keys.
    """
    tables: Iterator[pa.Table] = chain([pa.Table.from_batches([], LINE)], lines)
    segment_numbers = np.concatenate([shard.numbers for shard in shards(study)])
    if by_words or (np.diff(segment_numbers) < 0).any():
        tables = _sorted_on_disk(tables)
    tables = (table.drop_columns(list(ORDER)) for table in _gathered(tables))
    if study.has_table("documents"):
        tables = with_documents(study, (table.drop_columns("source") for table in tables))
    else:
        tables = _with_files(study, tables)
    write_table(file, tables)


def _sorted_on_disk(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    with tempfile.TemporaryDirectory(prefix="aanspark-") as folder:
        file = Location.of(folder) / "lines.parquet"
        write_table(file, _gathered(tables))
        query = Query()
        sql = f"select * from {{lines}} order by {', '.join(ORDER)}"
        for table in query.batches(sql, {"lines": query.files([file])}):
            yield table.cast(LINE)


def _gathered(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables, since each costs a query for its metadata. The last may be empty."""
    waiting = pa.Table.from_batches([], LINE)
    for table in tables:
        waiting = pa.concat_tables([waiting, table])
        if len(waiting) >= _ROWS_AT_ONCE or waiting.nbytes >> 26:
            yield waiting
            waiting = pa.Table.from_batches([], LINE)
    yield waiting


def _with_files(study: StudyFolder, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """In a study that knows no documents, give each line its file and an empty `document`."""
    paths = corpus_paths(study)
    for table in tables:
        unknown = pa.nulls(len(table), pa.int64())
        table = table.set_column(LINE.get_field_index("document"), "document", unknown)
        yield with_short_paths(table.rename_columns({"source": "file"}), paths, ["file"])
