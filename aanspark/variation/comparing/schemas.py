"""The schemas of the tables of a comparison. docs/comparing.md explains their columns."""

import pyarrow as pa

from aanspark.study.schemas.table import COUNT, FLAG, REAL, TEXT


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns.items())


def _bounded(*names: str) -> dict[str, pa.DataType]:
    """Return the columns for these estimates, each followed by the two ends of its interval."""
    return {f"{name}{end}": REAL for name in names for end in ("", "_low", "_high")}


SCHEMAS = {
    "groups": _schema(
        group=TEXT, documents=COUNT, tokens=COUNT, phrases=COUNT, **_bounded("flexibility"),
        stacks=COUNT, **_bounded("rate"), shared_pairs=COUNT,
        **_bounded("shared_flexibility", "others_flexibility", "difference"), p=REAL,
        p_adjusted=REAL, texts=COUNT, effective_pairs=REAL, heaviest_pair=TEXT,
        heaviest_weight=REAL, study=TEXT, start=REAL, stop=REAL, mean=REAL, note=TEXT,
        copies=COUNT, repeats=COUNT, size=COUNT, full_flexibility=REAL, rare_pairs=COUNT,
        rank=COUNT, verdict=TEXT,
    ),
    "pairs": _schema(
        first=TEXT, second=TEXT, group=TEXT, count=COUNT, reverse_count=COUNT, texts=COUNT,
        reverse_texts=COUNT, p=REAL, q=REAL, reversed=FLAG, p_reversed=REAL,
    ),
    "sentences": _schema(
        first=TEXT, second=TEXT, group=TEXT, text=TEXT, start=COUNT, end=COUNT, source=TEXT,
        line=COUNT, document=COUNT,
    ),
    "influences": _schema(
        group=TEXT, figure=TEXT, first=TEXT, second=TEXT, effect=REAL, texts=COUNT,
        reverse_texts=COUNT, other_texts=COUNT, other_reverse_texts=COUNT,
    ),
}  # fmt: skip
