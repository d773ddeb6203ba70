"""Build the lexicon: the tags that each word takes, and what a word list says it can be."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import build_table
from aanspark.corpus.tagger.training.examples import Examples
from aanspark.corpus.tagger.traits import NUMBERED, OPENER, STRANGER, TITLE, Profile
from aanspark.language.loading import built_in_languages
from aanspark.language.schema import Language

LOWER, CAPITALISED, INITIAL = range(3)
MIN_COUNT = 4
"""Below this a word's tags stay unlisted: the classifier would learn to trust its own labels."""
MIN_FREQUENT = 12
MIN_CERTAIN, CERTAIN_SHARE = 30, 0.992
MIN_SHARE = 0.04
_FINALS = 8
_QUOTED = 1 / 50_000

Counts = dict[str, NDArray[np.float32]]
"""For each normalised word, its count by casing and tag."""


def add_counts(counts: Counts, tagged: Examples, tags: int) -> None:
    written = tagged.forms.written.strings()
    casings = np.array([form[0].isupper() for form in written], np.int64)[tagged.forms.ids]
    casings[tagged.offsets[:-1]] *= INITIAL
    cells = (tagged.forms.ids * 3 + casings) * tags + tagged.tags
    table = np.bincount(cells[tagged.tags > 0], minlength=len(written) * 3 * tags)
    rows = table.astype(np.float32).reshape(len(written), 3, tags)
    for key, row in zip(tagged.forms.keys.strings(), rows, strict=True):
        counts[key] = counts.get(key, 0) + row


def _usual(counts: NDArray[np.float32]) -> Longs:
    totals = counts.sum(axis=1)
    tags = np.argsort(-counts, axis=1, kind="stable")[:, :3]
    shares = np.take_along_axis(counts, tags, axis=1) / np.maximum(totals, 1e-9)[:, None]
    tags[shares < MIN_SHARE] = 0
    lead = np.digitize(shares[:, 0], [0.65, 0.85]) + 4 * (totals < 20)
    return (tags[:, 0] | tags[:, 1] << 6 | tags[:, 2] << 12 | lead << 18) * (totals >= MIN_COUNT)


def _certain(counts: NDArray[np.float32]) -> Longs:
    totals = counts.sum(axis=1)
    sure = (totals >= MIN_CERTAIN) & (counts.max(axis=1) >= CERTAIN_SHARE * totals)
    return counts.argmax(axis=1) * sure


def _strangers(counts: Counts, language: Language) -> set[str]:
    """The grammatical words of other languages that this one has only in quotations."""
    total = sum(float(row.sum()) for row in counts.values())
    others = {word for other in built_in_languages() for word in other.function_words}
    return {
        word
        for word in others - {*language.function_words}
        if len(word) > 1 and (word not in counts or counts[word][LOWER].sum() < _QUOTED * total)
    }


def build_lexicon(
    counts: Counts, dictionary: dict[str, int], language: Language
) -> tuple[Longs, Ints]:
    """The model's `lexicon` and `profiles`."""
    seen = [word for word, row in counts.items() if row.sum() >= MIN_COUNT]
    frequent = {word for word in seen if counts[word].sum() >= MIN_FREQUENT}
    table = np.stack([counts[word] for word in seen])
    columns = [
        _usual(table[:, LOWER]),
        _usual(table[:, CAPITALISED]),
        _usual(table.sum(axis=1)),
        _certain(table[:, LOWER]),
        _certain(table[:, CAPITALISED] + table[:, INITIAL]),
        _certain(table.sum(axis=1)),
    ]
    tags = dict(zip(seen, np.stack(columns, axis=1).tolist(), strict=True))
    listed = language.raw_text
    roles = {
        **dict.fromkeys(_strangers(counts, language), STRANGER),
        **dict.fromkeys(listed.openers, OPENER),
        **dict.fromkeys(listed.numbered, NUMBERED),
        **{f"{title.lower()}.": TITLE for title in listed.titles if len(title) > 1},
    }
    numbers = {Profile(): 0}
    entries = {}
    for word in sorted({*tags, *dictionary, *roles}):
        known = [dictionary.get(word, 0), int(word in frequent), roles.get(word, 0)]
        profile = Profile._make([*tags.get(word, [0] * len(columns)), *known])
        if number := numbers.setdefault(profile, len(numbers)):
            entries[word] = number
    words = JoinedStrings.of(entries)
    lexicon = build_table(np.zeros(len(entries), np.int64), *words, np.array([*entries.values()]))
    return lexicon, np.array(list(numbers), np.int32)


def common_finals(counts: Counts) -> Bytes:
    """The model's `finals`: the bytes that most words end in."""
    finals = np.zeros(256, np.uint8)
    common = Counter(word.encode()[-1] for word in counts if word.isalpha()).most_common(_FINALS)
    finals[[byte for byte, _ in common]] = range(1, len(common) + 1)
    return finals
