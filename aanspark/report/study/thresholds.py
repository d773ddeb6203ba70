"""The thresholds as the whole counts that they come to, and the filters in those terms."""

import math
from collections.abc import Callable, Mapping

from aanspark.base.wording import Row, counted, whole
from aanspark.study.folder import StudyFolder

_RULES: dict[str, tuple[str, str, Callable[[float], int]]] = {
    "an_min": ("An AN trains the models", "at least", math.ceil),
    "part_min": ("Each of an AAN's two ANs", "at least", math.ceil),
    "flexible_above": ("Each order of a flexible AAN", "at least", lambda v: math.floor(v) + 1),
    "rigid_above": ("A rigid AAN", "at least", lambda v: math.floor(v) + 1),
    "rigid_below": ("A rigid AAN", "at most", lambda v: math.ceil(v) - 1),
    "min_documents": ("Each order of an AAN", "at least", int),
}


def whole_counts(values: Mapping[str, float]) -> dict[str, int]:
    """For each finite threshold, the last count that passes it."""
    return {name: _RULES[name][2](value) for name, value in values.items() if math.isfinite(value)}


def thresholds(study: StudyFolder) -> dict[str, Row]:
    """Those in force, by name."""
    values, given = study.facts("cooccurrence")["thresholds"], study.settings.vocabulary
    unit = "distinct sentence" if study.settings.counting.distinct_sentences else "use"
    units, counts = {"an_min": "use", "min_documents": "document"}, whole_counts(values)
    return {
        name: {
            "what": study.settings.stack.worded(what),
            "count": f"{bound} {counted(counts[name], units.get(name, unit))}"
            if name in counts
            else "no limit",
            "value": f"{values[name]:.4g}",
            "scaled": getattr(given, name) is None,
        }
        for name, (what, bound, _) in _RULES.items()
        if name in values
    }


def why_dropped(study: StudyFolder) -> dict[str, str]:
    """Why a phrase fails each filter, in the order applied. `rows.js` begins that of `order`."""
    needs = {name: row["count"] for name, row in thresholds(study).items()}
    stack, vocabulary = study.settings.stack, study.settings.vocabulary
    plainly = {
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
        row["filter"]: plainly.get(row["filter"], f"it fails the test “{row['description']}”.")
        for row in study.table("filters").to_pylist()
        if row["kind"] == stack.name
    }
