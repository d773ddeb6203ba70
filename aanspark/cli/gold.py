"""The commands `aanspark gold export` and `import`, which collect people's ratings of phrases."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from aanspark.cli.options import AsJson, Folder, Force, open_folder
from aanspark.cli.output import print_columns, print_json, print_line


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Have people rate the phrases' vectors, and test only the well-rated phrases.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    group.command("export")(export)
    group.command("import")(import_)
    app.add_typer(group, name="gold")


def export(
    folder: Folder,
    out: Annotated[
        str | None,
        Option(metavar="FOLDER", help="The folder to write into. The default is STUDY/gold."),
    ] = None,
    per_class: Annotated[
        int,
        Option(
            min=1, metavar="N", help="How many flexible phrases to draw, and how many rigid ones."
        ),
    ] = 300,
    seed: Annotated[
        int, Option(metavar="N", help="The random seed. Another seed draws another sample.")
    ] = 0,
    title: Annotated[
        str,
        Option(
            metavar="TEXT",
            help="The study's name on the rating page and in the raters' files. The default is "
            "the name of its folder.",
            show_default=False,
        ),
    ] = "",
    force: Force = False,
) -> None:
    """Draw a sample, and write it as a CSV and as a rating page."""
    from aanspark.base.files.storage import Location
    from aanspark.base.progress import say
    from aanspark.interchange.rating_files import export_sample
    from aanspark.replication.gold.files import FOLDER

    study = open_folder(folder)
    place = Location.of(out) if out else study.root / FOLDER
    exported = export_sample(study, place, per_class, seed, title=title, force=force)
    drawn = []
    for order_class, count in exported.aans.items():
        if count == 0:
            drawn.append(f"no {order_class}")
        elif count < per_class:
            drawn.append(f"all {count:,} {order_class}")
        else:
            drawn.append(f"{count:,} {order_class}")
    say(f"Drew {' and '.join(drawn)} phrases: {exported.pairs:,} pairs to rate.")
    typer.echo(f"{exported.sheet}\n{exported.page}")


def import_(
    folder: Folder,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Raters' files, or folders of them.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Let these files correct or withdraw earlier ratings.")
    ] = False,
    exclude: Annotated[
        list[str] | None,
        Option(
            metavar="RATER", help="Stop counting the rater with this name or id. May be repeated."
        ),
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="RATER", help="Count an excluded rater again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add ratings, report agreement, and redo the tables and the report."""
    from aanspark.base.errors import InputError
    from aanspark.base.files.storage import Location
    from aanspark.pipeline.planning import refresh
    from aanspark.replication.gold.importing import import_ratings
    from aanspark.replication.gold.standard import summary

    study = open_folder(folder)
    places = [Location.of(file) for file in files or []]
    import_ratings(study, places, replace=replace, exclude=exclude or [], include=include or [])
    try:
        study = refresh(folder, "analysis")
    except InputError as error:
        raise InputError(f"The ratings are saved, but the tables are not redone. {error}") from None
    figures = (summary(study) or {}) | {"compared": study.facts("analysis")["compared"]}
    if as_json:
        print_json(figures)
        return
    if "by_rater" in figures:
        _print_summary(figures)
    else:
        print_line("No rating counts any more, so the tables compare every kept phrase again.")
    print_line(str(study.file("report", "report.html")))


def _print_summary(figures: dict[str, Any]) -> None:
    header = ["rater", "ratings", "mean", "r with the others", ""]
    print_columns([header, *(list(row.values()) for row in figures["by_rater"])])
    alpha = "cannot be measured" if figures["alpha"] is None else f"is {figures['alpha']:.3f}"
    print_line(f"Agreement (Krippendorff's interval alpha) {alpha}.")
    if figures["thin_pairs"]:
        thin, pairs = figures["thin_pairs"], figures["pairs"]
        print_line(f"{thin:,} of {pairs:,} pairs have fewer ratings than the paper's ten.")
    print_line(
        f"The gold standard is the {figures['gold']:,} of {figures['rated']:,} rated phrases above "
        f"the median, {figures['median']:.2f}."
    )
    flexible, rigid = figures["compared"]["flexible"], figures["compared"]["rigid"]
    print_line(f"The tables now compare {flexible:,} flexible and {rigid:,} rigid phrases.")
