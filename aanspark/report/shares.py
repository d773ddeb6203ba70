"""The share of each listed phrase's order, for the explorer."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.flexibility.verdicts import VERDICTS, verdict
from aanspark.report.wording import Row
from aanspark.study.folder import StudyFolder

_KEY = ("pattern", "first", "second", "noun")


def explorer_shares(study: StudyFolder, phrases: list[Row]) -> dict[str, Any]:
    """For each phrase, the places in `grades` of its triple's figures and its pair's, or -1."""
    if not study.has_table("triple_shares"):
        return {}
    grades: dict[tuple, int] = {}
    places = np.full((len(phrases), 2), -1)
    graded = [at for at, row in enumerate(phrases) if {*row.get("kinds", ())} <= {"adjective"}]
    stack = {"pattern": study.settings.stack.name}  # A kept phrase has no pattern and no kinds.
    keys = [tuple((stack | phrases[at])[name] or "" for name in _KEY) for at in graded]
    for side, (table, width) in enumerate((("triple_shares", 4), ("pair_shares", 3))):
        known = _grades(study, table, [key[:width] for key in keys], width)
        for at, key in zip(graded, keys, strict=True):
            if grade := known.get(key[:width]):
                places[at, side] = grades.setdefault(grade, len(grades))
    return {"shares": places.tolist(), "grades": list(grades), "verdicts": VERDICTS}


def _grades(study: StudyFolder, table: str, keys: list[tuple], width: int) -> dict[tuple, tuple]:
    """In both orders: the share and its bounds in percent, the texts, and the verdict's number."""
    names = _KEY[:width]
    orders = [(pattern, a, b, *noun) for pattern, x, y, *noun in keys for a, b in ((x, y), (y, x))]
    wanted, rows = pa.array(map("\0".join, orders), pa.string()), study.table(table)
    joined = pc.binary_join_element_wise(*(rows[name] for name in names), "\0")
    rows, found = rows.filter(pc.is_in(joined, wanted)), {}
    columns = (rows[name].to_pylist() for name in (*names, "share", "low", "high", "texts"))
    for pattern, a, b, *noun, share, low, high, texts in zip(*columns, strict=True):
        for key, own in (((a, b), (share, low, high)), ((b, a), (1 - share, 1 - high, 1 - low))):
            percents = (round(100 * value) for value in own)
            found[pattern, *key, *noun] = (*percents, texts, VERDICTS.index(verdict(*own[1:])))
    return found
