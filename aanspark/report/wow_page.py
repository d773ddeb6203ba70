"""Present the results of the Wow! experiment, as an offline HTML page and as text.

`as_html` and `as_text` are the two entry points. `answer` words the conclusion that both give, and
`example_rows` chooses the sentence that the page shows.
"""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from aanspark import __version__
from aanspark.base import wording
from aanspark.report import wow_figures as figures
from aanspark.report.page import render, svg
from aanspark.wow.conditions import MARKER_TAG, Condition
from aanspark.wow.positions import probe_of
from aanspark.wow.results import Results, Row
from aanspark.wow.trees import EMPTY, Tree, parse_tree

KNOWN_ABOVE, UNKNOWN_BELOW = 90, 50
"""The rule counts as learnt if the parser picks the fourth place in more than the first percentage
of sentences, and as not learnt below the second. The whole interval must lie beyond the limit.
"""
FEWEST_SENTENCES = 30
"""With fewer sentences a bootstrap interval is too narrow, and has no width if they all agree."""
MOST_SEEN = 0.05
"""If a larger share of the scored sentences were training sentences, success may be mere memory."""


_EXAMPLE_WORDS = 8
"""The ideal length of the example: enough to show the marker in context, yet fit for a phone."""
_PLAIN_PHRASES = frozenset({"S", "NP", "NML", "VP", "PP", "ADJP", "ADVP", "PRT"})
"""These leave out speakers' names, list marks, false starts, asides, citations and headings."""
_PLAIN_SENTENCE = re.compile(r"[A-Z][a-z]*( [A-Z]?[a-z]+)+ \.")


class WowVerdict(StrEnum):
    YES = "Yes."
    PARTLY = "In part."
    NO = "No, not this one."
    OPEN = "This run cannot tell."


@dataclass(frozen=True)
class WowAnswer:
    """Whether the parser has learnt the rule, and the evidence in a sentence or two."""

    verdict: WowVerdict
    reason: str


def as_html(results: Results) -> str:
    """Return the page, as one self-contained file."""
    summary, conditions = results.summary, results.conditions
    charts = {"scores": figures.scores_figure(conditions), "gaps": figures.gaps_figure(conditions)}
    if direct := summary["direct_test"]:
        charts["hits"] = figures.hits_figure(direct)
        charts["positions"] = figures.positions_figure(direct)
    chosen = example_rows(results.sentences)
    rows = [chosen[pairing["train"], pairing["test"]] for pairing in conditions]
    return render(
        "wow.html",
        **summary,
        answer=_answer_of(results),
        limits=(UNKNOWN_BELOW, KNOWN_ABOVE),
        conditions=conditions,
        by_condition={row["train"]: row for row in conditions if row["train"] == row["test"]},
        paper=figures.PAPER,
        guessers=figures.GUESSERS,
        charts={name: svg(figure) for name, figure in charts.items()},
        examples=[row | {key: parse_tree(row[key]) for key in ("gold", "parse")} for row in rows],
        example_file=posixpath.basename(rows[0]["file"]),
        aanspark_version=__version__,
        wording=wording,
        letters=_letters,
        MARKER_TAG=MARKER_TAG,
        EMPTY=EMPTY,
    )


def as_text(results: Results) -> str:
    """Return the table of F and the answer, as `aanspark wow run` prints them."""
    lines = [f"{'train':<10}{'test':<10}{'F':>6}  {'95% interval':<16}sentences"]
    for row in results.conditions:
        interval = f"{row['f1_low']:.2f} to {row['f1_high']:.2f}"
        names = f"{row['train']:<10}{row['test']:<10}"
        lines.append(f"{names}{row['f1']:>6.2f}  {interval:<16}{row['sentences']:>9}")
    overall = results.summary["baseline_on_all_sentences"]
    lines.append(
        f"\nbaseline on all test sentences: F {overall['any_length']['f1']:.2f}; "
        f"on those of up to 40 words: F {overall['up_to_40_words']['f1']:.2f}"
    )
    if direct := results.summary["direct_test"]:
        rates = (f"{name} {direct[name]['at_fourth']:.1f}%" for name in direct["curve"])
        lines.append(
            f"Probability peaks at the fourth word, of {direct['sentences']} sentences: "
            + ", ".join(rates)
        )
    if shared := results.summary["scored_also_in_train"]:
        lines.append(f"Scored sentences that are also in the training trees: {shared}")
    conclusion = _answer_of(results)
    lines.append(
        f"\nCan a parser learn a rule that counts words? {conclusion.verdict} {conclusion.reason}"
    )
    return "\n".join(lines)


