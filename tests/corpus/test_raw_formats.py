import json
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from aanspark.base.errors import InputError
from aanspark.corpus.formats import raw
from aanspark.corpus.tagger import Tagger
from tests.corpus.samples import COMPRESSORS, gather, sentences_in, source_of, write

DOCUMENTS = [
    'She bought an old wooden\ntable. "It isn\'t a big café," he said.\n\nA short heading',
    "Green ideas sleep",
]
TEXT = "\n\n".join(DOCUMENTS) + "\n"
JSONL = "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in DOCUMENTS)


def parquet(values, name="text", **options):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": range(len(values)), name: values}), sink, **options)
    return sink.getvalue().to_pybytes()


def words(sentences):
    return [[(lemma, pos) for _, lemma, pos in sentence] for sentence in sentences]


@pytest.fixture
def clean(tmp_path):
    return sentences_in(tmp_path, TEXT)


def test_a_blank_line_ends_a_sentence_and_a_line_end_does_not(tmp_path):
    sentences, lines, _, total = gather(source_of(write(tmp_path, TEXT)))
    assert [sentence[0][0] for sentence in sentences] == ["She", '"', "A", "Green"]
    assert words(sentences)[0][3:6] == [("old", "adj"), ("wooden", "adj"), ("table", "noun")]
    assert (lines, total) == ([1, 2, 4, 6], 6)


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize(
    "content", [TEXT.encode(), JSONL.encode(), parquet(DOCUMENTS)], ids=["text", "jsonl", "parquet"]
)
def test_every_format_and_compression(tmp_path, clean, content, suffix):
    assert sentences_in(tmp_path, COMPRESSORS[suffix](content), "corpus" + suffix) == clean


VARIANTS = {
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": "\ufeff" + TEXT,
    "no final newline": TEXT.rstrip(),
    "indented": "\t" + TEXT.replace("\n", "\n\t"),
    "curly quotes": TEXT.replace('"I', "“I").replace('"', "”").replace("'", "’"),
    "no-break spaces": TEXT.replace(" ", "\xa0"),
    "decomposed": unicodedata.normalize("NFD", TEXT),
    "jsonl with bom and crlf": "\ufeff" + JSONL.replace("\n", "\r\n"),
    "jsonl with blanks": f"\n{JSONL}\n" + '{"text": null}\n{"text": ""}',
    "jsonl unescaped": JSONL.replace("\\u00e9", "é"),
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_variants(tmp_path, clean, text):
    assert words(sentences_in(tmp_path, text)) == words(clean)


@pytest.mark.parametrize("text", [TEXT, VARIANTS["jsonl unescaped"]])
@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16"])
def test_encodings(tmp_path, clean, text, encoding):
    assert sentences_in(tmp_path, text.encode(encoding), encoding=encoding) == clean


def test_one_sentence_a_line(tmp_path):
    text = "a big dog\nIt ran. It sat.\n\nthe end\n"
    sentences, lines, _, _ = gather(source_of(write(tmp_path, text), sentence_per_line=True))
    assert (list(map(len, sentences)), lines) == ([3, 6, 2], [1, 2, 4])


def test_the_text_can_be_in_another_field(tmp_path, clean):
    for content in (JSONL.replace('"text"', '"body"'), parquet(DOCUMENTS, "body")):
        assert sentences_in(tmp_path, content, text_field="body") == clean
        with pytest.raises(InputError, match=r"no \w+ 'text' .*'body'.*reading.text_field"):
            source_of(write(tmp_path, content))


@pytest.mark.parametrize("kind", [pa.large_string(), pa.binary(), pa.dictionary("int8", "string")])
def test_parquet_is_cut_between_row_groups(tmp_path, clean, kind):
    values = pa.array([*DOCUMENTS, None] * 10).cast(kind)
    source = source_of(write(tmp_path, parquet(values, row_group_size=4)))
    whole = gather(source)
    assert (whole[0], whole[1][:5], whole[3]) == (clean * 10, [1, 1, 1, 2, 4], 30)
    assert gather(source, range(0, source.file.size, 333)) == whole


def test_a_bad_parquet_row_is_named(tmp_path):
    content = parquet([b"Fine."] * 20 + [b"caf\xe9"], row_group_size=4)
    source = source_of(write(tmp_path, content))
    with pytest.raises(InputError, match="row 21: the text is not UTF-8"):
        gather(source, [source.file.size // 2])
    with pytest.raises(InputError, match="holds int64, not text"):
        source_of(write(tmp_path, content), text_field="id")


@pytest.mark.parametrize("sentence", ["The town was forgotten. ", "dogs bark. ", "é" * 30 + " "])
def test_text_without_line_ends_is_tagged_in_bounded_pieces(tmp_path, sentence):
    source = source_of(write(tmp_path, sentence * 300))
    pieces, whole = gather(source, batch_bytes=500)[0], gather(source)[0]
    assert [t[0] for s in pieces for t in s] == [t[0] for s in whole for t in s]
    assert pieces == whole or "." not in sentence


def test_what_the_sample_drops_is_not_tagged(tmp_path, monkeypatch):
    tagger, sizes = Tagger.load(), []

    class Watched:
        foreignness = tagger.foreignness

        def tag(self, text, **options):
            sizes.append(len(text))
            return tagger.tag(text, **options)

    monkeypatch.setattr(raw, "tagger_of", lambda _source: Watched())
    content = json.dumps({"text": "Red barns lean badly.\n\n" * 2000})
    assert 150 < len(sentences_in(tmp_path, content, sample=0.1)) < 250
    assert sum(sizes) < 0.15 * len(content)
