"""Which words of a typed phrase are which, where adjectives agree or stand on either side."""

import math
from collections.abc import Iterator
from itertools import islice, product

from aanspark.api.lookup import Key
from aanspark.api.parsing import Text, Word, as_tabled, kind_of, parse, typed_words
from aanspark.api.recorded import recorded
from aanspark.api.wordlist import WordList
from aanspark.errors import InputError
from aanspark.settings.shapes import PHRASE_KINDS

_LEMMAS_EACH, _MOST_TRIED = 3, 16


def read(known: WordList, text: Text) -> list[Word]:
    """A word, or the words of a phrase in written order. Of several readings, it is the one that
    the corpus has most often, or else the one whose words it has most often."""
    if isinstance(text, str) and known.vocabulary_rows(whole := typed_words([text])[0]):
        return [whole]  # A lemma may hold a space.
    if not (known.inflects or "na" in known.patterns):
        return parse(text)
    typed = typed_words(text)
    options = [known.readings(word) for word in typed]
    for word, own in zip(typed, options, strict=True):
        if not own:
            raise known.unknown(word)
    if len(typed) == 1:
        return [max(options[0], key=options[0].__getitem__)]

    def commonness(words: list[Word]) -> int:
        return math.prod(own[word] for word, own in zip(words, options, strict=True))

    phrases = sorted(_phrases(known, options), key=commonness, reverse=True)[:_MOST_TRIED]
    counts = _counts(known, phrases)
    if any(counts):
        return phrases[counts.index(max(counts))]
    if found := _on_record(known, options):
        return found
    if not phrases:
        raise InputError(
            f"The study has no record of {' '.join(word.lemma for word in typed)!r}, and cannot "
            f"read it as a noun with adjectives {'beside' if 'na' in known.patterns else 'before'} "
            f"it. Its patterns are {', '.join(known.patterns)}."
        )
    return phrases[0]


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
    tried = islice(product(*(list(own)[:_LEMMAS_EACH] for own in choices)), _MOST_TRIED)
    records = {lemmas: record for lemmas in tried if (record := recorded(known.study, lemmas))}
    if not records:
        return None
    lemmas, record = max(records.items(), key=lambda own: (len(own[1].uses), len(own[1].both)))
    noun = lemmas.index(record.noun) if record.noun in lemmas else len(lemmas) - 1
    return [Word(lemma, "noun" if at == noun else "adj") for at, lemma in enumerate(lemmas)]
