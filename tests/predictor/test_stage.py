import numpy as np
import pytest

from aanspark.base.errors import InputError
from aanspark.language.loading import load_language
from aanspark.predictor import extraction, frequencies
from aanspark.predictor.advice.answers import answer
from aanspark.predictor.evidence import PhraseIds
from aanspark.predictor.features import features
from aanspark.predictor.model import Predictor
from aanspark.predictor.network import NetworkInputs
from aanspark.report.study.sections import ordering_section
from aanspark.study.schemas.ordering import EVIDENCE_TABLES, TABLES
from tests import naive
from tests.predictor.planted import NOUNS, ORDER, sentences, study_of, token

RESULTS = [name for name, table in TABLES.items() if table.stage == "ordering"]
FILLER = " near ".join(NOUNS)


def rows_by(study, name, column):
    return {row[column]: row for row in study.table(name).to_pylist()}


def written(*lines):
    return [[token(form) for form in line.split()] for line in lines]


def test_the_planted_order_is_found(study):
    scale = study.table("adjective_scale")["adjective"].to_pylist()
    assert np.corrcoef([ORDER.index(word) for word in scale], range(len(ORDER)))[0, 1] > 0.97
    found = rows_by(study, "order_accuracy", "method")
    assert 0.8 < found["predictor"]["all"] < 0.95
    assert found["delta_pmi"]["all"] < 0.65
    coordination = rows_by(study, "coordination", "measure")
    for measure in ("predictor", "consistency"):
        assert coordination[measure]["stacked"] > coordination[measure]["coordinated"] + 0.15
    assert (
        sum(study.table("order_calibration")["phrases"].to_pylist())
        == (study.facts("ordering")["tested_phrases"])
    )


def test_random_orders_cannot_be_predicted(tmp_path):
    """Any leak of a held-out phrase's own counts would lift this above chance."""
    random = np.random.default_rng(0)
    corpus = []
    for first, second, noun in random.integers(0, (60, 60, 200), (6000, 3)):
        words = (f"a{first}", "ADJ"), (f"a{second}", "ADJ"), (f"n{noun}", "NOUN")
        corpus += [[(form, form, upos) for form, upos in words]] * 2
    study = study_of(tmp_path, corpus)
    for row in study.table("order_accuracy").to_pylist():
        assert abs(row["all"] - 0.5) < 0.06, row["method"]
    assert study.facts("ordering")["calibration"]["network"] < 0.5


def features_of_big_red_car(folder, extra):
    corpus = [s for s in sentences(600) if not {"big", "red", "car"} <= {t[0] for t in s}]
    counts = frequencies.read_counts(
        study_of(folder, corpus + extra, until="ordering").row_groups, 1000, load_language()
    )
    triples = {name: source.triples for name, source in extraction.sources(counts).items()}
    evidence = extraction.with_layers(extraction.word_evidence(counts, 0), triples)
    phrase = PhraseIds(*evidence.adjective_ids(["big", "red", "car"])[:, None])
    return NetworkInputs.of(features(evidence, phrase, "aan", evidence.uses(phrase, "aan")))


