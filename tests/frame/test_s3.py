"""Input and output on a local stand-in for S3."""

import logging
import time

import pytest
from moto.server import ThreadedMotoServer

from aanspark.errors import InputError, RunError
from aanspark.io.storage import Location, shown
from aanspark.study import lock
from aanspark.study.folder import StudyFolder
from tests.frame.commands import SMALL_OPTIONS, aanspark, refusal, tables

KEY, SECRET = "KEYKEYKEY", "secretsecret"


@pytest.fixture(scope="module")
def uri():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "{}:{}".format(*server.get_host_and_port())
    query = f"endpoint_override={endpoint}&scheme=http&region=us-east-1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        Location.of(f"s3://{KEY}:{SECRET}@bucket?{query}&allow_bucket_creation=true").make_folder()
        yield lambda path: f"s3://{KEY}:{SECRET}@bucket/{path}?{query}"
    server.stop()


def test_a_study_runs_from_and_to_s3_and_keeps_no_credential(uri, corpus, clean):
    for file in corpus.iterdir():
        Location.of(uri(f"in/A [b] 5%{file.name}")).write_bytes(file.read_bytes())
    arguments = ["run", uri("in/*.conllu"), "--out", uri("out"), *SMALL_OPTIONS]
    first, second = aanspark(*arguments, "--set", "vocabulary.an_min=9"), aanspark(*arguments)
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert second.stdout == "s3://bucket/out/report.html\n"
    assert second.stderr.count("is up to date") == 2

    study = StudyFolder.open(uri("out"))
    ours, expected = tables(study), tables(clean)
    for name in ("examples", "documents"):
        assert "s3://bucket/in/" in ours[name][0]
        assert len(ours.pop(name)) == len(expected.pop(name))
    assert ours == expected
    files = [study.root.at(i.path) for i in study.root.entries(recursive=True) if i.is_file]
    written = (
        b"".join(file.read_bytes() for file in files) + (first.stderr + second.stderr).encode()
    )
    assert KEY.encode() not in written
    assert SECRET.encode() not in written


def test_errors_keep_no_credential(uri, tmp_path):
    said = refusal(aanspark("run", uri("nothing"), "--out", tmp_path))
    assert "s3://bucket/nothing" in said
    assert SECRET not in said


@pytest.mark.parametrize("password", ["plain", "with/slash", "with%2Fescape", "with@sign", "a?b"])
def test_a_password_is_never_shown(password):
    assert shown(f"s3://key:{password}@bucket/file?token=x") == "s3://bucket/file"


def test_a_lease_keeps_a_second_run_out_until_it_lapses(uri, monkeypatch):
    root = Location.of(uri("leased"))
    with lock.locked(root) as first:
        with pytest.raises(InputError, match="another run"), lock.locked(root):
            pass
        first()
        monkeypatch.setattr(lock, "LEASE_SECONDS", 0.5)
        time.sleep(1.1)  # S3's clock counts whole seconds.
        with lock.locked(root), pytest.raises(RunError, match="took over"):
            first()
