"""Bad input gets a clear error or, where asked, is skipped and listed."""

import gzip
import io
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.corpus import lines
from tests.corpus.samples import (
    COMPRESSORS,
    EXPECTED,
    SENTENCES,
    bnc,
    conllu,
    gather,
    sentences_in,
    source_of,
    vertical,
    wacky,
    write,
)
from tests.corpus.test_raw_formats import DOCUMENTS, JSONL, TEXT, parquet

DUTCH = "De\tLID\tde\noude\tADJ\toud\nhuizen\tZNW\thuis\nstaan\tWW\tstaan\n.\tLET\t.\n" * 3
GERMAN = "Die\tART\tdie\nalten\tADJA\talt\nHäuser\tNN\tHaus\nstehen\tVVFIN\tstehen\n.\t$.\t.\n" * 3


def document():
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w") as file:
        file.writestr("[Content_Types].xml", TEXT)
    return stored.getvalue()


REFUSED = {
    "binary file": bytes(range(256)) * 4,
    "office document": document(),
    "RAR or 7z": b"Rar!\x1a\x07\x00",
    "subtitles, whose": "1\n00:00:01,000 --> 00:00:03,000\nI bought a beautiful\n",
    "these are subtitles": "WEBVTT\n\n00:01.000 --> 00:03.000\nI bought a beautiful\n",
    "as in 'The/at'": "\tThe/at old/jj barn/nn fell/vbd in/in a/at big/jj storm/nn ./.\n",
    "as in 'The_AT'": "The_AT old_JJ barn_NN1 fell_VVD ._.\n",
    "with commas between": "The,at\nold,jj\nbarn,nn1\nhad,vhd\ndoors,nn2\n.,y\n",
    "a lexicon": "".join(f"{n}\tw{n}x\tw{n}x\t{'nn1' if n % 2 else 'jj'}\n" for n in range(300)),
    "LaTeX": "% A note\n\\documentclass{article}\n",
    "Penn brackets": "(ROOT (S (NP (DT The) (NN barn)) (VP (VBD fell))))\n",
    "CHAT": "@UTF8\n@Begin\n",
    "source code": "#!/usr/bin/env python\nimport os\n",
    "compressed twice": gzip.compress(gzip.compress(TEXT.encode())),
    "PDF": b"%PDF-1.4\n",
    "give --encoding utf-16": TEXT.encode("utf-16"),
    "utf-16-le": TEXT.encode("utf-16-le"),
    "line 2: byte 0xE9 is not valid UTF-8.*--encoding cp1252": TEXT.encode("latin-1"),
    r"unknown tags are: LID ZNW WW LET.*reading.tags": DUTCH,
    "spaces between its columns": vertical("{w} {t} {l}"),
    "commas between its columns": vertical("{w},{t},{l}", before="", after=""),
    "semicolons between its columns": GERMAN.replace("\t", ";"),
    "a tag on each word": "The/DT old/JJ barn/NN leaned/VBD ./.",
    "line 3: the JSON is not valid": '[\n  {"text": "An old barn."}\n  {"text": "A mill."}\n]\n',
    "line 2: the JSON is not valid": '{\n  "text": "An old ba',
    "unknown tagset": vertical("{i}\t{w}" + "\t_" * 8, before="", after="\n"),
}


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=list(REFUSED))
def test_the_probe_refuses(tmp_path, message, content):
    with pytest.raises(InputError, match=f"corpus.*{message}"):
        source_of(write(tmp_path, content))


@pytest.mark.parametrize(
    "text",
    [
        "Go in now\nCome in here\nStay in bed\n",
        "".join(f"CHAPTER {n}\n" for n in ["I", "II", "X", "XX", "IV"] * 60) + "It was old.\n",
        "".join(f"{n}\tHome\n" for n in ["I", "II", "III"] * 99) + "It was an old red barn.\n",
        "old\nbarn\nbig\nred door\nend\nhill\n" * 20,
        "and/or his/her he/she either/or this/that\n",
        "At 00:00:01,000 --> 00:00:03,000 a cue starts.\n",
        "(A (very old) barn) fell.\n",
        "<Ann> hello there\n<Bo> hi\n",
        "# A heading\n\nSome old text.\n",
        "<<Hello>>, said the old man.\n",
        "[1] An old note.\n",
        "{braces} open this text.\n",
        "PAR1 is a gene.\n",
        "THE OLD BARN\nA NEW DAY\nIT WAS RED\n",
        "Hello",
    ],
)
def test_odd_prose_is_still_text(tmp_path, text):
    assert source_of(write(tmp_path, text, "a.txt")).format == "text"


