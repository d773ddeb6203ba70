"""`check` tags a short text with the kernels as plain Python, and must get the same."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.kernels import compiling
from aanspark.corpus.tagger import Tagger

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
PIECES = [
    *"aZé1.,'’-\"(<>&;*_\n\t 😀\u00ad",
    "\r\n",
    "n't",
    "big ",
    "Red ",
    "www.",
    "a" * 70,
    "U.S. ",
]


def both_ways(text):
    def tagged():
        found = Tagger.load().tag(text)
        arrays = found.starts, found.sentences.tokens, found.sentences.offsets, found.foreignness
        return found.sentences.types.to_pydict(), [array.tolist() for array in arrays]

    with compiling.uncompiled():
        plain = tagged()
    return plain, tagged()


def test_prose_and_noise_are_tagged_alike():
    files = [Path(__file__).with_name("prose.txt"), *sorted(CASES.glob("*.txt"))]
    plain, compiled = both_ways(b"\n".join(file.read_bytes() for file in files))
    assert plain == compiled


@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), min_size=1, max_size=30))
def test_any_text_is_tagged_alike(pieces):
    plain, compiled = both_ways("".join(pieces).encode())
    assert plain == compiled


def test_kernels_are_compiled_once_the_allowance_is_spent(monkeypatch):
    def modes(is_cached):
        monkeypatch.setattr(compiling, "is_cached", lambda _: is_cached)
        allowance = compiling.Allowance("any", if_cached=10, if_not=20)
        for _ in range(3):
            with allowance.spending(10):
                plain = compiling._plain.get()
            yield plain

    assert list(modes(True)) == [True, False, False]
    assert list(modes(False)) == [True, True, False]
