"""Divide the shards among the tasks of a counting job."""

import math

from aanspark.corpus.planning import pack
from aanspark.study.shards import Shard

_TASK_TOKENS = 80_000_000
"""The most tokens that a task should get. Larger tasks need more memory, but shuffle less."""
_BUCKET_TOKENS = 200_000_000
"""The most tokens whose sums and uses one bucket should receive, which bounds its memory."""
_CORE_TOKENS = 2_000_000
"""The number of tokens that make one more core worth starting."""


def cores_for(shards: list[Shard], cores: int) -> int:
    """Return how many of the cores to use.

    Each core starts a Python process of its own, which takes longer than counting a small corpus.
    """
    return min(cores, math.ceil(sum(shard.tokens for shard in shards) / _CORE_TOKENS))


def buckets_for(shards: list[Shard], cores: int) -> int:
    """Return the fewest buckets that fit in memory and keep the cores busy to the end.

    Every task sends a packet to every bucket, so each further bucket has a cost.
    """
    cores = cores_for(shards, cores)
    return cores * math.ceil(sum(shard.tokens for shard in shards) / (cores * _BUCKET_TOKENS))


def group_shards(
    shards: list[Shard], cores: int, partitions: int | None, weight: int = 1
) -> list[list[Shard]]:
    """Return the shards of each task. The largest task is first, so the cores finish together.

    `partitions` is the number of tasks that the user asked for. By default the number is a multiple
    of `cores`. A job that needs several times the usual memory for a token gives that as `weight`.
    """
    sizes = [weight * shard.tokens for shard in shards]
    rounds = math.ceil(sum(sizes) / (cores * _TASK_TOKENS))
    share = sum(sizes) / (partitions or cores * rounds)
    tasks = pack(shards, sizes, min(share, _TASK_TOKENS))
    return sorted(tasks, key=lambda task: -sum(shard.tokens for shard in task))
