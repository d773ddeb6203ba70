"""Turn the words that a user typed into the lemmas and word classes of the corpus."""

import math
from collections import ChainMap
from collections.abc import Iterator
from itertools import islice, product

from aanspark.base.errors import InputError
from aanspark.language.normalising import with_sharp_s
from aanspark.settings.shapes import PHRASE_KINDS
from aanspark.study.query.phrases import recorded_each
from aanspark.study.query.typed import Key, Text, Word, as_tabled, kind_of, parse, typed_words
from aanspark.study.query.words import WordList

_LEMMAS_EACH, _MOST_TRIED, _MOST_ON_RECORD = 4, 64, 256


def read(known: WordList, text: Text) -> list[Word]:
    """Return a word, or the words of a phrase in written order.

    Each word may be a lemma or an inflected form. Of several readings, this takes the one that the
    corpus has most often, or else the one whose words it has most often.
    """
    if isinstance(text, str) and known.vocabulary_rows(whole := typed_words([text])[0]):
        return [whole]  # A lemma may hold a space.
    typed = typed_words(text)
    has_one_shape = not (known.inflects or "na" in known.patterns)
    if has_one_shape and not any(known.lemmas_of([word.lemma for word in typed]).values()):
        return parse(text)
    options = known.readings(typed)
    for word, readings in zip(typed, options, strict=True):
        if not readings:
            respelt = [Word(spelling, word.word_class) for spelling in with_sharp_s(word.lemma)]
            readings.update(ChainMap(*known.readings(respelt)))
        if not readings:
            raise known.unknown(word)
    if len(typed) == 1:
        return [max(options[0], key=options[0].__getitem__)]

    def commonness(words: list[Word]) -> int:
        return math.prod(readings[word] for word, readings in zip(words, options, strict=True))

    phrases = sorted(_phrases(known, options), key=commonness, reverse=True)[:_MOST_TRIED]
    counts = _counts(known, phrases)
    if any(counts):
        return phrases[counts.index(max(counts))]
    if on_record := _on_record(known, options):
        return on_record
    if phrases:
        return phrases[0]
    if has_one_shape:
        return list(map(_likeliest, parse(text), options))
    raise InputError(
        f"The study has no record of {' '.join(word.lemma for word in typed)!r}, and cannot "
        f"read it as a noun with adjectives {'beside' if 'na' in known.patterns else 'before'} "
        f"it. Its patterns are {', '.join(known.patterns)}."
    )


def _likeliest(typed: Word, readings: dict[Word, int]) -> Word:
    """Return the commonest lemma that a word has in its class, or else the word as typed."""
    return next(
        (word for word in _commonest(readings) if word.word_class == typed.word_class), typed
    )


def _phrases(known: WordList, options: list[dict[Word, int]]) -> Iterator[list[Word]]:
    """Each way to take one word for the noun and the others for adjectives."""
    for noun in range(0 if "na" in known.patterns else len(options) - 1, len(options)):
        fitting = [
            [word for word in _commonest(own) if word.word_class == ("adj", "noun")[at == noun]]
            for at, own in enumerate(options)
        ]
        yield from map(list, islice(product(*(own[:_LEMMAS_EACH] for own in fitting)), _MOST_TRIED))


def _commonest(counts: dict[Word, int]) -> list[Word]:
    return sorted(counts, key=counts.__getitem__, reverse=True)


def _counts(known: WordList, phrases: list[list[Word]]) -> list[int]:
    counts: dict[tuple[str, Key], int] = {}
    keys = [(kind_of(words), as_tabled(words)) for words in phrases]
    for kind in {kind for kind, _ in keys} & {*PHRASE_KINDS} & {*known.patterns}:
        rows = known.phrase_rows(kind, [key for own, key in keys if own == kind])
        counts |= {(kind, key): row["count"] for key, row in rows.items()}
    return [counts.get(key, 0) for key in keys]


def _on_record(known: WordList, options: list[dict[Word, int]]) -> list[Word] | None:
    """A coordination, say, or a phrase with a participle. All but its noun pass for adjectives."""
    choices = (dict.fromkeys(word.lemma for word in _commonest(own)) for own in options)
    tried = list(islice(product(*(list(own)[:_LEMMAS_EACH] for own in choices)), _MOST_ON_RECORD))
    records = {lemmas: record for lemmas, record in recorded_each(known.study, tried) if record}
    if not records:
        return None
    lemmas, record = max(records.items(), key=lambda own: (len(own[1].uses), len(own[1].both)))
    noun = lemmas.index(record.noun) if record.noun in lemmas else len(lemmas) - 1
    return [Word(lemma, "noun" if at == noun else "adj") for at, lemma in enumerate(lemmas)]
