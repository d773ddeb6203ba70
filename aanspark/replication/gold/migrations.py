"""Everything that `gold` knows about the ratings of aanspark 0.1.0 and 0.2.0.

People's ratings cannot be computed again, so old studies and old raters' files must stay readable.

- In 0.1.0, the rating page saved neither times nor raters' ids. A study kept the ratings that
  counted and an archive of the imported files, but no ledger (`entries.parquet`).
- In 0.2.0, the page saved the time of each rating, but still no rater's id.
"""

from collections import Counter
from dataclasses import replace

from aanspark.replication.gold.entries import Entry, prevailing

ADDED_COLUMNS = {"rater_id": "", "started": None}
"""The columns that the stored tables of both versions lack, and the value that their rows get."""

OLD_PAGE_HEADERS = (
    "rater,id,phrase,neighbour,rating",  # 0.1.0
    "rater,id,phrase,neighbour,rating,rated_at",  # 0.2.0
)
"""The first line of a file that the rating page saved."""


def rebuild_ledger(counted: list[Entry], archived: list[Entry]) -> list[Entry]:
    """Return a ledger for a study that has none, as 0.1.0 left it.

    `counted` are the rows of `ratings.parquet`, and they all go on counting. `archived` are the
    rows of the archived files, which show where those ratings came from and which they overruled.
    """
    counted_by_key = {entry.key: entry for entry in counted}
    entries = []
    for entry in archived:
        current = counted_by_key.get(entry.key)
        if entry.rating and current:
            is_overruled = entry.rating != current.rating
            entries.append(replace(entry, path="", retired=is_overruled, excluded=current.excluded))
    # A rating that no archived file accounts for is entered as it stands.
    traced = prevailing([entry for entry in entries if not entry.retired])
    entries += [entry for key, entry in counted_by_key.items() if key not in traced]
    return [replace(entry, rank=0 if entry.retired else 1) for entry in entries]


def id_of_continuation(old_rows: list[Entry], newer_rows: list[Entry]) -> str:
    """Return the id of the rater who went on with the work in an old page's file, or "".

    `old_rows` are that file's rows, which have no id. `newer_rows` are all the rows under the same
    name that come from a browser and have an id.

    A rating keeps its time, to the millisecond, in every later file from the same browser.
    `started` still shows the link after every one of the older ratings has been corrected. The
    page of 0.1.0 kept no times, so whoever went on from it has no `started`.
    """
    old_ratings = {(row.id, row.rating, row.time) for row in old_rows}
    old_times = {row.time for row in old_rows}
    matches: Counter[str] = Counter()
    starts: dict[str, float | None] = {}
    for row in newer_rows:
        if (row.id, row.rating, row.time) in old_ratings:
            matches[row.rater_id] += 1
        starts[row.rater_id] = row.started or starts.get(row.rater_id)
    for rater_id, started in starts.items():
        if started in old_times:
            matches[rater_id] += 1
    return max(sorted(matches), key=matches.__getitem__, default="")
