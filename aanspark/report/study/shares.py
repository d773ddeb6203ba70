"""The share of each listed phrase's order, for the explorer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import index_of
from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.variation.flexibility.shares import VERDICTS, verdict

_KEY = ("pattern", "first", "second", "noun")
_GRADED = ("adjective", "adjective")


def explorer_shares(study: StudyFolder, phrases: list[Row]) -> dict[str, Any]:
    """For each phrase, the places in `grades` of its triple's figures and its pair's, or -1."""
    if not study.has_table("triple_shares"):
        return {}
    grades: dict[tuple, int] = {}
    places = np.full((len(phrases), 2), -1)
    # A kept phrase has no pattern and no kinds.
    graded = [at for at, row in enumerate(phrases) if row.get("kinds", _GRADED) == _GRADED]
    rows, stack = [phrases[at] for at in graded], study.settings.stack.name
    keys = {name: pa.array([row.get(name, stack) for row in rows], pa.string()) for name in _KEY}
    for side, (table, names) in enumerate((("triple_shares", _KEY), ("pair_shares", _KEY[:3]))):
        known, found = _grades(study, table, {name: keys[name] for name in names})
        numbered = [grades.setdefault(grade, len(grades)) for grade in found]
        places[np.array(graded, int)[known], side] = numbered
    return {"shares": places.tolist(), "grades": list(grades), "verdicts": VERDICTS}


def _grades(
    study: StudyFolder, name: str, keys: dict[str, pa.Array]
) -> tuple[np.ndarray, Iterator[tuple]]:
    """Which keys the table has, in either order. For those: the share and its bounds in percent,
    the texts, and the verdict's number."""

    def joined(columns: Any) -> pa.Array:
        texts = (columns[name] for name in keys)
        return pc.binary_join_element_wise(*texts, "\0", null_handling="replace")

    orders = [joined(keys), joined(keys | {"first": keys["second"], "second": keys["first"]})]
    listed = pa.chunked_array([keys["first"], keys["second"]]).unique()
    pieces = [study.schema(name).empty_table()]
    for rows in study.row_groups(name):  # It may have millions.
        pieces.append(rows.filter(pc.and_(*(pc.is_in(rows[side], listed) for side in _KEY[1:3]))))
    table = pa.concat_tables(pieces)
    table = table.filter(pc.is_in(joined(table), pa.chunked_array(orders)))
    stored = joined(table).combine_chunks()
    ahead, behind = (index_of(order, stored) for order in orders)
    places = np.where(ahead >= 0, ahead, behind)
    known = places >= 0
    figures = np.array([table[own].to_numpy()[places[known]] for own in ("share", "low", "high")])
    figures = np.where(ahead[known] >= 0, figures, 1 - figures[[0, 2, 1]])
    verdicts = map(VERDICTS.index, map(verdict, *figures[1:].tolist()))
    texts = table["texts"].to_numpy()[places[known]].tolist()
    return known, zip(*np.rint(100 * figures).astype(int).tolist(), texts, verdicts, strict=True)
