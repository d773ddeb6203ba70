"""Export a table for a regression of word order, with a row for each use or for each pair."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import index_of
from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.base.progress import say
from aanspark.interchange.sharing import as_csv, corpus_paths, with_short_paths
from aanspark.interchange.streams import is_gzipped, split_name, write_blocks
from aanspark.predictor.norms import ratings_of, with_tables
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES
from aanspark.variation.regression.cosines import neutral_model
from aanspark.variation.regression.observations import Observations


def export_observations(
    study: str | os.PathLike[str],
    out: Where,
    *,
    pattern: str | None = None,
    pairs: bool = False,
    norms: Where | Sequence[Where] = (),
    model: str | None = None,
    force: bool = False,
) -> Location:
    """Write a row for each use of two modifiers, with the predictors of their order.

    Each row also has its document's metadata, and `alphabetical`, which is true if the two words
    were written in alphabetical order.

    Args:
        study: The study's folder. It must have finished the stage `frequencies`.
        out: The file to write. Its name must end in `.parquet`, `.csv` or `.csv.gz`.
        pattern: The recorded pattern whose uses are written, such as `coordinated`. By default it
            is two adjectives on the language's usual side of the noun, such as `aan`.
        pairs: Whether to write a row for each pair of words instead, with no document's metadata.
        norms: One or more tables, each with a column of words and columns of numbers. Every
            column of numbers is joined to both modifiers.
        model: The composition model that gives the cosines between a phrase and its parts. It must
            be one that learns nothing about single words. By default it is `mult`, or else another
            such model that the study has.
        force: Whether to replace a file that exists.

    Returns:
        The file that was written.

    Example:
        aanspark.export_observations("out/demo", "uses.parquet", norms="subjectivity.csv")
    """
    folder, file = StudyFolder.open(study), Location.of(out)
    _, suffix = split_name(file)
    if suffix != ".csv" and (suffix != ".parquet" or is_gzipped(file)):
        raise InputError(f"{file}: the name must end in .parquet, .csv or .csv.gz.")
    if isinstance(norms, str | os.PathLike | Location):
        norms = [norms]
    norm_files = [Location.of(norm) for norm in norms]
    inputs = [*folder.own_files(), *norm_files]
    with (
        drafting(file.parent, [file.name], force=force, inputs=inputs) as draft,
        folder.unchanged(),
    ):
        ratings = with_tables(ratings_of(folder.settings.ordering), norm_files)
        pattern = pattern or folder.settings.stack.name
        observations = Observations(folder, pattern, ratings, neutral_model(folder, model))
        has_no_rows = not len(observations.sample["a"])
        if has_no_rows and folder.facts("frequencies")["occurrences"][pattern]:
            say(
                f"No use of the pattern {pattern} could have been found in the other order too, so "
                "the table is empty. The table occurrences lists all its uses."
            )
        batches = (
            observations.of_pairs() if pairs else _with_documents(folder, observations.of_uses())
        )
        if suffix == ".csv":
            blocks = (as_csv(batch, header=number == 0) for number, batch in enumerate(batches))
            write_blocks(draft / file.name, blocks)
        else:
            _write_parquet(draft / file.name, batches)
    return file


def _with_documents(study: StudyFolder, batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Add to each use the columns of its document.

    If a use already has a column of that name, in any letter case, the document's gets a suffix.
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
