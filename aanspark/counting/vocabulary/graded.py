"""Choose the triples of the graded tests, which need no division into flexible and rigid phrases.

A triple is two adjectives and a noun, in either order. docs/method.md describes the tests.
"""

import numpy as np
import pyarrow as pa

from aanspark.base.kernels.tallies import Tally, key, scrambled, split
from aanspark.counting.vocabulary.candidates import Candidates
from aanspark.study.graded_limits import FEWEST_TEXTS


def graded_triples(phrases: Candidates, unit: str, part_min: float, most: int) -> pa.Table:
    """Return each triple in its commoner order, with its `texts` and `reverse_texts`.

    A triple is chosen by its commoner order alone, so that being reversed does not help it in.

    Args:
        phrases: The phrases to choose from.
        unit: `documents` if those are the texts. Otherwise the phrases' own evidence counts.
        part_min: The uses that each adjective needs with the noun, apart from the triple's own.
        most: How many triples to return at most. Those from the most texts are kept.
    """
    aan, an = phrases.aan, phrases.an
    tally = phrases.documents if unit == "documents" else aan
    outer, inner, noun = split(aan.keys, 3)
    reverse = key(inner, outer, noun)
    texts, reverse_texts = tally.counts, tally.get(reverse)
    # A hash breaks ties, so that the choice is repeatable but unrelated to the words.
    lot = scrambled(aan.keys)
    is_commoner = (texts > reverse_texts) | ((texts == reverse_texts) & (lot > scrambled(reverse)))
    # Each use of "Ax Ay N" is also a use of "Ay N", and each use of its reverse one of "Ax N".
    other_uses = np.minimum(
        an.get(outer, noun) - aan.get(reverse), an.get(inner, noun) - aan.counts
    )
    rows = np.flatnonzero(is_commoner & (texts >= FEWEST_TEXTS) & (other_uses >= max(part_min, 1)))
    rows = rows[np.lexsort((lot[rows], -texts[rows]))][:most]
    is_chosen = np.isin(np.arange(len(texts)), rows)
    table = phrases.with_lemmas("aan", is_chosen).append_column("texts", [texts[is_chosen]])
    table = table.append_column("reverse_texts", [reverse_texts[is_chosen]])
    counts = Tally(aan.keys, phrases.tables["aan"]["count"].to_numpy())
    table = table.append_column("reverse_count", [counts.get(reverse[is_chosen])])
    words = [(name, "ascending") for name in table.column_names[:3]]
    return table.sort_by([("texts", "descending"), *words])
