"""The findings with which a study's report opens, each told with the corpus's own phrases."""

import shlex
from collections import Counter
from collections.abc import Iterable

from markupsafe import Markup

from aanspark.base.wording import Row, last_part, listed, shortened
from aanspark.report.page import fragment, language_tag
from aanspark.study import migrations
from aanspark.study.folder import StudyFolder

_SCALE_WORDS, _WORDS_IN_BAND = 18, 4
"""The scale is told by a few of this many commonest adjectives, from its ends and its middle."""
_CLEAR_RATIO = 3
"""The scale is told only if so many more phrases follow its ends than go against them."""
_STACKS_SHOWN, _PAIRS_SHOWN, _CUES_SHOWN, _CORPORA_NAMED = 5, 3, 3, 3
_CUES = {
    "pmi": "goes with that noun more often elsewhere",
    "derived": "is made from a noun",
    "syllables": "is longer",
    "log_frequency": "is commoner",
    "noun_cosine": "is closer to the noun in meaning",
    "final_stress": "ends in a stressed syllable",
    "subjectivity": "is more a matter of opinion",
    "concreteness": "is more concrete",
}
"""The joint model's predictors that can be put plainly. Each describes the word with more of it."""
_BOTH_WAYS = """
    select first, second, count, reverse_count from {pair_shares}
    where pattern = {pattern} and texts >= 4 and share < 0.8 and least(count, reverse_count) >= 2
    order by texts * (1 - share) desc, first, second limit {limit}
"""


def corpus_name(study: StudyFolder) -> str:
    """Return `report.title`, or else the names of the corpora without the folders above them."""
    if title := study.settings.report.title:
        return title
    names = list(dict.fromkeys(_name_in(corpus.path) for corpus in study.settings.corpora))
    more = len(names) - _CORPORA_NAMED
    return listed(
        [*names[:_CORPORA_NAMED], f"{more:,} more"] if more > 0 else names or ["a corpus"]
    )


def _name_in(path: str) -> str:
    return f"“{shortened(last_part(path) or path, 40)}”"


def opening_section(study: StudyFolder, phrases: list[Row]) -> Markup:
    """Render the first screen. `phrases` are the rows of `commonest`, each with its `written`."""
    stack = study.settings.stack
    stacks = [row for row in phrases if is_true_stack(row, stack.name)]
    stacks.sort(key=lambda row: (-row["sentences"], row["phrase"]))
    commonest = _without_shared_words(stacks)
    spellings = _spellings(stacks)
    return fragment(
        "opening.html",
        lang=language_tag(study),
        stack=stack,
        scale=_scale(study, stacks, spellings),
        commonest=commonest,
        flexibility=_flexibility(study),
        both_ways=_both_ways(study, stacks, spellings),
        cues=_cues(study),
        query=commonest and shlex.quote(f"{commonest[0]['first']} {commonest[0]['second']}"),
        can_be_asked=study.has_table("occurrences"),
    )


def is_true_stack(row: Row, pattern: str) -> bool:
    """Return whether most uses of a row of `commonest` are true stacks of two adjectives."""
    is_of_adjectives = row["kinds"] == ("adjective", "adjective") and row["first"] != row["second"]
    return row["pattern"] == pattern and is_of_adjectives and 2 * row["stacks"] > row["count"]


def _without_shared_words(stacks: list[Row]) -> list[Row]:
    """Return the first few phrases, passing over any that repeats an adjective."""
    chosen: list[Row] = []
    for row in stacks:
        if all({row["first"], row["second"]}.isdisjoint((r["first"], r["second"])) for r in chosen):
            chosen.append(row)
        if len(chosen) == _STACKS_SHOWN:
            break
    return chosen


