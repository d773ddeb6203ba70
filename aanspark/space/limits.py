"""The sizes of space that can be made. They are known as soon as the vocabulary is chosen."""

from aanspark.base.errors import InputError
from aanspark.settings.models import Space

MAX_CELLS = 800_000_000
"""The largest core, and the largest table of vectors: 3.2 GB each."""


def check_size(settings: Space, items: int, words: int, contexts: int) -> None:
    if not words:
        raise InputError(
            "No noun or adjective is common enough for the core. Use more text, lower "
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
