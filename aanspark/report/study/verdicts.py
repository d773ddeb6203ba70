"""The rules that turn a study's statistical tests into verdicts on the paper's claims.

Each `judge_` function takes rows of the result tables, and returns a verdict with a few sentences
of evidence. Its docstring states the rule. `findings.py` says which rule judges which claim, and
`outcomes.py` how several tests make one verdict.

The paper's claims are about its own composition models. A model that aanspark adds decides a
verdict only if none of the paper's was tested.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from aanspark.base.wording import Row, fixed, large, listed, percent, whole
from aanspark.replication import paper
from aanspark.replication.aans import Key
from aanspark.report.study.outcomes import (
    ENOUGH_TOKENS,
    Effect,
    Judgement,
    Verdict,
    judged,
    text_needed,
)
from aanspark.report.study.result_tables import PAPER_SHARE
from aanspark.study.migrations import UNCORRECTED

COMMON_SHARE = 1 / 3
"""Flexible order is "nearly as common" when there is a flexible AAN for every two rigid ones."""
SETTLED_TOKENS = 70_000_000
"""From about this size on, the flexible share of real English no longer grows with the corpus."""
BASELINE_LEEWAY = 0.05
"""The cosine that 99% of random pairs lie below moves this far between equally good spaces."""
FEWEST_EXAMPLES = paper.LFM_EXAMPLES / 2
"""With fewer training ANs for each adjective, a loss of `lfm` says nothing against the paper."""

HIGHER, LOWER = +1, -1
"""The sign that a claim expects of an effect."""

_PMI_NAMES = {
    "delta_pmi": "all uses",
    "delta_pmi_free": "the uses outside the phrase",
    "pmi_gap": "the size of the gap, whichever adjective leads",
}


class Corpus(NamedTuple):
    """What the rules need to know of a study, beside its tests."""

    tokens: int
    examples_per_adjective: float
    """The mean number of training ANs for each adjective."""
    beside_paper: bool = True
    """Whether it is of English AANs, so that the paper's figures are a yardstick."""


def judge_flexible_share(rows: list[Row], frequent: list[Row], corpus: Corpus) -> Judgement:
    """Judge whether flexible order is nearly as common as rigid order.

    The claim holds if the 95% interval of the flexible share lies wholly at or above
    `COMMON_SHARE`, fails if it lies wholly below, and is otherwise not shown. A corpus below
    `SETTLED_TOKENS` has too little text, because its rare phrases look rigid.

    `rows` are those of `flexible_share`, and `frequent` those of `flexible_share_frequent`. An old
    study may have neither.
    """
    if not rows or rows[0]["share_low"] is None:
        return _untested(rows, corpus, UNCORRECTED)

    def with_interval(row: Row) -> str:
        bounds = f"{percent(row['share_low'])} to {percent(row['share_high'])}"
        return f"{percent(row['share'])} ({bounds})"

    [row] = rows
    evidence = f"Of {whole(row['items'])} phrases, {with_interval(row)} are flexible."
    for common in frequent:
        if common["share_low"] is not None and common["items"] < row["items"]:
            evidence += (
                f" Of the {whole(common['items'])} at the paper's frequencies, "
                f"{with_interval(common)} are."
            )
    if corpus.beside_paper:
        evidence += f" The paper has {percent(PAPER_SHARE)}, in {large(paper.TOKENS)} tokens."
    if corpus.tokens < SETTLED_TOKENS:
        evidence += " But most phrases here are too rare for their reverse to be seen. "
        return Judgement(Verdict.INCOMPARABLE, evidence + text_needed(SETTLED_TOKENS))
    if row["share_low"] >= COMMON_SHARE:
        return Judgement(Verdict.HOLDS, evidence)
    if row["share_high"] < COMMON_SHARE:
        return Judgement(Verdict.FAILS, evidence)
    return Judgement(Verdict.NOT_SHOWN, f"{evidence} {text_needed(4 * corpus.tokens)}")


