"""`aanspark.compare`, which works out its tables and writes them with a report."""

import json
import os
from collections.abc import Sequence
from numbers import Integral

from aanspark.api.study import Study, folder_of
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Where
from aanspark.report.comparison_page import LAYOUT_KEY, Layout, comparison_page
from aanspark.study.derived import deriving
from aanspark.variation.comparing.comparison import Comparison, compared
from aanspark.variation.comparing.grouping import Question, read_grouped_uses, selection_of
from aanspark.variation.comparing.schemas import SCHEMAS


def compare(
    *studies: str | os.PathLike[str] | Study,
    by: str | None = None,
    match: str | None = None,
    bin: str | float | None = None,
    where: str | Sequence[str] = (),
    pattern: str | None = None,
    kinds: str | Sequence[str] | None = None,
    size: int | None = None,
    out: Where | None = None,
    force: bool = False,
) -> Comparison:
    """Compare the order of modifiers between groups of a study's documents, or between studies.

    This does what the command `aanspark compare` does. It needs only the stage `frequencies`.

    Args:
        *studies: One study or more, each as a folder or a `Study`.
        by: The metadata field to group by, or `file`, `folder` or `year`. Without it, each of
            several studies is a group.
        match: A regular expression. Documents are grouped by the part of the field that it, or its
            first group, finds.
        bin: The width of a group of numbers or dates: a number, `month`, `year`, `decade`,
            `century` or `none`.
        where: A condition on the documents, such as `genre=news` or `year>=1900`, or a list of
            them.
        pattern: The pattern whose uses count. By default it is the study's stack, such as `aan`.
        kinds: The kinds that both modifiers may have, such as `participle`, `noun` or `any`. By
            default they are adjectives, unless the pattern is one of other words.
        size: The number of uses at which each group's flexibility is given, with a pair counted
            once in each text. By default it is that of the smallest group that is not tiny.
        out: A folder for the tables and a report. Without it, nothing is written.
        force: Whether to replace an earlier comparison in `out`.

    Returns:
        A `Comparison`, with the main test's `answer` in words, and the Arrow tables `groups`,
            `influences`, `pairs` and `sentences`. The manual's page on comparing lists their
            columns.

    >>> comparison = compare("my-study", by="file")  # doctest: +SKIP
    >>> comparison.groups["group"].to_pylist()  # doctest: +SKIP
    ['a.conllu', 'b.conllu']
    """
    folders = [folder_of(study) for study in studies]
    needs_field = len(folders) == 1 or match is not None or bin is not None
    if not folders or (by is None and needs_field):
        raise InputError("Name a field to group by, as in --by year or --by folder.")
    if size is not None and (not isinstance(size, Integral) or size < 2):
        raise InputError(f"--size {size}: give a whole number of uses from 2 up, such as 2000.")
    conditions = [where] if isinstance(where, str) else list(where)
    question = Question(by, match, bin, conditions, selection_of(folders, pattern, kinds), size)
    with deriving(folders, out, "comparison", SCHEMAS, force) as write:
        grouped = read_grouped_uses(folders, question)
        comparison = compared(folders, grouped, question.size)
        layout = Layout(by or "", grouped.scale, int(comparison.size))
        groups = comparison.groups.replace_schema_metadata(
            {LAYOUT_KEY: json.dumps(layout._asdict())}
        )
        write(
            vars(comparison) | {"groups": groups},
            lambda: comparison_page(comparison, question, layout, folders),
        )
    return comparison
