"""Where documents start among the sentences of a batch."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Flags, Positions
from aanspark.base.kernels import digests
from aanspark.base.kernels.digests import Digests
from aanspark.corpus.fields import EMPTY_RECORD, NO_RECORDS


@dataclass(frozen=True)
class BatchDocuments:
    """The documents that a batch's sentences belong to.

    An *opening* is the start of a document, and the openings cut a batch into *stretches*. The
    first stretch continues the previous document, and may be empty. Each of the others starts a
    document, which the next batch or the file's next piece may continue.
    """

    starts: Positions
    """For each opening, the index of the sentence that follows it."""
    lines: Positions
    """For each opening, its line in the file."""
    fields: pa.Array
    """For each opening, its metadata as `aanspark.corpus.fields` packs it."""
    digests: Digests
    """The digest of each stretch. It covers the whole text, even if a sample keeps only a part."""

    @classmethod
    def none(cls) -> "BatchDocuments":
        """Return the documents of an empty batch."""
        nothing = np.empty(0, np.int64)
        return cls(nothing, nothing, NO_RECORDS, np.array([digests.NOTHING], np.uint64))

    def select(self, keep: Flags) -> "BatchDocuments":
        """Return the documents as they are when only the sentences with a true `keep` remain."""
        return replace(self, starts=np.append(0, np.cumsum(keep))[self.starts])

    def at_the_start_of_a_file(self) -> "BatchDocuments":
        """Add an opening at line 1, since the text before a file's first mark is a document too."""
        rows = np.vstack([BatchDocuments.none().digests, self.digests])
        fields = pa.concat_arrays([EMPTY_RECORD, self.fields])
        return BatchDocuments(np.append(0, self.starts), np.append(1, self.lines), fields, rows)
