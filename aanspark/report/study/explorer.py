"""The report's explorer. Its data are arrays, which `explorer/phrases.js` names."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup

from aanspark.base.wording import MEASURES, Row, short_paths
from aanspark.report.page import embedded, fragment, language_tag
from aanspark.report.quoting import quotations
from aanspark.report.study.metadata import metadata_lines
from aanspark.report.study.others import other_phrases
from aanspark.report.study.shares import explorer_shares
from aanspark.report.study.thresholds import why_dropped
from aanspark.study.folder import StudyFolder
from aanspark.study.migrations import NO_OCCURRENCES

MAX_LISTED = 20_000
MAX_DETAILED = 5_000
"""Of the kept AANs. With these the page stays small enough to mail."""
_JOINT = "\x00"


def section(study: StudyFolder, kept: list[Row]) -> Markup:
    """`kept` has the rows of `kept_phrases`. Flexible AANs, being few, are cut last."""
    listed = sorted(kept, key=lambda row: row["order_class"] != "flexible")[:MAX_LISTED]
    others, stack = other_phrases(study, kept), study.settings.stack
    data = _kept_data(study, listed, others.kept) | _others_data(others.rows)
    data |= explorer_shares(study, listed + others.rows)
    data |= {
        "forms": list(others.forms.items()),
        "filters": why_dropped(study),
        "meanings": MEASURES,
    }
    below = study.facts("cooccurrence")["thresholds"]["rigid_below"]
    data["rigid_below"] = below if math.isfinite(below) else None
    data["evidence"] = study.settings.counting.evidence
    data |= {"stack": stack.name, "side": stack.side, "lang": language_tag(study)}
    return fragment(
        "explorer.html",
        data=embedded(data),
        stack=stack,
        kept=len(kept),
        others=others,
        no_occurrences=NO_OCCURRENCES,
        most_listed=MAX_LISTED,
        most_detailed=MAX_DETAILED,
        has_documents=study.has_table("documents"),
        has_shares="shares" in data,
        has_measures=bool(data["columns"]),
    )


def _kept_data(study: StudyFolder, listed: list[Row], uses: dict[str, Row]) -> dict[str, Any]:
    """`uses` has the figures from `occurrences`, if the study has that table."""
    detailed = listed[:MAX_DETAILED]
    columns, attested, reverse = _measures(study, detailed)
    sources, metadata, examples = _examples(study, detailed)
    reasons = list(dict.fromkeys(row["dropped"] for row in listed))
    rows = []
    for place, row in enumerate(listed):
        cells = [row["first"], row["second"], row["noun"], int(row["order_class"] == "flexible")]
        figures = uses.get(row["item"], row)
        cells += [figures[name] for name in ("count", "reverse_count", "sentences", "documents")]
        cells += [reasons.index(row["dropped"]), row["count"], row["reverse_count"]]
        if place < MAX_DETAILED:
            neighbours = [(name, round(100 * cosine)) for name, cosine in row["neighbours"]]
            cells += [attested[place], reverse[place], neighbours, *examples[place]]
        rows.append(cells)
    shared = {"columns": columns, "sources": sources, "metadata": metadata, "reasons": reasons}
    return shared | {"rows": rows}


def _others_data(others: list[Row]) -> dict[str, Any]:
    """Each row ends with its place in `sorts`, which holds what many rows share."""
    sorts: dict[tuple, int] = {}
    rows = []
    for row in others:
        reordering = tuple(map(row["phrase"].split(" ").index, row["reverse"].split(" ")))
        sort = (row["pattern"], row["filter"], row["kinds"], reordering)
        counts = row["count"], row["reverse_count"], row["sentences"], row["documents"]
        rows.append((row["phrase"], *counts, row["strict"], sorts.setdefault(sort, len(sorts))))
    return {"others": rows, "sorts": list(sorts)}


def _measures(study: StudyFolder, phrases: list[Row]) -> tuple[list[list[str]], list, list]:
    """The models and measures, and each phrase's values in both orders, in hundredths."""
    table = study.table("measures")

    def joined(*names: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(table[name] for name in names), _JOINT)

    triples, keys = joined("first", "second", "noun"), joined("model", "measure")
    columns = pc.unique(keys)
    column = pc.index_in(keys, columns).to_numpy()
    values = table["value"].to_numpy()
    orders = []
    for names in (("first", "second", "noun"), ("second", "first", "noun")):
        wanted = pa.array([_JOINT.join(row[n] for n in names) for row in phrases], pa.string())
        row = pc.index_in(triples, wanted).fill_null(-1).to_numpy()
        known = (row >= 0) & np.isfinite(values)
        grid = np.full((len(phrases), len(columns)), None, object)
        grid[row[known], column[known]] = np.rint(100 * values[known]).astype(np.int64)
        orders.append(grid.tolist())
    return [key.split(_JOINT) for key in columns.to_pylist()], orders[0], orders[1]


def _examples(study: StudyFolder, phrases: list[Row]) -> tuple[list[str], list[str], list[tuple]]:
    """The files and the lines of metadata. And for each phrase its examples, which point into
    both, and how many more were too like them."""
    table = study.table("examples")
    items = [row["item"] for row in phrases]
    table = table.filter(pc.is_in(table["item"], pa.array(items, pa.string())))
    names = short_paths(pc.unique(table["source"]).to_pylist())
    places = {path: place for place, path in enumerate(names)}
    lines = metadata_lines(study, pc.unique(table["document"]))
    metadata: dict[str, int] = {}

    def cells(row: Row) -> tuple:
        about = metadata.setdefault(lines.get(row["document"], ""), len(metadata))
        return row["before"], row["words"], row["after"], places[row["source"]], row["line"], about

    stored, examples = defaultdict(list), []
    for row in table.to_pylist():
        stored[row["item"]].append(row)
    for item in items:
        shown = quotations(stored[item])
        examples.append(([*map(cells, shown)], len(stored[item]) - len(shown)))
    return list(names.values()), list(metadata), examples
