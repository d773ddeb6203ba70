"""The rules that turn the rows of a table into a verdict and its evidence."""

from enum import StrEnum

from aanspark.base.wording import Row, fixed, interval, large, listed, percent, whole
from aanspark.replication import paper
from aanspark.report.study.results import PAPER_SHARE, flexible_share
from aanspark.study.migrations import UNCORRECTED

COMMON_SHARE = 1 / 3
"""Flexible order is "nearly as common" when there is a flexible AAN for every two rigid ones."""
TREND_AANS = 30
"""A smaller corpus needs this many for its share to count towards a trend."""
BASELINE_LEEWAY = 0.05
"""How far the 99th percentile of random pairs moves between equally good spaces."""
COMPARABLE = 1 / 2
"""With less than this share of the paper's text or examples, a test is not the paper's."""

_OUTCOMES = {1: "significant", 0: "not significant", -1: "significant, the opposite way"}


class Verdict(StrEnum):
    HOLDS = "Holds"
    PARTLY = "Holds in part"
    MIXED = "Mixed"
    FAILS = "Does not hold"
    NOT_SHOWN = "Not shown"
    INCOMPARABLE = "Not comparable"
    UNTESTED = "Not tested"


ANSWERS = {
    Verdict.HOLDS: "Yes",
    Verdict.PARTLY: "In part",
    Verdict.FAILS: "No",
    Verdict.INCOMPARABLE: "Too little text",
}
"""Of another language the paper claims nothing, so there its claims are questions."""


def of_measure(rows: list[Row], measure: str) -> list[Row]:
    return [row for row in rows if row["measure"] == measure]


def _untested(rows: list[Row]) -> tuple[Verdict, str]:
    reasons = [row["note"] for row in rows if row["note"]]
    return Verdict.UNTESTED, reasons[0] if reasons else "No model was fitted."


def _models(rows: list[Row]) -> str:
    return listed("corpus vectors" if row["model"] == "corp" else row["model"] for row in rows)


def judge_share(growth: list[Row], bounds: list[Row], beside: bool = True) -> tuple[Verdict, str]:
    """The last row of `growth` is the whole corpus. The paper's share may stand `beside` it."""
    kept, share = growth[-1]["flexible"] + growth[-1]["rigid"], flexible_share(growth[-1])
    if share is None:
        return Verdict.UNTESTED, "No phrase passed the filters."
    theirs = f", against {percent(PAPER_SHARE)} in the paper's {large(paper.TOKENS)} tokens"
    text = f"Of {whole(kept)} phrases, {percent(share)} are flexible{theirs * beside}."
    if not bounds or bounds[0]["share_low"] is None:
        return Verdict.UNTESTED, f"{text} {bounds[0]['note'] if bounds else UNCORRECTED}"
    low, high = bounds[0]["share_low"], bounds[0]["share_high"]
    text += f" The 95% interval is {percent(low)} to {percent(high)}."
    smaller = [
        row["flexible"] / count
        for row in growth[:-1]
        if (count := row["flexible"] + row["rigid"]) >= TREND_AANS
    ]
    if len(smaller) > 1:
        shares = [*smaller, share]
        trend = "shows no steady trend"
        if len(set(shares)) > 1 and shares in (sorted(shares), sorted(shares, reverse=True)):
            trend = "rises" if share > shares[0] else "falls"
        text += (
            f" As this corpus grows the share {trend} "
            f"({percent(min(shares))} to {percent(max(shares))})."
        )
    if growth[-1]["tokens"] < COMPARABLE * paper.TOKENS:
        return Verdict.INCOMPARABLE, (
            f"{text} But in {large(growth[-1]['tokens'])} tokens most phrases are too rare for "
            "their reverse to be seen, and so count as rigid."
        )
    if low < COMMON_SHARE <= high:
        return Verdict.NOT_SHOWN, text
    return Verdict.HOLDS if low >= COMMON_SHARE else Verdict.FAILS, text


def _of_the_paper(rows: list[Row]) -> list[Row]:
    """The paper's claims are about its own models: those that we add do not decide them."""
    return [row for row in rows if row["model"] in ("corp", *paper.MODELS)] or rows


def above_chance(rows: list[Row]) -> tuple[Verdict, str]:
    tested = [row for row in rows if None not in (row["all_low"], row["random_99th"])]
    if not tested:
        return _untested(rows)
    baseline, means = tested[0]["random_99th"], [row["all"] for row in tested]
    above = [row for row in tested if row["all_low"] > baseline + BASELINE_LEEWAY]
    spread = interval(min(means), max(means)) if len(means) > 1 else fixed(means[0])
    text = (
        f"The mean cosine with corpus vectors is {spread}, and 99% of random pairs of phrases lie "
        f"below {fixed(baseline)}. Above that with its whole interval, by {BASELINE_LEEWAY} or "
        f"more: {_models(above) if above else 'no model'}."
    )
    passed = [row in above for row in _of_the_paper(tested)]
    if not any(passed):
        return Verdict.NOT_SHOWN, text
    return Verdict.HOLDS if all(passed) else Verdict.PARTLY, text


