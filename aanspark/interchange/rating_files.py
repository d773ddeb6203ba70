"""Write the files that raters are sent: a sheet of pairs, and the rating page."""

from dataclasses import dataclass

from aanspark.base.files.drafts import drafting
from aanspark.base.files.sheets import format_sheet
from aanspark.base.files.storage import Location
from aanspark.replication.gold import files
from aanspark.replication.gold.sample import draw_sample
from aanspark.report.page import language_tag
from aanspark.report.rating_page import rating_page
from aanspark.study.folder import StudyFolder
from aanspark.study.writer import writing


@dataclass(frozen=True)
class Exported:
    """The two files that `export_sample` wrote, and the size of the sample."""

    sheet: Location
    page: Location
    aans: dict[str, int]
    """The number of AANs drawn from each class."""
    pairs: int


def export_sample(
    study: StudyFolder,
    out: Location,
    per_class: int,
    seed: int,
    *,
    title: str = "",
    force: bool = False,
) -> Exported:
    """Draw a sample, write `pairs.csv` and `rate.html`, and record the pairs in the study.

    Args:
        study: A study that has finished the stage `analysis`.
        out: The folder for the two files.
        per_class: The most flexible AANs to draw, and the most rigid ones.
        seed: Decides which AANs are drawn.
        title: What the page calls the study. By default it is the name of the study's folder.
        force: Whether to overwrite files in `out` that have other content.
    """
    sample, drawn = draw_sample(study, per_class, seed)
    rows = [[pair["id"], pair["phrase"], pair["neighbour"]] for pair in sample]
    sheet, page = out / "pairs.csv", out / "rate.html"
    text = format_sheet(["id", "phrase", "neighbour", "rating"], [[*row, None] for row in rows])
    html = rating_page(title.strip() or study.root.name, rows, study.language, language_tag(study))
    # A file that already has the right content is left alone, and so needs no `force`.
    contents = {
        file.name: content
        for file, content in ((sheet, text.encode()), (page, html.encode()))
        if not (file.info().is_file and file.read_bytes() == content)
    }
    caution = "It may hold ratings or another sample. "
    inputs = study.own_files()
    with drafting(out, list(contents), force=force, inputs=inputs, caution=caution) as draft:
        for name, content in contents.items():
            (draft / name).write_bytes(content)
        with writing(study.root):
            # The pairs of earlier samples stay, so that their ratings can still be imported.
            all_pairs = {pair["id"]: pair for pair in [*files.read(study.root, "pairs"), *sample]}
            files.write(study.root, "pairs", list(all_pairs.values()))
    return Exported(sheet, page, drawn, len(sample))
