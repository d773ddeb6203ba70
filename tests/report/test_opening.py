"""The findings with which a study's report opens."""

from types import SimpleNamespace

import pyarrow as pa

from aanspark.report.study.opening import _both_ways, _spellings


def test_a_pair_that_goes_both_ways_is_spelled_as_in_the_corpus():
    pair = {"first": "private", "second": "american", "count": 3, "reverse_count": 2}
    study = SimpleNamespace(
        has_table=lambda name: True,
        query=lambda sql, **values: pa.Table.from_pylist([pair]),
        settings=SimpleNamespace(stack=SimpleNamespace(name="aan")),
    )
    stacks = [
        {"counted_as": ("private", "american"), "written": "private American capital"},
        {"counted_as": ("american", "private"), "written": "American private purse"},
    ]
    [orders] = _both_ways(study, stacks, _spellings(stacks))
    assert [order["words"] for order in orders] == ["private American", "American private"]
