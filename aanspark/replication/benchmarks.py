"""Read people's similarity ratings of words and phrases, from the files as they are distributed."""

import re
from dataclasses import dataclass

from aanspark.base.errors import InputError
from aanspark.base.files.sheets import Row, read_sheet
from aanspark.language.loading import load_language
from aanspark.language.normalising import normalise
from aanspark.replication import paper
from aanspark.settings import Settings
from aanspark.settings.models import Evaluation

Word = tuple[str, str]
"""A lemma and its word class."""
AN = tuple[str, str]
"""An adjective and a noun."""

WORD_BENCHMARKS = ("men", "simlex", "wordsim")

_ANY_CLASS = ("noun", "propn", "adj", "verb", "adv")
_CLASSES = {"n": "noun", "j": "adj", "a": "adj", "v": "verb", "r": "adv"}
_CLASSES |= {name: name for name in _ANY_CLASS}
_SUFFIXED = re.compile(r"(.+)-([njvr])")
"""MEN appends the word class to the lemma, as in `sun-n`."""

# Each column is listed with the other headings under which benchmarks have it.
_WORD_COLUMNS = {
    "word1": (),
    "word2": (),
    "score": ("SimLex999", "Human (mean)", "similarity", "rating", "mean"),
}
_PHRASE_COLUMNS = ("type", "s1lemma1", "s1lemma2", "s2lemma1", "s2lemma2", "rating")


@dataclass(frozen=True)
class RatedPair:
    """Two words or two ANs, and a rating of their similarity.

    Each side lists its possible readings, as a `Word` or an `AN`, because a file may not say
    whether *light* is a noun or an adjective. The reading that is commonest in the corpus is used.
    """

    left: tuple[tuple[str, str], ...]
    right: tuple[tuple[str, str], ...]
    rating: float


def read_phrase_ratings(path: str) -> list[RatedPair]:
    """Read the pairs of ANs in Mitchell and Lapata's file, once for each person who rated them."""
    ratings = [
        RatedPair(_an_readings(row, "s1"), _an_readings(row, "s2"), row.number("rating"))
        for row in read_sheet(path, _PHRASE_COLUMNS).rows
        if row.text("type").lower() == "adjectivenouns"
    ]
    if not ratings:
        raise InputError(
            f"{path}: no row has the type adjectivenouns. Set evaluation.similarity to "
            "Mitchell and Lapata's (2010) file of phrase similarities."
        )
    return ratings


def read_word_ratings(path: str) -> list[RatedPair]:
    """Read the pairs of MEN, SimLex-999, WordSim-353, or any file of two words and a score."""
    rows = read_sheet(path, _WORD_COLUMNS, optional=("pos",), headerless=True).rows
    if not rows:
        raise InputError(f"{path} has a header but no pairs of words. Check that it is complete.")
    return [
        RatedPair(_word_readings(row, "word1"), _word_readings(row, "word2"), row.number("score"))
        for row in rows
    ]


def word_benchmarks(evaluation: Evaluation) -> dict[str, list[RatedPair]]:
    """Read the pairs of each word benchmark that the settings name."""
    paths = {name: getattr(evaluation, name) for name in WORD_BENCHMARKS}
    return {name: read_word_ratings(path) for name, path in paths.items() if path is not None}


def check_language(settings: Settings) -> None:
    """Refuse Mitchell and Lapata's ratings, which are English, for a study in another language."""
    if settings.evaluation.similarity is None:
        return
    if (language := load_language(settings.reading.language).name) != paper.LANGUAGE:
        raise InputError(
            f"evaluation.similarity is for Mitchell and Lapata's ratings of English phrases, and "
            f"this study is of {language}. Leave it out. Ratings of {language} words can be "
            "given as evaluation.simlex or evaluation.wordsim."
        )


def wanted_items(evaluation: Evaluation) -> tuple[set[Word], set[AN]]:
    """Return the rated words and ANs. They need a vector, however rare they are in the corpus."""
    phrases = [] if evaluation.similarity is None else read_phrase_ratings(evaluation.similarity)
    ans = {an for pair in phrases for an in pair.left + pair.right}
    words = {(adjective, "adj") for adjective, _ in ans} | {(noun, "noun") for _, noun in ans}
    for pairs in word_benchmarks(evaluation).values():
        words |= {word for pair in pairs for word in pair.left + pair.right}
    return words, ans


def _an_readings(row: Row, side: str) -> tuple[AN, ...]:
    """Return one side's AN as it is written and, if that differs, with its base adjective."""
    adjective, noun = (normalise(row.text(f"{side}lemma{place}")) for place in (1, 2))
    forms = dict.fromkeys([adjective, load_language().base_forms.get(adjective, adjective)])
    return tuple((form, noun) for form in forms)


def _word_readings(row: Row, column: str) -> tuple[Word, ...]:
    """Return the word in the class that the file gives, or in every class if it gives none."""
    lemma, pos = normalise(row.text(column)), row.get("pos").lower()
    if suffixed := _SUFFIXED.fullmatch(lemma):
        lemma, pos = suffixed.groups()
    if not pos:
        return tuple((lemma, word_class) for word_class in _ANY_CLASS)
    if pos not in _CLASSES:
        raise row.error(f"`POS` is {row.get('pos')!r}. Use N, A, V or R, or leave it empty.")
    return ((lemma, _CLASSES[pos]),)
