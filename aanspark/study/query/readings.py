"""Turn the words that a user typed into the lemmas and word classes of the corpus.

A typed word may stand for several words of the corpus, which are its *readings*: *light* is a noun,
an adjective and a verb, and *best* is a lemma as well as a form of *good*. `read` chooses.
"""

import math
from collections import ChainMap
from collections.abc import Iterator
from itertools import islice, product

from aanspark.base.errors import InputError
from aanspark.language.normalising import with_sharp_s
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.study.query.phrases import recorded_each
from aanspark.study.query.typed import Key, QueryWord, Text, as_tabled, kind_of, parse, typed_words
from aanspark.study.query.words import WordList

_LEMMAS_EACH = 4
"""How many of a typed word's commonest readings are tried in a phrase."""
_MOST_TRIED = 64
"""How many readings of a phrase are looked up in the tables of the patterns."""
_MOST_ON_RECORD = 256
"""How many are looked up in `occurrences`."""

Readings = dict[QueryWord, int]
"""The words of the corpus that one typed word may be, with their counts."""


def read(word_list: WordList, text: Text) -> list[QueryWord]:
    """Return the word, or the words of a phrase in written order, that a text most likely means.

    Each word may be a lemma or an inflected form. A single word is taken in its commonest reading.
    A phrase is taken in the first of these readings that exists:

    1. the adjectives and noun that the tables of the patterns count most often;
    2. the phrase of any pattern that has the most uses in `occurrences`;
    3. the adjectives and noun whose words are commonest, though they never occur together;
    4. in a language such as English, adjectives and then a noun, whatever the corpus says of them.
    """
    if isinstance(text, str):
        as_one_word = typed_words([text])[0]  # A lemma may hold a space, as "ice cream" does.
        if word_list.vocabulary_rows(as_one_word):
            return [as_one_word]
    typed = typed_words(text)
    # In a language such as English the noun comes last, and a phrase may be written as its lemmas.
    # There is nothing to choose if those have a vector, or if no word is an inflected form.
    has_one_shape = not (word_list.inflects or "na" in word_list.patterns)
    if has_one_shape:
        lemmas = [word.lemma for word in typed]
        has_a_vector = word_list.vocabulary_row("a" * (len(lemmas) - 1) + "n", tuple(lemmas))
        if has_a_vector or not any(word_list.lemmas_of(lemmas).values()):
            return parse(text)

    options = _readings_of_each(word_list, typed)
    if len(typed) == 1:
        return [_commonest_first(options[0])[0]]

    def commonness(words: list[QueryWord]) -> int:
        return math.prod(readings[word] for word, readings in zip(words, options, strict=True))

    phrases = sorted(_possible_phrases(word_list, options), key=commonness, reverse=True)
    phrases = phrases[:_MOST_TRIED]
    counts = _phrase_counts(word_list, phrases)
    if any(counts):
        return phrases[counts.index(max(counts))]
    if on_record := _commonest_on_record(word_list, options):
        return on_record
    if phrases:
        return phrases[0]
    if has_one_shape:
        return list(map(_likeliest, parse(text), options))
    side = "beside" if "na" in word_list.patterns else "before"
    raise InputError(
        f"The study has no record of {' '.join(word.lemma for word in typed)!r}, and cannot "
        f"read it as a noun with adjectives {side} it. "
        f"Its patterns are {', '.join(word_list.patterns)}."
    )


def _readings_of_each(word_list: WordList, typed: list[QueryWord]) -> list[Readings]:
    """Return the readings of each typed word. Raise an `InputError` if one has none."""
    options = word_list.readings(typed)
    for word, readings in zip(typed, options, strict=True):
        if not readings:  # German "ss" may have been typed for "ß".
            respelt = [
                QueryWord(spelling, word.word_class) for spelling in with_sharp_s(word.lemma)
            ]
            readings.update(ChainMap(*word_list.readings(respelt)))
        if not readings:
            raise word_list.unknown(word)
    return options


def _likeliest(typed: QueryWord, readings: Readings) -> QueryWord:
    """Return the commonest lemma that a word has in its class, or else the word as typed."""
    for word in _commonest_first(readings):
        if word.word_class == typed.word_class:
            return word
    return typed


def _possible_phrases(word_list: WordList, options: list[Readings]) -> Iterator[list[QueryWord]]:
    """Yield each way to take one word for the noun and the others for adjectives.

    The noun is the last word, unless the language also puts adjectives after it.
    """
    earliest_noun = 0 if "na" in word_list.patterns else len(options) - 1
    for noun_position in range(earliest_noun, len(options)):
        choices = []
        for position, readings in enumerate(options):
            word_class = "noun" if position == noun_position else "adj"
            fitting = [word for word in _commonest_first(readings) if word.word_class == word_class]
            choices.append(fitting[:_LEMMAS_EACH])
        yield from map(list, islice(product(*choices), _MOST_TRIED))


def _commonest_first(readings: Readings) -> list[QueryWord]:
    return sorted(readings, key=readings.__getitem__, reverse=True)


def _phrase_counts(word_list: WordList, phrases: list[list[QueryWord]]) -> list[int]:
    """Return each phrase's count in the table of its pattern, or 0 if it is not there."""
    counts: dict[tuple[str, Key], int] = {}
    keys = [(kind_of(words), as_tabled(words)) for words in phrases]
    for kind in {kind for kind, _ in keys} & {*PHRASE_KINDS} & {*word_list.patterns}:
        rows = word_list.phrase_rows(kind, [key for key_kind, key in keys if key_kind == kind])
        counts |= {(kind, key): row["count"] for key, row in rows.items()}
    return [counts.get(key, 0) for key in keys]


def _commonest_on_record(word_list: WordList, options: list[Readings]) -> list[QueryWord] | None:
    """Return the reading that has the most uses in `occurrences`, or None if none is there.

    This finds phrases that are not just adjectives and a noun, such as a coordination or a phrase
    with a participle. In the result, every word but the noun is given the class `adj`.
    """
    choices = []
    for readings in options:
        distinct_lemmas = dict.fromkeys(word.lemma for word in _commonest_first(readings))
        choices.append(list(distinct_lemmas)[:_LEMMAS_EACH])
    tried = list(islice(product(*choices), _MOST_ON_RECORD))
    records = {key: record for key, record in recorded_each(word_list.study, tried) if record}
    if not records:
        return None
    lemmas = max(records, key=lambda key: (len(records[key].uses), len(records[key].both)))
    noun = records[lemmas].noun
    noun_position = lemmas.index(noun) if noun in lemmas else len(lemmas) - 1
    return [
        QueryWord(lemma, "noun" if position == noun_position else "adj")
        for position, lemma in enumerate(lemmas)
    ]
