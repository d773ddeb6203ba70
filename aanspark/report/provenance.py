"""How the study was made: what was skipped, and the settings."""

import json
import posixpath
import re
from typing import Any

from aanspark.report.wording import Row, short_paths
from aanspark.settings import Settings
from aanspark.settings.loading import defaults_of
from aanspark.study.folder import StudyFolder

MAX_NAMED = 20
_FOLDERS = re.compile(r"(?<= )(\w+://|/).*/")
"""Those of a path that ends a sentence."""
_PATH_SECTIONS = ("evaluation.", "ordering.")


def skipped(study: StudyFolder) -> dict[str, list[Row]]:
    """The first few malformed records and files left out."""
    malformed = next(study.row_groups("malformed"), None)
    records = malformed[:MAX_NAMED].to_pylist() if malformed else []
    files = study.facts("tokenize")["left_out"][:MAX_NAMED]
    names = short_paths([row["source"] for row in records] + [path for path, _ in files])
    return {
        "malformed": [row | {"source": names[row["source"]]} for row in records],
        "left_out": [
            {"source": names[path], "reason": _FOLDERS.sub("", reason)} for path, reason in files
        ],
    }


def settings_shown(study: StudyFolder) -> list[Row]:
    """Every setting that bears on the results. Paths are cut to their last part."""
    values = {key: value for key, value in study.manifest.settings.items() if key != "spark"}
    defaults = _flat(Settings.model_validate(defaults_of(study.language)).model_dump(mode="json"))
    rows = []
    for key, value in _flat(values).items():
        if key.startswith("corpora.") and value is None:
            continue
        changed = not key.startswith("corpora.") and value != defaults.get(key)
        if isinstance(value, str) and (
            key.endswith((".path", ".language")) or key.startswith(_PATH_SECTIONS)
        ):
            value = posixpath.basename(value.rstrip("/"))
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
