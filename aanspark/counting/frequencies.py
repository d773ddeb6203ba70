"""The Spark job that counts words and phrases, and records their uses. Only sums are shuffled."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.cluster.exchange import by_bucket, packed, part_name, unpacked
from aanspark.counting.occurrences import occurrences
from aanspark.counting.order_evidence import OrderEvidence, evidence_rules
from aanspark.counting.sums import Column, Sums, Uses, lemmas_at, summed
from aanspark.counting.tasks import group_shards
from aanspark.io.storage import Location
from aanspark.kernels.strings import StringTable, hashes
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.phrases.matcher import Matcher
from aanspark.progress import Advance
from aanspark.settings.patterns import STUDIED, Pattern
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import pattern_schema
from aanspark.study.shards import Shard
from aanspark.study.text import ShardText

if TYPE_CHECKING:
    from aanspark.cluster.tasks import Cluster

_EVIDENCE = ("stacks", "modifiers", "lone_modifiers", "lone_adjectives")
_FOR_LOOKING_UP = {"row_group_size": 20_000, "write_statistics": ["phrase"]}


class Wanted(NamedTuple):
    """What to count."""

    language: Language
    patterns: dict[str, Pattern]

    @property
    def schemas(self) -> dict[str, pa.Schema]:
        fixed = {name: TABLES[name].schema for name in ("words", *_EVIDENCE)}
        slots = {name: STUDIED.get(name, p.slots) for name, p in self.patterns.items()}
        return fixed | {name: pattern_schema(own) for name, own in slots.items()}


class Part(NamedTuple):
    table: str
    name: str
    rows: int
    total: int


def count_frequencies(
    cluster: "Cluster",
    shards: list[Shard],
    wanted: Wanted,
    folders: dict[str, Location],
    partitions: int | None,
    advance: Advance,
) -> list[Part]:
    """Write the parts of each table into its folder."""
    tasks = group_shards(shards, cluster.cores, partitions)
    buckets = partitions or len(tasks)
    write = (buckets, partial(_write_sums, wanted.schemas, folders))
    return cluster.run(
        tasks,
        partial(_count_shards, wanted, folders["occurrences"], buckets),
        write,
        advance=advance,
    )


def _uses(matcher: Matcher, wanted: Wanted) -> Iterator[tuple[str, Uses]]:
    text, kinds = matcher.text, matcher.kinds
    words = {
        "lemma": Column(kinds.lemmas, np.arange(len(text.types))),
        "pos": Column(pa.array(WORD_CLASSES), kinds.classes),
    }
    yield "words", Uses(words, text.tokens, text.offsets)
    for name, pattern in wanted.patterns.items():
        found = matcher.find(pattern.rule)
        slots = {slot: lemmas_at(matcher, at) for slot, at in found.slots.items()}
        yield name, Uses.at(text, found.start, slots)
    evidence = OrderEvidence(matcher, wanted.language.predictor)
    yield from ((name, getattr(evidence, name)()) for name in _EVIDENCE)


def _count_shards(
    wanted: Wanted, folder: Location, buckets: int, shards: list[Shard]
) -> Iterator[tuple[int, tuple[str, Any]]]:
    table, summing, names = StringTable(), {name: Sums() for name in wanted.schemas}, {}
    rules = [rule for p in wanted.patterns.values() for rule in (p.rule, p.wider_rule)]
    rules += evidence_rules(wanted.language.predictor)
    for shard in shards:
        text = ShardText.load(shard)
        matcher = Matcher(text, wanted.language, rules)
        found = occurrences(text, matcher, wanted.patterns)
        written = Part("occurrences", f"{shard.name}.{part_name(0)}", len(found), len(found))
        write_parquet(folder / written.name, found, **_FOR_LOOKING_UP)
        yield 0, (written.table, written)  # Only the attempt that Spark accepts is heard of.
        del found
        lemmas = table.add(matcher.kinds.lemmas)
        for name, uses in _uses(matcher, wanted):
            names[name], keys = list(uses.columns), []
            for values, rows in uses.columns.values():
                ids = lemmas if values is matcher.kinds.lemmas else table.add(values)
                keys.append(np.append(ids, np.int32(-1))[rows])
            summing[name].add(np.column_stack(keys), uses, text)
    strings = table.strings().cast(pa.string())
    string_hashes = np.append(hashes(strings), np.uint64(0))
    for name, columns in names.items():
        ids, sums = summing.pop(name).rows(len(columns))
        spread = np.zeros(len(ids), np.uint64)
        for column in ids.T:
            spread = spread * np.uint64(31) + string_hashes[column]
        numbered = {key: pa.array(at, mask=at < 0) for key, at in zip(columns, ids.T, strict=True)}
        for bucket, part in by_bucket(pa.table(numbered | sums), spread % np.uint64(buckets)):
            for place, key in enumerate(columns):
                part = part.set_column(place, key, strings.take(part[key]))
            yield bucket, (name, packed(part))


def _write_sums(
    schemas: dict[str, pa.Schema],
    folders: dict[str, Location],
    bucket: int,
    values: list[tuple[str, Any]],
) -> Iterator[Part]:
    yield from (part for table, part in values if table == "occurrences")
    for name, schema in schemas.items():
        blobs = [blob for table, blob in values if table == name]
        sums = summed(unpacked(blobs)) if blobs else schema.empty_table()
        sums = sums.select(schema.names).cast(schema)
        part = Part(name, part_name(bucket), len(sums), pc.sum(sums["count"], min_count=0).as_py())
        write_parquet(folders[name] / part.name, sums.sort_by([("count", "descending")]))
        yield part
