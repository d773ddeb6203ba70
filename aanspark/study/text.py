"""A shard's sentences in memory, as arrays for the kernels. `shards` has the stored layout."""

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
    """The sentences of a shard that are counted. `lines` count from the start of their files.

    The arrays that this adds to `Sentences` have an entry for each sentence.
    """

    shard: Shard
    rows: Positions
    """The sentence's row in the shard. Rows have gaps where sentences were left out."""
    repeats: Flags
    """Whether the sentence's exact words have occurred earlier in the corpus."""
    documents: Positions
    """The number of the sentence's document, or -1 if the study has no table `documents`."""
    whole: Flags
    """Whether all of that document is in this shard."""

    @classmethod
    def load(cls, shard: Shard) -> "ShardText":
        """Read a shard. Raise an `InputError` if its files are damaged."""
        types = read_file(shard_file(shard.root, TYPES, shard.name))
        token_table = read_file(shard_file(shard.root, TOKENS, shard.name))
        sentences = read_file(shard_file(shard.root, SENTENCES, shard.name), ["start", "line"])
        classes = pc.index_in(types["pos"], strings(WORD_CLASSES)).cast(pa.int8())
        types = types.set_column(3, "pos", classes).combine_chunks()
        tokens, rows = numbers(token_table["type"]), np.arange(len(sentences))
        offsets = np.append(numbers(sentences["start"]), len(tokens))
        # The kernels use these numbers as indices without checking them. The unsigned view makes
        # a negative type look too large.
        if tokens.view(np.uint32).max() >= len(types) or offsets[0] or np.diff(offsets).min() < 1:
            raise InputError(
                f"{shard.root}: the stored corpus is damaged. Run with --redo tokenize."
            )
        lines = numbers(sentences["line"]) + shard.lines_before[shard.segment_of(rows)]
        repeats = np.zeros(len(rows), np.bool_)
        if shard.duplicates:
            repeats[numbers(read_file(shard.duplicates, ["row"])["row"])] = True
        documents, whole = documents_of(shard, len(rows))
        # numba compiles a kernel anew for a writeable array, so tokens are always read-only.
        tokens.flags.writeable = False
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
            arcs=_arcs(token_table),
        )
        # Leave out the sentences of copies, and repeated sentences if the settings ask for that.
        is_counted = (documents >= 0) | (shard.documents is None)
        is_counted &= ~(repeats & shard.skip_duplicates)
        return text if is_counted.all() else text.select(is_counted)

    def select(self, keep: Flags) -> "ShardText":
        """Return the sentences for which `keep` is true."""
        selected = super().select(keep)
        selected.tokens.flags.writeable = False
        columns = {
            name: getattr(self, name)[keep] for name in ("rows", "repeats", "documents", "whole")
        }
        return replace(self, **vars(selected), **columns)

    def quotes(self, start: Positions, stop: Positions) -> list[dict]:
        """Return the sentence around each span of tokens, as the fields of an `Example`.

        `start` and `stop` are positions in `tokens`. In the result, `start` and `end` count the
        characters of `text`.
        """
        sentences = self.sentence_of(start)
        first = self.offsets[sentences]
        offsets, places = spanned(first, self.offsets[sentences + 1])
        forms = taken(self.types["form"], self.tokens[places]).to_pylist()
        # `forms` holds the tokens of all these sentences. The first four columns index it.
        columns = (
            offsets[:-1],
            offsets[:-1] + start - first,
            offsets[:-1] + stop - first,
            offsets[1:],
            self.shard.segment_of(self.rows[sentences]),
            self.lines[sentences],
            self.documents[sentences],
        )
        quotes = []
        for row in np.transpose(columns).tolist():
            sentence_start, span_start, span_stop, sentence_stop, segment, line, document = row
            quotes.append(
                {
                    "text": " ".join(forms[sentence_start:sentence_stop]),
                    "start": len(" ".join([*forms[sentence_start:span_start], ""])),
                    "end": len(" ".join(forms[sentence_start:span_stop])),
                    "source": self.shard.sources[segment],
                    "line": line,
                    "document": document if self.shard.documents else None,
                }
            )
        return quotes


def _arcs(token_table: pa.Table) -> np.ndarray | None:
    """Return each token's dependency arc, or None if the shard was stored without arcs."""
    if "head" not in token_table.column_names:
        return None
    arcs = np.empty(len(token_table), ARC)
    arcs["head"], arcs["relation"] = numbers(token_table["head"]), numbers(token_table["relation"])
    return arcs


def documents_of(shard: Shard, sentences: int) -> tuple[Positions, Flags]:
    """Return the `documents` and `whole` of a `ShardText`, for all the rows of a shard.

    The sentences of a copy get the document -1. So do all sentences if the study has no table
    `document_starts`.
    """
    if shard.documents is None:
        return np.full(sentences, -1), np.ones(sentences, np.bool_)
    starts = read_file(shard.documents)
    is_counted = flags(starts["document"].is_valid())
    documents = np.full(len(starts), -1)
    documents[is_counted] = numbers(starts["document"].drop_null())
    sizes = np.diff(numbers(starts["start"]), append=sentences)
    return np.repeat(documents, sizes), np.repeat(flags(starts["whole"]), sizes)
