"""`manifest.json`, the record of what a study folder holds.

A stage's files count as part of the study only once the manifest lists the stage.
"""

import json
from typing import Any

from pydantic import BaseModel

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.study.migrations import upgrade_manifest

FORMAT_VERSION = 3
MANIFEST = "manifest.json"


class FinishedStage(BaseModel):
    """The manifest's record of one stage."""

    fingerprint: str
    """A hash of the stage's inputs, the settings that it read, and its version."""
    attempt: str = ""
    """An id that is new each time the stage runs, even with the same fingerprint. It is empty if
    the study records none: see `migrations`."""
    seconds: float
    outputs: dict[str, list[str] | None]
    """The stage's files in the study folder. A folder maps to its parts, and a file to None."""
    facts: dict[str, Any]
    """Figures about the stage's work, for the report."""

    @property
    def identity(self) -> tuple[str, str, float]:
        """A value that tells these results from any others, even if `attempt` is empty."""
        return self.fingerprint, self.attempt, self.seconds


class Manifest(BaseModel):
    """The content of `manifest.json`. `writer` explains `arriving` and `leaving`."""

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
        """Read a study's manifest. Raise an `InputError` if it is missing, damaged or too new."""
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
        # `read` has upgraded the content of an older manifest, so it is written as a current one.
        current = self.model_copy(update={"format_version": FORMAT_VERSION})
        (root / MANIFEST).write_bytes(current.model_dump_json(indent=2).encode() + b"\n")
