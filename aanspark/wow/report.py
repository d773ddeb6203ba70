"""The results as an offline HTML page, and as text."""

import warnings

from aanspark.report.page import render, svg
from aanspark.wow.figures import PAPER, positions_figure, scores_figure, tree_figure
from aanspark.wow.positions import probe_of
from aanspark.wow.results import Results, Row
from aanspark.wow.trees import parse_tree

_EXAMPLE_WORDS = 9
"""Trees of about this many words show the marker in context, and fit side by side."""


def as_html(results: Results) -> str:
    direct = results.summary["direct_test"]
    with warnings.catch_warnings():
        # The browser sets the text, so a letter that matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return render(
            "aanspark.wow",
            "wow.html",
            **results.summary,
            conditions=results.conditions,
            own={row["train"]: row for row in results.conditions if row["train"] == row["test"]},
            paper=PAPER,
            scores_figure=svg(scores_figure(results.conditions)),
            positions_figure=svg(positions_figure(direct["curve"])) if direct else None,
            examples=_examples(results),
        )


def as_text(results: Results) -> str:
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
        rates = (f"{each} {direct[each]['at_fourth']:.1f}%" for each in direct["curve"])
        lines.append(
            f"Probability peaks at the fourth word, of {direct['sentences']} sentences: "
            + ", ".join(rates)
        )
    if shared := results.summary["scored_also_in_train"]:
        lines.append(f"Scored sentences that are also in the training trees: {shared}")
    return "\n".join(lines)


def _examples(results: Results) -> list[Row]:
    """One sentence in every condition. It is chosen by its shape, not by how well it parsed."""
    originals = [row for row in results.sentences if row["scored"] and row["test"] == "baseline"]
    chosen = min(originals, key=lambda row: _unfitness(row["gold"]))
    rows = {
        (row["train"], row["test"]): row
        for row in results.sentences
        if row["sentence"] == chosen["sentence"]
    }
    examples = []
    for condition in results.conditions:
        row = rows[condition["train"], condition["test"]]
        gold, parse = parse_tree(row["gold"]), parse_tree(row["parse"])
        drawn = {"gold": svg(tree_figure(gold)), "parse": svg(tree_figure(parse))}
        examples.append(row | drawn | {"words": " ".join(gold.words())})
    return examples


def _unfitness(brackets: str) -> tuple[bool, int]:
    """Best is a sentence that is one passive clause, so that the reader can count its words."""
    probe = probe_of(brackets)
    is_one_clause = probe is not None and probe.clause_length == len(probe.words)
    return not is_one_clause, abs(len(parse_tree(brackets).tokens()) - _EXAMPLE_WORDS)
