"""Read and write large text files a block of lines at a time, with or without gzip."""

import codecs
import gzip
import io
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.errors import InputError
from aanspark.base.files.compression import content
from aanspark.base.files.storage import Location

_BLOCK_CELLS = 1_000_000


def is_gzipped(file: Location) -> bool:
    return file.name.lower().endswith(".gz")


def split_name(file: Location) -> tuple[str, str]:
    """Return a file's stem and its suffix in small letters, ignoring any `.gz`.

    >>> split_name(Location.of("Space.DM.gz"))
    ('Space', '.dm')
    """
    stem, suffix = posixpath.splitext(file.name[:-3] if is_gzipped(file) else file.name)
    return stem, suffix.lower()


def checked_suffix(file: Location, *allowed: str) -> str:
    """Return a file's suffix, or raise an `InputError` if it is not one of those allowed."""
    suffix = split_name(file)[1]
    if suffix not in allowed:
        raise InputError(f"{file}: the name must end in {' or '.join(allowed)}, or that and .gz.")
    return suffix


def sibling(file: Location, suffix: str) -> Location:
    """Return the file beside this one that has the same stem and another suffix."""
    return file.parent / (split_name(file)[0] + suffix)


def write_blocks(file: Location, blocks: Iterable[bytes | pa.Buffer]) -> None:
    """Write blocks of bytes to a file, and compress them if its name ends in `.gz`.

    The write is not atomic, so the file should be one inside the folder that `drafting` gives.
    """
    with ExitStack() as streams:
        stream = streams.enter_context(file.create())
        if is_gzipped(file):
            # With no name or time in the header, the same data always give the same bytes.
            compressed = gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0)
            stream = streams.enter_context(compressed)
        for block in blocks:
            stream.write(block)


def lines_of(columns: Sequence[pa.Array | pa.ChunkedArray], separator: str) -> pa.Buffer:
    """Join columns of strings into one block of text, with a line for each row.

    >>> lines_of([pa.array(["a", "b"]), pa.array(["1", "2"])], " ").to_pybytes()
    b'a 1\\nb 2\\n'
    """
    texts = [column.cast(pa.large_string()) for column in columns]
    between, empty, end = (pa.scalar(text, pa.large_string()) for text in (separator, "", "\n"))
    # The last argument of each join is its separator.
    rows = pc.binary_join_element_wise(*texts, between)
    lines = pc.binary_join_element_wise(rows, empty, end)
    lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
    all_lines = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(all_lines, empty)[0].as_buffer()


def dense_lines(labels: Sequence[str], values: np.ndarray, separator: str) -> Iterator[pa.Buffer]:
    """Yield blocks of text with a line for each label and its row of values.

    A value is written with the fewest digits that give the same number when it is read back.
    """
    width = values.shape[1]
    rows_per_block = max(1, _BLOCK_CELLS // max(width, 1))
    for start in range(0, len(labels), rows_per_block):
        block = values[start : start + rows_per_block]
        if block.dtype == np.float32:
            cells = pa.array(block.ravel()).cast(pa.string())
        else:  # DISSECT writes its numbers as Python's `repr` does.
            cells = pa.array(map(repr, block.astype(np.float64).ravel().tolist()), pa.string())
        rows = pa.ListArray.from_arrays(np.arange(len(block) + 1, dtype=np.int32) * width, cells)
        names = pa.array(labels[start : start + rows_per_block], pa.string())
        yield lines_of([names, pc.binary_join(rows, separator)], separator)


def read_fields(file: Location) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """Yield the lines that are not blank, a block at a time, split at white space.

    A block is an array of line numbers, counted from 1, and an Arrow list of each line's fields.
    """
    lines_before = 0
    for block in _line_blocks(file):
        lines = pc.ascii_trim_whitespace(pa.array(block, pa.large_string()))
        not_blank = np.flatnonzero(pc.binary_length(lines).to_numpy())
        if len(not_blank):
            yield lines_before + not_blank + 1, pc.ascii_split_whitespace(lines.take(not_blank))
        lines_before += len(block)


def _line_blocks(file: Location) -> Iterator[list[str]]:
    """Yield a UTF-8 file's lines in blocks. It may have a byte order mark, and any line ending."""
    utf8 = codecs.getincrementaldecoder("utf-8-sig")()
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    unfinished_line = ""
    try:
        for chunk in content(file):
            *lines, unfinished_line = (unfinished_line + decoder.decode(chunk)).split("\n")
            yield lines
        yield [unfinished_line + decoder.decode(b"", final=True)]
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Convert it to UTF-8.") from None
