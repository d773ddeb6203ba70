"""Write docs/settings.md and docs/tables.md from the code: python -m docs.generate"""

import ast
import inspect
import json
from itertools import groupby, pairwise
from pathlib import Path

import pyarrow as pa
from pydantic.fields import FieldInfo

from aanspark.pipeline.stages import STAGES
from aanspark.settings import Settings
from aanspark.settings.loading import inner_section
from aanspark.settings.section import Section
from aanspark.study.schemas import TABLES

SETTINGS = """\
# Settings

Settings come from the defaults, then each `--config FILE` in order, then each `--set KEY=VALUE`.
A later value of a setting replaces an earlier one, and a list is replaced whole.

```sh
aanspark run corpus/ --out study --config demo --config my.toml --set space.dimensions=100
```

- The file is TOML in UTF-8. `--config` also takes the name of a built-in file: `paper`, `demo` or
  `best`. They are in `conf/`, and are a good start for your own.
- A relative path is taken from the folder in which the command runs.
- In `--set`, write a list as `a,b` or in TOML, and leave the value empty to unset it.
- A key that is no setting is refused, with the nearest one that is.
- A count marked *scaled* is the paper's, for 2.8 billion tokens. Unless you set it, it is
  multiplied by min(1, sqrt(tokens / 2.8e9)).
- A rerun redoes the stages that read a changed setting, and those built on them.
"""

FOLDER = """\
# The study folder

| Path | What it is |
| --- | --- |
| `report.html` | The findings, in one offline file |
| `NAME.parquet` | A table below, or a [pattern](patterns.md)'s: \
one Parquet file, or a folder of parts |
| `manifest.json` | `format_version`, `tokens`, the resolved `settings`, and under `stages` each \
finished stage's `seconds`, `fingerprint`, `attempt`, `outputs` and `facts` |
| `corpus/` | The tokenized corpus, and in `receipts/` and `stretches/` what a rerun needs. \
`lemmas/` says which shards hold a word |
| `models/` | The fitted models, as arrays. Nothing is a pickle |
| `gold/` | Ratings, if you have imported any. No run changes them |
| `_work/` | While a run is under way or after it has failed: stages not yet in place |

Counts are 64-bit. Rows come in no fixed order unless the table says so.

The format version is 3. Later releases will open it; a folder from a later release is refused.
A folder of format 1 or 2 opens with all that it stored. One of format 1 has no `documents` or
`occurrences`, its newer columns read as null, and its tests are marked as uncorrected.
`aanspark run` on it adds the rest, and keeps its ratings.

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

## The tokenized corpus

A shard is three Parquet files of the same name. Rows count from 0. The table `sources` lists the
shards in use and the file that each sentence came from, and `document_starts` its document.
Shards also hold the sentences of copies, which are not counted.

| Folder | One row for each | Columns |
| --- | --- | --- |
| `corpus/types/` | distinct token of the shard | `form`, `lemma`, `tag` (the fine tag), `pos` |
| `corpus/tokens/` | token | `type`: its row in `types` |
| `corpus/sentences/` | sentence | `start`: its first row in `tokens`; `line` |

## The tables, by stage
"""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory:
        return "the language's"
    value = field.default
    return "unset" if value is None else f"`{json.dumps(value, ensure_ascii=False)}`"


def _prose(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def _docstrings(section: type) -> dict[str, str]:
    """Of its fields. Pydantic could read them, but would do so whenever a command starts."""
    found = {}
    for own in reversed(section.__mro__[: section.__mro__.index(Section)]):
        for field, after in pairwise(ast.parse(inspect.getsource(own)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[field.target.id] = after.value.value
    return found


def settings_page() -> str:
    lines = [SETTINGS]
    for name in Settings.model_fields:
        section = inner_section(Settings, name)
        assert section is not None
        lines += [f"## {name}\n", *([_prose(section.__doc__) + "\n"] if section.__doc__ else [])]
        lines += ["| Key | Default | Meaning |", "| --- | --- | --- |"]
        name += ".NAME" * (name == "patterns")
        meanings = _docstrings(section)
        for key, field in section.model_fields.items():
            lines.append(f"| `{name}.{key}` | {_default(field)} | {_prose(meanings[key])} |")
        lines.append("")
    return "\n".join(lines)


def _kind(kind: pa.DataType) -> str:
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return f"list of {_kind(kind.value_type)}"
    return {"float": "float32", "double": "float64"}.get(str(kind), str(kind))


def _columns(schema: pa.Schema) -> str:
    runs = groupby(schema, key=lambda field: _kind(field.type))
    return "; ".join(", ".join(f"`{f.name}`" for f in run) + f" {kind}" for kind, run in runs)


def tables_page() -> str:
    lines = [FOLDER]
    for stage in STAGES:
        entries = [
            f"- **`{name}`**: {_prose(table.about)}<br>Columns: {_columns(table.schema)}."
            for name, table in TABLES.items()
            if table.stage == stage
        ]
        lines += [f"### {stage}\n", *entries, ""] if entries else []
    return "\n".join(lines)


PAGES = {"settings.md": settings_page, "tables.md": tables_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        Path(__file__).with_name(file).write_text(page(), encoding="utf-8")
