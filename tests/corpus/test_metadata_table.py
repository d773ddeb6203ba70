"""A table of metadata is joined to the right documents, and is changed without the corpus."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import aanspark
from aanspark.api import running
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.base.spark.lazy import Spark
from aanspark.corpus.metadata_table.file_names import names_of_files, tidy
from aanspark.corpus.metadata_table.reading import read_table, read_text
from aanspark.interchange.observations import export_observations
from aanspark.pipeline import planning
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import STAGES, tokenize
from aanspark.settings.loading import load_settings
from aanspark.study.folder import StudyFolder
from aanspark.study.manifest import Manifest
from tests.corpora import InProcess, generate, small_settings, write_conllu

TABLE = "file,genre,year\na.conllu,poem,1850\nb,novel,1900\ncopy,novel,1950\n"


@pytest.fixture
def corpus(tmp_path):
    """Three texts and a copy of the first, each with the fields `id` and `title`."""
    (folder := tmp_path / "corpus").mkdir()
    for number, (name, seed) in enumerate({"a": 0, "b": 1, "c": 2, "copy": 0}.items(), 1):
        path = write_conllu(folder / f"{name}.conllu", generate(40, seed))
        path.write_text(f"# newdoc id = 00{number}\n# meta::title = {name}!\n{path.read_text()}")
    return folder


def run(corpus, table, until="tokenize", **changes):
    if table is not None:
        (corpus.parent / "table.csv").write_text(table, encoding="utf-8")
        changes["metadata__table"] = str(corpus.parent / "table.csv")
    settings = small_settings(corpus, **changes)
    return run_study(settings, corpus.parent / "out", until=until, cluster=InProcess())


def stored(study, name):
    """Return a column of `documents` as other tools read it."""
    rows = pq.read_table(f"{study.root.path}/documents.parquet").sort_by("document")
    return rows[name].to_pylist()


def test_the_fields_are_stored_and_the_documents_without_a_row_are_counted(corpus, capsys):
    study = run(corpus, TABLE + "gone,essay,2000\n")
    assert stored(study, "genre") == ["poem", "novel", None]
    assert stored(study, "year") == [1850, 1900, None]
    said = capsys.readouterr().err
    assert "1 of 3 documents found no row, such as 'c.conllu'" in said
    assert "1 row of the table matched no document, such as 'gone'" in said


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        ("ID,genre\n002,y\n001,x\n", {}),
        ("id,genre\n2,y\n1.0,x\n", {}),
        ("genre,Title\nx,a!\ny,b!\n", {}),
        ("doc_id,genre\na,x\nb,y\n", {}),
        ("File Name,genre\nA.CONLLU,x\n.\\corpus\\b.conllu,y\n", {}),
        ("file,id,genre\na,2,x\nb,1,y\n", {}),
        ("file,id,genre\na,1,x\na,2,y\n", {}),
        ("file,genre\na,x\nb,y\na.conllu,x\nb,y\nz,1\nz,2\n", {}),
        ("book,genre\na,x\nb,y\n", {"metadata__key": "Book"}),
        (
            "name,file,genre\na!,b,x\nb!,a,y\n",
            {"metadata__key": "name", "metadata__field": "title"},
        ),
    ],
)
def test_the_column_to_join_on(corpus, table, settings):
    assert stored(run(corpus, table, **settings), "genre") == ["x", "y", None]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,genre\na,x\nb,y\na,z\n", "lines 2 and 4: both rows are for the file 'a'"),
        ("id,title,genre\n001,a!,x\n001,b!,y\n", "both rows are for the id '001'"),
        ("title,folder,genre\na!,other,x\nb!,corpus,y\n", "on its column 'title' or on 'folder'"),
        ("file,genre\nq,x\n", "no document has a row.*'q'.*'a.conllu'"),
        ("book,genre\na,x\n", "no column to join on.*metadata.key"),
        ("file,genre,Genre\na,x,y\n", "two columns are named"),
        ("file,genre\na,x\nb,y,z\nc,x\n", "line 3: .* too many cells"),
        ('file,genre\na,"x\nb,y\n', "line 2: a quotation mark"),
        ("file;words\na;1.200\n", "line 2: the words 1.200 .*metadata.decimal"),
        ("file,genre\n", "no row follows"),
        (" \n", "is empty"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(corpus, table, message):
    with pytest.raises(InputError, match=message):
        run(corpus, table)


def test_a_name_that_fits_two_files_is_refused(corpus):
    (corpus / "more").mkdir()
    write_conllu(corpus / "more/a.conllu", generate(5, 9))
    with pytest.raises(InputError, match=r"'a\.conllu' may mean .* with its folder"):
        run(corpus, TABLE)
    study = run(corpus, "file,genre\ncorpus/a,x\nmore/a,y\n")
    assert stored(study, "genre") == ["x", None, None, "y"]


@pytest.mark.parametrize(
    ("files", "names", "expected"),
    [
        (["/c/x.ana.xml.gz", "/c/y.v2.txt", "/c/y.txt"], ["y", "x", "y.v2"], [1, 2, 0]),
        (["/c/007.txt", "/c/08.txt", "/c/8.txt"], ["7", "8"], [0, -1, 1]),
        (["/c/A.txt", "/c/a.txt", "/c/e\u0301.txt"], ["a", "é"], [-1, 0, 1]),
        (["/c/neg/1.txt", "/c/neg/2.txt"], ["pos/1.txt", "neg/2.txt"], [-1, 1]),
        (["/c/p/1.txt", "/c/n/1.txt"], [r"D:\old\n\1.txt", r"D:\old\p\1.txt"], [1, 0]),
    ],
)
def test_names_of_files(files, names, expected):
    assert names_of_files(files, list(map(tidy, names))) == expected


CLEAN = 'file,author,year\na,"Brontë, A.",1847\nb,Eliot,1871\n'
SEMICOLONS = "file;author;year\r\na;Brontë, A.;1847\r\nb;Eliot;1871\r\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", ",,\n,,,,\n").encode(),
        f"Books, by author\n\n{CLEAN}file,author,year\n".encode(),
        f"sep=;\r\nMy books;;\r\n{SEMICOLONS}".encode(),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        '"","file","author","year"\n"1","a","Brontë, A.",1847\n"2","b","Eliot",1871\n'.encode(),
        "file\tauthor\tyear\n1\ta\tBrontë, A.\t1847\n2\tb\tEliot\t1871\n".encode(),
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    file = Location.of(tmp_path / "t.csv")
    table = read_table(file, read_text(file, "utf-8"), {"file", "author"}.__contains__)
    assert pa.table(table.columns).to_pydict() == {
        "file": ["a", "b"],
        "author": ["Brontë, A.", "Eliot"],
        "year": ["1847", "1871"],
    }


def test_an_encoding_is_not_guessed(tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2: this is not UTF-8 .*metadata\.encoding"):
        read_text(Location.of(tmp_path / "t.csv"), "utf-8")
    assert read_text(Location.of(tmp_path / "t.csv"), "cp1252") == CLEAN


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        (["TRUE", "false", "#N/A"], None, [True, False, None]),
        (["3,5", "1.200", "#DIV/0!"], None, [3.5, 1200.0, None]),
        (["1850.0", "１２", "1 200"], None, [1850, 12, 1200]),
        (["1,234", "12", ""], None, ["1,234", "12", None]),
        (["1,234", "12", ""], ".", [1234, 12, None]),
        (["1.234", "12", ""], ".", [1.234, 12.0, None]),
        (["1.234", "12", ""], ",", [1234, 12, None]),
        (["NA", "EU", "007"], None, ["NA", "EU", "007"]),
        (["1" * 19, "2", "3"], None, ["1" * 19, "2", "3"]),
    ],
)
def test_types(corpus, cells, decimal, values):
    rows = "".join(f"{name};{cell}\n" for name, cell in zip("abc", cells, strict=True))
    study = run(corpus, f"file;x\n;(units)\n{rows}", metadata__decimal=decimal)
    assert repr(stored(study, "x")) == repr(values)


def test_a_new_table_needs_no_corpus_and_no_spark_and_keeps_the_counts(corpus, monkeypatch):
    def tables(study):
        return study.table("documents"), study.table("copies"), study.facts("tokenize")

    first = run(corpus, None, "frequencies")
    without, counted = tables(first), first.stage("frequencies")
    monkeypatch.setattr(tokenize, "run", lambda job: pytest.fail("The corpus was read."))
    monkeypatch.setattr(Spark, "start", lambda spark: pytest.fail("Spark was started."))
    study = run(corpus, "file,title,tokens\na,Odes,5\ncopy,Odes II,6\n", "frequencies")
    assert stored(study, "title") == ["Odes", None, None]
    assert stored(study, "title_corpus") == ["a!", "b!", "c!"]
    assert stored(study, "tokens_field") == [5, None, None]
    study = run(corpus, "title,genre\nb!,novel\n", "frequencies")
    assert study.facts("tokenize")["fields"] == ["id", "title", "genre"]
    assert stored(study, "genre") == [None, "novel", None]
    study = run(corpus, None, "frequencies")
    assert tables(study) == without
    assert study.stage("frequencies") == counted
    assert list(study.manifest.stages) == ["tokenize", "frequencies"]


def test_of_the_later_stages_only_the_report_depends_on_the_table(corpus, tmp_path):
    def fingerprints(table):
        (tmp_path / "t.csv").write_text(table)
        settings = small_settings(corpus, metadata__table=str(tmp_path / "t.csv"))
        study = StudyFolder(Location.of(tmp_path / "out"), Manifest())
        plans = planning._plan(settings, study, list(STAGES), {})
        return {(name, plan.fingerprint) for name, plan in plans.items()}

    changed = fingerprints(TABLE) - fingerprints(TABLE.replace("poem", "ode"))
    assert {name for name, _ in changed} == {"tokenize", "report"}


def test_a_table_and_a_later_setting_may_change_together(corpus):
    run(corpus, TABLE, "frequencies")
    study = run(corpus, TABLE.replace("poem", "ode"), "frequencies", counting__skip_duplicates=True)
    assert stored(study, "genre")[0] == "ode"


def test_a_table_among_the_texts_is_not_read_as_one(corpus, monkeypatch):
    (corpus / "books.csv").write_text(TABLE)
    monkeypatch.setattr(
        running, "run_study", lambda *a, **k: run_study(*a, **k | {"cluster": InProcess()})
    )
    out = corpus.parent / "out"
    aanspark.run(corpus, out=out, metadata=corpus / "books.csv", until="tokenize")
    facts = json.loads((out / "manifest.json").read_text())["stages"]["tokenize"]["facts"]
    assert (facts["files"], facts["metadata"]["documents_without_row"]) == (4, 1)


@pytest.mark.parametrize("text", ['metadata = "t.csv"', '[metadata]\ntable = "t.csv"'])
def test_a_settings_file_may_name_the_table(tmp_path, text):
    (tmp_path / "s.toml").write_text(text)
    settings = load_settings(str(tmp_path / "s.toml"), {"metadata.key": "id"})
    assert settings.metadata.table.endswith("/t.csv")
    assert settings.metadata.table in settings.outside_files()


def test_the_fields_work_in_comparisons_conditions_and_exports(corpus, tmp_path):
    out = run(corpus, TABLE, "frequencies").root.path

    def groups(**options):
        rows = aanspark.compare(out, **options).groups.to_pylist()
        return {row["group"]: (row["documents"], row["copies"]) for row in rows}

    # The copy has a row of its own, and so is listed under another genre than its original.
    assert groups(by="genre") == {"novel": (1, 1), "poem": (1, 0), "(missing)": (1, 0)}
    assert groups(by="genre", where="year<1920") == {"novel": (1, 0), "poem": (1, 0)}
    export_observations(out, tmp_path / "uses.parquet")
    uses = pq.read_table(tmp_path / "uses.parquet").to_pylist()
    assert {(use["title"], use["genre"]) for use in uses} == {
        ("a!", "poem"),
        ("b!", "novel"),
        ("c!", None),
    }
