"""The rules that turn a study's statistical tests into verdicts on the paper's claims.

Each `judge_` function takes rows of the result tables, and returns a verdict with a few sentences
of evidence. Its docstring states the rule. `findings.py` says which rule judges which claim.

Three ideas are common to the rules:

- A test counts only if its row is `firm`. Such a test is significant after allowing for words that
  phrases share and after Bonferroni's correction. If it rests on vectors from NMF, it would also
  stay significant with another, equally good factorisation.
- Each test speaks for the claim, against it, or neither way (`Outcome`). Where a claim has several
  tests, `_combined_verdict` makes one verdict of them.
- The paper's claims are about its own composition models. The evidence also names the models that
  aanspark adds, but they decide a verdict only if none of the paper's was tested.
"""

from enum import Enum, StrEnum
from typing import NamedTuple

from aanspark.base.wording import Row, fixed, interval, large, listed, percent, whole
from aanspark.replication import paper
from aanspark.report.study.result_tables import PAPER_SHARE, flexible_share
from aanspark.study.migrations import UNCORRECTED

COMMON_SHARE = 1 / 3
"""Flexible order is "nearly as common" when there is a flexible AAN for every two rigid ones."""
MIN_AANS_FOR_TREND = 30
"""The flexible share of a smaller corpus counts towards a trend only if it has this many AANs."""
BASELINE_LEEWAY = 0.05
"""The cosine that 99% of random pairs lie below moves this far between equally good spaces."""
COMPARABLE_SIZE = 1 / 2
"""A test is not comparable with the paper's if it has less than this share of the paper's data."""

HIGHER, LOWER = +1, -1
"""The sign that a claim expects of a test's t statistic."""


class Verdict(StrEnum):
    """What a study says of a claim. Each value is the label that the report shows."""

    HOLDS = "Holds"
    PARTLY = "Holds in part"
    MIXED = "Mixed"
    FAILS = "Does not hold"
    NOT_SHOWN = "Not shown"
    """The claim was tested, and the evidence is too weak either way."""
    INCOMPARABLE = "Not comparable"
    """The study has too little text to test the claim as the paper did."""
    UNTESTED = "Not tested"


ANSWERS = {
    Verdict.HOLDS: "Yes",
    Verdict.PARTLY: "In part",
    Verdict.FAILS: "No",
    Verdict.INCOMPARABLE: "Too little text",
}
"""The labels for a language that the paper did not study, where its claims are put as questions."""


class Judgement(NamedTuple):
    verdict: Verdict
    evidence: str


class Outcome(Enum):
    """What one test says of a claim. Each value is the wording for the evidence."""

    FOR = "significant"
    AGAINST = "significant, the opposite way"
    NEITHER = "not significant"


def _outcome(test: Row, expected_sign: int) -> Outcome:
    if not test["firm"]:
        return Outcome.NEITHER
    return Outcome.FOR if test["t"] * expected_sign > 0 else Outcome.AGAINST


def _combined_verdict(outcomes: set[Outcome]) -> Verdict:
    """Return the verdict on a claim whose tests had these outcomes."""
    if Outcome.FOR in outcomes and Outcome.AGAINST in outcomes:
        return Verdict.MIXED
    if Outcome.AGAINST in outcomes:
        return Verdict.FAILS
    if outcomes == {Outcome.FOR}:
        return Verdict.HOLDS
    if Outcome.FOR in outcomes:
        return Verdict.PARTLY
    return Verdict.NOT_SHOWN


