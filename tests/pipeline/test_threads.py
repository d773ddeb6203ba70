import threading
from concurrent.futures import CancelledError
from itertools import count

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.threads import in_turn, pieces
from aanspark.pipeline.background import Background
from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import analysis, ordering
from aanspark.space import nmf, products
from tests.corpora import InProcess, small_settings
from tests.pipeline.commands import tables


@given(st.integers(0, 100), st.integers(1, 30))
def test_pieces_cover_everything_once(size, most):
    parts = [range(size)[piece] for piece in pieces(size, most)]
    assert [number for part in parts for number in part] == [*range(size)]
    assert max(map(len, parts)) <= most


def test_a_search_that_stops_early_leaves_the_rest():
    numbers = count()
    assert next(n for n in in_turn(lambda n: n * n, numbers) if n > 10) == 16
    assert next(numbers) < 20


def test_work_in_the_background_is_stopped_when_the_run_fails():
    stopped = []

    def endless(advance):
        try:
            while True:
                advance(0.5)
        except CancelledError:
            stopped.append(True)

    def fail():
        with Background() as background:
            background.start("later", endless)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert stopped


def test_stages_run_side_by_side_and_any_number_of_cores_gives_the_same(
    corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(products, "_ROWS", 5)
    monkeypatch.setattr(nmf, "_COLUMNS", 5)
    both = threading.Barrier(2, timeout=120)
    for stage in (analysis, ordering):
        monkeypatch.setattr(stage, "run", lambda job, run=stage.run: (both.wait(), run(job))[1])
    found = []
    for cores in (1, 5):
        monkeypatch.setattr(pa, "cpu_count", lambda cores=cores: cores)
        study = run_study(small_settings(corpus), tmp_path / str(cores), cluster=InProcess())
        found.append(tables(study))
    assert found[0] == found[1]
