"""The decoder: a bottom-up (CKY) chart parser with beam search. Read `model` and `items` first.

Spans are filled from the shortest to the longest. For each, `_attach` joins an unfinished phrase
with a complete neighbour at every split point. Then `_close` takes the steps that need no further
word. Only the best items of the span are kept for use in longer spans.

The helper kernels share the arguments of `decode`, with `reach` and `bonus` cut down to the current
span. `items.keep` describes `used`, `first`, `slots` and `floors`. A kernel that adds items returns
the new value of `used`.
"""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser import model
from aanspark.wow.parser.items import CELL_ROOM, COMPLETE, ITEM, draft, keep, open_side, survivors
from aanspark.wow.parser.model import FLOOR, LEFT, NONE, RIGHT, as_int, probability

_MAX_UNARIES = 4
"""The most single-child phrases that may be stacked on one span."""
_NO_FLOOR = -1e30
"""The floor of an empty cell. It is finite, so that a merit of minus infinity falls below it."""
_WORD_MERIT = 1e30
"""The merit of a bare word, which is so high that the beam never prunes it."""


@kernel
def decode(
    candidates: np.ndarray,
    bonus: np.ndarray,
    reach: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    frames: np.ndarray,
    attaches: np.ndarray,
    priors: np.ndarray,
    beam: float,
    width: int,
) -> tuple[np.ndarray, int, float]:
    """Search for the best parse of one sentence.

    Args:
        candidates: Each word with each tag that it may have, of type `CANDIDATE`.
        bonus: By start, end and label, what the guide adds to the score of a phrase.
        reach: By start, end, phase and label, the guide's log probability of the likeliest phrase
            that such an item can grow into. Minus infinity rules the item out.
        counts: The model's hash table. This and the next four are the fields of `Grammar`.
        labels: The properties of each label.
        frames: The frames to try, by side, parent and head child.
        attaches: Which modifiers each parent may take.
        priors: log P(label, head tag).
        beam: How far an item's merit may fall below the best of its cell and phase.
        width: The most items to keep for each cell and phase.

    Returns:
        The chart, the row of the best parse (or -1 if there is none), and that parse's score.
    """
    length = len(bonus)
    chart = np.empty(4 * CELL_ROOM, ITEM)
    # By start, end and phase: the rows of the items that survived pruning, and their number.
    kept = np.empty((length, length + 1, 3, width), np.int32)
    sizes = np.zeros((length, length + 1, 3), np.int64)
    slots = np.full(2 * CELL_ROOM, -1, np.int64)
    floors = np.empty(3)
    used = as_int(0)
    for span_length in range(1, length + 1):
        for start in range(length - span_length + 1):
            end, first = start + span_length, used
            if used + CELL_ROOM >= len(chart):
                chart = _grown(chart)
            floors[:] = _NO_FLOOR
            span_reach = reach[start, end]
            if span_length == 1:
                used = _add_words(chart, used, start, candidates, labels)
            for split in range(start + 1, end):
                for side in range(2):
                    # The inner part holds the head, and the outer part becomes its modifier.
                    inner, outer = (start, split), (split, end)
                    if side == LEFT:
                        inner, outer = outer, inner
                    growing, complete = (*inner, side), (*outer, COMPLETE)
                    if sizes[growing] and sizes[complete]:
                        used = _attach(
                            chart, used, first, slots, floors, beam, span_reach,
                            kept[growing][: sizes[growing]], kept[complete][: sizes[complete]],
                            candidates, counts, labels, attaches,
                        )  # fmt: skip
            used = _close(
                chart, used, first, slots, floors, beam, span_reach, bonus[start, end],
                candidates, counts, labels, frames, priors,
            )  # fmt: skip
            for phase in range(3):
                out = kept[start, end, phase]
                sizes[start, end, phase] = survivors(chart, first, used, phase, floors[phase], out)
    best, score = _best_root(
        chart, kept[0, length, COMPLETE][: sizes[0, length, COMPLETE]], candidates, counts
    )
    return chart, best, score


@kernel
def _grown(chart: np.ndarray) -> np.ndarray:
    """Return a copy of the chart with twice as many rows."""
    larger = np.empty(2 * len(chart), ITEM)
    for row in range(len(chart)):
        larger[row] = chart[row]
    return larger


