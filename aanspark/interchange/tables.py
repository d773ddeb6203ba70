"""Export the tables of a study or a comparison as CSV with every digit, and as LaTeX in the
report's layout."""

from collections.abc import Iterator, Sequence

from aanspark.base.errors import InputError
from aanspark.base.files.drafts import drafting
from aanspark.base.files.sheets import format_sheet
from aanspark.base.files.storage import Location, Where
from aanspark.interchange.results import StoredComparison, open_results, study_displays
from aanspark.interchange.sharing import corpus_paths, with_short_paths
from aanspark.interchange.streams import write_blocks
from aanspark.report.display import Display
from aanspark.study.folder import StudyFolder
from aanspark.study.schemas import TABLES

_ROWS_AT_ONCE = 100_000
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "–": "--", "*": "$^{*}$"}
    | {"[": "{[}", "]": "{]}", "…": r"\dots{}", "\n": " ", "\r": " "}
)


def export_tables(
    results: Where | StudyFolder,
    where: Where,
    names: Sequence[str] | None = None,
    *,
    force: bool = False,
) -> list[Location]:
    """Write the tables called `names` into a folder, and return the files.

    Each is written as CSV, and also as LaTeX if the report shows it.

    Args:
        results: A study, or the folder that `aanspark compare` wrote.
        where: The folder to write into.
        names: The tables to write. By default they are all those of a comparison, or those that a
            study's report shows and all others that its stage `analysis` wrote.
        force: Whether to replace files that are there already.
    """
    opened, folder = open_results(results), Location.of(where)
    wanted = [name.lower().removesuffix(".parquet") for name in names or []]
    if isinstance(opened, StudyFolder):
        contents, inputs = _of_study(opened, wanted), opened.own_files()
    else:
        contents, inputs = _of_comparison(opened, wanted), opened.files
    with drafting(folder, list(contents), force=force, inputs=inputs) as draft:
        for name, blocks in contents.items():
            write_blocks(draft / name, blocks)
    return [folder / name for name in contents]


def _of_study(study: StudyFolder, names: list[str]) -> dict[str, Iterator[bytes]]:
    """Return the content of each file for these tables of a study, or for the default ones."""
    shown = study_displays(study) if not names or study.has("analysis") else {}
    results = [name for name, table in TABLES.items() if table.stage == "analysis"]
    contents = {}
    for name in names or [*shown, *filter(study.has_table, results)]:
        if name == "vectors":
            raise InputError("Write the vectors with `aanspark export vectors`.")
        if name in TABLES or study.has_table(name):
            study.parts(name)  # Refuses a table that the study lacks, before any file is written.
            contents[f"{name}.csv"] = _csv_blocks(study, name)
        elif name not in shown:
            raise InputError(f"No table is called {name!r}. There are: {', '.join(study.tables)}.")
        if name in shown and shown[name].lines:
            contents[f"{name}.tex"] = iter([latex(shown[name], name).encode()])
    return contents


def _of_comparison(comparison: StoredComparison, names: list[str]) -> dict[str, Iterator[bytes]]:
    """Return the content of each file for these tables of a comparison, or for all of them."""
    shown, contents = comparison.displays, {}
    known = [*comparison.tables, *shown]
    for name in names or known:
        if name in shown:
            contents[f"{name}.tex"] = iter([latex(shown[name], name).encode()])
        elif name in comparison.tables:
            table = comparison.tables[name]
            rows = [list(row.values()) for row in table.to_pylist()]
            contents[f"{name}.csv"] = iter([format_sheet(table.column_names, rows).encode()])
        else:
            raise InputError(f"No table is called {name!r}. There are: {', '.join(known)}.")
    return contents


def latex(table: Display, name: str) -> str:
    """Return a LaTeX `table` environment. It needs the packages booktabs and graphicx."""
    width, group = len(table.headings), ""
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
        r"\toprule",
        _latex_row(table.headings),
        r"\midrule",
    ]
    for line in table.lines:
        if line.group != group:
            group = line.group
            subheading = group.translate(_ESCAPES)
            lines.append(rf"\multicolumn{{{width}}}{{l}}{{\emph{{{subheading}}}}} \\")
        lines.append(_latex_row([line.label, *line.cells]))
    sentences = [f"{table.title}."]
    if any(cell.endswith("*") for line in table.lines for cell in line.cells):
        sentences.append("* Significant, allowing for shared words, after Bonferroni's correction.")
    caption = " ".join(sentences + table.notes).translate(_ESCAPES)
    lines += [r"\bottomrule", r"\end{tabular}}", rf"\caption{{{caption}}}"]
    return "\n".join([*lines, rf"\label{{tab:{name.replace('_', '-')}}}", r"\end{table}", ""])


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cell.translate(_ESCAPES) for cell in cells) + r" \\"


def _csv_blocks(study: StudyFolder, name: str) -> Iterator[bytes]:
    """Yield a table as CSV: first its header line, and then its rows in blocks."""
    header = study.schema(name).names
    header_line = format_sheet(header, [])
    yield header_line.encode()
    paths = corpus_paths(study)
    our_columns = TABLES[name].schema.names if name in TABLES else []
    for group in study.row_groups(name):
        for batch in with_short_paths(group, paths, our_columns).to_batches(_ROWS_AT_ONCE):
            rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
            yield format_sheet(header, rows).removeprefix(header_line).encode()
