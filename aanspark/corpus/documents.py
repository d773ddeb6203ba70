"""Where documents start among the sentences of a batch."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.kernels import digests
from aanspark.base.kernels.digests import Digests


class Opening(NamedTuple):
    """The start of a document: its first line, and its metadata as the format gives it."""

    line: int
    fields: dict[str, Any]


@dataclass(frozen=True)
class BatchDocuments:
    """The documents that a batch's sentences belong to.

    The openings cut a batch into stretches. The first stretch continues the previous document, and
    may be empty. Each of the others starts a document, which the next batch or the file's next
    piece may continue.
    """

    starts: Positions
    """For each opening, the index of the sentence that follows it."""
    openings: list[Opening]
    digests: Digests
    """The digest of each stretch. It covers the whole text, even if a sample keeps only a part."""

    @classmethod
    def none(cls) -> "BatchDocuments":
        """Return the documents of an empty batch."""
        return cls(np.empty(0, np.int64), [], np.array([digests.NOTHING], np.uint64))

    def select(self, keep: Flags) -> "BatchDocuments":
        """Return the documents as they are when only the sentences with a true `keep` remain."""
        return replace(self, starts=np.append(0, np.cumsum(keep))[self.starts])

    def at_the_start_of_a_file(self) -> "BatchDocuments":
        """Add an opening at line 1, since the text before a file's first mark is a document too."""
        rows = np.vstack([BatchDocuments.none().digests, self.digests])
        return BatchDocuments(np.append(0, self.starts), [Opening(1, {}), *self.openings], rows)
