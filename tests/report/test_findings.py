"""The verdicts follow from the numbers, whichever way those fall."""

import pytest

from aanspark.replication import paper
from aanspark.report.study.findings import findings
from aanspark.report.study.verdicts import Verdict

MODELS = [*paper.MODELS, "pooled"]


def outcome(t):
    """Return the columns of a test with this t. It is significant above 3, and firm above 3.5."""
    if t is None:
        return dict.fromkeys(
            ["t", "p", "significant", "firm", "effect", "effect_low", "effect_high"]
        ) | {"note": "Too few."}
    effect = {"effect": t / 10, "effect_low": (t - 1) / 10, "effect_high": (t + 1) / 10}
    return {
        "t": t,
        "p": 0.5,
        "significant": abs(t) > 3,
        "firm": abs(t) > 3.5,
        "note": None,
    } | effect


def tables(t=None, means=None, growth=((100, 100),), gap=9, tokens=paper.TOKENS, **by_measure):
    """Make up the result tables, in which every test has this `t`.

    `by_measure` overrides it for a measure, with one t for all models or with a t for each.
    `gap` is the t of every comparison between two models.
    """
    means = means or dict.fromkeys(MODELS, 0.6)
    keys = [(model, measure) for model in MODELS for measure in paper.COSINES]
    others = [("corp", "pmi_gap"), *((model, "approximation") for model in MODELS)]
    rows = []
    for model, measure in [*keys, ("corp", "delta_pmi"), ("corp", "delta_pmi_free"), *others]:
        row_t = by_measure.get(measure, t)
        row_t = row_t.get(model, t) if isinstance(row_t, dict) else row_t
        rows.append({"model": model, "measure": measure} | outcome(row_t))
    flexible, rigid = growth[-1]
    share = flexible / max(flexible + rigid, 1)
    low, high = (share - 0.05, share + 0.05) if rigid > 9 else (None, None)
    return {
        "flexible_share": [{"share_low": low, "share_high": high, "note": "It has too few."}],
        "growth": [{"tokens": tokens, "flexible": f, "rigid": r} for f, r in growth],
        "approximation": [
            {"model": model, "all": mean, "all_low": mean - 0.02, "random_99th": 0.5} | outcome(t)
            for model, mean in means.items()
        ],
        "model_comparisons": [
            {"model": a, "other": b} | outcome(gap) for a in means for b in means
        ],
        "flexible_vs_rigid_controlled": rows,
        "attested_vs_unattested": rows[: -len(others)],
    }


def finding(words, examples=100, **numbers):
    """Return the finding whose claim has these `words`, for the `tables` of these `numbers`."""
    [match] = [one for one in findings(tables(**numbers), examples) if words in one.claim]
    return match


@pytest.mark.parametrize(
    ("t", "cos_n", "verdict", "evidence"),
    [
        (5, {}, Verdict.HOLDS, "Significantly so for wadd, fadd, mult, lfm and pooled."),
        (5, {"mult": 1}, Verdict.PARTLY, "No significant difference for mult."),
        (5, {"lfm": -5}, Verdict.MIXED, "Significantly the reverse for lfm."),
        (-5, {}, Verdict.FAILS, "Significantly the reverse for wadd"),
        (2, {}, Verdict.NOT_SHOWN, "No significant difference"),
        (2, {"lfm": -1}, Verdict.NOT_SHOWN, "leaning that way: 4 of 5."),
        (2, {"lfm": 3.2}, Verdict.NOT_SHOWN, "Too narrowly significant to count for lfm."),
        (2, {"pooled": 5}, Verdict.NOT_SHOWN, "Significantly so for pooled."),
        (None, {}, Verdict.UNTESTED, "Too few."),
    ],
)
def test_a_claim_across_models(t, cos_n, verdict, evidence):
    judged = finding("closer to the noun", t=t, cos_n=cos_n)
    assert judged.verdict == verdict
    assert evidence in judged.evidence


def test_the_directions_are_the_papers():
    classes = tables(t=5, cos_ay=-5, pmi_gap=-5, means=dict.fromkeys(MODELS, 0.6) | {"lfm": 0.7})
    orders = tables(t=-5, cos_ay=5, delta_pmi=-11, delta_pmi_free=-11)
    judged = findings(classes | {"attested_vs_unattested": orders["attested_vs_unattested"]}, 100)
    assert {one.verdict for one in judged} == {Verdict.HOLDS}


@pytest.mark.parametrize(
    ("growth", "verdict", "evidence"),
    [
        ([(5, 95), (20, 80), (40, 60)], Verdict.HOLDS, "rises (5.0% to 40.0%)"),
        ([(30, 70), (20, 80), (5, 95)], Verdict.FAILS, "falls"),
        ([(9, 91), (20, 80), (5, 95)], Verdict.FAILS, "no steady trend"),
        ([(35, 65)], Verdict.NOT_SHOWN, "interval is 30.0% to 40.0%"),
        ([(2, 3)], Verdict.UNTESTED, "too few"),
        ([(0, 0)], Verdict.UNTESTED, "No phrase"),
    ],
)
def test_the_flexible_share(growth, verdict, evidence):
    judged = finding("nearly as common", growth=growth)
    assert judged.verdict == verdict
    assert evidence in judged.evidence


def test_the_models():
    means = {"wadd": 0.4, "fadd": 0.56, "mult": 0.51, "lfm": 0.55, "pooled": 0.6}
    assert finding("lfm predicts", means=means).verdict == Verdict.FAILS
    assert "Best of all is pooled" in finding("lfm predicts", means=means).evidence
    assert finding("lfm predicts", means=means, gap=1).verdict == Verdict.NOT_SHOWN
    assert finding("lfm predicts", means={"wadd": 0.4}).verdict == Verdict.UNTESTED
    narrow = means | {"fadd": 0.58}
    assert "or more: fadd and pooled." in finding("two-word", means=narrow).evidence


def test_a_small_corpus_is_not_comparable():
    for growth in ([(5, 95)], [(50, 50)]):
        judged = finding("nearly as common", growth=growth, tokens=10**8)
        assert judged.verdict == "Not comparable"
        assert "in 100.0 million tokens" in judged.evidence
    for gap in (1, 9):
        judged = finding("lfm predicts", means={"fadd": 0.6, "lfm": 0.5}, gap=gap, examples=36)
        assert judged.verdict == "Not comparable"
        assert "from 36 examples" in judged.evidence
    assert finding("lfm predicts", means={"fadd": 0.5, "lfm": 0.6}, examples=36).verdict == "Holds"


def test_the_papers_table_4_decides_nothing():
    numbers = tables(t=9)
    numbers["flexible_vs_rigid"] = numbers.pop("flexible_vs_rigid_controlled")
    resting = [one for one in findings(numbers, 100) if one.table == "flexible_vs_rigid"]
    assert [one.verdict for one in resting] == [Verdict.UNTESTED] * 5


def test_association_must_survive_without_the_phrases_own_counts():
    for free, gap, verdict in ((1, 1, "NOT_SHOWN"), (9, -1, "PARTLY"), (9, 9, "MIXED")):
        judged = finding("tightly bound", delta_pmi=9, delta_pmi_free=free, pmi_gap=gap)
        assert judged.verdict.name == verdict
    assert finding("strongest", t=1, delta_pmi=-9, delta_pmi_free=-1).verdict == Verdict.PARTLY
    for t, verdict in ((-9.5, Verdict.NOT_SHOWN), (-20, Verdict.FAILS), (-4, Verdict.HOLDS)):
        assert finding("strongest", t=t, delta_pmi=-9, delta_pmi_free=-9).verdict == verdict
