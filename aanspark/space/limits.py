"""Check that a space of the requested size can be made.

The sizes are known as soon as the vocabulary is chosen, so a study can fail before it counts.
"""

from aanspark.base.errors import InputError
from aanspark.settings.models import Space

MAX_CELLS = 800_000_000
"""The most cells in the core matrix, and in the table of vectors. In float32 each is 3.2 GB."""


def check_size(settings: Space, items: int, words: int, contexts: int) -> None:
    """Raise `InputError` if the space would be empty, too large, or too small for its dimensions.

    Args:
        settings: The `space` section of a study's settings.
        items: The number of words and phrases that get a vector.
        words: The number of words in the core.
        contexts: The number of context words.

    >>> check_size(Space(dimensions=50), items=5000, words=1000, contexts=2000)
    >>> check_size(Space(dimensions=50), items=5000, words=40, contexts=2000)
    ... # doctest: +ELLIPSIS
    Traceback (most recent call last):
    aanspark.base.errors.InputError: space.dimensions is 50, but the core has only 40 words ...
    """
    if not words:
        raise InputError(
            "No noun or adjective is common enough to get a vector. Use more text, lower "
            "vocabulary.min_word_count, or check that the corpus's tags were understood."
        )
    if not contexts:
        raise InputError(
            "The corpus is too small to leave any context word. Use more text, or try "
            "--set vocabulary.stop_words=0 and a lower vocabulary.min_word_count."
        )
    check_limits(settings, items, words, contexts)
    reduced = settings.reduction != "none"
    if reduced and settings.dimensions > min(words, contexts):
        raise InputError(
            f"space.dimensions is {settings.dimensions}, but the core has only {words:,} words and "
            f"{contexts:,} contexts. Use --set space.dimensions={min(words, contexts)} or less."
        )


def check_limits(settings: Space, items: int, words: int, contexts: int) -> None:
    """Raise `InputError` if the core or the table of vectors would exceed `MAX_CELLS`.

    This is the part of `check_size` that guards memory, and it takes the same arguments.

    >>> check_limits(Space(), items=50_000, words=12_000, contexts=10_000)
    """
    if words * contexts > MAX_CELLS:
        raise InputError(
            f"A core of {words:,} words by {contexts:,} contexts is over the limit of "
            f"{MAX_CELLS:,} cells. Use --set vocabulary.contexts={MAX_CELLS // words} or less."
        )
    reduced = settings.reduction != "none"
    length = min(settings.dimensions, words, contexts) if reduced else contexts
    if items * length > MAX_CELLS:
        setting = "space.dimensions" if reduced else "vocabulary.contexts"
        raise InputError(
            f"{items:,} vectors of {length:,} components are over the limit of {MAX_CELLS:,} "
            f"cells. Use --set {setting}={MAX_CELLS // items} or less."
        )
