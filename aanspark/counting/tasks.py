"""Sharing shards out among the tasks of a counting job."""

import math

from aanspark.corpus.planning import pack
from aanspark.study.shards import Shard

# Memory in a counting task grows with this, and the shuffle shrinks.
_TASK_TOKENS = 80_000_000
_CORE_TOKENS = 2_000_000


def cores_for(shards: list[Shard], cores: int) -> int:
    """Each further core starts a Python of its own, which a small corpus does not repay."""
    return min(cores, math.ceil(sum(shard.tokens for shard in shards) / _CORE_TOKENS))


def group_shards(shards: list[Shard], cores: int, partitions: int | None) -> list[list[Shard]]:
    """The longest first, so that the cores finish together."""
    sizes = [shard.tokens for shard in shards]
    rounds = math.ceil(sum(sizes) / (cores * _TASK_TOKENS))
    share = sum(sizes) / (partitions or cores * rounds)
    tasks = pack(shards, sizes, min(share, _TASK_TOKENS))
    return sorted(tasks, key=lambda task: -sum(shard.tokens for shard in task))
