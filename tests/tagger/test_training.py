import pytest

from aanspark.corpus.tagger.training.examples import compound_tag
from aanspark.language.loading import load_language
from benchmarks.tagger import accuracy
from benchmarks.treebank import read_treebank

ROWS = """1-2 It's _ _ _ _
1 It it PRON PRP _
2 's be AUX VBZ _
3 a a DET DT _
4 low low ADJ JJ SpaceAfter=No
5 - - PUNCT HYPH SpaceAfter=No
6 cost cost NOUN NN _
6.1 unsaid _ _ _ _
7 red red ADJ JJ _
8 café café NOUN NN SpaceAfter=No
9 . . PUNCT . _"""


@pytest.fixture
def treebank(tmp_path):
    rows = [row.split() for row in ROWS.splitlines()]
    lines = ["\t".join([*row[:5], "_", "_", "_", "_", row[5]]) for row in rows]
    path = tmp_path / "small.conllu"
    path.write_text("# a comment\n" + "\n".join(lines) + "\n\n", encoding="utf-8")
    return list(read_treebank(path))


def test_treebank_tags_reach_our_tokens(treebank):
    assert [sentence.text.decode() for sentence in treebank] == ["It's a low-cost red café."]


@pytest.mark.parametrize(
    ("first", "tags", "before", "after", "expected"),
    [
        ("well", "RB : VBN", "DT", "NN", "JJ"),
        ("vice", "NN : NN", "DT", "VBD", "NN"),
        ("re", "VBD : VBD", "PRP", "DT", "VBD"),
        ("brothers", "NNS : IN : NN", "PRP$", ".", "NNS"),
        ("rolls", "NNP : NNP", "DT", "NN", "NNP"),
        ("twenty", "CD : CD", "IN", "NNS", "CD"),
    ],
)
def test_compound_tags(first, tags, before, after, expected):
    assert (
        compound_tag(
            load_language().raw_text.training.compounds, first, tags.split(), before, after
        )
        == expected
    )


def test_accuracy_counts_phrases_not_compounds(treebank):
    words = "red:adj café:noun old:adj town:noun hall:noun big:adj dog:noun"
    tagging = [tuple(word.split(":")) for word in words.split()]
    assert accuracy([tagging], treebank) == pytest.approx((50, 100, 200 / 3))
