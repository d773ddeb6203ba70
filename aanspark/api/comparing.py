"""`aanspark.compare` and `aanspark.mirror`: work out the tables, and write them with a report."""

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
from aanspark.variation.comparing.grouping import Question, sample_of, selection_of
from aanspark.variation.comparing.schemas import SCHEMAS
from aanspark.variation.mirroring import SCHEMAS as MIRROR_SCHEMAS
from aanspark.variation.mirroring import Mirror, mirrored, norm_files_of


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

    The options are those of `aanspark compare`. With `out`, the tables and a report are written.

        found = aanspark.compare("out/demo", by="year", bin=50)
        print(found.groups.to_pandas())
    """
    folders = [s.folder.current() if isinstance(s, Study) else StudyFolder.open(s) for s in studies]
    if not folders or (by is None and (len(folders) == 1 or (match, bin) != (None, None))):
        raise InputError("Name a field to group by, as in --by year or --by folder.")
    conditions = [where] if isinstance(where, str) else list(where)
    question = Question(by, match, bin, conditions, selection_of(folders, pattern, kinds))
    with deriving(folders, out, "comparison", SCHEMAS, force) as write:
        sample = sample_of(folders, question)
        found = compared(folders, sample)
        write(vars(found), lambda: comparison_page(found, question, sample, language_tag(*folders)))
    return found


def mirror(
    *studies: str | os.PathLike[str] | Study,
    subjectivity: Mapping[str, Where] | None = None,
    out: Where | None = None,
    force: bool = False,
) -> Mirror:
    """Ask whether the adjective nearer the noun is the less subjective one, on either side.

    `subjectivity` has a table of norms for some languages. English ones serve every language,
    through its glosses. With `out`, the tables and a report are written.

        found = aanspark.mirror("out/en", "out/it", subjectivity={"en": "norms.tsv"})
        print(found.subjectivity.to_pandas())
    """
    folders = [s.folder.current() if isinstance(s, Study) else StudyFolder.open(s) for s in studies]
    names = short_paths([str(folder.root) for folder in folders])
    if not folders or len(names) < len(folders):
        raise InputError("Name one study or more, each once.")
    files = norm_files_of(folders, subjectivity or {})
    inputs = map(Location.of, files.values())
    with deriving(folders, out, "mirror", MIRROR_SCHEMAS, force, inputs) as write:
        found = mirrored(dict(zip(names.values(), folders, strict=True)), files)
        write(vars(found), lambda: mirror_page(found))
    return found
