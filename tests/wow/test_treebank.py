import gzip

import pytest

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.wow.treebank import read_treebank

RAIN = "(S (NP-SBJ (PRP It)) (VP (VBD rained)))"
SPREAD = "( (S (NP-SBJ (PRP It))\n     (VP (VBD rained))))\n"


@pytest.fixture
def read(tmp_path):
    def read(data, name="trees.mrg"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_treebank(Location.of(tmp_path / name))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"( {RAIN} )\n({RAIN})",
        f"{RAIN}\n{RAIN}\n",
        f"(ROOT {RAIN}) (TOP {RAIN})",
        f"(ROOT\n  {RAIN})\n" * 2,
        f"(\n{RAIN}\n)\n" * 2,
        "(S (NP-SBJ (PRP It))\n   (VP (VBD rained)))\n" * 2,
        "( (S\n(NP-SBJ (PRP It) )\n(VP (VBD\nrained) )))\n" * 2,
        "\ufeff" + (SPREAD + "\n").replace("\n", "\r\n") * 2,
        SPREAD.replace("\n", "\r") * 2,
        SPREAD.replace("     ", "\u00a0 \u00a0") * 2,
        "*x* Copyright (C) 1990 *x*\n\n" + SPREAD + "# the second\n" + SPREAD,
        "( (CODE <TURN>))\n( (S (-NONE- ***)))\n" + SPREAD.replace("(VP", "(X (CODE a)) (VP") * 2,
        f"( ( {RAIN}))\n(\n  ( {RAIN}))",
    ],
)
def test_every_layout_gives_the_same_trees(read, text):
    treebank = read(text)
    assert [sentence.brackets for sentence in treebank.sentences] == [f"(TOP {RAIN})"] * 2
    assert treebank.malformed == []


def test_odd_words_and_roots_are_kept(read):
    trees = ["(NP (CD 5\u00a0000) (-LRB- [))", "(FW P.S.)", "(NP (NN a)) (. .)"]
    treebank = read("".join(f"( {tree} )\n" for tree in trees))
    assert [each.brackets for each in treebank.sentences] == [f"(TOP {tree})" for tree in trees]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("( (S (NP (PRP It))\n   (VP (VBD fell)))", "lacks a closing bracket"),
        ("( (S (NP (PRP It))))\n   (VP (VBD fell))))", "a closing bracket too many"),
        ("( (S (NP-SBJ -NONE- *-1)\n   (VP (VB go))))", "'-NONE-' is not in a (TAG word) pair"),
        ("( (S (NP)\n   (VP (VB go))))", "(NP) is empty"),
        ("( (S ((DT a) (NN b))\n   (VP (VB go))))", "has no label"),
        ("S (NP (PRP It)))\n", "'S' is not in"),
        ("(" + "(S " * 2000 + "(VB go)" + ")" * 2001 + "\n", "nested more than 200 deep"),
    ],
)
def test_a_malformed_tree_is_named_and_its_neighbours_are_kept(read, bad, cause):
    treebank = read(SPREAD + bad + "\n" + SPREAD)
    assert [sentence.line for sentence in treebank.sentences] == [1, 5]
    (message,) = treebank.malformed
    assert "trees.mrg, line 3:" in message
    assert cause in message


def test_folders_are_read_in_order_without_hidden_files(read, tmp_path):
    (tmp_path / "02").mkdir()
    read(SPREAD, "02/b.mrg")
    read(gzip.compress(SPREAD.encode()), "01.mrg.gz")
    (tmp_path / ".DS_Store").write_bytes(b"\xff\x00")
    files = [sentence.file for sentence in read_treebank(Location.of(tmp_path)).sentences]
    assert files == [str(tmp_path / "01.mrg.gz"), str(tmp_path / "02/b.mrg")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "found no tree"),
        (b"Only prose.\n", "found no tree"),
        (SPREAD.encode() + b"( (NN caf\xe9))", "line 3: this is not UTF-8"),
    ],
)
def test_what_is_no_treebank_is_refused(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such file or folder"):
        read_treebank(Location.of(tmp_path / "absent"))
