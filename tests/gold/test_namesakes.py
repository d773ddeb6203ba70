"""Raters who have the same name are told apart by the id in the rating page's files."""

from itertools import permutations

import pytest

from aanspark import InputError
from tests.gold.importing import add, forget, result, saved, stored
from tests.pipeline.test_stored_studies import unpacked

HEADER = "\ufeffrater,id,phrase,neighbour,rating,rated_at,rater_id,started_at"


@pytest.fixture
def download(write):
    def written(name, rater_id, ratings):
        """Write a file as the page does. `ratings` has each pair's rating and its minute."""
        times = {key: f"2026-01-01T10:{at:02}:00.000Z" for key, (_, at) in ratings.items()}
        rows = [
            ['"Anna"', key, "x", "y", value, times[key], rater_id, min(times.values())]
            for key, (value, _) in ratings.items()
        ]
        return write(name, rows, HEADER)

    return written


def test_old_and_new_files_of_three_namesakes_in_any_order(copy, ids, write, download):
    a, b = ids[:2]
    paths = [
        saved(write, "old.csv", {a: (1, 1), b: (2, 2)}, timed=True),
        download("continued.csv", "r1", {a: (1, 1), b: (3, 10)}),
        download("second.csv", "r2", {a: (7, 20)}),
        saved(write, "third.csv", {a: (5, 30)}, timed=True),
    ]
    expected = {
        ("anna (r1)", a): 1, ("anna (r1)", b): 3, ("anna (r2)", a): 7, ("anna (no id)", a): 5,
    }  # fmt: skip
    for order in permutations(paths):
        forget(copy)
        for file in order:
            add(copy, file)
        assert stored(copy) == expected
    (copy / "gold" / "entries.parquet").unlink()
    add(copy, paths[0].parent)
    assert stored(copy) == expected


@pytest.mark.parametrize("value", [2, 6])
def test_a_namesakes_file_that_is_saved_over_the_first_is_added(copy, ids, download, capsys, value):
    add(copy, download("anna.csv", "r1", {ids[0]: (2, 1)}))
    add(copy, download("anna.csv", "r2", {ids[0]: (value, 2)}))
    assert stored(copy) == {("anna (r1)", ids[0]): 2, ("anna (r2)", ids[0]): value}
    assert "2 raters are called 'anna'" in capsys.readouterr().err


def test_one_namesake_can_be_excluded(copy, ids, download):
    add(copy, download("1.csv", "r1", {ids[0]: (2, 1)}), download("2.csv", "r2", {ids[0]: (6, 2)}))
    with pytest.raises(InputError, match=r"Name one of them: 'anna \(r1\)', 'anna \(r2\)'"):
        add(copy, exclude=["Anna"])
    assert add(copy, exclude=["r1"])["median"] == 6
    assert add(copy, exclude=["Anna (r2)"], include=["r1"])["median"] == 2


def test_a_sheet_of_corrections_goes_to_one_rater(copy, ids, write, download):
    first = download("1.csv", "r1", {ids[0]: (2, 1)})
    add(copy, first)
    add(copy, write("fix.csv", [["Anna", ids[0], 3]]), replace=True)
    assert stored(copy) == {("anna", ids[0]): 3}
    download("2.csv", "r2", {ids[0]: (6, 2)})
    add(copy, first.parent)
    with pytest.raises(InputError, match=r"more\.csv, line 2: 2 raters are called 'anna'"):
        add(copy, write("more.csv", [["Anna", ids[0], 7]]), replace=True)
    add(copy, write("more.csv", [["Anna (r2)", ids[0], 7]]), replace=True)
    add(copy, first.parent)
    assert stored(copy) == {("anna (r1)", ids[0]): 3, ("anna (r2)", ids[0]): 7}


def test_one_person_in_two_browsers_can_be_joined(copy, ids, download):
    a, b = ids[:2]
    add(copy, download("1.csv", "r1", {a: (2, 1)}), download("2.csv", "r2", {a: (6, 2), b: (4, 3)}))
    add(copy, download("2.csv", "r1", {a: (6, 2), b: (4, 3)}), replace=True)
    assert stored(copy) == {("anna", a): 6, ("anna", b): 4}


def test_ratings_of_format_2_stay_whole(tmp_path):
    study = unpacked(2, tmp_path)
    before = result(study)
    assert before[0]
    add(study, *study.glob("gold/files/*/*.csv"))
    assert result(study) == before
