"""DISSECT's files, and what `aanspark export` writes."""

import gzip
import json
import re
from functools import partial
from urllib.parse import unquote

import numpy as np
import pyarrow.csv
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from aanspark import InputError, open_study
from aanspark.base.files.sheets import read_sheet
from aanspark.interchange import streams
from aanspark.interchange.dissect import Matrix, read_matrix, write_matrix
from tests.api.studies import FORMULA, command


@pytest.fixture
def oracle(reference_data):
    """Return the files that DISSECT itself wrote, and the matrices that it read."""
    return json.loads((reference_data / "dissect/dissect_oracle.json").read_text())["text_formats"]


def test_writing_matches_dissect(oracle, tmp_path):
    matrix = Matrix(oracle["rows"], oracle["columns"], np.array(oracle["matrix"]))
    for suffix in ("sm", "dm"):
        write_matrix(tmp_path / f"x.{suffix}", matrix, force=True)
    assert {file.suffix[1:]: file.read_text() for file in tmp_path.iterdir()} == oracle["written"]


def test_reading_matches_dissect(oracle, tmp_path):
    for number, case in enumerate(oracle["read"]):
        for key, suffix in (("data", case["format"]), ("rows", "rows"), ("cols", "cols")):
            if case[f"{key}_file"] is not None:
                (tmp_path / f"{number}.{suffix}").write_text(case[f"{key}_file"])
        read = read_matrix(tmp_path / f"{number}.{case['format']}")
        assert (read.rows, read.columns) == (case["rows"], case["columns"])
        assert read.dense().tolist() == case["matrix"]


@given(arrays(st.sampled_from(["f4", "f8"]), (3, 2), elements=st.floats(-1e6, 1e6, width=32)))
def test_matrices_come_back_across_blocks(tmp_path, monkeypatch, values):
    monkeypatch.setattr(streams, "content", partial(streams.content, size=1))
    monkeypatch.setattr(streams, "_BLOCK_CELLS", 4)
    matrix = Matrix(["é-n", '"', "#"], ["1", "nan"], values)
    for name, tolerance in (("x.dm", 0), ("X.DM.gz", 0), ("x.sm", 1e-6)):
        write_matrix(tmp_path / name, matrix, force=True)
        read = read_matrix(tmp_path / name)
        assert (read.rows, read.columns) == (matrix.rows, matrix.columns)
        assert np.abs(read.dense().astype(values.dtype) - values).max() <= tolerance


def test_labels_select_and_order(tmp_path):
    (tmp_path / "x.dm").write_bytes(b"\xef\xbb\xbfa 1 2\r\n\r\n b\t3  4 \r\na 5 6\rc 7 8")
    (tmp_path / "some").write_text("c\nz\na\n")
    assert read_matrix(tmp_path / "x.dm").dense().tolist() == [[1, 2], [3, 4], [7, 8]]
    chosen = read_matrix(tmp_path / "x.dm", rows=tmp_path / "some")
    assert chosen.dense().tolist() == [[7, 8], [0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.sm", b"a b 1\n\na,b,1\n", "line 3: expected a row label"),
        ("x.sm", b"a b 1\nice cream b 1\n", "line 2: 'b' is not a number"),
        ("x.dm", b"a 1 2\nb 1,5 2\n", "line 2: '1,5' is not a number"),
        ("x.dm", b"a 1 2\nb nan 2\n", "line 2: 'nan' is not a number"),
        ("x.dm", b"a 1 2\nb 1\n", "line 2: expected a label and 2 values"),
        ("x.dm", b"a,1,2\n", "line 1: expected a label"),
        ("x.dm", b"caf\xe9 1\n", "not UTF-8"),
        ("x.dm", b"\n", "holds no values"),
        ("x.sm", b"", "holds no values"),
        ("x.dm.gz", gzip.compress(b"a 1\n" * 99)[:-9], "truncated or damaged"),
        ("x.csv", b"a 1\n", "must end in"),
    ],
    ids=range(11),
)
def test_a_bad_matrix_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / name)


def lemmas(label):
    """Turn an exported label back into the vocabulary's item."""
    return " ".join(unquote(word[:-2]) for word in label.split("_"))


def test_gensim_loads_the_vectors(folder, tmp_path):
    models = pytest.importorskip("gensim.models")
    command("export", "vectors", folder, "--out", tmp_path / "v.txt.gz")
    loaded, study = (
        models.KeyedVectors.load_word2vec_format(tmp_path / "v.txt.gz"),
        open_study(folder),
    )
    assert list(map(lemmas, loaded.index_to_key)) == study.table("vocabulary")["item"].to_pylist()
    assert np.array_equal(loaded.vectors, study.vectors)
    assert np.array_equal(loaded["old-j_ice%20cream-n"], study.vector(["old", "ice cream"]))


def test_a_study_in_dissects_files(folder, tmp_path):
    study = open_study(folder)
    for what, name, *options in (
        ("vectors", "v.dm"), ("counts", "c.sm"), ("counts", "k.sm", "--core"), ("model", "m.dm"),
    ):  # fmt: skip
        command("export", what, folder, "--out", tmp_path / name, *options)
    assert np.array_equal(read_matrix(tmp_path / "v.dm").dense().astype("f4"), study.vectors)
    counts = read_matrix(tmp_path / "c.sm").dense()
    items, contexts, values = study.table("cooccurrence").to_pydict().values()
    assert counts[items, contexts].tolist() == values
    assert counts.sum() == sum(values)
    core = study.table("vocabulary")["role"].to_pylist().count("core")
    assert np.array_equal(read_matrix(tmp_path / "k.sm").dense(), counts[:core])
    matrix = read_matrix(tmp_path / "m.dm").vectors()["old-j"].reshape(6, 7)
    composed = matrix @ [*study.vector("car"), 1]
    np.testing.assert_allclose(composed, study.compose("old car", "lfm"), atol=1e-5)


def test_nothing_is_replaced_unasked(folder, tmp_path):
    (tmp_path / "v.rows").write_text("mine")
    with pytest.raises(InputError, match=r"v\.rows exists"):
        command("export", "vectors", folder, "--out", tmp_path / "v.dm")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    command("export", "vectors", folder, "--out", tmp_path / "v.dm", "--force")
    assert "house-n" in (tmp_path / "v.rows").read_text()


def test_tables_as_csv_and_latex(folder, tmp_path):
    command("export", "tables", folder, "--out", tmp_path)
    table = open_study(folder).table("flexible_vs_rigid")
    assert pyarrow.csv.read_csv(tmp_path / "flexible_vs_rigid.csv")["t"] == table["t"]
    items = [row.get("item") for row in read_sheet(tmp_path / "kept_aans.csv", ["item"]).rows]
    assert items == open_study(folder).table("kept_aans")["item"].to_pylist()
    assert f"\n'{FORMULA}," in (tmp_path / "kept_aans.csv").read_text()
    for file in tmp_path.glob("*.tex"):
        body = file.read_text().partition("\n")[2]
        assert body.replace("naïve", "").isascii()
        assert not re.search(r"(?<!\\)[_%#].", body)
    latex = (tmp_path / "flexible_vs_rigid.tex").read_text()
    rows = [line for line in latex.splitlines() if " & " in line]
    assert [row.count("&") for row in rows] == [8] * (len(table) + 1)
    assert f"{table['t'][0].as_py():.1f}".replace("-", "$-$") in rows[1]
