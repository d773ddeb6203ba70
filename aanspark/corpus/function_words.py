"""Which language a tagged text is in, by its articles, pronouns, prepositions and conjunctions."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from aanspark.corpus.tagsets import Tagset
from aanspark.language.loading import built_in_languages
from aanspark.language.schema import Language

_SHORT_WORD = re.compile(r"""(?<![^\s,;>"])(?![A-Z])[^\W\d_]{1,6}(?![^\s,;<"])""")
_GLANCE = 1 << 13
_FEWEST_USES, _FEWEST_WORDS = 10, 3
_USES_OF_A_LANGUAGE, _WORDS_OF_A_LANGUAGE = 100, 20


class Misfit(NamedTuple):
    nearest: Language | None
    """One of ours that fits far better."""


def misfit(
    language: Language, tagset: Tagset, words: Counter[str], least_share: float = 0.4
) -> Misfit | None:
    """Whether these are plainly not the language's words. Made-up text has too few to tell."""
    stated = set(language.function_words)
    if not stated:
        return None
    other = nearest_language(words)
    own, foreign = stated - {*other.function_words}, {*other.function_words} - stated
    outnumbered = uses(foreign, words) >= max(_FEWEST_USES, 4 * uses(own, words))
    if outnumbered and len(foreign & words.keys()) >= _FEWEST_WORDS:
        return Misfit(other if uses(other.function_words, words) > words.total() / 2 else None)
    is_real = words.total() >= _USES_OF_A_LANGUAGE and len(words) >= _WORDS_OF_A_LANGUAGE
    is_strange = uses(stated, words) < least_share * words.total()
    return Misfit(None) if is_real and is_strange and tagset.language != language.code else None


def is_in_doubt(language: Language, tagset: Tagset, head: str) -> bool:
    """From a glance at a file's start, whatever its columns. Only such a file needs a real look."""
    words = Counter(_SHORT_WORD.findall(head[:_GLANCE]))  # Content words and labels too.
    return misfit(language, tagset, words, least_share=0.1) is not None


def nearest_language(words: Counter[str]) -> Language:
    """Of those that ship."""
    return max(built_in_languages(), key=lambda other: uses(other.function_words, words))


def uses(listed: Iterable[str], words: Counter[str]) -> int:
    return sum(words[word] for word in set(listed))
