"""Time the three Spark stages on gzipped verticals against `gzip -dc`, on as many cores.

python -m benchmarks.gzipped FILE.gz...
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from aanspark.pipeline.stages import ON_SPARK
from aanspark.study.folder import StudyFolder
from benchmarks.stages import timed


def decompress(file: str) -> None:
    subprocess.run(["gzip", "-dc", file], stdout=subprocess.DEVNULL, check=True)


def token_lines(file: str) -> int:
    """Counted by other programs than ours: the lines that hold a tab."""
    with subprocess.Popen(["gzip", "-dc", file], stdout=subprocess.PIPE) as text:
        command = ["grep", "--count", "--text", "--fixed-strings", "\t"]
        return int(
            subprocess.check_output(command, stdin=text.stdout, env=os.environ | {"LC_ALL": "C"})
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--encoding", default="utf-8")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as threads, tempfile.TemporaryDirectory() as out:
        expected = sum(threads.map(token_lines, options.files))  # This also warms the disk cache.
        started = time.perf_counter()
        list(threads.map(decompress, options.files))
        theirs = time.perf_counter() - started
        settings = ["--encoding", options.encoding, "--set", "counting.skip_copies=false"]
        settings += ["--until", ON_SPARK[-1]]
        print("Compiling the kernels")
        timed([options.files[0], *settings, "--sample", "0.05", "--out", f"{out}/sample"])
        seconds = timed([*options.files, *settings, "--out", f"{out}/whole"])
        tokens = StudyFolder.open(f"{out}/whole").manifest.tokens
    if tokens != expected:
        raise SystemExit(f"{tokens:,} tokens were counted in {expected:,} lines")
    ours = sum(seconds[name] for name in ON_SPARK)
    print(f"{expected:,} tokens. gzip -dc: {theirs:.1f} s. With Spark's start: {ours:.1f} s")
    print(f"RATIO {ours / theirs:.2f}: the three Spark stages, over gzip -dc")


if __name__ == "__main__":
    main()