def test_an_own_tag_map(tmp_path):
    tags = {"noun": ["NN"], "adj": "ADJ*", "verb": ["V*"], "other": ["VVFIN"]}
    sentences = sentences_in(tmp_path, GERMAN, tags=tags)
    assert [pos for _, _, pos in sentences[2]] == ["other", "adj", "noun", "other", "other"]
    described = source_of(tmp_path / "corpus", tags=tags).describe()
    assert described != source_of(tmp_path / "corpus", tags=tags | {"adv": ["ADV"]}).describe()
    with pytest.raises(InputError, match="leaves out their adjectives"):
        source_of(write(tmp_path, vertical()), tags=tags)


def test_a_map_amends_a_tagset(tmp_path):
    sentences = sentences_in(tmp_path, vertical(), tagset="treetagger", tags={"adj": ["CD"]})
    assert sentences[1][2] == ("12", "12", "adj")


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"tagset": "claws5"}, "it is not claws5"),
        ({"tagset": "brown"}, "No tagset is called"),
        ({"format": "docx"}, "No format is called"),
        ({"format": "conllu"}, "not a conllu file"),
        ({"format": "bnc"}, "not BNC XML"),
        ({"format": "parquet"}, "cannot read this Parquet"),
        ({"tags": {"noun": ["NN"]}}, "both `adj` and `noun`"),
        ({"tags": {"noun": ["NN"], "adj": ["NN"]}}, "two word classes"),
        ({"columns": "word lemma tag"}, "unknown tagset"),
    ],
)
def test_settings_that_do_not_fit_the_file(tmp_path, reading, message):
    with pytest.raises(InputError, match=message):
        source_of(write(tmp_path, vertical()), **reading)


def test_a_file_whose_columns_change_is_refused(tmp_path):
    first = vertical() * 20
    with pytest.raises(InputError, match=rf"near line {first.count(chr(10)) + 2}: the columns"):
        sentences_in(tmp_path, first + vertical("{w}\t{l}\t{t}") * 20)


