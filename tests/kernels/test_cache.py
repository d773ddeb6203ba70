"""The hash of the package, and the cache of compiled kernels that is keyed on it."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from aanspark.base.errors import InputError
from aanspark.base.kernels import cache
from aanspark.base.package_hash import package_hash
from aanspark.base.spark import tasks
from tests.package_copy import copy_package, python

HASH = """
from aanspark.base.package_hash import package_hash
print(package_hash())
"""
KERNEL = """
from aanspark.outer import outer
print(outer(), sum(outer.stats.cache_hits.values()))
"""
THREE_SIGNATURES = """
from aanspark.double import double
print(double(2), double(0.25), double(1j), sum(double.stats.cache_hits.values()))
"""
# Each writer misses the cache and compiles, and stores its code only when the other has too.
UNLOCKED_WRITER = """
import errno, fcntl, os, pathlib, time
from aanspark.base.kernels import cache
from aanspark.double import double
def no_locks(*arguments): raise OSError(errno.ENOLCK, "No locks available")
def write_together(file, content, write=cache.write):
    pathlib.Path(f"ready-{{os.getpid()}}").touch()
    deadline = time.monotonic() + 120
    while len(list(pathlib.Path().glob("ready-*"))) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.001)
    write(file, content)
fcntl.flock, cache.write = no_locks, write_together
print(double({}))
"""


@pytest.fixture
def site(tmp_path):
    """A copy of the package, with a kernel that reaches a constant through another file."""
    copy = copy_package(tmp_path)
    start = "from aanspark.base.kernels.compiling import kernel\n"
    (copy / "double.py").write_text(start + "@kernel\ndef double(x): return 2 * x\n")
    start += "from aanspark.{0} import {0}\n@kernel\n"
    (copy / "value.py").write_text("value = 1\n")
    (copy / "inner.py").write_text(start.format("value") + "def inner(): return value\n")
    (copy / "outer.py").write_text(start.format("inner") + "def outer(): return inner()\n")
    return copy


def as_wheel(site):
    archive = Path(shutil.make_archive(site.parents[1] / "aanspark", "zip", site.parent))
    return archive.rename(archive.with_suffix(".whl"))


def test_the_hash_covers_code_and_data_but_not_stray_files(tmp_path):
    copy = copy_package(tmp_path)
    for name in ("settings/named/mine.toml", "base/.#errors.py", "base/errors.py~"):
        (copy / name).write_text("")
    hashes = python(HASH, copy.parent)
    assert hashes == [package_hash()]
    for name in ("base/errors.py", "corpus/tagsets.toml", "language/folders/en/tagger.npz"):
        (copy / name).write_bytes((copy / name).read_bytes() + b"\n")
        hashes += python(HASH, copy.parent)
    assert len(set(hashes)) == 4


def test_code_that_is_edited_under_a_process_is_not_taken_for_the_new_code(site):
    edit = "import aanspark.value as v, time\ntime.sleep(0.05)\n"
    edit += "with open(v.__file__, 'w') as file: file.write('value = 2')\n"
    assert python(edit + HASH, site.parent) != python(HASH, site.parent)


def test_code_that_is_edited_after_hashing_is_not_cached_as_the_old_code(site):
    edit = "import time\ntime.sleep(0.05)\n"
    edit += "with open('site/aanspark/value.py', 'w') as file: file.write('value = 2')\n"
    assert python(HASH + edit + KERNEL, site.parent)[1:] == ["2", "0"]
    (site / "value.py").write_text("value = 1\n")
    assert python(KERNEL, site.parent) == ["1", "0"]


def test_an_executor_with_other_code_is_refused(monkeypatch):
    task = tasks._task(str.split)
    assert list(task("red car")) == ["red", "car"]
    monkeypatch.setattr(tasks, "package_hash", lambda: "other")
    with pytest.raises(RuntimeError) as failure:
        list(task("red car"))
    assert isinstance(failure.value.__cause__, InputError)


def test_a_damaged_file_is_a_miss_and_is_repaired(site, tmp_path):
    assert python(THREE_SIGNATURES, site.parent) == ["4", "0.5", "2j", "0"]
    truncated, altered, misplaced = (tmp_path / "home").rglob("*.kernel")
    misplaced.write_bytes(truncated.read_bytes())
    truncated.write_bytes(truncated.read_bytes()[:100])
    content = bytearray(altered.read_bytes())
    content[len(content) // 2] ^= 1
    altered.write_bytes(content)
    assert python(THREE_SIGNATURES, site.parent) == ["4", "0.5", "2j", "0"]
    assert python(THREE_SIGNATURES, site.parent) == ["4", "0.5", "2j", "3"]


@pytest.mark.parametrize(("arguments", "hits"), [((2, 0.25), "2"), ((2, 2), "1")])
def test_two_processes_may_write_with_no_working_lock(site, arguments, hits):
    with ThreadPoolExecutor(2) as threads:
        printed = threads.map(lambda x: python(UNLOCKED_WRITER.format(x), site.parent), arguments)
    assert list(printed) == [[str(2 * x)] for x in arguments]
    assert python(THREE_SIGNATURES, site.parent) == ["4", "0.5", "2j", hits]


def test_a_users_own_functions_stay_in_numbas_cache(site):
    own = "import numba\n@numba.njit(cache=True)\ndef own(): return 3\n"
    (site.parent / "mine.py").write_text(own)
    assert python(KERNEL + "import mine\nprint(mine.own())", site.parent) == ["1", "0", "3"]
    assert list(site.parent.glob("__pycache__/mine.own-*.nbi"))


def test_a_cache_that_is_opened_to_others_later_is_no_longer_used(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    assert cache.version_folder(False).parent == tmp_path
    tmp_path.chmod(0o777)
    assert cache.version_folder(False) is None


def test_a_kernel_is_cached_until_anything_under_it_changes(site):
    assert python(KERNEL, site.parent) == ["1", "0"]
    assert python(KERNEL, site.parent) == ["1", "1"]
    (site / "value.py").write_text("value = 2\n")
    assert python(KERNEL, site.parent) == ["2", "0"]


def test_a_wheel_runs_as_it_is_with_a_read_only_home(site, tmp_path):
    limited = []
    if os.getuid() == 0:  # root would write there regardless.
        limited = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not shutil.which("setpriv") or subprocess.run([*limited, "true"]).returncode:
            pytest.skip("needs setpriv to keep root from writing")
    wheel = as_wheel(site)
    (tmp_path / "home").chmod(0o500)
    data = """
