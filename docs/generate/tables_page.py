"""Write the manual's page of tables from their declarations in `aanspark.study.schemas`."""

from itertools import groupby

import pyarrow as pa

from aanspark.pipeline.stages import STAGES
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import TableSpec
from docs.generate.markdown import one_line

OPENING = """\
# Tables

A study keeps its counts and results as Parquet tables, which pandas, R, DuckDB and Spark can all
open. The table `aan`, for example, is `aan.parquet` in the study's folder. Counts are 64-bit
integers, and rows come in no fixed order unless a table's description says so.

This page describes the main tables first: {main}.
It then shows [how to open a table](#opening-a-table-in-another-tool), [what else the folder
holds](#the-study-folder), and [the other tables](#the-other-tables).

## The main tables
"""

FOLDER = """\
## Opening a table in another tool

A large table, such as `an`, `occurrences` or `documents`, is a folder of parts, and so is each kind
of file under `corpus/`. A small one, such as `vocabulary`, is one file. These forms work in old and
new versions alike:

| Tool | A folder of parts | One file |
| --- | --- | --- |
| DuckDB | `from 'study/an.parquet/*.parquet'` | `from 'study/vocabulary.parquet'` |
| Spark | `spark.read.parquet("study/an.parquet/*.parquet")` | \
`spark.read.parquet("study/vocabulary.parquet")` |
| R | `as.data.frame(arrow::open_dataset("study/an.parquet"))` | The same |
| pandas | `pandas.read_parquet("study/an.parquet")` | The same |
| pyarrow | `pyarrow.parquet.read_table("study/an.parquet")` | The same |

DuckDB 0.10 and 1.1 find no files in a folder without the `/*.parquet`, and R's `read_parquet` opens
no folder. `.ci/other-tools` checks every value of a study in DuckDB, Spark and R. The demo's study
passes with DuckDB 0.10.3 and 1.1.3, Spark 3.5.3, and R's arrow 25. R rounds the 64-bit hashes under
`corpus/`, which only aanspark needs.

## The study folder

| Path | What it is |
| --- | --- |
| `report.html` | The findings, in one offline file |
| `NAME.parquet` | A table of this page, or the counts of a [pattern](patterns.md) of your own |
| `manifest.json` | `format_version`, `tokens`, the resolved `settings`, and under `stages` each \
finished stage's `seconds`, `fingerprint`, `attempt`, `outputs` and `facts` |
| `corpus/` | The tokenized corpus. `lemmas/` is its index, and `receipts/` and `stretches/` let a \
rerun skip the files that it has read |
| `models/` | The fitted models, as arrays. Nothing is a pickle |
| `review/`, `gold/` | Your [verdicts](review.md) and [ratings](gold.md), if you have imported \
any. No run removes them |
| `_work/` | The unpublished stages of a run that is under way or has failed |

The folder has format version 3. Later releases will open it, but this one refuses a folder from a
later release. A folder of format 1 or 2 opens with all that it stored, and the columns that it
lacks read as null. Format 1 has no `documents` or `occurrences`, and its tests are marked as
uncorrected. Running `aanspark run` on an old folder adds the rest, and keeps its ratings.

### The tokenized corpus

The corpus is stored in *shards* of about 24 million tokens. A shard is three Parquet files of the
same name. Rows count from 0. The table `sources` says which file each sentence came from, and
`document_starts` says which document.
Shards also hold the sentences of copies, which are not counted.

| Folder | One row for each | Columns |
| --- | --- | --- |
| `corpus/types/` | distinct token of the shard | `form`, `lemma`, `tag` (the fine tag), `pos` |
| `corpus/tokens/` | token | `type`: its row in `types` |
| `corpus/sentences/` | sentence | `start`: its first row in `tokens`; `line` |

## The other tables

They are listed by the stage that writes them. `count`, `sentences` and `documents` are as in
[`words`](#words).
"""


def _kind(kind: pa.DataType) -> str:
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return f"list of {_kind(kind.value_type)}"
    return {"float": "float32", "double": "float64"}.get(str(kind), str(kind))


def _columns(schema: pa.Schema) -> str:
    runs = groupby(schema, key=lambda field: _kind(field.type))
    return "; ".join(", ".join(f"`{f.name}`" for f in run) + f" {kind}" for kind, run in runs)


def _main_table(name: str, table: TableSpec) -> list[str]:
    """Return the lines of a section that describes a table column by column."""
    lines = [f"### {name}\n", f"{one_line(table.about)} The stage `{table.stage}` writes it.\n"]
    lines += ["| Column | Type | Meaning |", "| --- | --- | --- |"]
    for field in table.schema:
        lines.append(f"| `{field.name}` | {_kind(field.type)} | {table.meanings[field.name]} |")
    return [*lines, ""]


def tables_page() -> str:
    main = [name for name, table in TABLES.items() if table.meanings]
    lines = [OPENING.format(main=", ".join(f"[`{name}`](#{name})" for name in main))]
    for name in main:
        lines += _main_table(name, TABLES[name])
    lines.append(FOLDER)
    for stage in STAGES:
        entries = [
            f"- **`{name}`**: {one_line(table.about)}<br>Columns: {_columns(table.schema)}."
            for name, table in TABLES.items()
            if table.stage == stage and name not in main
        ]
        lines += [f"### From {stage}\n", *entries, ""] if entries else []
    return "\n".join(lines)
