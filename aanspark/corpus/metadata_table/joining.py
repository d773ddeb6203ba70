"""Add the columns of a table of metadata to the tables `documents` and `copies`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from aanspark.base.arrays import Positions, flags, numbers, strings
from aanspark.base.files.storage import Location
from aanspark.base.progress import say
from aanspark.base.wording import counted, last_part
from aanspark.corpus.fields import packed_columns
from aanspark.corpus.metadata_table.column_types import typed_columns
from aanspark.corpus.metadata_table.matching import FILE, Match, best_match, may_be_key
from aanspark.corpus.metadata_table.reading import MetadataTable, plain, read_table
from aanspark.corpus.numbering import write_documents
from aanspark.settings.metadata import Metadata
from aanspark.study import metadata
from aanspark.study.output import StageOutput, write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.shards import read_file

JOINED_TABLES = ("documents.parquet", "copies.parquet")
_OWN_COLUMNS = TABLES["documents"].schema.names
_EXAMPLES = 3


class Join(BaseModel):
    """The manifest's record of a join, from which it can also be undone."""

    key: str = ""
    field: str = ""
    fields: list[str] = []
    """The columns that the table has added to `documents`."""
    renamed: dict[str, str] = {}
    """The new name of each of the corpus's own fields whose name one of those has taken."""
    documents_without_row: int = 0
    rows_without_document: int = 0


@dataclass(frozen=True)
class _Stored:
    """The parts of `documents` and `copies`, read as they were before the join `earlier`."""

    documents: list[Location]
    copies: list[Location]
    earlier: Join

    @property
    def _original_names(self) -> dict[str, str]:
        return {new: old for old, new in self.earlier.renamed.items()}

    def documents_in(self, part: Location) -> pa.Table:
        rows = read_file(part).drop_columns(self.earlier.fields)
        return rows.rename_columns([self._original_names.get(n, n) for n in rows.column_names])

    def copies_in(self, part: Location) -> pa.Table:
        rows = read_file(part)
        return _with_fields(rows, self.earlier.fields, self._original_names, {})

    def values_of(self, field: str) -> Iterator[pa.Array]:
        """Yield a field's values as text, for the documents and then for the copies."""
        stored_name = self.earlier.renamed.get(field, field)
        for part in self.documents:
            yield read_file(part, [stored_name])[stored_name].combine_chunks().cast(pa.string())
        for part in self.copies:
            rows = self.copies_in(part)
            if field == FILE:
                yield rows[FILE].combine_chunks()
            elif field == "folder":
                yield self._folders_of(rows[FILE].combine_chunks())
            else:
                packed = rows["fields"].combine_chunks()
                names = packed.flatten().field("name").unique().to_pylist()
                spellings = [name for name in names if name.lower() == _packed_name(field).lower()]
                column = metadata.FieldColumn(field, pa.string(), spellings)
                yield metadata.filled([column], packed)[field]

    def _folders_of(self, files: pa.Array) -> pa.Array:
        """Return the `folder` of copies, which store none, by the part of a path that it omits."""
        first = next(filter(len, (read_file(p, [FILE, "folder"]) for p in self.documents)))
        parent = first[FILE][0].as_py().rpartition("/")[0]
        above = parent.removesuffix(first["folder"][0].as_py())
        folders = [file.rpartition("/")[0].removeprefix(above) for file in files.to_pylist()]
        return strings(folders)


def join(
    text: str | None,
    settings: Metadata,
    folder: Location,
    facts: dict[str, Any],
    output: StageOutput,
) -> dict[str, Any]:
    """Write `documents` and `copies` with the table's columns, and return the stage's new facts.

    The two tables are read from `folder`, where they have the parts that `output` lists. Any
    earlier join that their `facts` record is undone first. `text` is the content of the user's
    table, or None if there no longer is one.
    """
    earlier = Join.model_validate(facts.get("metadata", {}))
    parts = (
        [folder / name / part for part in output.outputs[name] or ()] for name in JOINED_TABLES
    )
    stored = _Stored(next(parts), next(parts), earlier)
    own_fields = stored.documents_in(stored.documents[0]).column_names[len(_OWN_COLUMNS) :]
    facts = {name: fact for name, fact in facts.items() if name != "metadata"}
    if text is None or settings.table is None:
        _rewrite(stored, {}, {}, np.empty(0, np.int64), output)
        say("No --metadata is given, so the fields of the earlier table are removed.")
        return facts | {"fields": own_fields}

    keys = [*own_fields, "folder"]
    is_key = partial(may_be_key, settings=settings, fields=keys)
    table = read_table(Location.of(settings.table), text, is_key)
    match = best_match(table, settings, keys, stored.values_of)
    columns = _columns(table, match, settings.decimal)
    added = {name.lower() for name in columns}
    taken = added | {name.lower() for name in own_fields}
    clashing = [name for name in own_fields if name.lower() in added]
    done = Join(
        key=match.key,
        field=match.field,
        fields=list(columns),
        renamed={name: metadata.free_name(f"{name}_corpus", taken) for name in clashing},
        documents_without_row=int(np.count_nonzero(match.rows[: facts["documents"]] < 0)),
        rows_without_document=len(match.unused_rows),
    )
    _say_how_it_went(done, table, match, stored, facts["documents"])
    _rewrite(stored, columns, done.renamed, match.rows, output)
    fields = [*(done.renamed.get(name, name) for name in own_fields), *columns]
    return facts | {"fields": fields, "metadata": done.model_dump()}


