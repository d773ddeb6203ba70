from itertools import pairwise
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from aanspark.corpus.planning import plan_tasks

GB = 10**9


def sources(*sizes, compressed=False):
    return {
        str(n): SimpleNamespace(
            file=SimpleNamespace(size=size, location=None),
            compressed=compressed,
            splittable=not compressed,
            is_raw=False,
        )
        for n, size in enumerate(sizes)
    }


def sizes_of(tasks):
    return [sum(piece.end - piece.start for piece in task) for task in tasks]


def test_one_big_file_is_cut_evenly():
    sizes = sizes_of(plan_tasks(sources(10 * GB), [], 8, None))
    assert len(sizes) % 8 == 0
    assert max(sizes) - min(sizes) <= 1


def test_big_compressed_files_get_a_task_each():
    assert sizes_of(plan_tasks(sources(*[GB] * 25, compressed=True), [], 8, None)) == [GB] * 25


def test_small_files_are_packed_evenly():
    assert sizes_of(plan_tasks(sources(*[10**6] * 4000), [], 8, None)) == [GB // 2] * 8


@given(
    st.lists(st.integers(0, 200), min_size=1, max_size=6),
    st.integers(1, 9),
    st.integers(1, 9),
    st.randoms(use_true_random=False),
)
def test_a_resumed_plan_covers_every_byte_once(sizes, first, second, random):
    files = sources(*sizes)
    tasks = plan_tasks(files, [], 2, first)
    finished = [piece for task in tasks if random.random() < 0.5 for piece in task]
    pieces = finished + [p for task in plan_tasks(files, finished, 2, second) for p in task]
    for key, source in files.items():
        spans = sorted((piece.start, piece.end) for piece in pieces if piece.key == key)
        assert (spans[0][0], spans[-1][1]) == (0, source.file.size)
        assert all(left[1] == right[0] and left != right for left, right in pairwise(spans))
