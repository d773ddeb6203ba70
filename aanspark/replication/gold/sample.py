"""Drawing the AANs to be rated."""

import hashlib
import json
from collections import Counter, defaultdict

from aanspark.base.errors import InputError
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.study.folder import StudyFolder

NEIGHBOURS = 3
_CLASS_NAMES = {"adj": "adjective"} | dict.fromkeys(PHRASE_KINDS, "phrase")


def draw_sample(study: StudyFolder, per_class: int, seed: int) -> tuple[list[dict], dict[str, int]]:
    """The pairs to rate, and how many AANs of each class they are of."""
    pairs = current_pairs(study)
    # A hash, unlike a random generator, draws the same AANs in every version of numpy and
    # Python, and a larger sample with the same seed holds the smaller one.
    aans = [row for row in study.table("kept_aans").to_pylist() if row["id"] in pairs]
    aans.sort(key=lambda row: digest(seed, row["first"], row["second"], row["noun"]))
    drawn: Counter[str] = Counter(flexible=0, rigid=0)
    chosen = []
    for row in aans:
        if drawn[row["order_class"]] < per_class:
            drawn[row["order_class"]] += 1
            chosen.append(row)
    if not chosen:
        kept = study.settings.stack.name.upper()
        raise InputError(f"{study.root} has no kept {kept} with a neighbour, so nothing to rate.")
    # In the order of the draw, the end of the file would hold the rarer class alone.
    chosen.sort(key=lambda row: digest("order", seed, row["item"]))
    return [pair for row in chosen for pair in pairs[row["id"]]], dict(drawn)


def current_pairs(study: StudyFolder) -> dict[int, list[dict]]:
    """By its id in the vocabulary, each kept AAN with each of its nearest neighbours."""
    aans = {row["id"]: row for row in study.table("kept_aans").to_pylist()}
    nearest = defaultdict(list)
    for row in study.table("neighbours").to_pylist():
        if row["rank"] <= NEIGHBOURS:
            nearest[row["item_id"]].append(row)
    return {item: [_pair(aans[item], row, rows) for row in rows] for item, rows in nearest.items()}


def _pair(aan: dict, row: dict, siblings: list[dict]) -> dict:
    """The id follows from the words, so a rating means the same after any rerun. It begins with
    a letter so that no spreadsheet takes it for a number."""
    triple = {name: aan[name] for name in ("first", "second", "noun")}
    neighbour, kind = row["neighbour"], row["neighbour_kind"]
    identity = "p" + digest(*triple.values(), neighbour, kind)
    if sum(other["neighbour"] == neighbour for other in siblings) > 1:
        neighbour += f" ({_CLASS_NAMES.get(kind, kind)})"
    return triple | {"id": identity, "phrase": aan["item"], "neighbour": neighbour}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
