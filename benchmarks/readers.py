"""How long each reader takes for a token, over JSON Lines with the same documents.

python -m benchmarks.readers FILE.jsonl.zst... [--megabytes N] [--only NAME...]

The files hold raw English in the field `text`. Their first megabytes are written in each format,
and the stage `tokenize` is timed on each, in CPU seconds. No reader should take over twice as long.
"""

import argparse
import gzip
import json
import re
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.corpus.tagger import Tagger
from benchmarks.short_texts import cpu_seconds, sentences

LIMIT = 2
PARAGRAPH_SENTENCES, DOCUMENT_PARAGRAPHS = 4, 15
BOOK_DOCUMENTS, PAGE_DOCUMENTS = 60, 4
FIELDS = {"messages.parquet": "messages.content", "tokens.parquet": "tokens"}
BASELINE_OF = {"leipzig-sentences.txt": "sentences.jsonl", "html": "pages.jsonl"}
"""The shapes whose documents are not those of `documents.jsonl`, with the file that has theirs."""

Documents = list[list[str]]
"""Each document's paragraphs."""


def grouped(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def paragraphs_of(documents: Documents) -> list[str]:
    return [paragraph for document in documents for paragraph in document]


def rows(documents: Documents) -> list[dict]:
    return [{"id": n, "text": "\n\n".join(document)} for n, document in enumerate(documents)]


def json_lines(documents: Documents) -> str:
    return "".join(f"{json.dumps(row)}\n" for row in rows(documents))


def marked(paragraph: str, mark: str) -> str:
    """Return an element `p` in which some words stand in an inline element."""
    return "<p>" + re.sub(r"\b[A-Z][a-z]{7,}\b", mark, escape(paragraph)) + "</p>\n"


def tei(body: str) -> str:
    header = "<teiHeader><fileDesc><titleStmt><title>A</title></titleStmt></fileDesc></teiHeader>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text>{body}</text></TEI>'


def with_line_breaks(paragraph: str) -> str:
    """Mark the end of each printed line, as the Deutsches Textarchiv does."""
    return "<p>" + "<lb/>\n".join(map(escape, textwrap.wrap(paragraph, 60))) + "</p>\n"


def tagged_words(paragraphs: list[str]) -> Iterator[str]:
    """Yield sentences in which each word has its own id, as in ParlaMint."""
    tagged, ids = Tagger.load().tag("\n\n".join(paragraphs).encode()).sentences, count()
    for words in zip(*map(tagged.column, ("form", "lemma", "tag")), strict=True):
        elements = (
            f'<w xml:id="w{next(ids)}" lemma={quoteattr(lemma)} pos="{tag}">{escape(form)}</w>\n'
            for form, lemma, tag in zip(*words, strict=True)
        )
        yield f"<s>{''.join(elements)}</s>"


def wet(documents: Documents) -> bytes:
    records = []
    for number, document in enumerate(documents):
        text = "\n".join(document).encode()
        header = (
            f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: http://example.org/{number}\r\n"
            f"WARC-Date: 2021-03-02T10:00:00Z\r\nWARC-Record-ID: <urn:uuid:{number}>\r\n"
            f"Content-Type: text/plain\r\nContent-Length: {len(text)}\r\n\r\n"
        )
        records.append(gzip.compress(header.encode() + text + b"\r\n\r\n", 1))
    return b"".join(records)


def table(write: Callable, records: list[dict]) -> bytes:
    write(pa.Table.from_pylist(records), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def write_arrow(content: pa.Table, sink: pa.NativeFile) -> None:
    with pa.ipc.new_stream(sink, content.schema) as stream:
        stream.write_table(content, 1000)


def shapes(texts: list[str]) -> dict[str, Callable[[], str | bytes | list[str]]]:
    """Return a function for each shape that gives its content, or that of each file in a folder."""
    paragraphs = list(map(" ".join, grouped(texts, PARAGRAPH_SENTENCES)))
    documents = grouped(paragraphs, DOCUMENT_PARAGRAPHS)
    books = list(map(paragraphs_of, grouped(documents, BOOK_DOCUMENTS)))
    pages = list(map(paragraphs_of, grouped(documents, PAGE_DOCUMENTS)))
    records = rows(documents)
    frame = "*** START OF THE PROJECT GUTENBERG EBOOK A ***\n{}\n*** END OF THE PROJECT GUTENBERG"
    page = "<!DOCTYPE html><html><head><title>A</title></head><body>{}</body></html>"
    link = r'<a href="/\g<0>">\g<0></a>'
    return {
        "documents.jsonl": lambda: json_lines(documents),
        "pages.jsonl": lambda: json_lines(pages),
        "sentences.jsonl": lambda: json_lines([[text] for text in texts]),
        "tei": lambda: [tei("".join(marked(p, r"<hi>\g<0></hi>") for p in b)) for b in books],
        "tei-lines": lambda: [tei("".join(map(with_line_breaks, book))) for book in books],
        "tei-tagged": lambda: [tei("".join(tagged_words(book))) for book in books],
        "records.xml": lambda: "<all>{}</all>".format(
            "".join(f"<r><id>{r['id']}</id><text>{escape(r['text'])}</text></r>" for r in records)
        ),
        "html": lambda: [page.format("".join(marked(p, link) for p in each)) for each in pages],
        "pages.warc.wet.gz": lambda: wet(documents),
        "data.arrow": lambda: table(write_arrow, records),
        "messages.parquet": lambda: table(
            pq.write_table, [{"messages": [{"content": p} for p in d]} for d in documents]
        ),
        "tokens.parquet": lambda: table(
            pq.write_table, [{"tokens": record["text"].split()} for record in records]
        ),
        "wrapped.json": lambda: json.dumps({"status": "ok", "articles": records}),
        "pandas.json": lambda: json.dumps(
            {name: {row["id"]: row[name] for row in records} for name in ("id", "text")}
        ),
        "r.txt": lambda: '"text"\n' + "".join(
            f'"{n}" {json.dumps(" ".join(d), ensure_ascii=False)}\n'
            for n, d in enumerate(documents)
        ),
        "leipzig-sentences.txt": lambda: "".join(f"{n}\t{t}\n" for n, t in enumerate(texts, 1)),
        "gutenberg": lambda: [frame.format("\n\n".join(book)) for book in books],
        "pages.wiki": lambda: re.sub(
            r"\b[A-Z][a-z]{7,}\b", r"[[\g<0>]]", "{{cn|date=May}}\n\n".join(paragraphs)
        ),
    }  # fmt: skip


def write(path: Path, content: str | bytes | list[str]) -> None:
    if isinstance(content, list):
        path.mkdir()
        for number, text in enumerate(content):
            write(path / str(number), text)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--megabytes", type=float, default=20)
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    texts = sentences(options.files, options.megabytes)
    contents = shapes([re.sub("[\0-\x1f\ufffe\uffff]", " ", text) for text in texts])
    nanoseconds: dict[str, float] = {}
    ratios = []
    for name in options.only or [name for name in contents if not name.endswith(".jsonl")]:
        baseline = BASELINE_OF.get(name, "documents.jsonl")
        for shape in sorted({baseline, name} - nanoseconds.keys()):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, shape), contents[shape]())
                changes = {"reading.text_field": FIELDS.get(shape, "text")}
                # The first reading also loads the kernels.
                seconds, tokens = min(cpu_seconds(path, changes) for _ in range(2))
            nanoseconds[shape] = 1e9 * seconds / tokens
        ratios.append(nanoseconds[name] / nanoseconds[baseline])
        print(
            f"RATIO {ratios[-1]:.2f}: {name} ({nanoseconds[name]:.0f} ns a token) over {baseline} "
            f"({nanoseconds[baseline]:.0f} ns)",
            flush=True,
        )
    print(
        f"{sum(ratio > LIMIT for ratio in ratios)} of {len(ratios)} take over {LIMIT} times as "
        "long."
    )


if __name__ == "__main__":
    main()
