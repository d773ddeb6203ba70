"""Every way of writing a tagged file gives the same sentences."""

import csv
import io
import pickle
import re

import pytest

from aanspark.corpus import lines
from aanspark.corpus.reading import read
from tests.corpus.samples import (
    COMPRESSORS,
    EXPECTED,
    SENTENCES,
    TAGSETS,
    bnc,
    conllu,
    gather,
    sentences_in,
    source_of,
    vertical,
    wacky,
    write,
)

PUKWAC = "{w}\t{l}\t{t}\t{i}\t0\tNMOD"
FORMATS = {
    "word-tag-lemma": wacky(),
    "word-lemma-tag": wacky("{w}\t{l}\t{t}"),
    "pukwac": wacky(PUKWAC),
    "lempos": wacky("{w}\t{t}\t{l}-x"),
    "lower-cased column": wacky("{w}\t{lc}\t{t}\t{l}"),
    "numbered": wacky("{i}\t{w}\t{l}\t{t}"),
    "blank lines": vertical(before="", after="\n"),
    **{f"no markup, {name}": vertical(tagset=name, before="", after="") for name in TAGSETS},
    "conllu": conllu(),
    "conllu without upos": vertical("{i}\t{w}\t{l}\t_\t{t}\t_\t_\t_\t_\t_", "penn", "", "\n"),
    "bnc": bnc(),
}
every_format = pytest.mark.parametrize("text", FORMATS.values(), ids=FORMATS)


def as_a_spreadsheet_saves(text, quoting=csv.QUOTE_MINIMAL):
    rows = [line.split("\t") for line in text.split("\n")]
    width, saved = max(map(len, rows)), io.StringIO()
    writer = csv.writer(saved, delimiter="\t", quoting=quoting)
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return saved.getvalue()


ANY_FORMAT = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n \n{text}\t\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "doubled tabs": lambda text: text.replace("\t", "\t\t"),
    "one doubled tab": lambda text: text.replace("red\t", "red\t\t", 1),
    "unknown lemmas": lambda text: re.sub(r"(quiet\t.*)quiet", r"\1<unknown>", text),
    "card lemmas": lambda text: re.sub(r"(12\t(\w+\t)?)12", r"\1@card@", text, count=1),
    "two lemmas": lambda text: re.sub(r'(?<=[\t"])ax\b', "ax|axis", text),
}
VERTICAL = {
    "header": lambda text: "WORD\tLEMMA\tPOS\tINDEX\tPARENT\tDEP\n" + text,
    "title": lambda text: "\ufeffMy café corpus\t\t\r\n\r\nword\tlemma\tpos\r\n" + text,
    "markup inside": lambda text: text.replace("red\t", '<g/>\n<hi rend="b">\n</p>\n\nred\t', 1),
    "text closes first": lambda text: text.replace("</s>\n</text>", "</text>\n</s>"),
    "unclosed": lambda text: text.replace("</s>\n", ""),
    "absent": lambda text: re.sub("</?s>\n", "", text),
    "attributes": lambda text: text.replace("<s>", '<S id="1" note="a\tb > c">'),
    "indented": lambda text: text.replace("<s>", "\t<s>").replace("</s>", "  </s>"),
    "one line of markup": lambda text: text.replace("</s>\n<s>", "</s></p><p><s>"),
    "declaration": lambda text: f'<?xml version="1.0"?>\n<corpus>\n{text}</corpus>',
    "comment": lambda text: text.replace("red\t", "<!-- <s>\t</s> -->\n<!-- a -->\nred\t", 1),
    "long comment": lambda text: text.replace("red\t", "<!-- x\n<s>\nx\tx\tNN\n-->\nred\t", 1),
    "hash comment": lambda text: "# made by hand\n" + text,
    "empty lemma": lambda text: text.replace("red\tred", "red\t"),
    "empty sentence": lambda text: text.replace("<s>", "<s>\n</s>\n<s>"),
    "spreadsheet": as_a_spreadsheet_saves,
    "all quoted": lambda text: as_a_spreadsheet_saves(text, csv.QUOTE_ALL),
}
CONLLU = {
    "range": lambda text: text.replace("2\tolder", "2-3\tolder red" + "\t_" * 8 + "\n2\tolder"),
    "empty node": lambda text: text.replace("3\tred", "2.1\tx\tx\tNOUN" + "\t_" * 6 + "\n3\tred"),
    "no lemma": lambda text: text.replace("red\tred", "red\t_"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "header": lambda text: "ID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC\n" + text,
    "spreadsheet": as_a_spreadsheet_saves,
}
BNC = {
    "one line": lambda text: text.replace("\n", ""),
    "declaration": lambda text: '<?xml version="1.0" encoding="UTF-8"?>\n' + text,
    "indented": lambda text: text.replace("<w ", "\n\t<w\n\t").replace(" </w>", "\n\t</w>"),
    "multiword": lambda text: re.sub("(<w[^>]*>older.*?red </w>)", r'<mw c5="AV0">\1</mw>', text),
    "markup inside": lambda text: text.replace("</w>", '</w><pause/><vocal desc="a > b"/>'),
    "inside a word": lambda text: text.replace(">red <", ">r<hi>e</hi>&#100; <"),
    "comment": lambda text: text.replace("</w>", '</w><!-- it\'s <w c5="NN1">x</w></s> -->'),
    "empty word": lambda text: text.replace("</w>", '</w><c c5="PUN"> </c><w c5="UNC"/>'),
    "single quotes": lambda text: text.replace('c5="NN2"', "c5 = 'NN2'"),
    "doctype": lambda text: '<!DOCTYPE bncDoc [<!ENTITY a "<s>">]>\n' + text,
}


@every_format
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_every_format_and_compression(tmp_path, text, suffix):
    compress, data = COMPRESSORS[suffix], text.encode()
    members = compress(data[:101]) + compress(b"") + compress(data[101:])
    assert sentences_in(tmp_path, members, f"_My [corpus].TXT{suffix.upper()}") == EXPECTED


@every_format
@pytest.mark.parametrize("variant", ANY_FORMAT)
def test_variants_of_every_format(tmp_path, text, variant):
    assert sentences_in(tmp_path, ANY_FORMAT[variant](text)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "change"),
    [
        pytest.param(FORMATS[name], change, id=f"{name}, {variant}")
        for name, variants in (("pukwac", VERTICAL), ("conllu", CONLLU), ("bnc", BNC))
        for variant, change in variants.items()
    ],
)
def test_variants_of_one_format(tmp_path, text, change):
    assert change(text) != text
    assert sentences_in(tmp_path, change(text)) == EXPECTED


