"""Telling apart raters who have the same name.

A rater is a name together with the id that the rating page gave it in one browser. Spreadsheets and
the pages of versions 0.1.0 and 0.2.0 give no id, so their rows are first assigned to a rater.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from aanspark.base.errors import InputError
from aanspark.replication.gold.reading import Entry, Rater, rater_name


def full_label(rater: Rater) -> str:
    """Return the rater's name and id as one text, such as `anna (r3f9a2c1d)`."""
    return f"{rater.name} ({rater.id or 'no id'})"


def name_in_label(label: str, rater_id: str) -> str:
    """Return the name in a label that `labels` made for the rater with this id."""
    return label.removesuffix(full_label(Rater("", rater_id)))


def labels(entries: Iterable[Entry]) -> dict[Rater, str]:
    """Return what to call each rater: the name, with the id only if another rater shares it."""
    raters = sorted({entry.author for entry in entries if not entry.retired})
    namesakes = Counter(rater.name for rater in raters)
    return {r: full_label(r) if namesakes[r.name] > 1 else r.name for r in raters}


def find_rater(text: str, entries: Iterable[Entry]) -> Rater:
    """Return the one rater whom the user means by a name, an id or a full label."""
    known, wanted = labels(entries), rater_name(text)
    matches = [r for r in known if wanted and wanted in (r.name, r.id, full_label(r))]
    if not matches:
        raise InputError(
            f"No rater is called {text!r}. The raters are: {', '.join(known.values())}."
        )
    if len(matches) > 1:
        raise InputError(
            f"{len(matches)} raters are called {text!r}. Name one of them: {_choices(matches)}."
        )
    return matches[0]


def assign_raters(stored: list[Entry], given: list[Entry]) -> None:
    """Fill in `rater_id` in the rows that lack it but are the work of a rater who has one.

    `stored` are the rows of earlier imports, and `given` are those of the files being imported.
    """
    entries = stored + given
    by_label = {full_label(entry.author): entry.author for entry in entries}
    labelled = set()
    for entry in given:
        if entry.rater in by_label:
            entry.rater, entry.rater_id = by_label[entry.rater]
            labelled.add((entry.rater, entry.digest))

    with_id: dict[str, list[Entry]] = defaultdict(list)
    without_id: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.rater_id:
            with_id[entry.rater].append(entry)
        elif (entry.rater, entry.digest) not in labelled:
            without_id[entry.rater, entry.digest].append(entry)

    sheets = []
    for (name, _), rows in without_id.items():
        rater_id = _id_in_same_file(rows, with_id[name])
        if not rater_id and any(map(_is_from_a_browser, rows)):
            rater_id = _id_of_continuation(rows, with_id[name])
        elif not rater_id:
            sheets.append(rows)
        for row in rows:
            row.rater_id = rater_id

    namesakes: dict[str, set[Rater]] = defaultdict(set)
    for entry in entries:
        if not entry.retired and (entry.rater_id or _is_from_a_browser(entry)):
            namesakes[entry.rater].add(entry.author)
    for rows in sheets:
        rater_id = _id_for_sheet(rows, namesakes[rows[0].rater], stored)
        for row in rows:
            row.rater_id = rater_id


def _is_from_a_browser(entry: Entry) -> bool:
    """A page's file that a spreadsheet has saved again is still known by its times."""
    return entry.from_page or (entry.time is not None and not entry.status)


def _id_in_same_file(rows: list[Entry], identified: list[Entry]) -> str:
    """Return the id of the file's other rows, or the one that it got at an earlier import."""
    ids = {entry.rater_id for entry in identified if entry.digest == rows[0].digest}
    return ids.pop() if len(ids) == 1 else ""


def _id_of_continuation(rows: list[Entry], identified: list[Entry]) -> str:
    """Return the id of the rater who went on with the work in an older page's file, if any did.

    A rating keeps its time, to the millisecond, in every later file from the same browser.
    `started` still shows the link after every one of the older ratings has been corrected. The
    page of 0.1.0 kept no times, so whoever went on from it has no `started`.
    """
    ratings = {(row.id, row.rating, row.time) for row in rows}
    times = {row.time for row in rows}
    evidence: Counter[str] = Counter()
    starts: dict[str, float | None] = {}
    for entry in filter(_is_from_a_browser, identified):
        evidence[entry.rater_id] += (entry.id, entry.rating, entry.time) in ratings
        starts[entry.rater_id] = entry.started or starts.get(entry.rater_id)
    evidence.update(rater_id for rater_id, started in starts.items() if started in times)
    return max(sorted(+evidence), key=evidence.__getitem__, default="")


def _id_for_sheet(rows: list[Entry], namesakes: set[Rater], stored: list[Entry]) -> str:
    """Return the id of the one rater whom a sheet can mean, such as a sheet of corrections.

    A sheet that was imported before stays with its rater when a namesake turns up later.
    """
    if len(namesakes) <= 1:
        return next((rater.id for rater in namesakes), "")
    first = rows[0]
    earlier = [entry for entry in stored if entry.rater == first.rater]
    ids = {e.rater_id for e in earlier if e.digest == first.digest} or {
        e.rater_id for e in earlier if e.path == first.path and not e.retired
    }
    if len(ids) == 1 or first in stored:
        return min(ids)
    raise InputError(
        f"{first.place}: {len(namesakes)} raters are called {first.rater!r}, and this row does not "
        f"say whose it is. In a `rater` column, write one of {_choices(namesakes)}, or another "
        "name if it is somebody else's."
    )


def _choices(raters: Iterable[Rater]) -> str:
    return ", ".join(repr(full_label(rater)) for rater in sorted(raters))
