"""Packing metadata on whole arrays gives what a loop over each record's fields gives."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.corpus.fields import Real, Whole, packed_columns, packed_records

KINDS = {str: "text", bool: "flag", Whole: "whole", int: "whole", Real: "real", float: "real"}


def cut(text, limit):
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return text.encode(errors="replace").decode()


def scalars(record, prefix="", depth=4):
    for key, value in record.items():
        if type(value) is dict and depth:
            yield from scalars(value, f"{prefix}{key}.", depth - 1)
        elif type(value) in KINDS and value == value:
            kind, text = KINDS[type(value)], str(value)
            if len(text) > 500 or (kind == "whole" and abs(int(text)) >= 2**63):
                kind = "text"
            name = cut((prefix + key.strip()).strip(), 100) or "field"
            yield name, kind, cut(text.lower() if kind == "flag" else text, 500)


def slowly_packed(record):
    fields = []
    for name, kind, value in list(scalars(record))[:200]:
        names = (name if number == 1 else f"{name}_{number}" for number in range(1, 300))
        taken = {field["name"].lower() for field in fields}
        free = next(name for name in names if name.lower() not in taken)
        fields.append({"name": free, "kind": kind, "value": value})
    return fields


NAMES = st.sampled_from(["a", "A", " a", "a_2", "a.b", "b", "", "é\ud83d", "n" * 120])
TEXTS = st.text("aé\ud83d ", max_size=3) | st.sampled_from(["nan", "True", "é" * 500, "é" * 501])
WHOLES = st.integers(-5, 5) | st.sampled_from([2**63 - 1, 2**63, -(2**63) + 1, 10**25])
SCALARS = (
    st.none() | st.booleans() | st.floats() | TEXTS | WHOLES | WHOLES.map(Whole)
) | st.sampled_from([Real("1.50"), Real("0." + "1" * 600), [1, 2]])
VALUES = st.recursive(SCALARS, lambda inner: st.dictionaries(NAMES, inner, max_size=3))


@given(st.lists(st.dictionaries(NAMES, VALUES, max_size=5), max_size=5))
def test_records_are_packed_as_a_loop_packs_them(records):
    assert packed_records(records).to_pylist() == list(map(slowly_packed, records))


@pytest.mark.parametrize(
    "record",
    [{f"f{n}": n for n in range(250)}, {"a": {"b": {"c": {"d": {"e": 1, "f": {"g": 2}}}}}}],
)
def test_the_limits_on_number_and_depth(record):
    packed = packed_records([record, record]).to_pylist()
    assert packed == [slowly_packed(record)] * 2
    assert len(packed[0]) in (200, 1)


def column(values, kind):
    return st.lists(st.none() | values, min_size=3, max_size=3).map(lambda v: pa.array(v, kind))


COLUMNS = (
    column(st.booleans(), pa.bool_())
    | column(st.integers(0, 2**64 - 1), pa.uint64())
    | column(st.floats(width=32), pa.float32())
    | column(st.sampled_from([b"", b"caf\xc3\xa9", b"caf\xe9", b"x" * 600]), pa.large_binary())
    | column(st.none(), pa.null())
)


@given(st.dictionaries(st.sampled_from(["a", "A", "b", "c"]), COLUMNS))
def test_columns_are_packed_like_their_rows(columns):
    def value(cell):
        return cell.decode(errors="replace") if type(cell) is bytes else cell

    rows = [{name: value(c[row].as_py()) for name, c in columns.items()} for row in range(3)]
    assert packed_columns(columns, 3).to_pylist() == list(map(slowly_packed, rows))
