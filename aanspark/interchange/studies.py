"""A study's vectors, counts and matrices, written for DISSECT and for word2vec's readers."""

import re
from collections.abc import Iterator
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.composition import LexicalFunction
from aanspark.composition.stored import load_model
from aanspark.interchange.dissect import write_labelled
from aanspark.interchange.streams import checked_suffix, dense_lines, lines_of, write_blocks
from aanspark.settings.shapes import written
from aanspark.space.stored import StoredSpace
from aanspark.study.folder import StudyFolder

_ENDINGS = {"noun": "n", "adj": "j", "verb": "v", "adv": "r", "propn": "p", "other": "x"}
_RESERVED = re.compile(r"[\s_%]")


def label(lemma: str, word_class: str) -> str:
    """`red-j`, as in DISSECT's data. What would split a label or a phrase is percent-encoded."""
    escaped = _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), lemma)
    return f"{escaped}-{_ENDINGS[word_class]}"


def item_labels(vocabulary: pa.Table) -> list[str]:
    """A phrase's label joins its words', as written: `big-j_red-j_car-n`, `vino-n_rosso-j`."""
    labels = []
    for row in vocabulary.select(["item", "kind", "first", "second", "noun"]).to_pylist():
        parts = [(row["first"], "adj"), (row["second"], "adj"), (row["noun"], "noun")]
        words = [label(*part) for part in parts if part[0] is not None]
        words = list(written(row["kind"], *words)) if words else [label(row["item"], row["kind"])]
        labels.append("_".join(words))
    return labels


def export_vectors(study: StudyFolder, where: Where, *, force: bool = False) -> list[Location]:
    file, space = Location.of(where), StoredSpace(study)
    suffix, labels = checked_suffix(file, ".txt", ".vec", ".dm"), item_labels(space.vocabulary)

    def blocks() -> Iterator[bytes | pa.Buffer]:
        if suffix != ".dm":
            yield f"{len(labels)} {space.dimensions}\n".encode()
        yield from dense_lines(labels, space.matrix, "\t" if suffix == ".dm" else " ")

    if suffix == ".dm":
        return write_labelled(file, blocks(), labels, [], force, study.own_files())
    with drafting(file.parent, [file.name], force=force, inputs=study.own_files()) as draft:
        write_blocks(draft / file.name, blocks())
    return [file]


def export_counts(
    study: StudyFolder, where: Where, *, core: bool = False, force: bool = False
) -> list[Location]:
    file, vocabulary = Location.of(where), study.table("vocabulary")
    checked_suffix(file, ".sm")
    if core:  # Its words come first, so their ids stay as they are.
        vocabulary = vocabulary.filter(pc.equal(vocabulary["role"], "core"))
    rows = item_labels(vocabulary)
    columns = [label(row["lemma"], row["pos"]) for row in study.table("contexts").to_pylist()]

    def blocks() -> Iterator[pa.Buffer]:
        items, contexts = pa.array(rows, pa.string()), pa.array(columns, pa.string())
        for group in study.row_groups("cooccurrence"):
            if len(group) and group["item_id"][0].as_py() >= len(rows):
                return
            cells = group.filter(pc.less(group["item_id"], len(rows)))
            counts = pc.binary_join_element_wise(cells["count"].cast(pa.string()), "000000", ".")
            names = items.take(cells["item_id"]), contexts.take(cells["context_id"])
            yield lines_of([*names, counts], "\t")

    return write_labelled(file, blocks(), rows, columns, force, study.own_files())


def export_lexical_function(
    study: StudyFolder, where: Where, *, force: bool = False
) -> list[Location]:
    """A line for each adjective: its matrix, with any intercept as the last column, row by row."""
    file, model = Location.of(where), load_model(study, "lfm")
    checked_suffix(file, ".dm")
    assert isinstance(model, LexicalFunction)
    adjectives = model.arrays["adjectives"].tolist()
    labels = [label(adjective, "adj") for adjective in adjectives]
    has_intercept = study.settings.composition.intercept

    def blocks() -> Iterator[pa.Buffer]:
        for name, linear in zip(labels, map(model.linear, adjectives), strict=True):
            parts = [linear.matrix, linear.intercept][: 1 + has_intercept]
            yield from dense_lines([name], np.column_stack(parts).reshape(1, -1), "\t")

    return write_labelled(file, blocks(), labels, [], force, study.own_files())
