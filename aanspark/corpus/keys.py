"""Keys for corpus files. A file's key changes whenever reading it again could give other tokens.

A key covers the file's path and state, how it is read, the version of the stage `tokenize`, and the
language data and tagsets that reading it uses. The keys go into that stage's fingerprint, and into
the receipts that spare a later run from reading an unchanged file.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from aanspark.corpus import tagsets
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
"""A corpus with more files than this is probed in Spark tasks, and only if it has to be read."""
_TASK_FILES = 5000

# The fields of `Language` that reading uses: for any file, for raw text, and to find participles.
COMMON_PARTS: dict[str, Any] = {
    "name": True,
    "function_words": True,
    "raw_text": {"closed_compounds"},
}
RAW_TEXT_PARTS: dict[str, Any] = {"raw_text": True, "tagger_stamp": True}
PARTICIPLE_PARTS: dict[str, Any] = {"participles": True, "kinds": True, "agreement": True}


def probed(
    files: list[CorpusFile],
    reading: Reading,
    language: Language,
    version: int,
    cluster: "Cluster | None" = None,
) -> dict[str, Source]:
    """Look into each file to see how to read it, and return the sources by their keys.

    `version` is that of the stage `tokenize`. If any file cannot be read, raise an `InputError`.
    """
    spread = partial(_in_tasks, cluster) if cluster else in_threads
    sources = all_readable(files, probe_all(files, reading, language, spread))
    raw_rules = _rules_hash(version, language, reading, is_raw=True)
    tagged_rules = _rules_hash(version, language, reading, is_raw=False)
    by_key, previous, how_read = {}, None, ""
    for source in sources:
        if not (previous and source.is_read_like(previous)):
            previous, how_read = source, _hash([source.describe()])
        key = _key(raw_rules if source.is_raw else tagged_rules, source.file, how_read)
        # The copies that Spark's tasks return would each be sent out again.
        by_key[key] = source if source.language is language else replace(source, language=language)
    return by_key


def unprobed_keys(
    files: list[CorpusFile], reading: Reading, language: Language, version: int
) -> list[str]:
    """Return keys without looking into the files. They cover all that might apply to any file."""
    raw_rules = _rules_hash(version, language, reading, is_raw=True)
    tagged_rules = _rules_hash(version, language, reading, is_raw=False)
    settings = reading.model_dump_json(exclude={"exclude", "language", "tagger"})
    rules = _hash([raw_rules, tagged_rules, settings])
    corpora = {id(file.corpus): file.corpus for file in files}
    entries = {key: corpus.model_dump_json(exclude={"path"}) for key, corpus in corpora.items()}
    return [_key(rules, file, f"{entries[id(file.corpus)]} {file.namesakes}") for file in files]


def _rules_hash(version: int, language: Language, reading: Reading, is_raw: bool) -> str:
    """Hash the stage's version with the parsed data that reading a raw or a tagged file uses."""
    parts = dict(COMMON_PARTS)
    if is_raw:
        parts |= RAW_TEXT_PARTS
    if reading.participles:
        parts |= PARTICIPLE_PARTS
    # Only `aanspark tagger train` reads the part `training`.
    language_data = language.model_dump_json(
        include=parts, exclude={"raw_text": {"training"}}, exclude_defaults=True
    )
    # A tagger's model holds the word classes of its own tags.
    tagset_data = [] if is_raw else [asdict(tagset) for tagset in tagsets.built_in().values()]
    return _hash([version, language_data, tagset_data])


def _key(rules: str, file: CorpusFile, how_read: str) -> str:
    text = f"{rules} {str(file.location)!a} {file.version} {how_read}"
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _hash(values: list[Any]) -> str:
    """Hash values that JSON can hold, or sets of them, which are sorted first."""
    text = json.dumps(values, sort_keys=True, default=sorted)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _in_tasks(
    cluster: "Cluster", work: Callable[[Group], Found], groups: list[Group]
) -> list[Found]:
    """Probe the groups of files in Spark tasks, and return the results in the same order."""
    sizes = list(map(len, groups))
    tasks = pack(groups, sizes, min(sum(sizes) / cluster.cores, _TASK_FILES))
    task_results = cluster.map(partial(in_threads, work), tasks, lambda share: None)
    return [result for task in task_results for result in task]
