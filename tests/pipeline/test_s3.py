"""Input and output on a local stand-in for S3."""

import logging
import threading
import time
from urllib.parse import parse_qs, unquote

import pytest
from moto.server import create_backend_app
from werkzeug.serving import make_server

from aanspark.base.errors import InputError, RunError
from aanspark.base.files import storage
from aanspark.base.files.addresses import shown
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location
from aanspark.study import lock
from aanspark.study.folder import StudyFolder
from tests.pipeline.commands import SMALL_OPTIONS, WITHOUT_SPARK, aanspark, refusal, tables

KEY, SECRET = "KEYKEYKEY", "secretsecret"
COPIED = "HTTP_X_AMZ_COPY_SOURCE"


def for_a_limited_role(store):
    """The store, to a role that may touch only `bucket/team/*`, and copy nothing called `huge`."""

    def serve(request, respond):
        path = unquote(request["PATH_INFO"])
        if request["QUERY_STRING"].startswith("delete"):  # Its keys are in its body.
            return store(request, respond)
        if path.strip("/") == "bucket":
            path = "/bucket/" + parse_qs(request["QUERY_STRING"]).get("prefix", [""])[0]
        if path.startswith("/bucket/team/") and "huge" not in request.get(COPIED, ""):
            return store(request, respond)
        request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        respond("403 Forbidden", [("Content-Length", "0")])
        return []

    return serve


@pytest.fixture(scope="module")
def uri():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    store = create_backend_app("s3")
    store.test_client().put("/bucket")
    server = make_server("127.0.0.1", 0, for_a_limited_role(store), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    query = f"endpoint_override=127.0.0.1:{server.port}&scheme=http&region=us-east-1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield lambda path: f"s3://{KEY}:{SECRET}@bucket/team/{path}?{query}"
    server.shutdown()


def test_the_role_is_limited(uri):
    team = Location.of(uri("a")).parent
    with pytest.raises(OSError, match="HeadBucket"):
        team.filesystem.create_dir((team / "b").path)


def test_a_file_too_large_for_one_copy_is_exported(uri, monkeypatch):
    team = Location.of(uri("huge")).parent

    def export():
        with drafting(team, ["huge"], force=False) as draft:
            (draft / "huge").write_bytes(b"rows" * 100)

    with pytest.raises(OSError, match="CopyObject"):
        export()
    monkeypatch.setattr(storage, "LARGEST_COPY", 399)
    export()
    assert (team / "huge").read_bytes() == b"rows" * 100
    assert not [file for file in team.children() if file.name.startswith(".")]


def test_a_study_runs_from_and_to_s3_and_keeps_no_credential(uri, corpus, clean):
    for file in corpus.iterdir():
        Location.of(uri(f"in/A [b] 5%{file.name}")).write_bytes(file.read_bytes())
    arguments = ["run", uri("in/*.conllu"), "--out", uri("out"), *SMALL_OPTIONS]
    first = aanspark(*arguments, "--set", "vocabulary.an_min=9")
    second = aanspark(*arguments, prelude=WITHOUT_SPARK)
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert second.stdout == "s3://bucket/team/out/report.html\n"
    assert second.stderr.count("is up to date") == 2

    study = StudyFolder.open(uri("out"))
    ours, expected = tables(study), tables(clean)
    for name in ("examples", "documents"):
        assert "s3://bucket/team/in/" in ours[name][0]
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
    assert "s3://bucket/team/nothing" in said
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
