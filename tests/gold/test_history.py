"""The ratings of a study follow from the files, not from the way that they came in."""

import random
import shutil
import tarfile
from itertools import permutations
from pathlib import Path

import pytest

from aanspark import InputError
from tests.api.studies import command
from tests.gold.importing import add, forget, result, saved, stored

BATCH = "WorkerId,Input.id,Answer.rating,AssignmentStatus"


def snapshot(study):
    return {path: path.read_bytes() for path in (study / "gold").rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["batch.csv", "again.csv"])
@pytest.mark.parametrize(("first", "then"), list(permutations(["Approved", "Rejected"])))
def test_work_rejected_or_approved_later(copy, ids, write, name, first, then):
    def batch(name, status):
        good = [["W1", key, at // 12 + 2, "Approved"] for at, key in enumerate(ids)]
        other = [["W2", key, 3 - at // 12, status] for at, key in enumerate(ids)]
        return write(name, good + other, BATCH)

    add(copy, batch("batch.csv", first))
    late, before = batch(name, then), snapshot(copy)
    with pytest.raises(InputError, match="add --replace"):
        add(copy, late.parent)
    assert snapshot(copy) == before
    for replace in (True, True, False):
        figures = add(copy, late.parent, replace=replace)
        assert (figures["ratings"], figures["gold"]) == ((24, 4) if then == "Rejected" else (48, 0))
    forget(copy)
    assert add(copy, late) == figures


def test_rejecting_all_work_ends_the_gold_standard(copy, ids, write):
    def batch(status):
        return write("batch.csv", [["W", key, 4, status] for key in ids], BATCH)

    add(copy, batch("Submitted"))
    assert "No rating counts" in command("gold", "import", copy, batch("Rejected"))
    assert result(copy) == [[], []]
    assert "No ratings were used" in (copy / "report.html").read_text()
    assert add(copy, batch("Approved"), replace=True)["ratings"] == 24


@pytest.mark.parametrize("seed", range(8))
def test_edits_end_as_a_fresh_import_of_the_final_files(copy, ids, write, seed):
    chance, excluded = random.Random(seed), set()
    owners = {"a.csv": ["w1", "w2"], "b.csv": ["w3", "w4"], "c.csv": ["w5"]}

    def edit(name):
        states = ["Submitted", "Approved", "Rejected"]
        rows = [
            [rater, key, chance.choice(["", 1, 4, 7]), chance.choice(states)]
            for rater in owners[name]
            for key in ids[3 : chance.randint(4, 9)]
        ]
        rows.append([f"steady-{name}", ids[0], 3, "Approved"])
        return write(name, chance.sample(rows, len(rows)), BATCH)

    paths = [edit(name) for name in owners]
    add(copy, *paths)
    for _ in range(8):
        edited = edit(chance.choice(list(owners)))
        named = chance.choice([[edited], [edited.parent], chance.sample(paths, 3)])
        rater = chance.choice(["w1", "w3", "w5"])
        options = {"include" if rater in excluded else "exclude": [rater]}
        excluded ^= {rater}
        before = snapshot(copy)
        try:
            add(copy, *named, **options)
        except InputError as error:
            if "add --replace" not in str(error):
                raise
            assert snapshot(copy) == before
            add(copy, *named, replace=True, **options)
        add(copy, chance.choice(paths), replace=chance.random() < 0.5)
    ended = result(copy)
    forget(copy)
    add(copy, *paths, exclude=sorted(excluded))
    assert ended == result(copy)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_pages_latest_file_wins_in_any_order(copy, ids, write, seed, timed):
    chance, ratings, paths = random.Random(seed), {}, []
    for at, name in enumerate(chance.sample("abcd", 4)):
        for key in [*chance.sample(ids[:4], 3), *[ids[4 + at]] * (not timed)]:
            ratings[key] = chance.randint(1, 7), at
        paths.append(saved(write, f"{name}.csv", ratings, timed))
    for file in chance.sample(paths * 2, 8):
        add(copy, file, replace=chance.random() < 0.5)
    assert stored(copy) == {("anna", key): value for key, (value, _) in ratings.items()}
    ended = result(copy)
    forget(copy)
    add(copy, paths[0].parent)
    assert ended == result(copy)


@pytest.mark.parametrize(("early", "late"), list(permutations(["anna.csv", "anna (1).csv"])))
def test_the_advice_works_where_the_files_do_not_tell_the_later(copy, ids, write, early, late):
    first = write(early, [[ids[0], 2], [ids[1], 3]], "id,rating")
    add(copy, first.parent)
    second = write(late, [[ids[0], 6], [ids[1], 3]], "id,rating")
    expected = {("anna", ids[0]): 6, ("anna", ids[1]): 3}
    with pytest.raises(InputError) as refusal:
        add(copy, first.parent)
    assert f"If {second} is the correction, add --replace" in str(refusal.value)
    for replace in (True, True, False):
        add(copy, first.parent, replace=replace)
        assert stored(copy) == expected
    add(copy, first, replace=True)
    assert stored(copy)["anna", ids[0]] == 2

    forget(copy)
    for replace in (False, True):
        with pytest.raises(InputError, match=r"Nothing in the files tells.*later one alone"):
            add(copy, first.parent, replace=replace)
    add(copy, second, replace=True)
    assert stored(copy) == expected


def test_a_platforms_columns_tell_the_later(copy, ids, write):
    header, (a, b, c) = f"{BATCH},AssignmentId,ApprovalTime,RejectionTime", ids[:3]
    early, late = "2026-01-01 10:00:00 UTC", "2026-01-02 09:00:00 UTC"
    rows = [["W", a, 1, "Submitted", "A"], ["W", b, 2, "Rejected", "B", "", early]]
    one = write("1.csv", [*rows, ["W", c, 3, "Approved", "C"]], header)
    rows = [["W", a, 1, "Rejected", "A"], ["W", b, 2, "Approved", "B", late, early]]
    two = write("2.csv", [*rows, ["W", c, 7, "Rejected", "other"]], header)
    for order in permutations([one, two]):
        for replace in (False, True):
            forget(copy)
            for file in order:
                add(copy, file, replace=replace)
            assert stored(copy) == {("w", b): 2, ("w", c): 3}


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("anna.csv", [1, "", ""], [1, None, None]),
        ("anna.csv", [1], [1, None, None]),
        ("copy/anna.csv", [1, "", ""], [1, None, None]),
        ("correction/anna.csv", [7], [7, 2, None]),
        ("correction/anna.csv", [7, "", ""], [7, 2, None]),
        ("other-half/anna.csv", ["", "", 3], [1, 2, 3]),
    ],
)
def test_what_an_empty_or_missing_row_withdraws(copy, ids, write, name, values, expected):
    add(copy, write("anna.csv", zip(ids, [1, 2, ""], strict=False), "id,rating"))
    add(copy, write(name, zip(ids, values, strict=False), "id,rating"), replace=True)
    assert [stored(copy).get(("anna", key)) for key in ids[:3]] == expected


def test_a_corrected_name_is_no_second_rater_and_other_work_is_added(copy, ids, write):
    add(copy, write("x.csv", [["ana", ids[0], 1]]))
    add(copy, write("x.csv", [["anna", ids[0], 1]]), replace=True)
    add(copy, write("x.csv", [["anna", ids[1], 5]]), replace=True)
    assert stored(copy) == {("anna", ids[0]): 1, ("anna", ids[1]): 5}


def test_an_edit_elsewhere_in_a_file_does_not_undo_a_correction(copy, ids, write):
    add(copy, write("all.csv", [["a", ids[0], 1], ["a", ids[1], 1]]))
    add(copy, write("fix.csv", [["a", ids[0], 7]]), replace=True)
    add(copy, write("all.csv", [["a", ids[0], 1], ["a", ids[1], 2]]).parent, replace=True)
    assert stored(copy) == {("a", ids[0]): 7, ("a", ids[1]): 2}


def test_ratings_of_format_1_stay_whole_and_can_be_corrected(tmp_path, write):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/study-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    study = tmp_path / "study"
    before, ratings = result(study), stored(study)
    add(study)
    assert result(study) == before
    rater, key = next(iter(ratings))
    late = write("rejected.csv", [[rater, key, 1, "Rejected"]], BATCH)
    shutil.copy(next(study.glob("gold/files/*/*.csv")), late.parent)
    (study / "gold" / "entries.parquet").unlink()
    add(study, late.parent, replace=True)
    del ratings[rater, key]
    assert stored(study) == ratings
