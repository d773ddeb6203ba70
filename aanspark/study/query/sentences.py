"""Fetch the sentences around hits from the stored corpus."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from aanspark.base.arrays import Column, Positions, numbers, taken
from aanspark.phrases.queries import Query
from aanspark.study.folder import StudyFolder
from aanspark.study.query.hits import find_hits, load_sentences
from aanspark.study.shards import shards


@dataclass(frozen=True)
class Example:
    """A sentence of the corpus, with the place of a word or phrase in it."""

    text: str
    """The sentence's tokens, joined by spaces."""
    start: int
    end: int
    """The phrase is `text[start:end]`."""
    source: str
    """The path of the sentence's file."""
    line: int
    document: int | None = None
    """Its row in the table `documents`, if the study has that table."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)


def quote_uses(study: StudyFolder, uses: pa.Table, rows: Positions) -> list[Example]:
    """Return the sentence of each of these rows of `uses`, which come from `occurrences`.

    Only the shards that hold those sentences are read.
    """
    sentence, position, length = (
        numbers(uses[name])[rows] for name in ("sentence", "position", "length")
    )
    quotes: dict[int, dict] = {}
    for text, here, indices in load_sentences(shards(study), sentence):
        start = text.offsets[indices] + position[here]
        quotes.update(zip(here.tolist(), text.quotes(start, start + length[here]), strict=True))
    return [Example(**quotes[index]) for index in range(len(rows))]


def sentence_texts(study: StudyFolder, wanted: Positions) -> Column:
    """Return the sentences that have these numbers in the corpus, as tokens joined by spaces."""
    pieces, order = [], [np.empty(0, np.int64)]
    for text, here, indices in load_sentences(shards(study), wanted):
        pieces.append(text.joined(text.offsets[indices], text.offsets[indices + 1]))
        order.append(here)
    return taken(pa.chunked_array(pieces, pa.string()), np.argsort(np.concatenate(order)))


def search_corpus(
    study: StudyFolder, query: Query, limit: int, total: int | None = None
) -> list[Example]:
    """Return the first `limit` distinct sentences that have a hit of the query.

    If the `total` number of hits is known, the search stops as soon as it has met them all.
    """
    if total == 0 or limit < 1:
        return []
    examples: dict[str, Example] = {}
    hits_met = 0
    with closing(find_hits(study, query, few=True)) as batches:
        for hits in batches:
            hits_met += hits.count
            for quote in hits.text.quotes(hits.matches.start, hits.matches.stop):
                examples.setdefault(quote["text"], Example(**quote))
            if len(examples) >= limit or hits_met == total:
                break
    return list(examples.values())[:limit]


def metadata_of(study: StudyFolder, documents: Collection[int]) -> dict[int, dict[str, Any]]:
    """Return the folder and the metadata fields of each of these documents."""
    if not documents:
        return {}
    wanted = {*study.facts("tokenize")["fields"], "folder"}
    return {
        row["document"]: {k: v for k, v in row.items() if k in wanted and v is not None}
        for row in study.documents(documents).to_pylist()
    }


def with_metadata(study: StudyFolder, examples: list[Example]) -> list[Example]:
    """Give each example the folder and the metadata fields of its document."""
    metadata = metadata_of(study, {e.document for e in examples if e.document is not None})
    return [
        example
        if example.document is None
        else replace(example, metadata=metadata[example.document])
        for example in examples
    ]
