from hypothesis import example, given
from hypothesis import strategies as st

from aanspark.corpus.interning import TokenTable

# Strings that agree for a long way, with lengths around those at which the kernel changes step.
STRINGS = st.builds(
    lambda size, ending: b"a" * size + ending,
    st.sampled_from([0, 7, 30, 31, 32, 62, 63, 64, 127, 128]),
    st.sampled_from([b"", b"\0", b"a", b"b", b"\n", b"ab"]),
)


@given(st.lists(st.lists(STRINGS, max_size=60), min_size=1, max_size=4))
@example([[b"%d" % (n % 70_000) for n in range(0, 900_000, 9)]] * 2)
def test_ids_are_those_of_a_dictionary(blocks):
    table, ids = TokenTable(), {}
    for strings in blocks:
        assert table.add_strings(strings).tolist() == [ids.setdefault(s, len(ids)) for s in strings]
    assert table.strings().to_pylist() == list(ids)
