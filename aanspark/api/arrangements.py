"""The other ways to put the same adjectives around the same noun."""

from dataclasses import dataclass
from itertools import permutations

from aanspark.settings.shapes import PHRASE_KINDS, written
from aanspark.study.query.typed import Word, as_tabled, kind_of
from aanspark.study.query.words import WordList


@dataclass(frozen=True)
class Arrangement:
    phrase: str
    pattern: str
    count: int
    documents: int | None


def arrangements(known: WordList, words: list[Word]) -> list[Arrangement]:
    """Those with the noun elsewhere, in each pattern that the language has; commonest first."""
    if kind_of(words) not in PHRASE_KINDS:
        return []
    *adjectives, noun = as_tabled(words)
    orders = list(dict.fromkeys((*order, noun) for order in permutations(adjectives)))
    found = []
    for kind in filter(known.patterns.__contains__, PHRASE_KINDS):
        if len(kind) == len(words) and kind != kind_of(words):
            rows = known.phrase_rows(kind, orders)
            for order in orders:
                row, text = rows.get(order, {}), " ".join(written(kind, *order))
                found.append(Arrangement(text, kind, row.get("count", 0), row.get("documents", 0)))
    return sorted(found, key=lambda own: -own.count)