from aanspark.corpus.tagger import Tagger
from aanspark.settings.loading import load_settings
Tagger.load(), load_settings("demo", {})
"""
    expected = python(HASH, site.parent)
    assert python(data + KERNEL + HASH, wheel, limited) == ["1", "0", *expected]
    assert python(KERNEL, wheel, limited) == ["1", "1"]
    assert not list((tmp_path / "home").iterdir())
    (tmp_path / "tmp").chmod(0o500)
    nowhere = "import tempfile\ntempfile.tempdir = 'home'\n"
    assert python(nowhere + KERNEL, wheel, limited) == ["1", "0"]


@pytest.mark.parametrize("fault", ["none", "open", "link", "owner", "open above"])
def test_a_cache_that_others_could_write_to_is_not_used(tmp_path, monkeypatch, fault):
    folder = tmp_path / "cache"
    if fault == "link":
        folder.symlink_to(tmp_path)
    else:
        folder.mkdir(0o700)
    if fault == "owner":
        monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    elif fault.startswith("open"):
        (folder if fault == "open" else tmp_path).chmod(0o777)
    monkeypatch.setattr(cache, "_candidate_roots", lambda: [(folder, False)])
    assert cache.cache_root.__wrapped__() == (folder if fault == "none" else None)


def test_stale_kernels_are_cleared_away(tmp_path):
    for name in ("other-recent", "other-old", *(f"version-{number}" for number in range(13))):
        (tmp_path / name).mkdir()
    now = tmp_path.stat().st_mtime
    for number in range(13):
        os.utime(tmp_path / f"version-{number}", (now - number, now - number))
    os.utime(tmp_path / "other-old", (0, 0))
    cache.prune(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["other-recent", *(f"version-{n}" for n in range(10))]
