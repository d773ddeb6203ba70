"""Whether the parser has learnt the rule, as far as one run's direct test can tell.

F has no say, since a parser can score well while it ignores the marker.
"""

from dataclasses import dataclass
from enum import StrEnum

from aanspark.wow.results import Row

KNOWN_ABOVE, UNKNOWN_BELOW = 90, 50
"""In percent of sentences. The whole interval must lie beyond these."""
FEWEST = 30
"""With fewer sentences a bootstrap interval is too narrow, and has no width if they all agree."""
MOST_SEEN = 0.05
"""If more of the scored sentences are training sentences, success may be memory."""


class Verdict(StrEnum):
    YES = "Yes."
    PARTLY = "In part."
    NO = "No, not this one."
    OPEN = "This run cannot tell."


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    reason: str


def answer(direct: Row | None, seen: float) -> Answer:
    """From the direct test, and the share of the scored sentences that were trained on."""
    sentences = direct["sentences"] if direct else 0
    if direct is None or sentences < FEWEST:
        return Answer(
            Verdict.OPEN,
            f"The direct test needs {FEWEST} sentences with one passive clause, and the test "
            f"trees have {sentences}. Give it more.",
        )
    own = direct["fourth"]
    low, high = own["at_fourth_low"], own["at_fourth_high"]
    beats = own["vs_random_low"] > 0 and own["vs_chance_low"] > 0
    found = (
        "Asked where the marker belongs, the parser trained on the rule picks the fourth place in "
        f"{own['at_fourth']:.1f}% of {sentences:,} sentences (95% interval {low:.1f} to "
        f"{high:.1f}). "
    )
    if high < UNKNOWN_BELOW:
        more = " It has learnt something of where the marker tends to stand." * beats
        return Answer(Verdict.NO, f"{found}One that knew the rule would be near 100%.{more}")
    if seen > MOST_SEEN:
        why = f"But it was trained on {seen:.0%} of the scored sentences. Test it on other trees."
        return Answer(Verdict.OPEN, found + why)
    if not beats:
        why = "That is not reliably above both chance and a parser trained on random places."
        return Answer(Verdict.OPEN, found + why)
    if low > KNOWN_ABOVE:
        return Answer(Verdict.YES, f"{found}That is what a parser that knew the rule would do.")
    why = f"It has learnt something of the rule, but is not reliably above {KNOWN_ABOVE}%."
    return Answer(Verdict.PARTLY, found + why)
