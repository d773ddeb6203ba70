"""Tables that an earlier version wrote, read as today's. The stored files are not changed."""

from collections.abc import Callable

import pyarrow as pa

from aanspark.study.schemas import TABLES

UNCORRECTED = (
    "Tested by aanspark 0.1.0, which did not allow for shared words. "
    "Run `aanspark run` on this study again for p and intervals."
)
_OVERSTATED = ("p", "p_adjusted", "significant", "effect_low", "effect_high", "all_low", "all_high")


def _without_overstated_tests(name: str, stored: pa.Table) -> pa.Table:
    """What 0.1.0 called `p` is `p_plain`, and nothing that rests on it stands."""
    if "p_plain" in stored.schema.names:
        return stored
    rows = stored.to_pylist()
    for row in rows:
        note = row["note"] if row["p"] is None else UNCORRECTED
        row |= {"p_plain": row["p"], "note": note} | dict.fromkeys(_OVERSTATED)
    return pa.Table.from_pylist(rows, TABLES[name].schema)


MIGRATIONS: dict[str, Callable[[str, pa.Table], pa.Table]] = {
    name: _without_overstated_tests
    for name, table in TABLES.items()
    if "p_plain" in table.schema.names
}
"""By table. Each takes the name and some stored rows, and leaves today's as they are."""
