"""The kept AANs as the report shows them, and the choice of a few as examples."""

from collections import Counter, defaultdict

import pyarrow.compute as pc

from aanspark.base.wording import Row, with_class
from aanspark.study.folder import StudyFolder

_NEIGHBOURS = 5


def kept_phrases(study: StudyFolder) -> list[Row]:
    """The rows of `kept_aans`, with `sentences`, `documents` and `neighbours`; commonest first.

    A neighbour is a name and a cosine. The name has its class if the study has it in several.
    """
    sums = study.table("vocabulary", ["item", "sentences", "documents"]).to_pydict()
    classes = Counter(sums.pop("item"))
    neighbours = defaultdict(list)
    found = study.table("neighbours", ["item_id", "rank", "neighbour", "neighbour_kind", "cosine"])
    for row in found.filter(pc.less_equal(found["rank"], _NEIGHBOURS)).to_pylist():
        name = row["neighbour"]
        if classes[name] > 1:
            name = with_class(name, row["neighbour_kind"])
        neighbours[row["item_id"]].append((name, row["cosine"]))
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