def judge_above_chance(approximation: list[Row], corpus: Corpus, is_frequent: bool) -> Judgement:
    """Judge whether the composition models predict the corpus vectors of AANs better than chance.

    Chance is the cosine that 99% of random pairs of phrases lie below. A model passes if the whole
    95% interval of its mean cosine exceeds that by more than `BASELINE_LEEWAY`. It counts against
    the claim if its interval lies as far below, but only if the AANs are at the paper's frequencies
    (`is_frequent`), since a rare phrase's vector is too noisy to predict.
    """
    tested = [row for row in approximation if None not in (row["all_low"], row["random_99th"])]
    if not tested:
        return _untested(approximation, corpus)
    chance, effects = tested[0]["random_99th"], []
    deciding = _of_the_papers_models(tested)
    for row in deciding:
        value, low, high = (row[name] - chance for name in ("all", "all_low", "all_high"))
        is_firm = low > BASELINE_LEEWAY or (is_frequent and high < -BASELINE_LEEWAY)
        effects.append(Effect(row["model"], value, low, high, is_firm))
    means = listed(f"{fixed(row['all'])} for {row['model']}" for row in deciding)
    opening = f"The mean cosine of predicted with corpus vectors is {means}. "
    papers = [paper.APPROXIMATION.get(row["model"]) for row in deciding]
    if corpus.beside_paper and all(papers):
        opening += f"The paper has {listed(fixed(row['all']) for row in papers if row)}. "
    opening += (
        f"Here 99% of random pairs lie below {fixed(chance)}, and the models' lead on that is"
    )
    return judged(effects, opening, corpus.tokens)


def judge_lfm_is_best(
    approximation: list[Row], comparisons: list[Row], corpus: Corpus
) -> Judgement:
    """Judge whether lfm, the lexical function model, predicts AAN vectors best.

    One test decides: that between lfm and the best of the paper's other models. Too few training
    examples are a handicap, which excuses a loss and takes nothing from a win.

    `comparisons` has the rows of `model_comparisons`: a test for each pair of models.
    """
    means = {row["model"]: row["all"] for row in approximation if row["all"] is not None}
    rivals = [model for model in means if model in paper.MODELS and model != "lfm"]
    if "lfm" not in means or not rivals:
        lfm_rows = [row for row in approximation if row["model"] == "lfm"]
        return _untested(lfm_rows, corpus, "It needs lfm and another model.")
    rival = max(rivals, key=lambda model: means[model])
    test = next(row for row in comparisons if {row["model"], row["other"]} == {"lfm", rival})
    if test["p"] is None or test["low"] is None:
        return _untested([test], corpus, "Run `aanspark run` on this study again for an interval.")
    sign = 1 if test["model"] == "lfm" else -1
    low, high = sorted([sign * test["low"], sign * test["high"]])
    papers = paper.APPROXIMATION["lfm"]["all"] - paper.APPROXIMATION[rival]["all"]
    lead = Effect(
        "",
        sign * test["difference"],
        low,
        high,
        test["firm"],
        papers if corpus.beside_paper else None,
    )
    opening = f"lfm has a mean cosine of {fixed(means['lfm'], 3)}. Its lead over {rival} is"
    verdict, evidence = judged([lead], opening, corpus.tokens, places=3)
    if (best := max(means, key=lambda model: means[model])) not in paper.MODELS:
        evidence += (
            f" Best of all is {best}, which is not in the paper, with {fixed(means[best], 3)}."
        )
    examples = corpus.examples_per_adjective
    if verdict in (Verdict.FAILS, Verdict.SMALLER) and examples < FEWEST_EXAMPLES:
        # The number of examples grows about with the square root of the corpus's size.
        needed = corpus.tokens * (FEWEST_EXAMPLES / max(examples, 1)) ** 2
        evidence += (
            f" But lfm learns each adjective here from {whole(examples)} examples on average, and "
            f"in the paper from at least {paper.LFM_EXAMPLES}. {text_needed(needed)}"
        )
        return Judgement(Verdict.INCOMPARABLE, evidence)
    return Judgement(verdict, evidence)


