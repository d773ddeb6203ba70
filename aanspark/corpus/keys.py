"""What stands for each file, as it is now and as it is read, in fingerprints and receipts."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from aanspark.base.codehash import digest
from aanspark.corpus import tokenizing
from aanspark.corpus.planning import pack
from aanspark.corpus.probing import Found, Group, in_threads, probe_all
from aanspark.corpus.refusals import all_readable
from aanspark.corpus.searching import CorpusFile
from aanspark.corpus.source import Source
from aanspark.language.schema import Language
from aanspark.settings.corpus import Reading

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

MANY_FILES = 500
"""More than these are probed by Spark's tasks, and only when they are to be read."""
_TASK_FILES = 5000


def probed(
    files: list[CorpusFile], reading: Reading, language: Language, cluster: "Cluster | None" = None
) -> dict[str, Source]:
    """Each file's source by its key, if none of them is refused."""
    spread = partial(_in_tasks, cluster) if cluster else in_threads
    sources = all_readable(files, probe_all(files, reading, language, spread))
    code = _code(language)
    return {
        _key(code, source.file, source.describe()): replace(source, language=language)
        for source in sources
    }


def unprobed_keys(files: list[CorpusFile], reading: Reading, language: Language) -> list[str]:
    """With no look into the files, these cover every setting that might bear on one."""
    code = _code(language) + reading.model_dump_json(exclude={"exclude", "language", "tagger"})
    code = hashlib.sha256(code.encode()).hexdigest()
    return [
        _key(code, file, [file.corpus.model_dump_json(exclude={"path"}), file.namesakes])
        for file in files
    ]


def _code(language: Language) -> str:
    code = digest(__name__) + digest(tokenizing.__name__)
    return hashlib.sha256((code + language.model_dump_json(exclude={"code"})).encode()).hexdigest()


def _key(code: str, file: CorpusFile, how: Any) -> str:
    covered = [code, str(file.location), file.version, how]
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()[:32]


def _in_tasks(
    cluster: "Cluster", work: Callable[[Group], Found], groups: list[Group]
) -> list[Found]:
    sizes = list(map(len, groups))
    tasks = pack(groups, sizes, min(sum(sizes) / cluster.cores, _TASK_FILES))
    found = cluster.map(partial(in_threads, work), tasks, lambda share: None)
    return [own for task in found for own in task]
