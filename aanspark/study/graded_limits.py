"""How much evidence the graded tests need.

The stage `cooccurrence` chooses triples by these limits, and the stage `analysis` tests them.
"""

import numpy as np

FEWEST_TEXTS = 5
"""A triple's commoner order must be in this many texts."""
FEWEST_TRIPLES, FEWEST_REVERSED = 200, 30
"""The tests need this many triples, and this many of them must be reversed at least once."""


def can_be_tested(reverse_texts: np.ndarray) -> bool:
    """Return whether triples with these numbers of reversed texts are enough for the tests."""
    enough_reversed = np.count_nonzero(reverse_texts) >= FEWEST_REVERSED
    return bool(enough_reversed) and len(reverse_texts) >= FEWEST_TRIPLES
