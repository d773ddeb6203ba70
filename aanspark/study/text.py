"""A shard in memory."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import Flags, Positions, flags, numbers, spanned, strings, taken
from aanspark.base.errors import InputError
from aanspark.language.sentences import ARC, WORD_CLASSES, Sentences
from aanspark.study.shards import SENTENCES, TOKENS, TYPES, Shard, read_file, shard_file


@dataclass(frozen=True)
class ShardText(Sentences):
    """The sentences of a shard that are counted. `lines` count from the start of their files."""

    shard: Shard
    rows: Positions
    """Each sentence's row in the shard."""
    repeats: Flags
    """Whether its exact words have occurred earlier in the corpus."""
    documents: Positions
    """The number of its document; -1 in a study of format 1."""
    whole: Flags
    """Whether all of that document is in this shard."""

    @classmethod
    def load(cls, shard: Shard) -> "ShardText":
        types, stored, sentences = (
            read_file(shard_file(shard.root, kind, shard.name), columns)
            for kind, columns in ((TYPES, None), (TOKENS, None), (SENTENCES, ["start", "line"]))
        )
        classes = pc.index_in(types["pos"], strings(WORD_CLASSES)).cast(pa.int8())
        types = types.set_column(3, "pos", classes).combine_chunks()
        tokens, rows = numbers(stored["type"]), np.arange(len(sentences))
        offsets = np.append(numbers(sentences["start"]), len(tokens))
        # The kernels trust these numbers as indices.
        if tokens.view(np.uint32).max() >= len(types) or offsets[0] or np.diff(offsets).min() < 1:
            raise InputError(
                f"{shard.root}: the stored corpus is damaged. Run with --redo tokenize."
            )
        lines = numbers(sentences["line"]) + shard.lines_before[shard.run_of(rows)]
        repeats = np.zeros(len(rows), np.bool_)
        if shard.duplicates:
            repeats[numbers(read_file(shard.duplicates, ["row"])["row"])] = True
        documents, whole = documents_of(shard, len(rows))
        tokens.flags.writeable = False  # numba would compile a kernel for either kind.
        text = cls(
            types,
            tokens,
            offsets,
            lines,
            shard,
            rows,
            repeats,
            documents,
            whole,
            arcs=_arcs(stored),
        )
        counted = (documents >= 0) | (shard.documents is None)
        counted &= ~(repeats & shard.skip_duplicates)
        return text if counted.all() else text.select(counted)

    def select(self, keep: Flags) -> "ShardText":
        own = super().select(keep)
        own.tokens.flags.writeable = False
        columns = {
            name: getattr(self, name)[keep] for name in ("rows", "repeats", "documents", "whole")
        }
        return replace(self, **vars(own), **columns)

    def quotes(self, start: Positions, stop: Positions) -> list[dict]:
        """For each span of tokens its sentence's `text`, its `start` and `end` there, and place."""
        sentences = self.sentence_of(start)
        first = self.offsets[sentences]
        offsets, places = spanned(first, self.offsets[sentences + 1])
        forms = taken(self.types["form"], self.tokens[places]).to_pylist()
        columns = (
            offsets[:-1],
            offsets[:-1] + start - first,
            offsets[:-1] + stop - first,
            offsets[1:],
            self.shard.run_of(self.rows[sentences]),
            self.lines[sentences],
            self.documents[sentences],
        )
        return [
            {
                "text": " ".join(forms[a:d]),
                "start": len(" ".join([*forms[a:b], ""])),
                "end": len(" ".join(forms[a:c])),
                "source": self.shard.sources[run],
                "line": line,
                "document": document if self.shard.documents else None,
            }
            for a, b, c, d, run, line, document in np.transpose(columns).tolist()
        ]


def _arcs(stored: pa.Table) -> np.ndarray | None:
    if "head" not in stored.column_names:
        return None
    arcs = np.empty(len(stored), ARC)
    arcs["head"], arcs["relation"] = numbers(stored["head"]), numbers(stored["relation"])
    return arcs


def documents_of(shard: Shard, sentences: int) -> tuple[Positions, Flags]:
    """The `documents` and `whole` of all its rows. A copy's sentences get -1."""
    if shard.documents is None:
        return np.full(sentences, -1), np.ones(sentences, np.bool_)
    starts = read_file(shard.documents)
    known = flags(starts["document"].is_valid())
    documents = np.full(len(starts), -1)
    documents[known] = numbers(starts["document"].drop_null())
    sizes = np.diff(numbers(starts["start"]), append=sentences)
    return np.repeat(documents, sizes), np.repeat(flags(starts["whole"]), sizes)
