"""How the study was made: what was skipped, and the settings."""

import json
import re
from typing import Any

from aanspark.base.wording import Row, last_part, short_paths
from aanspark.settings import Settings
from aanspark.settings.loading import defaults_of
from aanspark.study.folder import StudyFolder

MAX_NAMED = 20
_REASON_WITH_A_PATH = re.compile(r"(excluded by |the same file as )(.*)", re.DOTALL)


def skipped(study: StudyFolder) -> dict[str, list[Row]]:
    """The first few malformed records and files left out."""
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
    """Every setting that bears on the results. Paths are cut to their last part."""
    values = {key: value for key, value in study.manifest.settings.items() if key != "spark"}
    defaults = _flat(Settings.model_validate(defaults_of(study.language)).model_dump(mode="json"))
    rows, outside_files = [], study.settings.outside_files()
    for key, value in _flat(values).items():
        if key.startswith("corpora.") and value is None:
            continue
        changed = not key.startswith("corpora.") and value != defaults.get(key)
        if key == "reading.exclude":
            value = list(map(last_part, value))
        elif value in outside_files or key.endswith(".path"):
            value = last_part(value)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rows.append({"key": key, "value": "not set" if value is None else text, "changed": changed})
    return rows


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if key == "corpora":
            value = {str(number): corpus for number, corpus in enumerate(value, 1)}
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
