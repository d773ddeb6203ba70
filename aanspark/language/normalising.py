"""Give all variants of a word one spelling, in corpora, settings and questions alike."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from aanspark.base.arrays import replaced, rows_holding, strings, taken

VARIANTS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u00ad\u200c\u200d\u200e\u200f\u2060", ""),
    **dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", ""),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
    # Old print has a long s, a round r, a double hyphen, and a small e above a vowel for its dots.
    **{"ſ": "s", "ꝛ": "r", "⸗": "-", "\u0364": "\u0308"},
}
"""What replaces curly apostrophes, other hyphens, invisible characters, ligatures and the letters
of old print."""
_VARIANT = re.compile(f"[{''.join(VARIANTS)}]")
_WORD = re.compile(r"\w")


def normalise(word: str) -> str:
    """Return a word in lower case, with composed accents and with its `VARIANTS` replaced.

    Punctuation that stands alone stays as it is.

    >>> normalise("Well\N{NON-BREAKING HYPHEN}Deﬁned")
    'well-defined'
    """
    if _WORD.search(word):
        word = _VARIANT.sub(lambda match: VARIANTS[match[0]], word)
    return unicodedata.normalize("NFC", word.lower())


def normalise_all(words: pa.Array) -> pa.Array:
    """Apply `normalise` to an Arrow array. Only words that are not ASCII go through Python."""
    rows = rows_holding(words, lambda data: data > 127)
    normalised = [normalise(word) for word in taken(words, rows).to_pylist()]
    return replaced(pc.ascii_lower(words), rows, strings(normalised))


def with_sharp_s(typed: str) -> list[str]:
    """Return the spellings with one ß in place of ss, because German capitals write it as SS."""
    word = normalise(typed.strip())
    positions = [index for index in range(len(word)) if word.startswith("ss", index)]
    return [f"{word[:index]}ß{word[index + 2 :]}" for index in positions[:4]]
