"""Tagged corpora, German and exported text as people have them, each with its right answer.

The cases in `fixtures/tagged_cases` have the form that `test_cases.py` describes.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.base.kernels.intrinsics import PADDING
from aanspark.corpus import lines
from aanspark.corpus.formats import marks, scanning
from aanspark.corpus.reading import read
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from tests.corpora import InProcess
from tests.corpus.samples import EXPECTED, gather, sentences_in, source_of, vertical, write

FOLDER = Path(__file__).parent.parent / "fixtures/tagged_cases"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(tmp_path, case):
    _, language = case.get("args", ["--language", "en"])
    changes = {"reading.language": language, "corpora": [{"path": str(FOLDER / case["file"])}]}
    settings = load_settings(None, changes)
    study = run_study(settings, tmp_path / "study", until="frequencies", cluster=InProcess())
    counts = Counter()
    for row in study.table("an").to_pylist():
        counts[f"{row['adjective']} {row['noun']}"] += row["count"]
    assert dict(counts) == case["an"]
    sentences = sum(study.table("sources")["sentences"].to_pylist())
    assert sentences == case.get("sentences", sentences)
    assert not set(study.table("words")["lemma"].to_pylist()) & set(case.get("not_words", []))


def shown(sentences, column=0):
    return " | ".join(" ".join(token[column] for token in sentence) for sentence in sentences)


OLD_SPELLING = """
Ye the the DT ye|olde old old JJ old|shoppes shops shop NNS shopp|were were be VBD wer|
fulle full full JJ full|of of of IN of|houses houses house NNS hous|and and and CC and|
men men man NNS men|. . . SENT ."""


def old_spelling(*columns):
    """Return a vertical of these columns: the word, its normal form, lemma, tag and stem."""
    rows = (dict(zip("wnlts", row.split(), strict=True)) for row in OLD_SPELLING.split("|"))
    return "".join("\t".join(row[column] for column in columns) + "\n" for row in rows)


@pytest.mark.parametrize("columns", ["wnlt", "wlnt", "wtnl", "wtln", "wwntl"])
def test_normalised_forms_are_not_taken_for_lemmas(tmp_path, columns):
    lemmas = shown(sentences_in(tmp_path, old_spelling(*columns), "a.vert"), 1)
    assert lemmas == "the old shop be full of house and man ."


def test_ambiguous_columns_are_refused_with_the_setting_that_reads_them(tmp_path):
    text = old_spelling(*"wslt") + "house\thous\thouse\tNN\n"
    with pytest.raises(InputError, match=r"columns 2 and 3 .* reading\.columns=word,-,lemma,tag"):
        sentences_in(tmp_path, text, "a.vert")
    expected = sentences_in(tmp_path, old_spelling(*"wlt") + "house\thouse\tNN\n", "a.vert")
    assert sentences_in(tmp_path, text, "a.vert", columns="word,-,lemma,tag") == expected
    for names in (
        "word\tstem\tlemma\tpos",
        "<!-- #vrt positional-attributes: word s lemma pos -->",
    ):
        assert sentences_in(tmp_path, f"{names}\n{text}", "a.vert") == expected


def test_two_columns_of_the_same_lemmas_are_not_ambiguous(tmp_path):
    assert sentences_in(tmp_path, vertical("{w}\t{t}\t{l}\t{l}-x\t{lc}")) == EXPECTED


PLACEHOLDERS = "unknown UNKNOWN <unk> [UNK] -- ? NULL None NA"


@pytest.mark.parametrize(
    ("form", "written", "lemma"),
    [
        *(("Router", written, "router") for written in PLACEHOLDERS.split()),
        ("name", "NA", "name"),
        ("unknowns", "unknown", "unknown"),
        ("Nullen", "Null", "null"),
        ("–", "--", "--"),
    ],
)
def test_a_placeholder_is_no_lemma(tmp_path, form, written, lemma):
    text = f"the\tDT\tthe\nbig\tJJ\tbig\n{form}\tNN\t{written}\nfell\tVBD\tfall\n"
    assert shown(sentences_in(tmp_path, text, "a.vert"), 1) == f"the big {lemma} fall"


COLD, PEOPLE = "so\tRB\tso\ncold\tJJ\tcold\n", "people\tNNS\tpeople\nleft\tVBD\tleave\n"


@pytest.mark.parametrize("name", ["u", "U", "sp", "speech", "turn", "utterance", "item", "div"])
@pytest.mark.parametrize("template", ["<{0}>\n{1}</{0}>\n", "<{0} who='a > b'>\n{1}"])
def test_no_phrase_crosses_two_turns(tmp_path, name, template):
    text = template.format(name, COLD) + template.format(name, PEOPLE)
    source = source_of(write(tmp_path, text, "a.vrt"))
    for cuts in ([], [len(text) // 2]):
        assert shown(gather(source, cuts)[0]) == "so cold | people left"


def test_a_speaker_ends_an_open_sentence_and_underlining_does_not(tmp_path):
    text = f'<s>\n{COLD}<u who="B">\n{PEOPLE}</s>\n<s>\n<u>\n{COLD}</u>\n{PEOPLE}</s>\n'
    assert shown(sentences_in(tmp_path, text)) == "so cold | people left | so cold people left"


@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("title", ["a > b", "->", "<s> and <p>", "Ann's > Bob's", 'a "b" > c'])
def test_an_attribute_may_hold_markup(tmp_path, quote, title):
    tag = f"<text title={quote}{title}{quote} year={quote}1900{quote}>"
    assert list(marks.elements(tag)) == [("text", {"title": title, "year": "1900"})]
    [batch] = read(source_of(write(tmp_path, f"{tag}\n{COLD}\n{PEOPLE}</text>\n", "a.vrt")))
    assert [field["value"] for field in batch.documents.fields[-1].as_py()] == [title, "1900"]
    assert len(batch.sentences) == 2


@given(
    st.sampled_from(["s", "text", "p", "u", "g"]),
    st.lists(st.tuples(st.sampled_from("\"'"), st.lists(st.sampled_from(["<s>", ">", "a", " "])))),
)
def test_the_scanner_goes_by_a_tag_and_not_by_its_values(name, values):
    attributes = "".join(f" a={quote}{''.join(parts)}{quote}" for quote, parts in values)
    data = np.frombuffer(f"<{name}{attributes}>\n".encode() + PADDING, "u1")
    kinds = {"s": scanning.OPEN, "text": scanning.CLOSE, "p": scanning.BREAK, "g": scanning.IGNORED}
    kinds["u"] = scanning.CLOSE if values else scanning.BREAK
    assert scanning.scan_lines(data, False, 3, 3, 0)[0].tolist() == [kinds[name]]


def german(tokens):
    """Return CoNLL-U for tokens such as `form/UPOS/head/relation`. A final `+` glues the next."""
    rows = []
    for number, token in enumerate(tokens.split(), 1):
        form, tag, head, relation = [*token.rstrip("+").split("/"), "0", "dep"][:4]
        misc = "SpaceAfter=No" if token.endswith("+") else "_"
        rows.append(f"{number}\t{form}\t{form}\t{tag}\t_\t_\t{head}\t{relation}\t_\t{misc}\n")
    return "".join(rows) + "\n"


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("Yoga/NOUN/3/compound -/PUNCT Kurs/NOUN", "Yoga-Kurs"),
        ("Formel/NOUN+ -/PUNCT+ 1/NUM+ -/PUNCT+ Rennen/NOUN", "Formel-1-Rennen"),
        ("Tür/NOUN+ -/PUNCT+ zu/ADP+ -/PUNCT+ Tür/NOUN", "Tür-zu-Tür"),
        ("deutsch/ADJ+ -/PUNCT+ polnische/ADJ Grenze/NOUN", "deutsch-polnische Grenze"),
        ("altes/ADJ Haus/NOUN -/PUNCT Kinder/NOUN", "altes Haus - Kinder"),
        ("Ein/NOUN/4/compound+ -/PUNCT und/CCONJ Ausgang/NOUN", "Ein - und Ausgang"),
        ("Autobauer/NOUN und/CCONJ -/PUNCT+ händler/NOUN", "Autobauer und - händler"),
        ("-/PUNCT+ Haus/NOUN+ -/PUNCT+", "- Haus -"),
    ],
)
def test_a_split_compound_is_one_word_and_a_dash_is_not(tmp_path, tokens, expected):
    sentences = sentences_in(tmp_path, german(tokens) * 2, "a.conllu", language="de")
    assert shown(sentences) == f"{expected} | {expected}"


def test_a_joined_compound_keeps_its_arcs(tmp_path):
    tokens = (
        "neue/ADJ/4/amod Spa/NOUN/4/compound -/PUNCT/2/punct Hotels/NOUN/5/nsubj öffnen/VERB/0/root"
        " in/ADP/7/case Bad/PROPN/5/obl+ -/PUNCT/9/punct+ Ems/PROPN/7/flat"
    )
    path = write(tmp_path, german(tokens), "a.conllu")
    [batch] = read(source_of(path, language="de", arcs=True))
    assert batch.sentences.column("lemma") == [["neue", "spa-hotels", "öffnen", "in", "bad-ems"]]
    assert batch.sentences.arcs["head"].tolist() == [1, 1, 0, 1, -2]


def test_a_vertical_joins_a_compound_by_its_glue_wherever_a_block_ends(tmp_path, monkeypatch):
    hyphen = "-\t$(\t-\n"
    text = (
        f"<s>\nneue\tADJA\tneu\nSpa\tNN\tSpa\n<g/>\n{hyphen}<g/>\nHotels\tNN\tHotel\n{hyphen}"
        "Gäste\tNN\tGast\n<g/>\n.\t$.\t.\n</s>\n"
    )
    source = source_of(write(tmp_path, text, "a.vert"), language="de")
    whole = gather(source)
    assert shown(whole[0], 1) == "neu spa-hotel - gast ."

    def line_by_line(*_):
        position = 0
        for line in text.encode().splitlines(keepends=True):
            yield lines.LineBlock(line, position)
            position += len(line)

    monkeypatch.setattr(lines, "blocks", line_by_line)
    assert gather(source, batch_bytes=1) == whole
