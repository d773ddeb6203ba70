"""Export a table for a regression of word order, with a row for each use or for each pair."""

import os
from collections.abc import Iterator, Sequence

import pyarrow as pa

from aanspark.base.arrays import numbers
from aanspark.base.files.drafts import drafting
from aanspark.base.files.storage import Location, Where
from aanspark.base.progress import say
from aanspark.interchange.rows import check_table_name, with_documents, write_table
from aanspark.predictor.norms import ratings_of, with_tables
from aanspark.study.folder import StudyFolder
from aanspark.study.query.sentences import sentence_texts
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

    Each row also has its `sentence`, its document's metadata, and `alphabetical`, which is true if
    the two words were written in alphabetical order.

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
    check_table_name(file)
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
        if pairs:
            write_table(draft / file.name, observations.of_pairs())
        else:
            uses = _with_sentences(folder, observations.of_uses())
            write_table(draft / file.name, with_documents(folder, uses))
    return file


def _with_sentences(study: StudyFolder, batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Add each use's sentence, which is null if the study has been passed on without its corpus."""
    if not (has_corpus := study.has_corpus()):
        say("The study lacks its folder corpus, so the column sentence is empty.")
    for batch in batches:
        sentences = pa.nulls(len(batch), pa.string())
        if has_corpus:
            sentences = sentence_texts(study, numbers(batch["sentence_number"]))
        yield batch.add_column(batch.column_names.index("sentence_number"), "sentence", sentences)
