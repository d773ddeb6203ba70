"""A document's metadata, as one short line beside an example."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from aanspark.study.folder import StudyFolder

_LONGEST_FIELD, _LONGEST_LINE = 50, 120
_LOCAL_FOLDERS = re.compile(r"^(?:file:|~|\.\.?|[A-Za-z]:)?[/\\].*[/\\]", re.S)


def metadata_lines(study: StudyFolder, documents: pa.Array) -> dict[int, str]:
    """Only the corpus's own fields: `file` and `folder` are private."""
    fields = study.facts("tokenize")["fields"] if study.has_table("documents") else []
    lines = {}
    for rows in study.row_groups("documents", ["document", *fields]) if fields else ():
        for row in rows.filter(pc.is_in(rows["document"], documents)).to_pylist():
            lines[row["document"]] = line({name: row[name] for name in fields})
    return lines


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
