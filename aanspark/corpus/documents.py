"""The documents that a batch's sentences belong to."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from aanspark.base.arrays import Flags, Positions
from aanspark.base.kernels import digests
from aanspark.base.kernels.digests import Digests


class Opening(NamedTuple):
    """Where a document starts."""

    line: int
    fields: dict[str, Any]
    """Its metadata, as the format gives it."""


@dataclass(frozen=True)
class Documents:
    """A batch is cut into stretches. The first goes on with the document before, and may be empty.
    Each other one opens a document, which the next batch or the file's next piece may continue."""

    starts: Positions
    """The sentence at which each opening stands."""
    openings: list[Opening]
    digests: Digests
    """Of each stretch's whole text, whatever a sample keeps of it."""

    @classmethod
    def none(cls) -> "Documents":
        return cls(np.empty(0, np.int64), [], np.array([digests.NOTHING], np.uint64))

    def select(self, keep: Flags) -> "Documents":
        """For the sentences for which `keep` is true."""
        return replace(self, starts=np.append(0, np.cumsum(keep))[self.starts])

    def at_the_start_of_a_file(self) -> "Documents":
        """What comes before a file's first mark, or is all of it, is a document too."""
        rows = np.vstack([Documents.none().digests, self.digests])
        return Documents(np.append(0, self.starts), [Opening(1, {}), *self.openings], rows)
