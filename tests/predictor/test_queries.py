import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark.base.errors import InputError
from aanspark.cli import main
from aanspark.predictor.advice.answers import answer as best
from aanspark.predictor.model import FILE, Predictor
from aanspark.study.folder import StudyFolder
from tests.predictor.planted import ORDER

words = st.sampled_from(ORDER) | st.text(max_size=8)


@pytest.fixture
def command(study, capsys):
    def run(name, *arguments, status=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([name, str(study.root), *map(str, arguments)])
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


@given(words, words, words)
def test_the_two_orders_of_any_words_sum_to_one(predictor, x, y, noun):
    one, other, same = predictor.probabilities([x, y, x], [y, x, x], [noun] * 3)
    assert 0 < one < 1
    assert one + other == pytest.approx(1, abs=1e-12)
    assert same == 0.5


def test_unseen_pairs_and_degree(predictor):
    firsts, seconds = ["lovely", "best", "big"], ["blue", "big", "good"]
    assert predictor.probabilities(firsts, seconds, ["car"] * 3).min() > 0.7
    assert "Neither order" in best(predictor, "blue lovely car").pairs[0].evidence[0]


def test_case_and_plurals_make_no_difference(predictor):
    plain = predictor.probabilities(["big"] * 2, ["red"] * 2, ["box", "child"])
    typed = predictor.probabilities(["BIG", " Big"], ["Red"] * 2, ["Boxes", "children"])
    assert plain.tolist() == typed.tolist()
    assert plain[0] != plain[1]


def test_unknown_adjectives_are_named_once(predictor):
    assert predictor.unknown_adjectives(["Big", "<b>big</b>", "red", "<b>big</b>"]) == [
        "<b>big</b>"
    ]


def test_any_number_of_adjectives(predictor):
    assert best(predictor, "The wooden, red, Lovely car.").phrase == "The Lovely red wooden car"
    assert best(predictor, ["red", "big", "big", "car"]).phrase == "big big red car"
    assert best(predictor, "red car").probability == 1
    answer = best(predictor, [*ORDER, "zorby", "blick"])
    assert (answer.order_class, answer.unknown) == ("flexible", ["zorby", "blick"])
    with pytest.raises(InputError, match="at most 16"):
        best(predictor, [f"a{number}" for number in range(18)])


def test_the_evidence_gives_the_corpus_counts(study, predictor):
    rows = study.table("stacks").to_pylist()
    rows = [row for row in rows if (row["first"], row["second"]) == ("nice", "red")]
    with_noun = Counter(row["noun"] for row in rows for _ in range(row["count"]))
    [(noun, count)] = with_noun.most_common(1)
    said = best(predictor, ["red", "nice", noun]).pairs[0].evidence
    assert said[0].startswith(f"With “{noun}”, the corpus has this order {count} times")
    assert f"other nouns, the corpus has this order {with_noun.total() - count} times" in said[1]


def test_words_json_table_and_python_agree(command, predictor, tmp_path):
    answer = best(predictor, "wooden nice cars")
    assert json.loads(command("order", "wooden", "nice", "cars", "--json")) == asdict(answer)
    assert command("order", "wooden nice cars") == f"{answer}\n"
    given, out = tmp_path / "in.csv", tmp_path / "out.tsv"
    given.write_bytes(b"Title\r\nNote;Noun;First;Second\r\n=1+1;cars;Nice;wooden\r\n;;;\r\n;a;b;b")
    command("order", "--file", given, "--out", out)
    assert out.read_text().splitlines() == [
        "Note\tnoun\tfirst\tsecond\tprobability",
        f"'=1+1\tcars\tNice\twooden\t{answer.probability}",
        "\ta\tb\tb\t0.5",
    ]
    assert command("order", "--file", out) == out.read_text()
    rows = json.loads(command("order", "--file", given, "--json"))
    assert rows[0]["probability"] == answer.probability


@pytest.mark.parametrize("heading", ["Probability", "PROBABILITY", "probability_"])
def test_the_users_own_probabilities_are_kept(command, tmp_path, heading):
    given, out = tmp_path / "in.tsv", tmp_path / "out.tsv"
    given.write_text(f"first\tsecond\tnoun\t{heading}\nbig\tbig\tcar\t0.25\n")
    command("order", "--file", given, "--out", out)
    expected = f"first\tsecond\tnoun\t{heading}\tprobability\nbig\tbig\tcar\t0.25\t0.5\n"
    assert out.read_text() == command("order", "--file", out) == expected
    [row] = json.loads(command("order", "--file", given, "--json"))
    assert (row[heading], row["probability"]) == ("0.25", 0.5)


def test_a_table_destroys_nothing(command, study, tmp_path):
    given, out = tmp_path / "in.tsv", tmp_path / "out.tsv"
    given.write_text("first\tsecond\tnoun\tprobability\nbig\tbig\tcar\t0.25\n")
    assert "Rename that column" in command("order", "--file", given, status=2)
    given.write_text("first\tsecond\tnoun\tprobability\nbig\tbig\tcar\t\n")
    out.write_text("mine")
    assert "--force" in command("order", "--file", given, "--out", out, status=2)
    assert out.read_text() == "mine"
    for used in (given, study.root / "manifest.json"):
        assert "an input" in command("order", "--file", given, "--out", used, "--force", status=2)
    command("order", "--file", given, "--out", out, "--force")
    assert out.read_text().endswith("car\t0.5\n")


def test_a_table_with_no_rows(command, tmp_path):
    (file := tmp_path / "in.tsv").write_text("first\tsecond\tnoun\n")
    assert command("order", "--file", file) == "first\tsecond\tnoun\tprobability\n"


def test_refusals(command, tmp_path):
    (file := tmp_path / "in.tsv").write_text("first\tsecond\tnoun\nbig\t\tcar\n")
    assert "line 2: `second` is empty" in command("order", "--file", file, status=2)
    assert "either words" in command("order", status=2)
    assert "then a noun" in command("order", "car", status=2)
    assert "no such file" in command("check", tmp_path / "none.txt", status=2)
    for encoding in ("latin-1", "utf-16", "utf-16-le"):
        file.write_bytes("A big café.".encode(encoding))
        assert "not UTF-8" in command("check", file, status=2)


def test_a_damaged_predictor(study, tmp_path):
    copy = shutil.copytree(str(study.root), tmp_path / "study")
    (copy / FILE).write_bytes((copy / FILE).read_bytes()[:5000])
    with pytest.raises(InputError, match="--redo ordering"):
        Predictor.load(StudyFolder.open(copy))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_check_lists_wrong_orders_by_line(command, tmp_path, end):
    lines = ["\ufeffShe had a lovely wooden box.", "", "We met at a café. He sold", "a wooden"]
    lines += ["small boat. It is big", "", "Red cars are here."]
    (file := tmp_path / "prose.txt").write_bytes(end.join(lines).encode())
    [found] = json.loads(command("check", file, "--below", 0.3, "--json"))
    assert (found["line"], found["suggestion"]) == (4, "a small wooden boat")
    printed = command("check", file, "--below", 0.3)
    assert printed.startswith(f"{file}:4:1: a wooden small boat -> a small wooden boat (0.")
    file.write_text("")
    assert command("check", file) == ""


def test_order_imports_nothing_slow(study):
    program = (
        "import sys\nfrom aanspark.cli import app\n"
        "app(['order', sys.argv[1], 'red', 'big', 'car'], standalone_mode=False)\n"
        "assert not {'numba', 'pandas', 'pyspark', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, str(study.root)], check=True)
