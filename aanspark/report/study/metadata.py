"""A document's metadata, as one short line beside an example."""

import re
from typing import Any

import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.study.folder import StudyFolder

_LONGEST_FIELD, _LONGEST_LINE = 50, 120
_LOCAL_FOLDERS = re.compile(r"^(?:file:|~|\.\.?|[A-Za-z]:)?[/\\].*[/\\]", re.S)


def metadata_lines(study: StudyFolder, documents: pa.Array) -> dict[int, str]:
    """Return a line for each document, with the fields that `report.fields` names."""
    if not (fields := shown_fields(study, study.settings.report.fields)):
        return {}
    rows = study.documents(documents.drop_null().to_pylist()).to_pylist()
    return {row["document"]: line({name: row[name] for name in fields}) for row in rows}


def shown_fields(study: StudyFolder, wanted: list[str]) -> list[str]:
    """Return the corpus's own spelling of these fields. Refuse one that it does not have."""
    fields = {name.lower(): name for name in study.facts("tokenize")["fields"]}
    for name in wanted:
        if name.lower() not in fields:
            raise InputError(
                f"report.fields names {name!r}, but the documents have no such field. "
                f"Choose from: {', '.join(fields.values()) or 'none'}."
            )
    return [fields[name.lower()] for name in wanted]


def line(fields: dict[str, Any]) -> str:
    """The fields that fit, shortest first, so that a title or address hides no year or genre."""
    texts = [
        " ".join(f"{name}: {_LOCAL_FOLDERS.sub('', str(value))}".split())
        for name, value in fields.items()
        if value not in (None, "")
    ]
    texts = [t if len(t) <= _LONGEST_FIELD else t[: _LONGEST_FIELD - 1] + "…" for t in texts]
    shown: list[str] = []
    for text in sorted(texts, key=len):
        if len("; ".join([*shown, text])) > _LONGEST_LINE:
            return "; ".join([*shown, "…"])
        shown.append(text)
    return "; ".join(shown)