def judge_flexible_share(growth: list[Row], intervals: list[Row], cite_paper: bool) -> Judgement:
    """Judge whether flexible order is nearly as common as rigid order.

    The claim holds if the 95% interval of the flexible share lies wholly at or above
    `COMMON_SHARE`, fails if it lies wholly below, and is otherwise not shown. A corpus of less than
    half the paper's size is not comparable, because rare phrases look rigid there. Without an
    interval the claim is not tested, whatever the size.

    `growth` has the counts of each class at rising corpus sizes, and ends with the whole corpus.
    `intervals` has the one row of the table `flexible_share`, or none if the study lacks it.
    With `cite_paper`, the evidence gives the paper's share too.
    """
    *smaller_corpora, corpus = growth
    share = flexible_share(corpus)
    if share is None:
        return Judgement(Verdict.UNTESTED, "No phrase passed the filters.")
    kept = corpus["flexible"] + corpus["rigid"]
    evidence = f"Of {whole(kept)} phrases, {percent(share)} are flexible"
    if cite_paper:
        evidence += f", against {percent(PAPER_SHARE)} in the paper's {large(paper.TOKENS)} tokens"
    evidence += "."
    if not intervals or intervals[0]["share_low"] is None:
        reason = intervals[0]["note"] if intervals else UNCORRECTED
        return Judgement(Verdict.UNTESTED, f"{evidence} {reason}")
    low, high = intervals[0]["share_low"], intervals[0]["share_high"]
    evidence += f" The 95% interval is {percent(low)} to {percent(high)}."
    evidence += _describe_trend(smaller_corpora, share)

    if corpus["tokens"] < COMPARABLE_SIZE * paper.TOKENS:
        evidence += (
            f" But in {large(corpus['tokens'])} tokens most phrases are too rare for their reverse "
            "to be seen, and so count as rigid."
        )
        return Judgement(Verdict.INCOMPARABLE, evidence)
    if low >= COMMON_SHARE:
        return Judgement(Verdict.HOLDS, evidence)
    if high < COMMON_SHARE:
        return Judgement(Verdict.FAILS, evidence)
    return Judgement(Verdict.NOT_SHOWN, evidence)


def _describe_trend(smaller_corpora: list[Row], final_share: float) -> str:
    """Return a sentence on how the share changes with corpus size, or "" if too few sizes tell."""
    shares = []
    for row in smaller_corpora:
        kept = row["flexible"] + row["rigid"]
        if kept >= MIN_AANS_FOR_TREND:
            shares.append(row["flexible"] / kept)
    if len(shares) < 2:
        return ""
    shares.append(final_share)
    if shares == sorted(shares) and final_share > shares[0]:
        trend = "rises"
    elif shares == sorted(shares, reverse=True) and final_share < shares[0]:
        trend = "falls"
    else:
        trend = "shows no steady trend"
    extremes = f"{percent(min(shares))} to {percent(max(shares))}"
    return f" As this corpus grows the share {trend} ({extremes})."


def judge_above_chance(approximation: list[Row]) -> Judgement:
    """Judge whether the composition models predict the corpus vectors of AANs better than chance.

    Chance is the cosine that 99% of random pairs of phrases lie below. A model passes if the whole
    95% interval of its mean cosine exceeds that by more than `BASELINE_LEEWAY`. The claim holds if
    all the paper's models pass, holds in part if some do, and is otherwise not shown.
    """
    tested = [row for row in approximation if None not in (row["all_low"], row["random_99th"])]
    if not tested:
        return _untested(approximation)
    chance = tested[0]["random_99th"]
    passing = [row for row in tested if row["all_low"] > chance + BASELINE_LEEWAY]
    means = [row["all"] for row in tested]
    spread = interval(min(means), max(means)) if len(means) > 1 else fixed(means[0])
    evidence = (
        f"The mean cosine with corpus vectors is {spread}, and 99% of random pairs of phrases lie "
        f"below {fixed(chance)}. Above that with its whole interval, by {BASELINE_LEEWAY} or "
        f"more: {_model_names(passing) if passing else 'no model'}."
    )
    outcomes = {Outcome.FOR if row in passing else Outcome.NEITHER for row in _deciding(tested)}
    return Judgement(_combined_verdict(outcomes), evidence)


