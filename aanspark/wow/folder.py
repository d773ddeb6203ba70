"""Write the folder of results, so that it holds those of one finished experiment or none."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

import pyarrow as pa

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import DRAFT, Location
from aanspark.study.output import write_parquet
from aanspark.wow.results import Results

SUMMARY = "wow.json"
REPORT = "report.html"
_FILES = (SUMMARY, "sentences.parquet", "positions.parquet", REPORT, "results.parquet")
"""The files in the order of publishing. The first marks the folder as ours, the last as finished.
"""

_FORMAT = "aanspark-wow-1"
_POSITIONS = pa.schema(
    {
        "train": pa.string(),
        "sentence": pa.int64(),
        "position": pa.int64(),
        "in_clause": pa.bool_(),
        "log_probability": pa.float64(),
        "peak": pa.float64(),
    }
)


def drafted(
    out: Location, treebanks: Sequence[Location], force: bool
) -> AbstractContextManager[Location]:
    """Return a context with a hidden folder, whose files move to `out` if the block succeeds.

    `treebanks` are never overwritten. Earlier results are replaced only with `force`.
    """
    if not force:
        _check(out)
    return drafting(out, _FILES, force=force, inputs=treebanks)


def write(draft: Location, results: Results, report: str) -> None:
    """Write the tables, the summary and the HTML of the `report` into the draft folder."""
    summary = json.dumps({"format": _FORMAT} | results.summary, indent=2)
    (draft / SUMMARY).write_bytes(summary.encode())
    (draft / REPORT).write_bytes(report.encode())
    write_parquet(draft / "results.parquet", pa.Table.from_pylist(results.conditions))
    write_parquet(draft / "sentences.parquet", pa.Table.from_pylist(results.sentences))
    write_parquet(draft / "positions.parquet", pa.Table.from_pylist(results.positions, _POSITIONS))


def _check(out: Location) -> None:
    """Raise `InputError` unless `out` is new, is empty, or holds earlier results."""
    if out.exists() and not out.is_folder():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    if all(child.name.startswith(DRAFT) for child in out.children()):
        return
    with suppress(OSError, ValueError, TypeError, KeyError):
        if json.loads((out / SUMMARY).read_bytes())["format"] == _FORMAT:
            return
    raise InputError(
        f"{out} has files in it that are not the results of `aanspark wow run`. "
        "Give --out a new or empty folder, or write there all the same with --force."
    )
