"""Find the lemmas of tagged forms, and build the table of types.

The model lists word endings for each tag. The longest one that a word has says what to cut and what
to add: for a plural noun, *ies* might cut three bytes and add *y*.

An irregular word is an ending that begins with a hyphen, which also stands for the start of a word.
So *great-grandchildren* and *co-wrote* need no entries of their own.
"""

import numpy as np
import pyarrow as pa

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Ints, JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import find, mix
from aanspark.corpus.tagger.model import TaggerModel
from aanspark.language.sentences import TYPE_SCHEMA

WORD_START = ord("-")
SEED_STEP = 256
"""An ending's hash starts from its tag times this, which no byte can be mistaken for."""


@kernel
def lemmatise(
    data: Bytes, bounds: Longs, forms: Ints, tags: Bytes, endings: Longs, edits: Bytes
) -> tuple[Bytes, Longs]:
    """Return the lemma of each of `forms` with its tag in `tags`, as Arrow's bytes and offsets.

    `forms` are rows of the normalised forms, a `JoinedStrings` with the fields `data` and `bounds`.
    `endings` and `edits` are the model's.
    """
    capacity = 0
    for form in forms:
        capacity += bounds[form + 1] - bounds[form] + edits.shape[1]
    lemmas = np.empty(capacity, np.uint8)
    offsets = np.zeros(len(forms) + 1, np.int64)
    size = 0
    for row in range(len(forms)):
        start, end = bounds[forms[row]], bounds[forms[row] + 1] - 1
        # Every suffix of a listed ending is listed too, as in a trie, so the search stops at the
        # first miss. Edit 0 changes nothing.
        key, edit = SEED_STEP * tags[row], 0
        for offset in range(end - 1, start - 2, -1):
            key = mix(key, data[offset] if offset >= start else WORD_START)
            longer = find(endings, key)
            if longer == 0:
                break
            edit = longer
        # A lemma must not be empty.
        if edits[edit, 0] >= end - start and edits[edit, 1] == 0:
            edit = 0
        for offset in range(start, end - edits[edit, 0]):
            lemmas[size] = data[offset]
            size += 1
        for offset in range(1, edits.shape[1]):
            if edits[edit, offset] == 0:
                break
            lemmas[size] = edits[edit, offset]
            size += 1
        offsets[row + 1] = size
    return lemmas[:size], offsets


def type_table(forms: Forms, tags: Bytes, model: TaggerModel) -> tuple[pa.Table, Ints]:
    """Return the table of types (see `Sentences.types`), and each token's row in it.

    The table has one row for each distinct pair of a form and a tag, with its lemma and word class.
    """
    tokens, row_forms, row_tags = _pairs(forms.ids, tags, len(forms.keys.bounds) - 1)
    tagset = model.card.tags
    names = JoinedStrings.of(tagset.names)
    stems, classes = tagset.stems[row_tags], tagset.class_numbers[row_tags]
    columns = [
        _strings(*_take(*forms.written, row_forms)),
        _strings(*lemmatise(*forms.keys, row_forms, stems, model.endings, model.edits)),
        _strings(*_take(*names, row_tags.astype(np.int32))),
        pa.Array.from_buffers(pa.int8(), len(row_tags), [None, pa.py_buffer(classes)]),
    ]
    return pa.Table.from_arrays(columns, schema=TYPE_SCHEMA), tokens


def _strings(data: Bytes, offsets: Longs) -> pa.Array:
    """Wrap bytes and offsets as an Arrow array of strings."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


@kernel
def _pairs(ids: Ints, tags: Bytes, form_count: int) -> tuple[Ints, Ints, Bytes]:
    """Number the distinct pairs of form and tag. Return each token's row, and each row's pair.

    Row i is form i with the first tag that it took. This relies on forms being numbered in the
    order in which they first appear. Rows for a form's other tags are appended, and `chain` links
    them into a list that starts at row i. Most forms have one tag, so most tokens need one
    comparison.
    """
    tokens, row_forms = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    row_tags, chain = np.empty(len(ids), np.uint8), np.empty(len(ids), np.int32)
    row_count, forms_seen = form_count, 0
    for token in range(len(ids)):
        row = np.int64(ids[token])
        if row == forms_seen:
            row_forms[row], row_tags[row], chain[row] = row, tags[token], 0
            forms_seen += 1
        while row_tags[row] != tags[token]:
            if chain[row] == 0:
                chain[row] = row_count
                row_forms[row_count], row_tags[row_count], chain[row_count] = (
                    ids[token],
                    tags[token],
                    0,
                )
                row_count += 1
            row = np.int64(chain[row])
        tokens[token] = row
    return tokens, row_forms[:row_count], row_tags[:row_count]


@kernel
def _take(data: Bytes, bounds: Longs, rows: Ints) -> tuple[Bytes, Longs]:
    """Return some rows of a `JoinedStrings`, as Arrow's bytes and offsets."""
    offsets = np.zeros(len(rows) + 1, np.int64)
    for index in range(len(rows)):
        offsets[index + 1] = offsets[index] + bounds[rows[index] + 1] - bounds[rows[index]] - 1
    taken = np.empty(offsets[-1], np.uint8)
    for index in range(len(rows)):
        for step in range(offsets[index + 1] - offsets[index]):
            taken[offsets[index] + step] = data[bounds[rows[index]] + step]
    return taken, offsets
