"""Draw the pairs that people are to rate. A pair is an AAN and one of its nearest neighbours."""

from collections import Counter, defaultdict

from aanspark.base.errors import InputError
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.study.folder import StudyFolder
from aanspark.study.judgements import digest

NEIGHBOURS = 3
"""How many of an AAN's nearest neighbours are rated."""
_CLASS_NAMES = {"adj": "adjective"} | dict.fromkeys(PHRASE_KINDS, "phrase")


def draw_sample(study: StudyFolder, per_class: int, seed: int) -> tuple[list[dict], dict[str, int]]:
    """Draw up to `per_class` flexible AANs and as many rigid ones.

    Return their pairs, and the number of AANs drawn from each class.
    """
    pairs = current_pairs(study)
    # This is a hash sample. Unlike a random generator, it draws the same AANs in every version of
    # numpy and Python, and a larger sample with the same seed contains the smaller one.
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
        raise InputError(
            f"{study.root} has no kept {kept} with a neighbour, so there is nothing to rate. Run "
            "the study on more text."
        )
    # Shuffle again, since in the order of the draw the last AANs would all be of the rarer class.
    chosen.sort(key=lambda row: digest("order", seed, row["item"]))
    return [pair for row in chosen for pair in pairs[row["id"]]], dict(drawn)


def current_pairs(study: StudyFolder) -> dict[int, list[dict]]:
    """Return the pairs of each kept AAN that has neighbours, by the AAN's id in the vocabulary."""
    aans = {row["id"]: row for row in study.table("kept_aans").to_pylist()}
    nearest = defaultdict(list)
    for row in study.table("neighbours").to_pylist():
        if row["rank"] <= NEIGHBOURS:
            nearest[row["item_id"]].append(row)
    return {item: [_pair(aans[item], row, rows) for row in rows] for item, rows in nearest.items()}


def _pair(aan: dict, row: dict, siblings: list[dict]) -> dict:
    """Return a row of `pairs.parquet` for an AAN and one `row` of the table `neighbours`.

    The id is a hash of the words, so a rating means the same after the study is run again. It
    begins with a letter so that no spreadsheet takes it for a number. If another of the AAN's
    neighbours (`siblings`) is spelt alike, the word class is shown too.
    """
    triple = {name: aan[name] for name in ("first", "second", "noun")}
    neighbour, kind = row["neighbour"], row["neighbour_kind"]
    pair_id = "p" + digest(*triple.values(), neighbour, kind)
    if sum(other["neighbour"] == neighbour for other in siblings) > 1:
        neighbour += f" ({_CLASS_NAMES.get(kind, kind)})"
    return triple | {"id": pair_id, "phrase": aan["item"], "neighbour": neighbour}
