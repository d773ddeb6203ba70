import csv
import shutil
from collections import Counter, defaultdict
from itertools import permutations
from statistics import mean, median

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aanspark import InputError, open_study
from aanspark.base.files.sheets import read_sheet
from aanspark.language.loading import language_file, load_language
from aanspark.replication.gold.standard import interval_alpha, median_split
from tests.api.studies import FORMULA, answer, command, run
from tests.gold.importing import add, stored
from tests.gold.synthetic import COLUMNS, synthetic_ratings, synthetic_rows, write_ratings

RATERS = ["synthetic-1", "synthetic-2", "synthetic-3"]


@pytest.fixture
def sheet(copy):
    command("gold", "export", copy, "--per-class", 30)
    return copy / "gold" / "pairs.csv"


def test_the_sample_is_seeded_balanced_and_blind(copy, sheet, tmp_path):
    rows = read_sheet(sheet, COLUMNS).rows
    kept = {r["item"]: r["order_class"] for r in open_study(copy).table("kept_aans").to_pylist()}
    assert Counter(kept[row.get("phrase")] for row in rows) == {"flexible": 90, "rigid": 90}
    assert len({row.get("id") for row in rows}) == 180
    assert "rigid" not in sheet.read_text() + (sheet.parent / "rate.html").read_text()
    cells = [cell for row in csv.reader(sheet.read_text().splitlines()) for cell in row]
    assert any(cell.startswith(f"'{FORMULA}") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
    for seed in (0, 1):
        command("gold", "export", copy, "--per-class", 30, "--seed", seed, "--out", tmp_path / "x")
        assert ((tmp_path / "x" / "pairs.csv").read_text() == sheet.read_text()) == (seed == 0)
        for name in ("pairs.csv", "rate.html"):
            (tmp_path / "x" / name).unlink()


def test_export_never_overwrites_a_filled_sheet(copy, sheet):
    write_ratings(sheet, synthetic_rows(sheet, "synthetic"))
    filled = sheet.read_bytes()
    with pytest.raises(InputError, match="may hold ratings"):
        command("gold", "export", copy, "--per-class", 30)
    assert sheet.read_bytes() == filled
    command("gold", "export", copy, "--per-class", 30, "--force")
    assert sheet.read_bytes() != filled
    command("gold", "export", copy, "--per-class", 30)  # The same files again.
    (sheet.parent / "rate.html").write_text("mine")
    with pytest.raises(InputError, match=r"rate\.html exists"):
        command("gold", "export", copy, "--per-class", 30)


def test_the_exported_files_name_no_folder_or_document(corpus, copy, sheet):
    for file in (sheet, sheet.parent / "rate.html"):
        text = file.read_text()
        for private in (copy.parent.name, corpus.parent.name, "a.conllu"):
            assert private not in text


def test_export_never_overwrites_the_studys_own_files(copy, sheet, tmp_path):
    filled = tmp_path / "pairs.csv"
    write_ratings(filled, synthetic_rows(sheet, "synthetic"))
    add(copy, filled)
    (archived,) = copy.glob("gold/files/*/pairs.csv")
    with pytest.raises(InputError, match="never replaced"):
        command("gold", "export", copy, "--out", archived.parent, "--force")
    assert archived.read_bytes() == filled.read_bytes()


def test_from_export_to_new_tables_and_through_a_rerun(corpus, copy, sheet, tmp_path):
    before = open_study(copy).table("approximation")
    figures = answer("gold", "import", copy, synthetic_ratings(sheet, tmp_path / "in", RATERS))

    ratings = defaultdict(list)
    for rater in RATERS:
        for _, phrase, _, rating in synthetic_rows(sheet, rater):
            ratings[phrase].append(rating)
    middle = median(map(sum, ratings.values()))
    gold = {phrase for phrase, values in ratings.items() if sum(values) > middle}
    study = open_study(copy)
    assert {row["item"] for row in study.table("kept_aans").to_pylist() if row["compared"]} == gold
    row = study.table("approximation").to_pylist()[0]
    assert row["flexible_items"] + row["rigid_items"] == len(gold) == figures["gold"]
    assert study.table("approximation") != before
    assert (figures["raters"], figures["ratings"], figures["alpha"] > 0.5) == (3, 540, True)
    for row in pq.read_table(copy / "gold" / "standard.parquet").to_pylist():
        phrase = f"{row['first']} {row['second']} {row['noun']}"
        assert row["mean_rating"] == pytest.approx(mean(ratings[phrase]))
    assert "3 raters gave 540 ratings" in (copy / "report.html").read_text()

    kept = {path: path.read_bytes() for path in (copy / "gold").rglob("*") if path.is_file()}
    assert (tmp_path / "in" / "synthetic-1.csv").read_bytes() in kept.values()
    assert run(corpus, copy, space__dimensions=4).facts("analysis")["ratings_used"]
    assert {path: path.read_bytes() for path in kept} == kept
    assert "has changed since the ratings" in (copy / "report.html").read_text()


def test_files_add_up_and_nothing_counts_twice(copy, sheet, tmp_path):
    folder = synthetic_ratings(sheet, tmp_path / "in", RATERS)
    first, twin = folder / "synthetic-1.csv", tmp_path / "synthetic-1 (1).csv"
    twin.write_bytes(first.read_bytes())
    with pytest.raises(InputError, match="no ratings yet"):
        add(copy)
    assert add(copy, first, twin)["ratings"] == 180
    assert add(copy, twin)["ratings"] == 180
    assert add(copy, folder)["ratings"] == 540


def test_a_platforms_file_and_a_spreadsheets(copy, sheet, tmp_path):
    (a, *_), (b, *_) = synthetic_rows(sheet, "")[:2]
    platform, excel = tmp_path / "batch.csv", tmp_path / "Dana.CSV"
    platform.write_text(
        "HITId,WorkerId,AssignmentStatus,Input.id,Input.rating,Answer.rating\n"
        f"h,W1,Approved,{a},,6\nh,W2,Rejected,{a},,1\nh,W3,Submitted,{b},,2\n"
    )
    excel.write_text(f"\ufeffMy work;\r\n;\r\nID;Rating\r\n{a.upper()};5,0\r\n{b};\r\n", "utf-8")
    add(copy, platform, excel)
    assert stored(copy) == {("w1", a): 6, ("w3", b): 2, ("dana", a): 5}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1].__setitem__(3, 8), "line 3: the rating 8"),
        (lambda rows: rows[1].__setitem__(3, 4.5), "line 3: the rating 4.5"),
        (lambda rows: rows[1].__setitem__(3, "good"), "line 3: .* not a number"),
        (lambda rows: rows[1].__setitem__(0, "p0"), "line 3: .* never exported"),
        (lambda rows: rows[0].__setitem__(0, rows[9][0]), "line 2: .* sorted without"),
        (lambda rows: rows.append([*rows[0][:3], rows[0][3] % 7 + 1]), "keep only the later"),
        (lambda rows: [row.__setitem__(3, None) for row in rows], "holds no rating"),
    ],
)
def test_one_bad_file_stops_the_import(copy, sheet, tmp_path, change, message):
    folder, rows = synthetic_ratings(sheet, tmp_path / "in", RATERS), synthetic_rows(sheet, "z")
    change(rows)
    write_ratings(folder / "z.csv", rows)
    with pytest.raises(InputError, match=rf"z\.csv.*{message}"):
        add(copy, folder)
    assert sorted(path.name for path in sheet.parent.iterdir()) == [
        "pairs.csv", "pairs.parquet", "rate.html",
    ]  # fmt: skip


