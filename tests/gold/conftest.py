import pytest

from aanspark.base.files.storage import Location
from aanspark.replication.gold import files
from tests.api.studies import command, copy, corpus, folder  # noqa: F401
from tests.report.browser import browser, page  # noqa: F401


@pytest.fixture
def ids(copy):  # noqa: F811
    command("gold", "export", copy, "--per-class", 4)
    return [row["id"] for row in files.read(Location.of(copy), "pairs")]


@pytest.fixture
def write(tmp_path):
    def written(name, rows, header="rater,id,rating"):
        file = tmp_path / "in" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = [header, *(",".join(map(str, row)) for row in rows), ""]
        file.write_bytes("\r\n".join(lines).encode())
        return file

    return written
