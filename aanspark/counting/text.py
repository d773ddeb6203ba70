"""A shard in memory, as the counting jobs see it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from aanspark.corpus.phrases import Phrases, Positions, find_phrases
from aanspark.corpus.planning import pack
from aanspark.errors import InputError
from aanspark.language.sentences import WORD_CLASSES
from aanspark.study.shards import SENTENCES, TOKENS, TYPES, Shard, read_file, shard_file

# Memory in a counting task grows with this, and the shuffle shrinks.
_TASK_TOKENS = 120_000_000


@dataclass(frozen=True)
class Text:
    """The sentences of a shard that are counted. A position is an index into `tokens`."""

    types: pa.Table
    """`form`, `lemma`, `tag` and `pos`."""
    tokens: NDArray[np.int32]
    offsets: Positions
    rows: Positions
    """Each sentence's row in the shard."""
    repeats: NDArray[np.bool_]
    """Whether its exact words have occurred earlier in the corpus."""

    @classmethod
    def load(cls, shard: Shard) -> "Text":
        types = read_file(shard_file(shard.root, TYPES, shard.name)).combine_chunks()
        tokens = read_file(shard_file(shard.root, TOKENS, shard.name))["type"].to_numpy()
        starts = read_file(shard_file(shard.root, SENTENCES, shard.name), ["start"])["start"]
        offsets, rows = np.append(starts.to_numpy(), len(tokens)), np.arange(len(starts))
        # The kernels trust these numbers as indices.
        if tokens.view(np.uint32).max() >= len(types) or offsets[0] or np.diff(offsets).min() < 1:
            raise InputError(
                f"{shard.root}: the stored corpus is damaged. Run with --redo tokenize."
            )
        repeats = np.zeros(len(rows), np.bool_)
        if shard.duplicates:
            repeats[read_file(shard.duplicates, ["row"])["row"].to_numpy()] = True
        if shard.skip_duplicates:
            rows, repeats = rows[~repeats], repeats[~repeats]
            kept = pa.LargeListArray.from_arrays(offsets, tokens).take(rows)
            tokens, offsets = kept.flatten().to_numpy(), kept.offsets.to_numpy().copy()
        return cls(types, tokens, offsets, rows, repeats)

    @cached_property
    def lemmas(self) -> pa.Array:
        return self.types["lemma"].combine_chunks()

    @cached_property
    def class_of_type(self) -> NDArray[np.int8]:
        return pc.index_in(self.types["pos"], pa.array(WORD_CLASSES)).to_numpy().astype(np.int8)

    @cached_property
    def phrases(self) -> Phrases:
        return find_phrases(self.tokens, self.offsets, self.class_of_type, self.types["lemma"])

    def sentence_of(self, positions: Positions) -> Positions:
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def forms(self, sentences: Positions | None = None) -> pa.LargeListArray:
        """The tokens as written, of some sentences or of all."""
        lists = pa.LargeListArray.from_arrays(self.offsets, self.tokens)
        if sentences is not None:
            lists = lists.take(sentences)
        forms = self.types["form"].cast(pa.large_string()).combine_chunks().take(lists.flatten())
        return pa.LargeListArray.from_arrays(lists.offsets, forms)


def joined(forms: pa.LargeListArray) -> pa.Array:
    return pc.binary_join(forms, pa.scalar(" ", pa.large_string()))


def group_shards(shards: list[Shard], cores: int, partitions: int | None) -> list[list[Shard]]:
    """The shards of each task of a counting job."""
    sizes = [shard.tokens for shard in shards]
    rounds = math.ceil(sum(sizes) / (cores * _TASK_TOKENS))
    share = sum(sizes) / (partitions or cores * rounds)
    return pack(shards, sizes, min(share, _TASK_TOKENS))
