"""The one spelling that all variants of a word share, in corpora, settings and questions alike."""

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
}
_VARIANT = re.compile(f"[{''.join(VARIANTS)}]")
_WORD = re.compile(r"\w")


def normalise(word: str) -> str:
    """Lower case, with composed accents, plain apostrophes and hyphens, and no ligatures or soft
    hyphens. Punctuation that stands alone stays as it is."""
    if _WORD.search(word):
        word = _VARIANT.sub(lambda match: VARIANTS[match[0]], word)
    return unicodedata.normalize("NFC", word.lower())


def normalise_all(words: pa.Array) -> pa.Array:
    rows = rows_holding(words, lambda data: data > 127)
    slow = [normalise(word) for word in taken(words, rows).to_pylist()]
    return replaced(pc.ascii_lower(words), rows, strings(slow))


def with_sharp_s(typed: str) -> list[str]:
    """Return the spellings with one ß in place of ss, because German capitals write it as SS."""
    word = normalise(typed.strip())
    places = [at for at in range(len(word)) if word.startswith("ss", at)]
    return [f"{word[:at]}ß{word[at + 2 :]}" for at in places[:4]]
