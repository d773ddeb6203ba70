"""Compare the documents and occurrences of every format with a slow, obvious implementation."""

import csv
import gzip
import io
import json
import random
from collections import Counter
from functools import partial

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.kernels import digests
from aanspark.corpus import lines, sharding, small_files
from aanspark.corpus.formats import assembling, raw, verticals
from aanspark.corpus.tagger import Tagger
from aanspark.language.sentences import WORD_CLASSES
from aanspark.pipeline.planning import run_study
from tests import naive
from tests.corpora import InProcess, small_settings
from tests.corpus import samples
from tests.corpus.samples import write

WORDS = {
    "JJ": "big old red other quiet",
    "NN": "cup plastic truck fire house",
    "VBN": "painted estimated",
    "NNP": "Oslo",
    "DT": "the a",
}


def sentence(rng):
    """Return sentences as lists of (form, lemma, Penn tag)."""
    tags = ["DT", *rng.choices(["JJ", "JJ", "JJ", "NN", "VBN", "NNP"], k=rng.randrange(4)), "NN"]
    tokens = [(form := rng.choice(WORDS[tag].split()), form, tag) for tag in tags]
    tokens = [(form, form[:-2] if tag == "VBN" else lemma, tag) for form, lemma, tag in tokens]
    if len(tokens) > 3 and rng.random() < 0.2:
        tokens.insert(2, (",", ",", ","))
    return [("We", "we", "DT"), ("found", "find", "VBD"), *tokens, (".", ".", ".")]


def corpus(seed):
    """Return each document's fields and sentences. Some are empty, long, or copies."""
    rng = random.Random(seed)
    texts = [[sentence(rng) for _ in range(rng.choice([0, 1, 3, 8, 70]))] for _ in range(14)]
    texts += rng.sample(texts, 4)
    rng.shuffle(texts)
    return [
        ({"id": f"70{n}", "genre": rng.choice(["R&D", "café"])}, t) for n, t in enumerate(texts)
    ]


def prose(sentences):
    return "\n\n".join(" ".join(form for form, _, _ in tokens) for tokens in sentences)


def attributes(fields):
    return " ".join(f'{name}="{value.replace("&", "&amp;")}"' for name, value in fields.items())


def as_vertical(fields, sentences, **options):
    return (
        f"<text {attributes(fields)}>\n{samples.vertical(sentences=sentences, **options)}</text>\n"
    )


def as_nested(fields, sentences):
    inner = as_vertical({"id": fields["id"]}, sentences)
    outer = attributes({"genre": fields["genre"]})
    return f"<doc {outer}>\n<text id='none'>\n</text>\n{inner}</doc>\n"


def as_conllu(fields, sentences):
    head = f"# newdoc id = {fields['id']}\n\n# meta::genre = {fields['genre']}\n"
    return head + samples.conllu(sentences)


def as_bnc(fields, sentences):
    genre = f'<classCode scheme="DLEE">{fields["genre"].replace("&", "&amp;")}</classCode>'
    text = samples.bnc(sentences).replace('xml:id="A"', f'xml:id="{fields["id"]}"')
    return text.replace("</teiHeader>", f"{genre}</teiHeader>")


def as_coca(fields, sentences, row="{{w}}\t{{l}}\t{{t}}", first="##{id}\t\t"):
    tokens = samples.vertical(row.format(**fields), "claws7", "", "", sentences)
    return f"{first.format(**fields)}\n{tokens}"


def as_conllu_plus(fields, sentences):
    tokens = samples.vertical("{w}\t{i}\t{p}\t{t}\t{l}", "universal", "", "\n", sentences)
    return f"# global.columns = FORM ID XPOS UPOS LEMMA\n{as_conllu(fields, [])}{tokens}"


def records(documents):
    return [fields | {"text": prose(sentences)} for fields, sentences in documents]


