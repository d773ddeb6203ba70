"""Build the lexicon: the tags that each word takes, and what a word list says it can be."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from aanspark.corpus.tagger.characters import Bytes
from aanspark.corpus.tagger.forms import Ints, JoinedStrings, Longs
from aanspark.corpus.tagger.hashing import build_table
from aanspark.corpus.tagger.training.examples import TrainingExamples
from aanspark.corpus.tagger.traits import NUMBERED, OPENER, STRANGER, TITLE, Profile
from aanspark.language.loading import built_in_languages
from aanspark.language.schema import Language

# The casings by which words are counted. INITIAL is a capital at the start of a sentence.
LOWER, CAPITALISED, INITIAL = range(3)
MIN_COUNT = 4
"""A rarer word's tags are not recorded. The classifier would learn to trust them blindly, since in
training they would just repeat the right answer."""
MIN_FREQUENT = 12
"""A word with this many uses gets weights of its own."""
MIN_CERTAIN, CERTAIN_SHARE = 30, 0.992
"""A word skips the classifier if it has this many uses, and this share of them have one tag."""
MIN_SHARE = 0.04
"""A tag is among a word's usual ones only if it has this share of its uses."""
_FINALS = 8
_QUOTED = 1 / 50_000
"""A foreign function word with a smaller share of the text is taken to occur only in quotations."""

Counts = dict[str, NDArray[np.float32]]
"""For each normalised word, its counts, with a row for each casing and a column for each tag."""


def add_counts(counts: Counts, tagged: TrainingExamples, tag_count: int) -> None:
    """Add the labelled tokens to `counts`."""
    written = tagged.forms.written.strings()
    casings = np.array([form[0].isupper() for form in written], np.int64)[tagged.forms.ids]
    casings[tagged.offsets[:-1]] *= INITIAL
    cells = (tagged.forms.ids * 3 + casings) * tag_count + tagged.tags
    table = np.bincount(cells[tagged.tags > 0], minlength=len(written) * 3 * tag_count)
    rows = table.astype(np.float32).reshape(len(written), 3, tag_count)
    for key, row in zip(tagged.forms.keys.strings(), rows, strict=True):
        counts[key] = counts.get(key, 0) + row


def _usual(counts: NDArray[np.float32]) -> Longs:
    """Return `Profile.usual_lower` and its like, from a row of counts by tag for each word.

    Above the three commonest tags stands the first one's share, in three grades, and a bit for a
    word with fewer than 20 uses.
    """
    totals = counts.sum(axis=1)
    tags = np.argsort(-counts, axis=1, kind="stable")[:, :3]
    shares = np.take_along_axis(counts, tags, axis=1) / np.maximum(totals, 1e-9)[:, None]
    tags[shares < MIN_SHARE] = 0
    lead = np.digitize(shares[:, 0], [0.65, 0.85]) + 4 * (totals < 20)
    return (tags[:, 0] | tags[:, 1] << 6 | tags[:, 2] << 12 | lead << 18) * (totals >= MIN_COUNT)


def _certain(counts: NDArray[np.float32]) -> Longs:
    """Return the tag that each word nearly always takes, or 0, from its row of counts by tag."""
    totals = counts.sum(axis=1)
    sure = (totals >= MIN_CERTAIN) & (counts.max(axis=1) >= CERTAIN_SHARE * totals)
    return counts.argmax(axis=1) * sure


def _strangers(counts: Counts, language: Language) -> set[str]:
    """Return the function words of other languages that this one has only in quotations."""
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
    """Return the model's `lexicon` and `profiles`. `dictionary` has each word's bits for those."""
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
    word_lists = language.raw_text
    roles = {
        **dict.fromkeys(_strangers(counts, language), STRANGER),
        **dict.fromkeys(word_lists.openers, OPENER),
        **dict.fromkeys(word_lists.numbered, NUMBERED),
        **{f"{title.lower()}.": TITLE for title in word_lists.titles if len(title) > 1},
    }
    numbers = {Profile(): 0}
    entries = {}
    for word in sorted({*tags, *dictionary, *roles}):
        other_fields = [dictionary.get(word, 0), int(word in frequent), roles.get(word, 0)]
        profile = Profile._make([*tags.get(word, [0] * len(columns)), *other_fields])
        if number := numbers.setdefault(profile, len(numbers)):
            entries[word] = number
    words = JoinedStrings.of(entries)
    lexicon = build_table(np.zeros(len(entries), np.int64), *words, np.array([*entries.values()]))
    return lexicon, np.array(list(numbers), np.int32)


def common_finals(counts: Counts) -> Bytes:
    """Return the model's `finals`, which numbers the bytes that most words end in."""
    finals = np.zeros(256, np.uint8)
    common = Counter(word.encode()[-1] for word in counts if word.isalpha()).most_common(_FINALS)
    finals[[byte for byte, _ in common]] = range(1, len(common) + 1)
    return finals
