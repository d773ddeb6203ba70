"""Kernels and stages follow the code that they depend on, wherever the package lies."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import aanspark
from aanspark.base import codehash
from aanspark.base.errors import InputError
from aanspark.base.kernels import cache
from aanspark.base.spark import tasks
from aanspark.corpus import keys
from aanspark.pipeline import planning as pipeline
from aanspark.pipeline.stages import STAGES, tokenize
from aanspark.study.folder import StudyFolder
from tests.corpora import InProcess, small_settings

PACKAGE = Path(aanspark.__file__).parent
DIGESTS = """
from aanspark.base.codehash import digest
from aanspark.pipeline.stages import STAGES
for stage in STAGES: print(digest(f"aanspark.pipeline.stages.{stage}"))
"""
KERNEL = """
from aanspark.outer import outer
print(outer(), sum(outer.stats.cache_hits.values()))
"""


@pytest.fixture
def site(tmp_path):
    """A copy of the package, with a kernel that reaches a constant through another file."""
    copy = tmp_path / "site" / "aanspark"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    start = "from aanspark.base.kernels.compiling import kernel\n"
    start += "from aanspark.{0} import {0}\n@kernel\n"
    (copy / "value.py").write_text("value = 1\n")
    (copy / "inner.py").write_text(start.format("value") + "def inner(): return value\n")
    (copy / "outer.py").write_text(start.format("inner") + "def outer(): return inner()\n")
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir(0o700)
    return copy


def python(program, path, limited=()):
    base = path.parent
    places = {"PYTHONPATH": path, "HOME": base / "home", "TMPDIR": base / "tmp"}
    environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"} | places
    command = [*limited, sys.executable, "-c", program]
    result = subprocess.run(command, env=environment, cwd=base, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def as_wheel(site):
    archive = Path(shutil.make_archive(site.parents[1] / "aanspark", "zip", site.parent))
    return archive.rename(archive.with_suffix(".whl"))


def parsed_imports(node):
    if isinstance(node, ast.ImportFrom):
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from parsed_imports(child)


def test_the_pattern_finds_the_imports_that_pythons_parser_finds():
    files = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): file
        for file in PACKAGE.rglob("*.py")
    }
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    for name, file in files.items():
        expected = set(parsed_imports(ast.parse(file.read_bytes()))) & files.keys()
        assert codehash._module(name).imports == expected, name


@pytest.mark.parametrize(
    ("file", "changed", "unchanged"),
    [
        ("report/findings.py", ["report"], list(STAGES)[:-1]),
        ("report/templates/report.css", ["report"], list(STAGES)[:-1]),
        ("space/nmf.py", ["space"], list(STAGES)[:3]),
        ("corpus/tagsets.toml", ["tokenize"], []),
        ("language/folders/en/tagger.npz", ["tokenize"], []),
        ("corpus/tagger/hashing.py", ["tokenize"], []),
        ("settings/named/demo.toml", [], list(STAGES)[:-1]),
    ],
)
def test_an_edit_reaches_the_stages_that_depend_on_it(site, file, changed, unchanged):
    (site / file).write_bytes((site / file).read_bytes() + b"\n")
    after = zip(STAGES, python(DIGESTS, site.parent), strict=True)
    differ = {
        name for name, code in after if code != codehash.digest(f"aanspark.pipeline.stages.{name}")
    }
    assert set(changed) <= differ
    assert not differ.intersection(unchanged)


def test_code_that_is_edited_under_a_process_is_not_taken_for_the_new_code(site):
    show = "from aanspark.base.codehash import digest\nprint(digest('aanspark.value'))"
    edit = "import aanspark.value as v, time\ntime.sleep(0.05)\n"
    edit += "with open(v.__file__, 'w') as file: file.write('value = 2')\n"
    assert python(edit + show, site.parent) != python(show, site.parent)


def test_new_code_redoes_its_stage_and_takes_up_no_receipt(corpus, clean, tmp_path, monkeypatch):
    out, settings = shutil.copytree(clean.root.path, tmp_path / "out"), small_settings(corpus)
    monkeypatch.setattr(
        pipeline, "digest", lambda name: codehash.digest(name) + "!" * name.endswith("report")
    )
    stages = pipeline.run_study(settings, out, cluster=InProcess()).manifest.stages
    assert [n for n in STAGES if stages[n].identity != clean.stage(n).identity] == ["report"]
    before = tokenize.inputs(settings, StudyFolder.open(out)).keys
    monkeypatch.setattr(keys, "digest", lambda name: "new")
    assert not set(before) & set(tokenize.inputs(settings, StudyFolder.open(out)).keys)


def test_an_executor_with_other_code_is_refused(monkeypatch):
    task = tasks._task(tasks.partial(tasks._alone, codehash.is_ours))
    assert list(task("aanspark")) == [True]
    monkeypatch.setattr(tasks, "digest", lambda name: "other")
    with pytest.raises(RuntimeError) as failure:
        list(task("aanspark"))
    assert isinstance(failure.value.__cause__, InputError)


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
    expected = [codehash.digest(f"aanspark.pipeline.stages.{stage}") for stage in STAGES]
    assert python(data + KERNEL + DIGESTS, wheel, limited) == ["1", "0", *expected]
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
    monkeypatch.setattr(cache, "_places", lambda: [(folder, False)])
    assert cache.cache_folder.__wrapped__() == (folder if fault == "none" else None)


def test_stale_kernels_are_cleared_away(tmp_path):
    for name in ("other-recent", "other-old", *(f"ours-{number}" for number in range(8))):
        (tmp_path / name).mkdir()
    now = tmp_path.stat().st_mtime
    for number in range(8):
        os.utime(tmp_path / f"ours-{number}", (now - number, now - number))
    os.utime(tmp_path / "other-old", (0, 0))
    cache.prune(tmp_path / "ours-0")
    assert sorted(os.listdir(tmp_path)) == ["other-recent", *(f"ours-{n}" for n in range(5))]
