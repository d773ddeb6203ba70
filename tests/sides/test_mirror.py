"""A corpus that is read backwards, in a language of NAAs, must give the same study."""

import pytest

KINDS = {"na": "an", "naa": "aan"}


def mirrored(row):
    row = dict(row)
    if row.get("first"):
        row["first"], row["second"] = row["second"], row["first"]
    for name in row.keys() & {"item", "neighbour"}:
        row[name] = " ".join(row[name].split()[::-1])
    for name in row.keys() & {"kind", "neighbour_kind"}:
        row[name] = KINDS.get(row[name], row[name])
    return row


def figures(rows):
    """Without the columns of prose, whose terms differ."""
    prose = ("note", "description", "dropped")
    return [{name: value for name, value in row.items() if name not in prose} for row in rows]


@pytest.mark.parametrize(
    "name",
    """vocabulary vectors filters dropped growth kept_aans measures neighbours approximation
    approximation_by_aan model_comparisons flexible_vs_rigid flexible_vs_rigid_controlled
    attested_vs_unattested flexible_share""".split(),  # noqa: SIM905
)
def test_the_mirror_image_has_the_same_tables(forwards, backwards, name):
    expected, found = (figures(s.table(name).to_pylist()) for s in (forwards, backwards))
    if name in ("vocabulary", "vectors"):  # A language with ANAs has further extras.
        found = found[: len(expected)]
    assert expected
    assert list(map(mirrored, found)) == expected


def test_the_mirrored_tests_were_made(backwards):
    assert backwards.settings.stack.name == "naa"
    for name in ("flexible_vs_rigid", "attested_vs_unattested"):
        assert backwards.table(name)["t"].null_count == 0
