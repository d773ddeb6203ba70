"""Time `run --until frequencies` against DuckDB and Polars, on real sentences as gzipped verticals.

python -m benchmarks.peers STUDY [--copies N] [--keep DIR]

The corpus of an English study is written out several times. A further token at the end of each
sentence makes the copies distinct. Each peer counts the words, ANs and AANs, with one file on each
core, and its counts must equal ours. Polars takes part if it is installed.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from aanspark.base.arrays import spans
from aanspark.study.folder import StudyFolder
from aanspark.study.shards import Shard, shards
from aanspark.study.text import ShardText
from benchmarks.stages import WHOLE, timed

KEYS = {"words": ["lemma"], "an": ["adjective", "noun"], "aan": ["first", "second", "noun"]}
ADJECTIVES, NOUNS = ("JJ", "JJR", "JJS"), ("NN", "NNS")
NOUNS_AND_NAMES = (*NOUNS, "NNP", "NNPS")
Counts = dict[str, pa.Table]
"""For each table of `KEYS`, its keys and `count`. A key may stand in several rows."""


def write_vertical(shard: Shard, copy: int, file: Path) -> None:
    text = ShardText.load(shard)
    # The peers have no rules for odd words, so each of those is replaced by a plain one.
    forms, lemmas = (text.types[name].combine_chunks() for name in ("form", "lemma"))
    is_plain = pc.match_substring_regex(lemmas, r"^[\p{L}\d.,;:!?'()-]+$")
    forms, lemmas = pc.if_else(is_plain, forms, "odd"), pc.if_else(is_plain, lemmas, "odd")
    tags = text.types["tag"].combine_chunks()
    lines = pc.binary_join_element_wise(
        pc.binary_join_element_wise(forms, tags, lemmas, "\t"), "", "\n"
    )
    lines = pa.concat_arrays([lines, pa.array([f"{copy}\tCD\t{copy}\n</s>\n<s>\n"])])
    rows = np.insert(text.tokens, text.offsets[1:], len(lines) - 1)
    with igzip.open(file, "wb", compresslevel=2) as stream:
        stream.write(b"<s>\n")
        for part in np.array_split(rows, 16):
            stream.write(spans(lines.take(part))[0])
        stream.write(b"</s>\n")


def with_duckdb(file: Path) -> Counts:
    database = duckdb.connect(config={"threads": 1})
    database.execute("set enable_progress_bar = false")
    database.execute(
        f"""
        create table counts as
        with tokens as (
            from read_csv(?, delim = '\t', header = false, quote = '', escape = '',
                null_padding = true, auto_detect = false,
                columns = {{'form': 'text', 'tag': 'text', 'lemma': 'text'}})
        ),
        windows as (
            select lemma,
                lag(tag, 1) over () in {NOUNS} and lag(tag, 2) over () in {ADJECTIVES}
                    and coalesce(tag, '') not in {NOUNS_AND_NAMES} as is_an,
                lag(tag, 3) over () in {ADJECTIVES} as is_aan,
                lag(lemma, 1) over () as noun,
                lag(lemma, 2) over () as second,
                lag(lemma, 3) over () as first
            from tokens
        )
        select lemma, if(is_an, noun, null) as noun, if(is_an, second, null) as second,
            if(is_an and is_aan, first, null) as first, count(*) as count
        from windows group by all
        """,
        [str(file)],
    )
    queries = {
        "words": "select lemma, count from counts where lemma is not null",
        "an": "select second as adjective, noun, count from counts where noun is not null",
        "aan": "select first, second, noun, count from counts where first is not null",
    }
    return {name: database.sql(sql).to_arrow_reader().read_all() for name, sql in queries.items()}


def with_polars(file: Path) -> Counts:
    import polars as pl

    schema = {"form": pl.String, "tag": pl.Categorical, "lemma": pl.String}
    options = {"separator": "\t", "has_header": False, "quote_char": None, "columns": [1, 2]}
    # The first line is markup, from which Polars would take the number of columns.
    tokens = pl.read_csv(file, schema=schema, skip_rows=1, **options).lazy()
    tag, lemma = pl.col("tag"), pl.col("lemma")
    is_last_noun = tag.is_in(NOUNS) & ~tag.shift(-1).is_in(NOUNS_AND_NAMES).fill_null(False)
    ans = tokens.select(
        first=lemma.shift(2),
        second=lemma.shift(1),
        noun=lemma,
        is_an=is_last_noun & tag.shift(1).is_in(ADJECTIVES),
        is_aan=tag.shift(2).is_in(ADJECTIVES),
    ).filter("is_an")
    uses = [tokens.drop_nulls("lemma"), ans.rename({"second": "adjective"}), ans.filter("is_aan")]
    sums = [
        rows.group_by(keys).len("count") for rows, keys in zip(uses, KEYS.values(), strict=True)
    ]
    return {name: table.to_arrow() for name, table in zip(KEYS, pl.collect_all(sums), strict=True)}


def summed(parts: list[Counts]) -> Counts:
    totals = {}
    for name, keys in KEYS.items():
        database = duckdb.connect()
        database.register("parts", pa.concat_tables(part[name] for part in parts))
        sql = f"select {', '.join(keys)}, sum(count)::bigint as count from parts group by all"
        totals[name] = database.sql(sql).to_arrow_reader().read_all()
    return totals


def check_equal(peer: str, theirs: Counts, ours: Counts) -> None:
    for name, keys in KEYS.items():
        order = [(key, "ascending") for key in keys]
        if not theirs[name].sort_by(order).equals(ours[name].sort_by(order)):
            raise SystemExit(f"The table {name} of {peer} differs from ours.")


def compare(files: list[Path], out: Path) -> None:
    print("Compiling the kernels")
    settings = ["--until", "frequencies"]
    timed([str(files[0]), *settings, "--sample", "0.05", "--out", str(out / "sample")])
    seconds = timed([*map(str, files), *settings, "--out", str(out / "whole")])[WHOLE]
    study = StudyFolder.open(out / "whole")
    ours = summed([{name: study.table(name, [*keys, "count"]) for name, keys in KEYS.items()}])
    peers: dict[str, Callable[[Path], Counts]] = {"DuckDB": with_duckdb}
    if find_spec("polars"):
        peers["Polars"] = with_polars
    for name, count in peers.items():
        started = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            theirs = summed(list(threads.map(count, files)))
        their_seconds = time.perf_counter() - started
        check_equal(name, theirs, ours)
        print(
            f"RATIO {their_seconds / seconds:.2f}: {name} ({their_seconds:.1f} s) over aanspark "
            f"({seconds:.1f} s), on {study.manifest.tokens:,} tokens"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study")
    parser.add_argument("--copies", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="keep the verticals here, for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary, "verticals")
        if not folder.exists():
            folder.mkdir(parents=True)
            for number, shard in enumerate(shards(StudyFolder.open(options.study))):
                for copy in range(options.copies):
                    write_vertical(shard, copy, folder / f"{copy}-{number}.vert.gz")
        compare(sorted(folder.iterdir()), Path(temporary))


if __name__ == "__main__":
    main()
