"""Tell apart raters who have the same name.

A rater is a name together with the id that the rating page gave it in one browser. Spreadsheets and
older pages (see `migrations`) give no id, so their rows must first be assigned to a rater.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from aanspark.base.errors import InputError
from aanspark.replication.gold.entries import Entry, Rater
from aanspark.replication.gold.migrations import id_of_continuation
from aanspark.replication.gold.reading import rater_name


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
    label_of, wanted = labels(entries), rater_name(text)
    matches = [r for r in label_of if wanted and wanted in (r.name, r.id, full_label(r))]
    if not matches:
        raise InputError(
            f"No rater is called {text!r}. The raters are: {', '.join(label_of.values())}."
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
    # A sheet may say whose it is by a full label, such as `anna (r3f9a2c1d)`.
    by_label = {full_label(entry.author): entry.author for entry in entries}
    labelled = set()
    for entry in given:
        if entry.rater in by_label:
            entry.rater, entry.rater_id = by_label[entry.rater]
            labelled.add((entry.rater, entry.digest))

    # The remaining rows without an id are assigned together, by name and file.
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
            newer_rows = [entry for entry in with_id[name] if _is_from_a_browser(entry)]
            rater_id = id_of_continuation(rows, newer_rows)
        elif not rater_id:
            sheets.append(rows)
        for row in rows:
            row.rater_id = rater_id

    # Sheets come last, when it is known how many raters have each name.
    namesakes: dict[str, set[Rater]] = defaultdict(set)
    for entry in entries:
        if not entry.retired and (entry.rater_id or _is_from_a_browser(entry)):
            namesakes[entry.rater].add(entry.author)
    for rows in sheets:
        rater_id = _id_for_sheet(rows, namesakes[rows[0].rater], stored)
        for row in rows:
            row.rater_id = rater_id


def _is_from_a_browser(entry: Entry) -> bool:
    """Return whether the rating page made the entry, even if a spreadsheet saved its file again.

    Such a file is recognised by having times but no platform's status.
    """
    return entry.from_page or (entry.time is not None and not entry.status)


def _id_in_same_file(rows: list[Entry], identified: list[Entry]) -> str:
    """Return the id of the file's other rows, or the one that it got at an earlier import."""
    ids = {entry.rater_id for entry in identified if entry.digest == rows[0].digest}
    return ids.pop() if len(ids) == 1 else ""


def _id_for_sheet(rows: list[Entry], namesakes: set[Rater], stored: list[Entry]) -> str:
    """Return the id of the one rater whom a sheet can mean, such as a sheet of corrections.

    A sheet that was imported before stays with its rater when a namesake turns up later.
    """
    if len(namesakes) <= 1:
        return next((rater.id for rater in namesakes), "")
    first = rows[0]
    earlier = [entry for entry in stored if entry.rater == first.rater]
    ids = {e.rater_id for e in earlier if e.digest == first.digest}
    if not ids:
        ids = {e.rater_id for e in earlier if e.path == first.path and not e.retired}
    if len(ids) == 1 or first in stored:
        return min(ids)
    raise InputError(
        f"{first.place}: {len(namesakes)} raters are called {first.rater!r}, and this row does not "
        f"say whose it is. In a `rater` column, write one of {_choices(namesakes)}, or another "
        "name if it is somebody else's."
    )


def _choices(raters: Iterable[Rater]) -> str:
    return ", ".join(repr(full_label(rater)) for rater in sorted(raters))