def judge_lfm_is_best(
    approximation: list[Row], comparisons: list[Row], examples_per_adjective: float
) -> Judgement:
    """Judge whether lfm, the lexical function model, predicts AAN vectors best.

    One test decides: that between lfm and the best of the paper's other models. The claim holds if
    lfm firmly leads, fails if it firmly trails, and is otherwise not shown. But unless lfm leads
    firmly, a study with less than half the paper's training examples is not comparable. Too few
    examples are a handicap, which excuses a loss and takes nothing from a win.

    `comparisons` has the rows of `model_comparisons`: a test for each pair of models.
    """
    means = {row["model"]: row["all"] for row in approximation if row["all"] is not None}
    rivals = [model for model in means if model in paper.MODELS and model != "lfm"]
    if "lfm" not in means or not rivals:
        lfm_rows = [row for row in approximation if row["model"] == "lfm"]
        return _untested(lfm_rows, "It needs lfm and another model.")
    tests = {frozenset((row["model"], row["other"])): row for row in comparisons}
    rival = max(rivals, key=lambda model: means[model])
    leader = "lfm" if means["lfm"] >= means[rival] else rival
    decisive = tests[frozenset(("lfm", rival))]
    if decisive["significant"] is None:
        return _untested([decisive])
    evidence = (
        f"lfm reaches {fixed(means['lfm'], 3)} and {rival} {fixed(means[rival], 3)}: "
        f"{_describe_gap(decisive)}."
    )
    best = max(means, key=lambda model: means[model])
    if best not in paper.MODELS:
        evidence += (
            f" Best of all is {best}, which is not in the paper, with {fixed(means[best], 3)}: "
            f"{_describe_gap(tests[frozenset((best, leader))])}."
        )

    if decisive["firm"] and leader == "lfm":
        return Judgement(Verdict.HOLDS, evidence)
    if examples_per_adjective < COMPARABLE_SIZE * paper.LFM_EXAMPLES:
        evidence += (
            " But lfm learns a matrix for each adjective, here from "
            f"{whole(examples_per_adjective)} examples on average, and in the paper from at least "
            f"{paper.LFM_EXAMPLES}."
        )
        return Judgement(Verdict.INCOMPARABLE, evidence)
    if decisive["firm"]:
        return Judgement(Verdict.FAILS, evidence)
    return Judgement(Verdict.NOT_SHOWN, evidence)


def _describe_gap(test: Row) -> str:
    if test["significant"] is None:
        return "no test"
    if not test["significant"]:
        return "no significant gap"
    return "a significant gap" if test["firm"] else "a narrowly significant gap"


def judge_across_models(tests: list[Row], measure: str, expected_sign: int) -> Judgement:
    """Judge a claim that one measure is `HIGHER` or `LOWER`, which has a test for each model.

    The verdict combines the outcomes of the paper's models.
    """
    rows = [row for row in tests if row["measure"] == measure]
    tested = [row for row in rows if row["p"] is not None]
    if not tested:
        return _untested(rows)
    by_outcome: dict[Outcome, list[Row]] = {outcome: [] for outcome in Outcome}
    for row in tested:
        by_outcome[_outcome(row, expected_sign)].append(row)
    undecided = by_outcome[Outcome.NEITHER]
    groups = {
        "Significantly so for": by_outcome[Outcome.FOR],
        "Significantly the reverse for": by_outcome[Outcome.AGAINST],
        "Too narrowly significant to count for": [row for row in undecided if row["significant"]],
        "No significant difference for": [row for row in undecided if not row["significant"]],
        "No test for": [row for row in rows if row["p"] is None],
    }
    sentences = [f"{opening} {_model_names(group)}." for opening, group in groups.items() if group]
    if undecided:
        leaning = sum(row["t"] * expected_sign > 0 for row in undecided)
        sentences.append(
            f"Of those that do not count, leaning that way: {leaning} of {len(undecided)}."
        )
    outcomes = {_outcome(row, expected_sign) for row in _deciding(tested)}
    return Judgement(_combined_verdict(outcomes), " ".join(sentences))


def judge_inner_binding(class_tests: list[Row]) -> Judgement:
    """Judge whether the inner adjective is more tightly bound to the noun in rigid phrases.

    The verdict combines two tests of flexible minus rigid phrases:

    - `delta_pmi_free` should be higher. It is the outer adjective's PMI with the noun minus the
      inner one's, without the phrase's own uses.
    - `pmi_gap`, the absolute value of that difference, should be lower.

    The first test is not enough. Flexible phrases enter it in both orders, so their differences
    cancel out, and it succeeds whenever rigid phrases put the more closely bound adjective inside.
    The second shows that the two adjectives of a flexible phrase are really more evenly bound.
    """
    signed, gap = _only_test(class_tests, "delta_pmi_free"), _only_test(class_tests, "pmi_gap")
    if signed["p"] is None or gap["p"] is None:
        return _untested([signed, gap])
    signed_outcome, gap_outcome = _outcome(signed, HIGHER), _outcome(gap, LOWER)
    evidence = (
        f"Without each phrase's own occurrences, the effect size is {fixed(signed['effect'])} "
        f"({signed_outcome.value}). That the two adjectives are more evenly bound in flexible "
        f"phrases, which needs no choice of order, has {fixed(-gap['effect'])} "
        f"({gap_outcome.value})."
    )
    return Judgement(_combined_verdict({signed_outcome, gap_outcome}), evidence)


