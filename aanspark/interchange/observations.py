"""A table for regression: a row for each use of two words, or for each pair."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from aanspark.base.arrays import index_of
from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.base.progress import say
from aanspark.interchange.sharing import as_csv, corpus_paths, with_short_paths
from aanspark.interchange.streams import is_packed, split_name, write_blocks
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
    """Write the uses of a pattern, by default the study's stack, as Parquet or CSV.

    `norms` are tables of a word and numbers to join, and `model` composes the paper's cosines.

        aanspark.export_observations("out/demo", "uses.parquet")
    """
    folder, file = StudyFolder.open(study), Location.of(out)
    suffix, settings = split_name(file)[1], folder.settings.ordering
    if suffix != ".csv" and (suffix != ".parquet" or is_packed(file)):
        raise InputError(f"{file}: the name must end in .parquet, .csv or .csv.gz.")
    tables = [
        *map(Location.of, [norms] if isinstance(norms, str | os.PathLike | Location) else norms)
    ]
    inputs = [*folder.own_files(), *tables]
    with (
        drafting(file.parent, [file.name], force=force, inputs=inputs) as draft,
        folder.unchanged(),
    ):
        ratings = with_tables(ratings_of(settings), tables)
        pattern = pattern or folder.settings.stack.name
        found = Observations(folder, pattern, ratings, neutral_model(folder, model))
        if not len(found.sample["a"]) and folder.facts("frequencies")["occurrences"][pattern]:
            say(
                f"No use of the pattern {pattern} could have been found in the other order too, so "
                "the table is empty. The table occurrences lists all its uses."
            )
        pieces = found.of_pairs() if pairs else _with_documents(folder, found.of_uses())
        if suffix == ".csv":
            blocks = (as_csv(piece, header=not number) for number, piece in enumerate(pieces))
            write_blocks(draft / file.name, blocks)
        else:
            _write_parquet(draft / file.name, pieces)
    return file


def _with_documents(study: StudyFolder, pieces: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Add to each use the columns of its document."""
    paths, our_columns = corpus_paths(study), TABLES["documents"].schema.names
    for piece in pieces:
        documents = study.documents(piece["document"].unique().to_pylist())
        rows = index_of(piece["document"], documents["document"])
        own = with_short_paths(documents, paths, our_columns).drop_columns("document").take(rows)
        ours = {name.lower() for name in piece.column_names}
        taken = ours | {name.lower() for name in own.column_names}
        for name, column in zip(own.column_names, own.columns, strict=True):
            if name.lower() in ours:
                while name.lower() in taken:
                    name += "_field"
            piece = piece.append_column(name, column)
        yield piece


def _write_parquet(file: Location, pieces: Iterator[pa.Table]) -> None:
    first = next(pieces)
    with file.create() as out, pq.ParquetWriter(out, first.schema, compression="zstd") as writer:
        for piece in chain([first], pieces):
            writer.write_table(piece)
