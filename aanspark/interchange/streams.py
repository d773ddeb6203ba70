"""Large text files, read and written a block of lines at a time."""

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


def is_packed(file: Location) -> bool:
    return file.name.lower().endswith(".gz")


def split_name(file: Location) -> tuple[str, str]:
    """`Space.DM.gz` gives `Space` and `.dm`."""
    stem, suffix = posixpath.splitext(file.name[:-3] if is_packed(file) else file.name)
    return stem, suffix.lower()


def checked_suffix(file: Location, *allowed: str) -> str:
    suffix = split_name(file)[1]
    if suffix not in allowed:
        raise InputError(f"{file}: the name must end in {' or '.join(allowed)}, or that and .gz.")
    return suffix


def sibling(file: Location, suffix: str) -> Location:
    return file.parent / (split_name(file)[0] + suffix)


def write_blocks(file: Location, blocks: Iterable[bytes | pa.Buffer]) -> None:
    """Fill in one of the files of `drafts.drafting`."""
    with ExitStack() as streams:
        stream = streams.enter_context(file.create())
        if is_packed(file):
            stream = streams.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0))
        for block in blocks:
            stream.write(block)


def lines_of(columns: Sequence[pa.Array | pa.ChunkedArray], separator: str) -> pa.Buffer:
    """A line for each row of some columns of text."""
    texts = [column.cast(pa.large_string()) for column in columns]
    between, empty, end = (pa.scalar(text, pa.large_string()) for text in (separator, "", "\n"))
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*texts, between), empty, end)
    lines = lines.combine_chunks() if isinstance(lines, pa.ChunkedArray) else lines
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return pc.binary_join(whole, empty)[0].as_buffer()


def dense_lines(labels: Sequence[str], values: np.ndarray, separator: str) -> Iterator[pa.Buffer]:
    """Each label and its row, in the fewest digits that give the same numbers back."""
    width = values.shape[1]
    step = max(1, _BLOCK_CELLS // max(width, 1))
    for start in range(0, len(labels), step):
        block = values[start : start + step]
        if block.dtype == np.float32:
            cells = pa.array(block.ravel()).cast(pa.string())
        else:  # As DISSECT spells them.
            cells = pa.array(map(repr, block.astype(np.float64).ravel().tolist()), pa.string())
        rows = pa.ListArray.from_arrays(np.arange(len(block) + 1, dtype=np.int32) * width, cells)
        names = pa.array(labels[start : start + step], pa.string())
        yield lines_of([names, pc.binary_join(rows, separator)], separator)


def read_fields(file: Location) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """Blocks of lines that are not blank: their numbers, and their fields between white space."""
    before = 0
    for block in _line_blocks(file):
        lines = pc.ascii_trim_whitespace(pa.array(block, pa.large_string()))
        filled = np.flatnonzero(pc.binary_length(lines).to_numpy())
        if len(filled):
            yield before + filled + 1, pc.ascii_split_whitespace(lines.take(filled))
        before += len(block)


def _line_blocks(file: Location) -> Iterator[list[str]]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), True)
    rest = ""
    try:
        for chunk in content(file):
            *lines, rest = (rest + decoder.decode(chunk)).split("\n")
            yield lines
        yield [rest + decoder.decode(b"", True)]
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Convert it to UTF-8.") from None
