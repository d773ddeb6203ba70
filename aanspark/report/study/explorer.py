"""The explorer: the report's list of phrases, which a reader can search and sort.

The page embeds its data as one JSON object. To keep the file small, a phrase is an array with no
field names, and a value that many phrases share is stored once in a list, to which they hold an
index. `templates/explorer/phrases.js` unpacks the arrays, so change the two files together.

`rows` has an array for each kept AAN:

    0-2   first, second, noun
    3     1 if it is flexible, 0 if it is rigid
    4-7   its uses, its reverse's uses, its distinct sentences and its documents, however the
          words were tagged
    8     index into `reasons`: why it is left out of the tests (null there if it is not)
    9-10  its strict uses and its reverse's, on which its class rests

The first `MAX_DETAILED` of these arrays go on:

    11    its measures in hundredths: a value or null for each [model, measure] in `columns`
    12    the same for its reverse
    13    its neighbours, each as [name, cosine in hundredths]
    14    its examples, each as [text before, the phrase as written, text after,
          index into `sources`, line number, index into `metadata`]
    15    how many more examples were too like those to be shown

`others` has an array for each other phrase:

    0     its text
    1-4   the four counts of a kept AAN's cells 4-7
    5     its strict uses
    6     index into `sorts`, whose entries are [pattern, the filter that dropped it or null,
          the kinds of its two modifiers, the positions of its words in the order of its reverse,
          whether it is a true stack of the study's own pattern]

`quotes` has an entry for each phrase of `rows` and then of `others`. It is an example of the phrase
in its commonest spelling, laid out like those of cell 14, or null if the study cannot give one.

`shares` has an array for each phrase of `rows` and then of `others`. It says what share of texts
use this order and not the reverse. A study without `triple_shares` has no such key.

    0     index into `grades` for these adjectives with this noun, or -1 if there is no estimate
    1     the same for these adjectives with any noun

An entry of `grades` is [share, low and high end of its 95% interval (all three in percent),
number of texts, index into `verdicts`].
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup

from aanspark.base.errors import InputError
from aanspark.base.wording import MEASURES, Row, short_paths
from aanspark.report.page import embedded, fragment, language_tag
from aanspark.report.quoting import metadata_line, quotation, quotations
from aanspark.report.study.method import why_dropped
from aanspark.report.study.opening import is_true_stack
from aanspark.report.study.phrases import OtherPhrases
from aanspark.study.folder import StudyFolder
from aanspark.study.migrations import NO_OCCURRENCES, NO_STACKS, records_stacks
from aanspark.variation.flexibility.shares import VERDICTS, verdict

# These limits on the kept AANs keep the page small enough to mail.
MAX_LISTED = 20_000
MAX_DETAILED = 5_000

_SHORT_CONTEXT = 45
"""The characters on each side of a phrase in `quotes`, which are most of the page's size."""
_KEY_SEPARATOR = "\x00"
"""Joins several strings into one key for Arrow to look up."""
_COUNTS = ("count", "reverse_count", "sentences", "documents")
_TWO_ADJECTIVES = ("adjective", "adjective")


def explorer_section(study: StudyFolder, kept: list[Row], others: OtherPhrases) -> Markup:
    """Render the explorer, from the results of `kept_phrases` and `other_phrases`."""
    # Flexible AANs are few, so they come first and the limits cut them last.
    listed = sorted(kept, key=lambda row: row["order_class"] != "flexible")[:MAX_LISTED]
    stack = study.settings.stack
    rigid_below = study.facts("cooccurrence")["thresholds"]["rigid_below"]
    data = {
        **_pack_kept(study, listed, others),
        **_pack_others(others.rows, stack.name),
        **_pack_shares(study, listed, others),
        "forms": list(others.forms.items()),
        "filters": why_dropped(study),
        "meanings": MEASURES,
        "rigid_below": rigid_below if math.isfinite(rigid_below) else None,
        "evidence": study.settings.counting.evidence,
        "stack": stack.name,
        "side": stack.side,
        "lang": language_tag(study),
    }
    section = fragment(
        "explorer.html",
        data=embedded(data),
        stack=stack,
        kept=len(kept),
        others=others,
        no_occurrences=NO_OCCURRENCES,
        most_listed=MAX_LISTED,
        most_detailed=MAX_DETAILED,
        has_documents=study.has_table("documents"),
        has_shares="shares" in data,
        has_measures=bool(data["columns"]),
    )
    if study.has_table("occurrences") and not records_stacks(study.stored_columns("occurrences")):
        section += Markup('<p class="note">{}</p>').format(NO_STACKS)
    return section