@pytest.mark.parametrize("text", [wacky(), conllu(), bnc(), TEXT, JSONL + '{"text": "é"}'])
def test_invalid_bytes_stop_the_reading_wherever_they_are(tmp_path, text):
    clean = (text + "\n") * (100_000 // len(text))
    content = gzip.compress(clean.encode() + text.encode("latin-1"))
    source = source_of(write(tmp_path, content), skip_malformed=True)
    line = clean.count("\n") + re.split("[éÉ]", text)[0].count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: byte 0x[CE]9 .*--encoding cp1252"):
        gather(source)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_every_truncation_of_an_archive_is_reported(tmp_path, suffix):
    member = COMPRESSORS[suffix](vertical(sentences=SENTENCES[:1]).encode())
    for size in set(range(1, 2 * len(member))) - {len(member)}:
        with pytest.raises(InputError, match="truncated"):
            sentences_in(tmp_path, (member * 2)[:size], "a" + suffix, skip_malformed=True)
    with pytest.raises(InputError, match="damaged"):
        sentences_in(tmp_path, member + b"?" + member[1:], "a" + suffix)


def test_truncated_bnc_xml_is_reported(tmp_path):
    text = bnc().rstrip()
    for size in range(20, len(text), 37):
        with pytest.raises(InputError, match="truncated"):
            sentences_in(tmp_path, text[:size])


LONG = [[("big", "big", "JJ")] * 10_001]
MALFORMED = {
    "no tag": (vertical().replace("has\tVHZ\thave", "has"), 12, "neither markup nor a token"),
    "shifted": (vertical().replace("has\t", "has\tgot\t"), 12, "neither markup nor a token"),
    "zero bytes": (vertical().replace("has\t", "\0\t"), 12, "binary data"),
    "short line": (conllu().replace("AUX\tVBZ\t_", "AUX"), 12, "10 tab-separated fields"),
    "no number": (conllu().replace("2\thas", "has"), 12, "token's number"),
    "entity": (
        '<!DOCTYPE bncDoc [<!ENTITY e "x">]>' + bnc().replace(">has", ">&e;"),
        3,
        "entity",
    ),
    "unclosed word": (bnc().replace("has </w>", "has"), 3, "not well-formed"),
    **{
        f"long {writer.__name__}": (
            writer(sentences=[SENTENCES[0], *LONG, *SENTENCES[2:]]),
            3 if writer is bnc else 11,
            "more than 10,000 tokens",
        )
        for writer in (vertical, conllu, bnc)
    },
}


@pytest.mark.parametrize(("text", "line", "reason"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_sentence_stops_the_reading_or_is_skipped(tmp_path, text, line, reason):
    path = write(tmp_path, text)
    with pytest.raises(InputError, match=f"line {line}: .*{reason}.*reading.skip_malformed"):
        gather(source_of(path))
    sentences, _, malformed, _ = gather(source_of(path, skip_malformed=True))
    assert sentences == EXPECTED[:1] + EXPECTED[2:]
    assert [number for number, _ in malformed] == [line]


def test_the_longest_sentence_allowed(tmp_path):
    assert len(sentences_in(tmp_path, vertical(sentences=[LONG[0][1:]]))[0]) == 10_000


def test_a_comment_left_open_is_reported(tmp_path):
    with pytest.raises(InputError, match="XML comment"):
        sentences_in(tmp_path, vertical() + "<!-- oops\n" + vertical(sentences=SENTENCES[:1]))


@pytest.mark.parametrize(
    "record",
    [
        '{"text": "cut',
        "[1]",
        '{"text": 3}',
        "{}",
        "[" * 100_000,
        "\0",
    ],
    ids=lambda record: ascii(record[:20]),
)
def test_malformed_json_records(tmp_path, record):
    path = write(tmp_path, f"{JSONL}{record}\n{JSONL}")
    with pytest.raises(InputError, match="line 3: "):
        gather(source_of(path))
    sentences, _, malformed, total = gather(source_of(path, skip_malformed=True))
    assert sentences == sentences_in(tmp_path, JSONL * 2)
    assert ([line for line, _ in malformed], total) == ([3], 5)


@pytest.mark.parametrize(
    "text", [vertical(), JSONL, TEXT + "\n"], ids=["vertical", "jsonl", "text"]
)
@pytest.mark.parametrize("size", [1001, 1064, 5000])
def test_too_long_a_line(tmp_path, monkeypatch, text, size):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 64)
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    path, line = (
        write(tmp_path, text * 20 + "x" * size + "\n" + text * 20),
        20 * text.count("\n") + 1,
    )
    with pytest.raises(InputError, match=f"line {line}: the line is longer"):
        gather(source_of(path))
    source = source_of(path, skip_malformed=True)
    whole = gather(source)
    assert gather(source, range(0, source.file.size, source.file.size // 9)) == whole
    assert whole[2] == [(line, lines.LINE_TOO_LONG)]
    assert whole[0] == sentences_in(tmp_path, text * 40)


WHOLE = [text.encode() for text in (wacky(), conllu(), bnc(), TEXT, JSONL)] + [parquet(DOCUMENTS)]
WHOLE += [
    b'[{"a": {"b": 1}, "text": "An old barn."},\n"A mill."]',
    b'id,text\n1,"An old,\nred barn."\n2,A mill.\n',
    b'<doc id="1">\nAn old barn.\n</doc>\n<doc id="2">\nA mill.\n</doc>\n',
    b"7\t1\t@@7\t\t\n7\t2\told\told\tjj\n7\t3\tbarn\tbarn\tnn1\n7\t4\t.\t.\ty\n8\t5\tIt\tit\tpph1\n",
    b'doc_id,token,lemma,pos\na,old,old,ADJ\na,",",",",PUNCT\nb,barns,barn,NOUN\n',
    b"# global.columns = FORM ID UPOS\nold\t1\tADJ\nbarns\t2\tNOUN\n\n",
]
JUNK = st.binary(max_size=3) | st.sampled_from(
    [b"\t", b"\n", b"\r", b"<", b">", b'"', b"<s>", b"\n<!--", b"&", b"\xef\xbb\xbf", b"|", b" "]
)


@settings(max_examples=400)
@given(st.sampled_from(WHOLE), st.sampled_from([""] * 6 + list(COMPRESSORS)), st.data())
def test_damaged_input_gives_a_result_or_a_clear_error(tmp_path, content, suffix, data):
    content = bytearray(COMPRESSORS[suffix](content))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.sampled_from([0, 1, 5, 10_000]))] = data.draw(JUNK)
    with suppress(InputError):
        path = write(tmp_path, bytes(content), "a" + suffix)
        encoding = data.draw(st.sampled_from(["utf-8", "utf-8", "cp1252"]))
        source = source_of(path, skip_malformed=data.draw(st.booleans()), encoding=encoding)
        cuts = [data.draw(st.integers(0, len(content)))] if source.splittable else []
        for sentence in gather(source, cuts)[0]:
            assert sentence
            assert all(form and lemma for form, lemma, _ in sentence)
