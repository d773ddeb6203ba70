"""Look up the details that a `Phrase` has beside its counts.

These are the share of its order, its other arrangements around the noun, and its bracketing.
"""

from dataclasses import dataclass
from itertools import permutations

from aanspark.settings.shapes import PHRASE_KINDS, bracketed, written
from aanspark.study.folder import StudyFolder
from aanspark.study.query.typed import QueryWord, as_tabled, kind_of
from aanspark.study.query.words import WordList
from aanspark.study.schemas.bracketing import CUES
from aanspark.variation.flexibility.shares import verdict


@dataclass(frozen=True)
class Share:
    """How often one order of two adjectives is used, with a 95% interval from `low` to `high`."""

    share: float
    """The chance that a text uses this order, pooled towards the pair and the corpus."""
    low: float
    high: float
    texts: int
    """How many texts hold either order."""
    verdict: str
    """What the interval allows one to say, such as "this order is preferred"."""


def stored_share(
    study: StudyFolder, pattern: str, first: str, second: str, noun: str | None = None
) -> Share | None:
    """Return the share of this order with one noun, or with any noun if `noun` is None.

    Return None if neither order is on record, or if the study has no table of shares.
    """
    table = "triple_shares" if noun else "pair_shares"
    if not study.has_table(table):
        return None
    same_noun = "and noun = {noun}" if noun else ""
    sql = f"""
        select * from {{{table}}}
        where first in {{words}} and second in {{words}} and pattern = {{pattern}} {same_noun}
    """
    for row in study.query(sql, words=[first, second], pattern=pattern, noun=noun).to_pylist():
        share, low, high = row["share"], row["low"], row["high"]
        if row["first"] != first:  # Only one of the two orders is stored.
            share, low, high = 1 - share, 1 - high, 1 - low
        return Share(share, low, high, row["texts"], verdict(low, high))
    return None


@dataclass(frozen=True)
class Arrangement:
    """One way to put some adjectives around a noun, and how often the corpus has it."""

    phrase: str
    pattern: str
    count: int
    documents: int | None


def arrangements(word_list: WordList, words: list[QueryWord]) -> list[Arrangement]:
    """Return a phrase's words in each other pattern of the language, with the commonest first."""
    if kind_of(words) not in PHRASE_KINDS:
        return []
    *adjectives, noun = as_tabled(words)
    orders = list(dict.fromkeys((*order, noun) for order in permutations(adjectives)))
    others = []
    for kind in PHRASE_KINDS:
        if kind in word_list.patterns and len(kind) == len(words) and kind != kind_of(words):
            rows = word_list.phrase_rows(kind, orders)
            for order in orders:
                row, text = rows.get(order, {}), " ".join(written(kind, *order))
                others.append(Arrangement(text, kind, row.get("count", 0), row.get("documents", 0)))
    return sorted(others, key=lambda arrangement: -arrangement.count)


@dataclass(frozen=True)
class Bracketing:
    """Which adjective of an ANA combines with the noun first."""

    text: str
    """The phrase with its brackets, such as `[primo ministro] britannico`."""
    inner: str
    """The adjective within the brackets: `first` or `second`."""
    probability: float
    cues: dict[str, float]
    """The value of each cue that applies. A positive value favours `second`."""

    def __str__(self) -> str:
        if not self.cues:
            return "Bracketing: the corpus has no cue to it."
        is_second = self.inner == "second"
        agreeing = [cue for cue, value in self.cues.items() if (value > 0) == is_second]
        opposing = [cue for cue in self.cues if cue not in agreeing]
        chance = f"{min(self.probability, 0.99):.2f} if ANAs are built as stacks are"
        text = f"Bracketing: {self.text}, with probability {chance}."
        if agreeing:
            text += f" For it: {', '.join(agreeing)}."
        if opposing:
            text += f" Against it: {', '.join(opposing)}."
        return text


def stored_bracketing(study: StudyFolder, *lemmas: str) -> Bracketing | None:
    """Return the bracketing of the ANA with these lemmas in written order, if the study has it."""
    rows = study.rows_with("bracketing", {lemmas}) if study.has_table("bracketing") else {}
    if (row := rows.get(lemmas)) is None:
        return None
    cues = {cue: row[cue] for cue in CUES if row[cue] is not None}
    return Bracketing(bracketed(row["inner"], *lemmas), row["inner"], row["probability"], cues)
