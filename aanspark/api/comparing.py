"""`aanspark.compare` and `aanspark.mirror`, which work out tables and write them with a report."""

import os
from collections.abc import Mapping, Sequence

from aanspark.api.study import Study
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location, Where
from aanspark.base.wording import short_paths
from aanspark.report.comparison_page import comparison_page
from aanspark.report.mirror_page import mirror_page
from aanspark.report.page import language_tag
from aanspark.study.derived import deriving
from aanspark.study.folder import StudyFolder
from aanspark.variation.comparing.comparison import Comparison, compared
from aanspark.variation.comparing.grouping import Question, read_grouped_uses, selection_of
from aanspark.variation.comparing.schemas import SCHEMAS
from aanspark.variation.mirroring.mirror import SCHEMAS as MIRROR_SCHEMAS
from aanspark.variation.mirroring.mirror import Mirror, mirrored, norm_files_of


def compare(
    *studies: str | os.PathLike[str] | Study,
    by: str | None = None,
    match: str | None = None,
    bin: str | float | None = None,
    where: str | Sequence[str] = (),
    pattern: str | None = None,
    kinds: str | Sequence[str] | None = None,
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
        out: A folder for the tables and a report. Without it, nothing is written.
        force: Whether to replace an earlier comparison in `out`.

    Returns:
        A `Comparison`, with the Arrow tables `groups`, `pairs` and `sentences`. The manual's page
            on comparing lists their columns.

    >>> comparison = compare("my-study", by="file")  # doctest: +SKIP
    >>> comparison.groups["group"].to_pylist()  # doctest: +SKIP
    ['a.conllu', 'b.conllu']
    """
    folders = [_folder_of(study) for study in studies]
    needs_field = len(folders) == 1 or match is not None or bin is not None
    if not folders or (by is None and needs_field):
        raise InputError("Name a field to group by, as in --by year or --by folder.")
    conditions = [where] if isinstance(where, str) else list(where)
    question = Question(by, match, bin, conditions, selection_of(folders, pattern, kinds))
    with deriving(folders, out, "comparison", SCHEMAS, force) as write:
        grouped = read_grouped_uses(folders, question)
        comparison = compared(folders, grouped)
        write(
            vars(comparison),
            lambda: comparison_page(comparison, question, grouped, language_tag(*folders)),
        )
    return comparison


def mirror(
    *studies: str | os.PathLike[str] | Study,
    subjectivity: Mapping[str, Where] | None = None,
    out: Where | None = None,
    force: bool = False,
) -> Mirror:
    """Ask whether the adjective nearer the noun is the less subjective one, on either side of it.

    This does what the command `aanspark mirror` does.

    Args:
        *studies: One study or more, each as a folder or a `Study`. They may differ in language.
        subjectivity: A file of subjectivity norms for some languages, as in `{"en": "norms.tsv"}`.
            English norms serve every language, through its glosses. A study's own setting serves
            where no file is given.
        out: A folder for the tables and a report. Without it, nothing is written.
        force: Whether to replace an earlier result of `mirror` in `out`.

    Returns:
        A `Mirror`, with the Arrow tables `scales`, `subjectivity` and `agreement`. The manual's
            page on languages lists their columns.

    >>> scales = mirror("my-study").scales  # doctest: +SKIP
    >>> scales["adjective"].to_pylist()[:2]  # doctest: +SKIP
    ['big', 'old']
    """
    folders = [_folder_of(study) for study in studies]
    names = short_paths([str(folder.root) for folder in folders])
    if not folders or len(names) < len(folders):
        raise InputError("Name one study or more, each once.")
    files = norm_files_of(folders, subjectivity or {})
    inputs = map(Location.of, files.values())
    with deriving(folders, out, "mirror", MIRROR_SCHEMAS, force, inputs) as write:
        result = mirrored(dict(zip(names.values(), folders, strict=True)), files)
        write(vars(result), lambda: mirror_page(result))
    return result


def _folder_of(study: str | os.PathLike[str] | Study) -> StudyFolder:
    return study.folder.current() if isinstance(study, Study) else StudyFolder.open(study)