def as_table(rows, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([rows[0], *(row.values() for row in rows)])
    return saved.getvalue()


def as_spacyr(documents):
    names = ["doc_id", "sentence_id", "token", "lemma", "pos", "tag"]
    rows = [
        dict(
            zip(
                names,
                [fields["id"], n, w, lemma, samples.in_tagset(t, "universal"), t],
                strict=True,
            )
        )
        for fields, sentences in documents
        for n, tokens in enumerate(sentences, 1)
        for w, lemma, t in tokens
    ]
    return as_table(rows, ",")


JOINED = {
    "vertical": as_vertical,
    "unmarked": lambda fields, sentences: as_vertical(fields, sentences, before="", after=""),
    "nested": as_nested,
    "conllu": as_conllu,
    "bnc": as_bnc,
    "jsonl": lambda fields, sentences: json.dumps(fields | {"text": prose(sentences)}) + "\n",
    "wiki": lambda fields, sentences: f"<doc {attributes(fields)}>\n{prose(sentences)}\n</doc>\n",
    "coca": as_coca,
    "coca with ids": partial(
        as_coca, row="{id}\t{{i}}\t{{w}}\t{{l}}\t{{t}}", first="{id}\t0\t@@{id}\t\t"
    ),
    "conllu plus": as_conllu_plus,
}
WHOLE = {
    "array": lambda part: json.dumps(records(part)),
    "pretty": lambda part: "".join(json.dumps(record, indent=1) for record in records(part)),
    "csv": lambda part: as_table(records(part), ","),
    "tsv": lambda part: as_table(records(part), "\t"),
    "spacyr": as_spacyr,
}
ARCHIVES = ["zip", "tar", "tar.gz"]
RAW = ["text", "jsonl", "parquet", "wiki", "array", "pretty", "csv", "tsv", *ARCHIVES]
FIELDS = {"text": [], "coca": ["id"], "coca with ids": ["id"], "spacyr": ["id"]}


def write_corpus(folder, layout, documents):
    folder.mkdir()
    if layout == "text":
        for number, (_, sentences) in enumerate(documents):
            write(folder, prose(sentences), f"{number:02}.txt")
        return
    if layout in ARCHIVES:
        files = {f"{n // 9}/{n:02}.json": json.dumps(r) for n, r in enumerate(records(documents))}
        write(folder, samples.archive(layout, files), f"a.{layout}")
        return
    for name, part in (("a", documents[:11]), ("b", documents[11:])):
        if layout == "parquet":
            pq.write_table(pa.Table.from_pylist(records(part)), folder / name, row_group_size=3)
        elif layout in WHOLE:
            write(folder, WHOLE[layout](part), name)
        else:
            write(folder, "".join(JOINED[layout](*document) for document in part), name)


def as_read(layout, sentences):
    """Return lists of (form, lemma, class, whether it is tagged as a past participle)."""
    if layout not in RAW:
        return [
            [(w, lemma.lower(), samples.TAGS[tag][0], tag == "VBN") for w, lemma, tag in tokens]
            for tokens in sentences
        ]
    found = Tagger.load().tag(prose(sentences).encode()).sentences
    columns = zip(*map(found.column, ("form", "lemma", "pos", "tag")), strict=True)
    return [
        [(w, lemma, WORD_CLASSES[c], tag == "VBN") for w, lemma, c, tag in zip(*row, strict=True)]
        for row in columns
    ]


def study_of(folder, until="frequencies", cluster=None, **changes):
    settings = small_settings(folder / "corpus", **changes)
    return run_study(settings, folder / "out", until=until, cluster=cluster or InProcess())


def check(study, layout, documents):
    texts, kept, number = set(), [], 0
    for fields, sentences in documents:
        read = as_read(layout, sentences)
        if read and prose(sentences) not in texts:
            kept.append((fields, read, number))
        texts.add(prose(sentences))
        number += len(read)
    names = ["document", "tokens", "sentences", *FIELDS.get(layout, ["id", "genre"])]
    rows = sorted(study.table("documents", names).to_pylist(), key=lambda row: row["document"])
    assert [(*row.values(),)[:3] + (*map(str, row.values()),)[3:] for row in rows] == [
        (at, sum(map(len, read)), len(read), *fields.values())[: len(names)]
        for at, (fields, read, _) in enumerate(kept)
    ]
    assert len(study.table("copies")) == sum(bool(s) for _, s in documents) - len(kept) > 0
    assert study.manifest.tokens == sum(row["tokens"] for row in rows)

    expected, seen = [], set()
    for document, (_, read, first) in enumerate(kept):
        for place, tokens in enumerate(read, first):
            written = tuple(token[0] for token in tokens)
            where = {"document": document, "sentence": place, "repeat": written in seen}
            expected += [use | where for use in naive.occurrences(tokens)]
            seen.add(written)
    found = study.table("occurrences", list(expected[0])).to_pylist()
    assert Counter(tuple(r.values()) for r in found) == Counter(tuple(r.values()) for r in expected)

    plain = [[[token[1:3] for token in tokens] for tokens in read] for _, read, _ in kept]
    for name, width in {"words": 2, "an": 2, "aan": 3, "coordinated": 3}.items():
        counts = [naive.frequencies(sentences)[name] for sentences in plain]
        total = sum(counts, Counter())
        assert {row[:width]: (row[width], row[-1]) for row in naive.rows(study, name)} == {
            key: (count, sum(key in own for own in counts)) for key, count in total.items()
        }


@pytest.mark.parametrize("layout", [*JOINED, *WHOLE, *ARCHIVES, "text", "parquet"])
@pytest.mark.parametrize(("partitions", "shard_tokens"), [(1, 10**6), (1, 150), (37, 10**6)])
def test_every_format_under_any_partitioning(
    tmp_path, monkeypatch, layout, partitions, shard_tokens
):
    monkeypatch.setattr(sharding, "SHARD_TOKENS", shard_tokens)
    monkeypatch.setattr(verticals, "LOOK_BACK_BYTES", 400)
    if shard_tokens < 1000:
        monkeypatch.setattr(lines, "BLOCK_BYTES", 97)
        monkeypatch.setattr(raw, "PIECE_BYTES", 300)
        monkeypatch.setattr(small_files, "_SMALL_BYTES", 300)
        monkeypatch.setattr(assembling, "BATCH_EVENTS", 41)
    documents = corpus(partitions + shard_tokens)
    write_corpus(tmp_path / "corpus", layout, documents)
    study = study_of(tmp_path, spark__partitions=partitions)
    check(study, layout, documents)
    spanning = not all(study.table("document_starts")["whole"].to_pylist())
    assert spanning or shard_tokens > 1000 or layout in ("spacyr", "conllu plus")


def test_on_spark_and_for_other_tools(tmp_path, cluster):
    documents = corpus(1)
    write_corpus(tmp_path / "corpus", "conllu", documents)
    study = study_of(tmp_path, cluster=cluster, spark__partitions=5)
    check(study, "conllu", documents)
    joined = f"""select count(*) from '{study.root}/occurrences.parquet'
        join '{study.root}/documents.parquet' using (document) where strict and pattern = 'aan'"""
    assert duckdb.sql(joined).fetchall() == [(sum(study.table("aan")["count"].to_pylist()),)]


def test_a_copy_is_known_in_any_wrapping_and_may_be_counted(tmp_path, capsys):
    text = "We saw a big old house.\nIt was empty.\n"
    (tmp_path / "corpus").mkdir()
    for name, content in {
        "a.txt": text,
        "a.txt.gz": gzip.compress(text.encode()),
        "b.txt": "\ufeff" + text.replace("\n", "\r\n"),
        "c.jsonl": json.dumps({"text": text}) + "\n" + json.dumps({"text": text + "Yes."}),
    }.items():
        write(tmp_path / "corpus", content, name)
    study = study_of(tmp_path)
    assert "Left out 3 documents that are copies" in capsys.readouterr().err
    assert naive.rows(study, "aan") == [("big", "old", "house", 2, 1, 2)]
    assert set(study.table("copies")["original_file"].to_pylist()) == {f"{tmp_path}/corpus/a.txt"}
    study = study_of(tmp_path, counting__skip_copies=False)
    assert naive.rows(study, "aan") == [("big", "old", "house", 5, 1, 5)]


@pytest.mark.parametrize("layout", ["vertical", "jsonl", "text"])
def test_a_sample_leaves_out_the_same_copies(tmp_path, layout):
    write_corpus(tmp_path / "corpus", layout, corpus(3))
    found = []
    for sample in (0.2, 1):
        study = study_of(tmp_path, "tokenize", reading__sample=sample, spark__partitions=9)
        found.append(sorted(study.table("copies", ["file", "line"]).to_pylist(), key=str))
        assert min(study.table("documents")["tokens"].to_pylist()) > 0
    assert found[0] == found[1] != []


def test_fields_may_differ_in_name_type_and_size(tmp_path):
    (tmp_path / "corpus/news").mkdir(parents=True)
    records = [
        {"year": 1999, "stars": 4, "Genre": "a", "ok": True, "id": 2**62 + 1, "file": "mine"},
        {"year": "n.d.", "stars": 4.5, "genre": "b", "html": "x" * 10**6, "tags": ["a"], "id": 7},
        {"meta": {"site": "\ud83d"}, "Genre": None, "big": 10**30, "tokens": 1, "": 2},
    ]
    text = "".join(json.dumps(r | {"text": f"Barn {n}."}) + "\n" for n, r in enumerate(records))
    write(tmp_path / "corpus/news", text, "a.jsonl")
    when = pa.array([10**18], pa.timestamp("ns"))
    table = pa.table(
        {"text": ["Barn 9."], "Genre": pa.array(["c"]).dictionary_encode(), "at": when}
    )
    pq.write_table(table.append_column("meta", [[{"site": "s"}]]), tmp_path / "corpus/z.parquet")
    documents = study_of(tmp_path, "tokenize").table("documents").to_pydict()
    assert [len(value or "") for value in documents.pop("html")] == [0, 500, 0, 0]
    assert documents.pop("file") == [f"{tmp_path}/corpus/news/a.jsonl"] * 3 + [
        f"{tmp_path}/corpus/z.parquet"
    ]
    assert documents == {
        "document": [0, 1, 2, 3],
        "line": [1, 2, 3, 1],
        "folder": ["news", "news", "news", "corpus"],
        "tokens": [3] * 4,
        "sentences": [1] * 4,
        "field": [None, None, 2, None],
        "at": [None, None, None, "2001-09-09 01:46:40.000000000"],
        "big": [None, None, str(10**30), None],
        "file_field": ["mine", None, None, None],
        "Genre": ["a", "b", None, "c"],
        "id": [2**62 + 1, 7, None, None],
        "meta.site": [None, None, "?", "s"],
        "ok": [True, None, None, None],
        "stars": [4, 4.5, None, None],
        "tokens_field": [None, None, 1, None],
        "year": ["1999", "n.d.", None, None],
    }


def test_records_with_names_of_their_own_do_not_swell_the_table(tmp_path):
    (tmp_path / "corpus").mkdir()
    records = ({"text": f"Barn {n}.", "genre": "a", f"key{n}": n} for n in range(1000))
    write(tmp_path / "corpus", "\n".join(map(json.dumps, records)), "a.jsonl")
    names = study_of(tmp_path, "tokenize").table("documents").column_names
    assert (len(names), "genre" in names) == (206, True)


def test_the_header_of_a_bnc_file_and_the_top_of_a_conllu_file(tmp_path):
    (tmp_path / "corpus").mkdir()
    header = '<title> A\n talk </title><creation date="1992">1992</creation></teiHeader>'
    spoken = samples.bnc().replace("<title>Not a sentence</title>", "").replace("wtext", "stext")
    write(tmp_path / "corpus", spoken.replace("</teiHeader>", header), "a.xml")
    late = "# meta::genre = late\n" + samples.conllu(samples.SENTENCES[:1])
    write(
        tmp_path / "corpus",
        f"# meta::genre = top\n{samples.conllu(samples.SENTENCES[1:2])}{late}",
        "b",
    )
    rows = study_of(tmp_path, "tokenize").table(
        "documents", ["id", "title", "date", "mode", "genre"]
    )
    assert [tuple(row.values()) for row in rows.to_pylist()] == [
        ("A", "A talk", "1992", "spoken", None),
        (None, None, None, None, "top"),
    ]


@pytest.mark.parametrize(
    ("others", "changes", "classes"),
    [
        (12, {}, {"big old cup": "rigid"}),
        (12, {"vocabulary__min_documents": 1}, None),
        (3, {}, None),
    ],
)
def test_a_phrase_of_one_document_among_many_gets_no_class(tmp_path, others, changes, classes):
    def said(phrase, number):
        *adjectives, noun = phrase.split()
        return [
            *((a, a, "JJ") for a in adjectives),
            (noun, noun, "NN"),
            (str(number),) * 2 + ("CD",),
        ]

    phrases = ["quiet red house", "old red truck", "red old truck"] * 2 + ["big old cup"]
    texts = [phrases, ["big old cup", "old red truck"]]
    texts += [["quiet house", "big cup", "red fire"] * 2 for _ in range(others)]
    numbers = iter(range(1000))
    documents = [({"id": "", "genre": ""}, [said(p, next(numbers)) for p in t]) for t in texts]
    write_corpus(tmp_path / "corpus", "vertical", documents)
    study = study_of(tmp_path, "cooccurrence", vocabulary__commonest_ans=0, **changes)
    every = {"big old cup": "rigid", "quiet red house": "rigid"}
    every |= {"old red truck": "flexible", "red old truck": "flexible"}
    rows = study.table("vocabulary").to_pylist()
    assert {r["item"]: r["order_class"] for r in rows if r["order_class"]} == (classes or every)
    assert study.table("dropped")["filter"].to_pylist() == ["documents"] * (3 if classes else 0)


@given(st.lists(st.text("ab é\n", max_size=4), min_size=1, max_size=8), st.data())
def test_digests_match_their_twin(words, data):
    table = digests._of_bytes().tolist()
    expected = digests.NOTHING
    for byte in "".join(words).encode():
        expected = digests.then(expected, table[byte])
    text = " ".join(words).encode()
    cut = data.draw(st.integers(0, len(text)))
    halves = digests.of_characters(text, np.array([0, cut, len(text)]))
    assert tuple(digests.joined(halves, np.array([0, 2]))[0]) == expected
    tokens = np.arange(len(words), dtype=np.int32)
    whole = np.array([0, len(words)])
    assert tuple(digests.of_written(pa.array(words), tokens, whole)[0]) == expected
