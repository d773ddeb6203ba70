"""Read and write the text matrices of DISSECT, the toolkit for compositional semantics.

- A sparse matrix, `.sm`, has a line for each cell: the row's label, the column's, and the value.
- A dense matrix, `.dm`, has a line for each row: its label, and then all its values.
- The files `.rows` and `.cols` of the same name list the labels, one on each line.

Fields are separated by white space, and there is no header. A matrix may be compressed as `.gz`.
"""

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
    """A matrix with labels for its rows and columns.

    Args:
        rows: A label for each row.
        columns: A label for each column, or none at all, as for the dimensions of a reduced space.
        values: A numpy array or a scipy sparse array, with one row for each label in `rows`.

    >>> counts = Matrix(["car-n", "red-j"], ["drive-v", "paint-v"], np.array([[9, 1], [2, 6]]))
    >>> counts.vectors()["red-j"]
    array([2, 6])
    """

    rows: Sequence[str]
    columns: Sequence[str]
    values: Any

    def __post_init__(self) -> None:
        height, width = self.values.shape
        if height != len(self.rows) or len(self.columns) not in (0, width):
            labels = len(self.rows), len(self.columns)
            raise ValueError(f"expected values of shape {labels}, got {self.values.shape}")

    def dense(self) -> np.ndarray:
        """Return the values as a numpy array, even if they are stored as a sparse one."""
        return self.values.toarray() if sparse.issparse(self.values) else np.asarray(self.values)

    def vectors(self) -> dict[str, np.ndarray]:
        """Return each row under its label, which is how the composition models take vectors."""
        return dict(zip(self.rows, self.dense(), strict=True))


def read_matrix(where: Where, rows: Where | None = None, cols: Where | None = None) -> Matrix:
    """Read a `.sm` or `.dm` file, plain or compressed as `.gz`.

    As in DISSECT, repeated cells of a `.sm` file are summed, and of repeated rows in a `.dm` file
    the first is kept. A message says how many lines were left out.

    Args:
        where: The file's path or URI.
        rows: A file of row labels. The matrix gets just these rows, in this order, with zeros for
            any that it lacks. By default it is the `.rows` file of the same name. If there is
            none, all rows are kept in the order in which they first appear.
        cols: A file of column labels, by default the `.cols` file of the same name. For `.sm` it
            works as `rows` does. For `.dm` it must name every column, in the file's order.

    Returns:
        The matrix. Its `values` are a scipy sparse array for `.sm`, and a numpy array for `.dm`.

    Raises:
        InputError: If the file is empty or malformed.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "counts.sm")
    ...     _ = file.write_text("car-n drive-v 9\\nred-j paint-v 6\\n")
    ...     counts = read_matrix(file)
    >>> counts.rows, counts.columns
    (['car-n', 'red-j'], ['drive-v', 'paint-v'])
    >>> counts.dense().tolist()
    [[9.0, 0.0], [0.0, 6.0]]
    """
    file = Location.of(where)
    read = _read_sparse if checked_suffix(file, ".sm", ".dm") == ".sm" else _read_dense
    matrix = read(file, _read_labels(file, rows, ".rows"), _read_labels(file, cols, ".cols"))
    if not matrix.values.shape[0] or not matrix.values.shape[1]:
        raise InputError(f"{file} holds no values. Check that it is the whole matrix.")
    return matrix


