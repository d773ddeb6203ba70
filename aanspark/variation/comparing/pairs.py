"""The pairs whose order differs between groups, and their sentences."""

from typing import Any

import numpy as np

from aanspark.base.arrays import numbers, taken
from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.study.query.sentences import Example, quote_uses
from aanspark.variation.comparing.grouping import Sample
from aanspark.variation.flexibility.contrasts import Split, q_values, shifts
from aanspark.variation.flexibility.uses import Pairs

MOST_QUOTED, _EACH = 200, 2


def differing_pairs(sample: Sample, pairs: Pairs, split: Split) -> tuple[list[Row], int]:
    """A row for each group that has such a pair, the surest first; and how many were tested.

    Under `quotes` a row has some uses of the order that sets its group apart, if one does.
    """
    found = shifts(split, pairs.alphabetical)
    q, listed = q_values(found.p), np.flatnonzero(found.listed)
    is_reversed, cells = found.reversed, split.cells
    counts = np.array([np.bincount(cells.item, n) for n in cells[2:4]], np.int64)
    rows = []
    for rank, pair in enumerate(listed[np.lexsort((found.p[listed], ~is_reversed[listed]))]):
        items = np.arange(*np.searchsorted(split.pair, [pair, pair + 1]))
        texts = split.texts[items]
        votes = np.array([found.ahead[items], texts - found.ahead[items]])
        usual = int(votes[1].sum() > votes[0].sum())
        words = taken(pairs.words, pairs.members[pair, [usual, 1 - usual]]).to_pylist()
        lean = (votes[usual] - texts * votes[usual].sum() / texts.sum()) / np.sqrt(texts)
        for at, item in enumerate(items):
            row: dict[str, Any] = {
                "first": words[0],
                "second": words[1],
                "group": sample.groups[split.group[item]].label,
                "count": counts[usual, item],
                "reverse_count": counts[1 - usual, item],
                "texts": votes[usual, at],
                "reverse_texts": votes[1 - usual, at],
                "p": found.p[pair],
                "q": q[pair],
                "reversed": bool(is_reversed[pair]),
                "p_reversed": found.p_reversal[pair],
                "quotes": [],
            }
            if rank < MOST_QUOTED and at in (lean.argmax(), lean.argmin()):
                opening = cells.opening[cells.item == item]
                wanted = (at == lean.argmax()) != bool(usual)
                row["quotes"] = opening[pairs.alphabetical[opening] == wanted][:_EACH].tolist()
            rows.append(row)
    return rows, int(np.count_nonzero(~np.isnan(q)))


def sentences_of(studies: list[StudyFolder], sample: Sample, rows: list[Row]) -> list[Row]:
    """Of the rows' `quotes`. A study whose stored corpus is gone gives none, and a note."""
    groups = {use: row["group"] for row in rows for use in row["quotes"]}
    study_of, found = numbers(sample.uses["study"]), dict[int, Example]()
    for number, study in enumerate(studies):
        chosen = np.array([use for use in groups if study_of[use] == number], np.int64)
        if not len(chosen):
            continue
        if study.has_corpus():
            found |= dict(zip(chosen.tolist(), quote_uses(study, sample.uses, chosen), strict=True))
        else:
            sample.notes.append(f"{study.root.name} lacks its folder corpus, and so its sentences.")
    listed = sample.documents.studies
    return [
        {name: sample.uses[name][use].as_py() for name in ("first", "second")}
        | vars(found[use])
        | {"group": group, "source": listed[study_of[use]].paths.file(found[use].source)}
        for use, group in groups.items()
        if use in found
    ]