def judge_association_is_strongest(order_tests: list[Row]) -> Judgement:
    """Judge whether association with the noun (PMI) is the strongest cue to the attested order.

    Association must first be a cue at all: unless `_judge_association` finds that it is, at least
    in part, its verdict stands. Then each measure of association is compared with the cosine that
    has the largest effect. It speaks for the claim if its 95% interval lies wholly above the
    cosine's, and against the claim if wholly below. The verdict combines these outcomes.
    """
    verdict, evidence = _judge_association(order_tests)
    if verdict not in (Verdict.HOLDS, Verdict.PARTLY):
        return Judgement(verdict, evidence)
    with_interval = [row for row in order_tests if row["effect_low"] is not None]
    # Our own composition model is left out here, because it is not one of the paper's.
    cosines = _deciding([row for row in with_interval if row["measure"] in paper.COSINES])
    associations = [row for row in with_interval if row["measure"] not in paper.COSINES]
    if not cosines or not associations:
        evidence += " There are no intervals to compare with other cues."
        return Judgement(Verdict.UNTESTED, evidence)
    best_cosine = max(cosines, key=lambda row: abs(row["effect"]))
    evidence += (
        f" The strongest cue from the paper's models, {best_cosine['measure']} of "
        f"{best_cosine['model']}, has {fixed(best_cosine['effect'])}."
    )

    cosine_low, cosine_high = _strength_interval(best_cosine)
    outcomes, weaker_measures = set(), []
    for row in associations:
        low, high = _strength_interval(row)
        if low > cosine_high:
            outcomes.add(Outcome.FOR)
        elif high < cosine_low:
            outcomes.add(Outcome.AGAINST)
            weaker_measures.append(row["measure"])
        else:
            outcomes.add(Outcome.NEITHER)
    if weaker_measures:
        evidence += f" That is clearly stronger than {listed(weaker_measures)}."
    if outcomes == {Outcome.NEITHER}:
        evidence += " Their intervals overlap."
    return Judgement(_combined_verdict(outcomes), evidence)


def _judge_association(order_tests: list[Row]) -> Judgement:
    """Judge whether the attested order puts the more associated adjective next to the noun.

    If so, `delta_pmi` is lower in the attested order. But a rigid AAN's own uses push it that way,
    so the verdict also takes in `delta_pmi_free`, which leaves those uses out.
    """
    plain, free = _only_test(order_tests, "delta_pmi"), _only_test(order_tests, "delta_pmi_free")
    if plain["p"] is None or free["p"] is None:
        return _untested([plain, free])
    plain_outcome, free_outcome = _outcome(plain, LOWER), _outcome(free, LOWER)
    evidence = (
        f"The effect size is {fixed(plain['effect'])} ({plain_outcome.value}), and "
        f"{fixed(free['effect'])} ({free_outcome.value}) once each phrase's own occurrences "
        "are taken out of the counts."
    )
    return Judgement(_combined_verdict({plain_outcome, free_outcome}), evidence)


def _strength_interval(test: Row) -> tuple[float, float]:
    """Return the interval of an effect size, mirrored if the effect is negative."""
    low, high = test["effect_low"], test["effect_high"]
    return (low, high) if test["effect"] > 0 else (-high, -low)


def _deciding(tests: list[Row]) -> list[Row]:
    """Return the tests of the paper's models and of corpus vectors, or all if there are none."""
    return [row for row in tests if row["model"] in ("corp", *paper.MODELS)] or tests


def _only_test(tests: list[Row], measure: str) -> Row:
    """Return the test of a measure that comes from counts, and so has no row for each model."""
    [test] = [row for row in tests if row["measure"] == measure]
    return test


def _untested(tests: list[Row], default_reason: str = "No model was fitted.") -> Judgement:
    """Return the verdict "not tested", with the first reason that these rows give."""
    reasons = [row["note"] for row in tests if row["note"]]
    return Judgement(Verdict.UNTESTED, reasons[0] if reasons else default_reason)


def _model_names(tests: list[Row]) -> str:
    return listed("corpus vectors" if row["model"] == "corp" else row["model"] for row in tests)
