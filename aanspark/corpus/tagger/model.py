"""The trained model: plain arrays and a card in one NumPy archive, from `aanspark tagger train`."""

import io
import zlib
from functools import cached_property
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from aanspark.base.errors import InputError
from aanspark.base.kernels.intrinsics import WIDTH
from aanspark.language.sentences import ADJ, WORD_CLASSES

FORMAT = 1
ROW_BITS, BREAK_BITS = 17, 18
MAX_TAGS = WIDTH - 1


class Tags(BaseModel):
    """A model's tags. They are numbered from 1, and those of nouns, names and adjectives are first.

    Tag 0 stands for "none": beyond the sentence's edge, or not known yet.
    """

    classes: dict[str, str]
    """Each tag's word class."""
    symbol: str
    """The tag of emoji and addresses."""
    grammatical: list[str]
    borrowed: list[str]
    """Those of names and foreign words, which say nothing of a text's language."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return ("_", *self.classes)

    @cached_property
    def class_numbers(self) -> NDArray[np.int8]:
        return np.array([*map(WORD_CLASSES.index, ["other", *self.classes.values()])], np.int8)

    @cached_property
    def stems(self) -> NDArray[np.uint8]:
        """For each tag, the first that differs only in its features. They share their lemmas."""
        stems = [stem_of(name) for name in self.names]
        return np.array([stems.index(stem) for stem in stems], np.uint8)

    @cached_property
    def marks(self) -> tuple[int, int]:
        """The last tag that no punctuation may take, and the one that it gets instead."""
        return int(np.count_nonzero(self.class_numbers <= ADJ)), self.names.index(self.symbol)

    def among(self, names: list[str]) -> NDArray[np.bool_]:
        """For each number that six bits can hold, whether it is one of these tags."""
        listed = np.zeros(WIDTH, np.bool_)
        listed[[*map(self.names.index, names)]] = True
        return listed


def stem_of(tag: str) -> str:
    """`VERB` for `VERB.Part`. `$.` is its own."""
    stem = tag.partition(".")[0]
    return stem if stem.isalpha() else tag


class Card(BaseModel):
    """What a model is, and where it came from."""

    format: int = FORMAT
    language: str
    tags: Tags
    sources: list[str] = []
    """The names of the files that it learned from."""
    spacy: dict[str, Any] | None = None
    """The name, version, licence and sources of the pipeline that labelled its raw text."""
    seed: int = 0
    held_out: list[dict[str, Any]] = []
    tells_languages: bool = True
    """False if it knows so few words that it would take its own language for another."""


class Model(NamedTuple):
    card: Card
    stand_ins: NDArray[np.uint8]
    """An ASCII character for each code point."""
    finals: NDArray[np.uint8]
    """A number for each last byte of a word that tells its tag, and 0 for the rest."""
    lexicon: NDArray[np.int64]
    """A hash table from a normalised word to its row of `profiles`."""
    profiles: NDArray[np.int32]
    """What is known of a word (`traits.Profile`). Row 0 is for unknown words."""
    weights: NDArray[np.int8]
    """For each hashed feature, a score for each tag."""
    endings: NDArray[np.int64]
    """A hash table from a tag and a word ending to its row of `edits`."""
    edits: NDArray[np.uint8]
    """How to make a lemma: the number of bytes to cut, then the bytes to add, then zeros."""
    breaks: NDArray[np.int8]
    """For each hashed feature of a gap, how much it speaks for a sentence end that has no mark."""


# Kernels check no bounds. None stands for any length.
_ARRAYS: dict[str, tuple[str, tuple[int | None, ...]]] = {
    "stand_ins": ("u1", (0x110000,)),
    "finals": ("u1", (256,)),
    "lexicon": ("i8", (None,)),
    "profiles": ("i4", (None, 9)),
    "weights": ("i1", (1 << ROW_BITS, WIDTH)),
    "endings": ("i8", (None,)),
    "edits": ("u1", (None, None)),
    "breaks": ("i1", (1 << BREAK_BITS,)),
}


def _aligned(weights: NDArray[np.int8]) -> NDArray[np.int8]:
    """A copy in which each row is one cache line."""
    room = np.empty(weights.size + WIDTH, np.int8)
    start = -room.ctypes.data % WIDTH
    rows = room[start : start + weights.size].reshape(-1, WIDTH)
    rows[:] = weights
    return rows


def _checked(array: np.ndarray, kind: str, shape: tuple[int | None, ...]) -> Any:
    sizes = zip(array.shape, shape, strict=True)
    if array.dtype != kind or any(wanted not in (size, None) for size, wanted in sizes):
        raise ValueError
    return array


def read_model(data: bytes, name: object) -> Model:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as stored:
            card = Card.model_validate_json(stored["card"].tobytes())
            if card.format != FORMAT:
                raise InputError(
                    f"{name}: another version of aanspark made this tagger. Make it again with "
                    "`aanspark tagger train`."
                )
            model = Model(card, **{key: _checked(stored[key], *_ARRAYS[key]) for key in _ARRAYS})
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        raise InputError(
            f"{name}: this is not a tagger's model, or it is damaged. Give --tagger a file that "
            "`aanspark tagger train` wrote."
        ) from None
    return model._replace(weights=_aligned(model.weights))


def model_bytes(model: Model) -> bytes:
    card, file = np.frombuffer(model.card.model_dump_json().encode(), np.uint8), io.BytesIO()
    arrays: dict[str, Any] = model._asdict() | {"card": card}
    np.savez_compressed(file, **arrays)
    return file.getvalue()