def _index_in(indices: dict[Any, int], value: Any) -> int:
    """Return the index of a shared value. A value that is new to `indices` gets the next one."""
    return indices.setdefault(value, len(indices))


def _pack_kept(study: StudyFolder, kept: list[Row], others: OtherPhrases) -> dict[str, Any]:
    """Return `rows` and `quotes`, and the lists that they point into.

    In a study without the table `occurrences`, a phrase's strict counts stand in for all its uses.
    """
    detailed, counts = kept[:MAX_DETAILED], others.kept_counts
    quoted = [counts.get(row["item"], {}) for row in kept] + others.rows
    measures = _pack_measures(study, detailed)
    examples = _pack_examples(study, detailed, [row.get("example") for row in quoted])
    reasons: dict[str | None, int] = {}
    rows = []
    for number, phrase in enumerate(kept):
        all_uses = counts.get(phrase["item"], phrase)
        cells = [phrase["first"], phrase["second"], phrase["noun"]]
        cells.append(int(phrase["order_class"] == "flexible"))
        cells += [all_uses[name] for name in _COUNTS]
        cells.append(_index_in(reasons, phrase["dropped"]))
        cells += [phrase["count"], phrase["reverse_count"]]
        if number < MAX_DETAILED:
            cells += [measures.of_phrase[number], measures.of_reverse[number]]
            cells.append([(name, round(100 * cosine)) for name, cosine in phrase["neighbours"]])
            cells += [examples.shown[number], examples.left_out[number]]
        rows.append(cells)
    return {
        "columns": measures.columns,
        "sources": examples.sources,
        "metadata": examples.metadata,
        "reasons": list(reasons),
        "rows": rows,
        "quotes": examples.quotes,
    }


def _pack_others(others: list[Row], stack: str) -> dict[str, Any]:
    """Return `others` and `sorts`."""
    sorts: dict[tuple, int] = {}
    rows = []
    for phrase in others:
        words = phrase["phrase"].split(" ")
        reordering = tuple(words.index(word) for word in phrase["reverse"].split(" "))
        is_stack = is_true_stack(phrase, stack)
        sort = (phrase["pattern"], phrase["filter"], phrase["kinds"], reordering, is_stack)
        counts = [phrase[name] for name in _COUNTS]
        rows.append((phrase["phrase"], *counts, phrase["strict"], _index_in(sorts, sort)))
    return {"others": rows, "sorts": list(sorts)}


class _PackedMeasures(NamedTuple):
    columns: list[list[str]]
    """The model and the measure of each column."""
    of_phrase: list[list[int | None]]
    """A row for each phrase, with its values in hundredths."""
    of_reverse: list[list[int | None]]


def _pack_measures(study: StudyFolder, phrases: list[Row]) -> _PackedMeasures:
    """Pivot the table `measures`, which has one value a row, into one row for each phrase."""
    table = study.table("measures")

    def keys_of(*names: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(table[name] for name in names), _KEY_SEPARATOR)

    triple_keys, column_keys = keys_of("first", "second", "noun"), keys_of("model", "measure")
    columns = pc.unique(column_keys)
    column_of_value = pc.index_in(column_keys, columns).to_numpy()
    values = table["value"].to_numpy()

    def grid(*word_order: str) -> list[list[int | None]]:
        wanted = [_KEY_SEPARATOR.join(row[slot] for slot in word_order) for row in phrases]
        matches = pc.index_in(triple_keys, pa.array(wanted, pa.string()))
        row_of_value = matches.fill_null(-1).to_numpy()
        is_shown = (row_of_value >= 0) & np.isfinite(values)
        hundredths = np.rint(100 * values[is_shown]).astype(np.int64)
        cells = np.full((len(phrases), len(columns)), None, object)
        cells[row_of_value[is_shown], column_of_value[is_shown]] = hundredths
        return cells.tolist()

    return _PackedMeasures(
        columns=[key.split(_KEY_SEPARATOR) for key in columns.to_pylist()],
        of_phrase=grid("first", "second", "noun"),
        of_reverse=grid("second", "first", "noun"),
    )


class _PackedExamples(NamedTuple):
    shown: list[list[tuple]]
    """The examples of each phrase, which point into `sources` and `metadata`."""
    left_out: list[int]
    """For each phrase, how many more examples were too like those shown."""
    quotes: list[tuple | None]
    sources: list[str]
    metadata: list[str]


