"""Rank the groups of a comparison, and put its main test into plain words."""

from aanspark.base.wording import Row, counted, listed, shortened, whole

SIGNIFICANCE = 0.05
FREER, STRICTER, UNCLEAR = "freer", "stricter", "no clear difference"
_MOST_NAMED, _LONGEST_NAME = 8, 60


def with_verdicts(groups: list[Row]) -> list[Row]:
    """Return the rows with `verdict` and `rank`. The group with the largest `difference` is 1."""
    differences = [group["difference"] for group in groups if group["p"] is not None]
    rows = []
    for group in groups:
        rank = verdict = None
        if group["p"] is not None:
            rank = 1 + sum(other > group["difference"] + 1e-12 for other in differences)
            verdict = FREER if group["difference"] > 0 else STRICTER
            if group["p_adjusted"] >= SIGNIFICANCE:
                verdict = UNCLEAR
        rows.append(group | {"rank": rank, "verdict": verdict})
    return rows


def ranked(groups: list[Row]) -> list[Row]:
    """Return the groups from the freest to the strictest, and then those that have no rank."""
    return sorted(groups, key=lambda group: group["rank"] or len(groups) + 1)


def answer(groups: list[Row], comparable: int) -> str:
    """Say which groups are freer or stricter. `comparable` counts those that could be tested."""
    tested = [group for group in ranked(groups) if group["rank"]]
    if comparable < 2:
        return "There are no two groups to compare."
    if not tested:
        return (
            "The groups have too few texts or too few words in common to tell whether order is "
            "freer in one of them."
        )
    findings = [
        f"{verdict} in {_names(found)}"
        for verdict, from_the_extreme in ((FREER, tested), (STRICTER, tested[::-1]))
        if (found := [group for group in from_the_extreme if group["verdict"] == verdict])
    ]
    if not findings:
        sentence = "For the same words, no group's order is shown to be freer or stricter."
    elif comparable == 2 and len(findings) == 2:
        sentence = f"For the same words, order is {findings[0]} than in {_names(tested[1:])}."
    else:
        sentence = f"Compared with the same words in the other groups, order is {findings[0]}."
        sentence += "".join(f" It is {finding}." for finding in findings[1:])
    if untested := comparable - len(tested):
        sentence += (
            f" {counted(untested, 'group')} could not be tested, for lack of texts or of words in "
            "common with the others."
        )
    return sentence


def size_sentence(groups: list[Row], size: int) -> str:
    """Say at what size the flexibilities are given, and which groups are smaller than that."""
    if not size:
        return ""
    sentence = (
        "A larger sample has a higher flexibility, so each group's is given at an equal size of "
        f"{counted(size, 'use')}, with a pair counted once in each text."
    )
    shown = [group for group in groups if group["flexibility_low"] is not None]
    if smaller := [group for group in shown if group["size"] < size]:
        sentence += (
            f" A smaller group is given at its own size, and may look stricter: {_names(smaller)}."
        )
    return sentence


def _names(groups: list[Row]) -> str:
    names = [shortened(group["group"], _LONGEST_NAME) for group in groups[:_MOST_NAMED]]
    more = len(groups) - len(names)
    return listed([*names, f"{whole(more)} more"] if more else names)
