"""The Spark job that counts words and phrases, and collects their uses.

Each task sums its own shards first, so the frequency tables pass through the shuffle only as sums.
The single uses pass through it too. Each bucket sets its uses aside for a later job, which writes
them as a part of `occurrences`: see `occurrence_parts.py`.
"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from aanspark.base.files.storage import Location
from aanspark.base.progress import Advance
from aanspark.base.spark.exchange import part_name
from aanspark.counting.merging import BucketMerger, FrequencyPart, Packet, make_packets
from aanspark.counting.numbered import NumberedRows
from aanspark.counting.occurrence_parts import USES, set_aside
from aanspark.counting.occurrences import OccurrenceFinder
from aanspark.counting.sums import CodedColumn, TableUses, TaskSums, lemmas_at
from aanspark.counting.tasks import buckets_for, group_shards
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

# Small sorted row groups with statistics let a reader skip to one form.
_FORMS_LAYOUT = {"row_group_size": 5_000, "write_statistics": ["form"], "use_dictionary": ["pos"]}


class Wanted(NamedTuple):
    """What to count: the patterns by name, and the language that defines their kinds of word."""

    language: Language
    patterns: dict[str, Pattern]

    @property
    def schemas(self) -> dict[str, pa.Schema]:
        """The schema of each table of sums, by its name."""
        schemas = {"words": TABLES["words"].schema}
        for name, pattern in self.patterns.items():
            schemas[name] = pattern_schema(STUDIED.get(name, pattern.slots))
        return schemas

    @property
    def recorded(self) -> dict[str, Pattern]:
        """The patterns whose uses are recorded. A use has its pattern's index in this order."""
        return {name: p for name, p in sorted(self.patterns.items()) if p.recorded}


def count_frequencies(
    cluster: "Cluster",
    shards: list[Shard],
    wanted: Wanted,
    folders: dict[str, Location],
    partitions: int | None,
    advance: Advance,
) -> list[FrequencyPart]:
    """Write the parts of each table into its folder, and return them all.

    `folders` needs an entry for each of `wanted.schemas`, for `forms` and for `USES`. `partitions`
    is the number of tasks that the user asked for, and `advance` is told the share of work done.
    """
    tasks = group_shards(shards, cluster.cores, partitions)
    buckets = partitions or buckets_for(shards, cluster.cores)
    write = (buckets, partial(_write_sums, wanted.schemas, folders))
    return cluster.run(
        list(enumerate(tasks)),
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


def _inflected_forms(matcher: Matcher) -> pa.Table:
    """Return the rows of the table `forms` that one text has. A row may recur."""
    kinds, rows = matcher.kinds, np.flatnonzero(matcher.kinds.inflected)
    classes = pa.array(WORD_CLASSES).take(kinds.classes[rows])
    columns = [kinds.forms.take(rows), kinds.lemmas.take(rows), classes]
    return pa.table(columns, schema=TABLES["forms"].schema)


def _count_shards(
    wanted: Wanted, folders: dict[str, Location], buckets: int, task: tuple[int, list[Shard]]
) -> Iterator[tuple[int, FrequencyPart | Packet]]:
    """Do one task: find and sum the uses in its shards, then yield a packet for each bucket."""
    number, shards = task
    sums, uses, forms = TaskSums(wanted.schemas), list[NumberedRows](), []
    rules = [pattern.rule for pattern in wanted.patterns.values()]
    rules += [pattern.wider_rule for pattern in wanted.recorded.values()]
    for shard in shards:
        text = ShardText.load(shard)
        matcher = Matcher(text, wanted.language, rules)
        lemma_ids = sums.add(text, matcher.kinds.lemmas, _uses_by_table(matcher, wanted))
        finder = OccurrenceFinder(text, matcher, sums.strings, lemma_ids, wanted.language.stacks)
        uses += [finder.rows(pattern, i) for i, pattern in enumerate(wanted.recorded.values())]
        forms.append(_inflected_forms(matcher))
        del text, matcher, finder  # Free this shard before the next is loaded.
    # Spark may attempt a task twice. The file's name travels through the shuffle, so that the
    # driver only learns of the file from the attempt that Spark accepted.
    yield 0, _write_forms(pa.concat_tables(forms), folders["forms"], number)
    yield from enumerate(make_packets(number, sums.strings, sums.finish(), uses, buckets))


def _write_forms(forms: pa.Table, folder: Location, task: int) -> FrequencyPart:
    """Write one task's part of the table `forms`, sorted so that a form can be looked up."""
    distinct = forms.group_by(forms.column_names, use_threads=False).aggregate([]).sort_by("form")
    part = FrequencyPart("forms", part_name(task), len(distinct), len(distinct))
    write_parquet(folder / part.name, distinct, **_FORMS_LAYOUT)
    return part


def _write_sums(
    schemas: dict[str, pa.Schema],
    folders: dict[str, Location],
    bucket: int,
    values: list[FrequencyPart | Packet],
) -> Iterator[FrequencyPart]:
    """Write one bucket's part of each table of sums, and pass on the parts that the tasks wrote."""
    yield from (value for value in values if isinstance(value, FrequencyPart))
    merger = BucketMerger([value for value in values if isinstance(value, Packet)])
    name = part_name(bucket)
    set_aside(merger.uses(), merger.renumbering, folders[USES] / name)
    yield FrequencyPart(USES, name, 0, 0)
    yield from merger.write_all(schemas, folders, bucket)