def _scale(study: StudyFolder, stacks: list[Row], spellings: Counter[str]) -> Row | None:
    """Return three `bands` of common adjectives, outermost first, and an `example` of the ends."""
    in_stacks = {row[slot] for row in stacks for slot in ("first", "second")}
    rows = [r for r in study.table("adjective_scale").to_pylist() if r["adjective"] in in_stacks]
    common = sorted(rows, key=lambda row: -row["first"] - row["second"])[:_SCALE_WORDS]
    if len(common) < 6 or study.facts("ordering").get("stack") != study.settings.stack.name:
        return None
    by_position = [row["adjective"] for row in sorted(common, key=lambda row: -row["position"])]
    size = min(_WORDS_IN_BAND, len(common) // 3)
    middle = (len(common) - size) // 2
    bands = [by_position[:size], by_position[middle : middle + size], by_position[-size:]]
    stack = study.settings.stack
    examples, against = (
        [row for row in stacks if row[stack.outer] in outer and row[stack.inner] in inner]
        for outer, inner in ((bands[0], bands[2]), (bands[2], bands[0]))
    )
    if len(examples) < _CLEAR_RATIO * (len(against) + 1):
        return None  # Even the ends of the scale do not keep to an order.
    example = next((row for row in examples if row["count"] > row["reverse_count"]), None)
    written = [_as_written(band, spellings) for band in bands]
    return {"bands": written, "example": example}


def _spellings(stacks: list[Row]) -> Counter[str]:
    """Count the words of the phrases as they are written, with their capitals."""
    return Counter(word for row in stacks for word in row["written"].split(" "))


def _as_written(lemmas: Iterable[str], spellings: Counter[str]) -> list[str]:
    """Give a capital to each lemma that mostly has one in the phrases, as "American" does."""
    return [max(lemma, lemma.capitalize(), key=spellings.__getitem__) for lemma in lemmas]


def _flexibility(study: StudyFolder) -> float | None:
    if not study.has_table("flexibility"):
        return None
    rows = study.table("flexibility").to_pylist()
    is_current = migrations.records_stacks(study.stored_columns("occurrences"))
    return rows[0]["flexibility"] if rows and is_current else None


def _both_ways(study: StudyFolder, stacks: list[Row], spellings: Counter[str]) -> list[list[Row]]:
    """Return the two orders of some common pairs that vary, each with its count and a phrase."""
    if not study.has_table("pair_shares"):
        return []
    phrase_of = {row["counted_as"]: row["written"] for row in reversed(stacks)}
    pairs = []
    values: Row = {"pattern": study.settings.stack.name, "limit": _PAIRS_SHOWN}
    for row in study.query(_BOTH_WAYS, **values).to_pylist():
        words = row["first"], row["second"]
        pairs.append([
            {
                "words": " ".join(_as_written(order, spellings)),
                "count": row[column],
                "phrase": phrase_of.get(order),
            }
            for order, column in ((words, "count"), (words[::-1], "reverse_count"))
        ])  # fmt: skip
    return pairs


def _cues(study: StudyFolder) -> list[Row]:
    """Return the clear predictors of the joint model that it would miss most, the most first.

    Each says `what` is true of the adjective, whether it then `is_inner`, and its `accuracy` alone.
    """
    if not study.has_table("joint_coefficients"):
        return []
    stack = study.settings.stack
    coefficients, scores = (
        [row for row in study.table(name).to_pylist() if row["pattern"] == stack.name]
        for name in ("joint_coefficients", "joint_accuracy")
    )
    score_of = {row["name"]: row for row in scores if row["kind"] == "predictor"}
    cues = []
    for row in coefficients:
        score = score_of.get(row["predictor"], {})
        is_clear = row["low"] > 0 or row["high"] < 0
        if row["predictor"] in _CUES and is_clear and (score.get("alone_differing") or 0) > 0.55:
            cues.append({
                "what": _CUES[row["predictor"]],
                "is_inner": (row["estimate"] > 0) == (stack.inner == "first"),
                "accuracy": score["alone_differing"],
                "loss": score["log_loss_withheld"] or 0,
            })  # fmt: skip
    return sorted(cues, key=lambda cue: -cue["loss"])[:_CUES_SHOWN]