def write_matrix(where: Where, matrix: Matrix, *, force: bool = False) -> list[Location]:
    """Write a matrix as a `.sm` or `.dm` file, with its labels in `.rows` and `.cols` beside it.

    Args:
        where: The file's path or URI. Its ending chooses the format, and a further `.gz`
            compresses it. As in DISSECT, `.sm` has six decimals, so use `.dm` for small values.
        matrix: The matrix. If it has no column labels, it can only be written as `.dm`.
        force: Whether to replace files that exist.

    Returns:
        The files that were written, with the matrix first.

    Raises:
        InputError: If a label is empty, is repeated or has a space, or if one of the files exists
            and `force` is not given.

    >>> import tempfile
    >>> counts = Matrix(["car-n", "red-j"], ["drive-v", "paint-v"], np.array([[9, 1], [2, 6]]))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     files = write_matrix(f"{folder}/counts.sm", counts)
    >>> [file.name for file in files]
    ['counts.sm', 'counts.rows', 'counts.cols']
    """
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
    """Write a matrix that comes as `blocks` of text, and the files of its labels. Return them all.

    `inputs` are the files that the matrix is read from, which must not be replaced.
    """
    rows_file, columns_file = sibling(file, ".rows"), sibling(file, ".cols")
    label_files = [(rows_file, rows)]
    if len(columns):
        label_files.append((columns_file, columns))
    elif columns_file.exists():
        raise InputError(
            f"{columns_file} belongs to another matrix, and would be read with this one. "
            "Choose another name."
        )
    for _, labels in label_files:
        _check_labels(labels)
    # The matrix is published last, so that it is never there without its labels.
    names = [label_file.name for label_file, _ in label_files] + [file.name]
    with drafting(file.parent, names, force=force, inputs=inputs) as draft:
        write_blocks(draft / file.name, blocks)
        for label_file, labels in label_files:
            text = "".join(f"{label}\n" for label in labels)
            write_blocks(draft / label_file.name, [text.encode()])
    return [file] + [label_file for label_file, _ in label_files]


def _check_labels(labels: Sequence[str]) -> None:
    seen = set()
    for label in labels:
        if label.split() != [label] or label in seen:
            raise InputError(f"The label {label!r} is empty, repeated or has a space. Change it.")
        seen.add(label)


