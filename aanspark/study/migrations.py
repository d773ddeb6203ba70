"""What an earlier version wrote, read as today's. No stored value is changed or hidden."""

from typing import Any

import pyarrow as pa

from aanspark.language.loading import load_language
from aanspark.settings.patterns import NEEDED

UNCORRECTED = (
    "Tested by aanspark 0.1.0, which did not allow for shared words. "
    "Run `aanspark run` on this study again for p and intervals."
)


def settings_of_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """With the settings that it had no name for, at the values that it went by."""
    patterns = load_language().defaults["patterns"]
    return stored | {
        "patterns": {name: patterns[name] for name in NEEDED},
        "counting": stored.get("counting", {})
        | {"distinct_sentences": False, "skip_copies": False},
        "vocabulary": stored.get("vocabulary", {}) | {"min_documents": 1},
    }


def with_todays_columns(stored: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that was not stored is null. An old `p` is `p_plain` too, and its row says so."""
    columns = dict(zip(stored.column_names, stored.columns, strict=True))
    if "p_plain" in schema.names and "p_plain" not in columns:
        pairs = zip(stored["p"].to_pylist(), stored["note"].to_pylist(), strict=True)
        notes = [note if p is None else UNCORRECTED for p, note in pairs]
        columns |= {"p_plain": stored["p"], "note": pa.array(notes, pa.string())}
    filled = [columns.get(field.name, pa.nulls(len(stored), field.type)) for field in schema]
    return pa.Table.from_arrays(filled, schema=schema)
