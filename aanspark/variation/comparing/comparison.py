"""Comparing groups of documents, from a study's tables alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import numbers, taken
from aanspark.base.wording import Row, counted
from aanspark.study.folder import StudyFolder
from aanspark.variation.comparing.bins import MISSING
from aanspark.variation.comparing.grouping import Sample
from aanspark.variation.comparing.pairs import differing_pairs, sentences_of
from aanspark.variation.comparing.schemas import SCHEMAS
from aanspark.variation.flexibility.contrasts import Split, adjusted, on_shared_pairs
from aanspark.variation.flexibility.estimates import Couples, Estimate, flexibility, rate
from aanspark.variation.flexibility.share_tables import effective_pairs
from aanspark.variation.flexibility.uses import Cells, Pairs

_ROUGH = 30
"""With fewer texts, intervals miss their 95% by a few points either way."""


@dataclass(frozen=True)
class Comparison:
    """docs/comparing.md lists the columns."""

    groups: pa.Table
    pairs: pa.Table
    sentences: pa.Table
    tested_pairs: int
    notes: list[str]


def compared(studies: list[StudyFolder], sample: Sample) -> Comparison:
    pairs = Pairs.of(sample.uses)
    cells = Cells.of(pairs.pair, numbers(sample.uses["text"]), pairs.alphabetical)
    group_of = sample.text_group
    has_value = np.array([group.bin.label != MISSING for group in sample.groups])
    has_value &= np.isin(np.arange(len(has_value)), group_of)  # A group may hold only copies.
    split = Split.of(cells.at(has_value[group_of[cells.text]]), group_of)
    shared = on_shared_pairs(split, len(sample.groups))
    groups = [a | b for a, b in zip(_groups(sample, pairs, cells), shared, strict=True)]
    groups = adjusted(groups, 1 if has_value.sum() == 2 else None)  # Two groups make one test.
    sample.notes.extend(_left_out(groups))
    differing, tested = differing_pairs(sample, pairs, split)
    rows = {"groups": groups, "pairs": differing}
    rows["sentences"] = sentences_of(studies, sample, differing)
    tables = {name: pa.Table.from_pylist(rows[name], schema) for name, schema in SCHEMAS.items()}
    return Comparison(**tables, tested_pairs=tested, notes=sample.notes)


def _left_out(groups: list[Row]) -> list[str]:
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


def _groups(sample: Sample, pairs: Pairs, cells: Cells) -> Iterator[Row]:
    group_of, tokens = sample.text_group, sample.text_tokens
    cell_group = group_of[cells.text]
    for number, group in enumerate(sample.groups):
        documents, texts = sample.document_group == number, group_of == number
        own = cells.at(cell_group == number)
        per_token = rate(sample.stacks[texts], tokens[texts]) if texts.any() else Estimate()
        stacks, phrases = int(sample.stacks[texts].sum()), int(own.ahead.sum() + own.behind.sum())
        row: Row = {
            "group": group.label,
            "study": group.study,
            "start": group.bin.start,
            "stop": group.bin.stop,
            "mean": group.bin.mean,
            "documents": np.count_nonzero(documents),
            "texts": np.count_nonzero(texts),
            "tokens": sample.document_tokens[documents].sum(),
            "copies": group.copies,
            "stacks": stacks,
            "phrases": phrases,
            "repeats": int(sample.repeats[texts].sum()) if group.keeps_repeats else None,
            "effective_pairs": effective_pairs(own),
            **{name: value and 1e6 * value for name, value in per_token.columns("rate").items()},
            **flexibility(own).columns("flexibility"),
        }
        if not row["documents"]:
            row["note"] = "All of its documents are copies of earlier ones, and were left out."
        elif row["flexibility"] is None:
            row["note"] = "Too small to tell: no pair is in two of its texts."
        elif row["flexibility_low"] is None:
            row["note"] = "Too small to tell: too few of its texts share a pair."
        elif row["texts"] < _ROUGH:
            row["note"] = f"Under {_ROUGH} texts, so its intervals are rough."
        if row["flexibility"] is not None:
            row |= _heaviest(pairs, own)
        yield row


def _heaviest(pairs: Pairs, cells: Cells) -> Row:
    """The pair that has most of the couples, in its commoner order."""
    couples = np.bincount(cells.item, Couples.of(cells).all)
    own = cells.at(cells.item == couples.argmax())
    members = pairs.members[couples.argmax()][:: 1 if own.ahead.sum() >= own.behind.sum() else -1]
    words = " ".join(taken(pairs.words, members).to_pylist())
    return {"heaviest_pair": words, "heaviest_weight": couples.max() / couples.sum()}
