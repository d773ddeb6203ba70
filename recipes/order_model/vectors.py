"""What is known of words from outside the corpus: a language model's vectors, and classes."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from aanspark.language.schema.advice import AdviceData

_EMBEDDINGS = "model.embed_tokens.weight"
_DECIDING = 20_000


def embedded(model: Path, words: Sequence[str], dimensions: int) -> np.ndarray:
    """Return the principal components of the words' input embeddings in a Hugging Face model.

    A word of several tokens gets their mean. The first words, which are the commonest modifiers,
    decide the axes.
    """
    from tokenizers import Tokenizer

    table = tensor(model / "model.safetensors", _EMBEDDINGS)
    table -= table.mean(axis=0)
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    spelled = [tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in words]
    lengths = np.array([len(ids) for ids in spelled])
    shares = np.repeat(1 / lengths, lengths).astype(np.float32)
    parts = shares, np.concatenate(spelled), np.append(0, lengths.cumsum())
    vectors = sparse.csr_array(parts, (len(words), len(table))) @ table
    return main_axes(vectors, dimensions)


def main_axes(vectors: np.ndarray, dimensions: int) -> np.ndarray:
    """Normalise the vectors, reduce them by PCA, and scale them to a standard deviation of 0.5."""
    vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    vectors -= vectors[:_DECIDING].mean(axis=0)
    axes = np.linalg.eigh(vectors[:_DECIDING].T @ vectors[:_DECIDING]).eigenvectors
    reduced = vectors @ axes[:, ::-1][:, :dimensions]
    return reduced / (2 * reduced[:_DECIDING].std() + 1e-9)


def tensor(file: Path, name: str) -> np.ndarray:
    """Read a bfloat16 tensor from a safetensors file, which that library cannot give to numpy."""
    with file.open("rb") as stream:
        entry = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))[name]
        start, stop = entry["data_offsets"]
        halves = np.fromfile(stream, "<u2", (stop - start) // 2, offset=start)
    return (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def classes(advice: AdviceData, words: Sequence[str]) -> np.ndarray:
    """Return a boolean matrix of the words by the textbook's classes."""
    return np.equal.outer([advice.class_of(word) or "" for word in words], advice.textbook)
