"""Time the whole command against an earlier release's, one after the other.

    python -m benchmarks.release SOURCE CORPUS... [--config NAME] [--first-use] [--keep STUDY]

SOURCE is that release's checkout. With --first-use both start with no compiled kernels, and read
the first million words of a JSON Lines corpus. Otherwise an untimed run on a sample compiles them.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from aanspark.base.files.compression import content
from aanspark.base.files.storage import Location
from aanspark.study.folder import StudyFolder
from benchmarks.stages import WHOLE, timed

FIRST_WORDS = 1_000_000


def first_file(path: str) -> str:
    """Even a sample of a folder reads all of it."""
    return str(min(filter(Path.is_file, Path(path).rglob("*")), default=path))


def first_words(file: str, out: Path) -> None:
    lines, words = [], 0
    for line in b"".join(content(Location.of(file))).splitlines(keepends=True):
        lines.append(line)
        if (words := words + len(json.loads(line)["text"].split())) >= FIRST_WORDS:
            break
    out.write_bytes(b"".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--config")
    parser.add_argument("--first-use", action="store_true")
    parser.add_argument("--keep", type=Path, help="where to leave this version's study")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        raise SystemExit(f"{options.keep} is there already. Move it, or remove it.")
    sources = {"the release": options.source.resolve(), "this version": Path(__file__).parents[1]}
    config, seconds = ["--config", options.config] * bool(options.config), []
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = options.corpus, Path(folder, "study")
        if options.first_use:
            first_words(corpus[0], Path(folder, "first.jsonl"))
            corpus = [str(Path(folder, "first.jsonl"))]
        for name, source in sources.items():
            environment = {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"}
            if options.first_use:
                environment["NUMBA_CACHE_DIR"] = str(Path(folder, name))
            else:
                print(f"Compiling {name}'s kernels")
                sample = [first_file(corpus[0]), "--sample", "0.05", "--config", "demo"]
                timed([*sample, "--out", str(Path(folder, name))], environment)
            print(f"Timing {name}")
            shutil.rmtree(out, ignore_errors=True)
            seconds.append(timed([*corpus, *config, "--out", str(out)], environment)[WHOLE])
        tokens = StudyFolder.open(out).manifest.tokens
        if options.keep:
            options.keep.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(out, options.keep)
    what = "first use" if options.first_use else "the whole command"
    print(f"RATIO {seconds[1] / seconds[0]:.2f}: {what} on {tokens:,} tokens, over the release's")


if __name__ == "__main__":
    main()