@kernel
def _add_words(
    chart: np.ndarray, used: int, position: int, candidates: np.ndarray, labels: np.ndarray
) -> int:
    """Add a complete item for each candidate tag of the word at `position`."""
    for row in range(len(candidates)):
        word = candidates[row]
        if word["position"] == position:
            item = chart[used]
            item["score"], item["merit"], item["phase"] = word["bonus"], _WORD_MERIT, COMPLETE
            item["label"], item["word"], item["unaries"] = word["tag"], row, 0
            item["has_verb"], item["source"] = labels[word["tag"]]["is_verb"], -1
            used += 1
    return used


@inlined
def _conditioning_label(chart: np.ndarray, row: int, labels: np.ndarray) -> int:
    """Return the label that an item's next modifier is conditioned on.

    This is the head child's label, except in a base NP, where it is the previous modifier's.
    """
    item = chart[row]
    is_chained = labels[item["label"]]["is_base_np"] and item["previous"] != NONE
    return item["previous"] if is_chained else item["head"]


@kernel
def _attach(
    chart: np.ndarray,
    used: int,
    first: int,
    slots: np.ndarray,
    floors: np.ndarray,
    beam: float,
    reach: np.ndarray,
    growing: np.ndarray,
    complete: np.ndarray,
    candidates: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    attaches: np.ndarray,
) -> int:
    """Let each unfinished item in `growing` take each item in `complete` as its next modifier.

    Both are arrays of rows, of two adjacent spans. The new item's score is the sum of their scores,
    the log probability of the modifier's label and tag, and that of its head word.
    """
    for row in growing:
        item = chart[row]
        side, parent, frame = item["phase"], item["label"], item["frame"]
        # An estimate of the score that lies outside the item. The two add up to its merit.
        outside = item["prior"] + reach[side, parent]
        if outside == -np.inf:
            continue
        head, anchor = _conditioning_label(chart, row, labels), candidates[item["anchor"]]
        tag, word = anchor["tag"], anchor["word"]
        contexts = model.modifier_contexts(
            side, parent, head, tag, word, frame, item["previous"], item["distance"]
        )
        for child_row in complete:
            child = chart[child_row]
            label, child_word = child["label"], candidates[child["word"]]
            slot = labels[label]["slot"]
            # Try the child as an adjunct, and also as an argument if the frame needs one like it.
            for is_argument in range(1 + (frame // slot % model.SLOT_RANGE > 0)):
                # The least gain that stays within the beam. Log probabilities are never positive,
                # so the pair can be given up as soon as the gain so far is too low.
                needed = floors[side] - item["score"] - child["score"] - outside
                if needed > 0 or not attaches[side, parent, label, is_argument]:
                    continue
                outcome = model.modifier(label, is_argument, child_word["tag"])
                gain = np.log(probability(counts, contexts, outcome, FLOOR))
                if gain < needed:
                    continue
                # The word's probability is smoothed towards P(word | tag).
                lexical = model.word_contexts(side, parent, head, tag, word, outcome)
                gain += np.log(
                    probability(counts, lexical, child_word["word"], child_word["given_tag"])
                )
                if gain < needed:
                    continue
                draft(chart, used, row, side, gain + child["score"])
                new = chart[used]
                new["merit"], new["modifier"], new["unaries"] = new["score"] + outside, child_row, 0
                new["frame"], new["previous"] = frame - is_argument * slot, label
                crosses_verb = 0
                if labels[parent]["is_base_np"]:
                    new["anchor"] = child["word"]
                else:
                    # The lowest bit of a distance says whether a verb has been crossed already.
                    crosses_verb = item["distance"] % 2 | child["has_verb"]
                    new["has_verb"] |= crosses_verb
                new["distance"] = model.distance(labels[label]["role"], crosses_verb)
                used = keep(chart, used, first, slots, floors, beam)
    return used


@kernel
def _close(
    chart: np.ndarray,
    used: int,
    first: int,
    slots: np.ndarray,
    floors: np.ndarray,
    beam: float,
    reach: np.ndarray,
    bonus: np.ndarray,
    candidates: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    frames: np.ndarray,
    priors: np.ndarray,
) -> int:
    """Take every step that adds no word to the span, for all items of the current cell.

    - A `COMPLETE` item becomes the head child of each possible parent, which opens its right side.
    - A `RIGHT` item whose frame is empty stops that side, and opens its left side.
    - A `LEFT` item whose frame is empty stops that side, and becomes complete.

    Opening a side makes one item for each frame. New items are appended to the cell, so the loop
    reaches them too. An item's `unaries` counts the single-child phrases stacked on its span.
    """
    row = first - 1
    while row + 1 < used:
        row += 1
        item = chart[row]
        phase, label, head_word = item["phase"], item["label"], candidates[item["word"]]
        if item["merit"] < floors[phase]:
            continue
        tag, word = head_word["tag"], head_word["word"]
        if phase == COMPLETE:
            side, head, gain = RIGHT, label, 0.0
            parents = range(len(labels) if item["unaries"] < _MAX_UNARIES else 0)
        else:
            if item["frame"] or reach[phase + 1, label] == -np.inf:
                continue
            # A RIGHT item goes on under its own label. A LEFT item has no side left to open.
            side, head, parents = LEFT, item["head"], range(label, label + (phase == RIGHT))
            anchor = candidates[item["anchor"]]
            contexts = model.modifier_contexts(
                phase, label, _conditioning_label(chart, row, labels), anchor["tag"],
                anchor["word"], item["frame"], item["previous"], item["distance"],
            )  # fmt: skip
            # The log probability of stopping this side.
            gain = np.log(probability(counts, contexts, as_int(NONE), FLOOR))
        if phase == LEFT:
            # A bracket earns the guide's bonus only once. An NP whose only child is a base NP is
            # one bracket in the output, and an X whose only child is an X repeats that bracket.
            is_repeat = item["unaries"] and (head == label or labels[head]["is_base_np"])
            draft(chart, used, row, COMPLETE, gain + (0.0 if is_repeat else bonus[label]))
            new = chart[used]
            new["merit"] = item["score"] + gain + item["prior"] + reach[COMPLETE, label]
            new["has_verb"] &= not labels[label]["is_base_np"]
            used = keep(chart, used, first, slots, floors, beam)
        for parent in parents:
            if frames[side, parent, head, 0] < 0 or reach[side, parent] == -np.inf:
                continue
            if phase == COMPLETE:
                contexts = model.head_contexts(parent, tag, word)
                gain = np.log(probability(counts, contexts, head, FLOOR))
            prior = priors[parent, tag] + np.log(head_word["given_tag"])
            contexts = model.frame_contexts(side, parent, head, tag, word)
            for frame in frames[side, parent, head]:
                if frame < 0 or item["score"] + gain + prior + reach[side, parent] < floors[side]:
                    break
                frame_gain = np.log(probability(counts, contexts, frame, FLOOR))
                draft(chart, used, row, side, gain + frame_gain)
                open_side(chart, used, frame)
                new = chart[used]
                new["label"], new["head"], new["prior"] = parent, head, prior
                new["unaries"] += phase == COMPLETE
                new["merit"] = new["score"] + prior + reach[side, parent]
                used = keep(chart, used, first, slots, floors, beam)
    return used


@kernel
def _best_root(
    chart: np.ndarray, rows: np.ndarray, candidates: np.ndarray, counts: np.ndarray
) -> tuple[int, float]:
    """Return the best of these complete items as the root, and its final score.

    No parent has generated the root's label, tag and head word, so their probability is added here.
    """
    best, best_score = -1, -np.inf
    nil = as_int(NONE)
    for row in rows:
        head_word = candidates[chart[row]["word"]]
        outcome = model.modifier(chart[row]["label"], 0, head_word["tag"])
        lexical = model.word_contexts(nil, nil, nil, nil, nil, outcome)
        score = chart[row]["score"] + np.log(
            probability(counts, model.root_contexts(), outcome, FLOOR)
            * probability(counts, lexical, head_word["word"], head_word["given_tag"])
        )
        if score > best_score:
            best, best_score = row, score
    return best, best_score
