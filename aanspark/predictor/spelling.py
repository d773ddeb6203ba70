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
    """What its lemma might be, if it is a plural."""
    if re.fullmatch(data.not_plural, noun):
        return []
    found = _replaced(noun, data.plurals)
    for marked, plain in data.plural_vowels.items():
        found += [plain.join(w.rsplit(marked, 1)) for w in (noun, *found) if marked in w]
    return found


def citation_forms(adjective: str, data: PredictorData) -> list[str]:
    """What its lemma might be, the likeliest first. The empty ending's come after the word."""
    found, last = _replaced(adjective, data.inflections), len(data.inflections.get("", ()))
    found.insert(len(found) - last, adjective)
    return found


def _replaced(word: str, endings: Mapping[str, Sequence[str]]) -> list[str]:
    """With the longest endings first. An empty list of new ones just takes the ending off."""
    fitting = sorted(filter(word.endswith, endings), key=len, reverse=True)
    return [word.removesuffix(end) + new for end in fitting for new in endings[end] or [""]]


def spell(words: Sequence[str], data: PredictorData) -> tuple[np.ndarray, np.ndarray]:
    """For each word, `TRAITS` numbers, and `PIECES` hashes of its beginnings and endings."""
    traits, pieces, syllable = [], [], re.compile(data.syllable)
    for word in words:
        plain = word.translate(_DIGITS)
        front, hyphen, back = plain.rpartition("-")
        syllables = max(len(syllable.findall(word)), 1)
        traits.append((len(word), syllables, bool(hyphen), "0" in plain, syllables == 1))
        parts = f"2{plain[-2:]}\n3{plain[-3:]}\n4{plain[-4:]}\n6{plain[-6:]}\nb{plain[:3]}\n"
        parts += f"f{front}\ne{back}" if hyphen else f"B{plain[:5]}\nw"
        pieces.append([*map(crc32, parts.encode(errors="replace").split(b"\n", PIECES - 1))])
    numbers = np.array(traits, np.float32).reshape(-1, TRAITS)
    numbers[:, :2] = np.log1p(numbers[:, :2]) * 2 - (4.5, 2.5)
    hashes = np.array(pieces, np.int64).reshape(-1, PIECES) % PIECE_BUCKETS
    return numbers, hashes.astype(np.int32)
