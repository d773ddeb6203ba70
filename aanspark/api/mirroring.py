"""`aanspark.mirror`, which works out its tables and writes them with a report."""

import os
from collections.abc import Mapping

from aanspark.api.study import Study, folder_of
from aanspark.base.errors import InputError
from aanspark.base.files.storage import Location, Where
from aanspark.base.wording import short_paths
from aanspark.report.mirror_page import mirror_page
from aanspark.study.derived import deriving
from aanspark.variation.mirroring import SCHEMAS, Mirror, mirrored, norm_files_of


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
    folders = [folder_of(study) for study in studies]
    names = short_paths([str(folder.root) for folder in folders])
    if not folders or len(names) < len(folders):
        raise InputError("Name one study or more, each once.")
    files = norm_files_of(folders, subjectivity or {})
    inputs = map(Location.of, files.values())
    with deriving(folders, out, "mirror", SCHEMAS, force, inputs) as write:
        result = mirrored(dict(zip(names.values(), folders, strict=True)), files)
        write(vars(result), lambda: mirror_page(result))
    return result
