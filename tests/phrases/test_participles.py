import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.phrases import participles
from tests import naive
from tests.corpus.samples import sentences_in


@pytest.mark.parametrize(
    ("text", "adjectives"),
    [
        ("total/JJ estimated/VVN population/NN", "total estimated"),
        ("the/DT Growing/VBG urban/JJ poor/NN", "growing urban"),
        ("of/IN newly/RB painted/VBN broken/VBN doors/NNS", "painted broken"),
        ("a/DT cold/JJ ,/, driving/VBG rain/NN", "cold driving"),
        ("the/AT0 estimated/VVN-AJ0 cost/NN1", "estimated"),
        ("the/DET estimated/VERB cost/NOUN", "estimated"),
        ("she/PRP has/VBZ already/RB estimated/VBN costs/NNS", ""),
        ("by/IN raising/VBG taxes/NNS", ""),
        ("she/PRP is/VBZ busy/JJ making/VBG plans/NNS", "busy"),
        ("the/DT cost/NN estimated/VBN last/JJ year/NN", "last"),
        ("the/DT wounded/VBN slept/VBD", ""),
    ],
)
def test_a_participle_before_a_noun(tmp_path, text, adjectives):
    tokens = [token.split("/") for token in text.split()]
    rows = "".join(f"{w}\t{tag}\t{w[:-2] if tag[0] == 'V' else w}\n" for w, tag in tokens)
    (sentence,) = sentences_in(tmp_path, rows, participles=True, columns="word tag lemma")
    assert " ".join(lemma for _, lemma, pos in sentence if pos == "adj") == adjectives
    (sentence,) = sentences_in(tmp_path, rows, columns="word tag lemma")
    assert [pos == "verb" for _, _, pos in sentence] == [tag[0] == "V" for _, tag in tokens]


def test_the_noun_must_be_in_the_same_sentence(tmp_path):
    rows = "the\tDT\tthe\nwounded\tVBN\twound\n\nmen\tNNS\tman\n"
    assert sentences_in(tmp_path, rows, participles=True)[0][1] == ("wounded", "wound", "verb")


ROLES = "xnardpleg"


@given(st.lists(st.text(ROLES + "neg", min_size=1, max_size=9), min_size=1, max_size=30))
def test_the_kernel_matches_its_twin(sentences):
    tokens = np.array([ROLES.index(role) for role in "".join(sentences)], np.int32)
    offsets = np.cumsum([0, *map(len, sentences)])
    candidates = np.flatnonzero(tokens >= ROLES.index("e"))
    roles = np.arange(len(ROLES), dtype=np.int8)
    found = participles._prenominal(tokens, offsets, roles, candidates)
    pairs = zip(offsets, sentences, strict=False)
    assert found.tolist() == [start + at for start, s in pairs for at in naive.prenominal(s)]
