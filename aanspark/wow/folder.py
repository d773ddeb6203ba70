"""The folder of results. It shows those of one finished run, or none."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa

from aanspark.errors import InputError
from aanspark.storage import Location
from aanspark.study.output import write_parquet
from aanspark.wow.results import Results

SUMMARY = "wow.json"
REPORT = "report.html"
_FILES = (SUMMARY, "sentences.parquet", "positions.parquet", REPORT, "results.parquet")
"""In the order in which they appear: the first marks the folder as ours, the last as finished."""

_FORMAT = "aanspark-wow-1"
_DRAFT = ".wow-draft-"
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


@contextmanager
def drafting(out: Location) -> Iterator[Location]:
    """A hidden folder, whose files replace the results in `out` if the block ends well."""
    _check(out)
    is_new = not out.exists()
    draft = out / f"{_DRAFT}{uuid.uuid4().hex}"
    try:
        draft.make_folder()  # Now, so that a folder we cannot write to costs no training.
    except OSError as error:
        raise InputError(f"{out}: cannot write here. Choose another --out. {error}") from None
    try:
        yield draft
        for name in reversed(_FILES[1:]):
            (out / name).delete()
        for name in _FILES:
            (draft / name).move_to(out / name)
    finally:
        draft.delete()
        if is_new and not out.children():
            out.delete()


def write(draft: Location, results: Results, report: str) -> None:
    summary = json.dumps({"format": _FORMAT} | results.summary, indent=2)
    (draft / SUMMARY).write_bytes(summary.encode())
    (draft / REPORT).write_bytes(report.encode())
    write_parquet(draft / "results.parquet", pa.Table.from_pylist(results.conditions))
    write_parquet(draft / "sentences.parquet", pa.Table.from_pylist(results.sentences))
    write_parquet(draft / "positions.parquet", pa.Table.from_pylist(results.positions, _POSITIONS))


def _check(out: Location) -> None:
    if out.exists() and not out.is_folder():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    if all(child.name.startswith(_DRAFT) for child in out.children()):
        return
    with suppress(OSError, ValueError, TypeError, KeyError):
        if json.loads((out / SUMMARY).read_bytes())["format"] == _FORMAT:
            return
    raise InputError(
        f"{out} has files in it that are not the results of `aanspark wow run`. "
        "Give --out a new or empty folder."
    )
