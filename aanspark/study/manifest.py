"""`manifest.json`: the record of what a study folder holds, and the only thing that commits it."""

import json
from typing import Any

from pydantic import BaseModel

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.study.migrations import upgrade_manifest

FORMAT_VERSION = 3
MANIFEST = "manifest.json"


class FinishedStage(BaseModel):
    fingerprint: str
    """Covers the stage's inputs, the settings that it read, and its code."""
    attempt: str = ""
    """New each time that the stage is run, even with the same fingerprint."""
    seconds: float
    outputs: dict[str, list[str] | None]
    """Its files in the study folder, and for those that are folders, their parts."""
    facts: dict[str, Any]
    """What it has to say about its work, for the report."""

    @property
    def identity(self) -> tuple[str, str, float]:
        """Tells these results from any others. Older studies record no attempt."""
        return self.fingerprint, self.attempt, self.seconds


class Manifest(BaseModel):
    product: str = "aanspark"
    format_version: int = FORMAT_VERSION
    tokens: int | None = None
    settings: dict[str, Any] = {}
    stages: dict[str, FinishedStage] = {}
    arriving: dict[str, FinishedStage] = {}
    """Finished stages whose files are being moved into place."""
    leaving: list[str] = []
    """Outdated files that are being removed."""

    @classmethod
    def read(cls, root: Location) -> "Manifest":
        file = (root / MANIFEST).latest()
        if not file.exists():
            raise InputError(
                f"{root} is not a study: it has no {MANIFEST}. "
                "Name the folder that `aanspark run` was given as --out."
            )
        try:
            content = json.loads(file.read_bytes())
            if not isinstance(content, dict) or content.get("product") != "aanspark":
                raise InputError(f"{root} is not a study: aanspark did not write its {MANIFEST}.")
            if content["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{root} has format version {content['format_version']}, and this aanspark "
                    f"reads up to {FORMAT_VERSION}. Upgrade aanspark to open it."
                )
            upgrade_manifest(content)
            return cls.model_validate(content)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{file} is damaged. Restore it, or run the study again into a new folder."
            ) from None

    def write(self, root: Location) -> None:
        current = self.model_copy(update={"format_version": FORMAT_VERSION})  # As `read` made it.
        (root / MANIFEST).write_bytes(current.model_dump_json(indent=2).encode() + b"\n")
