import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from aanspark.strings import StringTable, hashes

batches = st.lists(st.lists(st.binary(max_size=20) | st.sampled_from([b"a", b"a\0", b"\0" * 9])))


@given(batches)
def test_ids_equal_those_of_a_dictionary(batches):
    table, known = StringTable(), {}
    for batch in batches:
        expected = [known.setdefault(string, len(known)) for string in batch]
        assert table.add(pa.array(batch, pa.binary())).tolist() == expected
    assert table.strings().to_pylist() == list(known)


def test_a_table_grows():
    words = [f"word number {n}" for n in range(20_000)] + ["x" * 1_000_000]
    table = StringTable()
    assert table.add(pa.array(words + words)).tolist() == list(range(len(words))) * 2
    assert table.strings(19_999).cast(pa.string()).to_pylist() == words[19_999:]


def test_a_hash_depends_on_the_string_and_not_on_its_place():
    words = pa.array(["a rather long string", "old", "", "old\0", "a rather long string", "old"])
    values = hashes(words).tolist()
    assert values[:2] == values[4:] == hashes(words.slice(4)).tolist()
    assert len(set(values)) == 4
    assert not set(values) & set(hashes(words, seed=1).tolist())
