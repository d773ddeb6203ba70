from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.corpus.planning import Piece, plan_tasks
from aanspark.corpus.source import Source

GB = 10**9


def sources(*sizes, compressed=False, raw=False):
    return {
        str(n): Source(
            SimpleNamespace(size=size, location=None), None, None, "text",
            "zstd" if compressed else None, is_raw=raw, splittable=True,
        )
        for n, size in enumerate(sizes)
    }  # fmt: skip


def sizes_of(tasks):
    return [sum(piece.end - piece.start for piece in task) for task in tasks]


def test_one_big_file_is_cut_evenly():
    sizes = sizes_of(plan_tasks(sources(10 * GB), [], 8, None))
    assert len(sizes) % 8 == 0
    assert max(sizes) - min(sizes) <= 1


def test_big_compressed_files_get_a_task_each():
    tasks = plan_tasks(files := sources(*[GB] * 25, compressed=True), [], 8, None)
    assert tasks == [[Piece(key, 0, source.extent)] for key, source in files.items()]


@pytest.mark.parametrize(
    ("cores", "raw", "sharers"), [(1, True, 1), (2, True, 2), (400, True, 64), (400, False, 8)]
)
def test_one_huge_compressed_file_is_shared_evenly_wherever_it_ends(cores, raw, sharers):
    tasks = plan_tasks(sources(30 * GB, compressed=True, raw=raw), [], cores, None)
    assert len(tasks) == sharers
    for end in (90 * GB, 400 * GB):
        sizes = [sum(max(min(p.end, end) - p.start, 0) for p in task) for task in tasks]
        assert max(sizes) < 1.05 * end / sharers
    assert all(task == sorted(task, key=lambda piece: piece.start) for task in tasks)


def test_small_files_are_packed_evenly():
    assert sizes_of(plan_tasks(sources(*[10**6] * 4000), [], 8, None)) == [GB // 2] * 8


@given(
    st.lists(st.integers(0, 200), min_size=1, max_size=6),
    st.integers(1, 9),
    st.integers(1, 9),
    st.booleans(),
    st.randoms(use_true_random=False),
)
def test_a_resumed_plan_covers_every_byte_once(sizes, first, second, compressed, random):
    files = sources(*sizes, compressed=compressed)
    tasks = plan_tasks(files, [], 2, first)
    finished = [piece for task in tasks if random.random() < 0.5 for piece in task]
    pieces = finished + [p for task in plan_tasks(files, finished, 2, second) for p in task]
    for key, source in files.items():
        spans = sorted((piece.start, piece.end) for piece in pieces if piece.key == key)
        assert (spans[0][0], spans[-1][1]) == (0, source.extent)
        assert all(left[1] == right[0] and left != right for left, right in pairwise(spans))
