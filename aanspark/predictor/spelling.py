"""What a word's letters tell, whether or not the corpus has the word."""

import re
from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from aanspark.language.schema.predictor import PredictorData

PIECES = 7
PIECE_BUCKETS = 1 << 16
TRAITS = 5

_DIGITS = str.maketrans("123456789", "0" * 9)


def singulars(noun: str, data: PredictorData) -> list[str]:
    """Return the possible singulars of a noun, supposing that it is a plural."""
    if re.fullmatch(data.not_plural, noun):
        return []
    guesses = _replaced(noun, data.plurals)
    for marked, plain in data.plural_vowels.items():
        guesses += [plain.join(w.rsplit(marked, 1)) for w in (noun, *guesses) if marked in w]
    return guesses


def citation_forms(adjective: str, data: PredictorData) -> list[str]:
    """Return the possible lemmas of an adjective, likeliest first.

    The word itself comes after the guesses that replace an ending, and before those that add one.
    """
    guesses, added = _replaced(adjective, data.inflections), len(data.inflections.get("", ()))
    guesses.insert(len(guesses) - added, adjective)
    return guesses


def _replaced(word: str, endings: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the word with each matching ending replaced, longest endings first.

    An ending with an empty list of replacements is simply removed.
    """
    fitting = sorted(filter(word.endswith, endings), key=len, reverse=True)
    return [word.removesuffix(end) + new for end in fitting for new in endings[end] or [""]]


def spell(words: Sequence[str], data: PredictorData) -> tuple[np.ndarray, np.ndarray]:
    """Return two matrices that describe the spelling of each word.

    The `TRAITS` are its scaled log length and log syllable count, and whether it has a hyphen, a
    digit or just one syllable. The `PIECES` are hashes of its beginnings, endings and hyphenated
    parts, which select rows of the network's embedding table (the hashing trick).
    """
    traits, pieces, syllable = [], [], re.compile(data.syllable)
    for word in words:
        plain = word.translate(_DIGITS)
        front, hyphen, back = plain.rpartition("-")
        syllables = max(len(syllable.findall(word)), 1)
        traits.append((len(word), syllables, bool(hyphen), "0" in plain, syllables == 1))
        # Each line is one piece, and its first character tells the kinds of piece apart.
        parts = f"2{plain[-2:]}\n3{plain[-3:]}\n4{plain[-4:]}\n6{plain[-6:]}\nb{plain[:3]}\n"
        parts += f"f{front}\ne{back}" if hyphen else f"B{plain[:5]}\nw"
        pieces.append([*map(crc32, parts.encode(errors="replace").split(b"\n", PIECES - 1))])
    numbers = np.array(traits, np.float32).reshape(-1, TRAITS)
    numbers[:, :2] = np.log1p(numbers[:, :2]) * 2 - (4.5, 2.5)
    hashes = np.array(pieces, np.int64).reshape(-1, PIECES) % PIECE_BUCKETS
    return numbers, hashes.astype(np.int32)
