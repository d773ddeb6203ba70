"""Sharing shards out among the tasks of a counting job."""

import math

from aanspark.corpus.planning import pack
from aanspark.study.shards import Shard

# Memory in a counting task grows with this, and the shuffle shrinks.
_TASK_TOKENS = 120_000_000


def group_shards(shards: list[Shard], cores: int, partitions: int | None) -> list[list[Shard]]:
    sizes = [shard.tokens for shard in shards]
    rounds = math.ceil(sum(sizes) / (cores * _TASK_TOKENS))
    share = sum(sizes) / (partitions or cores * rounds)
    return pack(shards, sizes, min(share, _TASK_TOKENS))
