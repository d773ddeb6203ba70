"""How a study was made: its thresholds and filters, the input that it skipped, and its settings.

Reports are passed on, so every path that they show is cut to its last parts.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from aanspark.base.wording import Row, counted, last_part, short_paths, whole
from aanspark.settings import Settings
from aanspark.settings.loading import defaults_of
from aanspark.study.folder import StudyFolder

MAX_NAMED = 20
"""The report names this many malformed records, and this many files that were left out."""
_REASON_WITH_A_PATH = re.compile(r"(excluded by |the same file as )(.*)", re.DOTALL)


class _ThresholdWording(NamedTuple):
    applies_to: str
    bound: str
    to_count: Callable[[float], int]
    """Turns the threshold into the least (or greatest) whole count that passes it."""


def _next_above(value: float) -> int:
    return math.floor(value) + 1


def _next_below(value: float) -> int:
    return math.ceil(value) - 1


_THRESHOLDS = {
    "an_min": _ThresholdWording("An AN trains the models", "at least", math.ceil),
    "part_min": _ThresholdWording("Each of an AAN's two ANs", "at least", math.ceil),
    "flexible_above": _ThresholdWording("Each order of a flexible AAN", "at least", _next_above),
    "rigid_above": _ThresholdWording("A rigid AAN", "at least", _next_above),
    "rigid_below": _ThresholdWording("A rigid AAN", "at most", _next_below),
    "min_documents": _ThresholdWording("Each order of an AAN", "at least", int),
}


def whole_counts(thresholds: Mapping[str, float]) -> dict[str, int]:
    """Return for each finite threshold the whole count that just passes it.

    Thresholds are scaled to the size of the corpus, so they are seldom whole numbers.

    >>> whole_counts({"rigid_above": 2.6, "rigid_below": 20.0, "an_min": math.inf})
    {'rigid_above': 3, 'rigid_below': 19}
    """
    return {
        name: _THRESHOLDS[name].to_count(value)
        for name, value in thresholds.items()
        if math.isfinite(value)
    }


def thresholds_in_force(study: StudyFolder) -> dict[str, Row]:
    """Describe each threshold that the study applied, under the name of its setting.

    A row says `what` the threshold applies to, the `count` that it asks for (in words), its
    `value`, and whether that was `scaled` from the size of the corpus or given in the settings.
    """
    values = study.facts("cooccurrence")["thresholds"]
    counts = whole_counts(values)
    usual_unit = "distinct sentence" if study.settings.counting.distinct_sentences else "use"
    other_units = {"an_min": "use", "min_documents": "document"}
    rows = {}
    for name, wording in _THRESHOLDS.items():
        if name not in values:
            continue
        needed = "no limit"
        if name in counts:
            needed = f"{wording.bound} {counted(counts[name], other_units.get(name, usual_unit))}"
        rows[name] = {
            "what": study.settings.stack.worded(wording.applies_to),
            "count": needed,
            "value": f"{values[name]:.4g}",
            "scaled": getattr(study.settings.vocabulary, name) is None,
        }
    return rows


def why_dropped(study: StudyFolder) -> dict[str, str]:
    """Return for each filter, in the order applied, the explorer's text on why a phrase fails it.

    The text for the filter `order` lacks its first sentence, which depends on the phrase and is
    added by `explorer/rows.js`.
    """
    needs = {name: row["count"] for name, row in thresholds_in_force(study).items()}
    stack, vocabulary = study.settings.stack, study.settings.vocabulary
    explanations = {
        "phrase_words": f"a word is not among the {whole(vocabulary.phrase_adjectives)} commonest "
        f"adjectives and {whole(vocabulary.phrase_nouns)} commonest nouns, or is on the list of "
        "mistags and quantifiers.",
        "rare_parts": "one adjective is too seldom next to this noun. "
        f"Each needs {needs['part_min']}.",
        "idioms": f"one adjective and the noun are among the {whole(vocabulary.commonest_ans)} "
        f"commonest {stack.pair.upper()}s, and may be an idiom.",
        "order": f"A flexible phrase has {needs['flexible_above']} in each order. "
        "A rigid one is never reversed, "
        f"and has {needs['rigid_above']} and {needs['rigid_below']}.",
    }
    return {
        row["filter"]: explanations.get(row["filter"], f"it fails the test “{row['description']}”.")
        for row in study.table("filters").to_pylist()
        if row["kind"] == stack.name
    }


def skipped_input(study: StudyFolder) -> dict[str, list[Row]]:
    """Return the first few `malformed` records and the first few files that were `left_out`."""
    malformed = next(study.row_groups("malformed"), None)
    records = malformed[:MAX_NAMED].to_pylist() if malformed else []
    files = study.facts("tokenize")["left_out"][:MAX_NAMED]
    names = short_paths([row["source"] for row in records] + [path for path, _ in files])
    return {
        "malformed": [row | {"source": names[row["source"]]} for row in records],
        "left_out": [
            {"source": names[path], "reason": _without_folders(reason)} for path, reason in files
        ],
    }


def _without_folders(reason: str) -> str:
    match = _REASON_WITH_A_PATH.fullmatch(reason)
    return match[1] + last_part(match[2]) if match else reason


def settings_shown(study: StudyFolder) -> list[Row]:
    """Return a row for every setting but Spark's, which have no bearing on the results.

    A row has the setting's `key`, its `value` as text, and whether it was `changed` from the
    default for the study's language.
    """
    values = {key: value for key, value in study.manifest.settings.items() if key != "spark"}
    default_settings = Settings.model_validate(defaults_of(study.language))
    defaults = _with_dotted_keys(default_settings.model_dump(mode="json"))
    outside_files = study.settings.outside_files()
    rows = []
    for key, value in _with_dotted_keys(values).items():
        is_of_corpus = key.startswith("corpora.")
        if is_of_corpus and value is None:
            continue
        changed = not is_of_corpus and value != defaults.get(key)
        if key == "reading.exclude":
            value = list(map(last_part, value))
        elif value in outside_files or key.endswith(".path"):
            value = last_part(value)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows.append({"key": key, "value": "not set" if value is None else text, "changed": changed})
    return rows


def _with_dotted_keys(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten nested settings. The corpora are numbered, as in `corpora.1.path`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if key == "corpora":
            value = {str(number): corpus for number, corpus in enumerate(value, 1)}
        if isinstance(value, dict):
            flat |= _with_dotted_keys(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
