"""How long short records and small files take to read, over the same text in long records.

python -m benchmarks.short_texts FILE.jsonl.zst... [--megabytes N] [--keep DIR] [--only NAME...]
    [--spark]

The files hold raw English in the field `text`. Their first megabytes are written out in each of the
shapes below, and the stage `tokenize` is timed on each: in CPU seconds within this process or, with
--spark, on the clock and including the start of Spark.
"""

import argparse
import json
import re
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from aanspark.study.folder import StudyFolder
from benchmarks.stages import timed
from tests.corpora import InProcess

SMALL_FILES = 20_000
SMALL_FILE_SENTENCES, LONG_RECORD_SENTENCES = 10, 500
BASELINE_OF = {
    **dict.fromkeys(["short.jsonl", "short.json", "short.csv", "short.parquet"], "long.jsonl"),
    **dict.fromkeys(["files", "files.zip"], "files.jsonl"),
}
"""Each shape, and the one that holds the same text in the form that is quickest to read."""


def sentences(files: list[str], megabytes: float) -> Iterator[str]:
    """Yield the files' sentences, roughly split, until they add up to the wanted size."""
    remaining = megabytes * 1e6
    for file in files:
        for line in pa.input_stream(file).read().splitlines():
            for sentence in re.split(r"(?<=[a-z]{3}[.?!])\s+(?=[A-Z])", json.loads(line)["text"]):
                yield " ".join(sentence.split())
                if (remaining := remaining - len(sentence)) < 0:
                    return


def post(number: int, text: str) -> dict:
    """Return a record with nine fields of metadata, as a forum's archive might have."""
    return {
        "text": text,
        "id": f"t1_{number:x}",
        "author": f"user{number % 9973}",
        "forum": f"forum{number % 53}",
        "created_utc": 1_400_000_000 + 37 * number,
        "score": number % 101 - 10,
        "ratio": number % 100 / 100,
        "edited": number % 7 == 0,
        "parent": f"t3_{number // 9:x}",
        "url": f"https://example.org/posts/{number}",
    }


def write_shapes(texts: list[str], folder: Path) -> None:
    def write_lines(name: str, records: list[dict]) -> None:
        (folder / name).write_text("".join(f"{json.dumps(record)}\n" for record in records))

    def joined(size: int) -> list[str]:
        return ["\n\n".join(texts[start : start + size]) for start in range(0, len(texts), size)]

    (folder / "files").mkdir(parents=True)
    posts = [post(number, text) for number, text in enumerate(texts)]
    write_lines("long.jsonl", [{"text": text} for text in joined(LONG_RECORD_SENTENCES)])
    write_lines("short.jsonl", posts)
    (folder / "short.json").write_text(json.dumps(posts, indent=0))
    pyarrow.csv.write_csv(pa.Table.from_pylist(posts), folder / "short.csv")
    pq.write_table(pa.Table.from_pylist(posts), folder / "short.parquet", row_group_size=50_000)
    small_texts = joined(SMALL_FILE_SENTENCES)[:SMALL_FILES]
    write_lines("files.jsonl", [{"text": text} for text in small_texts])
    with zipfile.ZipFile(folder / "files.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(small_texts):
            (folder / "files" / f"{number}.txt").write_text(text, "utf-8")
            archive.writestr(f"{number}.txt", text)


def cpu_seconds(corpus: Path, changes: dict | None = None) -> tuple[float, int]:
    """Return the CPU time of the stage `tokenize` in this process, and the number of tokens."""
    given = {"corpora": [{"path": str(corpus)}], "counting.skip_copies": False}
    settings = load_settings(None, given | (changes or {}))
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        study = run_study(settings, out, until="tokenize", cluster=InProcess())
        return time.process_time() - start, study.facts("tokenize")["tokens"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--keep", type=Path, help="keep the written shapes here, for next time")
    parser.add_argument("--only", nargs="+", choices=BASELINE_OF, default=list(BASELINE_OF))
    parser.add_argument("--spark", action="store_true", help="time whole commands on the clock")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary, "shapes")
        if not folder.exists():
            write_shapes(list(sentences(options.files, options.megabytes)), folder)

        def read_once(name: str) -> tuple[float, int]:
            if not options.spark:
                return cpu_seconds(folder / name)
            out = tempfile.mkdtemp(dir=temporary)
            settings = ["--until", "tokenize", "--set", "counting.skip_copies=false"]
            seconds = timed([str(folder / name), *settings, "--out", out])["tokenize"]
            return seconds, StudyFolder.open(out).facts("tokenize")["tokens"]

        def read(name: str) -> tuple[float, int]:
            """Take the faster of two readings, since the first may have to compile a kernel."""
            return min(read_once(name) for _ in range(2))

        baselines = {name: read(name) for name in {BASELINE_OF[name] for name in options.only}}
        for name in options.only:
            seconds, tokens = read(name)
            their_seconds, their_tokens = baselines[BASELINE_OF[name]]
            print(
                f"RATIO {seconds / their_seconds:.2f}: {name} ({tokens:,} tokens, {seconds:.1f} s) "
                f"over {BASELINE_OF[name]} ({their_tokens:,} tokens, {their_seconds:.1f} s)"
            )


if __name__ == "__main__":
    main()
