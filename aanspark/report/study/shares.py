"""The share of each listed phrase's order, for the explorer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.variation.flexibility.verdicts import VERDICTS, verdict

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
    words = {name: pa.array([row.get(name, stack) for row in rows], pa.string()) for name in _KEY}
    keys = pa.table(words | {"place": pa.array(graded, pa.int64())})
    for side, table in enumerate(["triple_shares", "pair_shares"]):
        for place, grade in _grades(study, table, keys):
            places[place, side] = grades.setdefault(grade, len(grades))
    return {"shares": places.tolist(), "grades": list(grades), "verdicts": VERDICTS}


def _grades(study: StudyFolder, table: str, keys: pa.Table) -> Iterator[tuple[int, tuple]]:
    """Yield the `place` and the grade of each key that the table has, in either order.

    A grade is the share and its two bounds in percent, the texts, and the number of the verdict.
    """
    same_noun = "and stored.noun = asked.noun" if table == "triple_shares" else ""
    sql = f"""
        select place, texts, share, low, high, stored.first = asked.first as is_stored_order
        from {{{table}}} as stored join {{keys}} as asked
            on stored.pattern = asked.pattern {same_noun}
            and least(stored.first, stored.second) = least(asked.first, asked.second)
            and greatest(stored.first, stored.second) = greatest(asked.first, asked.second)
        order by place
    """
    for row in study.query(sql, keys=keys).to_pylist():
        share, low, high = row["share"], row["low"], row["high"]
        if not row["is_stored_order"]:
            share, low, high = 1 - share, 1 - high, 1 - low
        percents = (round(100 * value) for value in (share, low, high))
        yield row["place"], (*percents, row["texts"], VERDICTS.index(verdict(low, high)))
