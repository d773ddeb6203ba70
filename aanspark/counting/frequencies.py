"""The Spark job that counts words and phrases, and records their uses.

Each task sums its own shards first, so only sums pass through the shuffle. The tables that list
single uses are written by the tasks themselves.
"""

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
from aanspark.counting.merging import BucketMerger, Packet, intern_strings, key_names, make_packets
from aanspark.counting.occurrences import occurrences
from aanspark.counting.order_evidence import OrderEvidence, evidence_rules
from aanspark.counting.sums import CodedColumn, TableSums, TableUses, lemmas_at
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

_EVIDENCE_TABLES = ("stacks", "modifiers", "lone_modifiers", "lone_adjectives")
# Small sorted row groups with statistics let a reader skip to one phrase or form.
_OCCURRENCES_LAYOUT = {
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
    """What to count: the patterns by name, and the language that defines their kinds of word."""

    language: Language
    patterns: dict[str, Pattern]

    @property
    def schemas(self) -> dict[str, pa.Schema]:
        """The schema of each table of sums, by its name."""
        schemas = {name: TABLES[name].schema for name in ("words", *_EVIDENCE_TABLES)}
        for name, pattern in self.patterns.items():
            schemas[name] = pattern_schema(STUDIED.get(name, pattern.slots))
        return schemas


class FrequencyPart(NamedTuple):
    """One written file of a table."""

    table: str
    name: str
    rows: int
    total: int
    """The sum of the column `count`, or the number of rows in a table that lists single uses."""


def count_frequencies(
    cluster: "Cluster",
    shards: list[Shard],
    wanted: Wanted,
    folders: dict[str, Location],
    partitions: int | None,
    advance: Advance,
) -> list[FrequencyPart]:
    """Write the parts of each table into its folder, and return them all.

    `folders` needs an entry for each of `wanted.schemas` and `LISTED_BY_SHARD`. `partitions` is the
    number of tasks that the user asked for, and `advance` is told the share of the work done.
    """
    tasks = group_shards(shards, cluster.cores, partitions)
    buckets = partitions or len(tasks)
    write = (buckets, partial(_write_sums, wanted.schemas, folders))
    return cluster.run(
        tasks,
        partial(_count_shards, wanted, folders, buckets),
        write,
        advance=advance,
    )


def _uses_by_table(matcher: Matcher, wanted: Wanted) -> Iterator[tuple[str, TableUses]]:
    """Yield the name of each table of sums, with its uses in the matcher's text."""
    text, kinds = matcher.text, matcher.kinds
    words = {
        "lemma": CodedColumn(kinds.lemmas, np.arange(len(text.types))),
        "pos": CodedColumn(pa.array(WORD_CLASSES), kinds.classes),
    }
    yield "words", TableUses(words, text.tokens, text.offsets)
    for name, pattern in wanted.patterns.items():
        matches = matcher.find(pattern.rule)
        slots = {slot: lemmas_at(matcher, starts) for slot, starts in matches.slots.items()}
        yield name, TableUses.at(text, matches.start, slots)
    evidence = OrderEvidence(matcher, wanted.language.predictor)
    for name in _EVIDENCE_TABLES:
        yield name, getattr(evidence, name)()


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
) -> Iterator[tuple[int, FrequencyPart | Packet]]:
    """Do one task: list and sum the uses in its shards, then yield a packet for each bucket."""
    strings, sums = StringTable(), {name: TableSums() for name in wanted.schemas}
    rules = []
    for pattern in wanted.patterns.values():
        rules += [pattern.rule, pattern.wider_rule]
    rules += evidence_rules(wanted.language.predictor)
    for shard in shards:
        text = ShardText.load(shard)
        matcher = Matcher(text, wanted.language, rules)
        for part in _write_listings(text, matcher, wanted, folders):
            # Spark may attempt a task twice. The file's name travels through the shuffle, so that
            # the driver only learns of the files from the attempt that Spark accepted.
            yield 0, part
        _add_uses(text, matcher, wanted, strings, sums)
        del text, matcher  # Free this shard before the next is loaded.
    rows = {name: sums.pop(name).rows() for name in wanted.schemas}
    yield from enumerate(make_packets(strings.strings().cast(pa.string()), rows, buckets))


def _write_listings(
    text: ShardText, matcher: Matcher, wanted: Wanted, folders: dict[str, Location]
) -> Iterator[FrequencyPart]:
    """Write one shard's part of each table in `LISTED_BY_SHARD`."""
    for name, table, layout in (
        ("occurrences", occurrences(text, matcher, wanted.patterns), _OCCURRENCES_LAYOUT),
        ("forms", _inflected_forms(matcher), _FORMS_LAYOUT),
    ):
        part = FrequencyPart(name, f"{text.shard.name}.{part_name(0)}", len(table), len(table))
        write_parquet(folders[name] / part.name, table, **layout)
        yield part


def _add_uses(
    text: ShardText,
    matcher: Matcher,
    wanted: Wanted,
    strings: StringTable,
    sums: dict[str, TableSums],
) -> None:
    """Add one shard's uses to the task's `sums`, with keys made of ids from its `strings`."""
    lemmas = matcher.kinds.lemmas
    lemma_ids = intern_strings(strings, lemmas)  # Most columns are lemmas, so intern them once.
    for name, uses in _uses_by_table(matcher, wanted):
        keys = []
        for column in key_names(wanted.schemas[name]):
            values, codes = uses.columns[column]
            ids = lemma_ids if values is lemmas else intern_strings(strings, values)
            keys.append(looked_up(ids, codes))
        sums[name].add(keys, uses, text)


def _write_sums(
    schemas: dict[str, pa.Schema],
    folders: dict[str, Location],
    bucket: int,
    values: list[FrequencyPart | Packet],
) -> Iterator[FrequencyPart]:
    """Write one bucket's part of each table of sums, and pass on the parts that the tasks wrote."""
    yield from (value for value in values if isinstance(value, FrequencyPart))
    merger = BucketMerger([value for value in values if isinstance(value, Packet)])
    for name, schema in schemas.items():
        part = part_name(bucket)
        yield FrequencyPart(name, part, *merger.write(name, schema, folders[name] / part))
