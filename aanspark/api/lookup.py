"""Finding a few rows in tables of millions, in a process that has only just started."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import among, flags, holds, numbers, taken
from aanspark.base.files.storage import Location
from aanspark.base.threads import in_turn
from aanspark.study.folder import StudyFolder, opened
from aanspark.study.query.typed import Key


def rows_with(study: StudyFolder, table: str, keys: Collection[Key]) -> dict[Key, dict]:
    """The rows of a table whose first columns, which no two rows share, are among `keys`."""
    found: dict[Key, dict] = {}
    if not keys:
        return found
    names = study.schema(table).names[: len(next(iter(keys)))]

    def search(part: Location) -> list[dict]:
        return list(_candidates(part, names, keys))

    with closing(in_turn(search, study.parts(table))) as parts:
        for rows in parts:
            found |= {key: row for row in rows if (key := tuple(row[n] for n in names)) in keys}
            if len(found) == len(set(keys)):
                break
    return found


def _candidates(part: Location, names: list[str], keys: Collection[Key]) -> Iterator[dict]:
    """Each column is read only if those before it leave some row in play."""
    with opened(part) as stream:
        # Words recur in the tables of phrases, and comparing each only once is far quicker.
        file = pq.ParquetFile(stream, read_dictionary=[n for n in names if n != "lemma"])
        for group in range(file.num_row_groups):
            keep = np.ones(file.metadata.row_group(group).num_rows, bool)
            for place, name in enumerate(names):
                if keep.any():
                    column = file.read_row_group(group, [name], use_threads=False)[name]
                    keep &= holds(column, {key[place] for key in keys})
            if keep.any():
                rows = file.read_row_group(group, use_threads=False)
                yield from taken(rows, np.flatnonzero(keep)).to_pylist()


def indexed_rows(
    study: StudyFolder, table: str, key: str, values: Collection, columns: list[str] | None = None
) -> pa.Table:
    """The rows with one of these `values`, in a table whose parts are each sorted by `key`."""
    ordered = sorted(values)

    def search(part: Location) -> list[pa.Table]:
        with opened(part) as stream:
            file, found = pq.ParquetFile(stream), []
            place = file.schema_arrow.names.index(key)
            for group in range(file.num_row_groups):
                known = file.metadata.row_group(group).column(place).statistics
                if known and known.has_min_max:
                    at = bisect_left(ordered, known.min)
                    if at == len(ordered) or ordered[at] > known.max:
                        continue
                rows = file.read_row_group(group, columns, use_threads=False)
                is_text = rows[key].type == pa.string()
                keep = (
                    flags(among(rows[key], ordered))
                    if is_text
                    else np.isin(numbers(rows[key]), ordered)
                )
                found.append(taken(rows, np.flatnonzero(keep)))
            return found

    with study.unchanged():
        pieces = [piece for found in in_turn(search, study.parts(table)) for piece in found]
    none = pa.Table.from_batches([], study.schema(table))
    return pa.concat_tables(pieces) if pieces else none.select(columns or none.column_names)
