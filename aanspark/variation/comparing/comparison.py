"""Compare groups of documents, using a study's tables alone.

Each group gets its rate of uses per million tokens, and its flexibility. Two groups can differ in
flexibility just because they use different pairs of words. So the test of a group sets it against
the others on the pairs that it shares with them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import numbers, taken
from aanspark.base.wording import Row, counted
from aanspark.study.folder import StudyFolder
from aanspark.study.query.fields import MISSING
from aanspark.variation.comparing.grouping import GroupedUses
from aanspark.variation.comparing.pairs import differing_pairs, sentences_of
from aanspark.variation.comparing.schemas import SCHEMAS
from aanspark.variation.flexibility.contrasts import Split, adjusted, on_shared_pairs
from aanspark.variation.flexibility.estimates import Estimate, rate
from aanspark.variation.flexibility.reversals import FlexibilitySums, pair_weights
from aanspark.variation.flexibility.uses import Cells, Pairs

_ENOUGH_TEXTS = 30
"""With fewer texts, the coverage of an interval may be a few points above or below 95%."""


@dataclass(frozen=True)
class Comparison:
    """The result of `aanspark.compare`. docs/comparing.md explains the columns of its tables."""

    groups: pa.Table
    """A row for each group, with its size, rate, flexibility and test against the others."""
    pairs: pa.Table
    """The pairs of words whose order differs between groups, with a row for each group."""
    sentences: pa.Table
    """Example sentences for those pairs."""
    tested_pairs: int
    """The number of pairs that were common enough to be tested."""
    notes: list[str]
    """Remarks on what was left out or assumed, to be shown with the results."""


def compared(studies: list[StudyFolder], grouped: GroupedUses) -> Comparison:
    """Estimate and test each group, and find the pairs whose order differs between groups."""
    pairs = Pairs.of(grouped.uses)
    cells = Cells.of(pairs.pair, numbers(grouped.uses["text"]), pairs.alphabetical)

    # The tests leave out the documents that have no value, and any group that holds only copies.
    text_group = grouped.text_group
    is_tested = np.array([group.bin.label != MISSING for group in grouped.groups])
    is_tested &= np.isin(np.arange(len(is_tested)), text_group)
    split = Split.of(cells.at(is_tested[text_group[cells.text]]), text_group)

    estimates = _group_rows(grouped, pairs, cells)
    tests = on_shared_pairs(split, len(grouped.groups))
    groups = [estimate | test for estimate, test in zip(estimates, tests, strict=True)]
    groups = adjusted(groups, 1 if is_tested.sum() == 2 else None)  # Two groups make one test.
    grouped.notes.extend(_notes_on_left_out(groups))

    differing, tested_pairs = differing_pairs(grouped, pairs, split)
    sentences = sentences_of(studies, grouped, differing)
    rows = {"groups": groups, "pairs": differing, "sentences": sentences}
    tables = {name: pa.Table.from_pylist(rows[name], schema) for name, schema in SCHEMAS.items()}
    return Comparison(**tables, tested_pairs=tested_pairs, notes=grouped.notes)


def _notes_on_left_out(groups: list[Row]) -> list[str]:
    """Return notes that explain the copies and repeats, if any group has some."""
    notes = []
    if copies := sum(group["copies"] or 0 for group in groups):
        notes.append(
            f"Copies: {counted(copies, 'document')} had the text of an earlier one. Only the "
            "first in the corpus counts, whatever its group. To count them all, run the study "
            "with --set counting.skip_copies=false --set counting.distinct_sentences=false."
        )
    if repeats := sum(group["repeats"] or 0 for group in groups):
        notes.append(
            f"Repeats: {counted(repeats, 'use')} stood in a sentence that the corpus has earlier, "
            "perhaps in another group. These count towards the rate, but not towards flexibility."
        )
    return notes


def _group_rows(grouped: GroupedUses, pairs: Pairs, cells: Cells) -> Iterator[Row]:
    """Yield, for each group, the columns of `groups` that do not depend on the other groups."""
    text_group, text_tokens = grouped.text_group, grouped.text_tokens
    cell_group = text_group[cells.text]
    for number, group in enumerate(grouped.groups):
        documents, texts = grouped.document_group == number, text_group == number
        group_cells = cells.at(cell_group == number)
        stacks, sums = grouped.stacks[texts], FlexibilitySums.of(group_cells)
        per_token = rate(stacks, text_tokens[texts]) if texts.any() else Estimate()
        per_million = {
            name: None if value is None else 1e6 * value
            for name, value in per_token.columns("rate").items()
        }
        row: Row = {
            "group": group.label,
            "study": group.study,
            "start": group.bin.start,
            "stop": group.bin.stop,
            "mean": group.bin.mean,
            "documents": np.count_nonzero(documents),
            "texts": np.count_nonzero(texts),
            "tokens": grouped.document_tokens[documents].sum(),
            "copies": group.copies,
            "stacks": int(stacks.sum()),
            "phrases": int(group_cells.ahead.sum() + group_cells.behind.sum()),
            "repeats": int(grouped.repeats[texts].sum()) if group.keeps_repeats else None,
            "effective_pairs": sums.effective_pairs,
            **per_million,
            **sums.estimate().columns("flexibility"),
        }
        row["note"] = _note_on_size(row)
        if row["flexibility"] is not None:
            row |= _heaviest_pair(pairs, group_cells)
        yield row


def _note_on_size(row: Row) -> str | None:
    """Return why a group's flexibility is missing or rough, or None if it is neither."""
    if not row["documents"]:
        return "All of its documents are copies of earlier ones, and were left out."
    if row["flexibility"] is None:
        return "Too small to tell: no pair is in two of its texts."
    if row["flexibility_low"] is None:
        return "Too small to tell: too few of its texts share a pair."
    if row["texts"] < _ENOUGH_TEXTS:
        return f"Under {_ENOUGH_TEXTS} texts, so its intervals are rough."
    return None


def _heaviest_pair(pairs: Pairs, cells: Cells) -> Row:
    """Return the pair that weighs most in the flexibility of these cells, and its share of weight.

    Its words are given in their commoner order.
    """
    weights = pair_weights(cells)
    heaviest = weights.argmax()
    members, pair_cells = pairs.members[heaviest], cells.at(cells.item == heaviest)
    if pair_cells.behind.sum() > pair_cells.ahead.sum():
        members = members[::-1]
    words = " ".join(taken(pairs.words, members).to_pylist())
    return {"heaviest_pair": words, "heaviest_weight": weights.max() / weights.sum()}
