"""The exported observations match their definitions, and only the outcome depends on order."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, cross_val_score

import aanspark
from aanspark import InputError, cli
from aanspark.language.loading import load_language
from aanspark.language.stress import stress_dictionary
from aanspark.study import sql
from aanspark.study.folder import StudyFolder
from aanspark.variation.regression import numbered, observations
from tests.regression import planted
from tests.regression.planted import Use

PATTERNS = ("aan", "coordinated", "binomial", "mixed", "after", "bare")
PHRASES = [*planted.uses(1500, PATTERNS), *planted.lone(1500)]


def exported(study, **options):
    file = study.parent / "rows.parquet"
    aanspark.export_observations(study, file, force=True, **options)
    return pd.read_parquet(file)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return planted.study_of(tmp_path_factory.mktemp("export"), PHRASES)


def test_each_use_has_its_row_in_the_order_of_the_text(study):
    rows = exported(study, pattern="coordinated")
    expected = [
        (number, *sorted(use[1:3]), use.noun, use.first < use.second, f"d{number // 40 * 40}")
        for number, use in enumerate(PHRASES)
        if use.pattern == "coordinated"
    ]
    names = ["sentence_number", "a_lemma", "b_lemma", "noun_lemma", "alphabetical", "id"]
    assert list(rows[names].itertuples(index=False, name=None)) == expected
    written = [planted.sentence(PHRASES[number], number) for number in rows.sentence_number]
    assert list(rows.sentence) == [" ".join(token[0] for token in tokens) for tokens in written]
    assert set(rows.genre) == {"news", "=1+1"}
    assert list(rows.noun_form == rows.noun_lemma + "s") == list(rows.sentence_number % 5 == 0)
    assert set(rows.Alphabetical_field) == {"no"}


@pytest.mark.parametrize(
    ("patterns", "until"), [({*PATTERNS} - {"mixed"}, "composition"), ({"mixed"}, "frequencies")]
)
def test_swapping_uses_changes_only_their_outcomes(tmp_path, patterns, until):
    """`mixed` is tested apart: its swaps retag words, which changes the count of adjectives."""
    turned = {n for n, use in enumerate(PHRASES) if use.pattern in patterns and n % 3 == 0}
    swapped = [use.swapped() if n in turned else use for n, use in enumerate(PHRASES)]
    before, after = (
        planted.study_of(tmp_path / name, phrases, until=until, composition__models=["mult"])
        for name, phrases in (("before", PHRASES), ("after", swapped))
    )
    for pattern in sorted(patterns):
        old, new = (
            exported(s, pattern=pattern).drop(columns=["file", "folder", "sentence"])
            for s in (before, after)
        )
        assert len(old) > 150
        if pattern == "aan":
            assert old.ab_cos_ax.notna().any()
        new["alphabetical"] ^= new.sentence_number.isin(turned)
        pd.testing.assert_frame_equal(old, new, obj=pattern, atol=1e-5)


def test_random_orders_cannot_be_told_from_any_column(tmp_path):
    phrases = [*planted.uses(3000, seed=1), *planted.lone(1000)]
    study = planted.study_of(tmp_path, phrases, until="composition", composition__models=["mult"])
    rows = exported(study).drop(columns="sentence").reset_index()
    y, pairs = rows.pop("alphabetical"), rows.a_lemma + " " + rows.b_lemma
    x = rows.apply(lambda c: c.astype(float) if c.dtype.kind in "bif" else c.factorize()[0])
    x = x.loc[:, x.nunique() > 1].fillna(-9)
    assert (x.corrwith(y).abs() < 4 / math.sqrt(len(y))).all()

    def accuracy(columns):
        trees = ExtraTreesClassifier(20, min_samples_leaf=5, max_features=0.3, random_state=0)
        return cross_val_score(trees, columns, y, groups=pairs, cv=GroupKFold(2)).mean()

    assert accuracy(x) < 0.53
    an = StudyFolder.open(study).table("an").to_pandas().set_index(["adjective", "noun"])["count"]
    plain = [an.reindex(zip(rows[s], rows.noun_lemma, strict=True)) for s in ("a_lemma", "b_lemma")]
    leak = plain[0].fillna(0).to_numpy() - plain[1].fillna(0).to_numpy()
    assert accuracy(x.assign(leak=leak)) > 0.6, "the classifier must find a leak that is there"


def test_measures_match_their_definitions(tmp_path):
    planted_uses = [use for use in PHRASES if use.pattern != "mixed"]
    rows = exported(planted.study_of(tmp_path, planted_uses))
    alone = Counter((use.first, use.noun) for use in planted_uses if use.pattern == "an")
    phrases = Counter({frozenset(key): count for key, count in alone.items()})
    phrases.update(frozenset(use[1:]) for use in planted_uses if use.pattern == "aan")
    counts = np.array(list(phrases.values()), float)
    tags = Counter(t[1:] for n, use in enumerate(planted_uses) for t in planted.sentence(use, n))

    def pmi(word, noun):
        totals = [
            sum(c for key, c in alone.items() if key[i] == w) for i, w in enumerate((word, noun))
        ]
        return math.log2((alone[word, noun] + 0.5) / (math.prod(totals) / alone.total() + 0.5))

    for row in rows[:40].itertuples():
        has = np.array([row.a_lemma in phrase for phrase in phrases])
        gain = sum(part.mean() * entropy(counts * part, counts, base=2) for part in (has, ~has))
        assert row.a_information_gain == pytest.approx(gain)
        assert row.b_pmi == pytest.approx(pmi(row.b_lemma, row.noun_lemma))
        assert row.diff_pmi == pytest.approx(pmi(row.a_lemma, row.noun_lemma) - row.b_pmi)
        assert row.a_frequency == tags[row.a_lemma, "ADJ"]
    derived = rows[rows.b_lemma.str.endswith("kic")]
    assert list(derived.b_base_noun + "ic") == list(derived.b_lemma) != []
    assert list(derived.a_base_pmi) == pytest.approx(
        [*map(pmi, derived.a_lemma, derived.b_base_noun)]
    )


def test_a_phrase_is_left_out_of_its_own_pmi_in_both_orders(tmp_path):
    both_orders = [Use("after", "big", "red", "box"), Use("after", "red", "big", "box")]
    others = [Use("after", "big", "old", "box"), Use("after", "red", "old", "car")]
    row = exported(planted.study_of(tmp_path, both_orders + others), pattern="after").iloc[0]
    assert (row.phrase_uses, row.a_pmi, row.b_pmi) == (2, pytest.approx(math.log2(1.5)), -1)


def test_sounds(tmp_path):
    phrases = [Use("aan", "yellow", "polite", "box"), Use("aan", "blumbor", "well-known", "box")]
    first, second = exported(planted.study_of(tmp_path, phrases)).itertuples()
    assert (first.a_stress, first.b_stress, first.diff_final_stress) == ("wS", "Sw", 1)
    assert first.diff_lapse == -2
    assert (second.a_syllables, second.b_syllables, second.b_letters) == (2, 2, 9)
    assert pd.isna([second.a_stress, second.diff_lapse]).all()


def test_a_damaged_dictionary_is_refused(tmp_path):
    (tmp_path / "language.toml").write_text('name = "Toy"\n[regression]\nstress = "s.tsv"')
    language = load_language(str(tmp_path))
    (tmp_path / "s.tsv").write_bytes(b"\xef\xbb\xbf;;; 1\nRUBA r u1 b a0 # 2\r\n\r\nkat\tk a1 t")
    assert stress_dictionary(language) == {"ruba": "Sw", "kat": "S"}
    (tmp_path / "s.tsv").write_text("ruba r u1 b a0\nkat\n")
    with pytest.raises(InputError, match=r"s\.tsv, line 2"):
        stress_dictionary(language)


@pytest.mark.parametrize(("distinct", "expected"), [(True, 2), (False, 4)])
def test_repeats_follow_the_setting(tmp_path, distinct, expected):
    phrases = [Use("aan", "big", "red", "box"), Use("aan", "red", "big", "box")]
    extra = [planted.sentence(phrases[0], 0)] * 2 + [planted.sentence(Use("aan", *["big"] * 3), 9)]
    study = planted.study_of(tmp_path, phrases, extra=extra, counting__distinct_sentences=distinct)
    assert len(exported(study)) == expected
    pair = exported(study, pairs=True).iloc[0]
    assert (pair.alphabetical_uses, pair.reversed_uses) == (expected - 1, 1)


def test_the_rows_do_not_depend_on_partitions(study, tmp_path):
    other = planted.study_of(tmp_path, PHRASES, spark__partitions=5)
    one, many = (exported(s).drop(columns=["file", "folder"]) for s in (study, other))
    pd.testing.assert_frame_equal(one, many.sort_values("sentence_number", ignore_index=True))


def test_pairs_sum_up_the_uses_however_they_are_cut(study, monkeypatch):
    rows = exported(study)
    monkeypatch.setattr(sql, "_BATCH_ROWS", 30)
    monkeypatch.setattr(numbered, "_ROWS_AT_ONCE", 30)
    monkeypatch.setattr(observations, "_ROWS_AT_ONCE", 70)
    pd.testing.assert_frame_equal(exported(study), rows)
    names = ["alphabetical", "a_pmi", "diff_pmi", "b_frequency", "diff_letters"]
    means = rows.groupby(["a_lemma", "b_lemma"])[names].mean()
    pairs = exported(study, pairs=True).set_index(["a_lemma", "b_lemma"])
    pd.testing.assert_frame_equal(pairs[names], means, check_dtype=False)


@pytest.mark.parametrize("pairs", [False, True])
def test_no_uses_give_an_empty_table(tmp_path, pairs):
    study = planted.study_of(tmp_path, planted.lone(5))
    for pattern in ("aan", "binomial", "after"):
        rows = exported(study, pattern=pattern, pairs=pairs)
        assert (len(rows), rows.columns[0]) == (0, "alphabetical")


def command(*arguments):
    with pytest.raises(SystemExit) as ended:
        cli.main(["export", "observations", *map(str, arguments)])
    return ended.value.code


def test_csv_with_norms(study, tmp_path):
    norms, out = tmp_path / "My norms.csv", tmp_path / "rows.CSV"
    norms.write_text("Title\n\nWord;Note;Conc. M;Frequency\nBig;x;1,5;7\nbig;y;2,5;NA\nred;z;;3\n")
    assert command(study, "--out", out, "--norms", norms) == 0
    rows, expected = pd.read_csv(out), exported(study)
    assert list(rows.alphabetical) == list(expected.alphabetical)
    assert list(rows.diff_pmi) == pytest.approx(list(expected.diff_pmi))
    assert set(rows.genre) == {"news", "'=1+1"}
    assert "'=odd" in set(rows.a_lemma)
    assert dict(rows[["a_lemma", "a_conc_m"]].dropna().values) == {"big": 2}
    assert set(rows.a_my_norms_frequency.dropna()) == {7, 3}
    assert "a_note" not in rows


def test_a_comma_that_may_mark_thousands_is_refused(study, tmp_path):
    (tmp_path / "norms.tsv").write_text("word\tuses\nred\t980\nbig\t1,250\n")
    with pytest.raises(InputError, match=r"line 3.*thousands"):
        exported(study, norms=tmp_path / "norms.tsv")


def test_refusals_lose_nothing(study, tmp_path, capsys):
    norms, slip, out = tmp_path / "norms.csv", tmp_path / "slip.csv", tmp_path / "rows.csv"
    norms.write_text("word,size\nbig,1\n")
    slip.write_text("word,size\nbig,1\nred,2\nold,3x\n")
    out.write_text("mine")
    for arguments, message in [
        ([out], "--force"),
        ([norms, "--norms", norms, "--force"], "is an input"),
        ([study / "documents.parquet", "--force"], "documents.parquet is"),
        ([tmp_path / "rows.xlsx"], "must end in"),
        ([out, "--force", "--norms", slip], "line 4"),
        ([out, "--force", "--pattern", "nan"], "Choose from: aan"),
        ([out, "--force", "--pattern", "an"], "patterns.an.recorded=true"),
        ([out, "--force", "--model", "lfm"], "give the order away"),
    ]:
        assert command(study, "--out", *arguments) == 2
        assert message in " ".join(capsys.readouterr().err.split())
    assert out.read_text() == "mine"
    assert sorted(tmp_path.iterdir()) == [norms, out, slip]
