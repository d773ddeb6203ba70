"""Write `aanspark/base/kernels/usual.txt`, the kernels that a run compiles ahead.

    python -m tests.kernels.usual

It studies a small tagged corpus and a raw one with an empty cache, and notes what is compiled.
"""

import os
import tempfile
import time
from importlib import resources
from pathlib import Path

import numpy as np
from numba import types
from numba.core import event

from aanspark.pipeline.planning import run_study
from aanspark.pipeline.stages import STAGES
from aanspark.space.products import Tiled
from tests.corpora import PENN, InProcess, generate, small_settings

_SLOW = 1.0
"""Seconds. Such kernels come first, so that no process is left waiting for one at the end."""


def name_of(kind: types.Type) -> str:
    """Return the name from which `ahead.type_named` makes this numba type again."""
    if isinstance(kind, types.Array):
        return f"{kind.dtype}[{kind.ndim}]{'' if kind.mutable else 'r'}"
    return str(kind)


def study_both_kinds(folder: Path) -> None:
    sentences = generate(3000)
    tagged = ("".join(f"{w}\t{PENN[pos]}\t{w}\n" for w, pos in words) for words in sentences)
    (folder / "tagged.vert").write_text("\n".join(tagged), "utf-8")
    raw = ("It is the " + " ".join(word for word, _ in words) + "." for words in sentences)
    rare = (f"So the word{number} &amp; the rest of it is new." for number in range(5000))
    (folder / "raw.txt").write_text("\n".join([*raw, *rare]), "utf-8")
    for name, until in (("raw.txt", "tokenize"), ("tagged.vert", list(STAGES)[-1])):
        settings = small_settings(folder / name)
        run_study(settings, folder / f"{name}.study", until=until, cluster=InProcess())
    Tiled(np.ones((2, 2), np.float32)) @ np.ones((2, 2), np.float32)  # Only large cores use it.


class _Notes(event.Listener):
    """Of the kernels that Python calls. Those that they call are compiled with them."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._starts: list[float] = []

    def on_start(self, happening: event.Event) -> None:
        self._starts.append(time.thread_time())

    def on_end(self, happening: event.Event) -> None:
        function, seconds = happening.data["dispatcher"].py_func, time.thread_time()
        seconds -= self._starts.pop()
        if not self._starts:
            name = f"{function.__module__}.{function.__name__}"
            self.seconds[" ".join([name, *map(name_of, happening.data["args"])])] = seconds


def main() -> None:
    notes = _Notes()
    with tempfile.TemporaryDirectory() as folder, event.install_listener("numba:compile", notes):
        os.environ["NUMBA_CACHE_DIR"] = folder
        study_both_kinds(Path(folder))
    lines = sorted(notes.seconds, key=lambda line: -max(notes.seconds[line], _SLOW))
    Path(str(resources.files("aanspark.base.kernels")), "usual.txt").write_text(
        "\n".join(lines) + "\n"
    )


if __name__ == "__main__":
    main()