def _sparse_lines(matrix: Matrix) -> Iterator[pa.Buffer]:
    """Yield the text of a `.sm` file in blocks. Cells that are zero get no line."""
    cells = sparse.coo_array(matrix.values, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    rows, columns = pa.array(matrix.rows, pa.string()), pa.array(matrix.columns, pa.string())
    for start in range(0, cells.nnz, _CELLS_AT_ONCE):
        block = slice(start, start + _CELLS_AT_ONCE)
        values = pa.array([f"{value:f}" for value in cells.data[block].tolist()])
        yield lines_of([rows.take(cells.row[block]), columns.take(cells.col[block]), values], "\t")


def _read_labels(matrix_file: Location, given: Where | None, suffix: str) -> list[str] | None:
    """Return the labels in the `given` file, or else in the matrix's own, if it has one."""
    file = sibling(matrix_file, suffix) if given is None else Location.of(given)
    if given is None and not file.exists():
        return None
    labels = []
    for _, fields in read_fields(file):
        labels += pc.list_element(fields, 0).to_pylist()
    if not labels:
        raise InputError(f"{file} holds no labels. Fill it in, or remove it.")
    return list(dict.fromkeys(labels))


class _LabelIndex:
    """Maps the labels of rows or columns to their indices.

    If a list of labels is given, any other label maps to -1. Otherwise each new label gets the next
    index.
    """

    def __init__(self, given: list[str] | None) -> None:
        self._indices = {label: index for index, label in enumerate(given or [])}
        self._accepts_new = given is None

    @property
    def labels(self) -> list[str]:
        return list(self._indices)

    def look_up(self, labels: pa.Array) -> np.ndarray:
        encoded = labels.dictionary_encode()  # Python then sees each distinct label only once.
        distinct = encoded.dictionary.to_pylist()
        if self._accepts_new:
            for label in distinct:
                self._indices.setdefault(label, len(self._indices))
        indices = np.array([self._indices.get(label, -1) for label in distinct], np.int32)
        return indices[encoded.indices.to_numpy()]


def _read_sparse(file: Location, rows: list[str] | None, columns: list[str] | None) -> Matrix:
    row_index, column_index = _LabelIndex(rows), _LabelIndex(columns)
    # A block has the row ids, column ids and values of its cells. The first is for an empty file.
    blocks = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
    left_out = 0
    for line_numbers, fields in read_fields(file):
        is_short = pc.list_value_length(fields).to_numpy() < 3
        if is_short.any():
            raise InputError(
                f"{file}, line {line_numbers[is_short.argmax()]}: expected a row label, a column "
                "label and a value, with tabs or spaces between them."
            )
        row_ids = row_index.look_up(pc.list_element(fields, 0))
        column_ids = column_index.look_up(pc.list_element(fields, 1))
        values = _parse_numbers(file, line_numbers, pc.list_element(fields, 2))
        is_listed = (row_ids >= 0) & (column_ids >= 0)
        blocks.append((row_ids[is_listed], column_ids[is_listed], values[is_listed]))
        left_out += len(line_numbers) - int(is_listed.sum())
    _report_left_out(file, left_out, "their labels are not listed")
    row_ids, column_ids, values = map(np.concatenate, zip(*blocks, strict=True))
    rows, columns = row_index.labels, column_index.labels
    # scipy sums repeated cells, as DISSECT does.
    cells = sparse.csr_array((values, (row_ids, column_ids)), (len(rows), len(columns)))
    return Matrix(rows, columns, cells)


def _read_dense(file: Location, rows: list[str] | None, columns: list[str] | None) -> Matrix:
    row_index, width = _LabelIndex(rows), len(columns or [])
    blocks = []
    for line_numbers, fields in read_fields(file):
        widths = pc.list_value_length(fields).to_numpy() - 1
        width = width or int(widths[0])
        is_wrong = (widths != width) | (widths == 0)
        if is_wrong.any():
            raise InputError(
                f"{file}, line {line_numbers[is_wrong.argmax()]}: expected a label and "
                f"{width or 'some'} values, as {'the .cols file' if columns else 'the first line'} "
                f"has, but found {widths[is_wrong.argmax()]}. Separate them by tabs or spaces, "
                "with no header."
            )
        cells = pc.list_slice(fields, 1).flatten()
        values = _parse_numbers(file, np.repeat(line_numbers, width), cells)
        blocks.append((row_index.look_up(pc.list_element(fields, 0)), values.reshape(-1, width)))

    # Fill each row from the first line that has its label.
    rows = row_index.labels
    matrix = np.zeros((len(rows), width))
    is_filled, left_out = np.zeros(len(rows), bool), 0
    for row_ids, values in blocks:
        distinct_ids, first_lines = np.unique(row_ids, return_index=True)
        used_lines = first_lines[(distinct_ids >= 0) & ~is_filled[distinct_ids]]
        matrix[row_ids[used_lines]] = values[used_lines]
        is_filled[row_ids[used_lines]] = True
        left_out += len(row_ids) - len(used_lines)
    _report_left_out(file, left_out, "their labels are repeated or not listed")
    return Matrix(rows, columns or [], matrix)


def _parse_numbers(file: Location, line_numbers: np.ndarray, cells: pa.Array) -> np.ndarray:
    """Return the cells as finite numbers. `line_numbers` has each cell's line, for an error."""
    try:
        values = cells.cast(pa.float64()).to_numpy()
        bad = ~np.isfinite(values)
    except pa.ArrowInvalid:  # Arrow does not say which cell it was, so find that.
        is_number = pc.match_substring_regex(cells, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$")
        bad = ~is_number.to_numpy(zero_copy_only=False)
    if bad.any():
        raise InputError(
            f"{file}, line {line_numbers[bad.argmax()]}: {cells[int(bad.argmax())].as_py()!r} is "
            "not a number. Use a decimal point, no header and no spaces in labels."
        )
    return values


def _report_left_out(file: Location, lines: int, reason: str) -> None:
    if lines:
        say(f"{file}: left out {lines:,} of its lines, as DISSECT does: {reason}.")
