"""Other people's files, with the counts that their notes state."""

import pytest

from aanspark.errors import InputError
from tests.corpus.samples import gather, source_of

STTS = {"noun": ["NN"], "propn": ["NE"], "adj": ["ADJ*"], "verb": ["V*"], "adv": ["ADV"]}
SUSANNE = {"noun": ["NN*"], "propn": ["NP*"], "adj": ["JJ*"], "verb": ["V*"], "adv": ["RR*"]}


@pytest.mark.parametrize(
    ("name", "reading", "sentences", "tokens"),
    [
        ("pukwac-latin1-header.vert", {"encoding": "latin-1"}, 2997, 78446),
        ("pukwac-utf8.vert.gz", {}, 340, 9239),
        ("pukwac-small.xml", {}, 29, 533),
        ("dewac-word-pos-lemma.vert", {"encoding": "latin-1", "tags": STTS}, 818, 12946),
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


@pytest.mark.parametrize("name", ["dewac-word-pos-lemma.vert", "noske-susanne.vert"])
def test_unknown_tagsets_are_refused(reference_data, name):
    with pytest.raises(InputError, match="unknown tagset"):
        source_of(reference_data / "formats" / name, encoding="latin-1")