def _columns(table: MetadataTable, match: Match, decimal: str | None) -> dict[str, pa.Array]:
    """Return the typed columns to add, by name. A key that only repeats its field is left out."""
    taken = {name.lower() for name in [*_OWN_COLUMNS, *table.columns]}
    # A row that no document has, such as one of units or totals, must not decide a column's type.
    is_used = np.ones(len(table.lines), bool)
    is_used[match.unused_rows] = False
    columns = {}
    for name, column in table.columns.items():
        if name != match.key or plain(name) != plain(_packed_name(match.field)):
            is_ours = name.lower() in _OWN_COLUMNS
            stored_name = metadata.free_name(f"{name}_field", taken) if is_ours else name
            columns[stored_name] = pc.if_else(is_used, column, None)
    return typed_columns(table, columns, decimal)


def _packed_name(column: str) -> str:
    """Return the name that a column of `documents` has among the packed fields of a copy."""
    bare = column.removesuffix("_field")
    return bare if bare.lower() in _OWN_COLUMNS else column


def _rewrite(
    stored: _Stored,
    columns: dict[str, pa.Array],
    renamed: dict[str, str],
    rows: Positions,
    output: StageOutput,
) -> None:
    """Write each part with the `columns`, of which `rows` has each document's and copy's row."""
    position = 0

    def next_values(count: int) -> dict[str, pa.Array]:
        nonlocal position
        places = rows[position : position + count]
        position += count
        return {name: c.take(pa.array(places, mask=places < 0)) for name, c in columns.items()}

    for part in stored.documents:
        table = stored.documents_in(part)
        own = {renamed.get(name, name): table[name] for name in table.column_names}
        joined = pa.table(own | next_values(len(table)))
        write_documents(output.parts_folder("documents") / part.name, joined)
    for part in stored.copies:
        table = stored.copies_in(part)
        # A copy may have a field of its own that no counted document has, and the table's wins.
        dropped = [n for n in columns if n.lower() not in map(str.lower, renamed)]
        joined = _with_fields(table, dropped, renamed, next_values(len(table)))
        write_parquet(output.parts_folder("copies") / part.name, joined)


def _with_fields(
    copies: pa.Table, dropped: list[str], renamed: Mapping[str, str], added: Mapping[str, pa.Array]
) -> pa.Table:
    """Return rows of `copies` with some of their packed fields dropped, renamed and added."""
    packed = copies["fields"].combine_chunks()
    fields, records = packed.flatten(), numbers(pc.list_parent_indices(packed))
    lowered = pc.utf8_lower(fields.field("name"))
    keep = ~flags(pc.is_in(lowered, strings([_packed_name(name).lower() for name in dropped])))
    old_names = strings([_packed_name(name).lower() for name in renamed])
    new_names = strings(list(map(_packed_name, renamed.values())))
    names = pc.coalesce(new_names.take(pc.index_in(lowered, old_names)), fields.field("name"))
    extra = packed_columns({_packed_name(n): values for n, values in added.items()}, len(copies))
    fields = pa.StructArray.from_arrays([names, *fields.flatten()[1:]], fields=list(fields.type))
    fields = pa.concat_arrays([fields.filter(keep), extra.flatten()])
    records = np.concatenate([records[keep], numbers(pc.list_parent_indices(extra))])
    order = np.argsort(records, kind="stable")
    offsets = np.searchsorted(records[order], np.arange(len(copies) + 1)).astype(np.int32)
    packed = pa.ListArray.from_arrays(offsets, fields.take(order)).cast(packed.type)
    return copies.set_column(copies.column_names.index("fields"), "fields", packed)


def _say_how_it_went(
    done: Join, table: MetadataTable, match: Match, stored: _Stored, documents: int
) -> None:
    """Tell the user what was joined, and how many documents and rows found no partner."""
    by = "the files' names" if match.field == FILE else f"the documents' {match.field}"
    outcome = "Every document found a row."
    if missing := done.documents_without_row:
        examples: dict[str, None] = {}
        position = 0
        for values in stored.values_of(match.field):
            places = np.flatnonzero(
                match.rows[position : min(position + len(values), documents)] < 0
            )
            examples |= dict.fromkeys(
                values.take(places).drop_null().unique()[:_EXAMPLES].to_pylist()
            )
            position += len(values)
            if len(examples) >= _EXAMPLES or position >= documents:
                break
        names = [last_part(name) if match.field == FILE else name for name in examples]
        outcome = f"{missing:,} of {counted(documents, 'document')} found no row{_such_as(names)}."
    say(f"Joined {table.file.name} to {by} by its column {match.key}. {outcome}")
    if unused := done.rows_without_document:
        keys = table.columns[match.key].take(match.unused_rows).drop_null()[:_EXAMPLES].to_pylist()
        say(f"{counted(unused, 'row')} of the table matched no document{_such_as(keys)}.")
    for old, new in done.renamed.items():
        say(f"The table has a column {old}, so the corpus's own field of that name is {new}.")


def _such_as(names: list[str]) -> str:
    return f", such as {', '.join(repr(n[:60]) for n in names[:_EXAMPLES])}" if names else ""
