"""`aanspark phrase` and `examples`: what a study has of one phrase."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import aanspark
from aanspark.cli.options import AsJson, Folder, Words, text_of
from aanspark.cli.output import print_columns, print_json, print_line

if TYPE_CHECKING:
    from aanspark.api.phrases import Phrase
    from aanspark.study.folder import StudyFolder


def register(app: typer.Typer) -> None:
    app.command()(phrase)
    app.command()(examples)


def phrase(folder: Folder, words: Words, as_json: AsJson = False) -> None:
    """Show a phrase's counts in both orders.

    Also each order's share, the order class or the filter that dropped it, and the measures.
    """
    study = aanspark.open_study(folder)
    found = study.phrase(text_of(words))
    if as_json:
        print_json(asdict(found))
        return
    orders: list[list[object]] = [
        [found.phrase, found.count, _spread(found.documents)],
        [found.reverse, found.reverse_count, _spread(found.reverse_documents)],
    ]
    parts = [[part, count, ""] for part, count in found.parts.items()]
    others = [[own.phrase, own.count, _spread(own.documents)] for own in found.arrangements]
    gap = [["", "", ""]] * bool(others)
    print_columns([*orders[: 2 if found.reverse else 1], *others, *gap, *parts])
    print_line()
    for remark in _remarks(found, study.folder):
        print_line(remark)
    if found.share or found.pair_share:
        print_line()
        print_columns(_shares(found))
    if found.measures:
        names = list(dict.fromkeys(name for own in found.measures.values() for name in own))
        names.sort(key=lambda name: name.startswith("delta"))
        rows = [[model, *map(own.get, names)] for model, own in found.measures.items()]
        print_line()
        print_columns([["model", *names], *rows])


def examples(
    folder: Folder,
    words: Words,
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="How many.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Show the sentences that hold a word or phrase."""
    study = aanspark.open_study(folder)
    found = study.examples(text_of(words), limit)
    others = [own for own in study.arrangements(text_of(words)) if own.count]
    if as_json:
        listed = {"arrangements": [asdict(own) for own in others]} if others else {}
        print_json({"examples": [asdict(example) for example in found]} | listed)
        return
    for example in found:
        text, start, end = example.text, example.start, example.end
        print_line(f"{text[:start]}[{text[start:end]}]{text[end:]}")
        print_line(f"    {example.source}, line {example.line}")
        if example.metadata:
            print_line(f"    {_described(example.metadata)}")
    if not found:
        print_line("The corpus does not have this phrase.")
    if others:
        counts = ", ".join(f"{own.phrase} ({own.count:,})" for own in others)
        print_line(f"With the noun elsewhere: {counts}.")


def _spread(documents: int | None) -> str:
    return f"in {documents:,} document{'s' * (documents != 1)}" if documents else ""


def _shares(found: "Phrase") -> list[list[object]]:
    rows: list[list[object]] = [["this order", "share", "95% interval", "texts", ""]]
    place = "before" if found.pattern in (None, "aan") else "with"
    for label, own in (
        (f"{place} this noun", found.share),
        (f"{place} any noun", found.pair_share),
    ):
        if own:
            # Rounded outwards, so that a narrow interval does not pass for certainty.
            low, high = math.floor(1000 * own.low) / 1000, math.ceil(1000 * own.high) / 1000
            interval = f"{min(low, 0.999):.3f} to {max(high, 0.001):.3f}"
            rows.append([label, own.share, interval, own.texts, own.verdict])
    return rows


def _described(metadata: dict[str, object]) -> str:
    """The short fields first, on one line."""
    pairs = sorted((f"{name}: {value}" for name, value in metadata.items()), key=len)
    return textwrap.shorten("; ".join(pairs), 160, placeholder=" ...")


def _remarks(found: "Phrase", study: "StudyFolder") -> Iterator[str]:
    from aanspark.settings.shapes import PHRASE_KINDS

    stack = study.settings.stack
    if found.filter:
        yield f"Dropped by the filter {found.filter}, which asks: {found.filter_description}."
    elif not found.count:
        yield "The corpus does not have this phrase."
    elif found.order_class:
        remark = f" Left out of the tests, because {found.not_compared}." * bool(found.not_compared)
        yield f"Kept as {found.order_class}. Distinct sentences: {found.sentences:,}.{remark}"
    elif found.strict and found.pattern in (stack.pair, stack.name):
        judged = study.has("cooccurrence")
        yield (
            "Kept: it trains the composition models."
            if judged
            else "Not judged before the stage cooccurrence."
        )
    elif found.strict and found.pattern in PHRASE_KINDS:
        yield (
            f"An {found.pattern.upper()}. This study trains on {stack.pair.upper()}s, and gives "
            f"order classes to {stack.name.upper()}s."
        )
    if found.bracketing:
        yield str(found.bracketing)
    if found.kinds and not (found.strict and found.pattern in PHRASE_KINDS):
        beyond = " It is wider than that pattern's table, and gets no order class." * (
            not found.strict
        )
        yield f"Pattern {found.pattern}, with {' + '.join(found.kinds)}.{beyond}"
    if found.uses is not None and (found.uses, found.reverse_uses) != (
        found.count,
        found.reverse_count,
    ):
        yield (
            f"With the uses in which a word is tagged otherwise: {found.uses:,} in this order, and "
            f"{found.reverse_uses:,} reversed."
        )
    if not study.has_table("documents"):
        yield f"This study has no record of documents; {study.how_to_rerun()}."
    elif not study.has_table("pair_shares"):
        yield f"This study has no table of each order's share; {study.how_to_rerun()}."
