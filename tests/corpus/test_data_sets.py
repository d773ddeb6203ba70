"""Web crawls, published data sets and books, as they lie on disk."""

import csv
import gzip
import io
import json
import random
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.formats import csv_runs, json_runs, json_values, jsonl
from aanspark.corpus.listing import list_files
from aanspark.corpus.probing import probe_all
from aanspark.corpus.refusals import all_readable
from aanspark.pipeline.planning import run_study
from aanspark.settings.corpus import Corpus, Reading
from tests.corpora import InProcess, small_settings
from tests.corpus.samples import documents_in, gather, sentences_in, source_of, write

ROWS = [{"year": 2001, "text": "An old barn"}, {"year": 2002, "text": "A red car"}]
EXPECTED = [(row["text"], {"year": str(row["year"])}) for row in ROWS]
COLUMNS = {name: [row[name] for row in ROWS] for name in ROWS[0]}
ITALIAN = "La vecchia casa della nostra famiglia sembra sempre molto piccola quando piove."


def wet_record(text, kind="conversion"):
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://example.org/a\r\n"
    return f"{header}Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n".encode()


def arrow(table, writer=pa.ipc.new_stream):
    sink = io.BytesIO()
    if writer is pq.write_table:
        pq.write_table(table, sink)
    else:
        with writer(sink, table.schema) as file:
            file.write_table(table, 50)
    return sink.getvalue()


def test_wet(tmp_path):
    records = [wet_record("a: b", "warcinfo"), wet_record("Big\nsale"), wet_record("WARC/1.0 é")]
    fields = {"url": "http://example.org/a", "host": "example.org"}
    documents = documents_in(tmp_path, b"".join(map(gzip.compress, records)) + b"\n")
    assert [found for _, found in documents] == [fields] * 2
    assert documents[0][0] == "Big|sale"
    for damaged in (records[1][:-6], records[1].replace(b"\nsale", b"\r\n\r\nsale")):
        with pytest.raises(InputError, match=r"record 2: .*Content-Length"):
            sentences_in(tmp_path, records[0] + damaged)
    with pytest.raises(InputError, match="WET files instead"):
        sentences_in(tmp_path, wet_record("<p>", "response"))


def test_a_crawl_may_be_mostly_in_other_languages(tmp_path):
    file = write(tmp_path, wet_record("We saw an old barn there.") + wet_record(ITALIAN * 2) * 5)
    study = run_study(small_settings(file), tmp_path / "a", until="tokenize", cluster=InProcess())
    facts = study.facts("tokenize")
    assert (facts["documents"], facts["foreign"], facts["copies"]) == (1, 5, 0)


