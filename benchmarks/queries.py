"""How long the commands over a finished study take, each in a new process.

    python -m benchmarks.queries STUDY [--full-size]

With --full-size they are timed on a stand-in for a study of 2.8 billion tokens: the same study with
150,000 vectors, and its large tables lengthened. The peer is Python importing Arrow.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

VECTORS = 150_000
ROWS = {"aan": 20_000_000, "an": 20_000_000, "words": 10_000_000, "dropped": 3_000_000}
QUESTIONS = [
    ["similarity", "car", "road"],
    ["neighbours", "car"],
    ["neighbours", "big old red car"],
    ["phrase", "foreign direct investment"],
    ["phrase", "rapid social change"],
    ["phrase", "other foreign investment"],
    ["examples", "foreign direct investment"],
    ["examples", "social change"],
    ["neighbours", "hosue"],
]


def enlarge(study: Path, out: Path) -> None:
    """What is added comes first and holds other words, so every search goes through all of it."""
    manifest = json.loads((study / "manifest.json").read_text())
    for entry in study.iterdir():
        if entry.stem not in (*ROWS, "vocabulary", "vectors", "manifest"):
            (out / entry.name).symlink_to(entry.resolve())
    for name, rows in ROWS.items():
        table, folder = pq.read_table(study / f"{name}.parquet"), out / f"{name}.parquet"
        folder.mkdir()
        pq.write_table(table, folder / "own", compression="zstd")
        other = table[-800_000:]
        other = other.set_column(0, other.field(0), pa.array(w + "x" for w in other[0].to_pylist()))
        pq.write_table(other, folder / "other", compression="zstd")
        stage = manifest["stages"]["cooccurrence" if name == "dropped" else "frequencies"]
        stage["outputs"][folder.name] = ["other"] * math.ceil(rows / len(other)) + ["own"]
    (out / "manifest.json").write_text(json.dumps(manifest))

    vocabulary = pq.read_table(study / "vocabulary.parquet")
    added = VECTORS - len(vocabulary)
    rows = [
        {"id": len(vocabulary) + n, "item": f"a{n} n", "kind": "an", "role": "phrase"}
        | {"second": f"a{n}", "noun": "n", "count": 1, "trained": False}
        for n in range(added)
    ]
    vocabulary = pa.concat_tables([vocabulary, pa.Table.from_pylist(rows, vocabulary.schema)])
    pq.write_table(vocabulary, out / "vocabulary.parquet", compression="zstd")
    own = pq.ParquetFile(study / "vectors.parquet")
    phrases = np.arange(own.metadata.num_rows // 2, own.metadata.num_rows)
    vectors = own.read().take(np.append(np.arange(phrases[-1] + 1), np.resize(phrases, added)))
    group = own.metadata.row_group(0)
    options = {"compression": group.column(3).compression.lower(), "use_dictionary": ["kind"]}
    pq.write_table(vectors, out / "vectors.parquet", group.num_rows, **options)


def seconds(*arguments: str) -> float:
    started = time.monotonic()
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if result.returncode not in (0, 2):
        sys.exit(result.stderr)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--full-size", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch) if options.full_size else options.study
        if options.full_size:
            enlarge(options.study, study)
        peer = min(seconds("-c", "import pyarrow.parquet") for _ in range(3))
        print(f"{peer:5.2f} s        import pyarrow.parquet")
        for command, *words in QUESTIONS:
            taken = seconds("-m", "aanspark", command, str(study), *words)
            print(f"{taken:5.2f} s {taken / peer:5.1f}x {command} {', '.join(words)}")


if __name__ == "__main__":
    main()
