"""Choose the phrases that a study's report shows.

The *kept* phrases are the AANs that passed every filter, and are classed as flexible or rigid. The
*other* phrases are the AANs that a filter dropped, and phrases that the filters never judge, such
as coordinations. The filters see only a pattern's *strict* uses: those that its table counts.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.wording import Row, with_class
from aanspark.study.folder import StudyFolder
from aanspark.study.query.commonest import commonest
from aanspark.study.query.sentences import Example, quote_uses
from aanspark.study.shards import CORPUS, TOKENS

MOST_DROPPED, MOST_OTHERS = 20_000, 12_000
"""The explorer lists about this many dropped AANs, and this many further phrases.

The two orders of a phrase count as one. A row adds about 200 bytes to the page.
"""
_NEIGHBOURS_SHOWN = 5
_DOMINANT_SHARE, _DOMINANT_COUNT = 0.15, 10
"""An adjective dominates if it is in at least this share, and this number, of the tested AANs."""
_TRIPLE = ("first", "second", "noun")


def kept_phrases(study: StudyFolder) -> list[Row]:
    """Return the rows of `kept_aans`, with those from the most distinct sentences first.

    Each row gains its numbers of `sentences` and `documents`, and its nearest `neighbours` as pairs
    of a name and a cosine. A word that the study has in several classes is named with its class.
    """
    # An item's id is its row number in the vocabulary.
    vocabulary = study.table("vocabulary", ["item", "sentences", "documents"]).to_pydict()
    classes_per_item = Counter(vocabulary["item"])
    table = study.table("neighbours", ["item_id", "rank", "neighbour", "neighbour_kind", "cosine"])
    neighbours = defaultdict(list)
    for row in table.filter(pc.less_equal(table["rank"], _NEIGHBOURS_SHOWN)).to_pylist():
        name = row["neighbour"]
        if classes_per_item[name] > 1:
            name = with_class(name, row["neighbour_kind"])
        neighbours[row["item_id"]].append((name, row["cosine"]))
    kept = study.table("kept_aans").to_pylist()
    for row in kept:
        row["sentences"] = vocabulary["sentences"][row["id"]]
        row["documents"] = vocabulary["documents"][row["id"]]
        row["neighbours"] = neighbours[row["id"]]
    return sorted(kept, key=lambda row: (-row["sentences"], row["item"]))


def showcase(kept: list[Row], per_class: int = 6) -> list[Row]:
    """Choose the first few flexible and rigid AANs as examples, with no adjective twice a class."""
    chosen: list[Row] = []
    for order_class in ("flexible", "rigid"):
        used_adjectives: set[str] = set()
        for row in kept:
            if len(used_adjectives) >= 2 * per_class:
                break
            adjectives = {row["first"], row["second"]}
            if row["order_class"] == order_class and used_adjectives.isdisjoint(adjectives):
                used_adjectives |= adjectives
                chosen.append(row)
    return chosen


def dominant_adjective(kept: list[Row]) -> Row | None:
    """Return the `word` and `share` of an adjective that dominates the tested AANs, if one does.

    The tests allow for shared words, so such an adjective weakens all of them.
    """
    tested = [row for row in kept if row["compared"]]
    if not tested:
        return None
    counts = Counter(row[slot] for row in tested for slot in ("first", "second"))
    [(word, count)] = counts.most_common(1)
    if count < max(_DOMINANT_SHARE * len(tested), _DOMINANT_COUNT):
        return None
    return {"word": word, "share": count / len(tested)}


def rigid_only_by_repeats(study: StudyFolder, kept: list[Row]) -> list[Row]:
    """Return the rigid AANs that would be too rare to keep if each sentence counted only once."""
    threshold = study.facts("cooccurrence")["thresholds"]["rigid_above"]
    return [row for row in kept if row["order_class"] == "rigid" and row["sentences"] <= threshold]


@dataclass(frozen=True)
class OtherPhrases:
    """What the explorer takes from the table `occurrences`. It is empty if a study has none."""

    rows: list[Row] = field(default_factory=list)
    """The rows of `commonest` that are no kept AAN, commonest first. Each gains its `reverse`, its
    `reverse_count`, and the `filter` that dropped it, which is None if no filter judged it."""
    least_dropped: int | None = None
    """Every dropped AAN with at least this many uses is listed."""
    least: int | None = None
    """Every other phrase with at least this many uses is listed."""
    forms: dict[str, list[str]] = field(default_factory=dict)
    """The other ways in which the corpus writes each lemma."""
    kept_counts: dict[str, Row] = field(default_factory=dict)
    """A row of the same kind for each kept AAN, by its text, so that all phrases count alike."""

    @property
    def all_rows(self) -> list[Row]:
        """Each of these has an `example` sentence, and its words as they are `written` there."""
        return [*self.kept_counts.values(), *self.rows]


def other_phrases(study: StudyFolder, kept: list[Row]) -> OtherPhrases:
    """Find the commonest phrases that are not kept. Each comes with its reverse, however rare."""
    if not study.has_table("occurrences"):
        return OtherPhrases()
    stack = study.settings.stack.name
    common = commonest(
        study, stack, MOST_OTHERS + len(kept), MOST_DROPPED + len(kept), _triples_table(kept)
    )
    by_text = {(row["pattern"], row["phrase"]): row for row in common.rows}
    kept_texts = {row["item"] for row in kept}

    def was_filtered(row: Row | None) -> bool:
        """Return whether the filters judged this phrase."""
        return row is not None and row["pattern"] == stack and row["strict"] > 0

    kept_counts, others = {}, []
    for row in common.rows:
        row["reverse"] = reversed_phrase(row)
        reverse = by_text.get((row["pattern"], row["reverse"]))
        row["reverse_count"] = reverse["count"] if reverse else 0
        row["filter"] = None
        least = common.least_strict if was_filtered(row) or was_filtered(reverse) else common.least
        if was_filtered(row) and row["phrase"] in kept_texts:
            kept_counts[row["phrase"]] = row
        elif row["count"] + row["reverse_count"] >= least:
            others.append(row)
    dropped = [row for row in others if was_filtered(row)]
    for row, failed_filter in zip(dropped, _failed_filters(study, dropped), strict=True):
        row["filter"] = failed_filter
    others.sort(key=lambda row: (-row["count"], row["phrase"], row["pattern"]))
    _add_examples(study, [*kept_counts.values(), *others])
    return OtherPhrases(others, common.least_strict, common.least, common.forms, kept_counts)


def _add_examples(study: StudyFolder, rows: list[Row]) -> None:
    """Give each row its `example` and `written`. Without the stored corpus it has only lemmas."""
    examples: Sequence[Example | None] = [None] * len(rows)
    if rows and (study.root / CORPUS / TOKENS).exists():
        uses = pa.Table.from_pylist([row["use"] for row in rows])
        examples = quote_uses(study, uses, np.arange(len(rows)))
    for row, example in zip(rows, examples, strict=True):
        row["example"] = example and vars(example)
        row["written"] = example.text[example.start : example.end] if example else row["phrase"]


def reversed_phrase(row: Row) -> str:
    """Return the text of a row's `phrase` with its two modifiers swapped, wherever the noun stands.

    >>> row = {"phrase": "big and red car", "first": "big", "second": "red", "noun": "car"}
    >>> reversed_phrase(row)
    'red and big car'
    """
    # A lemma may hold a space, so the text cannot be split into words. With a space on each side
    # of everything, a search matches whole words only.
    text, first, second = (f" {row[name]} " for name in ("phrase", "first", "second"))
    noun = row["noun"]
    starts_with_first_twice = text.startswith(f" {row['first']} {row['first']} ")
    if noun and starts_with_first_twice and not text.endswith(f" {noun} "):
        # The noun stands first, and is spelt like its first modifier. Set it aside.
        without_noun = text[len(first) : -1]
        return f"{noun} {reversed_phrase(row | {'phrase': without_noun})}"
    before, _, rest = text.partition(first)
    rest = " " + rest
    between, _, after = rest.partition(second) if noun else rest.rpartition(second)
    return (before + second[:-1] + between + first + after)[1:-1]


def _triple(row: Row) -> tuple[str, ...]:
    return row["first"], row["second"], row["noun"]


def _triples_table(rows: list[Row]) -> pa.Table:
    return pa.table({name: pa.array([row[name] for row in rows], pa.string()) for name in _TRIPLE})


def _failed_filters(study: StudyFolder, aans: list[Row]) -> list[str]:
    """Return the name of the filter that dropped each of these AANs.

    The table `dropped` leaves out the AANs that failed the filter `phrase_words`.
    """
    sql = "select * from {dropped} semi join {aans} using (first, second, noun)"
    rows = study.query(sql, aans=_triples_table(aans)).to_pylist()
    filters = {_triple(row): row["filter"] for row in rows}
    return [filters.get(_triple(row), "phrase_words") for row in aans]
