"""`aanspark neighbours`, `similarity`, `phrase` and `examples`: questions to a finished study."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import aanspark
from aanspark.commands.options import AsJson, Folder
from aanspark.commands.output import print_columns, print_json, print_line

if TYPE_CHECKING:
    from aanspark.api.phrases import Phrase
    from aanspark.api.study import Resolved
    from aanspark.study.folder import StudyFolder

Words = Annotated[
    list[str],
    Argument(metavar="WORD...", help="A word (light, light/adj), or a phrase in written order."),
]
ModelName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Compose phrases with this model. By default a phrase has its corpus vector, and is "
        "composed only if it has none; corp never composes.",
    ),
]
Measure = Annotated[str, Option(metavar="NAME", help="cosine, dot, euclidean or lin.")]


def register(app: typer.Typer) -> None:
    for command in (neighbours, similarity, phrase, examples):
        app.command()(command)
    app.command("neighbors", hidden=True)(neighbours)


def neighbours(
    folder: Folder,
    words: Words,
    top: Annotated[int, Option("--top", "-n", min=1, metavar="N", help="How many.")] = 10,
    kind: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only noun, adj, an or aan (na or naa). May be repeated."),
    ] = None,
    model: ModelName = None,
    measure: Measure = "cosine",
    as_json: AsJson = False,
) -> None:
    """Show the words and phrases nearest to a word or phrase."""
    study = aanspark.open_study(folder)
    query = study.resolve(_text(words), model)
    found = study.neighbours(query, top, measure=measure, kinds=kind or None)
    if as_json:
        listed = [asdict(neighbour) for neighbour in found]
        print_json({"query": _named(query), "measure": measure.lower(), "neighbours": listed})
        return
    print_line(_label(query))
    print_columns([[near.similarity, near.item, near.kind] for near in found])


def similarity(
    folder: Folder,
    one: Annotated[str, Argument(metavar="A", help="A word, or a phrase in quotes.")],
    other: Annotated[str, Argument(metavar="B", help="Another.")],
    model: ModelName = None,
    measure: Measure = "cosine",
    as_json: AsJson = False,
) -> None:
    """Show how similar two words or phrases are."""
    study = aanspark.open_study(folder)
    items = study.resolve(one, model), study.resolve(other, model)
    value = study.similarity(*items, measure=measure)
    if as_json:
        named = [_named(item) for item in items]
        print_json({"items": named, "measure": measure.lower(), "similarity": value})
    else:
        print_columns([[value, " and ".join(map(_label, items))]])


def phrase(folder: Folder, words: Words, as_json: AsJson = False) -> None:
    """Show a phrase's counts, documents and share in both orders, its class and its measures."""
    study = aanspark.open_study(folder)
    found = study.phrase(_text(words))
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
    """Show sentences of the corpus that hold a word or phrase, and where each is from."""
    study = aanspark.open_study(folder)
    found = study.examples(_text(words), limit)
    others = [own for own in study.arrangements(_text(words)) if own.count]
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


def _text(words: list[str]) -> str | list[str]:
    """A phrase may be quoted whole. Among several arguments, each is one lemma."""
    return words[0] if len(words) == 1 else words


def _named(item: "Resolved") -> dict[str, str]:
    return {"item": item.item, "kind": item.kind, "model": item.model}


def _label(item: "Resolved") -> str:
    origin = "from the corpus" if item.model == "corp" else f"composed by {item.model}"
    return f"{item.item} ({item.kind}, {origin}{'' if item.vector.any() else ': an empty vector'})"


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
            rows.append(
                [label, own.share, f"{own.low:.3f} to {own.high:.3f}", own.texts, own.verdict]
            )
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
