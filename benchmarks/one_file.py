"""Time `tokenize` on one zstd file against the same text in many files.

python -m benchmarks.one_file FILE.jsonl... [--master URL]
"""

import argparse
import tempfile
from pathlib import Path

import pyarrow as pa

from aanspark.base.files.compression import content
from aanspark.base.files.storage import Location
from aanspark.study.folder import StudyFolder
from benchmarks.stages import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--master", default="local[*]")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        one = str(Path(folder, "one.jsonl.zst"))
        with pa.output_stream(one, compression="zstd") as stream:
            for file in options.files:
                for chunk in content(Location.of(file)):
                    stream.write(chunk)
        seconds, tokens, tasks = {}, {}, {}
        runs = {"compiling": options.files[:1], "many": options.files, "one": [one]}
        for name, files in runs.items():
            out, rest = str(Path(folder, name)), ["--until", "tokenize", "--master", options.master]
            seconds[name] = timed([*files, "--out", out, *rest])["tokenize"]
            study = StudyFolder.open(out)
            shards = study.table("sources")["shard"].to_pylist()
            tokens[name], tasks[name] = study.manifest.tokens, {s.split("-")[0] for s in shards}
    if tokens["one"] != tokens["many"]:
        raise SystemExit(f"{tokens['one']:,} tokens in one file, and {tokens['many']:,} in many")
    print(
        f"RATIO {seconds['one'] / seconds['many']:.2f}: one file, shared by {len(tasks['one'])} "
        f"tasks, over {len(options.files)} files"
    )


if __name__ == "__main__":
    main()