ARRANGEMENTS = {
    "wrapped": {"tags": [{"a": 1}], "data": {"items": ROWS}},
    "columns": {name: dict(enumerate(values)) for name, values in COLUMNS.items()},
    "named rows": {name: dict(zip("ab", values, strict=True)) for name, values in COLUMNS.items()},
    "index": dict(enumerate(ROWS)),
    "split": {"columns": [*COLUMNS], "index": [0, 1], "data": [[*r.values()] for r in ROWS]},
    "table": {"schema": {"fields": [{"name": "text"}]}, "data": ROWS},
    "list": COLUMNS,
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("value", ARRANGEMENTS.values(), ids=ARRANGEMENTS)
def test_arrangements_of_json(tmp_path, monkeypatch, value, is_large):
    if is_large:
        monkeypatch.setattr(json_values, "_SMALL_CHARACTERS", 140)
        monkeypatch.setattr(lines, "BLOCK_BYTES", 7)
    assert documents_in(tmp_path, json.dumps(value, indent=1), "a.json") == EXPECTED
    with pytest.raises(InputError, match=r"text_field=(\S*body)\.") as refusal:
        source_of(write(tmp_path, json.dumps(value).replace("text", "body"), "a.json"))
    advised = str(refusal.value).partition("text_field=")[2].split()[0][:-1]
    assert len(gather(source_of(tmp_path / "a.json", text_field=advised))[0]) == 2


def test_a_record_with_replies_is_one_document(tmp_path):
    assert documents_in(tmp_path, json.dumps({"replies": ROWS, "text": "Hi"})) == [("Hi", {})]


@pytest.mark.parametrize("writer", [pa.ipc.new_stream, pa.ipc.new_file, pq.write_table, None])
@pytest.mark.parametrize(
    ("value", "field", "text"),
    [
        (["An", "old", "barn"], "a", "An old barn"),
        ([["So", "old"], ["barns"]], "a", "So old|barns"),
        (["So very old", None, "barns fell"], "a", "So very old|barns fell"),
        ([{"content": "Old"}, {"content": "barns"}], "a.content", "Old|barns"),
        ({"tokens": [{"text": "Old"}, {"text": "barns"}]}, "a.tokens.text", "Old barns"),
    ],
)
def test_lists(tmp_path, writer, value, field, text):
    rows = [{"a": None, "n": 0}, {"a": value, "n": 1}]
    content = arrow(pa.Table.from_pylist(rows), writer) if writer else json.dumps(rows)
    assert documents_in(tmp_path, content, text_field=field) == [(text, {"n": "1"})]
    if writer:
        with pytest.raises(InputError, match=f"text_field={field}"):
            source_of(tmp_path / "corpus")


@pytest.mark.parametrize(
    "content",
    [
        '"year" "text"\n"1" 2001 "An old barn"\n"2" 2002 "A red car"\n"3" NA NA\n',
        '"year","text"\n"a",2001,"An old barn"\n"b",2002,"A red car"\n',
        "year\ttext\n1\t2001\tAn old barn\n2\t2002\tA red car\n",
    ],
)
def test_tables_from_r(tmp_path, content):
    found = documents_in(tmp_path, content, "a.txt")
    assert [(text, {"year": fields["year"]}) for text, fields in found] == EXPECTED


@pytest.mark.parametrize(
    "frame",
    ["1\t{}\n2\t{}\n", "A title\n\n1\t{}\r\n\n2\t{}\t", '"1"\t"{}"\n"2"\t"{}"', "1;{}\n2;{}"],
)
def test_numbered_sentences(tmp_path, frame):
    texts = ["We saw an old barn", "It had a red door"]
    expected = [(text, {"id": str(number)}) for number, text in enumerate(texts, 1)]
    assert documents_in(tmp_path, frame.format(*texts), "a.txt") == expected


BOOK = """The Project Gutenberg eBook of A\n
*** START OF THIS PROJECT GUTENBERG EBOOK A
TITLE ***\n\nProduced by Ann and the\nOnline Team\n\nAn old barn\n
End of the Project Gutenberg EBook of A\n\n*** END OF THIS PROJECT GUTENBERG EBOOK A ***
A refund\n"""
WIKI = """{{Infobox\n|a = {{b}}\n\n|c = d\n}}\n== Old ==
A '''red'''<ref>{{a\n|b}}</ref> [[Car|car]]s
[[File:a.png|thumb|A [[b]] c]]\n{|\n|a||b\n|}\n* [http://example.org Big] one\n[[Category:X]]\n"""


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (BOOK, "An old barn"),
        (BOOK.replace("\n", "\r\n") * 2, "An old barn|An old barn"),
        (json.dumps({"text": BOOK}), "An old barn"),
        (f"<html><body><pre>{BOOK}</pre>", "An old barn"),
        (WIKI, "Old|A red cars|Big one"),
    ],
    ids=["book", "two books", "in a record", "in a page", "wiki"],
)
def test_what_is_not_the_text_is_removed(tmp_path, content, text):
    assert documents_in(tmp_path, content) == [(text, {})]


def test_the_files_beside_a_data_set_are_left_out(tmp_path):
    kept = ["Copying Machines.txt", "License to Dream.txt", "a-sentences.txt", "data.arrow"]
    others = [
        "LICENSE-MIT",
        "a-words.txt",
        "cache-0a.arrow",
        "dataset_info.json",
        "state.json",
        "load.py",
    ]
    for name in kept + others:
        write(tmp_path, "a", name)
    assert [file.location.name for file in list_files([Corpus(path=str(tmp_path))]).files] == kept


