"""Files that are meant to be passed on show no private folder or field, and destroy no input."""

import csv
import json
import shutil
import subprocess
import zipfile
from importlib import resources
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark import InputError
from aanspark.pipeline.planning import run_study
from tests.api.studies import command
from tests.corpora import InProcess, generate, small_settings

PRIVATE = "confidential-project"
SECRETS = ["@mail.example", "203.0.113.", "hunter2", PRIVATE]


def records():
    sentences = [" ".join(["The", *(word for word, _ in words), "."]) for words in generate(1500)]
    for number in range(0, len(sentences), 10):
        yield {
            "text": " ".join(sentences[number : number + 10]),
            "email": f"user{number}@mail.example",
            "ip": f"203.0.113.{number % 250}",
            "url": f"https://ann:hunter2@site.example/{number}",
            "genre": ["blog", "memo"][number % 20 > 0],
            "edited": number % 30 == 0,
        }


def run(home, **changes):
    settings = small_settings(
        home / "posts.jsonl",
        home / "drafts.jsonl",
        reading__tagger=str(home / "tagger.npz"),
        reading__exclude=[str(home / "drafts.jsonl"), f"C:\\{PRIVATE}\\x.txt"],
        reading__check_language=False,
        ordering__subjectivity=str(home / "norms.tsv"),
        evaluation__men=str(home / "men.txt"),
        analysis__resamples=100,
        **changes,
    )
    return run_study(settings, home / "study", cluster=InProcess())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A private folder with a corpus, all kinds of outside file, and their study."""
    home = tmp_path_factory.mktemp(PRIVATE)
    (home / "posts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records()))
    (home / "drafts.jsonl").write_text('{"text": "Not yet."}\n')
    (home / "norms.tsv").write_text("adjective\tsubjectivity\nbig\t0.6\nold\t0.5\nred\t0.2\n")
    (home / "men.txt").write_text("house-n car-n 20\ncar-n road-n 30\ntree-n idea-n 5\n")
    tagger = resources.files("aanspark") / "language/folders/en/tagger.npz"
    (home / "tagger.npz").write_bytes(tagger.read_bytes())
    run(home)
    return home


def test_a_report_shows_only_the_fields_that_were_asked_for(home):
    page = (home / "study/report.html").read_text()
    assert [secret for secret in [*SECRETS, "genre: "] if secret in page] == []
    assert "tagger.npz" in page
    assert "excluded by drafts.jsonl" in page
    run(home, report__fields="Genre")
    page = (home / "study/report.html").read_text()
    assert "genre: memo" in page
    assert [secret for secret in SECRETS if secret in page] == []
    with pytest.raises(InputError, match=r"report\.fields names 'year'.*edited, email, genre"):
        run(home, report__fields="year")


def test_exports_name_no_folder(home, tmp_path):
    study = aanspark.open_study(home / "study")
    aanspark.export_observations(home / "study", tmp_path / "uses.parquet")
    uses = pq.read_table(tmp_path / "uses.parquet")
    assert set(uses["file"].to_pylist()) == {"posts.jsonl"}
    assert PRIVATE not in str(uses.to_pydict())
    tables = set(study.tables) - {"vectors", "cooccurrence", "occurrences"}
    command("export", "tables", home / "study", *tables, "--out", tmp_path / "tables")
    command("gold", "export", home / "study", "--out", tmp_path / "tables")
    assert "posts.jsonl" in (tmp_path / "tables/examples.csv").read_text()
    assert [f.name for f in (tmp_path / "tables").iterdir() if PRIVATE in f.read_text()] == []


def test_the_parser_experiment_names_no_folder(tmp_path):
    (home := tmp_path / PRIVATE).mkdir()
    trees = shutil.copy(Path(__file__).parent / "fixtures/trees.mrg", home)
    command("wow", "run", "--train", trees, "--test", trees, "--out", home / "wow")
    for name in ("wow.json", "report.html"):
        text = (home / "wow" / name).read_text()
        assert "trees.mrg" in text
        assert PRIVATE not in text
    assert set(pq.read_table(home / "wow/sentences.parquet")["file"].to_pylist()) == {"trees.mrg"}


def test_truth_values_are_written_as_r_reads_them(home, tmp_path):
    aanspark.export_observations(home / "study", tmp_path / "uses.csv")
    command("export", "tables", home / "study", "vocabulary", "--out", tmp_path)
    for file, column in [("uses", "alphabetical"), ("uses", "edited"), ("vocabulary", "trained")]:
        with open(tmp_path / f"{file}.csv", encoding="utf-8") as lines:
            assert {row[column] for row in csv.DictReader(lines)} == {"TRUE", "FALSE"}


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_fits_a_regression_to_the_export(home, tmp_path):
    aanspark.export_observations(home / "study", tmp_path / "uses.csv")
    program = """
        uses <- read.csv("uses.csv")
        model <- glm(alphabetical ~ diff_letters, binomial, uses)
        cat(class(uses$alphabetical), model$converged)
    """
    result = subprocess.run(["Rscript", "-e", program], cwd=tmp_path, capture_output=True)
    assert result.stdout == b"logical TRUE", result.stderr


def test_no_export_replaces_the_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [record["text"] for record in records()]
    Path("corpus").mkdir()
    Path("corpus/words.csv").write_text("text\n" + "".join(f'"{t}"\n' for t in texts[:70]))
    Path("corpus/more.txt").write_text("\n".join(texts[70:140]))
    with zipfile.ZipFile("packed.csv", "w") as archive:
        archive.writestr("a.txt", texts[-1])
    Path("link.csv").symlink_to("corpus/words.csv")
    settings = small_settings("corpus", "packed.csv/a.txt", reading__check_language=False)
    run_study(settings, "study", until="space", cluster=InProcess())
    before = {file: file.read_bytes() for file in [*Path("corpus").iterdir(), Path("packed.csv")]}
    for arguments in (
        ["observations", "study", "--out", "corpus/words.csv"],
        ["observations", "study", "--out", "link.csv"],
        ["observations", "study", "--out", "packed.csv"],
        ["vectors", "study", "--out", "corpus/more.txt"],
        ["tables", "study", "words", "--out", "corpus"],
    ):
        with pytest.raises(InputError, match="is an input, and is never replaced"):
            command("export", *arguments, "--force")
    assert {file: file.read_bytes() for file in before} == before
    for _ in range(2):  # An earlier export beside the corpus is no part of it.
        command("export", "observations", "study", "--out", "corpus/uses.csv", "--force")
