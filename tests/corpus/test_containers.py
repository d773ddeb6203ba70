"""JSON, tables and archives give the same sentences as their text, or an error with a remedy."""

import csv
import gzip
import io
import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.base.files import archives, compression, delimited
from aanspark.corpus.formats import csv_tables as tables
from aanspark.corpus.formats import jsonl, parquet
from aanspark.corpus.listing import list_files
from aanspark.corpus.planning import plan_tasks
from aanspark.corpus.probing import probe_all
from aanspark.settings.corpus import Corpus, Reading
from tests.corpus.samples import archive, gather, probed, source_of, write
from tests.corpus.test_inspect import inspect

A, B = 'An old barn, "big" too.', "It had a red door."
QUOTED = '"An old barn, ""big"" too."'
READERS = {"json": jsonl.json_texts, "jsonl": jsonl.jsonl_texts, "csv": tables.table_texts}


def records(source):
    parts = list((READERS | {"parquet": parquet.parquet_texts})[source.format](source, 0, None))
    assert not any(part.malformed for part in parts)
    texts = b"".join(part.data for part in parts).decode().split("\n\n")[:-1]
    return texts, [fields for part in parts for fields in part.fields.to_pylist()]


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.json", json.dumps([A, B]), "text"),
        ("a", json.dumps([{"a": {"b": A}}, {"a.b": B}], indent=2), "a.b"),
        ("a.json", "\ufeff" + json.dumps({"text": [A, B]}), "text"),
        ("a.json", json.dumps({"all": [{"body": A}, {}, {"body": B}]}), "all.body"),
        ("a.jsonl", "".join(json.dumps({"a": {"b": t}}) + "\n" for t in (A, B)), "a.b"),
        ("a.csv", f"Reviews;\r\n\r\nid; Text \r\n1;{QUOTED}\r\n;\r\nid;Text\r\n2;{B}", "text"),
        ("a.csv", f"text\n{A}\n{B}\n", "text"),
        ("a.csv", f'id,text\n1,"An old barn, \\"big\\" too."\n2,{B}\n', "text"),
        ("a.csv", f"1,{QUOTED},x\n2,{B},y\n", 2),
        ("a.txt", f"id,text\n1,{QUOTED}\n2,{B}\n", "text"),
        ("a", f"Nov 4\tFine\t{A}\t\nNov 5\tGood\t{B}\t\n", 3),
        ("a", f"date\ttitle\treview\nNov 4\tFine\t{A}\nNov 5\tGood\t{B}\n", 3),
        ("a.tsv", f'title\ttext\ttag\n"Fine\t{A}\tpos\nGood"\t{B}\tneg\n', "text"),
    ],
)
def test_the_text_is_found(tmp_path, name, content, field):
    assert records(source_of(write(tmp_path, content, name), text_field=field))[0] == [A, B]


def test_other_cells_are_metadata(tmp_path):
    path = write(tmp_path, f"zip,n,n,ok,text\n01234,3,4.5,TRUE,{B}\n", "a.csv")
    (fields,) = records(source_of(path))[1]
    assert [tuple(field.values()) for field in fields] == [
        ("zip", "text", "01234"),
        ("n", "whole", "3"),
        ("column_3", "real", "4.5"),
        ("ok", "flag", "true"),
    ]


@pytest.mark.parametrize("row", ['2,"Left open', "2,One, two", "2"])
def test_a_bad_row_stops_the_reading_or_is_skipped(tmp_path, row):
    path = write(tmp_path, f'id,text\n1,"An old\nbarn."\n{row}\n3,"{B}"\n', "a.csv")
    with pytest.raises(InputError, match=r"line 4: .*cells"):
        source_of(path)
    _, lines, malformed, total = gather(source_of(path, skip_malformed=True))
    assert (lines, [line for line, _ in malformed], total) == ([2, 5], [4], 5)


@given(st.lists(st.lists(st.text('a,;"\\\n', max_size=5), min_size=2, max_size=2)), st.data())
def test_rows_are_those_that_were_written(rows, data):
    saved, separator = io.StringIO(), data.draw(st.sampled_from(",;\t"))
    csv.writer(saved, delimiter=separator, lineterminator="\n").writerows(rows)
    found = delimited.split_rows(
        saved.getvalue().split("\n")[:-1], separator, delimited.Quoting.TOLERANT, 2
    )
    assert [cells for _, cells in found] == rows


@given(st.lists(st.text('aé"\\]😀,', max_size=9), min_size=1), st.integers(1, 9))
def test_an_array_may_be_cut_anywhere(tmp_path, texts, size):
    content = json.dumps([{"n": -1.5e9, "text": t} for t in texts], ensure_ascii=size % 2)
    source = replace(source_of(write(tmp_path, content)), batch_bytes=size)
    assert records(source)[0] == texts


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    assert records(source_of(write(tmp_path, '{"text": "a\\ud83d"}')))[0] == ["a\ufffd"]


