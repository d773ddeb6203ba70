"""Export the plots of a study or a comparison as PDF, SVG and PNG, each with its data as CSV."""

import io
from typing import TYPE_CHECKING, Any

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.sheets import format_sheet
from aanspark.base.files.storage import Location, Where
from aanspark.interchange.results import open_results, study_displays
from aanspark.report.figures import plot_of
from aanspark.study.folder import StudyFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_METADATA: dict[str, dict[str, Any]] = {
    "pdf": dict.fromkeys(["Creator", "Producer", "CreationDate"]),
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "png": {"Software": None},
}
_DOTS_PER_INCH = 300


def export_figures(
    results: Where | StudyFolder, where: Where, *, force: bool = False
) -> list[Location]:
    """Write each plot of a study or a comparison into a folder, and return the files.

    Args:
        results: The folder of a study, or one that `aanspark compare` wrote.
        where: The folder to write into.
        force: Whether to replace files that are there already.
    """
    import matplotlib

    opened, folder = open_results(results), Location.of(where)
    if isinstance(opened, StudyFolder):
        displays, plots, inputs = study_displays(opened), {}, opened.own_files()
    else:
        displays, plots, inputs = opened.displays, opened.trends, opened.files
    plots |= {name: plot for name, table in displays.items() if (plot := plot_of(table))}
    if not plots:
        raise InputError(f"{results} has nothing to plot: no figure could be estimated from it.")
    names = [f"{name}.{ending}" for name in plots for ending in (*_NO_METADATA, "csv")]
    # Journals ask for TrueType fonts. The salt makes the same figure give the same bytes.
    style = matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "aanspark"})
    with drafting(folder, names, force=force, inputs=inputs) as draft, style:
        for name, plot in plots.items():
            for ending in _NO_METADATA:
                (draft / f"{name}.{ending}").write_bytes(_drawn(plot.figure, ending))
            sheet = format_sheet(list(plot.data[0]), [list(row.values()) for row in plot.data])
            (draft / f"{name}.csv").write_bytes(sheet.encode())
    return [folder / name for name in names]


def _drawn(figure: "Figure", ending: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(
        content,
        format=ending,
        dpi=_DOTS_PER_INCH,
        bbox_inches="tight",
        metadata=_NO_METADATA[ending],
    )
    return content.getvalue()
