"""Time the whole command against an earlier release's, one after the other.

    python -m benchmarks.release SOURCE CORPUS... [--config NAME] [--memory] [--keep STUDY]

SOURCE is that release's checkout. An untimed run on a sample first compiles the kernels of each.
With --memory, the driver's peak is also set against its peak on a tenth of the corpus.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from aanspark.study.folder import StudyFolder
from benchmarks.stages import DRIVER_PEAK, WHOLE, timed


def first_file(path: str) -> str:
    """Even a sample of a folder reads all of it."""
    return str(min(filter(Path.is_file, Path(path).rglob("*")), default=path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--config")
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--keep", type=Path, help="where to leave this version's study")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        raise SystemExit(f"{options.keep} is there already. Move it, or remove it.")
    sources = {"the release": options.source.resolve(), "this version": Path(__file__).parents[1]}
    config, runs = ["--config", options.config] * bool(options.config), []
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = options.corpus, Path(folder, "study")
        for name, source in sources.items():
            environment = {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"}
            print(f"Compiling {name}'s kernels")
            sample = [first_file(corpus[0]), "--sample", "0.05", "--config", "demo"]
            timed([*sample, "--out", str(Path(folder, name))], environment)
            print(f"Timing {name}")
            shutil.rmtree(out, ignore_errors=True)
            runs.append(timed([*corpus, *config, "--out", str(out)], environment))
        tokens = StudyFolder.open(out).manifest.tokens
        if options.keep:
            options.keep.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(out, options.keep)
        before, now = (run[WHOLE] for run in runs)
        print(
            f"RATIO {now / before:.2f}: the whole command on {tokens:,} tokens, over the release's"
        )
        if options.memory:
            tenth = [*corpus, *config, "--sample", "0.1", "--out", str(Path(folder, "tenth"))]
            whole, part = runs[1][DRIVER_PEAK], timed(tenth)[DRIVER_PEAK]
            print(
                f"RATIO {whole / part:.2f}: the driver's peak memory ({whole:.1f} GiB), over that "
                f"on a tenth of the corpus ({part:.1f} GiB)"
            )


if __name__ == "__main__":
    main()
