"""The verdicts follow from the numbers, whichever way those fall."""

import pytest

from aanspark.replication import paper
from aanspark.report.study.findings import findings
from aanspark.report.study.outcomes import Verdict
from aanspark.report.study.verdicts import Corpus

MODELS = [*paper.MODELS, "pooled"]


def outcome(effect, error):
    """Return the columns of a test, which is firm from 3.5 standard errors up."""
    if effect is None:
        names = ["p", "firm", "effect", "effect_low", "effect_high", "deviation"]
        return dict.fromkeys(names) | {"note": "Too few."}
    bounds = {"effect_low": effect - 2 * error, "effect_high": effect + 2 * error}
    firm = abs(effect) > 3.5 * error
    return {"effect": effect, "p": 0.5, "firm": firm, "deviation": 0.1, "note": None} | bounds


def tables(effect=None, error=0.1, means=None, share=0.5, gap_error=0.005, **by_measure):
    """Make up the result tables, in which every test has this `effect` and standard `error`.

    `by_measure` overrides the effect for a measure, with one for all models or with one for each.
    """
    means = means or dict.fromkeys(MODELS, 0.6)
    keys = [(model, measure) for model in ["corp", *MODELS] for measure in paper.COSINES]
    keys += [("corp", name) for name in ("delta_pmi", "delta_pmi_free", "pmi_gap")]
    rows = []
    for model, measure in [*keys, *((model, "approximation") for model in MODELS)]:
        own = by_measure.get(measure, effect)
        own = own.get(model, effect) if isinstance(own, dict) else own
        rows.append({"model": model, "measure": measure} | outcome(own, error))
    comparisons = []
    for a, b in [(a, b) for a in means for b in means if a < b]:
        test = outcome(means[a] - means[b], gap_error)
        bounds = {"low": test["effect_low"], "high": test["effect_high"]}
        comparisons.append({"model": a, "other": b, "difference": test["effect"]} | test | bounds)
    bounds = {"share_low": share and share - 0.05, "share_high": share and share + 0.05}
    return {
        "flexible_share": [{"share": share, "items": 500, "note": "Too few."} | bounds],
        "approximation": [
            {"model": model, "all": mean, "all_low": mean - 0.02, "all_high": mean + 0.02}
            | {"random_99th": 0.5, "flexible_items": 10, "rigid_items": 90, "note": None}
            for model, mean in means.items()
        ],
        "model_comparisons": comparisons,
        "graded_tests": [row for row in rows if row["measure"] != "delta_pmi"],
        "attested_vs_unattested": [
            row
            for row in rows
            if row["measure"].startswith("cos" if row["model"] != "corp" else "delta")
        ],
    }


def finding(words, corpus=None, more=None, **numbers):
    """Return the finding whose claim has these `words`, for the `tables` of these `numbers`."""
    judged = findings(tables(**numbers) | (more or {}), corpus or Corpus(10**9, 100))
    [match] = [one for one in judged if words in one.claim]
    return match


@pytest.mark.parametrize(
    ("effect", "error", "cos_n", "verdict", "evidence"),
    [
        (0.6, 0.1, {}, Verdict.HOLDS, "0.60 (0.40 to 0.80) for corpus vectors"),
        (0.6, 0.1, {"wadd": -1}, Verdict.HOLDS, "This is significant for all."),
        (0.6, 0.1, {"mult": 0.1}, Verdict.PARTLY, "The paper's size is ruled out for mult."),
        (0.6, 0.1, {"lfm": -0.6}, Verdict.MIXED, "The opposite is significant for lfm."),
        (-0.6, 0.1, {}, Verdict.FAILS, "The opposite is significant for all."),
        (0.1, 0.1, {}, Verdict.FAILS, "The paper's size is ruled out for all."),
        (0.2, 0.05, {}, Verdict.SMALLER, "The paper has 0.53, 0.50, 0.57 and 0.62."),
        (0.2, 0.2, {"pooled": 2}, Verdict.NOT_SHOWN, "roughly 5 billion tokens"),
        (None, 0, {}, Verdict.UNTESTED, "Too few. An answer would take roughly 2 billion"),
    ],
)
def test_a_claim_across_models(effect, error, cos_n, verdict, evidence):
    judged = finding("closer to the noun", effect=effect, error=error, cos_n=cos_n)
    assert judged.verdict == verdict
    assert evidence in judged.evidence