def _pack_examples(
    study: StudyFolder, phrases: list[Row], usual: list[Row | None]
) -> _PackedExamples:
    """Pack the stored examples of the kept `phrases`, and the `usual` one of every phrase."""
    items = [row["item"] for row in phrases]
    table = study.table("examples")
    stored = table.filter(pc.is_in(table["item"], pa.array(items, pa.string()))).to_pylist()
    every = [*stored, *filter(None, usual)]
    source_names = short_paths(list(dict.fromkeys(row["source"] for row in every)))
    source_indices = {path: index for index, path in enumerate(source_names)}
    metadata_of_document = _metadata_lines(study, {row["document"] for row in every} - {None})
    metadata_indices: dict[str, int] = {}

    def pack(row: Row) -> tuple:
        source = source_indices[row["source"]]
        metadata = _index_in(metadata_indices, metadata_of_document.get(row["document"], ""))
        return row["before"], row["words"], row["after"], source, row["line"], metadata

    examples_of_item = defaultdict(list)
    for row in stored:
        examples_of_item[row["item"]].append(row)
    shown, left_out = [], []
    for item in items:
        quoted = quotations(examples_of_item[item])
        shown.append([pack(row) for row in quoted])
        left_out.append(len(examples_of_item[item]) - len(quoted))
    quotes = [pack(quotation(row, _SHORT_CONTEXT)) if row else None for row in usual]
    return _PackedExamples(
        shown, left_out, quotes, list(source_names.values()), list(metadata_indices)
    )


def _metadata_lines(study: StudyFolder, documents: set[int]) -> dict[int, str]:
    """Return a line for each document, with the fields that the setting `report.fields` names."""
    fields = _shown_fields(study)
    if not fields:
        return {}
    rows = study.documents(documents).to_pylist()
    return {row["document"]: metadata_line({name: row[name] for name in fields}) for row in rows}


def _shown_fields(study: StudyFolder) -> list[str]:
    """Return `report.fields` as the corpus spells them. Refuse a field that it does not have."""
    wanted = study.settings.report.fields
    spellings = {name.lower(): name for name in study.facts("tokenize")["fields"]}
    for name in wanted:
        if name.lower() not in spellings:
            raise InputError(
                f"report.fields names {name!r}, but the documents have no such field. "
                f"Choose from: {', '.join(spellings.values()) or 'none'}."
            )
    return [spellings[name.lower()] for name in wanted]


def _pack_shares(study: StudyFolder, kept: list[Row], listed: OtherPhrases) -> dict[str, Any]:
    """Return `shares`, `grades` and `verdicts`, or nothing if the study has no shares."""
    if not study.has_table("triple_shares"):
        return {}
    others = listed.rows
    phrases = [listed.kept_counts[row["item"]] for row in kept] + others
    patterns = [study.settings.stack.name] * len(kept) + [row["pattern"] for row in others]
    # Shares are estimated only where both modifiers are adjectives, as in every kept AAN.
    numbers = list(range(len(kept)))
    for number, row in enumerate(others, len(kept)):
        if row["kinds"] == _TWO_ADJECTIVES:
            numbers.append(number)
    columns = {
        "number": pa.array(numbers, pa.int64()),
        "pattern": pa.array([patterns[number] for number in numbers], pa.string()),
    }
    words = [(*phrases[number]["counted_as"], phrases[number]["noun"]) for number in numbers]
    for index, slot in enumerate(("first", "second", "noun")):
        columns[slot] = pa.array([triple[index] for triple in words], pa.string())

    grades: dict[tuple, int] = {}
    shares = np.full((len(phrases), 2), -1)
    for cell, table in enumerate(["triple_shares", "pair_shares"]):
        for number, grade in _grades(study, table, pa.table(columns)):
            shares[number, cell] = _index_in(grades, grade)
    return {"shares": shares.tolist(), "grades": list(grades), "verdicts": VERDICTS}


def _grades(study: StudyFolder, table: str, phrases: pa.Table) -> Iterator[tuple[int, tuple]]:
    """Yield the `number` of each phrase that a table of shares has, and its entry for `grades`.

    The table stores only one order of two adjectives. The other order has the remaining share.
    """
    same_noun = "and stored.noun = asked.noun" if table == "triple_shares" else ""
    sql = f"""
        select number, texts, share, low, high, stored.first = asked.first as is_stored_order
        from {{{table}}} as stored join {{phrases}} as asked
            on stored.pattern = asked.pattern {same_noun}
            and least(stored.first, stored.second) = least(asked.first, asked.second)
            and greatest(stored.first, stored.second) = greatest(asked.first, asked.second)
        order by number
    """
    for row in study.query(sql, phrases=phrases).to_pylist():
        share, low, high = row["share"], row["low"], row["high"]
        if not row["is_stored_order"]:
            share, low, high = 1 - share, 1 - high, 1 - low
        percents = [round(100 * value) for value in (share, low, high)]
        yield row["number"], (*percents, row["texts"], VERDICTS.index(verdict(low, high)))
