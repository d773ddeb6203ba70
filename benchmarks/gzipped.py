"""Time the `tokenize` stage on gzipped verticals against `gzip -dc`, on as many cores.

python -m benchmarks.gzipped FILE.gz...
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from aanspark.pipeline import run_study
from aanspark.settings.loading import load_settings


def decompress(file: str) -> None:
    subprocess.run(["gzip", "-dc", file], stdout=subprocess.DEVNULL, check=True)


def token_lines(file: str) -> int:
    """Frequencies by other programs than ours: the lines that hold a tab."""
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
    corpora = [{"path": file, "encoding": options.encoding} for file in options.files]
    with ThreadPoolExecutor(os.cpu_count()) as threads, tempfile.TemporaryDirectory() as out:
        expected = sum(threads.map(token_lines, options.files))  # This also warms the disk cache.
        started = time.perf_counter()
        list(threads.map(decompress, options.files))
        theirs = time.perf_counter() - started
        study = run_study(load_settings(None, {"corpora": corpora}), out, until="tokenize")
    if study.manifest.tokens != expected:
        raise SystemExit(f"{study.manifest.tokens:,} tokens were read from {expected:,} lines")
    ours = study.stage("tokenize").seconds
    print(
        f"{expected:,} tokens. gzip -dc: {theirs:.1f} s. tokenize, with Spark's start: {ours:.1f} s"
    )
    print(f"tokenize takes {ours / theirs:.2f} times as long as gzip -dc")


if __name__ == "__main__":
    main()
