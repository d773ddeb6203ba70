import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aanspark.predictor.storing import packed, unpacked

ids = st.integers(0, 2**20 - 1) | st.integers(0, 300)


@given(st.sets(st.tuples(ids, ids, ids) | st.tuples(ids, ids), max_size=30), st.integers(0, 40))
def test_keys_and_counts_come_back_exactly(rows, bits):
    keys = sorted(sum(at << 20 * place for place, at in enumerate(row[::-1])) for row in rows)
    counts = np.array([at % 2**bits for at in keys], np.min_scalar_type(2**bits))
    stored = {"keys.x": np.array(keys, np.int64), "counts.x": counts, "other": np.array(["a"])}
    stored |= dict.fromkeys(["keys.aan.pair_tokens", "keys.aan.pair_nouns"], stored["keys.x"])
    back = unpacked(packed(stored, {}))
    assert {name: values.tolist() for name, values in back.items()} == {
        name: values.tolist() for name, values in stored.items()
    }
    assert back["keys.x"].dtype == np.int64


def test_a_step_widens_where_values_would_not_fit():
    stored = {"near": np.array([[0.3, -1.1], [0, 0.1]]), "far": np.array([[0.3], [-254], [7.1]])}
    back = unpacked(packed(stored, {"near": 0.25, "far": 0.25}))
    assert back["near"].tolist() == [[0.25, -1], [0, 0]]
    assert back["far"].tolist() == [[0], [-254], [8]]
