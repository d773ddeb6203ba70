"""Write a folder of tables and a report that are made from finished studies.

`compare` and `mirror` write their results this way.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import MANIFEST
from aanspark.study.output import write_parquet

Write = Callable[[Mapping[str, pa.Table], Callable[[], str]], None]
"""A function that takes the tables by name, and a function that returns the report's HTML."""


@contextmanager
def deriving(
    studies: Sequence[StudyFolder],
    out: Where | None,
    kind: str,
    schemas: Mapping[str, pa.Schema],
    force: bool,
    inputs: Iterable[Location] = (),
) -> Iterator[Write]:
    """Yield a function that writes the results. The caller works them out inside the block.

    An unsuitable `out` is refused on entry, before any work is done. The block fails if one of the
    studies is rerun meanwhile.

    Args:
        studies: The studies that the results are made from.
        out: The folder to write. If it is None, the function writes nothing.
        kind: The word after "aanspark" at the top of the report, by which a result is recognised.
        schemas: The tables to write, by name.
        force: Whether to replace an earlier result of this kind. No other file is ever replaced.
        inputs: Further files that were read, and so must not be replaced.
    """
    files = {name: f"{name}.parquet" for name in schemas}
    draft = None

    def write(tables: Mapping[str, pa.Table], page: Callable[[], str]) -> None:
        if draft is not None:
            for name, file in files.items():
                write_parquet(draft / file, tables[name])
            (draft / "report.html").write_bytes(page().encode())

    with ExitStack() as stack:
        if out is not None:
            if (Location.of(out) / MANIFEST).exists():
                raise InputError(f"{out} is a study, with a report of its own. Name a new folder.")
            protected = [*inputs, *(file for study in studies for file in study.own_files())]
            names = [*files.values(), "report.html"]
            _refuse_other_files(Location.of(out), kind, schemas)
            draft = stack.enter_context(
                drafting(Location.of(out), names, force=force, inputs=protected)
            )
        for study in studies:
            stack.enter_context(study.unchanged())
        yield write


def _refuse_other_files(folder: Location, kind: str, schemas: Mapping[str, pa.Schema]) -> None:
    """Refuse the folder if writing would replace a file that is not from an earlier result."""
    for name, schema in [*schemas.items(), ("report", None)]:
        file = folder / (f"{name}.html" if schema is None else f"{name}.parquet")
        if folder.info().is_file or not file.info().is_file:
            continue
        try:
            is_ours = _is_report(file, kind) if schema is None else _is_table(file, schema)
        except (OSError, pa.ArrowException):
            is_ours = False
        if not is_ours:
            raise InputError(
                f"{file} is not part of an earlier aanspark {kind}, so not even --force replaces "
                "it. Move it, or name another folder."
            )


def _is_report(file: Location, kind: str) -> bool:
    return f'<p class="over">aanspark {kind}</p>'.encode() in file.read_bytes()


def _is_table(file: Location, schema: pa.Schema) -> bool:
    """Return whether a file has the columns of one of our tables.

    New columns are added at the end, so a table that was written earlier may lack the last few.
    """
    with file.open() as stream:
        names = pq.read_schema(stream).names
    return names == schema.names[: len(names)] and len(names) > 0.75 * len(schema)
