"""Test what is particular to COCA, spaCy's tables, CoNLL-U Plus, Sketch Engine and the BNC."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.corpus import lines, tagsets
from aanspark.language.sentences import WORD_CLASSES
from tests.corpus.samples import EXPECTED, gather, sentences_in, source_of, vertical, write


def lemmas(sentences):
    return [" ".join(lemma for _, lemma, _ in sentence) for sentence in sentences]


def test_claws7_tags_as_coca_writes_them():
    classes = {"jj_nn1": "adj", "nn1@_vv0": "noun", "JJT": "adj", "np1%": "propn", "md": "other"}
    classes |= {"jj21": "other", "nn121": "other", "rr": "adv", "rp": "other", "vhz": "verb"}
    tagset = tagsets.built_in()["claws7"]
    assert {tag: WORD_CLASSES[tagset.word_class(tag)] for tag in classes} == classes
    assert all(map(tagset.knows, classes))


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(2, 5), min_size=1, max_size=3), min_size=2), st.data())
def test_a_change_of_id_ends_a_sentence_under_any_cut(tmp_path, monkeypatch, texts, data):
    rows = [
        f"{10 + text}\t{number}\t{place}\tbarns\tbarn\tnn2\n"
        for text, sizes in enumerate(texts)
        for number, size in enumerate(sizes, 9)
        for place in range(2 * size)
    ]
    source = source_of(write(tmp_path, "".join(rows)))
    monkeypatch.setattr(lines, "BLOCK_BYTES", data.draw(st.integers(10, 200)))
    whole = gather(source)
    assert lemmas(whole[0]) == [" ".join(["barn"] * 2 * n) for sizes in texts for n in sizes]
    assert gather(source, [data.draw(st.integers(0, source.file.size))], 50) == whole


def test_a_column_of_dashes_is_not_taken_for_tags(tmp_path):
    with pytest.raises(InputError, match="unknown tagset"):
        source_of(write(tmp_path, vertical("{w}\t{l}\t{t}c\t-")))


def test_cocas_markers_are_no_words(tmp_path):
    rows = ["@@71\t\t", "<h>\t<h>\tnull", "Big\tbig\tjj", "<p>\t\tnull", "Barns\tbarn\tnn2"]
    rows += ["lean\tlean\tvv0", "!\t\t!", "It\tit\tpph1", "@@72\t\tfo", "fell\tfall\tvvd"]
    for ids in ("", "71\t", "71\t{}\t"):
        text = "".join(f"{ids.format(n)}{row}\n" for n, row in enumerate(rows))
        assert lemmas(sentences_in(tmp_path, text)) == ["big", "barn lean !", "it", "fall"]


@pytest.mark.parametrize(
    "text",
    [
        ',text,lemma_,pos_,tag_\n0,old,old,ADJ,JJ\n1,"\n","\n",SPACE,_SP\n2,barns,barn,NOUN,NNS\n',
        '"doc_id"\t"token"\t"lemma"\t"pos"\n"1"\t"a"\t"old"\t"old"\t"ADJ"\n'
        '"2"\t"a"\t" "\t" "\t"SPACE"\n"3"\t"a"\t"barns"\t"barn"\t"NOUN"\n',
        "old\tJJ\told\n \t_SP\t \n\t_SP\t\nbarns\tNNS\tbarn\n",
        "# global.columns = ID LEMMA X:Y FORM XPOS\n1\told\t*\told\tJJ\n2\tbarn\t*\tbarns\tNNS\n",
        "".join(
            f"{row}\t_\t_\t_\t_\t_\n"
            for row in ("1\t \t \tSPACE\t_SP", "2\told\told\tADJ\tJJ", "3\tbarns\tbarn\tNOUN\tNNS")
        ),
    ],
)
def test_named_columns_and_tokens_of_white_space(tmp_path, text):
    assert sentences_in(tmp_path, text) == [[("old", "old", "adj"), ("barns", "barn", "noun")]]


def test_a_table_with_no_quoting_may_hold_quotation_marks(tmp_path):
    text = "doc_id\ttoken\tlemma\tpos\n" + vertical("d\t{w}\t{l}\t{t}", "universal", "", "")
    assert sentences_in(tmp_path, text) == EXPECTED


def test_a_possessive_is_a_noun_and_its_ending(tmp_path):
    text = "Boys’\tNNSZ\t__UNDEF__\n.\tSENT\t.\nAT&amp;T's\tNPZ\tAT&amp;T\nhat\tNN\that\n"
    assert sentences_in(tmp_path, text) == [
        [("Boys", "boys", "noun"), ("’", "'s", "other"), (".", ".", "other")],
        [("AT&T", "at&t", "propn"), ("'s", "'s", "other"), ("hat", "hat", "noun")],
    ]


@pytest.mark.parametrize("gap", ["<gap/>", '<unclear dur="3"/>', "<gap><desc>x</desc></gap>"])
def test_no_phrase_crosses_a_gap_in_the_bnc(tmp_path, gap):
    text = f'<bncDoc><s><w c5="AJ0">big</w>{gap}<w c5="NN1">barn</w></s></bncDoc>'
    assert lemmas(sentences_in(tmp_path, text)) == ["big", "barn"]


def test_a_row_without_its_word_is_malformed(tmp_path):
    rows = "sentence_id,token,lemma,tag\n1,old,old,JJ\n1,,null,NN\n1,barns,barn,NNS\n"
    with pytest.raises(InputError, match="line 3: the row has no word or no tag"):
        sentences_in(tmp_path, rows)
