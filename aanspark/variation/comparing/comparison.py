"""Compare groups of documents, using a study's tables alone.

Each group gets its rate of uses per million tokens, and its flexibility at a size that is the same
for all. Two groups can still differ in flexibility just because they use different words. So the
main test sets each group against the others with the words held fixed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, numbers, taken
from aanspark.base.wording import Row, counted
from aanspark.study.folder import StudyFolder
from aanspark.study.query.fields import MISSING
from aanspark.variation.comparing.answers import answer, size_sentence, with_verdicts
from aanspark.variation.comparing.grouping import GroupedUses
from aanspark.variation.comparing.pairs import differing_pairs, sentences_of
from aanspark.variation.comparing.schemas import SCHEMAS
from aanspark.variation.flexibility.contrasts import Split, adjusted, shifts
from aanspark.variation.flexibility.estimates import Estimate, rate
from aanspark.variation.flexibility.influences import Influences
from aanspark.variation.flexibility.main_test import PairEffect, main_tests
from aanspark.variation.flexibility.reversals import FlexibilitySums
from aanspark.variation.flexibility.sizes import common_size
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
    influences: pa.Table
    """For each group, the pairs that move its flexibility most, and those that decide its test."""
    tested_pairs: int
    """The number of pairs that were common enough to be tested one by one."""
    size: int
    """The size at which flexibility is given: uses, with a pair counted once in each text."""
    answer: str
    """What the main test found, in plain words."""
    notes: list[str]
    """Remarks on what was left out or assumed, to be shown with the results."""

    @property
    def size_sentence(self) -> str:
        """At what size flexibility is given, and which groups fall short of it, in plain words."""
        return size_sentence(self.groups.to_pylist(), self.size)


def compared(studies: list[StudyFolder], grouped: GroupedUses, size: int | None) -> Comparison:
    """Estimate and test each group, and find the pairs whose order differs between groups.

    `size` is the size at which to give flexibility, or None to have one chosen.
    """
    pairs = Pairs.of(grouped.uses)
    cells = Cells.of(pairs.pair, numbers(grouped.uses["text"]), pairs.alphabetical)

    # The tests leave out the documents that have no value, and any group that holds only copies.
    text_group = grouped.text_group
    is_tested = np.array([group.bin.label != MISSING for group in grouped.groups])
    is_tested &= np.isin(np.arange(len(is_tested)), text_group)
    tested_cells = cells.at(is_tested[text_group[cells.text]])
    split = Split.of(tested_cells, text_group)
    pair_tests = shifts(split, pairs.alphabetical)

    # A group that keeps to the opposite order of a pair is different, but no freer.
    opposed = np.flatnonzero(pair_tests.reversed)
    unopposed_cells = tested_cells.at(~np.isin(tested_cells.item, opposed))
    tests = main_tests(pairs, unopposed_cells, text_group, len(grouped.groups))
    if len(opposed):
        grouped.notes.append(
            f"Groups prefer opposite orders of {counted(len(opposed), 'pair')}. The main test "
            "leaves such pairs out, since another order is not a freer one."
        )

    cell_group = text_group[cells.text]
    group_cells = [cells.at(cell_group == number) for number in range(len(grouped.groups))]
    flexibilities, size = _flexibilities(pairs, group_cells, is_tested, size)
    groups = [
        counts | flexibility | test.columns
        for counts, flexibility, test in zip(_counts(grouped), flexibilities, tests, strict=True)
    ]
    groups = adjusted(groups, 1 if is_tested.sum() == 2 else None)  # Two groups make one test.
    groups = [group | {"note": _note_on_size(group, size)} for group in with_verdicts(groups)]
    grouped.notes.extend(_notes_on_left_out(groups))

    influences = []
    for group, test, own_cells in zip(groups, tests, group_cells, strict=True):
        for figure, effects in (("flexibility", group["effects"]), ("difference", test.pairs)):
            labels = {"group": group["group"], "figure": figure}
            influences += [
                labels | _influence(pairs, effect, own_cells, tested_cells) for effect in effects
            ]

    differing, tested_pairs = differing_pairs(grouped, pairs, split, pair_tests)
    sentences = sentences_of(studies, grouped, differing)
    rows = {"groups": groups, "pairs": differing, "sentences": sentences, "influences": influences}
    return Comparison(
        **{name: pa.Table.from_pylist(rows[name], schema) for name, schema in SCHEMAS.items()},
        tested_pairs=tested_pairs,
        size=size,
        answer=answer(groups, int(is_tested.sum())),
        notes=grouped.notes,
    )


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
            f"Repeats: {counted(repeats, 'use')} stood in a sentence that had already occurred "
            "word for word, perhaps in another group. These count towards the rate, but not "
            "towards flexibility."
        )
    return notes


def _counts(grouped: GroupedUses) -> Iterator[Row]:
    """Yield, for each group, the columns of `groups` that say what it is and how much it has."""
    text_group, text_tokens = grouped.text_group, grouped.text_tokens
    for number, group in enumerate(grouped.groups):
        documents, texts = grouped.document_group == number, text_group == number
        stacks = grouped.stacks[texts]
        per_token = rate(stacks, text_tokens[texts]) if texts.any() else Estimate()
        per_million = {
            name: None if value is None else 1e6 * value
            for name, value in per_token.columns("rate").items()
        }
        yield {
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
            "repeats": int(grouped.repeats[texts].sum()) if group.keeps_repeats else None,
            **per_million,
        }


def _flexibilities(
    pairs: Pairs, group_cells: list[Cells], is_tested: Flags, size: int | None
) -> tuple[list[Row], int]:
    """Return each group's columns on flexibility, and the size at which they are given.

    Each row also has `effects`, the pairs that influence its flexibility most.
    """
    sizes = np.array([len(cells.item) for cells in group_cells])
    # Each group's pairs are numbered anew, so that a small group takes little time.
    own_pairs = [np.unique(cells.item, return_inverse=True) for cells in group_cells]
    group_cells = [
        cells._replace(item=item) for cells, (_, item) in zip(group_cells, own_pairs, strict=True)
    ]
    in_full = [FlexibilitySums.of(cells).estimate() for cells in group_cells]
    has_interval = np.array([estimate.variance is not None for estimate in in_full])
    size = size or common_size(sizes[has_interval & is_tested])

    rows = []
    for cells, (pair_ids, _), full in zip(group_cells, own_pairs, in_full, strict=True):
        own_size = min(len(cells.item), size or len(cells.item))
        share = own_size / max(len(cells.item), 1)
        sums = FlexibilitySums.of(cells, share)
        influences = Influences.of(replace(pairs, members=pairs.members[pair_ids]), cells, share)
        row: Row = sums.estimate().columns("flexibility") | {
            "phrases": int(cells.ahead.sum() + cells.behind.sum()),
            "size": own_size,
            "full_flexibility": full.value,
            "effective_pairs": sums.effective_pairs,
        }
        row["effects"] = [
            PairEffect(pair_ids[pair.pair], pair.first < pair.second, effect)
            for pair, effect in influences.largest(sums)
        ]
        if heaviest := max(influences.candidates, key=lambda pair: pair.uses, default=None):
            row["heaviest_pair"] = f"{heaviest.first} {heaviest.second}"
            row["heaviest_weight"] = heaviest.uses / sums.uses
        rows.append(row)
    return rows, size


def _influence(pairs: Pairs, effect: PairEffect, own: Cells, tested: Cells) -> Row:
    """Describe an influential pair, with the texts that start with either order of it.

    `own` has the cells of the group, and `tested` those of all groups that are compared.
    """
    bounds = [effect.pair, effect.pair + 1]
    inside, everywhere = (c.opening[slice(*np.searchsorted(c.item, bounds))] for c in (own, tested))
    members = pairs.members[effect.pair][:: 1 if effect.usual_is_ahead else -1]
    first, second = taken(pairs.words, members).to_pylist()
    row: Row = {"first": first, "second": second, "effect": effect.effect}
    for prefix, openings in (("", inside), ("other_", np.setdiff1d(everywhere, inside))):
        usual = np.count_nonzero(pairs.alphabetical[openings] == effect.usual_is_ahead)
        row |= {f"{prefix}texts": usual, f"{prefix}reverse_texts": len(openings) - usual}
    return row


def _note_on_size(row: Row, size: int) -> str | None:
    """Return why a group's flexibility is missing, rough or not at the common size, or None."""
    if not row["documents"]:
        return "All of its documents are copies of earlier ones, and were left out."
    if row["flexibility"] is None:
        return "Too small to tell its flexibility: no pair is in two of its texts."
    if row["flexibility_low"] is None:
        return "Too small to tell its flexibility: too few of its texts share a pair."
    notes = []
    if row["texts"] < _ENOUGH_TEXTS:
        notes.append(f"Under {_ENOUGH_TEXTS} texts, so its intervals are rough.")
    if row["size"] < size:
        notes.append("Its flexibility is at its own size, which is below the common one.")
    return " ".join(notes) or None