def test_parquet_batches_are_bounded_by_their_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_BYTES", 100_000)
    long = pa.DictionaryArray.from_arrays([0] + [1] * 299, ["Short.", "An old barn. " * 2000])
    table = pa.table({"a": pa.StructArray.from_arrays([long.cast("string")], ["b"])})
    pq.write_table(table, tmp_path / "a", compression="zstd", write_batch_size=10**6)
    parts = list(parquet.parquet_texts(source_of(tmp_path / "a", text_field="a.b"), 0, None))
    assert max(len(part.data) for part in parts) < 100_000
    assert sum(len(part.fields) for part in parts) == 300


FILES = {
    "a/1.txt": A,
    "a/2.txt.gz": gzip.compress(B.encode()),
    "a/1.txt.bak": A,
    "b/_private": A,
    "b/_temporary/0/part-00000": A,
    "b/_year=1/part-00001": B,
    "b/part-00000": B,
    "c/drafts/x.txt": A,
    "c/y.vocab": A,
    "README": A,
}


@pytest.mark.parametrize("kind", ["folder", "zip", "tar", "tar.gz", "tar.xz", "tar.zst"])
def test_members_are_listed_and_read_as_files_are(tmp_path, kind):
    top = tmp_path / f"x.{kind}"
    for name, content in FILES.items() if kind == "folder" else ():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        write(top, content, name)
    if kind != "folder":
        top.write_bytes(archive(kind, FILES))
    listing = list_files([Corpus(path=str(tmp_path))], ["*.vocab", "c/drafts/", "typo"])
    found = {str(file.location): gather(probed(file))[0][0][0][0] for file in listing.files}
    names = {
        "a/1.txt": "An",
        "a/2.txt.gz": "It",
        "b/_year=1/part-00001": "It",
        "b/part-00000": "It",
    }
    assert found == {f"{top}/{name}": word for name, word in names.items()}
    assert (len(listing.left_out), listing.unused) == (6, ["typo"])
    for path, count in {"a": 2, "*/*.gz": 1, "README": 1}.items():
        assert len(list_files([Corpus(path=f"{top}/{path}")]).files) == count


def test_a_compressed_tar_is_decompressed_a_few_times_only(tmp_path, monkeypatch):
    path = write(tmp_path, archive("tar.gz", {f"{n}.txt": B for n in range(60)}), "a.tgz")
    starts, restart = [], archives._Decompressed._restart
    monkeypatch.setattr(archives, "_KEPT", 1024)
    monkeypatch.setattr(archives, "_CHUNK", 512)
    monkeypatch.setattr(archives._Decompressed, "_restart", lambda s: starts.append(restart(s)))
    sources = probe_all(list_files([Corpus(path=str(path))]).files, Reading())
    by_key = {str(number): source for number, source in enumerate(sources)}
    tasks = plan_tasks(by_key, [], 3, 60)
    assert sum(len(gather(by_key[piece.key])[0]) for task in tasks for piece in task) == 60
    assert len(tasks) == 3
    assert len(starts) <= 5


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz"])
def test_a_damaged_archive_loses_no_member_in_silence(tmp_path, kind):
    content = archive(kind, {"a": A, "b": B})
    for at in range(0, min(len(content), 2100), 23):
        for damaged in (content[: at + 300], content[:at] + b"\xff" + content[at + 1 :]):
            path = write(tmp_path, damaged, f"{at}-{len(damaged)}.{kind}")
            with suppress(InputError):
                files = list_files([Corpus(path=str(path))]).files
                assert len([gather(probed(file)) for file in files]) == 2


@pytest.mark.parametrize("kind", ["zip", "tar.gz", "gz"])
def test_a_bomb_is_refused_before_any_work(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(compression, "FREE_BYTES", 1_000_000)
    text = b"An old barn.\n" * 200_000
    content = gzip.compress(text) if kind == "gz" else archive(kind, {"a": text})
    with pytest.raises(InputError, match="200 times their size"):
        source_of(write(tmp_path, content, f"a.{kind}"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("{}.json", json.dumps({"id": "x" * 99, "title": "A barn", "content": B})),
        ("{}.tsv", f"date\treview\nNov 4\t{B}\nNov 5\t{A}\n"),
        ("{}.tsv", f"Nov 4\tFine\t{B}\nNov 5\tGood\t{A}\n"),
        ("hotel_{}", f"date\treview\nNov 4\t{B}\nNov 5\t{A}\n"),
    ],
)
def test_one_message_leads_from_a_top_folder_to_a_run(tmp_path, capsys, name, content):
    for number in range(30):
        write(tmp_path, content, name.format(number))
    write(tmp_path, b"Rar!\x1a\x07\0", "more.rar")
    write(tmp_path, "".join(f"word{n}\n" for n in range(99)), "words [1].vocab")
    write(tmp_path, b"PK\x03\x04", "cut.zip")
    status, _, error = inspect(capsys, tmp_path)
    assert (status, "33 files" in error, error.count("\n") < 9) == (2, True, True)
    options = [re.search(r"--set reading.text_field=\w+", error)[0], error.split("add: ")[1]]
    status, out, _ = inspect(capsys, tmp_path, *shlex.split(" ".join(options)))
    assert (status, "29 more like it" in out, "red door" in out) == (0, True, True)
