"""The README and the guide, on the demo's real speeches."""

import gzip
import random
import re
import shlex
import shutil
import subprocess
import tomllib
from contextlib import chdir, nullcontext
from pathlib import Path

import pytest

import aanspark
from tests.api.examples import DOCS, blocks, run_page
from tests.corpora import PENN, InProcess, generate

PROJECT = DOCS.parent
FIXTURES = PROJECT / "tests" / "fixtures"
NUMBER = re.compile(r"-?\d+\.\d+")


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """Only `spark-submit` starts Spark. Elsewhere the same tasks run in turn."""
    folder = tmp_path_factory.mktemp("worked")
    with pytest.MonkeyPatch.context() as patch, chdir(folder):
        patch.setattr("aanspark.base.spark.session.connect", lambda _: nullcontext(InProcess()))
        run_page("guide.md")
        yield folder


def test_the_guides_figure_and_the_facts_in_its_prose(worked):
    for name in re.findall(r'<img src="(\w+\.png)"', (DOCS / "guide.md").read_text("utf-8")):
        assert (DOCS / name).exists()
        assert (worked / "figures" / name).stat().st_size
    study = aanspark.open_study("out/speeches")
    documents = study.table("documents").to_pylist()
    assert len(documents) == 249
    assert max(row["year"] for row in documents if row["sotu_type"] == "written") == 1981
    uses = study.table("occurrences", ["phrase", "stack"]).to_pylist()
    assert {"phrase": "american private sector", "stack": False} in uses


def test_the_guides_regression_in_r(worked):
    check = ["Rscript", "-e", "library(lme4)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("R or its package lme4 is missing")
    [script] = blocks("guide.md", "r")
    Path("model.R").write_text(script)
    printed = subprocess.check_output(["Rscript", "model.R"], text=True)
    shown = " ".join(re.findall(r"^#> (.*)", script, re.M))
    assert NUMBER.sub("", printed).split() == NUMBER.sub("", shown).split()
    # One bound is very near 0.225, so it may be rounded either way.
    expected = pytest.approx([float(number) for number in NUMBER.findall(shown)], abs=0.015)
    assert [float(number) for number in NUMBER.findall(printed)] == expected


def test_make_demo_studies_the_guides_speeches(worked):
    assert [line.split()[:2] for line in blocks("../README.md", "sh")[0].splitlines()] == [
        ["make", "demo"],
        ["make", "test"],
    ]
    recipe = subprocess.check_output(["make", "--dry-run", "demo"], cwd=PROJECT, text=True)
    assert re.search(r"aanspark run --config demo --out out/demo .*/data/speeches", recipe, re.S)


def vertical(seed):
    """With so many made-up nouns that a tenth of it fills the default 300 dimensions."""
    rng, text = random.Random(seed), ""
    for words in generate(2000, seed):
        words += [("see", "verb"), *((f"noun{rng.randrange(700)}", "noun") for _ in range(30))]
        text += "<s>\n" + "".join(f"{w}\t{PENN[pos]}\t{w}\n" for w, pos in words) + "</s>\n"
    return gzip.compress(text.encode("latin-1"), 1)


def german():
    glosses = (PROJECT / "aanspark/language/folders/de/glosses.toml").read_text("utf-8")
    rng, adjectives = random.Random(0), list(tomllib.loads(glosses)["glosses"])
    sentence = "Wir sehen das {}e {}e Haus und die {}e Stadt.\n"
    return "".join(sentence.format(*rng.sample(adjectives, 3)) for _ in range(600)).encode()


def test_the_readme(worked):
    Path("out/demo").symlink_to("speeches")
    Path("jobs").symlink_to(PROJECT / "jobs")
    Path("my-texts").mkdir()
    for speech in Path("speeches").glob("195[0-2]-*"):
        shutil.copy(speech, "my-texts")
    trees = (FIXTURES / "trees.mrg").read_bytes()
    files = {"texte/a.txt": german(), "masc/train/a.mrg": trees, "masc/test/a.mrg": trees}
    for name, content in (files | {f"ukwac{n}.xml.gz": vertical(n) for n in (1, 2)}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    run_page("../README.md", skip=lambda line: shlex.split(line)[0] == "make")
    for name in ("mine", "de", "trial", "ukwac", "years", "wow"):
        assert Path("out", name, "report.html").exists()
    counts = [aanspark.open_study(f"out/{name}").table("aan") for name in ("counts", "mine")]
    assert counts[0].num_rows == counts[1].num_rows > 0
