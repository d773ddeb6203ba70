"""The items of the chart, and the steps that add, merge and prune them.

An *item* is a word, or a finished or unfinished phrase, over a span. A phrase passes through three
*phases*. It starts as a head child under a new parent and takes modifiers on the `RIGHT`. Then it
takes modifiers on the `LEFT`. When that side stops too, it is `COMPLETE`.

The *chart* is one array of all items, which refer to each other by row. A *cell* is the items of
one span, which lie in consecutive rows. `used` is always the number of rows in use. Each step
writes its item into the first free row with `draft`, and `keep` decides whether it stays.
"""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser import model
from aanspark.wow.parser.model import NONE

COMPLETE = 2
"""The third phase of an item, after RIGHT and LEFT."""

ITEM = np.dtype(
    [
        ("score", "f8"),  # The model's log probability of the inside, plus the guide's bonuses.
        ("prior", "f8"),  # log P(label, head tag, head word), which `score` does not yet include.
        ("merit", "f8"),  # The figure of merit for pruning: score + prior + the guide's `reach`.
        ("key", "i8"),  # A hash of all fields that later steps depend on.
        ("phase", "i8"),
        ("label", "i8"),
        ("word", "i8"),  # The head word, as a row of the sentence's candidates.
        ("head", "i8"),  # The head child's label.
        ("anchor", "i8"),  # In a base NP, the last modifier's word; otherwise the head word.
        ("frame", "i8"),  # The arguments still needed on this side.
        ("previous", "i8"),  # The label of the last modifier on this side, or NONE.
        ("distance", "i8"),  # See `model.distance`.
        ("has_verb", "i8"),  # 1 if it contains a verb that is not inside a base NP.
        ("unaries", "i8"),  # How many single-child phrases are stacked on this same span.
        ("source", "i8"),  # The item that this one continues, or its head child; -1 for a word.
        ("modifier", "i8"),  # The item that the last step attached, or -1.
    ]
)

CANDIDATE = np.dtype(
    [
        ("position", "i8"),
        ("tag", "i8"),
        ("word", "i8"),
        ("given_tag", "f8"),  # P(word | tag).
        ("bonus", "f8"),  # The guide's weighted log probability of this tag.
    ]
)
"""A word with one of the tags that it may have."""

CELL_ROOM = 1 << 13
"""The most rows that one cell may use. Any further items are dropped."""


@inlined
def draft(chart: np.ndarray, used: int, source: int, phase: int, gain: float) -> None:
    """Copy the item in row `source` to the first free row, set its phase, and add `gain`."""
    chart[used] = chart[source]
    item = chart[used]
    item["score"] += gain
    item["phase"], item["source"], item["modifier"] = phase, source, -1


@inlined
def open_side(chart: np.ndarray, used: int, frame: int) -> None:
    """Prepare the drafted item for its first modifier on a side that has this `frame`."""
    item = chart[used]
    item["frame"], item["previous"], item["distance"] = frame, NONE, 0
    item["anchor"] = item["word"]


@inlined
def keep(
    chart: np.ndarray, used: int, first: int, slots: np.ndarray, floors: np.ndarray, beam: float
) -> int:
    """Keep the drafted item if it is worth keeping, and return the new number of rows in use.

    There are two tests. The first is the beam: the item's merit must be within `beam` of the best
    in its cell and phase. The second is dynamic programming: of several items with the same key,
    only the one with the best score can be part of the best parse.

    `first` is the cell's first row, and `floors` holds the lowest merit allowed in each phase.
    `slots` is a hash table from keys to rows. Rows before `first` belong to earlier cells and count
    as free, so the table never needs clearing.
    """
    item = chart[used]
    if item["merit"] < floors[item["phase"]] or used - first >= CELL_ROOM:
        return used
    key = model.key(item["phase"], item["label"], item["word"], item["has_verb"])
    if item["phase"] != COMPLETE:
        key = model.key(key, item["head"], item["anchor"], item["frame"])
        key = model.key(key, item["previous"], item["distance"], model.as_int(item["unaries"] > 0))
    slot = key & (len(slots) - 1)
    while slots[slot] >= first and chart[slots[slot]]["key"] != key:
        slot = (slot + 1) & (len(slots) - 1)
    if slots[slot] >= first:
        if chart[slots[slot]]["score"] >= item["score"]:
            return used
        chart[slots[slot]]["merit"] = -np.inf  # The beaten item keeps its row, but is pruned.
    slots[slot], item["key"] = used, key
    if item["source"] >= 0:  # A bare word sets no floor: it would prune the phrases over it.
        floors[item["phase"]] = max(floors[item["phase"]], item["merit"] - beam)
    return used + 1


@kernel
def survivors(
    chart: np.ndarray, first: int, used: int, phase: int, floor: float, out: np.ndarray
) -> int:
    """Write the rows of a cell's best items in one phase to `out`, and return how many there are.

    This is an insertion sort, best first, of at most `len(out)` items whose merit reaches `floor`.
    """
    count = 0
    for row in range(first, used):
        merit = chart[row]["merit"]
        if chart[row]["phase"] != phase or merit < floor:
            continue
        rank = count
        while rank and chart[out[rank - 1]]["merit"] < merit:
            if rank < len(out):
                out[rank] = out[rank - 1]
            rank -= 1
        if rank < len(out):
            out[rank] = row
        count = min(count + 1, len(out))
    return count
