"""Choose the one size at which the flexibilities of several groups are given.

A group's *size* is its number of uses, with a pair counted once in each text. That number decides
how many pairs recur between texts, and a text that repeats itself does not add to it.
"""

import numpy as np

from aanspark.base.arrays import Positions

_NEVER_TINY, _ALWAYS_TINY = 1_000, 100
_TINY_SHARE_OF_MEDIAN, _TINY_SHARE_OF_LARGEST = 0.2, 0.1


def common_size(sizes: Positions) -> int:
    """Return the smallest of these sizes that is not tiny, or 0 if there is none.

    The smaller the size, the more a figure rests on a few common pairs. So a tiny group does not
    set the size for the others. It is tiny if it has under 1,000 uses and under a fifth of the
    median group's, or if it has under 100 and under a tenth of the largest group's.

    >>> common_size(np.array([2_000, 60_000, 70_000])), common_size(np.array([400, 6_000, 7_000]))
    (2000, 6000)
    >>> common_size(np.array([400, 60_000])), common_size(np.array([30, 60_000]))
    (400, 60000)
    """
    sizes = sizes[sizes >= min(_ALWAYS_TINY, sizes.max(initial=0) * _TINY_SHARE_OF_LARGEST)]
    if not len(sizes):
        return 0
    median = np.quantile(sizes, 0.5, method="lower")
    return int(sizes[sizes >= min(_NEVER_TINY, median * _TINY_SHARE_OF_MEDIAN)].min())