def test_the_option_that_reads_the_files_comes_first(tmp_path):
    for name in "abc":
        write(tmp_path, '{"body": "An old barn"}', f"{name}.json")
    write(tmp_path, "A note.", "d.txt")
    files = list_files([Corpus(path=str(tmp_path))]).files
    with pytest.raises(
        InputError, match=r"^3 files.*give --set reading.text_field=body\n"
    ) as error:
        all_readable(files, probe_all(files, Reading()))
    assert "--exclude" not in str(error.value)


def test_zip_names_in_utf8_without_the_flag(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cafXX.txt", "An old barn")
    path = write(tmp_path, (tmp_path / "a.zip").read_bytes().replace(b"XX", "é".encode()), "a.zip")
    assert source_of(path).file.location.name == "café.txt"


TEXTS = ["An old barn", 'A "red", car', "A café\nwas {open}", "A back\\slash", " ", ITALIAN]
ODD_VALUES = [None, "", "007", 1.25, 10**25, "x", True, {"deep": 1}, "\ud83d", [1], 'a "b']


def short_records(kind, rng):
    """Return a file of short records, with a few oddities that Arrow must leave to Python."""
    rows = [
        {"n": n, "text": rng.choice(TEXTS), "day": "2020-01-01", "ok": n > 9, "x": n + 0.5}
        for n in range(150)
    ]
    for row in rng.sample(rows, 3):
        row["n"] = rng.choice(ODD_VALUES[: 7 if kind in ",\t" else None])
    if kind == "json":
        return json.dumps({"site": "a", "rows": rows}, indent=rng.choice([None, 1]))
    texts = [json.dumps(row) + "\n" for row in rows]
    if kind != "jsonl":
        writer = csv.writer(sink := io.StringIO(), delimiter=kind)
        writer.writerows([rows[0], *(row.values() for row in rows)])
        texts = sink.getvalue().splitlines(keepends=True)
    for fault in ("\n", '1,"open\n', texts[0], '{"text": "a"} {"text": "b"}\n'):
        texts.insert(rng.randrange(20, len(texts)), fault)
    return "".join(texts)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["json", "jsonl", ",", "\t"])
def test_arrow_and_ranges_give_what_python_gives(tmp_path, monkeypatch, kind, seed):
    content = short_records(kind, random.Random(seed))
    name = f"a.{kind if 'json' in kind else 'csv'}"
    slow = documents_in(tmp_path, content, name, skip_malformed=True)
    source = source_of(tmp_path / name, skip_malformed=True)
    sentences, tables = gather(source)[::2], []
    for module in (json_runs, json_values, jsonl):
        monkeypatch.setattr(module, "LEAST_OBJECTS", 3)
    monkeypatch.setattr(json_values, "_SMALL_CHARACTERS", 1000)
    monkeypatch.setattr(csv_runs, "LEAST_BYTES", 0)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 1600 if "json" in kind else 300)
    for module, parser in ((json_runs.arrow_json, "read_json"), (csv_runs.arrow_csv, "read_csv")):
        parse = getattr(module, parser)
        monkeypatch.setattr(module, parser, lambda *a, parse=parse: tables.append(1) or parse(*a))
    fast = documents_in(tmp_path, content, name, skip_malformed=True)
    assert tables
    assert [(text, fields | {"n": 0}) for text, fields in fast] == [
        (text, fields | {"n": 0}) for text, fields in slow
    ]
    # A whole number among fractions may be written as 1.0, which is the same in its column.
    numbers = [
        [f.get("n", "").removesuffix(".0").lower() for _, f in found] for found in (fast, slow)
    ]
    assert numbers[0] == numbers[1]
    whole = gather(source)
    assert whole[::2] == sentences
    assert gather(source, range(0, source.file.size, source.file.size // 3)) == whole


def test_an_arrow_file_is_shared_by_ranges(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 500)
    content = arrow(pa.Table.from_pylist(ROWS * 150))
    source = source_of(write(tmp_path, content))
    assert gather(source, [1000, 4000]) == gather(source)
    assert gather(source)[1] == list(range(1, 301))
    with pytest.raises(InputError, match="truncated"):
        sentences_in(tmp_path, content[:-100])
