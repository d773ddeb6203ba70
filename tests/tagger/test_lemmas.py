import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.corpus.tagger import Tagger
from aanspark.corpus.tagger.forms import JoinedStrings
from aanspark.corpus.tagger.lemmas import lemmatise
from aanspark.corpus.tagger.training.lemmas import Lemmas, build_endings


def lemmas(words, tag, endings, edits):
    keys = JoinedStrings.split("".join(f"{word}\n" for word in words).encode())
    tags = np.full(len(words), Tagger.load().model.card.tags.names.index(tag), np.uint8)
    data, offsets = lemmatise(*keys, np.arange(len(words), dtype=np.int32), tags, endings, edits)
    return [data[a:b].tobytes().decode() for a, b in itertools.pairwise(offsets)]


@pytest.mark.parametrize(
    ("tag", "pairs"),
    [
        ("JJR", "older:old better:good worse:bad bigger:big larger:large happier:happy"),
        ("JJR", "cleverer:clever glorpier:glorpy smaller:small freer:free"),
        ("JJS", "oldest:old best:good hottest:hot simplest:simple blorpiest:blorpy"),
        ("JJR", "clever:clever bitter:bitter proper:proper other:other upper:upper"),
        ("JJS", "modest:modest honest:honest earnest:earnest"),
        ("JJ", "clever:clever modest:modest interesting:interesting united:united"),
        ("NNS", "children:child women:woman mice:mouse analyses:analysis criteria:criterion"),
        ("NNS", "cities:city boxes:box houses:house viruses:virus movies:movie wolves:wolf"),
        ("NNS", "species:species series:series data:data people:people physics:physics"),
        ("NNS", "politics:politics economics:economics topics:topic critics:critic"),
        ("NNS", "glorps:glorp snarfities:snarfity glorpches:glorpch cafés:café"),
        ("NNS", "great-grandchildren:great-grandchild spacewomen:spacewoman"),
        ("NNS", "years:year days:day things:thing eyes:eye lives:life uses:use s:s"),
        ("NN", "bus:bus news:news building:building"),
        ("VBD", "went:go was:be stopped:stop hoped:hope co-wrote:co-write glorpified:glorpify"),
        ("VBD", "found:find saw:see left:leave fell:fall put:put needed:need used:use"),
        ("VBG", "being:be lying:lie singing:sing making:make glorpizing:glorpize"),
        ("VBZ", "has:have is:be goes:go tries:try glorps:glorp"),
        ("NNP", "wales:wales"),
    ],
)
def test_shipped_lemmas(tag, pairs):
    model = Tagger.load().model
    forms, expected = zip(*(pair.split(":") for pair in pairs.split()), strict=True)
    assert lemmas(forms, tag, model.endings, model.edits) == list(expected)


words = st.text("aséè-", min_size=1, max_size=5)


@given(st.dictionaries(words, words), st.integers(1, 9))
def test_endings_give_back_every_lemma_they_were_built_from(pairs, head_bytes):
    pairs["cats"] = "cat"
    assert lemmas(pairs, "NNS", *build_endings({2: Lemmas(pairs, {*pairs}, head_bytes)})) == list(
        pairs.values()
    )
