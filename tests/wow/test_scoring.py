import re

import pytest

from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.wow.scoring import Status, as_object, score, score_files, score_parse, summary
from aanspark.wow.trees import parse_tree

GOLD = "(TOP (S (NP-SBJ (DT A) (NN kite)) (VP (VBD flew) (NP (-NONE- *)) (PRT (RP up))) (. .)))"


@pytest.mark.parametrize(
    ("test", "matched", "found", "crossing"),
    [
        ("(TOP (S (NP (DT A) (NN kite)) (VP (VBD flew) (ADVP (RB up)) (. .))))", 4, 4, 0),
        ("( (S (NP (NP (DT A) (NN kite))) (VBD flew) (RP up)))", 2, 4, 0),
        ("(TOP (S (DT A) (VP (NN kite) (VBD flew)) (RP up) (X (. .))))", 1, 2, 1),
    ],
)
def test_bracket_counts(test, matched, found, crossing):
    result = score(parse_tree(GOLD), parse_tree(test))
    assert (result.length, result.gold) == (5, 4)
    assert (result.matched, result.test, result.crossing) == (matched, found, crossing)


def test_a_parse_counts_whatever_it_makes_of_marker_and_punctuation():
    gold = parse_tree(GOLD.replace("(PRT", "(WOW Wow!) (PRT"))
    parse = parse_tree(
        "(TOP (S (NP (DT A) (: kite)) (VP (VBD flew) (NP (NNP Wow!)) (PRT (RP up) (NN .)))))"
    )
    assert score(gold, parse).status == Status.ERROR
    result = score_parse(gold, parse, "WOW")
    assert (result.length, result.matched, result.gold, result.test) == (5, 4, 4, 4)
    assert summary([result])["f1"] == 100


@pytest.fixture
def statuses(tmp_path):
    def statuses(gold, test):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "test").write_text(test)
        scores = score_files(Location.of(tmp_path / "gold"), Location.of(tmp_path / "test"))
        return [each.status for each in scores]

    return statuses


def test_sentences_that_do_not_count_keep_the_rest_aligned(statuses, capsys):
    lines = [GOLD, "", "(())", GOLD.replace("kite", "kit"), GOLD[:-1], GOLD, ""]
    assert statuses(f"{GOLD}\n" * 7, "\n".join(lines) + "\n") == [0, 2, 2, 1, 1, 0, 2]
    assert "line 4: not scored: 'kite' in the gold tree, 'kit'" in capsys.readouterr().err


def test_layout_does_not_matter(statuses):
    assert statuses((GOLD.replace(" (VP", "\n  (VP") + "\n\n") * 2, f"{GOLD}\n" * 2) == [0, 0]


@pytest.mark.parametrize(
    ("test", "message"),
    [(f"{GOLD}\n", "has 2 trees, but .* has 1"), ("(S (NN x))\n" * 2, "no tree could be scored")],
)
def test_files_that_do_not_correspond_are_refused(statuses, test, message):
    with pytest.raises(InputError, match=message):
        statuses(f"{GOLD}\n" * 2, test)


def test_every_sentence_and_total_agrees_with_evalb(reference_data):
    folder = Location.of(reference_data / "treebanks" / "evalb")
    table, totals = (folder / "expected.txt").read_bytes().decode().split("=== Summary ===")
    rows = [row.split() for row in table.splitlines() if len(row.split()) == 12]
    expected = [[int(row[i]) for i in (1, 2, 5, 6, 7, 8, 9, 10)] for row in rows[1:]]
    figures = as_object(score_files(folder / "gold.txt", folder / "test.txt"), by_sentence=True)
    assert len(expected) == 300
    assert [list(row.values())[:8] for row in figures.pop("by_sentence")] == expected
    short = figures.pop("up_to_40_words")
    assert [round(value, 2) for value in [*figures.values(), *short.values()]] == [
        float(value) for value in re.findall(r"= +([\d.]+)", totals)
    ]