def test_a_phrases_own_order_leaves_no_trace_in_its_features(tmp_path):
    one, other = (
        features_of_big_red_car(tmp_path / pair, written(f"the {pair} car", f"{pair} car door") * 9)
        for pair in ("big red", "red big")
    )
    for ours, theirs in zip(one, other, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_the_result_does_not_depend_on_partitions_even_when_tables_are_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(frequencies, "LIMITS", frequencies.Limits(rows=900))
    few = {"ordering__training_phrases": 1000}
    one = study_of(tmp_path / "one", sentences(3000), spark__partitions=1, **few)
    many = study_of(tmp_path / "many", sentences(3000), files=3, spark__partitions=5, **few)
    other_documents = {"joint": None, "evidence": None}
    assert one.facts("ordering") | other_documents == many.facts("ordering") | other_documents
    assert one.facts("ordering")["least_counts"]["stacks"] > 1
    for name in set(RESULTS) - set(EVIDENCE_TABLES):  # Those count the documents, which differ.
        assert naive.rows(one, name) == naive.rows(many, name)
    asked = ORDER, ORDER[::-1], ["car"] * len(ORDER)
    ours, theirs = (Predictor.load(study).probabilities(*asked) for study in (one, many))
    assert ours.tolist() == theirs.tolist()


def test_examples_from_a_cut_table_keep_their_rare_orders(study, monkeypatch):
    """Testing only on what passed the cut would flatter the predictor."""

    def examples():
        counts = frequencies.read_counts(study.row_groups, 1000, study.language)
        phrases, uses = extraction.sources(counts)["aan"].examples
        words = np.array(counts.words)[np.stack(phrases)]
        return {(n, *sorted([(x, a), (y, b)])) for x, y, n, a, b in zip(*words, *uses, strict=True)}

    every = examples()
    monkeypatch.setattr(frequencies, "LIMITS", frequencies.Limits(rows=200))
    some = examples()
    assert some < every
    assert sum(a[1] + b[1] == 1 for _, a, b in some) > 50


def test_norms_are_read_as_people_save_them(study):
    scale = rows_by(study, "adjective_scale", "adjective")
    assert scale["nice"]["subjectivity"] == pytest.approx(0.8)
    assert (scale["small"]["classes"], scale["small"]["subjectivity"]) == ("size", None)
    names = study.table("scale_classes")["name"].to_pylist()
    assert names == ["<b>value</b>", "size", "colour", "kind"]
    norms = rows_by(study, "scale_norms", "norm")
    assert norms["subjectivity"]["r2"] > 0.85
    assert (norms["subjectivity"]["chance"], norms["classes"]["chance"]) == (1 / 5, 3 / 6)


@pytest.mark.parametrize("last", ["old,high", "Total,0.8"])
def test_bad_norms_are_refused_before_any_work(tmp_path, last):
    (file := tmp_path / "norms.csv").write_text(f"adjective,subjectivity\nbig,.6\nred,.2\n{last}")
    with pytest.raises(InputError, match="line 4"):
        study_of(tmp_path, sentences(5), ordering__subjectivity=str(file))
    assert not (tmp_path / "study").exists()


def test_compounds(tmp_path):
    lines = ["the old town", "the red door", "the blue cup"] * 5
    lines += ["big old town plan", "nice red car door", "red wooden car door"]
    hyphened = [[("old-town", "old-town", "ADJ"), token("plan")]]
    study = study_of(tmp_path, written(*lines) + hyphened)
    found = {
        k: (r["attachment"], r["attested"])
        for k, r in rows_by(study, "compounds", "second").items()
    }
    assert found == {
        "old": ("first_noun", "first_noun"),
        "red": ("compound", "compound"),
        "wooden": ("compound", None),
    }
    assert study.table("compound_accuracy")["balanced"].to_pylist() == [1, 0.5]


@pytest.mark.parametrize("line", ["the red car near town", "big big car", "car near town"])
def test_a_corpus_with_no_stack_gives_a_reason(tmp_path, line):
    study = study_of(tmp_path, written(line, FILLER) * 20)
    assert all(len(study.table(name)) == 0 for name in set(RESULTS) - set(EVIDENCE_TABLES))
    assert "never has two" in ordering_section(study)
    with pytest.raises(InputError, match="never has two"):
        Predictor.load(study)


def test_one_stack_gives_a_predictor_but_no_figures(tmp_path, norms):
    study = study_of(tmp_path, written("big red car", FILLER) * 20, **norms)
    assert set(study.table("order_accuracy")["all"].to_pylist()) == {None}
    assert "rough guide" in ordering_section(study)
    assert answer(Predictor.load(study), "red big car").phrase == "big red car"


def test_the_report_shows_the_figures_and_escapes_users_text(study):
    page = ordering_section(study)
    assert page.startswith('<h2 id="ordering">')
    assert f"<strong>{study.table('order_accuracy')['all'][0].as_py():.1%}</strong>" in page
    assert "&lt;b&gt;value" in page
    assert "<b>" not in page
    assert "None" not in page
