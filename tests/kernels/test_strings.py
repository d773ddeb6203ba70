import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.kernels import strings
from aanspark.base.kernels.strings import StringTable, hashes
from aanspark.study.lemmas import lemma_index, marks_of

# Strings that agree for a long way, with lengths around those at which the kernel changes step.
alike = st.builds(
    lambda size, ending: b"a" * size + ending,
    st.sampled_from([0, 7, 30, 31, 32, 62, 63, 64, 127, 128]),
    st.sampled_from([b"", b"\0", b"a", b"b", b"\n", b"ab"]),
)
batches = st.lists(st.lists(alike | st.binary(max_size=20), max_size=60), max_size=4)


@given(batches)
def test_ids_equal_those_of_a_dictionary(batches):
    table, known = StringTable(), {}
    for batch in batches:
        expected = [known.setdefault(string, len(known)) for string in batch]
        assert table.add(pa.array(batch, pa.binary())).tolist() == expected
    assert table.strings().to_pylist() == list(known)


def test_a_table_grows(monkeypatch):
    monkeypatch.setattr(strings, "_SMALL_SLOTS", 1 << 15)
    words = [f"word number {n}" for n in range(20_000)] + ["x" * 1_000_000]
    table = StringTable()
    assert table.add(pa.array(words + words)).tolist() == list(range(len(words))) * 2
    assert table.strings().cast(pa.string()).to_pylist() == words


def test_a_hash_depends_on_the_string_and_not_on_its_place():
    words = pa.array(["a rather long string", "old", "", "old\0", "a rather long string", "old"])
    values = hashes(words).tolist()
    assert values[:2] == values[4:] == hashes(words.slice(4)).tolist()
    assert len(set(values)) == 4
    assert not set(values) & set(hashes(words, seed=1).tolist())


@given(st.integers(1, 9), st.lists(st.lists(st.integers(-1, 2), max_size=90), max_size=3))
def test_rows_of_integers_are_numbered_as_a_dictionary_would(monkeypatch, width, batches):
    monkeypatch.setattr(strings, "_ROWS_AT_ONCE", 4)
    table, known = StringTable(), {}
    for batch in batches:
        rows = np.array(batch[: len(batch) // width * width], np.int32).reshape(-1, width)
        expected = [known.setdefault(tuple(row), len(known)) for row in rows.tolist()]
        assert table.add_rows(rows).tolist() == expected
    assert list(map(tuple, table.rows(width).tolist())) == list(known)


def test_the_marks_that_studies_store_for_lemmas_stay_as_they_are():
    words = ["zebra", "café", "a rather long string", ""]
    assert marks_of(words) == (stored := [1370010362, 53360945, 1049601941, 0])
    assert lemma_index(pa.array(words * 2))["mark"].to_pylist() == sorted(stored)
