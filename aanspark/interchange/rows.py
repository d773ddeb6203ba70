"""Write a table of uses or hits as Parquet or CSV, a batch at a time, with documents' metadata."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import index_of
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location
from aanspark.interchange.sharing import as_csv, corpus_paths, with_short_paths
from aanspark.interchange.streams import is_gzipped, split_name, write_blocks
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES


def check_table_name(file: Location) -> None:
    """Raise an `InputError` unless `write_table` knows the format that the file's name ends in."""
    _, suffix = split_name(file)
    if suffix != ".csv" and (suffix != ".parquet" or is_gzipped(file)):
        raise InputError(f"{file}: the name must end in .parquet, .csv or .csv.gz.")


def write_table(file: Location, batches: Iterator[pa.Table]) -> None:
    """Write one batch or more to a file, which should be inside the folder of `drafting`."""
    if split_name(file)[1] == ".csv":
        blocks = (as_csv(batch, header=number == 0) for number, batch in enumerate(batches))
        write_blocks(file, blocks)
    else:
        _write_parquet(file, batches)


def with_documents(study: StudyFolder, batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Add to each row the columns of its document.

    If the rows already have a column of that name, in any letter case, the document's gets a
    suffix.
    """
    paths, our_columns = corpus_paths(study), TABLES["documents"].schema.names
    for batch in batches:
        documents = study.documents(batch["document"].unique().to_pylist())
        rows = index_of(batch["document"], documents["document"])
        documents = with_short_paths(documents, paths, our_columns)
        metadata = documents.drop_columns("document").take(rows)
        use_columns = {name.lower() for name in batch.column_names}
        names_in_use = use_columns | {name.lower() for name in metadata.column_names}
        for name, column in zip(metadata.column_names, metadata.columns, strict=True):
            if name.lower() in use_columns:
                while name.lower() in names_in_use:
                    name += "_field"
            batch = batch.append_column(name, column)
        yield batch


def _write_parquet(file: Location, batches: Iterator[pa.Table]) -> None:
    first = next(batches)  # Even a table without rows comes as one batch.
    with (
        file.create() as out,
        pq.ParquetWriter(out, first.schema, compression="zstd") as writer,
        ThreadPoolExecutor(1) as background,
    ):
        # Each batch is compressed and written while the next one is worked out.
        writing = background.submit(writer.write_table, first)
        for batch in batches:
            writing.result()
            writing = background.submit(writer.write_table, batch)
        writing.result()
