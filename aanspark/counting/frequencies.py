"""The Spark job that counts words and phrases, and records their uses. Only sums are shuffled."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import looked_up
from aanspark.base.files.storage import Location
from aanspark.base.kernels.strings import StringTable
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import part_name
from aanspark.counting.merging import Merged, Packet, key_names, numbered, packets
from aanspark.counting.occurrences import occurrences
from aanspark.counting.order_evidence import OrderEvidence, evidence_rules
from aanspark.counting.sums import Column, Sums, Uses, lemmas_at
from aanspark.counting.tasks import group_shards
from aanspark.language.schema import Language
from aanspark.language.sentences import WORD_CLASSES
from aanspark.phrases.matcher import Matcher
from aanspark.settings.patterns import STUDIED, Pattern
from aanspark.study.output import write_parquet
from aanspark.study.schemas import TABLES
from aanspark.study.schemas.table import pattern_schema
from aanspark.study.shards import Shard
from aanspark.study.text import ShardText

if TYPE_CHECKING:
    from aanspark.base.spark.tasks import Cluster

_EVIDENCE = ("stacks", "modifiers", "lone_modifiers", "lone_adjectives")
_FOR_LOOKING_UP = {
    "row_group_size": 20_000,
    "write_statistics": ["phrase"],
    "column_encoding": dict.fromkeys(["document", "sentence", "line"], "DELTA_BINARY_PACKED"),
    # In so few rows, other columns have too few repeats to pay for a dictionary.
    "use_dictionary": [
        "pattern", "first", "first_kind", "second_kind", "modifiers", "between", "inner",
        "first_form", "position", "length",
    ],
}  # fmt: skip
_FORMS_LAYOUT = {"row_group_size": 5_000, "write_statistics": ["form"], "use_dictionary": ["pos"]}
LISTED_BY_SHARD = ("occurrences", "forms")
"""The tables that have a sorted part for each shard, and need no shuffle."""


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
        partial(_count_shards, wanted, folders, buckets),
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


def _inflected_forms(matcher: Matcher) -> pa.Table:
    """Return a shard's rows of the table `forms`, sorted so that a form can be looked up."""
    kinds, rows = matcher.kinds, np.flatnonzero(matcher.kinds.inflected)
    classes = pa.array(WORD_CLASSES).take(kinds.classes[rows])
    columns = [kinds.forms.take(rows), kinds.lemmas.take(rows), classes]
    forms = pa.table(columns, schema=TABLES["forms"].schema)
    distinct = forms.group_by(forms.column_names, use_threads=False).aggregate([])
    return distinct.sort_by("form")


def _count_shards(
    wanted: Wanted, folders: dict[str, Location], buckets: int, shards: list[Shard]
) -> Iterator[tuple[int, Part | Packet]]:
    table, summing = StringTable(), {name: Sums() for name in wanted.schemas}
    rules = [rule for p in wanted.patterns.values() for rule in (p.rule, p.wider_rule)]
    rules += evidence_rules(wanted.language.predictor)
    for shard in shards:
        text = ShardText.load(shard)
        matcher = Matcher(text, wanted.language, rules)
        for name, listed, layout in (
            ("occurrences", occurrences(text, matcher, wanted.patterns), _FOR_LOOKING_UP),
            ("forms", _inflected_forms(matcher), _FORMS_LAYOUT),
        ):
            written = Part(name, f"{shard.name}.{part_name(0)}", len(listed), len(listed))
            write_parquet(folders[name] / written.name, listed, **layout)
            yield 0, written  # Only the attempt that Spark accepts is heard of.
        del listed
        lemmas = numbered(table, own := matcher.kinds.lemmas)
        for name, uses in _uses(matcher, wanted):
            keys = [
                looked_up(lemmas if values is own else numbered(table, values), rows)
                for values, rows in (uses.columns[key] for key in key_names(wanted.schemas[name]))
            ]
            summing[name].add(keys, uses, text)
        del text, matcher, uses, keys, own
    rows = {name: summing.pop(name).rows() for name in wanted.schemas}
    yield from enumerate(packets(table.strings().cast(pa.string()), rows, buckets))


def _write_sums(
    schemas: dict[str, pa.Schema],
    folders: dict[str, Location],
    bucket: int,
    values: list[Part | Packet],
) -> Iterator[Part]:
    yield from (value for value in values if isinstance(value, Part))
    merged = Merged([value for value in values if isinstance(value, Packet)])
    for name, schema in schemas.items():
        part = part_name(bucket)
        yield Part(name, part, *merged.write(name, schema, folders[name] / part))
