"""DISSECT's text matrices: `.sm` (sparse) and `.dm` (dense), with `.rows` and `.cols`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.base.progress import say
from aanspark.interchange.streams import (
    checked_suffix,
    dense_lines,
    lines_of,
    read_fields,
    sibling,
    write_blocks,
)

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Matrix:
    rows: Sequence[str]
    columns: Sequence[str]
    """Empty for a reduced space."""
    values: Any
    """A numpy array, or a scipy sparse array, which is what `.sm` gives."""

    def __post_init__(self) -> None:
        height, width = self.values.shape
        if height != len(self.rows) or len(self.columns) not in (0, width):
            labels = len(self.rows), len(self.columns)
            raise ValueError(f"expected values of shape {labels}, got {self.values.shape}")

    def dense(self) -> np.ndarray:
        return self.values.toarray() if sparse.issparse(self.values) else np.asarray(self.values)

    def vectors(self) -> dict[str, np.ndarray]:
        """Each row under its label, as the composition models take them."""
        return dict(zip(self.rows, self.dense(), strict=True))


def read_matrix(where: Where, rows: Where | None = None, cols: Where | None = None) -> Matrix:
    """Read a `.sm` or `.dm` file, plain or `.gz`. `rows` and `cols` select and order the labels;
    by default they are the `.rows` and `.cols` files of the same name, if those exist."""
    file = Location.of(where)
    read = _read_sparse if checked_suffix(file, ".sm", ".dm") == ".sm" else _read_dense
    matrix = read(file, _labels(file, rows, ".rows"), _labels(file, cols, ".cols"))
    if not matrix.values.shape[0] or not matrix.values.shape[1]:
        raise InputError(f"{file} holds no values.")
    return matrix


def write_matrix(where: Where, matrix: Matrix, *, force: bool = False) -> list[Location]:
    """Write a `.sm` or `.dm` file, and its labels beside it. As in DISSECT, `.sm` has six
    decimals. Files that exist are replaced only with `force`."""
    file = Location.of(where)
    if checked_suffix(file, ".sm", ".dm") == ".dm":
        blocks = dense_lines(matrix.rows, matrix.dense(), "\t")
    elif len(matrix.columns):
        blocks = _sparse_lines(matrix)
    else:
        raise InputError(f"{file}: a matrix with no column labels can only be written as .dm.")
    return write_labelled(file, blocks, matrix.rows, matrix.columns, force)


def write_labelled(
    file: Location,
    blocks: Iterator,
    rows: Sequence[str],
    columns: Sequence[str],
    force: bool,
    inputs: Sequence[Location | str] = (),
) -> list[Location]:
    labels = [(sibling(file, ".rows"), rows)]
    if len(columns):
        labels.append((sibling(file, ".cols"), columns))
    elif sibling(file, ".cols").exists():
        raise InputError(
            f"{sibling(file, '.cols')} belongs to another matrix, and would be read with this "
            "one. Choose another name."
        )
    for _, names in labels:
        check_labels(names)
    places = [place for place, _ in labels]
    # The matrix comes last, so that it is never there without its labels.
    written = [f.name for f in (*places, file)]
    with drafting(file.parent, written, force=force, inputs=inputs) as draft:
        write_blocks(draft / file.name, blocks)
        for place, names in labels:
            write_blocks(draft / place.name, ["".join(f"{name}\n" for name in names).encode()])
    return [file, *places]


def check_labels(labels: Sequence[str]) -> None:
    seen = set()
    for label in labels:
        if label.split() != [label] or label in seen:
            raise InputError(f"The label {label!r} is empty, repeated or has a space. Change it.")
        seen.add(label)


def _sparse_lines(matrix: Matrix) -> Iterator[pa.Buffer]:
    cells = sparse.coo_array(matrix.values, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    rows, columns = pa.array(matrix.rows, pa.string()), pa.array(matrix.columns, pa.string())
    for start in range(0, cells.nnz, _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        values = pa.array([f"{value:f}" for value in cells.data[part].tolist()])
        yield lines_of([rows.take(cells.row[part]), columns.take(cells.col[part]), values], "\t")


def _labels(file: Location, given: Where | None, suffix: str) -> list[str] | None:
    place = sibling(file, suffix) if given is None else Location.of(given)
    if given is None and not place.exists():
        return None
    blocks = (pc.list_element(fields, 0).to_pylist() for _, fields in read_fields(place))
    labels = list(dict.fromkeys(label for block in blocks for label in block))
    if not labels:
        raise InputError(f"{place} holds no labels. Fill it in, or remove it.")
    return labels


class _Numbering:
    """Labels as numbers: their place in a given list (-1 if none), or their order of arrival."""

    def __init__(self, given: list[str] | None) -> None:
        self.places = {label: place for place, label in enumerate(given or [])}
        self._open = given is None

    def __call__(self, labels: pa.Array) -> np.ndarray:
        encoded = labels.dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        for label in distinct if self._open else ():
            self.places.setdefault(label, len(self.places))
        places = np.array([self.places.get(label, -1) for label in distinct], np.int32)
        return places[encoded.indices.to_numpy()]


def _read_sparse(file: Location, rows: list[str] | None, columns: list[str] | None) -> Matrix:
    row_of, column_of = _Numbering(rows), _Numbering(columns)
    pieces, unlisted = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))], 0
    for lines, fields in read_fields(file):
        short = pc.list_value_length(fields).to_numpy() < 3
        if short.any():
            raise InputError(
                f"{file}, line {lines[short.argmax()]}: expected a row label, a column label and "
                "a value, with tabs or spaces between them."
            )
        at, column = row_of(pc.list_element(fields, 0)), column_of(pc.list_element(fields, 1))
        values = _numbers(file, lines, pc.list_element(fields, 2))
        listed = (at >= 0) & (column >= 0)
        pieces.append((at[listed], column[listed], values[listed]))
        unlisted += len(lines) - int(listed.sum())
    _remark(file, unlisted, "their labels are not listed")
    at, column, values = map(np.concatenate, zip(*pieces, strict=True))
    shape = len(row_of.places), len(column_of.places)
    cells = sparse.csr_array((values, (at, column)), shape)  # Repeated cells are summed.
    return Matrix(list(row_of.places), list(column_of.places), cells)


def _read_dense(file: Location, rows: list[str] | None, columns: list[str] | None) -> Matrix:
    row_of, width = _Numbering(rows), len(columns or [])
    pieces = []
    for lines, fields in read_fields(file):
        lengths = pc.list_value_length(fields).to_numpy() - 1
        width = width or int(lengths[0])
        if (wrong := (lengths != width) | (lengths == 0)).any():
            raise InputError(
                f"{file}, line {lines[wrong.argmax()]}: expected a label and "
                f"{width or 'some'} values, as {'the .cols file' if columns else 'the first line'} "
                f"has, but found {lengths[wrong.argmax()]}. Separate them by tabs or spaces, with "
                "no header."
            )
        values = _numbers(file, np.repeat(lines, width), pc.list_slice(fields, 1).flatten())
        pieces.append((row_of(pc.list_element(fields, 0)), values.reshape(-1, width)))
    matrix = np.zeros((len(row_of.places), width))
    filled, ignored = np.zeros(len(matrix), bool), 0
    for at, values in pieces:
        places, first = np.unique(at, return_index=True)
        first = first[(places >= 0) & ~filled[places]]
        matrix[at[first]], filled[at[first]] = values[first], True
        ignored += len(at) - len(first)
    _remark(file, ignored, "their labels are repeated or not listed")
    return Matrix(list(row_of.places), columns or [], matrix)


def _numbers(file: Location, lines: np.ndarray, cells: pa.Array) -> np.ndarray:
    try:
        values = cells.cast(pa.float64()).to_numpy()
        bad = ~np.isfinite(values)
    except pa.ArrowInvalid:
        number = pc.match_substring_regex(cells, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$")
        bad = ~number.to_numpy(zero_copy_only=False)
    if bad.any():
        raise InputError(
            f"{file}, line {lines[bad.argmax()]}: {cells[int(bad.argmax())].as_py()!r} is not a "
            "number. Use a decimal point, no header and no spaces in labels."
        )
    return values


def _remark(file: Location, lines: int, reason: str) -> None:
    if lines:
        say(f"{file}: left out {lines:,} of its lines, as DISSECT does: {reason}.")
