"""Export a study's vectors, counts and lfm matrices, in the formats of DISSECT and word2vec."""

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
    """Return a word's label in the style of DISSECT's data.

    White space and `_`, which would split a label or a phrase, are percent-encoded, and so is `%`.

    >>> label("red", "adj"), label("ice cream", "noun")
    ('red-j', 'ice%20cream-n')
    """
    escaped = _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), lemma)
    return f"{escaped}-{_ENDINGS[word_class]}"


def item_labels(vocabulary: pa.Table) -> list[str]:
    """Return a label for each word and phrase of the vocabulary.

    A phrase's label joins its words' labels in written order, as in `big-j_red-j_car-n` and
    `vino-n_rosso-j`.
    """
    labels = []
    for row in vocabulary.select(["item", "kind", "first", "second", "noun"]).to_pylist():
        slots = [(row["first"], "adj"), (row["second"], "adj"), (row["noun"], "noun")]
        words = [label(lemma, word_class) for lemma, word_class in slots if lemma is not None]
        if words:
            labels.append("_".join(written(row["kind"], *words)))
        else:  # The item is a single word, and its kind is its word class.
            labels.append(label(row["item"], row["kind"]))
    return labels


def export_vectors(study: StudyFolder, where: Where, *, force: bool = False) -> list[Location]:
    """Write the vectors as word2vec text (`.txt`, `.vec`) or for DISSECT (`.dm`)."""
    file, space = Location.of(where), StoredSpace(study)
    suffix, labels = checked_suffix(file, ".txt", ".vec", ".dm"), item_labels(space.vocabulary)

    def word2vec_blocks() -> Iterator[bytes | pa.Buffer]:
        yield f"{len(labels)} {space.dimensions}\n".encode()
        yield from dense_lines(labels, space.matrix, " ")

    if suffix == ".dm":
        blocks = dense_lines(labels, space.matrix, "\t")
        return write_labelled(file, blocks, labels, [], force, study.own_files())
    with drafting(file.parent, [file.name], force=force, inputs=study.own_files()) as draft:
        write_blocks(draft / file.name, word2vec_blocks())
    return [file]


def export_counts(
    study: StudyFolder, where: Where, *, core: bool = False, force: bool = False
) -> list[Location]:
    """Write the co-occurrence counts as DISSECT's `.sm`. With `core`, write only the core words."""
    file, vocabulary = Location.of(where), study.table("vocabulary")
    checked_suffix(file, ".sm")
    if core:  # Core words come first in the vocabulary, so their ids stay as they are.
        vocabulary = vocabulary.filter(pc.equal(vocabulary["role"], "core"))
    rows = item_labels(vocabulary)
    columns = [label(row["lemma"], row["pos"]) for row in study.table("contexts").to_pylist()]

    def blocks() -> Iterator[pa.Buffer]:
        items, contexts = pa.array(rows, pa.string()), pa.array(columns, pa.string())
        for group in study.row_groups("cooccurrence"):
            if len(group) and group["item_id"][0].as_py() >= len(rows):
                return  # The table is sorted by item, so no later row is wanted either.
            cells = group.filter(pc.less(group["item_id"], len(rows)))
            # DISSECT writes six decimals, even for a whole number.
            counts = pc.binary_join_element_wise(cells["count"].cast(pa.string()), "000000", ".")
            names = items.take(cells["item_id"]), contexts.take(cells["context_id"])
            yield lines_of([*names, counts], "\t")

    return write_labelled(file, blocks(), rows, columns, force, study.own_files())


def export_lexical_function(
    study: StudyFolder, where: Where, *, force: bool = False
) -> list[Location]:
    """Write the matrices of lfm, the lexical function model, as DISSECT's `.dm`.

    Each adjective gets one line, which holds its matrix row by row. If the model has an intercept,
    that is the matrix's last column.
    """
    file, model = Location.of(where), load_model(study, "lfm")
    checked_suffix(file, ".dm")
    assert isinstance(model, LexicalFunction)
    adjectives = model.arrays["adjectives"].tolist()
    labels = [label(adjective, "adj") for adjective in adjectives]
    has_intercept = study.settings.composition.intercept

    def blocks() -> Iterator[pa.Buffer]:
        for name, linear in zip(labels, map(model.linear, adjectives), strict=True):
            matrix = linear.matrix
            if has_intercept:
                matrix = np.column_stack([matrix, linear.intercept])
            yield from dense_lines([name], matrix.reshape(1, -1), "\t")

    return write_labelled(file, blocks(), labels, [], force, study.own_files())
