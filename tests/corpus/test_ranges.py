"""However a file is cut into ranges, it gives the sentences that a plain loop over lines finds."""

import gzip
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.base.files import compression
from aanspark.base.files.storage import Location
from aanspark.corpus import lines
from aanspark.corpus.formats import verticals
from aanspark.corpus.reading import read
from tests.corpus.samples import SENTENCES, conllu, gather, source_of, vertical, write

CLASSES = {"JJ": "adj", "NN": "noun", "SENT": "other", "SYM": "other"}
TOKENS = st.builds(
    "{}\t{}\t{}\t7".format,
    st.sampled_from(["big", "Été", "<", "#", "a b", "x" * 59, "y" * 63, "z" * 130]),
    st.sampled_from(list(CLASSES)),
    st.sampled_from(["Big", "<unknown>", "a|b", "l" * 70, ""]),
)
OTHER_LINES = ["<s>", '<s n="1">', "</s>", "<p>", "</text>", "<text>", "<g/>", "", "broken"]
LINES = st.lists(
    TOKENS | TOKENS | TOKENS.map(lambda t: t.replace("\t", "\t\t", 1).replace("\t\t7", "\t_\t7"))
    | st.sampled_from([*OTHER_LINES, "<!--\n<s>\n.\tSENT\t.\n\n-->"]),
    max_size=40,
)  # fmt: skip
START = ["<s>", *["big\tJJ\tbig\t1"] * 60, "</s>"]


def line_loop(text):
    """Read a vertical file of four columns line by line, skipping malformed sentences."""
    text = re.sub(r"(?s)<!--.*?-->", lambda m: "<g/>" + "\n<g/>" * m[0].count("\n"), text)
    sentences, starts, malformed = [], [], []
    tokens, opened, spoiled = [], False, False

    def end():
        nonlocal tokens, spoiled
        if tokens and not spoiled:
            starts.append(tokens[0][0])
            sentences.append([token for _, token in tokens])
        tokens, spoiled = [], False

    for number, line in enumerate(text.replace("\r", "").split("\n"), 1):
        if "\t" in line:
            fields = line.split("\t")
            form, tag, lemma, _ = fields if len(fields) == 4 else filter(None, fields)
            lemma = form if lemma in ("<unknown>", "", "_") else lemma.split("|")[0]
            tokens.append((number, (form, lemma.lower(), CLASSES[tag])))
            if tag == "SENT" and not opened:
                end()
        elif line.startswith("<s") or line in ("</s>", "<text>"):
            end()
            opened = line.startswith("<s")
        elif line in ("", "<p>", "</text>") and not opened:
            end()
        elif line == "broken" and not spoiled:
            malformed.append(number)
            spoiled = opened or bool(tokens)
    end()
    return sentences, starts, malformed


def cuts_of(data, source, start=0):
    return data.draw(st.lists(st.integers(start, source.file.size), max_size=5))


@given(LINES, st.sampled_from(["\n", "\r\n"]), st.sampled_from([50, 1000]), st.data())
def test_verticals_agree_with_a_line_loop(tmp_path, monkeypatch, rows, end, block, data):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block)
    text = "\n".join(START + rows).replace("\n", end)
    source = source_of(write(tmp_path, text), skip_malformed=True, columns="word tag lemma")
    whole = gather(source)
    assert (whole[0], whole[1], [line for line, _ in whole[2]]) == line_loop(text)
    cuts = cuts_of(data, source, len("\n".join(START)))
    assert gather(source, cuts, batch_bytes=data.draw(st.sampled_from([1, None]))) == whole


