import os

import pytest

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location


def write(folder, meanwhile=lambda: None, **options):
    with drafting(Location.of(folder), ["a", "b"], **options) as draft:
        (draft / "a").write_bytes(b"new")
        meanwhile()
        (draft / "b").write_bytes(b"new")


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_file_is_replaced_only_by_force_and_refused_before_the_work(tmp_path):
    (tmp_path / "b").write_text("old")
    with pytest.raises(InputError, match=r"b exists.*--force"):
        write(tmp_path, pytest.fail, force=False)
    assert contents(tmp_path) == {"b": "old"}
    write(tmp_path, force=True)
    assert contents(tmp_path) == {"a": "new", "b": "new"}


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(InputError, match="exists"):
        write(tmp_path, lambda: (tmp_path / "b").write_text("mine"), force=False)
    assert contents(tmp_path) == {"b": "mine"}


def test_failed_work_leaves_no_trace(tmp_path):
    (tmp_path / "a").write_text("old")
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(ZeroDivisionError):
            write(folder, lambda: 1 / 0, force=True)
    assert contents(tmp_path) == {"a": "old"}


@pytest.mark.parametrize("given", ["out/a", "out", "link"])
def test_an_input_is_never_replaced(tmp_path, given):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a").write_text("old")
    (tmp_path / "link").symlink_to(tmp_path / "out/a")
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path / "out", force=True, inputs=[Location.of(tmp_path / given)])


def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "a")
    with pytest.raises(InputError, match="a pipe"):
        write(tmp_path, force=True)