def judge_across_models(
    tests: list[Row], measure: str, sign: int, papers: Mapping[Key, float], corpus: Corpus
) -> Judgement:
    """Judge a claim that one measure is `HIGHER` or `LOWER`, which has a test for each model.

    `papers` has the paper's effect for each row in which it found the claim to be significant.
    Those rows decide, if the study has any of them.
    """
    rows = [row for row in tests if row["measure"] == measure]
    tested = [row for row in rows if row["p"] is not None]
    if not tested:
        return _untested(rows, corpus)
    effects = []
    for row in [r for r in tested if (r["model"], measure) in papers] or _of_the_papers_models(
        tested
    ):
        size = papers.get((row["model"], measure)) if corpus.beside_paper else None
        name = "corpus vectors" if row["model"] == "corp" else row["model"]
        effects.append(_effect(name, row, sign)._replace(papers=size and sign * size))
    return judged(effects, "The effect is", corpus.tokens)


def judge_inner_binding(tests: list[Row], corpus: Corpus) -> Judgement:
    """Judge whether the inner adjective is more tightly bound to the noun where order is fixed.

    The verdict combines two graded tests. In a freer triple:

    - `delta_pmi_free` should be higher. It is the outer adjective's PMI with the noun minus the
      inner one's, without the phrase's own uses.
    - `pmi_gap`, the absolute value of that difference, should be lower.

    The first test is not enough. A free triple's commoner order is partly luck, so its difference
    is near 0 on average even if its adjectives are as unequal as a fixed triple's.
    """
    signs = {"delta_pmi_free": HIGHER, "pmi_gap": LOWER}
    rows = [row for row in tests if row["measure"] in signs]
    if not rows or any(row["p"] is None for row in rows):
        return _untested(rows, corpus)
    names = _PMI_NAMES | {"delta_pmi_free": "the inner adjective's lead"}
    effects = [_effect(names[row["measure"]], row, signs[row["measure"]]) for row in rows]
    return judged(effects, "The effect is", corpus.tokens)


def judge_association_is_strongest(order_tests: list[Row], corpus: Corpus) -> Judgement:
    """Judge whether association with the noun (PMI) is the strongest cue to the attested order.

    Each of the two measures of association is set against the cosine with the largest effect. A
    rigid AAN's own uses push `delta_pmi` the paper's way, and `delta_pmi_free` leaves them out. The
    interval of a lead takes the two effects for independent, which makes it somewhat too wide.
    """
    tested = [row for row in order_tests if row["effect_low"] is not None]
    cosines = _of_the_papers_models([row for row in tested if row["measure"] in paper.COSINES])
    associations = [row for row in tested if row["measure"] in _PMI_NAMES]
    if not cosines or not associations:
        return _untested(order_tests, corpus)
    best = max(cosines, key=lambda row: abs(row["effect"]))
    sizes = sorted(map(abs, paper.ORDER_EFFECTS.values()))
    papers_lead = sizes[-1] - sizes[-2] if corpus.beside_paper else None
    effects = []
    for row in associations:
        lead = LOWER * row["effect"] - abs(best["effect"])
        margin = math.hypot(*((r["effect_high"] - r["effect_low"]) / 2 for r in (row, best)))
        name = _PMI_NAMES[row["measure"]]
        effects.append(
            Effect(name, lead, lead - margin, lead + margin, abs(lead) > margin, papers_lead)
        )
    opening = (
        f"The strongest other cue, {best['measure']} of {best['model']}, has an effect of "
        f"{fixed(abs(best['effect']))}. Association leads it by"
    )
    return judged(effects, opening, corpus.tokens)


def _effect(name: str, test: Row, sign: int) -> Effect:
    low, high = sorted([sign * test["effect_low"], sign * test["effect_high"]])
    return Effect(name, sign * test["effect"], low, high, bool(test["firm"]))


def _of_the_papers_models(tests: list[Row]) -> list[Row]:
    """Return the tests of the paper's models and of corpus vectors, or all if there are none."""
    return [row for row in tests if row["model"] in ("corp", *paper.MODELS)] or tests


def _untested(tests: list[Row], corpus: Corpus, default: str = "No model was fitted.") -> Judgement:
    """Return the verdict "not tested", with the first reason that these rows give."""
    reason = next((row["note"] for row in tests if row["note"]), default)
    if reason.startswith("Too few"):
        reason += f" {text_needed(max(ENOUGH_TOKENS, 2 * corpus.tokens))}"
    return Judgement(Verdict.UNTESTED, reason)
