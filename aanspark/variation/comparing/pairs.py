"""List the pairs of words whose order differs between groups, and quote sentences for them."""

import numpy as np

from aanspark.base.arrays import numbers, taken
from aanspark.base.wording import Row
from aanspark.study.folder import StudyFolder
from aanspark.study.query.sentences import Example, quote_uses
from aanspark.variation.comparing.grouping import GroupedUses
from aanspark.variation.flexibility.contrasts import Shifts, Split, q_values
from aanspark.variation.flexibility.uses import Pairs

MOST_QUOTED = 200
"""Only this many pairs, from the top of the list, get example sentences."""
_QUOTES_PER_GROUP = 2


def differing_pairs(
    grouped: GroupedUses, pairs: Pairs, split: Split, tests: Shifts
) -> tuple[list[Row], int]:
    """Return the rows of the table `pairs`, and the number of pairs that were tested.

    A pair that `shifts` finds to differ gets a row for each group that uses it. The pairs for which
    groups prefer opposite orders come first, and otherwise the order is by p-value. `first` and
    `second` are in the pair's *usual* order, the one that most texts start with.

    Each row also has `quotes`, a list of rows of `grouped.uses`. The group that leans most towards
    the usual order gets uses of that order, and the group that leans most against it gets uses of
    the reverse. The others get none.
    """
    cells = split.cells
    q, is_reversed = q_values(tests.p), tests.reversed
    listed = np.flatnonzero(tests.listed)
    listed = listed[np.lexsort((tests.p[listed], ~is_reversed[listed]))]
    # An item of the split is one pair in one group.
    uses_ahead = np.bincount(cells.item, cells.ahead).astype(np.int64)
    uses_behind = np.bincount(cells.item, cells.behind).astype(np.int64)

    def quotes(item: int, alphabetical: bool) -> list[int]:
        """Return a few uses in this order, each of which is the item's first in its text."""
        openings = cells.opening[cells.item == item]
        return openings[pairs.alphabetical[openings] == alphabetical][:_QUOTES_PER_GROUP].tolist()

    rows = []
    for rank, pair in enumerate(listed):
        items = np.arange(*np.searchsorted(split.pair, [pair, pair + 1]))
        texts, members = split.texts[items], pairs.members[pair]
        # Each text votes for the order of its first use of the pair.
        votes, reverse_votes = tests.ahead[items], texts - tests.ahead[items]
        counts, reverse_counts = uses_ahead[items], uses_behind[items]
        usual_is_alphabetical = bool(votes.sum() >= reverse_votes.sum())
        if not usual_is_alphabetical:
            votes, reverse_votes = reverse_votes, votes
            counts, reverse_counts = reverse_counts, counts
            members = members[::-1]
        first, second = taken(pairs.words, members).to_pylist()
        # How far each group's votes exceed those expected, in proportion to their standard error.
        lean = (votes - texts * votes.sum() / texts.sum()) / np.sqrt(texts)
        for index, item in enumerate(items.tolist()):
            row: Row = {
                "first": first,
                "second": second,
                "group": grouped.groups[split.group[item]].label,
                "count": counts[index],
                "reverse_count": reverse_counts[index],
                "texts": votes[index],
                "reverse_texts": reverse_votes[index],
                "p": tests.p[pair],
                "q": q[pair],
                "reversed": bool(is_reversed[pair]),
                "p_reversed": tests.p_reversal[pair],
                "quotes": [],
            }
            if rank < MOST_QUOTED and index == lean.argmax():
                row["quotes"] = quotes(item, usual_is_alphabetical)
            elif rank < MOST_QUOTED and index == lean.argmin():
                row["quotes"] = quotes(item, not usual_is_alphabetical)
            rows.append(row)
    return rows, int(np.count_nonzero(~np.isnan(q)))


def sentences_of(studies: list[StudyFolder], grouped: GroupedUses, rows: list[Row]) -> list[Row]:
    """Return the rows of the table `sentences`, for the `quotes` that `differing_pairs` chose.

    A study whose stored corpus is gone gives no sentences, and adds a note to `grouped.notes`.
    """
    group_of_use = {use: row["group"] for row in rows for use in row["quotes"]}
    study_of_use = numbers(grouped.uses["study"])
    examples: dict[int, Example] = {}
    for number, study in enumerate(studies):
        uses = np.array([use for use in group_of_use if study_of_use[use] == number], np.int64)
        if not len(uses):
            continue
        if study.has_corpus():
            examples.update(zip(uses.tolist(), quote_uses(study, grouped.uses, uses), strict=True))
        else:
            note = f"{study.root.name} lacks its folder corpus, and so its sentences."
            grouped.notes.append(note)

    sentences = []
    for use, group in group_of_use.items():
        if use not in examples:
            continue
        words = {name: grouped.uses[name][use].as_py() for name in ("first", "second")}
        # The short path leaves out the folders above the corpus, which may be private.
        source = grouped.documents.studies[study_of_use[use]].paths.file(examples[use].source)
        sentences.append(words | vars(examples[use]) | {"group": group, "source": source})
    return sentences
