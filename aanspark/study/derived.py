"""Writing a folder of tables and a report that are made from finished studies."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import pyarrow as pa

from aanspark.errors import InputError
from aanspark.io.drafts import drafting
from aanspark.io.storage import Location, Where
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import MANIFEST
from aanspark.study.output import write_parquet

Write = Callable[[Mapping[str, pa.Table], Callable[[], str]], None]
"""Takes the tables by name, and what makes the page."""


@contextmanager
def deriving(
    studies: Sequence[StudyFolder],
    out: Where | None,
    tables: Iterable[str],
    force: bool,
    inputs: Iterable[Location] = (),
) -> Iterator[Write]:
    """Do the work inside the block, which refuses `out` first. Without one, nothing is written."""
    files, draft = {name: f"{name}.parquet" for name in tables}, None

    def write(found: Mapping[str, pa.Table], page: Callable[[], str]) -> None:
        if draft is not None:
            for name, file in files.items():
                write_parquet(draft / file, found[name])
            (draft / "report.html").write_bytes(page().encode())

    with ExitStack() as stack:
        if out is not None:
            if (Location.of(out) / MANIFEST).exists():
                raise InputError(f"{out} is a study, with a report of its own. Name a new folder.")
            own = [*inputs, *(file for study in studies for file in study.own_files())]
            names = [*files.values(), "report.html"]
            draft = stack.enter_context(drafting(Location.of(out), names, force=force, inputs=own))
        for study in studies:
            stack.enter_context(study.unchanged())
        yield write
