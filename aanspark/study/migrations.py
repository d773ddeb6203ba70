"""Everything that aanspark knows about the formats of earlier versions.

An old study is never rewritten. It is read as if it had today's settings and columns, and no stored
value is changed or hidden.

- Format 1 (aanspark 0.1.0) has no documents, no `occurrences` and no tests that allow for shared
  words.
- Format 2 (aanspark 0.2.0) has no table `forms` and no metadata of copies, and does not record
  which uses are reversible.
"""

from collections.abc import Collection
from typing import Any

import pyarrow as pa

from aanspark.language.loading import load_language
from aanspark.settings.patterns import NEEDED
from aanspark.study.schemas.counts import FIELDS
from aanspark.study.sql import literal, quoted_name

UNCORRECTED = (
    "Tested by aanspark 0.1.0, which did not allow for shared words. "
    "Run `aanspark run` on this study again for p and intervals."
)
NO_REVERSIBILITY = (
    "An earlier aanspark made this study, and did not record which uses could have been found in "
    "both orders. So most stacks with a noun, a name or a participle are left out of the figures "
    "on order. Run `aanspark run` on the study again to include them."
)

FORMS_FROM_THE_CORPUS = """
    (select replace(nfc_normalize(lower(form)), '’', '''') as form, lemma, pos from {types})
"""
"""Stands in for the table `forms`, given the word types of the stored corpus."""

_SQL_TYPES = {
    pa.string(): "varchar",
    pa.int8(): "tinyint",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.float64(): "double",
    pa.bool_(): "boolean",
    FIELDS: "struct(name varchar, kind varchar, value varchar)[]",
}
_TABLES_OF_SHARES = ("flexibility", "pair_shares", "triple_shares")
_ADDED_COLUMNS = {
    **{f"{table}.pattern": {"pattern": "'aan'"} for table in _TABLES_OF_SHARES},
    "p_plain": {
        "p_plain": "p",
        "note": f"case when p is null then note else {literal(UNCORRECTED)} end",
    },
    "reversible": {
        "reversible": '"between" = 0 and (strict or first_kind = second_kind)',
        "reversible_as_noun": "false",
    },
}
"""For a column that an old table lacks, the SQL for the columns that change with it."""


def settings_of_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that format 1 had no name for, at the values that it went by."""
    patterns = load_language().defaults["patterns"]
    return stored | {
        "patterns": {name: patterns[name] for name in NEEDED},
        "counting": stored.get("counting", {})
        | {"distinct_sentences": False, "skip_copies": False},
        "vocabulary": stored.get("vocabulary", {}) | {"min_documents": 1},
    }


def with_todays_columns(table: str, rows: str, stored: Collection[str], schema: pa.Schema) -> str:
    """Return SQL that gives an old table today's columns. Any that cannot be derived is null.

    `rows` is SQL for the table, and `stored` names the columns that it has.
    """
    values = {name: quoted_name(name) for name in stored}
    for name in schema.names:
        if name not in stored:
            values |= _ADDED_COLUMNS.get(f"{table}.{name}") or _ADDED_COLUMNS.get(name, {})
    columns = (
        f"({values.get(field.name, 'null')})::{_SQL_TYPES[field.type]} as {quoted_name(field.name)}"
        for field in schema
    )
    return f"(select {', '.join(columns)} from {rows})"
