"""Time the whole `cooccurrence` stage against Spark SQL and GloVe, and check that all three agree.

    python -m benchmarks.cooccurrence STUDY [--glove PATH/TO/cooccur]

STUDY has run at least through `frequencies`, and is not changed. The peers count words only, and
get their input ready-made. Spark SQL is timed on a sample and GloVe on the whole corpus.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from aanspark.base.arrays import spans
from aanspark.base.files.storage import Location
from aanspark.base.spark.session import connect
from aanspark.counting.cooccurrence import count_cooccurrences
from aanspark.counting.frequencies import Wanted
from aanspark.language.sentences import WORD_CLASSES
from aanspark.pipeline.job import Job
from aanspark.pipeline.stages import cooccurrence as stage
from aanspark.study.folder import StudyFolder
from aanspark.study.output import StageOutput
from aanspark.study.shards import Shard, shards
from aanspark.study.text import ShardText


def keys(lemmas: pa.ChunkedArray, classes: pa.ChunkedArray) -> pa.Array:
    """Words as single tokens, such as old-adj. GloVe cuts a token at a space or 999 bytes."""
    lemmas = pc.utf8_slice_codeunits(pc.replace_substring_regex(lemmas, r"\s", "␣"), 0, 200)
    return pc.binary_join_element_wise(lemmas, classes, "-").combine_chunks()


def sentences(shard: Shard) -> pa.LargeListArray:
    text = ShardText.load(shard)
    words = keys(text.types["lemma"], pa.array(WORD_CLASSES).take(text.types["pos"])).cast(
        pa.large_string()
    )
    return pa.LargeListArray.from_arrays(text.offsets, words.take(text.tokens))


def matrix(files: Iterable[Path], rows: int, columns: int) -> np.ndarray:
    result = np.zeros((rows, columns), np.int64)
    for file in files:
        cells = pq.read_table(file, filters=pc.field("item_id") < rows)
        result[cells["item_id"].to_numpy(), cells["context_id"].to_numpy()] = cells["count"]
    return result


def spark_sql(sample: list[Shard], items: pa.Array, contexts: pa.Array, work: Path):
    for shard in sample:
        table = pa.table({"words": sentences(shard)})
        (work / "sample").mkdir(exist_ok=True)
        pq.write_table(table, work / "sample" / f"{shard.name}.parquet", row_group_size=20_000)
    for name, words in (("item", items), ("context", contexts)):
        ids = np.arange(len(words), dtype=np.int32)
        pq.write_table(pa.table({name: words, f"{name}_id": ids}), work / name)
    spark = SparkSession.builder.config("spark.sql.warehouse.dir", work).getOrCreate()
    started = time.perf_counter()
    (
        spark.read.parquet(str(work / "sample"))
        .select("words", sql.posexplode("words").alias("i", "item"))
        .join(sql.broadcast(spark.read.parquet(str(work / "item"))), "item", "inner")
        .select("i", "item_id", sql.posexplode("words").alias("j", "context"))
        .where(sql.col("i") != sql.col("j"))
        .join(sql.broadcast(spark.read.parquet(str(work / "context"))), "context", "inner")
        .groupBy("item_id", "context_id")
        .count()
        .write.parquet(str(work / "sql"))
    )
    seconds = time.perf_counter() - started
    return seconds, matrix((work / "sql").glob("*.parquet"), len(items), len(contexts))


def glove(program: str, corpus: list[Shard], items: pa.Array, contexts: pa.Array, work: Path):
    # When nothing overflows, GloVe counts the very first cell twice. A dummy word takes that cell.
    words = pa.chunked_array([pa.array(["dummy"]), contexts, items]).unique()
    (work / "vocabulary").write_text("".join(f"{word} 1\n" for word in words.to_pylist()))
    with open(work / "text", "wb") as file:
        file.write(b"dummy dummy\n")
        for shard in corpus:
            empty, space, end = (pa.scalar(text, pa.large_string()) for text in ("", " ", "\n"))
            lines = pc.binary_join(sentences(shard), space)
            data, _, ends = spans(pc.binary_join_element_wise(lines, empty, end))
            file.write(data[: ends[-1]].data)
    # With room for every cell it never sorts on disk, which is GloVe at its fastest.
    options = f"""-verbose 0 -symmetric 1 -window-size 10000 -distance-weighting 0
        -vocab-file vocabulary -max-product {2 * len(words) ** 2} -overflow-length 100000"""
    with open(work / "text", "rb") as text, open(work / "glove", "wb") as out:
        started = time.perf_counter()
        command = [str(Path(program).resolve()), *options.split()]
        subprocess.run(
            command, stdin=text, stdout=out, stderr=subprocess.DEVNULL, cwd=work, check=True
        )
        seconds = time.perf_counter() - started
    cells = np.memmap(work / "glove", [("row", "i4"), ("column", "i4"), ("count", "f8")], "r")
    row_of_word = pc.index_in(words, items).fill_null(-1).to_numpy()
    result = np.zeros((len(items), len(contexts)), np.int64)
    for start in range(0, len(cells), 10_000_000):
        some = cells[start : start + 10_000_000]
        rows, columns = row_of_word[some["row"] - 1], some["column"] - 2
        wanted = (rows >= 0) & (columns >= 0) & (columns < len(contexts))
        result[rows[wanted], columns[wanted]] = some["count"][wanted]
    return seconds, result


def compare(name: str, ours: np.ndarray, theirs: np.ndarray, rate: float, our_rate: float) -> None:
    if not np.array_equal(ours, theirs):
        raise SystemExit(f"{name} disagrees in {np.count_nonzero(ours != theirs):,} cells")
    print(
        f"RATIO {our_rate / rate:.1f}: our speed on a core over that of {name} "
        f"({rate / 1e6:.2f}M tokens/s), and all {np.count_nonzero(ours):,} non-zero cells agree",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("--glove", help="GloVe's cooccur program")
    parser.add_argument("--sample-shards", type=int, default=2, help="for Spark SQL; 0 skips it")
    options = parser.parse_args()
    study = StudyFolder.open(options.study)
    corpus, tokens = shards(study), study.facts("frequencies")["tokens"]
    with tempfile.TemporaryDirectory() as folder, connect() as cluster:
        work, inputs = Path(folder), stage.inputs(study.settings, study)
        callbacks = lambda _: None, lambda: cluster, lambda: None, lambda: study
        # In a whole run the workers have started by this stage, so the second timing is compared.
        for name, workers in (("first", "starting"), ("ours", "running")):
            output = StageOutput(Location.of(work / name))
            started = time.perf_counter()
            stage.run(Job(study.settings, inputs, study, output, *callbacks))
            seconds = time.perf_counter() - started
            rate = tokens / seconds / cluster.cores
            print(
                f"aanspark, with its workers {workers}: {tokens:,} tokens in {seconds:.1f} s, "
                f"{rate / 1e6:.1f}M a second a core",
                flush=True,
            )

        core = pq.read_table(work / "ours/vocabulary.parquet", filters=pc.field("role") == "core")
        columns = pq.read_table(work / "ours/contexts.parquet")
        items, contexts = keys(core["item"], core["kind"]), keys(columns["lemma"], columns["pos"])
        shape = len(items), len(contexts)
        if sample := corpus[: options.sample_shards]:
            seconds, theirs = spark_sql(sample, items, contexts, work)
            parts = Location.of(work / "ours-sample")
            wanted = Wanted(study.language, study.settings.counted_patterns)
            count_cooccurrences(cluster, sample, wanted, core, columns, parts, None, lambda _: None)
            ours = matrix((work / "ours-sample").iterdir(), *shape)
            size = sum(shard.tokens for shard in sample)
            compare(
                f"Spark SQL on {size:,} tokens", ours, theirs, size / seconds / cluster.cores, rate
            )
        if options.glove:
            seconds, theirs = glove(options.glove, corpus, items, contexts, work)
            ours = matrix((work / "ours/cooccurrence.parquet").iterdir(), *shape)
            compare("GloVe", ours, theirs, tokens / seconds, rate)


if __name__ == "__main__":
    main()
