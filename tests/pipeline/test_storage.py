"""Test addresses, and storage on mock file systems that behave as Arrow's source code says."""

import ntpath
import os
from itertools import count

import pytest
from pyarrow import fs

from aanspark.base.errors import InputError
from aanspark.base.files import addresses
from aanspark.base.files.storage import Location
from aanspark.corpus.searching import Exclusions
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import Manifest
from aanspark.study.writer import writing


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("gs://anonymous@bucket/a b/c@d", "bucket/a b/c@d"),
        ("abfss://box@account.dfs.core.windows.net/texts/a", "box/texts/a"),
        ("abfs://account.blob.core.windows.net/box/a", "box/a"),
    ],
)
def test_an_address_keeps_its_user_and_prints_as_typed(address, path):
    location = Location.of(address)  # Opening one makes no request.
    assert (location.path, str(location), str(location / "e")) == (path, address, f"{address}/e")


@pytest.mark.parametrize(
    ("typed", "given"),
    [
        ("hdfs://anna@host:8020/a", "hdfs://host:8020/a?user=anna"),
        ("hdfs://anna@host/a?replication=2", "hdfs://host/a?replication=2&user=anna"),
        ("hdfs://host:8020/a@b", "hdfs://host:8020/a%40b"),
    ],
)
def test_hdfs_gets_its_user_in_the_query(monkeypatch, typed, given):
    asked, path = [], "/" + typed.partition("?")[0].rpartition("/")[2]
    monkeypatch.setattr(addresses, "_from_uri", lambda uri: (asked.append(uri), path))
    assert str(Location.of(typed)) == addresses.shown(typed) == typed.partition("?")[0]
    assert asked == [given]


def test_hadoops_s3_addresses_are_refused_before_any_request(monkeypatch):
    monkeypatch.setattr(addresses, "_from_uri", pytest.fail)
    with pytest.raises(InputError, match=r"^S3A://bucket/a: .*Write s3:// .*AWS_ENDPOINT_URL"):
        Location.of("S3A://key:secret@bucket/a")


def test_windows_paths_are_taken_apart_at_their_backslashes(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        glob, exclusions = Location.of(r"C:\texts\*\a*.txt"), Exclusions([r"old\*.txt"])
    assert (glob.name, glob.parent.name, glob.parent.parent.path) == ("a*.txt", "*", "C:/texts")
    assert exclusions.reason("C:/texts/old/a.txt")


class Killed(BaseException):
    pass


class Hdfs(fs.FileSystemHandler):
    """A move onto a file deletes it first. The process dies at the given step of all its moves."""

    def __init__(self, steps):
        self.local, self.steps = fs.LocalFileSystem(), steps

    def move(self, source, target):
        for step in (os.remove,) * os.path.exists(target) + (lambda to: os.rename(source, to),):
            self.steps -= 1
            if self.steps < 0:
                raise Killed
            step(target)

    def get_file_info(self, paths):
        return self.local.get_file_info(paths)

    get_file_info_selector = get_file_info

    def open_output_stream(self, path, metadata):
        return self.local.open_output_stream(path)

    def open_input_file(self, path):
        return self.local.open_input_file(path)

    def create_dir(self, path, recursive):
        self.local.create_dir(path)

    def delete_file(self, path):
        self.local.delete_file(path)


Hdfs.__abstractmethods__ = frozenset()


def on_hdfs(folder, steps=1000):
    return Location(fs.PyFileSystem(Hdfs(steps)), str(folder), "hdfs://host")


@pytest.mark.parametrize("first_death", range(3))
def test_a_kill_never_loses_a_manifest_on_hdfs(tmp_path, first_death):
    for second_death in count():
        folder = tmp_path / str(second_death)
        Manifest(tokens=1).write(on_hdfs(folder))
        with pytest.raises(Killed):
            Manifest(tokens=2).write(on_hdfs(folder, first_death))
        survivor = Manifest.read(on_hdfs(folder)).tokens
        assert survivor in (1, 2)
        try:
            Manifest(tokens=3).write(on_hdfs(folder, second_death))
        except Killed:
            root = on_hdfs(folder)
            assert StudyFolder.open(root).current().manifest.tokens in (survivor, 3)
            with writing(root) as writer:
                assert writer.manifest.tokens in (survivor, 3)
            assert (folder / "manifest.json").exists()
        else:
            assert Manifest.read(on_hdfs(folder)).tokens == 3
            break
