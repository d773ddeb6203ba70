"""Files written by other people's tools give the counts that their notes state."""

import pytest

from aanspark.base.errors import InputError
from tests.corpus.samples import gather, source_of

SUSANNE = {"noun": ["NN*"], "propn": ["NP*"], "adj": ["JJ*"], "verb": ["V*"], "adv": ["RR*"]}


@pytest.mark.parametrize(
    ("name", "reading", "sentences", "tokens"),
    [
        ("pukwac-latin1-header.vert", {"encoding": "latin-1"}, 2997, 78446),
        ("pukwac-utf8.vert.gz", {}, 340, 9239),
        ("pukwac-small.xml", {}, 29, 533),
        ("dewac-word-pos-lemma.vert", {"encoding": "latin-1"}, 818, 12946),
        ("treetagger-raw.txt", {}, 17, 617),
        ("sketchengine-lempos.vert", {}, 3, 24),  # Its heading, outside any <s>, is the third.
        ("noske-susanne.vert", {"tags": SUSANNE}, None, 28343),
        ("gum-vertical-GUM_voyage_athens.xml", {}, 41, 1021),
        ("conllu-GUM_voyage_athens.conllu", {}, 41, 1021),
    ],
)
def test_counts(reference_data, name, reading, sentences, tokens):
    source = source_of(reference_data / "formats" / name, **reading)
    whole = gather(source)
    assert sum(map(len, whole[0])) == tokens
    assert sentences in (None, len(whole[0]))
    assert ("adj" in {pos for s in whole[0] for _, _, pos in s}) == ("lempos" not in name)
    if source.splittable:
        assert gather(source, range(0, source.file.size, source.file.size // 7)) == whole


def test_an_unknown_tagset_is_refused(reference_data):
    with pytest.raises(InputError, match="unknown tagset"):
        source_of(reference_data / "formats" / "noske-susanne.vert")


@pytest.mark.parametrize("name", ["pukwac-latin1-header.vert", "conllu-GUM_voyage_athens.conllu"])
def test_arcs_change_no_sentence(reference_data, name):
    file, encoding = reference_data / "formats" / name, "latin-1" if "latin1" in name else "utf-8"
    source = source_of(file, encoding=encoding, arcs=True)
    cuts = range(0, source.file.size, source.file.size // 7)
    assert gather(source, cuts) == gather(source_of(file, encoding=encoding))
