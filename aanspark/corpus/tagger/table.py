"""Turn tagged tokens into a table with one row for each distinct pair of form and tag."""

import numpy as np
import pyarrow as pa

from aanspark.base.kernels.compiling import kernel
from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Forms, Ints, JoinedStrings, Longs
from aanspark.corpus.tagger.lemmas import lemmatise
from aanspark.corpus.tagger.model import Model
from aanspark.language.sentences import TYPE_SCHEMA


def type_table(forms: Forms, tags: Bytes, model: Model) -> tuple[pa.Table, Ints]:
    """The table, and each token's row in it."""
    tokens, row_forms, row_tags = _pairs(forms.ids, tags, len(forms.keys.bounds) - 1)
    own = model.card.tags
    names = JoinedStrings.of(own.names)
    stems, classes = own.stems[row_tags], own.class_numbers[row_tags]
    columns = [
        _strings(*_take(*forms.written, row_forms)),
        _strings(*lemmatise(*forms.keys, row_forms, stems, model.endings, model.edits)),
        _strings(*_take(*names, row_tags.astype(np.int32))),
        pa.Array.from_buffers(pa.int8(), len(row_tags), [None, pa.py_buffer(classes)]),
    ]
    return pa.Table.from_arrays(columns, schema=TYPE_SCHEMA), tokens


def _strings(data: Bytes, offsets: Longs) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


@kernel
def _pairs(ids: Ints, tags: Bytes, forms: int) -> tuple[Ints, Ints, Bytes]:
    """Row i is form i with the first tag that it took. Its other rows are chained to that one."""
    tokens, row_forms = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    row_tags, chain = np.empty(len(ids), np.uint8), np.empty(len(ids), np.int32)
    count, seen = forms, 0
    for token in range(len(ids)):
        row = np.int64(ids[token])
        if row == seen:
            row_forms[row], row_tags[row], chain[row] = row, tags[token], 0
            seen += 1
        while row_tags[row] != tags[token]:
            if chain[row] == 0:
                chain[row] = count
                row_forms[count], row_tags[count], chain[count] = ids[token], tags[token], 0
                count += 1
            row = np.int64(chain[row])
        tokens[token] = row
    return tokens, row_forms[:count], row_tags[:count]


@kernel
def _take(data: Bytes, bounds: Longs, rows: Ints) -> tuple[Bytes, Longs]:
    offsets = np.zeros(len(rows) + 1, np.int64)
    for at in range(len(rows)):
        offsets[at + 1] = offsets[at] + bounds[rows[at] + 1] - bounds[rows[at]] - 1
    taken = np.empty(offsets[-1], np.uint8)
    for at in range(len(rows)):
        for step in range(offsets[at + 1] - offsets[at]):
            taken[offsets[at] + step] = data[bounds[rows[at]] + step]
    return taken, offsets
