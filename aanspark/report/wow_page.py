"""The results as an offline HTML page, and as text."""

import posixpath

from aanspark.base import wording
from aanspark.report import wow_figures as figures
from aanspark.report.page import render, svg
from aanspark.wow.answer import KNOWN_ABOVE, UNKNOWN_BELOW, Answer, answer
from aanspark.wow.conditions import MARKER_TAG
from aanspark.wow.example import example_rows
from aanspark.wow.results import Results
from aanspark.wow.trees import EMPTY, Tree, parse_tree


def as_html(results: Results) -> str:
    summary, conditions = results.summary, results.conditions
    charts = {"scores": figures.scores_figure(conditions), "gaps": figures.gaps_figure(conditions)}
    if direct := summary["direct_test"]:
        charts["hits"] = figures.hits_figure(direct)
        charts["positions"] = figures.positions_figure(direct)
    chosen = example_rows(results.sentences)
    rows = [chosen[each["train"], each["test"]] for each in conditions]
    return render(
        "wow.html",
        **summary,
        answer=_answer(results),
        limits=(UNKNOWN_BELOW, KNOWN_ABOVE),
        conditions=conditions,
        own={row["train"]: row for row in conditions if row["train"] == row["test"]},
        paper=figures.PAPER,
        guessers=figures.GUESSERS,
        charts={name: svg(figure) for name, figure in charts.items()},
        examples=[row | {key: parse_tree(row[key]) for key in ("gold", "parse")} for row in rows],
        example_file=posixpath.basename(rows[0]["file"]),
        wording=wording,
        letters=_letters,
        MARKER_TAG=MARKER_TAG,
        EMPTY=EMPTY,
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
    found = _answer(results)
    lines.append(f"\nCan a parser learn a rule that counts words? {found.verdict} {found.reason}")
    return "\n".join(lines)


def _answer(results: Results) -> Answer:
    seen = results.summary["scored_also_in_train"] / results.conditions[0]["sentences"]
    return answer(results.summary["direct_test"], seen)


def _letters(tree: Tree) -> int:
    """How wide the tree is when drawn, with a space after each label."""
    return max(len(tree.label) + 1, len(tree.word) + 1, sum(map(_letters, tree.children)))
