"""The data of the report's explorer, and its list of example phrases."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.report.metadata import metadata_lines
from aanspark.report.page import language_tag
from aanspark.report.shares import explorer_shares
from aanspark.report.wording import Row, short_paths
from aanspark.study.folder import StudyFolder

MAX_LISTED = 20_000
MAX_DETAILED = 5_000
"""With these the page stays small enough to mail."""
_NEIGHBOURS = 5
_CONTEXT = 70
"""Characters of a sentence on each side of its phrase."""
_JOINT = "\x00"


def kept_phrases(study: StudyFolder) -> list[Row]:
    """The rows of `kept_aans`, with `sentences`, `documents` and `neighbours`; commonest first."""
    sums = study.table("vocabulary", ["sentences", "documents"]).to_pydict()
    neighbours = defaultdict(list)
    found = study.table("neighbours", ["item_id", "rank", "neighbour", "cosine"])
    for row in found.filter(pc.less_equal(found["rank"], _NEIGHBOURS)).to_pylist():
        neighbours[row["item_id"]].append((row["neighbour"], round(row["cosine"], 2)))
    phrases = [
        row
        | {name: values[row["id"]] for name, values in sums.items()}
        | {"neighbours": neighbours[row["id"]]}
        for row in study.table("kept_aans").to_pylist()
    ]
    return sorted(phrases, key=lambda row: (-row["sentences"], row["item"]))


def showcase(phrases: list[Row], each: int = 6) -> list[Row]:
    """Well-attested AANs of both classes, no two of a class with an adjective in common."""
    chosen: list[Row] = []
    for order_class in ("flexible", "rigid"):
        used: set[str] = set()
        for row in phrases:
            fresh = used.isdisjoint((row["first"], row["second"]))
            if row["order_class"] == order_class and fresh and len(used) < 2 * each:
                used |= {row["first"], row["second"]}
                chosen.append(row)
    return chosen


def as_written(study: StudyFolder) -> dict[str, str]:
    """Each kept phrase's words in its first sentence."""
    rows = study.table("examples", ["item", "text", "start", "end"]).to_pylist()
    return {row["item"]: row["text"][row["start"] : row["end"]] for row in reversed(rows)}


def explorer_data(study: StudyFolder, phrases: list[Row], others: list[Row]) -> dict[str, Any]:
    """Rows are arrays, which `explorer.js` names. Flexible AANs, being few, are cut last."""
    listed = sorted(phrases, key=lambda row: row["order_class"] != "flexible")[:MAX_LISTED]
    detailed = listed[:MAX_DETAILED]
    columns, attested, reverse = _measures(study, detailed)
    sources, metadata, examples = _examples(study, detailed)
    reasons = list(dict.fromkeys(row["dropped"] for row in listed))
    rows = []
    for place, row in enumerate(listed):
        cells = [row["first"], row["second"], row["noun"], int(row["order_class"] == "flexible")]
        cells += [row["count"], row["reverse_count"], row["sentences"], row["documents"]]
        cells.append(reasons.index(row["dropped"]))
        if place < MAX_DETAILED:
            cells += [attested[place], reverse[place], row["neighbours"], examples[row["item"]]]
        rows.append(cells)
    data: dict[str, Any] = {
        "columns": columns,
        "sources": sources,
        "metadata": metadata,
        "reasons": reasons,
    }
    data |= {"stack": study.settings.stack.name, "lang": language_tag(study)}
    return data | {"rows": rows} | _others(study, others) | explorer_shares(study, listed + others)


def _others(study: StudyFolder, others: list[Row]) -> dict[str, Any]:
    """Each row ends with its place in `sorts`, which holds what many rows share."""
    sorts: dict[tuple, int] = {}
    rows = []
    for row in others:
        sort = sorts.setdefault((row["pattern"], row["filter"], *row["kinds"]), len(sorts))
        names = ("phrase", "reverse", "count", "reverse_count", "sentences", "documents", "strict")
        rows.append([*(row[name] for name in names), sort])
    filters, stack = study.table("filters").to_pylist(), study.settings.stack.name
    asked = {row["filter"]: row["description"] for row in filters if row["kind"] == stack}
    return {"others": rows, "sorts": list(sorts), "filters": asked}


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


def _examples(
    study: StudyFolder, phrases: list[Row]
) -> tuple[list[str], list[str], dict[str, list]]:
    """The files, the lines of metadata, and each phrase's examples, which point into both."""
    table = study.table("examples")
    items = pa.array([row["item"] for row in phrases], pa.string())
    table = table.filter(pc.is_in(table["item"], items))
    names = short_paths(pc.unique(table["source"]).to_pylist())
    places = {path: place for place, path in enumerate(names)}
    lines = metadata_lines(study, pc.unique(table["document"]))
    metadata: dict[str, int] = {}
    examples = defaultdict(list)
    for row in table.to_pylist():
        text, start, end = row["text"], row["start"], row["end"]
        before, after = text[:start], text[end:]
        if len(before) > _CONTEXT:
            before = "… " + before[-_CONTEXT:].partition(" ")[2]
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT].rpartition(" ")[0] + " …"
        cells = [before, text[start:end], after, places[row["source"]], row["line"]]
        cells.append(metadata.setdefault(lines.get(row["document"], ""), len(metadata)))
        examples[row["item"]].append(cells)
    return list(names.values()), list(metadata), examples