def test_a_correction_must_be_asked_for(copy, sheet, tmp_path):
    key, file = synthetic_rows(sheet, "")[0][0], tmp_path / "eve.csv"
    file.write_text(f"id,rating\n{key},2\n")
    add(copy, file)
    file.write_text(f"id,rating\n{key},7\n")
    with pytest.raises(InputError, match="--replace"):
        add(copy, file)
    assert stored(copy) == {("eve", key): 2}
    add(copy, file, replace=True)
    assert stored(copy) == {("eve", key): 7}
    assert len(list(copy.glob("gold/files/*/eve.csv"))) == 2


def test_a_reversed_scale_is_noticed_and_can_be_set_aside(copy, sheet, tmp_path):
    folder = synthetic_ratings(sheet, tmp_path / "in", RATERS)
    good = add(copy, folder)
    rows = [[*row[:3], 8 - row[3]] for row in synthetic_rows(sheet, "odd")]
    write_ratings(folder / "odd.csv", rows)
    remarks = {row["rater"]: row["remark"] for row in add(copy, folder)["by_rater"]}
    assert [rater for rater, remark in remarks.items() if remark] == ["odd"]
    assert add(copy, exclude=["Odd"])["alpha"] == good["alpha"]
    assert add(copy, folder)["ratings"] == 540
    assert add(copy, include=["odd"])["ratings"] == 720
    with pytest.raises(InputError, match="No rater is called"):
        add(copy, exclude=["nobody"])


@given(st.lists(st.lists(st.integers(1, 7), min_size=1, max_size=5), max_size=8))
def test_alpha_follows_its_definition(units):
    shared = [unit for unit in units if len(unit) > 1]
    values = [value for unit in shared for value in unit]

    def squares(ratings):
        return sum((a - b) ** 2 for a, b in permutations(ratings, 2)) / (len(ratings) - 1)

    if len(shared) < 2 or len(set(values)) == 1:
        assert interval_alpha(units) is None
    else:
        assert interval_alpha(units) == pytest.approx(
            1 - sum(map(squares, shared)) / squares(values)
        )


def test_equal_means_fall_on_the_same_side_of_the_median():
    means, middle = median_split({"a": [[1, 1, 2], [2, 3, 3]], "b": [[2], [2]], "c": [[1], [3, 3]]})
    assert set(means.values()) == {middle}


def test_an_import_needs_no_language_file(corpus, tmp_path):
    own = shutil.copytree(language_file(load_language(), ""), tmp_path / "english")
    (file := tmp_path / "similarity.csv").write_text(
        "type,s1lemma1,s1lemma2,s2lemma1,s2lemma2,rating\nadjectivenouns,old,car,big,boat,3\n"
    )
    study = tmp_path / "study"
    run(corpus, study, reading__language=str(own), evaluation__similarity=str(file))
    own.rename(tmp_path / "moved")
    command("gold", "export", study, "--per-class", 5)
    ratings = synthetic_ratings(study / "gold" / "pairs.csv", tmp_path / "in", RATERS)
    command("gold", "import", study, ratings)
    assert "3 raters gave 90 ratings" in (study / "report.html").read_text()
