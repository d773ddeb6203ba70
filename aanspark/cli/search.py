"""`aanspark search`: a concordance of the stored corpus, with frequencies and collocates."""

import shutil
import sys
import unicodedata
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import aanspark
from aanspark.base.progress import say
from aanspark.cli.options import AsJson, Folder, Force
from aanspark.cli.output import print_columns, print_json, print_line

if TYPE_CHECKING:
    from aanspark.api.searching import Concordance, Hit

_PIPED_WIDTH, _LEAST_CONTEXT, _WIDEST_PLACE = 140, 20, 28
_READ_AS = {
    "words": "the words as lemmas or forms, in any letter case",
    "pattern": "read as a pattern",
}


def register(app: typer.Typer) -> None:
    app.command()(search)


def search(
    folder: Folder,
    query: Annotated[
        list[str],
        Argument(
            metavar="QUERY",
            help="""What to find. Give plain words, as in old house; CQL in single quotes, as in """
            """'[pos="adj"]+ [lemma="car"]'; or a pattern, as in "adj{2} 'car'".""",
        ),
    ],
    where: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION",
            help="Search only the documents that meet this condition, such as genre=news or "
            "'year>=1900'. May be repeated.",
        ),
    ] = None,
    sample: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Show or write only this many hits, drawn at random."),
    ] = None,
    seed: Annotated[
        int, Option(metavar="N", help="The random seed. Another seed draws another sample.")
    ] = 0,
    sort: Annotated[
        str | None,
        Option(
            metavar="KEY",
            help="Sort lines by left, match or right; or fillers by logdice, likelihood or count.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            "--limit",
            "-n",
            min=0,
            metavar="N",
            help="How many lines to show. The default is 20, or the whole sample.",
        ),
    ] = None,
    context: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Show at most this many tokens on each side, and not the whole sentence.",
        ),
    ] = None,
    by: Annotated[
        str | None,
        Option(metavar="FIELD", help="Show the frequency per million in each group of documents."),
    ] = None,
    match: Annotated[
        str | None,
        Option(
            metavar="REGEX",
            help="Group by the part of the field that this regular expression matches.",
        ),
    ] = None,
    bin: Annotated[
        str | None,
        Option(
            metavar="WIDTH",
            help="The width of each group of numbers or dates: a number, month, year, decade, "
            "century or none.",
        ),
    ] = None,
    fillers: Annotated[
        str | None,
        Option(
            metavar="SLOT",
            help="Rank the words that fill this part of the query. Give its label or its number.",
        ),
    ] = None,
    pair: Annotated[
        bool, Option("--pair", help="The query is two adjectives. Find them in both orders.")
    ] = False,
    rarer: Annotated[
        bool, Option("--rarer", help="The query is two adjectives. Find their rarer order.")
    ] = False,
    pattern: Annotated[
        str | None,
        Option(metavar="NAME", help="Look the pair up in this pattern, such as coordinated."),
    ] = None,
    out: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Write every hit with its metadata to this file, ending in .csv, .csv.gz or "
            ".parquet.",
        ),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Search the corpus, and show each hit in its context.

    It can also count the hits in groups of documents, or rank the words that fill a slot.
    """
    result = aanspark.open_study(folder).search(
        " ".join(query),
        where=where or (),
        sample=sample,
        seed=seed,
        sort=sort,
        limit=limit,
        context=context,
        by=by,
        match=match,
        bin=bin,
        fillers=fillers,
        pair=pair,
        rarer=rarer,
        pattern=pattern,
        out=out,
        force=force,
    )
    if as_json:
        print_json(asdict(result))
    else:
        _print(result, sample)
    for note in result.notes:
        say(note)
    if out is not None:
        say(f"Wrote {out}")


def _print(result: "Concordance", sample: int | None) -> None:
    """Print the tables that were asked for, or else the lines, and then the totals."""
    from aanspark.base.wording import counted

    has_tables = result.groups is not None or result.fillers is not None
    shows_lines = bool(result.hits) and (sample is not None or not has_tables)
    if shows_lines:
        _print_lines(result.hits)
        print_line()
    for rows in (_groups(result), _fillers(result), _orders(result)):
        if len(rows) > 1:
            print_columns(rows)
            print_line()
    if any(group.low is None for group in result.groups or ()):
        print_line("A group gets no interval if it has fewer than five texts, or only hits.")
    read_as = f" ({_READ_AS[result.notation]})" if result.notation in _READ_AS else ""
    total = (
        f"{counted(result.count, 'hit')} in {counted(result.tokens, 'token')}, "
        f"{_rate(result.per_million)} per million{read_as}."
    )
    print_line(total)
    if shows_lines and len(result.hits) < result.count:
        shown = len(result.hits)
        if sample is None:
            print_line(f"These are the first {shown:,}; --limit, --sample and --out give others.")
        elif shown == sample:
            print_line(f"These are a random sample of {shown:,}.")
        else:
            print_line(f"These are the first {shown:,} of the sample.")


def _print_lines(hits: "list[Hit]") -> None:
    """Print the matches in one column, with as much context as fits the terminal."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    places = [_ending(f"{hit.file}:{hit.line}", min(_WIDEST_PLACE, width // 5)) for hit in hits]
    place_width = max(map(_width, places))
    # A few long matches must not take the room of every line's context.
    match_width = min(max(_width(hit.match) for hit in hits), width // 4)
    side = max((width - place_width - match_width - 6) // 2, _LEAST_CONTEXT)
    lefts = [_ending(hit.left, side) for hit in hits]
    left_width = max(map(_width, lefts))
    for hit, place, left in zip(hits, places, lefts, strict=True):
        padding = " " * (place_width - _width(place) + left_width - _width(left))
        excess = _width(hit.match) - match_width
        right = _ending(hit.right[::-1], max(side - max(excess, 0), 10))[::-1]
        print_line(f"{place}  {padding}{left} [{hit.match}]{' ' * -excess} {right}")


def _width(text: str) -> int:
    """Return how many columns of a terminal a text takes."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _ending(text: str, width: int) -> str:
    """Return as much of a text's end as fits so many columns, after an ellipsis if it is cut."""
    if _width(text) <= width:
        return text
    text = text[-width:]
    while text and _width(text) >= width:
        text = text[1:]
    return f"…{text}"


def _rate(value: float) -> str:
    """Format a frequency per million with one decimal, or with two digits if it is below 1."""
    return f"{value:,.1f}" if value >= 1 or not value else f"{value:.2g}"


def _groups(result: "Concordance") -> list[list[object]]:
    rows: list[list[object]] = [
        ["group", "documents", "tokens", "hits", "per million", "95% interval"]
    ]
    for group in result.groups or ():
        rate = "" if group.per_million is None else _rate(group.per_million).rjust(11)
        interval = ""
        if group.low is not None and group.high is not None:
            interval = f"{_rate(group.low)} to {_rate(group.high)}"
        rows.append([group.group, group.documents, group.tokens, group.count, rate, interval])
    return rows


def _fillers(result: "Concordance") -> list[list[object]]:
    rows: list[list[object]] = [["lemma", "pos", "in slot", "in all", "logDice", "log-likelihood"]]
    return rows + [list(asdict(filler).values()) for filler in result.fillers or ()]


def _orders(result: "Concordance") -> list[list[object]]:
    rows: list[list[object]] = [["order", "pattern", "uses", "true stacks"]]
    for order in result.orders or ():
        rows.append([f"{order.first} {order.second}", order.pattern, order.count, order.stacks])
    return rows if rows[-1][-1] is not None else [row[:-1] for row in rows]
