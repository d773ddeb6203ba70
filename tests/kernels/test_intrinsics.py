"""Each intrinsic against its plain form, and the two modes in which kernels are debugged."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.kernels import intrinsics
from aanspark.base.kernels.dispatching import dispatcher_of
from aanspark.base.kernels.splitmix import GAMMA, stirred
from aanspark.base.kernels.strings import StringTable

DATA = st.lists(st.tuples(st.sampled_from(b"\0\t\xff"), st.integers(1, 70)), min_size=1).map(
    lambda runs: np.resize(np.repeat(*np.array(runs).T), 80).astype(np.uint8)
)
PLACE = st.integers(0, 16)
BITS = st.builds(lambda n, shift: np.int64(n) << shift, st.integers(-999, 999), st.integers(0, 63))
WEIGHTS = st.builds(
    lambda seed, top: np.random.default_rng(seed).integers(-128, top, (17, 64), np.int8),
    st.integers(0, 999),
    st.sampled_from([-126, 128]),
)
FLOATS = WEIGHTS.map(np.float32)  # Whole numbers, whose sums are exact in any order.
ARGUMENTS = {
    "load_word": (DATA, PLACE),
    "bit_count": (BITS,),
    "lowest_bit": (BITS,),
    "places_of": (DATA, PLACE, st.sampled_from(b"\0\t\xff")),
    "common_prefix": (DATA, PLACE, DATA, PLACE),
    "copy_bytes": (DATA, PLACE, DATA, PLACE),
    "best_column": (WEIGHTS, st.tuples(PLACE, PLACE, PLACE)),
    "add_multiples": (
        FLOATS, PLACE, FLOATS, DATA.map(lambda data: data % 17), DATA.map(np.float32), PLACE, PLACE
    ),
    "prefetch": (WEIGHTS, st.integers(0, 99) | st.tuples(PLACE, PLACE)),
}  # fmt: skip


@cache
def compiled(name):
    function = getattr(intrinsics, name)
    return dispatcher_of(lambda *arguments: function(*arguments), {})


@pytest.mark.parametrize("name", ARGUMENTS)
@given(st.data())
def test_an_intrinsic_equals_its_plain_form(name, data):
    ours = data.draw(st.tuples(*ARGUMENTS[name]))
    theirs = tuple(a.copy() if isinstance(a, np.ndarray) else a for a in ours)
    assert compiled(name)(*ours) == getattr(intrinsics, name)(*theirs)
    np.testing.assert_equal(ours, theirs)


def test_a_borrowed_array_is_the_array():
    borrowed, array = intrinsics.borrowed, np.zeros(3)
    dispatcher_of(lambda given: borrowed(given).fill(7), {})(array)
    assert array.tolist() == [7, 7, 7]


def test_splitmix_gives_its_published_first_value():
    (value,) = stirred(np.array([GAMMA])).tolist()
    assert value ^ value >> 31 == 0xE220A8397B1DCDAF


@pytest.mark.parametrize(
    ("name", "last", "arguments"),
    [
        ("load_word", 72, lambda data, at: (data, at)),
        ("places_of", 16, lambda data, at: (data, at, 0)),
        ("common_prefix", 16, lambda data, at: (data, 0, data, at)),
        ("copy_bytes", 16, lambda data, at: (data, 0, data, at)),
        ("best_column", 1, lambda _, at: (np.zeros((2, 64), np.int8), (0, 0, at))),
    ],
)
def test_intrinsics_check_their_bounds(name, last, arguments):
    data = np.zeros(200, np.uint8)[60:140]
    compiled(name)(*arguments(data, last))
    for position in (-1, last + 1):
        with pytest.raises(IndexError):
            compiled(name)(*arguments(data, position))


def test_cached_kernels_check_their_bounds():
    data = np.frombuffer(bytes(200), np.uint8)[:10]
    with pytest.raises(IndexError):
        StringTable().add_spans(data, np.array([0]), np.array([10]))


def python(program, **settings):
    environment = os.environ | {f"NUMBA_{key}": str(value) for key, value in settings.items()}
    command = [sys.executable, "-c", program]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


OVERRUN = """
import numpy as np
from aanspark.corpus.tagger.hashing import hash_backwards
try: hash_backwards(0, np.zeros(9, np.uint8)[:1], 0, 2)
except IndexError: print("caught", end="")
"""


def test_checked_and_unchecked_kernels_share_no_cache(tmp_path):
    assert python(OVERRUN, CACHE_DIR=tmp_path, BOUNDSCHECK=0) == ""
    assert python(OVERRUN, CACHE_DIR=tmp_path) == "caught"
    assert len(list(tmp_path.rglob("*.kernel"))) == 2


STEPPED = """
import pathlib, tempfile, pyarrow as pa
from aanspark.base.kernels.strings import hashes
from tests.corpus.samples import bnc, conllu, sentences_in, wacky
print(hashes(pa.array(["a rather long string"])))
raw = "Dr. Smith's older children cannot see well-known cafés. I don't, e.g. in 1990!"
for text in wacky(), conllu(), bnc(), raw:
    with tempfile.TemporaryDirectory() as folder:
        print(sentences_in(pathlib.Path(folder), text))
"""


def test_readers_give_the_same_without_compiling(capsys):
    exec(STEPPED, {})
    assert python(STEPPED, DISABLE_JIT=1) == capsys.readouterr().out