PROSE = (
    "The old harbour was\nalmost forgotten.\nThe boats left. Dr.\nLee stayed.\n\n\n"
    "A café opened there yesterday. It sold green tea.\n \nNobody came"
)
FILES = {
    "marked": vertical() * 2,
    "unclosed": vertical(after=""),
    "unmarked": vertical(before="", after="") * 2,
    "conllu": conllu(),
    "conllu without blank lines": conllu().replace("\n\n", "\n"),
    "text": PROSE,
    "text with crlf": PROSE.replace("\n", "\r\n"),
    "jsonl": (json.dumps({"text": PROSE}) + "\n\n") * 3,
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
@pytest.mark.parametrize("settings", [{}, {"sample": 0.6}, {"sentence_per_line": True}], ids=str)
def test_a_file_can_be_cut_anywhere(tmp_path, monkeypatch, text, settings):
    monkeypatch.setattr(verticals, "LOOK_BACK_BYTES", 200)
    source = source_of(write(tmp_path, text), **settings)
    whole = gather(source)
    assert source.splittable
    assert whole[0]
    step = source.file.size // 40
    assert gather(source, range(0, source.file.size + step, step)) == whole
    assert gather(source, batch_bytes=110) == whole


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_compressed_file_can_be_cut_anywhere_too(tmp_path, monkeypatch, text):
    monkeypatch.setattr(verticals, "LOOK_BACK_BYTES", 200)
    whole = gather(source_of(write(tmp_path, text), sample=0.6))
    source = source_of(write(tmp_path, gzip.compress(text.encode()), "corpus.gz"), sample=0.6)
    source = replace(source, unpacking=compression.Unpacking(source.file.location, "gzip"))
    assert source.splittable
    assert gather(source, range(0, min(2 * len(text), source.extent), len(text) // 9)) == whole


@given(st.lists(st.tuples(st.integers(0, 300), st.none() | st.integers(0, 300)), max_size=6))
def test_any_ranges_of_a_compressed_file_are_those_of_its_content(tmp_path, monkeypatch, ranges):
    monkeypatch.setattr(compression, "_CHUNK_BYTES", 16)
    monkeypatch.setattr(compression, "_KEPT_BYTES", 40)
    content = bytes(range(256))
    shared = compression.Unpacking(Location.of(write(tmp_path, gzip.compress(content))), "gzip")
    for start, end in ranges:
        assert b"".join(shared.chunks(7, start, end)) == content[start:end]


def test_ranges_share_the_work(tmp_path):
    for text in FILES.values():
        source = source_of(write(tmp_path, (text + "\n") * 20))
        first = sum(len(batch.sentences) for batch in read(source, 0, source.file.size // 2))
        assert 0.4 < first / len(gather(source)[0]) < 0.6


def test_an_error_in_a_range_gives_the_line_of_the_file(tmp_path):
    text = vertical() * 200
    for broken, cause in (
        (b"broken\n", "neither markup"),
        (b"caf\xe9\tNN\tx\n", "not valid UTF-8"),
    ):
        source = source_of(write(tmp_path, text.encode() * 3 + broken))
        line = 3 * text.count("\n") + 1
        with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
            gather(source, [source.file.size - 500])


@pytest.mark.parametrize("text", [vertical(sentences=SENTENCES[:1]), "Red barns lean.\n\n"])
def test_a_sample_is_seeded_and_takes_duplicates_like_any_other(tmp_path, text):
    path = write(tmp_path, text * 4000)
    kept = gather(source_of(path, sample=0.25))[1]
    assert 900 < len(kept) < 1100
    assert set(gather(source_of(path, sample=0.1))[1]) < set(kept)
    assert 180 < len(set(kept) & set(gather(source_of(path, sample=0.25, seed=1))[1])) < 320
    (tmp_path / "moved").mkdir()
    assert gather(source_of(path.rename(tmp_path / "moved" / path.name), sample=0.25))[1] == kept


UNBROKEN = {
    "lines": lambda sentences: "\n".join(sentences),
    "one line": lambda sentences: " ".join(sentences),
    "capitals": lambda sentences: "\r\n".join(sentences).upper(),
    "three paragraphs": lambda sentences: "\n\n".join(" ".join(sentences[i::3]) for i in range(3)),
    "one record": lambda sentences: json.dumps({"text": " ".join(sentences)}),
}


@pytest.mark.parametrize("layout", UNBROKEN.values(), ids=UNBROKEN)
def test_text_without_short_passages_is_sampled_near_its_share(tmp_path, layout):
    path = write(tmp_path, layout([f"we saw {n} old barns today." for n in range(2000)]))

    def kept(batch_bytes=None, **settings):
        return set(map(tuple, gather(source_of(path, **settings), (), batch_bytes)[0]))

    whole, half = kept(), kept(sample=0.5)
    assert len(whole) == 2000
    assert kept(sample=0.1) < half < whole
    for seed in range(3):
        assert 920 < len(kept(sample=0.5, seed=seed)) < 1080
    assert 920 < len(kept(5000, sample=0.5)) < 1080