def best_model(rows: list[Row], comparisons: list[Row], examples: float) -> tuple[Verdict, str]:
    means = {row["model"]: row["all"] for row in rows if row["all"] is not None}
    rivals = [model for model in means if model in paper.MODELS and model != "lfm"]
    if "lfm" not in means or not rivals:
        reasons = [row["note"] for row in rows if row["model"] == "lfm" and row["note"]]
        return Verdict.UNTESTED, reasons[0] if reasons else "It needs lfm and another model."
    tests = {frozenset((row["model"], row["other"])): row for row in comparisons}

    def gap(model: str, other: str) -> str:
        row = tests[frozenset((model, other))]
        if row["significant"]:
            return "a significant gap" if row["firm"] else "a narrowly significant gap"
        return "no test" if row["significant"] is None else "no significant gap"

    rival = max(rivals, key=lambda model: means[model])
    leader, second = sorted(("lfm", rival), key=lambda model: -means[model])
    decisive, remark = tests[frozenset((leader, second))], gap(leader, second)
    if decisive["significant"] is None:
        return _untested([decisive])
    text = f"lfm reaches {fixed(means['lfm'], 3)} and {rival} {fixed(means[rival], 3)}: {remark}."
    if (best := max(means, key=lambda model: means[model])) not in paper.MODELS:
        text += (
            f" Best of all is {best}, which is not in the paper, with {fixed(means[best], 3)}: "
            f"{gap(best, leader)}."
        )
    # Too few examples are a handicap, which excuses a loss and takes nothing from a win.
    if decisive["firm"] and leader == "lfm":
        return Verdict.HOLDS, text
    if examples < COMPARABLE * paper.LFM_EXAMPLES:
        return Verdict.INCOMPARABLE, (
            f"{text} But lfm learns a matrix for each adjective, here from {whole(examples)} "
            f"examples on average, and in the paper from at least {paper.LFM_EXAMPLES}."
        )
    return Verdict.FAILS if decisive["firm"] else Verdict.NOT_SHOWN, text


def _direction(row: Row, sign: int) -> int:
    """1 if the test is firm in the direction of `sign`, -1 if against it, else 0."""
    return 0 if not row["firm"] else 1 if row["t"] * sign > 0 else -1


def by_model(rows: list[Row], sign: int) -> tuple[Verdict, str]:
    tested = [row for row in rows if row["p"] is not None]
    if not tested:
        return _untested(rows)
    agreeing, against, null = ([r for r in tested if _direction(r, sign) == d] for d in (1, -1, 0))
    sentences = [
        f"{opening} {_models(own)}."
        for opening, own in (
            ("Significantly so for", agreeing),
            ("Significantly the reverse for", against),
            ("Too narrowly significant to count for", [r for r in null if r["significant"]]),
            ("No significant difference for", [r for r in null if not r["significant"]]),
            ("No test for", [row for row in rows if row["p"] is None]),
        )
        if own
    ]
    if null:
        leaning = sum(row["t"] * sign > 0 for row in null)
        sentences.append(f"Of those that do not count, leaning that way: {leaning} of {len(null)}.")
    directions = {_direction(row, sign) for row in _of_the_paper(tested)}
    return _verdict(directions), " ".join(sentences)


def _verdict(directions: set[int]) -> Verdict:
    if -1 in directions:
        return Verdict.MIXED if 1 in directions else Verdict.FAILS
    if 1 in directions:
        return Verdict.PARTLY if 0 in directions else Verdict.HOLDS
    return Verdict.NOT_SHOWN


def binding(rows: list[Row]) -> tuple[Verdict, str]:
    """The signed difference comes out wherever order follows association, so the adjectives of a
    flexible triple must also be more evenly bound."""
    [free], [gap] = of_measure(rows, "delta_pmi_free"), of_measure(rows, "pmi_gap")
    if free["p"] is None or gap["p"] is None:
        return _untested([free, gap])
    signed, even = _direction(free, +1), _direction(gap, -1)
    return _verdict({signed, even}), (
        f"Without each phrase's own occurrences, the effect size is {fixed(free['effect'])} "
        f"({_OUTCOMES[signed]}). That the two adjectives are more evenly bound in flexible "
        f"phrases, which needs no choice of order, has {fixed(-gap['effect'])} ({_OUTCOMES[even]})."
    )


def _association(rows: list[Row]) -> tuple[Verdict, str]:
    """A rigid AAN's own occurrences push `delta_pmi` the paper's way, so both forms must agree."""
    [plain], [free] = of_measure(rows, "delta_pmi"), of_measure(rows, "delta_pmi_free")
    if plain["p"] is None or free["p"] is None:
        return _untested([plain, free])
    directions = _direction(plain, -1), _direction(free, -1)
    text = (
        f"The effect size is {fixed(plain['effect'])} ({_OUTCOMES[directions[0]]}), and "
        f"{fixed(free['effect'])} ({_OUTCOMES[directions[1]]}) once each phrase's own occurrences "
        "are taken out of the counts."
    )
    return _verdict(set(directions)), text


def strongest_cue(rows: list[Row]) -> tuple[Verdict, str]:
    verdict, text = _association(rows)
    if verdict not in (Verdict.HOLDS, Verdict.PARTLY):
        return verdict, text
    bounded = [row for row in rows if row["effect_low"] is not None]
    cosines = _of_the_paper([row for row in bounded if row["measure"] in paper.COSINES])
    cues = [row for row in bounded if row["measure"] not in paper.COSINES]
    if not cosines or not cues:
        return Verdict.UNTESTED, f"{text} There are no intervals to compare with other cues."
    best = max(cosines, key=lambda row: abs(row["effect"]))
    text += (
        f" The strongest cue from the paper's models, {best['measure']} of {best['model']}, "
        f"has {fixed(best['effect'])}."
    )
    weakest, strongest = _strength(best)
    directions = {(low > strongest) - (high < weakest) for low, high in map(_strength, cues)}
    if weaker := [row["measure"] for row in cues if _strength(row)[1] < weakest]:
        text += f" That is clearly stronger than {listed(weaker)}."
    return _verdict(directions), text + " Their intervals overlap." * (directions == {0})


def _strength(row: Row) -> tuple[float, float]:
    """The interval of an effect, turned so that larger is stronger."""
    low, high = row["effect_low"], row["effect_high"]
    return (low, high) if row["effect"] > 0 else (-high, -low)
