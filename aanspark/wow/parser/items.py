"""The chart's items, and the steps that make one from others.

An item starts as a head child under a new parent, takes modifiers on the right, stops, takes
modifiers on the left, and stops again, which completes it. Each step drafts its item in the first
free row of the chart, and `keep` decides whether it stays.
"""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser import model
from aanspark.wow.parser.model import NONE

COMPLETE = 2
"""The third phase of an item, after RIGHT and LEFT."""

ITEM = np.dtype(
    [
        ("score", "f8"),  # The model's log probability, plus what the guide adds.
        ("prior", "f8"),  # Of the label, head tag and head word, which are yet to be generated.
        ("merit", "f8"),  # What the beam compares.
        ("key", "i8"),  # Of all that the future depends on. Only the best item with a key stays.
        ("phase", "i8"),
        ("label", "i8"),
        ("word", "i8"),  # The head word, as a row of the sentence's candidates.
        ("head", "i8"),  # The head child's label.
        ("anchor", "i8"),  # In a base NP, the last modifier's word; otherwise the head word.
        ("frame", "i8"),  # The arguments still needed on this side.
        ("previous", "i8"),
        ("distance", "i8"),
        ("has_verb", "i8"),
        ("unaries", "i8"),  # How many phrases are stacked on this very span.
        ("source", "i8"),  # The item that this one continues, or its head child; -1 for a word.
        ("modifier", "i8"),  # The item that it took, or -1.
    ]
)

CANDIDATE = np.dtype(
    [
        ("position", "i8"),
        ("tag", "i8"),
        ("word", "i8"),
        ("given_tag", "f8"),  # P(word | tag).
        ("bonus", "f8"),
    ]
)
"""A word with one of the tags that it may have."""

CELL_ROOM = 1 << 13
"""The most items that one cell can be offered."""


@inlined
def draft(chart: np.ndarray, used: int, source: int, phase: int, gain: float) -> None:
    chart[used] = chart[source]
    item = chart[used]
    item["score"] += gain
    item["phase"], item["source"], item["modifier"] = phase, source, -1


@inlined
def open_side(chart: np.ndarray, used: int, frame: int) -> None:
    item = chart[used]
    item["frame"], item["previous"], item["distance"] = frame, NONE, 0
    item["anchor"] = item["word"]


@inlined
def keep(
    chart: np.ndarray, used: int, first: int, slots: np.ndarray, floors: np.ndarray, beam: float
) -> int:
    """Keep the draft if it is within the beam and the best of its key. Returns the rows in use.

    The cell's items start at `first`. `slots` is a hash table of them, in which rows from before
    `first` count as free, so it is never cleared. `floors` is the least merit for each phase.
    """
    item = chart[used]
    if item["merit"] < floors[item["phase"]] or used - first >= CELL_ROOM:
        return used
    key = model.key(item["phase"], item["label"], item["word"], item["has_verb"])
    if item["phase"] != COMPLETE:
        key = model.key(key, item["head"], item["anchor"], item["frame"])
        key = model.key(key, item["previous"], item["distance"], model.as_int(item["unaries"] > 0))
    at = key & (len(slots) - 1)
    while slots[at] >= first and chart[slots[at]]["key"] != key:
        at = (at + 1) & (len(slots) - 1)
    if slots[at] >= first:
        if chart[slots[at]]["score"] >= item["score"]:
            return used
        chart[slots[at]]["merit"] = -np.inf
    slots[at], item["key"] = used, key
    if item["source"] >= 0:  # A bare word would crowd out the phrases over it.
        floors[item["phase"]] = max(floors[item["phase"]], item["merit"] - beam)
    return used + 1


@kernel
def survivors(
    chart: np.ndarray, first: int, used: int, phase: int, floor: float, out: np.ndarray
) -> int:
    """Write the rows of a cell's best items in one phase to `out`, best first; say how many."""
    count = 0
    for row in range(first, used):
        merit = chart[row]["merit"]
        if chart[row]["phase"] != phase or merit < floor:
            continue
        at = count
        while at and chart[out[at - 1]]["merit"] < merit:
            if at < len(out):
                out[at] = out[at - 1]
            at -= 1
        if at < len(out):
            out[at] = row
        count = min(count + 1, len(out))
    return count
