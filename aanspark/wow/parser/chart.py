"""The decoder: a bottom-up chart of lexicalised items, pruned by a beam in each cell."""

import numpy as np

from aanspark.base.kernels.compiling import inlined, kernel
from aanspark.wow.parser import model
from aanspark.wow.parser.items import CELL_ROOM, COMPLETE, ITEM, draft, keep, open_side, survivors
from aanspark.wow.parser.model import FLOOR, LEFT, NONE, RIGHT, as_int, probability

_MAX_UNARIES = 4
_NO_FLOOR = -1e30
_WORD_MERIT = 1e30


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
    """The chart, its best row for the whole sentence (or -1), and that parse's score.

    `bonus[start, end, label]` is added for each phrase. `reach[start, end, phase, label]` is the
    log probability that an item can become a phrase; minus infinity rules the item out.
    """
    n = len(bonus)
    chart = np.empty(4 * CELL_ROOM, ITEM)
    kept = np.empty((n, n + 1, 3, width), np.int32)
    sizes = np.zeros((n, n + 1, 3), np.int64)
    slots = np.full(2 * CELL_ROOM, -1, np.int64)
    floors = np.empty(3)
    used = as_int(0)
    for size in range(1, n + 1):
        for start in range(n - size + 1):
            end, first = start + size, used
            if used + CELL_ROOM >= len(chart):
                chart = _grown(chart)
            floors[:] = _NO_FLOOR
            here = reach[start, end]
            if size == 1:
                used = _add_words(chart, used, start, candidates, labels)
            for split in range(start + 1, end):
                for side in range(2):
                    inner, outer = (start, split), (split, end)
                    if side == LEFT:
                        inner, outer = outer, inner
                    growing, complete = (*inner, side), (*outer, COMPLETE)
                    if sizes[growing] and sizes[complete]:
                        used = _attach(
                            chart, used, first, slots, floors, beam, here,
                            kept[growing][: sizes[growing]], kept[complete][: sizes[complete]],
                            candidates, counts, labels, attaches,
                        )  # fmt: skip
            used = _close(
                chart, used, first, slots, floors, beam, here, bonus[start, end],
                candidates, counts, labels, frames, priors,
            )  # fmt: skip
            for phase in range(3):
                out = kept[start, end, phase]
                sizes[start, end, phase] = survivors(chart, first, used, phase, floors[phase], out)
    best, score = _best_root(
        chart, kept[0, n, COMPLETE][: sizes[0, n, COMPLETE]], candidates, counts
    )
    return chart, best, score


@kernel
def _grown(chart: np.ndarray) -> np.ndarray:
    larger = np.empty(2 * len(chart), ITEM)
    for row in range(len(chart)):
        larger[row] = chart[row]
    return larger


@kernel
def _add_words(
    chart: np.ndarray, used: int, position: int, candidates: np.ndarray, labels: np.ndarray
) -> int:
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
def _head_of(chart: np.ndarray, row: int, labels: np.ndarray) -> int:
    """The label that the next modifier depends on."""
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
    """Let each growing item take each complete one as its next modifier."""
    for row in growing:
        item = chart[row]
        side, parent, frame = item["phase"], item["label"], item["frame"]
        outside = item["prior"] + reach[side, parent]
        if outside == -np.inf:
            continue
        head, anchor = _head_of(chart, row, labels), candidates[item["anchor"]]
        tag, word = anchor["tag"], anchor["word"]
        contexts = model.modifier_contexts(
            side, parent, head, tag, word, frame, item["previous"], item["distance"]
        )
        for other in complete:
            child = chart[other]
            label, own = child["label"], candidates[child["word"]]
            slot = labels[label]["slot"]
            for is_argument in range(1 + (frame // slot % model.SLOT_RANGE > 0)):
                needed = floors[side] - item["score"] - child["score"] - outside
                if needed > 0 or not attaches[side, parent, label, is_argument]:
                    continue
                outcome = model.modifier(label, is_argument, own["tag"])
                gain = np.log(probability(counts, contexts, outcome, FLOOR))
                if gain < needed:
                    continue
                lexical = model.word_contexts(side, parent, head, tag, word, outcome)
                gain += np.log(probability(counts, lexical, own["word"], own["given_tag"]))
                if gain < needed:
                    continue
                draft(chart, used, row, side, gain + child["score"])
                new = chart[used]
                new["merit"], new["modifier"], new["unaries"] = new["score"] + outside, other, 0
                new["frame"], new["previous"] = frame - is_argument * slot, label
                verb = 0
                if labels[parent]["is_base_np"]:
                    new["anchor"] = child["word"]
                else:
                    verb = item["distance"] % 2 | child["has_verb"]
                    new["has_verb"] |= verb
                new["distance"] = model.distance(labels[label]["role"], verb)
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
    """Take every step that needs no new word: stop a side, or start a parent."""
    row = first - 1
    while row + 1 < used:
        row += 1
        item = chart[row]
        phase, label, own = item["phase"], item["label"], candidates[item["word"]]
        if item["merit"] < floors[phase]:
            continue
        tag, word = own["tag"], own["word"]
        if phase == COMPLETE:
            side, head, gain = RIGHT, label, 0.0
            parents = range(len(labels) if item["unaries"] < _MAX_UNARIES else 0)
        else:
            if item["frame"] or reach[phase + 1, label] == -np.inf:
                continue
            side, head, parents = LEFT, item["head"], range(label, label + (phase == RIGHT))
            anchor = candidates[item["anchor"]]
            contexts = model.modifier_contexts(
                phase, label, _head_of(chart, row, labels), anchor["tag"], anchor["word"],
                item["frame"], item["previous"], item["distance"],
            )  # fmt: skip
            gain = np.log(probability(counts, contexts, as_int(NONE), FLOOR))
        if phase == LEFT:
            # An NP over a lone base NP is one bracket, and X over a lone X is none that is new.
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
            prior = priors[parent, tag] + np.log(own["given_tag"])
            contexts = model.frame_contexts(side, parent, head, tag, word)
            for frame in frames[side, parent, head]:
                if frame < 0 or item["score"] + gain + prior + reach[side, parent] < floors[side]:
                    break
                chosen = np.log(probability(counts, contexts, frame, FLOOR))
                draft(chart, used, row, side, gain + chosen)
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
    best, best_score = -1, -np.inf
    nil = as_int(NONE)
    for row in rows:
        own = candidates[chart[row]["word"]]
        outcome = model.modifier(chart[row]["label"], 0, own["tag"])
        lexical = model.word_contexts(nil, nil, nil, nil, nil, outcome)
        score = chart[row]["score"] + np.log(
            probability(counts, model.root_contexts(), outcome, FLOOR)
            * probability(counts, lexical, own["word"], own["given_tag"])
        )
        if score > best_score:
            best, best_score = row, score
    return best, best_score
