"""`aanspark neighbours` and `similarity`: questions to a study's vectors."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import aanspark
from aanspark.cli.options import AsJson, Folder, Words, text_of
from aanspark.cli.output import print_columns, print_json, print_line

if TYPE_CHECKING:
    from aanspark.api.vectors import Resolved

ModelName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Build the phrase's vector with this composition model, such as fadd. By default the "
        "vector comes from the corpus, and is built only if the corpus has none. With corp it is "
        "never built.",
    ),
]
Measure = Annotated[
    str, Option(metavar="NAME", help="The measure of similarity: cosine, dot, euclidean or lin.")
]


def register(app: typer.Typer) -> None:
    for command in (neighbours, similarity):
        app.command()(command)
    app.command("neighbors", hidden=True)(neighbours)


def neighbours(
    folder: Folder,
    words: Words,
    limit: Annotated[
        int, Option("--limit", "-n", min=1, metavar="N", help="How many neighbours to show.")
    ] = 10,
    kind: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Show only neighbours of this kind: noun, adj, an, aan, na or naa. May be "
            "repeated.",
        ),
    ] = None,
    model: ModelName = None,
    measure: Measure = "cosine",
    as_json: AsJson = False,
) -> None:
    """Show the words and phrases that are closest in meaning to a word or phrase."""
    study = aanspark.open_study(folder)
    query = study.resolve(text_of(words), model)
    nearest = study.neighbours(query, limit, measure=measure, kinds=kind or None)
    if as_json:
        listed = [asdict(neighbour) for neighbour in nearest]
        print_json({"query": _as_json(query), "measure": measure.lower(), "neighbours": listed})
        return
    print_line(_label(query))
    print_columns([[row.similarity, row.item, row.kind] for row in nearest])


def similarity(
    folder: Folder,
    one: Annotated[str, Argument(metavar="A", help="A word, or a phrase in quotes.")],
    other: Annotated[str, Argument(metavar="B", help="The word or phrase to compare it with.")],
    model: ModelName = None,
    measure: Measure = "cosine",
    as_json: AsJson = False,
) -> None:
    """Show how similar two words or phrases are in meaning."""
    study = aanspark.open_study(folder)
    items = study.resolve(one, model), study.resolve(other, model)
    value = study.similarity(*items, measure=measure)
    if as_json:
        named = [_as_json(item) for item in items]
        print_json({"items": named, "measure": measure.lower(), "similarity": value})
    else:
        print_columns([[value, " and ".join(map(_label, items))]])


def _as_json(item: "Resolved") -> dict[str, str]:
    return {"item": item.item, "kind": item.kind, "model": item.model}


def _label(item: "Resolved") -> str:
    """Name a word or phrase, and say where its vector comes from."""
    origin = "from the corpus" if item.model == "corp" else f"composed by {item.model}"
    if not item.vector.any():
        origin += ": an empty vector"
    return f"{item.item} ({item.kind}, {origin})"