def test_the_papers_size_is_no_yardstick_for_another_language():
    judged = finding("closer to the noun?", Corpus(10**9, 100, beside_paper=False), effect=0.1)
    assert judged.verdict == Verdict.NOT_SHOWN
    assert "paper" not in judged.evidence


def test_the_directions_are_the_papers():
    means = dict.fromkeys(MODELS, 0.6) | {"lfm": 0.7}
    classes = tables(0.6, cos_ay=-0.6, pmi_gap=-0.6, means=means)
    orders = tables(-0.6, cos_ay=0.6, delta_pmi=-1.1, delta_pmi_free=-1.1)
    both = classes | {"attested_vs_unattested": orders["attested_vs_unattested"]}
    assert {one.verdict for one in findings(both, Corpus(10**9, 100))} == {Verdict.HOLDS}


@pytest.mark.parametrize(
    ("share", "tokens", "verdict", "evidence"),
    [
        (0.4, 10**8, Verdict.HOLDS, "40.0% (35.0% to 45.0%)"),
        (0.1, 10**8, Verdict.FAILS, "The paper has 43.2%"),
        (0.35, 10**8, Verdict.NOT_SHOWN, "400 million tokens"),
        (0.1, 10**7, Verdict.INCOMPARABLE, "70 million tokens"),
        (None, 10**7, Verdict.UNTESTED, "Too few"),
    ],
)
def test_the_flexible_share(share, tokens, verdict, evidence):
    judged = finding("nearly as common", Corpus(tokens, 100), share=share)
    assert judged.verdict == verdict
    assert evidence in judged.evidence


def test_which_model_is_best():
    means = {"wadd": 0.4, "fadd": 0.58, "mult": 0.51, "lfm": 0.55, "pooled": 0.6}
    judged = finding("lfm predicts", means=means)
    assert judged.verdict == Verdict.FAILS
    assert "lead over fadd is −0.030 (−0.040 to −0.020)" in judged.evidence
    assert "Best of all is pooled" in judged.evidence
    assert finding("lfm predicts", means=means, gap_error=0.1).verdict == Verdict.NOT_SHOWN
    assert finding("lfm predicts", means={"wadd": 0.4}).verdict == Verdict.UNTESTED
    few_examples = Corpus(10**8, 36)
    assert finding("lfm predicts", few_examples, means=means).verdict == Verdict.INCOMPARABLE
    assert finding("lfm predicts", few_examples, means={"fadd": 0.5, "lfm": 0.6}).verdict == "Holds"


@pytest.mark.parametrize(("rigid", "verdict"), [(89, Verdict.NOT_SHOWN), (90, Verdict.HOLDS)])
def test_enough_phrases_at_the_papers_frequencies_decide(rigid, verdict):
    frequent = {f"{name}_frequent": rows for name, rows in tables().items()}
    for row in frequent["approximation_frequent"]:
        row["rigid_items"] = rigid
    assert finding("two-word", None, frequent, means={"wadd": 0.3}).verdict == verdict


def test_a_study_without_the_graded_tests_leaves_their_claims_untested():
    numbers = tables(0.9)
    del numbers["graded_tests"]
    resting = [one for one in findings(numbers, Corpus(10**9, 100)) if one.table == "graded_tests"]
    assert [one.verdict for one in resting] == [Verdict.UNTESTED] * 5


def test_association_must_survive_without_the_phrases_own_counts():
    for free, gap, verdict in ((0.1, 0.1, "NOT_SHOWN"), (0.9, -0.1, "PARTLY"), (0.9, 0.9, "MIXED")):
        assert finding("tightly bound", delta_pmi_free=free, pmi_gap=gap).verdict.name == verdict
    assert finding("strongest", effect=0.4, delta_pmi=-0.9, delta_pmi_free=-0.5).verdict == (
        Verdict.PARTLY
    )
    for cosine, verdict in ((0.8, Verdict.NOT_SHOWN), (1.5, Verdict.FAILS), (0.4, Verdict.HOLDS)):
        judged = finding("strongest", effect=cosine, delta_pmi=-0.9, delta_pmi_free=-0.9)
        assert judged.verdict == verdict
