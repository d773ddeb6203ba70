"""Time `aanspark search` against polars-corpus, each from a cold start, and compare their counts.

    pip install polars-corpus
    python -m benchmarks.search STUDY [--query CQL]... [--keep DIR] [--lazy]

The study's tokens are first written as Parquet, with a row for each token; that is not timed. The
peer then loads just the columns that a query names. It holds them in memory, about 60 bytes a
token, unless `--lazy` has it read them in chunks. Each time is the least of `--repeats` runs.

The peer's matches never overlap, and ours may. So the counts must be equal only for a query whose
last token cannot stand earlier in a match, as in those below.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.language.sentences import WORD_CLASSES
from aanspark.phrases.attributes import ATTRIBUTES
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import shards
from aanspark.study.text import ShardText

QUERIES = [
    '[lemma="red|blue|rosso|blu" & pos="adj"] [pos="adj"]? [pos="noun"]',
    '[pos="adj"]{2,} [pos="noun"]',
    '[word="the|il"%c] [pos="adv"]* [lemma=".*(able|bile)" & pos="adj"]',
    '[lemma="wombat|koala"]',
]
PEER = """
import sys, polars, polars_corpus
folder, query, mode, *columns = sys.argv[1:]
tokens = polars.scan_parquet(folder + "/*.parquet").select("sentence", *columns)
matches = polars_corpus.search_cqp(
    tokens if mode == "lazy" else tokens.collect(), query, file_id_column="sentence"
)
print(0 if matches is None else len(matches))
"""
_SENTENCES_AT_ONCE = 50_000


def write_tokens(study: StudyFolder, folder: Path) -> None:
    for shard in shards(study):
        if (file := folder / f"{shard.name}.parquet").exists():
            continue
        text, draft = ShardText.load(shard), folder / "draft"
        classes = pa.array(WORD_CLASSES).take(text.types["pos"])
        types = pa.table(
            [text.types["form"], text.types["lemma"], classes, text.types["tag"]], ATTRIBUTES
        )
        with pq.ParquetWriter(draft, types.schema.append(pa.field("sentence", pa.int64()))) as out:
            for first in range(0, len(text), _SENTENCES_AT_ONCE):
                part = text.part(first, min(first + _SENTENCES_AT_ONCE, len(text)))
                sentences = np.repeat(shard.corpus_order(part.rows), np.diff(part.offsets))
                out.write_table(types.take(part.tokens).append_column("sentence", [sentences]))
        draft.rename(file)


def timed(arguments: list[str], repeats: int) -> tuple[float, float, str]:
    """Return the least wall-clock and processor seconds of a Python command, and its output."""
    runs = []
    for _ in range(repeats):
        started, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        output = subprocess.check_output([sys.executable, *arguments], text=True)
        processor = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        runs.append((time.monotonic() - started, processor))
    return min(run[0] for run in runs), min(run[1] for run in runs), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("--query", action="append")
    parser.add_argument("--keep", help="a folder in which to keep the peer's files for this study")
    parser.add_argument("--lazy", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if not find_spec("polars_corpus"):
        parser.error("the peer is missing: pip install polars-corpus")
    study = StudyFolder.open(options.study)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary)
        folder.mkdir(parents=True, exist_ok=True)
        write_tokens(study, folder)
        for query in options.query or QUERIES:
            command = ["-m", "aanspark", "search", options.study, query, "--json"]
            ours, our_processor, output = timed(command, options.repeats)
            columns = [name for name in ATTRIBUTES if re.search(rf"\b{name}\s*!?=", query)]
            peer = ["-c", PEER, str(folder), query, "lazy" if options.lazy else "eager", *columns]
            theirs, their_processor, their_count = timed(peer, options.repeats)
            count = json.loads(output)["count"]
            if count != int(their_count):
                sys.exit(f"{query}: we find {count:,} hits, and the peer {int(their_count):,}")
            print(
                f"RATIO {theirs / ours:.1f}: {query} has {count:,} hits ({ours:.2f} s against "
                f"{theirs:.2f} s; processor {our_processor:.2f} s against {their_processor:.2f} s)"
            )


if __name__ == "__main__":
    main()
