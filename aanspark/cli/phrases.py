"""`aanspark phrase` and `examples`: the counts, measures and sentences of one phrase."""

import math
import textwrap
from collections.abc import Iterator, Mapping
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

    It also shows how strongly one order is preferred, and how the phrase figures in the paper's
    tests. If you give two adjectives and no noun, they are counted with any noun.
    """
    study = aanspark.open_study(folder)
    result = study.phrase(text_of(words))
    if as_json:
        print_json(asdict(result))
        return
    print_columns(_counts(result))
    print_line()
    is_pair = result.nouns is not None
    for remark in _pair_remarks(result) if is_pair else _remarks(result, study.folder):
        print_line(remark)
    if result.share or result.pair_share:
        print_line()
        print_columns(_shares(result))
    if result.measures:
        print_line()
        print_columns(_measures(result.measures))


def examples(
    folder: Folder,
    words: Words,
    limit: Annotated[
        int, Option("--limit", "-n", min=1, metavar="N", help="How many sentences to show.")
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Show the sentences that hold a word or phrase."""
    study = aanspark.open_study(folder)
    sentences = study.examples(text_of(words), limit)
    arrangements = [other for other in study.arrangements(text_of(words)) if other.count]
    if as_json:
        result = {"examples": [asdict(example) for example in sentences]}
        if arrangements:
            result["arrangements"] = [asdict(other) for other in arrangements]
        print_json(result)
        return
    for example in sentences:
        text, start, end = example.text, example.start, example.end
        print_line(f"{text[:start]}[{text[start:end]}]{text[end:]}")
        print_line(f"    {example.source}, line {example.line}")
        if example.metadata:
            print_line(f"    {_metadata_line(example.metadata)}")
    if not sentences:
        print_line("The corpus does not have this phrase.")
    if arrangements:
        counts = ", ".join(f"{other.phrase} ({other.count:,})" for other in arrangements)
        print_line(f"With the noun elsewhere: {counts}.")


def _counts(phrase: "Phrase") -> list[list[object]]:
    """Return rows for the phrase, its reverse, its words with the noun elsewhere, and its parts."""
    rows: list[list[object]] = [[phrase.phrase, phrase.count, _in_documents(phrase.documents)]]
    if phrase.reverse:
        rows.append([phrase.reverse, phrase.reverse_count, _in_documents(phrase.reverse_documents)])
    for other in phrase.arrangements:
        rows.append([other.phrase, other.count, _in_documents(other.documents)])
    if phrase.arrangements:
        rows.append(["", "", ""])
    rows += [[part, count, ""] for part, count in phrase.parts.items()]
    return rows


def _in_documents(documents: int | None) -> str:
    if not documents:
        return ""
    return "in 1 document" if documents == 1 else f"in {documents:,} documents"


def _shares(phrase: "Phrase") -> list[list[object]]:
    """Return rows for the share of texts that use this order, with this noun and with any noun."""
    rows: list[list[object]] = [["this order", "share", "95% interval", "texts", ""]]
    place = "before" if phrase.pattern in (None, "aan") else "with"
    for label, share in (
        (f"{place} this noun", phrase.share),
        (f"{place} any noun", phrase.pair_share),
    ):
        if share:
            # Round outwards, so that a narrow interval does not pass for certainty.
            low, high = math.floor(1000 * share.low) / 1000, math.ceil(1000 * share.high) / 1000
            interval = f"{min(low, 0.999):.3f} to {max(high, 0.001):.3f}"
            rows.append([label, share.share, interval, share.texts, share.verdict])
    return rows


def _measures(by_model: Mapping[str, Mapping[str, float | None]]) -> list[list[object]]:
    """Return a row for each model, with a column for each measure. The cosines come first."""
    names = list(dict.fromkeys(name for values in by_model.values() for name in values))
    names.sort(key=lambda name: name.startswith("delta"))
    rows: list[list[object]] = [["model", *names]]
    for model, values in by_model.items():
        rows.append([model, *(values.get(name) for name in names)])
    return rows


def _metadata_line(metadata: dict[str, object]) -> str:
    """Return a document's fields on one line, shortest first, so that few are cut off."""
    fields = sorted((f"{name}: {value}" for name, value in metadata.items()), key=len)
    return textwrap.shorten("; ".join(fields), 160, placeholder=" ...")


def _pair_remarks(pair: "Phrase") -> Iterator[str]:
    """Yield sentences on two modifiers that were asked about without a noun."""
    if not (pair.count or pair.reverse_count):
        yield "The corpus does not have these two modifiers together, in either order."
        return
    yield f"Pattern {pair.pattern}, with {' + '.join(pair.kinds or ())} and any noun."
    for words, nouns in ((pair.phrase, pair.nouns), (pair.reverse, pair.reverse_nouns)):
        if nouns:
            yield f"{words}: {', '.join(f'{noun} ({count:,})' for noun, count in nouns.items())}."
    yield "`aanspark search` shows the sentences, with --pair or --rarer."


def _remarks(phrase: "Phrase", study: "StudyFolder") -> Iterator[str]:
    """Yield sentences on what the study did with the phrase, and on what the study lacks."""
    from aanspark.settings.shapes import PHRASE_KINDS

    stack = study.settings.stack
    # A strict phrase is one that the table of its pattern counts.
    is_plain_phrase = phrase.strict and phrase.pattern in PHRASE_KINDS
    if phrase.filter:
        yield f"Dropped by the filter {phrase.filter}, which asks: {phrase.filter_description}."
    elif not phrase.count:
        yield "The corpus does not have this phrase."
    elif phrase.order_class:
        remark = f"Kept as {phrase.order_class}. Distinct sentences: {phrase.sentences:,}."
        if phrase.not_compared:
            remark += f" Left out of the tests, because {phrase.not_compared}."
        yield remark
    elif phrase.strict and phrase.pattern in (stack.pair, stack.name):
        if study.has("cooccurrence"):
            yield "Kept: it trains the composition models."
        else:
            yield "Not judged before the stage cooccurrence."
    elif phrase.pattern and is_plain_phrase:
        yield (
            f"An {phrase.pattern.upper()}. This study trains on {stack.pair.upper()}s, and gives "
            f"order classes to {stack.name.upper()}s."
        )
    if phrase.bracketing:
        yield str(phrase.bracketing)
    if phrase.kinds and not is_plain_phrase:
        remark = f"Pattern {phrase.pattern}, with {' + '.join(phrase.kinds)}."
        if not phrase.strict:
            remark += " It is wider than that pattern's table, and gets no order class."
        yield remark
    all_uses = phrase.uses, phrase.reverse_uses
    if phrase.uses is not None and all_uses != (phrase.count, phrase.reverse_count):
        yield (
            f"With the uses in which a word is tagged otherwise: {phrase.uses:,} in this order, "
            f"and {phrase.reverse_uses:,} reversed."
        )
    if not study.has_table("documents"):
        yield f"This study has no record of documents; {study.how_to_rerun()}."
    elif not study.has_table("pair_shares"):
        yield f"This study has no table of each order's share; {study.how_to_rerun()}."
