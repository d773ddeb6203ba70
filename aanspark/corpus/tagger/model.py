"""The trained model and its file: plain arrays and a JSON card in one NumPy archive.

`aanspark tagger train` writes such files. The names of the fields here are the keys in them.
"""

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
# Features are hashed to this many bits: the classifier's, and those for sentence ends.
ROW_BITS, BREAK_BITS = 17, 18
# A feature's weights for all tags fill one cache line, and column 0 is no tag.
MAX_TAGS = WIDTH - 1


class Tags(BaseModel):
    """The tags that a model gives.

    They are numbered from 1, and those of nouns, names and adjectives come first. Tag 0, written
    `_`, stands for "none": beyond the sentence's edge, or not known yet.
    """

    classes: dict[str, str]
    """Each tag's word class."""
    symbol: str
    """The tag of emoji and addresses."""
    grammatical: list[str]
    """The tags of closed classes, such as articles and prepositions."""
    borrowed: list[str]
    """The tags of names and foreign words, which say nothing of a text's language."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The tags' names, by number."""
        return ("_", *self.classes)

    @cached_property
    def class_numbers(self) -> NDArray[np.int8]:
        """For each tag's number, the index of its class in `WORD_CLASSES`."""
        return np.array([*map(WORD_CLASSES.index, ["other", *self.classes.values()])], np.int8)

    @cached_property
    def stems(self) -> NDArray[np.uint8]:
        """For each tag, the first tag with the same `stem_of`. Such tags share their lemmas."""
        stems = [stem_of(name) for name in self.names]
        return np.array([stems.index(stem) for stem in stems], np.uint8)

    @cached_property
    def marks(self) -> tuple[int, int]:
        """The number of the last tag of a noun, name or adjective, and that of `symbol`.

        Punctuation may take no tag up to the first of these, and gets the second instead.
        """
        return int(np.count_nonzero(self.class_numbers <= ADJ)), self.names.index(self.symbol)

    def among(self, names: list[str]) -> NDArray[np.bool_]:
        """Return a table that says, for each possible tag number, whether it is one of `names`."""
        listed = np.zeros(WIDTH, np.bool_)
        listed[[*map(self.names.index, names)]] = True
        return listed


def stem_of(tag: str) -> str:
    """Return a tag without its features: `VERB` for `VERB.Part`. A tag such as `$.` stays whole."""
    stem = tag.partition(".")[0]
    return stem if stem.isalpha() else tag


class Card(BaseModel):
    """The model card: what a model is, and where it came from."""

    format: int = FORMAT
    language: str
    tags: Tags
    sources: list[str] = []
    """The names of the files that it learned from."""
    spacy: dict[str, Any] | None = None
    """The name, version, licence and sources of the pipeline that labelled its raw text."""
    seed: int = 0
    held_out: list[dict[str, Any]] = []
    """Its accuracy on held-out text, for each source of labels."""
    tells_languages: bool = True
    """False if it knows so few words that it would take its own language for another."""


class TaggerModel(NamedTuple):
    """Everything that a tagger has learned. `hashing` explains the hash tables."""

    card: Card
    stand_ins: NDArray[np.uint8]
    """An ASCII character for each code point (see `characters`)."""
    finals: NDArray[np.uint8]
    """A number from 1 for each of the bytes that words most often end in, and 0 for the rest."""
    lexicon: NDArray[np.int64]
    """A hash table from a normalised word to its row of `profiles`."""
    profiles: NDArray[np.int32]
    """What is known of a word, with the columns of `traits.Profile`. Row 0 is for unknown words."""
    weights: NDArray[np.int8]
    """The classifier's weights: a row for each hashed feature, and a column for each tag."""
    endings: NDArray[np.int64]
    """A hash table from a tag and a word ending to its row of `edits`."""
    edits: NDArray[np.uint8]
    """Each row makes a lemma: the number of bytes to cut, then the bytes to add, then zeros."""
    breaks: NDArray[np.int8]
    """For each hashed feature of a gap, its weight in favour of an unmarked sentence end."""


# The type and shape of each array, where None stands for any length. They are checked when a model
# is read, because kernels check no bounds.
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
    """Return a copy that is aligned in memory so that each row is one cache line."""
    buffer = np.empty(weights.size + WIDTH, np.int8)
    start = -buffer.ctypes.data % WIDTH
    rows = buffer[start : start + weights.size].reshape(-1, WIDTH)
    rows[:] = weights
    return rows


def _checked(array: np.ndarray, dtype: str, shape: tuple[int | None, ...]) -> Any:
    sizes = zip(array.shape, shape, strict=True)
    if array.dtype != dtype or any(wanted not in (size, None) for size, wanted in sizes):
        raise ValueError
    return array


def read_model(data: bytes, name: object) -> TaggerModel:
    """Read a model from the content of its file. `name` stands for the file in errors."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as stored:
            card = Card.model_validate_json(stored["card"].tobytes())
            if card.format != FORMAT:
                raise InputError(
                    f"{name}: another version of aanspark made this tagger. Make it again with "
                    "`aanspark tagger train`."
                )
            model = TaggerModel(
                card, **{key: _checked(stored[key], *_ARRAYS[key]) for key in _ARRAYS}
            )
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        raise InputError(
            f"{name}: this is not a tagger's model, or it is damaged. Give --tagger a file that "
            "`aanspark tagger train` wrote."
        ) from None
    return model._replace(weights=_aligned(model.weights))


def model_bytes(model: TaggerModel) -> bytes:
    """Return the content of a model's file."""
    card, file = np.frombuffer(model.card.model_dump_json().encode(), np.uint8), io.BytesIO()
    arrays: dict[str, Any] = model._asdict() | {"card": card}
    np.savez_compressed(file, **arrays)
    return file.getvalue()
