"""An error of the operating system gives one message with the path, the cause and a remedy."""

import errno
import os
import shutil
import subprocess

import pytest
from py4j import java_gateway
from py4j.protocol import Py4JError
from pyspark.errors.exceptions.captured import install_exception_handler

from aanspark.base.errors import InputError, RunError
from aanspark.base.files.failures import explain_os_error
from aanspark.base.files.storage import Location
from aanspark.base.spark import tasks
from tests.pipeline.commands import SMALL_OPTIONS, WITHOUT_SPARK, aanspark, command, refusal

DENIED = "Permission denied. Get permission"
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def refusal_to_a_user(*arguments):
    """Return the message of a command that runs without root's right to ignore permissions."""
    limited, rights = [], "-dac_override,-dac_read_search"
    if os.getuid() == 0:
        limited = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}"]
        if not shutil.which("setpriv") or subprocess.run([*limited, "true"]).returncode:
            pytest.skip("needs setpriv to hold root to permissions")
    line = [*limited, *command(*arguments, prelude=WITHOUT_SPARK)]
    message = refusal(subprocess.run(line, capture_output=True, text=True))
    assert "errno" not in message.lower()
    return message


@pytest.mark.parametrize("inner", ["", "Anna's study"])
def test_a_run_into_a_read_only_folder(corpus, tmp_path, inner):
    tmp_path.chmod(0o555)
    message = refusal_to_a_user("run", corpus, "--out", tmp_path / inner)
    assert message.startswith(f"Error: {tmp_path / inner}")
    assert DENIED in message


def test_an_export_into_a_read_only_folder(clean, tmp_path):
    tmp_path.chmod(0o555)
    message = refusal_to_a_user("export", "tables", clean.root, "--out", tmp_path)
    assert message.startswith(f"Error: {tmp_path}: {DENIED}")


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a.zip", "a.parquet"])
def test_an_unreadable_corpus_is_not_called_damaged(tmp_path, name):
    (tmp_path / name).write_text("A big red ball.")
    (tmp_path / name).chmod(0)
    message = refusal_to_a_user("inspect", tmp_path / name)
    assert message.startswith(f"Error: {tmp_path / name}: {DENIED}")


def test_an_unreadable_table_of_a_study_is_not_called_damaged(clean, tmp_path):
    study = shutil.copytree(clean.root.path, tmp_path / "study")
    (study / "vocabulary.parquet").chmod(0)
    message = refusal_to_a_user("export", "tables", study, "vocabulary", "--out", tmp_path / "out")
    assert message.startswith(f"Error: {study}/vocabulary.parquet: {DENIED}")


@pytest.mark.parametrize(
    ("out", "expected"),
    [
        ("file/study", "Not a directory. A part of this path is a file"),
        ("x" * 300, "File name too long. Use a shorter name"),
    ],
    ids=["inside a file", "too long"],
)
def test_a_path_that_cannot_be(corpus, tmp_path, out, expected):
    (tmp_path / "file").touch()
    message = refusal(aanspark("run", corpus, "--out", tmp_path / out))
    assert message.startswith(f"Error: {tmp_path / out}")
    assert expected in message


def test_a_write_that_fails_midway_names_its_file(corpus, tmp_path):
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    arguments = ["run", corpus, "--out", tmp_path, *SMALL_OPTIONS]
    # The limit would also cut short the files in which Python caches compiled modules.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    message = refusal(aanspark(*arguments, prelude=WITHOUT_SPARK + limit, env=environment), 1)
    assert message.startswith(f"Error: {tmp_path}/")
    assert "File too large. Raise the limit" in message


@needs_full_device
def test_standard_output_on_a_full_disk(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            command("--version"), stdout=full, stderr=subprocess.PIPE, text=True
        )
    [message] = result.stderr.splitlines()
    assert message.startswith("Error: Standard output: No space left on device. Free some space")
    assert result.returncode == 1


@needs_full_device
def test_a_full_disk_in_a_spark_task(cluster):
    def write(path):
        with Location.of(path).create() as stream:
            stream.write(b"x")

    with pytest.raises(RunError, match=r": /dev/full: No space left on device\. Free some space"):
        cluster.map(write, ["/dev/full"], lambda _: None)


def test_a_task_s_error_is_explained_in_a_process_that_has_used_spark_sql(cluster, monkeypatch):
    def refuse(_):
        raise InputError("a.txt: this file is wrong.")

    # A SparkSession installs this handler for good, so have it removed after the test.
    monkeypatch.setattr(java_gateway, "get_return_value", java_gateway.get_return_value)
    install_exception_handler()
    with pytest.raises(InputError, match=r"^a\.txt: this file is wrong\.$"):
        cluster.map(refuse, [0], lambda _: None)


def test_a_full_disk_in_a_shuffle_names_sparks_folder():
    error = tasks._explained(Py4JError("java.io.IOException: No space left on device"))
    assert isinstance(error, RunError)
    assert "SPARK_LOCAL_DIRS" in str(error)


def test_a_read_only_file_system():
    error = explain_os_error(OSError(errno.EROFS, "Read-only file system", "/media/disc/study"))
    assert str(error).startswith("/media/disc/study: Read-only file system. Write to a place")


@pytest.mark.parametrize("error", [OSError("AWS Error"), OSError(errno.ECONNRESET, "reset")])
def test_a_failed_connection_is_not_blamed_on_the_input(error):
    assert isinstance(explain_os_error(error), RunError)