def _answer_of(results: Results) -> WowAnswer:
    seen = results.summary["scored_also_in_train"] / results.conditions[0]["sentences"]
    return answer(results.summary["direct_test"], seen)


def _letters(tree: Tree) -> int:
    """Return the width of the drawn tree in letters, with a space after each label."""
    return max(len(tree.label) + 1, len(tree.word) + 1, sum(map(_letters, tree.children)))


def answer(direct: Row | None, seen: float) -> WowAnswer:
    """Decide from the direct test whether the parser has learnt the rule.

    F plays no part, since a parser can score well while it ignores the marker.

    Args:
        direct: The summary's `direct_test`, or None if no sentence suited it.
        seen: The share of the scored sentences that are also training sentences.
    """
    sentences = direct["sentences"] if direct else 0
    if direct is None or sentences < FEWEST_SENTENCES:
        return WowAnswer(
            WowVerdict.OPEN,
            f"The direct test needs {FEWEST_SENTENCES} sentences with one passive clause, and the "
            f"test trees have {sentences}. Give it more.",
        )
    rates = direct["fourth"]
    low, high = rates["at_fourth_low"], rates["at_fourth_high"]
    beats_controls = rates["vs_random_low"] > 0 and rates["vs_chance_low"] > 0
    finding = (
        "Asked where the marker belongs, the parser trained on the rule picks the fourth place in "
        f"{rates['at_fourth']:.1f}% of {sentences:,} sentences (95% interval {low:.1f} to "
        f"{high:.1f}). "
    )
    if high < UNKNOWN_BELOW:
        why = "One that knew the rule would be near 100%."
        if beats_controls:
            why += " It has learnt something of where the marker tends to stand."
        return WowAnswer(WowVerdict.NO, finding + why)
    if seen > MOST_SEEN:
        why = f"But it was trained on {seen:.0%} of the scored sentences. Test it on other trees."
        return WowAnswer(WowVerdict.OPEN, finding + why)
    if not beats_controls:
        why = "That is not reliably above both chance and a parser trained on random places."
        return WowAnswer(WowVerdict.OPEN, finding + why)
    if low > KNOWN_ABOVE:
        return WowAnswer(
            WowVerdict.YES, f"{finding}That is what a parser that knew the rule would do."
        )
    why = f"It has learnt something of the rule, but is not reliably above {KNOWN_ABOVE}%."
    return WowAnswer(WowVerdict.PARTLY, finding + why)


def example_rows(sentences: list[Row]) -> dict[tuple[str, str], Row]:
    """Choose the sentence that the page shows in every condition.

    It is chosen by its shape, never by how well it was parsed. Return its rows of
    `sentences.parquet`, by `train` and `test`.
    """
    scored: dict[int, dict[tuple[str, str], Row]] = defaultdict(dict)
    for row in sentences:
        if row["scored"]:
            scored[row["sentence"]][row["train"], row["test"]] = row
    return min(scored.values(), key=_example_faults)


def _example_faults(rows: dict[tuple[str, str], Row]) -> tuple[int, ...]:
    """Return a sort key that is lowest for the best example. The gravest fault comes first."""
    trees = {condition: parse_tree(rows[condition, condition]["gold"]) for condition in Condition}
    original = trees[Condition.BASELINE]
    probe = probe_of(str(original))
    return (
        _oddities(original),
        probe is None or probe.clause_length != len(probe.words),  # Its words are hard to count.
        -len({tuple(tree.words()) for tree in trees.values()}),  # Two conditions look alike.
        abs(len(original.tokens()) - _EXAMPLE_WORDS),
        len(" ".join(original.words())),
    )


def _oddities(tree: Tree) -> int:
    """Count the ways in which a tree is not a subject, verb phrase and full stop in plain words."""
    parts = [part for top in tree.children for part in top.children]
    phrases = [node for top in tree.children for node in top.nodes() if node.children]
    odd_shape = [part.category for part in parts] != ["NP", "VP", "."] or not parts[0].tokens()
    odd_phrase = any(phrase.category not in _PLAIN_PHRASES for phrase in phrases)
    odd_words = not _PLAIN_SENTENCE.fullmatch(" ".join(tree.words()))
    return sum([odd_shape, odd_phrase, odd_words])
