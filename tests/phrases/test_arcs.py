"""Reading dependency arcs, and the phrases that they give."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import aanspark
from aanspark.base.errors import InputError
from aanspark.corpus import lines
from aanspark.corpus.inspecting import inspect_corpora
from aanspark.corpus.reading import read
from aanspark.phrases.matcher import Matcher
from aanspark.pipeline.planning import run_study
from aanspark.settings.loading import load_settings
from tests.corpora import InProcess, small_settings
from tests.corpus.samples import source_of, write

# A word is form/tag/head/relation.
PARSED = [
    "the/DT/5/det big/JJ/5/amod very/RB/4/advmod red/JJ/5/amod car/NN/0/root ././5/punct",
    "wild/JJ/2/amod animal/NN/3/compound parks/NN/0/root !/./3/punct old/JJ/6/amod one/NN/3/dep",
    "old/JJ/4/amod and/CC/3/cc new/JJ/1/conj barn/NN/0/root",
]
PAIRS = [
    [(word[0], words[int(word[2]) - 1][0] if word[2] != "0" else word[0]) for word in words]
    for words in ([word.split("/") for word in text.split()] for text in PARSED)
]
CONLLU = "{i}\t{w}\t{w}\t_\t{t}\t_\t{h}\t{r}\t_\t_"
PUKWAC = "{w}\t{w}\t{t}\t{i}\t{h}\t{r}"


def written(line, before="", after="\n", start="", sentences=PARSED):
    def rows(s, text):
        for i, (w, t, h, r) in enumerate((word.split("/") for word in text.split()), 1):
            zero = int(h) - 1 if h != "0" else i - 1
            yield line.format(s=s, i=i, w=w, t=t, h=h, r=r, i0=i - 1, h0=zero) + "\n"

    return start + "".join(before + "".join(rows(*s)) + after for s in enumerate(sentences, 1))


def heads(source, cuts=(), batch_bytes=None):
    """Each word with its head, and the malformed records."""
    found, malformed = [], []
    for start, end in pairwise([0, *cuts, None]):
        for batch in read(replace(source, batch_bytes=batch_bytes), start, end):
            text, malformed = batch.sentences, malformed + batch.malformed
            for at, forms in zip(text.offsets, text.column("form"), strict=False):
                steps = enumerate(text.arcs["head"][at : at + len(forms)])
                found.append([(forms[i], forms[i + step]) for i, step in steps])
    return found, malformed


FILES = {
    "conllu": written(CONLLU),
    "conllu with other lines": "\ufeff"
    + written(CONLLU + "\n{i}.1\tx\tx\t_\tNN\t_\t_\t_\t_\t_", "1-2\tx" + "\t_" * 8 + "\n"),
    "conllu plus": written(
        "{i}\t{r}\t{w}\t{h}\t{t}", start="# global.columns = ID DEPREL FORM HEAD XPOS\n"
    ),
    "conllu plus, the id later": written(
        "{w}\t{i}\t{t}\t{h}\t{r}", start="# global.columns = FORM ID XPOS HEAD DEPREL\n"
    ),
    "pukwac": written(PUKWAC, "<s>\n", "</s>\n"),
    "pukwac on Windows": written(PUKWAC, "<s>\n", "</s>\n").replace("\n", "\r\n"),
    "no sentence marks": written(PUKWAC, after=""),
    "another order": written("{w}\t{t}\t{r}\t{h}\t{w}\t{i}", "<s>\n", "</s>\n"),
    "udpipe": written(
        "{s},{i},{w},{t},{h}.0,{r}",
        after="",
        start="sentence_id,token_id,token,xpos,head_token_id,dep_rel\n",
    ),
    "spacy": written(
        "{s},{i0},{w},{t},{r},x,{h0}", after="", start="sent_id,i,text,tag_,dep_,head,head_i\n"
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_heads_are_read(tmp_path, monkeypatch, kind):
    source = source_of(write(tmp_path, FILES[kind]), arcs=True)
    assert heads(source) == (PAIRS, [])
    monkeypatch.setattr(lines, "BLOCK_BYTES", 40)
    assert heads(source, batch_bytes=1) == (PAIRS, [])
    if source.splittable:
        assert heads(source, range(1, source.file.size, 37)) == (PAIRS, [])
    assert next(read(source_of(write(tmp_path, FILES[kind])))).sentences.arcs is None


def test_heads_stay_right_when_tokens_and_sentences_come_and_go(tmp_path):
    spaced = ["old/JJ/3/amod _/_SP/1/dep barn/NN/0/root"]
    source = source_of(write(tmp_path, written(CONLLU, sentences=spaced)), arcs=True)
    assert heads(source)[0] == [[("old", "barn"), ("barn", "barn")]]
    owned = ["old/JJ/2/NMOD man's/NNZ/4/NMOD red/JJ/4/NMOD car/NN/0/ROOT here/RB/2/ADV"]
    file = write(tmp_path, written(PUKWAC, "<s>\n", "</s>\n", sentences=owned))
    ((*pairs,),) = heads(source_of(file, arcs=True, tagset="treetagger"))[0]
    assert [head for _, head in pairs] == ["man", "car", "man", "car", "car", "man"]
    file = write(tmp_path, written(CONLLU, sentences=PARSED * 20))
    sample = heads(source_of(file, arcs=True, sample=0.5))[0]
    assert 10 < len(sample) < 50
    assert all(sentence in PAIRS for sentence in sample)


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("\t6\tamod", "\t7\tamod", "a head outside it"),
        ("\t6\tamod", "\t-1\tamod", "no number, head or relation"),
        ("\t6\tamod", "\t_\t_", "no number, head or relation"),
        ("3\tparks", "2\tparks", "do not rise"),
    ],
)
def test_a_bad_head_is_malformed(tmp_path, right, wrong, reason):
    file = write(tmp_path, written(CONLLU).replace(right, wrong))
    with pytest.raises(InputError, match=f"line 8: .*{reason}"):
        heads(source_of(file, arcs=True))
    found, ((line, _),) = heads(source_of(file, arcs=True, skip_malformed=True))
    assert (found, line) == (PAIRS[::2], 8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (written(CONLLU.replace("{h}\t{r}", "_\t_")), "its column of heads holds '_'"),
        (written(CONLLU.replace("{h}", "0")), "its column of heads holds '0'"),
        (written(CONLLU.replace("{r}", "_")), "relations is empty"),
        (written(CONLLU.replace("{r}", "Atr"), sentences=PARSED * 3), "such as 'Atr'"),
        (written("{w}\t{t}\t{w}"), "there are no columns"),
        (written("{s},{w},{t}", after="", start="sentence_id,token,pos\n"), "lacks one of"),
        ("The old barn stood by the road.\n", "it is raw text"),
    ],
)
def test_a_file_without_arcs_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"reading.arcs is set, .*{cause}"):
        source_of(write(tmp_path, text), arcs=True)


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", PARSED[0], "an: red car; aan: big red car"),
        ("en", PARSED[1], "an: wild animal; an: old one"),
        ("en", PARSED[2], "an: new barn; coordinated: old new barn"),
        ("en", "red/JJ/3/amod fire/NN/3/compound truck/NN/0/root", "an: red truck"),
        ("en", "dark/JJ/2/amod blue/JJ/3/amod car/NN/0/root", "an: blue car"),
        ("en", "old/JJ/4/amod but/CC/3/cc good/JJ/1/conj car/NN/0/root", "an: good car"),
        (
            "en",
            "old/JJ/4/NMOD ,/,/0/P red/JJ/4/NMOD car/NN/0/ROOT",
            "an: red car; coordinated: old red car",
        ),
        (
            "en",
            "old/JJ/4/NMOD or/CC/1/CC new/JJ/1/COORD car/NN/0/ROOT",
            "an: new car; coordinated: old new car",
        ),
        ("en", "is/VB/0/root sure/JJ/1/xcomp people/NN/4/nsubj go/VB/2/ccomp", ""),
        ("it", "case/NN/0/root di/IN/3/case legno/NN/1/nmod rosse/JJ/1/amod", "na: case rosse"),
        ("it", "beni/NN/0/root rari/JJ/1/amod presenti/JJ/1/acl", "na: beni rari"),
        (
            "de",
            "alte/JJ/4/nk und/CC/1/cd neue/JJ/2/cj tür/NN/0/ROOT",
            "an: neue tür; coordinated: alte neue tür",
        ),
    ],
)
def test_phrases(tmp_path, code, text, expected):
    file = write(tmp_path, written(CONLLU, sentences=[text]))
    source = source_of(file, arcs=True, language=code)
    patterns = load_settings(None, {"reading.language": code}).counted_patterns
    text, found = next(read(source)).sentences, []
    matcher = Matcher(text, source.language, [pattern.rule for pattern in patterns.values()])
    for name, pattern in patterns.items():
        for places in np.sort([*matcher.find(pattern.rule).slots.values()], axis=0).T:
            found.append(f"{name}: {' '.join(text.column('lemma')[0][at] for at in places)}")
    assert "; ".join(found) == expected


def test_a_study_finds_and_shows_a_phrase_with_a_gap(tmp_path):
    file = write(tmp_path, written(CONLLU), "a.conllu")
    settings = small_settings(file, reading__arcs=True)
    assert "  first ANs: red car, wild animal, old one, new barn" in inspect_corpora(
        settings, 1, False
    )
    study = run_study(settings, tmp_path / "out", until="frequencies", cluster=InProcess())
    (example,) = aanspark.open_study(tmp_path / "out").examples("big red car")
    assert example.text[example.start : example.end] == "big very red car"
    assert len(study.table("aan")) == 1
    study = run_study(
        small_settings(file), tmp_path / "out", until="frequencies", cluster=InProcess()
    )
    assert len(study.table("aan")) == 0