@every_format
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig", "utf-32-be", "gb18030"])
def test_encodings(tmp_path, text, encoding):
    assert sentences_in(tmp_path, text.encode(encoding), encoding=encoding) == EXPECTED


@every_format
def test_joined_files_in_tiny_blocks(tmp_path, monkeypatch, text):
    source = source_of(write(tmp_path, ("\ufeff" + text) * 2))
    whole = gather(source)
    assert whole[0] == EXPECTED * 2
    monkeypatch.setattr(lines, "BLOCK_BYTES", 61)
    assert gather(source, batch_bytes=1) == whole
    assert whole[3] == 2 * text.count("\n")


@pytest.mark.parametrize("tagset", TAGSETS)
def test_the_tagset_is_named_and_its_tags_kept(tmp_path, tagset):
    text = vertical(tagset=tagset)
    source = pickle.loads(pickle.dumps(source_of(write(tmp_path, text))))
    assert source.describe()["tagset"]["name"] == tagset
    (batch,) = read(source)
    assert batch.sentences.column("tag")[0] == [row.split("\t")[1] for row in text.split("\n")[1:8]]
    assert batch.sentences.lines.tolist() == [2, 11, 21, 32, 41]


def test_conllu_keeps_the_fine_tag_where_there_is_one(tmp_path):
    (batch,) = read(source_of(write(tmp_path, conllu().replace("\tJJR\t", "\t_\t"))))
    assert batch.sentences.column("tag")[0][:4] == ["DT", "ADJ", "JJ", "NNS"]


def test_the_form_stands_in_where_no_column_holds_lemmas(tmp_path):
    expected = [[(form, form.lower(), pos) for form, _, pos in s] for s in EXPECTED]
    assert sentences_in(tmp_path, vertical("{w}\t{t}")) == expected
    assert sentences_in(tmp_path, vertical("{w}\t{t}\tB-NP")) == expected


def test_a_header_says_where_the_words_are(tmp_path):
    assert sentences_in(tmp_path, "lemma\tpos\tword\n" + vertical("{l}\t{t}\t{w}")) == EXPECTED


def test_the_order_of_columns_can_be_given(tmp_path):
    text = vertical("{t}\t{i}\t{l}-n\t{w}")
    assert sentences_in(tmp_path, text, columns="tag, -, lempos, word") == EXPECTED


def test_lemmas_are_lower_cased_as_python_does(tmp_path):
    words = ["ΟΔΟΣ", "İzmir", "STRAẞE", "ǅ", "A"]
    text = "".join(f"{word}\tNN\t{word}\n" for word in words)
    assert [lemma for _, lemma, _ in sentences_in(tmp_path, text)[0]] == [w.lower() for w in words]


def test_without_sentence_markup_paragraphs_and_texts_end_sentences(tmp_path):
    marks = ["<p>", "</p>", "</text>", '<doc id="2">', "", "<g/>"]
    text = "".join(f"big\tJJ\tbig\n{mark}\n" for mark in marks) + "cat\tNN\tcat\n"
    assert list(map(len, sentences_in(tmp_path, text))) == [1, 1, 1, 1, 1, 2]


def test_a_full_stop_does_not_end_a_marked_sentence(tmp_path):
    text = "<s>\nNo\tDT\tno\n.\tSENT\t.\ncat\tNN\tcat\n</s>\n"
    assert list(map(len, sentences_in(tmp_path, text))) == [3]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\r\n \n", b"<text>\n</text>\n"])
@pytest.mark.parametrize("suffix", ["", ".gz", ".zst"])
def test_an_empty_file_has_no_sentences(tmp_path, content, suffix):
    assert sentences_in(tmp_path, COMPRESSORS[suffix](content), "a" + suffix) == []


@pytest.mark.parametrize("writer", [conllu, vertical])
def test_a_word_that_is_really_in_quotes_keeps_them(tmp_path, writer):
    sentences = [[('"a,b"', '"a,b"', "NN")], *SENTENCES]
    assert sentences_in(tmp_path, writer(sentences=sentences))[0] == [('"a,b"', '"a,b"', "noun")]
