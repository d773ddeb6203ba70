"""A corpus that is read backwards, in a language of NAAs, must give the same study."""

import numpy as np
import pandas as pd
import pytest

import aanspark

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


def turned(text):
    return " ".join(text.split()[::-1])


def test_a_question_has_the_mirrored_answer(forwards, backwards):
    one, other = (aanspark.open_study(str(study.root)) for study in (forwards, backwards))
    kept = forwards.table("kept_aans")["item"].to_pylist()
    dropped = [" ".join(list(row.values())[:3]) for row in forwards.table("dropped").to_pylist()]
    for text in (kept[0], kept[-1], dropped[0], "old house", "rare tall zoo"):
        expected, found = one.phrase(text), other.phrase(turned(text))
        assert found.phrase == turned(text)
        assert {turned(part): count for part, count in found.parts.items()} == expected.parts
        for name in ("count", "reverse_count", "order_class", "filter", "measures"):
            assert getattr(found, name) == getattr(expected, name)
        sentences = [turned(example.text) for example in other.examples(turned(text))]
        assert sentences == [example.text for example in one.examples(text)]
    for text in ("big old house", "big old red house"):
        assert np.array_equal(other.compose(turned(text), "fadd"), one.compose(text, "fadd"))


def test_the_observations_are_mirrored(forwards, backwards, tmp_path):
    def exported(study, name):
        aanspark.export_observations(str(study.root), tmp_path / name, model="fadd")
        return pd.read_parquet(tmp_path / name).groupby(["a_lemma", "b_lemma", "noun_lemma"])

    expected, found = exported(forwards, "one.parquet"), exported(backwards, "other.parquet")
    assert np.allclose(found.alphabetical.mean(), 1 - expected.alphabetical.mean())
    for name in ("a_pmi", "b_pmi", "a_information_gain", "diff_noun_cosine"):
        assert np.allclose(found[name].mean(), expected[name].mean())
    assert np.allclose(found.ab_cos_ax.mean(), expected.ba_cos_ax.mean())
    assert not np.allclose(found.ab_cos_ax.mean(), expected.ab_cos_ax.mean())
